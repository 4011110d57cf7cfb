/* The project command: the Embedding Projector's two files, and a map of some words as SVG. */
#include "cli.h"

#include <limits.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

static constexpr int PROJECTOR_WORDS = 10000;
static constexpr int MAP_WORDS = 100;
static constexpr int WIDTH = 1000;
static constexpr int HEIGHT = 750;
static constexpr int MARGIN = 70;

typedef struct map {
    batch words;
    float *points;
} map;

enum {
    REPLACEMENT_CHARACTER = 0xFFFD
};

/* Takes a character at `*at`. What is not UTF-8, or is not safe in a line of XML, is replaced. */
static wchar_t take_character(const char *text, size_t length, size_t *at)
{
    wchar_t character = 0;
    const size_t size = mbrtowc(&character, text + *at, length - *at, &(mbstate_t){0});
    const bool whole = size >= 1 && size <= 4;
    *at += whole ? size : 1;
    if (!whole || iswcntrl((wint_t)character) || character == 0xFFFE || character == 0xFFFF ||
        character > 0x10FFFF)
        return REPLACEMENT_CHARACTER;
    return character;
}

/* By JavaScript's trim(), which unlike iswspace counts the no-break spaces. */
static bool is_blank(const char *text, size_t length)
{
    for (size_t at = 0; at < length;) {
        const wchar_t character = take_character(text, length, &at);
        if (!iswspace((wint_t)character) && !wcschr(L"\u00A0\u2007\u202F\uFEFF", character))
            return false;
    }
    return true;
}

/* The projector skips a blank label, and would give each later word its neighbour's. */
static void write_text(FILE *file, const char *text, size_t length, bool xml)
{
    const bool blank = is_blank(text, length);
    if (length == 0)
        (void)fputs("\"\"", file);
    for (size_t at = 0; at < length;) {
        const wchar_t character = take_character(text, length, &at);
        if (blank)
            (void)fprintf(file, "U+%04X", (unsigned)character);
        else if (xml && character < 0x80 && strchr("<>&", (int)character))
            (void)fprintf(file, "&#%d;", (int)character);
        else
            (void)fprintf(file, "%lc", (wint_t)character);
    }
}

static uint32_t projector_words(const session *session)
{
    const uint32_t all = sv_vocab_size(sv_model_vocab(session->model));
    const uint32_t most = session->limit >= 1 ? (uint32_t)session->limit : PROJECTOR_WORDS;
    return most < all ? most : all;
}

static sv_status write_vectors(session *session, const map *, FILE *file)
{
    const uint32_t dim = sv_model_dim(session->model);
    for (uint32_t id = 0; id < projector_words(session); id++) {
        float vector[MOST_DIM];
        TRY(sv_model_rows(session->model, SV_MATRIX_WORDS, id, 1, vector, MOST_DIM,
                          &session->error));
        for (uint32_t d = 0; d < dim; d++)
            (void)fprintf(file, "%g%c", vector[d], d + 1 < dim ? '\t' : '\n');
    }
    return SV_OK;
}

/* With one column, the projector wants no header. */
static sv_status write_labels(session *session, const map *, FILE *file)
{
    for (uint32_t id = 0; id < projector_words(session); id++) {
        const char *word = nullptr;
        size_t length = 0;
        TRY(sv_vocab_word(sv_model_vocab(session->model), id, &word, &length, &session->error));
        write_text(file, word, length, false);
        (void)fputc('\n', file);
    }
    return SV_OK;
}

