#include "query/questions.h"

#include "base/error.h"
#include "io/unpack.h"
#include "query/columns.h"
#include "query/survey.h"
#include "text/decoder.h"
#include "text/normalise.h"

/* ---- Analogies ---- */

/* Gives the row's first cells that are not empty, since spreadsheets leave margins. */
static void read_filled(const sv_table *table, size_t row, sv_word *cells, size_t most)
{
    for (size_t column = 0, count = 0; column < table->rows[row].width && count < most; column++) {
        cells[count] = sv_table_cell(table, row, column);
        count += cells[count].length > 0;
    }
}

static bool read_analogy(const sv_table *table, size_t row, sv_question_item *item)
{
    *item = (sv_question_item){};
    read_filled(table, row, item->words, SV_COUNT_OF(item->words));
    const sv_word start = table->delimiter == ' ' ? table->rows[row].line : item->words[0];
    if (start.length == 0 || start.bytes[0] != ':')
        return table->rows[row].filled == SV_COUNT_OF(item->words);
    const sv_word name = sv_trim((sv_word){start.bytes + 1, start.length - 1});
    *item =
        (sv_question_item){.words = {name.length > 0 ? name : item->words[1]}, .is_heading = true};
    return true;
}

static sv_status read_analogies(sv_questions *questions, sv_error *error)
{
    const sv_table *table = &questions->table;
    for (size_t row = 0; row < table->row_count; row++) {
        const bool may_be_title = questions->count == 0 && row < SV_MOST_TITLE_ROWS;
        if (may_be_title && sv_row_names_columns(table, row))
            continue;
        if (read_analogy(table, row, &questions->items[questions->count]))
            questions->count++;
        else if (!may_be_title)
            return sv_row_refuse(table, row, "four words", error);
    }
    return SV_OK;
}

/* ---- Pairs ---- */

static bool is_word(sv_word cell)
{
    return cell.length > 0 && !memchr(cell.bytes, '\n', cell.length);
}

/* As in the lemma form of MEN: a noun, a verb, an adjective or an adverb. */
static bool has_tag(sv_word word)
{
    return word.length > SV_TAG_LENGTH && word.bytes[word.length - 2] == '-' &&
           memchr("nvjar", word.bytes[word.length - 1], 5);
}

/* pandas and R write a row number even for a row that is otherwise empty. */
static bool is_only_numbered(const sv_table *table, size_t row, sv_pair_columns columns)
{
    const size_t last = table->rows[row].width - 1;
    return table->rows[row].filled == 1 && last < sv_min(columns.words[0], columns.score) &&
           sv_cell_number(sv_table_cell(table, row, last), &(double){0});
}

static sv_status read_pairs(sv_questions *questions, const sv_options *options, sv_error *error)
{
    const sv_table *table = &questions->table;
    sv_pair_columns columns;
    SV_TRY(sv_pair_columns_find(table, options, &columns, error));
    questions->are_tagged = true;
    for (size_t row = columns.first_row; row < table->row_count; row++) {
        sv_question_item item = {.words = {sv_table_cell(table, row, columns.words[0]),
                                           sv_table_cell(table, row, columns.words[1])}};
        const sv_word score = sv_table_cell(table, row, columns.score);
        if (is_only_numbered(table, row, columns))
            continue;
        if (!is_word(item.words[0]) || !is_word(item.words[1]) ||
            !sv_cell_number(score, &item.score))
            return sv_row_refuse(table, row, SV_A_PAIR, error);
        questions->are_tagged &= has_tag(item.words[0]) && has_tag(item.words[1]);
        questions->items[questions->count++] = item;
    }
    return SV_OK;
}

/* ---- The file ---- */

typedef struct dialect {
    char delimiter;
    size_t pairs; /* among the first rows */
    size_t analogies;
} dialect;

