/* Times the C calls for serving.py, and prints a line of "name seconds" for each. */
#include "base/memory.h"
#include "base/system.h"
#include "io/source.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    K = 10,
    MOST_DIM = 300,
    MOST_STRINGS = 50000
};

typedef struct bench {
    sv_options *options;
    sv_model *model;
    char path[256];
    sv_buffer text;
    size_t offsets[MOST_STRINGS + 1];
    size_t count;
    sv_search search;
    sv_match matches[1000 * K];
    float vectors[MOST_STRINGS * MOST_DIM];
} bench;

static sv_error error = {.size = sizeof error};

static void check(sv_status status)
{
    if (status == SV_OK)
        return;
    (void)fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

/* The best of five, so that the first, which fills caches, does not count. */
static void report(const char *name, sv_status (*work)(bench *), bench *bench, size_t count)
{
    double best = INFINITY;
    for (int run = 0; run < 5; run++) {
        const double start = sv_seconds();
        check(work(bench));
        best = fmin(best, sv_seconds() - start);
    }
    printf("%s %g\n", name, best / (double)count);
}

static void read_lines(bench *bench, const char *path)
{
    sv_file_source file;
    bench->text.length = bench->count = 0;
    check(sv_file_source_open(&file, path, &error));
    check(sv_source_drain(&file.source, &bench->text, &error));
    sv_file_source_close(&file);
    for (size_t at = 0, kept = 0; at < bench->text.length && bench->count < MOST_STRINGS; at++)
        if (bench->text.bytes[at] == '\n')
            bench->offsets[++bench->count] = kept;
        else
            bench->text.bytes[kept++] = bench->text.bytes[at];
}

static sv_status open_one(bench *bench)
{
    sv_model_destroy(bench->model);
    check(sv_model_open(bench->path, bench->options, &bench->model, &error));
    return sv_model_word_vector(bench->model, "river", 5, bench->vectors, MOST_DIM, nullptr,
                                &error);
}

static double resident_bytes(void)
{
    char text[64] = "0 0";
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || !fgets(text, sizeof text, file) || fclose(file) != 0)
        exit(EXIT_FAILURE);
    return 4096 * strtod(strchr(text, ' '), nullptr);
}

static sv_status save_text(bench *bench)
{
    return sv_model_save(bench->model, "written.vec", bench->options, &error);
}

static sv_status search_singly(bench *bench)
{
    for (size_t i = 0; i < 20; i++)
        check(sv_model_search_words(bench->model, bench->text.bytes, bench->offsets + i, 1,
                                    &bench->search, bench->matches, K, &error));
    return SV_OK;
}

static sv_status search_together(bench *bench)
{
    return sv_model_search_words(bench->model, bench->text.bytes, bench->offsets, bench->count,
                                 &bench->search, bench->matches, SV_COUNT_OF(bench->matches),
                                 &error);
}

static sv_status compose_words(bench *bench)
{
    return sv_model_word_vectors(bench->model, bench->text.bytes, bench->offsets, bench->count,
                                 bench->vectors, SV_COUNT_OF(bench->vectors), nullptr, &error);
}

static sv_status compose_sentences(bench *bench)
{
    return sv_model_sentence_vectors(bench->model, bench->text.bytes, bench->offsets, bench->count,
                                     bench->vectors, SV_COUNT_OF(bench->vectors), &error);
}

static int32_t ignore(void *, const sv_score *)
{
    return 0;
}

static sv_status evaluate(bench *bench)
{
    return sv_model_evaluate(bench->model, "analogies.txt", bench->options, ignore, nullptr,
                             &error);
}

static sv_status read_corpus(bench *bench)
{
    sv_corpus *corpus = nullptr;
    check(sv_corpus_create(bench->options, &corpus, &error));
    const sv_status status = sv_corpus_add_file(corpus, bench->path, &error);
    sv_corpus_destroy(corpus);
    return status;
}

static sv_status (*const WORKS[])(bench *) = {open_one,        save_text,     search_singly,
                                              search_together, compose_words, compose_sentences,
                                              evaluate,        read_corpus};
static const char *const NAMES[] = {"open",   "save",      "one",       "batch",
                                    "unseen", "sentences", "analogies", "corpus"};
static const char *const QUERIES[] = {nullptr,      nullptr,         "known.txt", "known.txt",
                                      "unseen.txt", "sentences.txt", nullptr,     nullptr};

int main(int argc, char **argv)
{
    static bench bench;
    if (argc < 5) {
        (void)fputs("usage: bench_serving FILE THREADS true|false WORK...\n", stderr);
        return EXIT_FAILURE;
    }
    (void)snprintf(bench.path, sizeof bench.path, "%s", argv[1]);
    check(sv_options_create(&bench.options, &error));
    check(sv_options_set(bench.options, "thread", argv[2], &error));
    check(sv_options_set(bench.options, "map", argv[3], &error));
    bench.search =
        (sv_search){sizeof bench.search, K, .threads = sv_options_threads(bench.options)};
    if (strcmp(argv[4], "corpus") != 0) {
        /* OpenBLAS's own threads spin for a moment after it is loaded. */
        (void)nanosleep(&(struct timespec){.tv_nsec = 300000000}, nullptr);
        const double before = resident_bytes();
        const double start = sv_seconds();
        check(open_one(&bench));
        printf("first %g\nbytes %g\n", sv_seconds() - start, resident_bytes() - before);
    }
    for (int argument = 4; argument < argc; argument++) {
        for (size_t i = 0; i < SV_COUNT_OF(WORKS); i++) {
            if (strcmp(argv[argument], NAMES[i]) != 0)
                continue;
            if (QUERIES[i])
                read_lines(&bench, QUERIES[i]);
            report(NAMES[i], WORKS[i], &bench, WORKS[i] == search_singly ? 20 : 1);
        }
    }
    return EXIT_SUCCESS;
}