static sv_status write_map(session *, const map *map, FILE *file)
{
    float low[] = {0, 0};
    float high[] = {0, 0};
    for (size_t i = 0; i < 2 * map->words.count; i++) {
        low[i % 2] = fminf(low[i % 2], map->points[i]);
        high[i % 2] = fmaxf(high[i % 2], map->points[i]);
    }
    /* One scale for both axes, so that distances mean the same in every direction. */
    const float scale = fminf((WIDTH - 3 * MARGIN) / (high[0] - low[0] + 1e-6F),
                              (HEIGHT - 2 * MARGIN) / (high[1] - low[1] + 1e-6F));
    (void)fprintf(file,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %d\" "
                  "font-family=\"sans-serif\" font-size=\"14\">\n"
                  "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
                  WIDTH, HEIGHT);
    for (size_t i = 0; i < map->words.count; i++) {
        const float x =
            (WIDTH - MARGIN) / 2.0F + scale * (map->points[2 * i] - (low[0] + high[0]) / 2);
        const float y = HEIGHT / 2.0F - scale * (map->points[2 * i + 1] - (low[1] + high[1]) / 2);
        (void)fprintf(file,
                      "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\" fill=\"#2a6fbb\"/><text x=\"%.1f\" "
                      "y=\"%.1f\">",
                      x, y, x + 6, y + 5);
        write_text(file, map->words.text + map->words.offsets[i],
                   map->words.offsets[i + 1] - map->words.offsets[i], true);
        (void)fputs("</text>\n", file);
    }
    (void)fputs("</svg>\n", file);
    return SV_OK;
}

static sv_status write_file(session *session, const char *suffix, const map *map,
                            sv_status (*write)(struct session *, const struct map *, FILE *))
{
    char path[PATH_MAX + 16];
    (void)snprintf(path, sizeof path, "%s%s", session->operands[1], suffix);
    TRY(check_apart(session, path, session->operands[0]));
    char *text = nullptr;
    size_t length = 0;
    FILE *file = open_memstream(&text, &length);
    sv_status status = file ? write(session, map, file) : SV_OK;
    if (!file || (ferror(file) | fclose(file)) != 0)
        status = fail(session, SV_ERROR_MEMORY, "out of memory");
    if (status == SV_OK)
        status =
            sv_transaction_add_bytes(session->transaction, path, text, length, &session->error);
    free(text);
    return status;
}

/* The words that were named, or else the most frequent. */
static sv_status choose_words(session *session, batch *words)
{
    const size_t named = (size_t)session->operand_count - 2;
    const size_t frequent =
        projector_words(session) < MAP_WORDS ? projector_words(session) : MAP_WORDS;
    char *text = nullptr;
    size_t *offsets = nullptr;
    words->count = named > 0 ? named : frequent;
    TRY(reserve(session, 0, words->count + 1, sizeof *offsets, &offsets));
    offsets[0] = 0;
    for (uint32_t i = 0; i < words->count; i++) {
        const char *word = named > 0 ? session->operands[2 + i] : "";
        size_t length = strlen(word);
        if (named == 0)
            TRY(sv_vocab_word(sv_model_vocab(session->model), i, &word, &length, &session->error));
        offsets[i + 1] = offsets[i] + length;
        TRY(reserve(session, 1, offsets[i + 1], 1, &text));
        memcpy(text + offsets[i], word, length);
    }
    words->text = text;
    words->offsets = offsets;
    return SV_OK;
}

sv_status run_project(session *session)
{
    map map = {};
    if (is_dash(session->operands[1]))
        return fail(session, SV_ERROR_ARGUMENT, "project writes three files, so it needs a prefix");
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        return fail(session, SV_ERROR_UNSUPPORTED, "this system has no C.UTF-8 locale");
    TRY(open_model(session, session->operands[0], &session->model));
    TRY(choose_words(session, &map.words));
    TRY(reserve(session, 2, 2 * map.words.count, sizeof *map.points, &map.points));
    TRY(sv_model_project(session->model, map.words.text, map.words.offsets, map.words.count,
                         map.points, 2 * map.words.count, &session->error));
    TRY(sv_transaction_create(&session->transaction, &session->error));
    TRY(write_file(session, "-vectors.tsv", &map, write_vectors));
    TRY(write_file(session, "-metadata.tsv", &map, write_labels));
    TRY(write_file(session, ".svg", &map, write_map));
    TRY(check_mapping(session));
    return sv_transaction_commit(session->transaction, &session->error);
}
