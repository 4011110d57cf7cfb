/*
 * Records: the layer between decoded bytes and tokens. It recognises how a file is laid out, cuts
 * it into blocks of whole records, and takes the wanted fields out of each. Blocks are cut in order
 * on one thread, and can then be parsed on any.
 */
#ifndef SV_TEXT_RECORDS_RECORDS_H
#define SV_TEXT_RECORDS_RECORDS_H

#include "text/cutter.h"
#include "text/records/fields.h"

typedef struct sv_records {
    const struct sv_record_format *format; /* NULL for plain text, which `input` then gives whole */
    void *layout;                          /* the format's own */
    sv_peek_source input;
    size_t preamble; /* the bytes before the first record */
    sv_fields fields;
    /* For each field: SV_ITEMS_..., or SV_AUTO if the first records had no items to judge by. */
    int64_t list_items[SV_MOST_FIELDS];
    bool needs_sample; /* of the first block, to fill that in */
    sv_cutter cutter;
    uint64_t next_line;
} sv_records;

/*
 * Goes by the options inputFormat, field and listItems, the start of the text, and the extension in
 * `name`. Keeps `options` and `text`. Close the records even if this fails.
 */
sv_status sv_records_open(sv_records *records, sv_source *text, const char *name,
                          const sv_options *options, sv_tags tags, sv_error *error);
void sv_records_close(sv_records *records);

/* Where tags are wanted, plain text has a format too, in which each line is a record. */
bool sv_records_are_lines(const sv_records *records);

/* A table's header and any titles, with their line ends. For other formats it is empty. */
sv_word sv_records_header(const sv_records *records);

/* Zero is empty. Free the text's bytes afterwards. */
typedef struct sv_record_block {
    sv_buffer text;
    uint64_t first_line;
    bool is_last;
} sv_record_block;

/* Refills `block`, whose text is empty at the end. */
sv_status sv_records_next_block(sv_records *records, sv_record_block *block, sv_error *error);

/* A field has no value if it is null, and several if it is a list. */
typedef struct sv_value {
    size_t field;
    size_t start; /* in the record's text */
    size_t length;
    bool is_token; /* It is one word, whatever it holds. */
    bool ends_sentence;
} sv_value;

typedef struct sv_record {
    const sv_record_block *block;
    const char *start; /* in that block */
    const char *end;   /* which may be before its line end, or after */
    sv_value *values;  /* in the order of the fields */
    size_t count;
    size_t capacity;
    sv_buffer text; /* Each value is followed by a zero, and the last by SV_BLOCK_SLACK of them. */
} sv_record;

static inline sv_word sv_record_value(const sv_record *record, size_t index)
{
    const sv_value *value = &record->values[index];
    return (sv_word){record->text.bytes + value->start, value->length};
}

/* The line on which it starts. This counts from the start of the block, so keep it for messages. */
uint64_t sv_record_line(const sv_record *record);

typedef sv_status (*sv_record_fn)(void *context, const sv_record *record, sv_error *error);

/* Visits each record of a block. A failure, the visitor's too, is given the record's line. */
sv_status sv_records_parse(const sv_records *records, const sv_record_block *block,
                           sv_record_fn visit, void *context, sv_error *error);

#endif
