#include "text/table.h"

#include "base/error.h"
#include "base/number.h"
#include "text/lines.h"

#include <csv.h>

typedef struct parser {
    struct csv_parser csv;
    sv_table *table;
    sv_table_row row; /* under way */
    bool in_row;
    bool out_of_memory;
} parser;

static void take_cell(void *bytes, size_t length, void *user)
{
    parser *self = user;
    sv_table *table = self->table;
    const sv_word cell = sv_trim((sv_word){bytes, length});
    if (cell.length == 0 && table->delimiter == ' ')
        return;
    if (!sv_buffer_append(&table->text, cell.bytes, cell.length) ||
        !sv_reserve(&table->cell_ends, &table->cell_capacity, table->cell_count + 1,
                    sizeof *table->cell_ends)) {
        self->out_of_memory = true;
        return;
    }
    table->cell_ends[table->cell_count++] = table->text.length;
    if (cell.length > 0) {
        self->row.filled++;
        self->row.width = table->cell_count - self->row.first_cell;
    }
}

static void add_row(parser *self)
{
    sv_table *table = self->table;
    table->width = sv_max(table->width, self->row.width);
    if (sv_reserve(&table->rows, &table->row_capacity, table->row_count + 1, sizeof *table->rows))
        table->rows[table->row_count++] = self->row;
    else
        self->out_of_memory = true;
}

static void take_row(int, void *user)
{
    parser *self = user;
    self->in_row = false;
    self->table->cell_count = self->row.first_cell + self->row.width;
    if (self->row.filled > 0)
        add_row(self);
}

static void feed(parser *self, const char *bytes, size_t length)
{
    if (csv_parse(&self->csv, bytes, length, take_cell, take_row, self) != length)
        self->out_of_memory = true;
}

static void feed_line(parser *self, sv_word line)
{
    if (self->table->delimiter == ' ') { /* libcsv takes one delimiter, so tabs become spaces. */
        for (const char *tab; (tab = memchr(line.bytes, '\t', line.length));) {
            const size_t length = (size_t)(tab - line.bytes);
            feed(self, line.bytes, length);
            feed(self, " ", 1);
            line = sv_word_after(line, length + 1);
        }
    }
    feed(self, line.bytes, line.length);
    feed(self, "\n", 1);
}

static bool is_blank_or_comment(sv_word line)
{
    return line.length == 0 || line.bytes[0] == '#' ||
           (line.length > 1 && memcmp(line.bytes, "//", 2) == 0);
}

/* libcsv is given a line at a time, since it neither counts lines nor knows comments. */
static sv_status parse_lines(parser *self, sv_word text, size_t most_rows, sv_error *error)
{
    const sv_table *table = self->table;
    for (size_t number = 1; text.length > 0 && table->row_count < most_rows; number++) {
        const sv_word line = sv_take_line(&text);
        if (!self->in_row && is_blank_or_comment(sv_trim(line)))
            continue;
        if (!self->in_row)
            self->row = (sv_table_row){
                .line = sv_trim(line), .line_number = number, .first_cell = table->cell_count};
        self->in_row = true;
        feed_line(self, line);
        SV_TRY(sv_check_memory(!self->out_of_memory, "a table", error));
    }
    if (self->in_row)
        return sv_fail(error, SV_ERROR_DATA, "line %zu: a quotation mark is never closed",
                       self->row.line_number);
    return SV_OK;
}

/* libcsv's buffer grows by `step` at a time, and small steps would take quadratic time. */
static parser start_parsing(sv_table *table, char delimiter, size_t step)
{
    table->delimiter = delimiter;
    table->row_count = table->cell_count = table->text.length = table->width = 0;
    parser self = {.table = table};
    (void)csv_init(&self.csv, 0);
    csv_set_delim(&self.csv, (unsigned char)delimiter);
    if (table->ignores_quotes)
        csv_set_quote(&self.csv, '\0');
    csv_set_blk_size(&self.csv, step);
    return self;
}

sv_status sv_table_parse(sv_table *table, sv_word text, char delimiter, size_t most_rows,
                         sv_error *error)
{
    parser self = start_parsing(table, delimiter, text.length / 8 + 128);
    const sv_status status = parse_lines(&self, text, most_rows, error);
    csv_free(&self.csv);
    return status;
}

sv_status sv_table_parse_row(sv_table *table, sv_word row, char delimiter, sv_error *error)
{
    parser self = start_parsing(table, delimiter, row.length + 1);
    feed(&self, row.bytes, row.length);
    (void)csv_fini(&self.csv, take_cell, nullptr, &self);
    csv_free(&self.csv);
    add_row(&self);
    return sv_check_memory(!self.out_of_memory, "a table", error);
}

void sv_table_release(sv_table *table)
{
    free(table->rows);
    free(table->text.bytes);
    free(table->cell_ends);
}

sv_word sv_table_cell(const sv_table *table, size_t row, size_t column)
{
    if (column >= table->rows[row].width)
        return (sv_word){"", 0};
    const size_t cell = table->rows[row].first_cell + column;
    const size_t start = cell > 0 ? table->cell_ends[cell - 1] : 0;
    return (sv_word){table->text.bytes + start, table->cell_ends[cell] - start};
}

bool sv_cell_number(sv_word cell, double *number)
{
    char text[64];
    if (cell.length >= sizeof text)
        return false;
    memcpy(text, cell.bytes, cell.length);
    char *comma = memchr(text, ',', cell.length);
    if (comma)
        *comma = '.';
    return sv_parse_double(text, text + cell.length, number) == text + cell.length;
}
