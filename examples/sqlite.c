/*
 * Trains on the first column of a query, one row at a time, with no copy of the text on disk:
 * cc sqlite.c $(pkg-config --cflags --libs subvec sqlite3)
 */
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <subvec.h>

typedef struct cursor {
    sqlite3_stmt *query;
    const unsigned char *unread; /* of the present row, or NULL between rows */
    size_t unread_length;
} cursor;

/* Gives each row as a line, in as many pieces as it takes. */
static int64_t read_rows(void *user, void *buffer, size_t capacity)
{
    cursor *rows = user;
    while (!rows->unread) {
        const int step = sqlite3_step(rows->query);
        if (step != SQLITE_ROW)
            return step == SQLITE_DONE ? 0 : -1;
        rows->unread = sqlite3_column_text(rows->query, 0);
        rows->unread_length = (size_t)sqlite3_column_bytes(rows->query, 0);
    }
    if (rows->unread_length == 0) {
        rows->unread = nullptr;
        *(char *)buffer = '\n';
        return 1;
    }
    const size_t length = rows->unread_length < capacity ? rows->unread_length : capacity;
    memcpy(buffer, rows->unread, length);
    rows->unread += length;
    rows->unread_length -= length;
    return (int64_t)length;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return fputs("usage: sqlite DATABASE QUERY MODEL\n", stderr), 2;
    sqlite3 *database = nullptr;
    cursor rows = {};
    sv_error error = {.size = sizeof error};
    sv_corpus *corpus = nullptr;
    sv_trainer *trainer = nullptr;
    sv_model *model = nullptr;

    const int failed = sqlite3_open_v2(argv[1], &database, SQLITE_OPEN_READONLY, nullptr) ||
                       sqlite3_prepare_v2(database, argv[2], -1, &rows.query, nullptr) ||
                       sv_corpus_create(nullptr, &corpus, &error) ||
                       sv_corpus_add_stream(corpus, read_rows, &rows, &error) ||
                       sv_trainer_create(corpus, nullptr, nullptr, &trainer, &error) ||
                       sv_trainer_run(trainer, nullptr, nullptr, &error) ||
                       sv_trainer_finish(trainer, &model, &error) ||
                       sv_model_save(model, argv[3], nullptr, &error);
    if (failed) {
        const int in_database = error.status == SV_OK || error.status == SV_ERROR_CALLBACK;
        fprintf(stderr, "%s\n", in_database ? sqlite3_errmsg(database) : error.message);
    }

    sv_model_destroy(model);
    sv_trainer_destroy(trainer);
    sv_corpus_destroy(corpus);
    sqlite3_finalize(rows.query);
    sqlite3_close(database);
    return failed;
}