static sv_status try_delimiter(sv_questions *questions, char delimiter, dialect *tried,
                               sv_error *error)
{
    enum {
        ENOUGH_ROWS = 200
    };
    sv_table *table = &questions->table;
    const sv_status status =
        sv_table_parse(table, sv_buffer_word(&questions->text), delimiter, ENOUGH_ROWS, error);
    *tried = (dialect){.delimiter = delimiter};
    for (size_t row = 0; row < table->row_count; row++) {
        if (sv_row_could_be_pair(table, row))
            tried->pairs++;
        else
            tried->analogies += table->rows[row].filled == 4;
    }
    /* An open quotation is reported later, if this proves to be the delimiter. */
    return status == SV_ERROR_DATA ? SV_OK : status;
}

static size_t questions_in(dialect dialect)
{
    return sv_max(dialect.pairs, dialect.analogies);
}

/*
 * Takes the delimiter that makes questions of the most rows. Spaces also split the keys and the
 * headings of any other table, so they are taken only if they do more than twice as well.
 */
static sv_status find_dialect(sv_questions *questions, dialect *best, sv_error *error)
{
    *best = (dialect){.delimiter = ' '};
    for (const char *delimiter = "\t;|,: "; *delimiter; delimiter++) {
        dialect next;
        SV_TRY(try_delimiter(questions, *delimiter, &next, error));
        if (questions_in(next) > (*delimiter == ' ' ? 2 : 1) * questions_in(*best))
            *best = next;
    }
    return SV_OK;
}

static sv_status read_table(sv_questions *questions, char delimiter, const sv_options *options,
                            sv_error *error)
{
    sv_table *table = &questions->table;
    SV_TRY(sv_table_parse(table, sv_buffer_word(&questions->text), delimiter, SIZE_MAX, error));
    free(questions->items);
    questions->count = 0;
    questions->items = sv_allocate(table->row_count, sizeof *questions->items);
    SV_TRY(sv_check_memory(questions->items, "the questions", error));
    if (table->row_count == 0)
        return SV_OK;
    return questions->are_analogies ? read_analogies(questions, error)
                                    : read_pairs(questions, options, error);
}

static sv_status parse(sv_questions *questions, const sv_options *options, sv_error *error)
{
    dialect dialect;
    SV_TRY(find_dialect(questions, &dialect, error));
    questions->are_analogies = dialect.analogies > dialect.pairs;
    const sv_status status = read_table(questions, dialect.delimiter, options, error);
    if (status != SV_ERROR_DATA || (dialect.delimiter != '\t' && dialect.delimiter != ' '))
        return status;
    /* The file may not be CSV at all, so try again with plain whitespace and no quoting. */
    questions->table.ignores_quotes = true;
    const sv_status plain = read_table(questions, ' ', options, nullptr);
    if (plain == SV_ERROR_MEMORY)
        return sv_fail_memory(error, "the questions");
    return plain == SV_OK ? SV_OK : status;
}

typedef struct loader {
    sv_questions *questions;
    const sv_options *options;
} loader;

static sv_status load(void *context, sv_source *contents, const char *, sv_error *error)
{
    const loader *loader = context;
    if (loader->questions->text.bytes)
        return sv_fail(error, SV_ERROR_DATA, "the archive holds more than one file");
    sv_decoder decoder;
    sv_status status = sv_decoder_open(&decoder, contents, loader->options->encoding, error);
    if (status == SV_OK)
        status = sv_decoder_check_text(&decoder, error);
    if (status == SV_OK)
        status = sv_source_drain(decoder.text, &loader->questions->text, error);
    sv_decoder_close(&decoder);
    return status;
}

sv_status sv_questions_read(sv_questions *questions, sv_source *source, const char *name,
                            const sv_options *options, sv_error *error)
{
    SV_TRY(sv_unpack(source, name, load, &(loader){.questions = questions, .options = options},
                     error));
    /* Trying one delimiter after another leaves messages even where all ends well. */
    sv_error cause = {.size = sizeof cause};
    const sv_status status = parse(questions, options, &cause);
    if (status != SV_OK)
        return sv_fail(error, status, "%.200s: %s", name, cause.message);
    if (questions->count == 0)
        return sv_fail(error, SV_ERROR_DATA, "%s: it holds neither word pairs nor analogies", name);
    return SV_OK;
}

void sv_questions_release(sv_questions *questions)
{
    free(questions->text.bytes);
    sv_table_release(&questions->table);
    free(questions->items);
}
