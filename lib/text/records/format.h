/* What each format of records provides, and what it is given to do that with. */
#ifndef SV_TEXT_RECORDS_FORMAT_H
#define SV_TEXT_RECORDS_FORMAT_H

#include "text/lines.h"
#include "text/records/records.h"

/* What there is to recognise a format by. */
typedef struct sv_clues {
    sv_word head;   /* the start of the text, followed by a zero byte */
    bool is_whole;  /* There is no more than the head. */
    int64_t named;  /* the SV_INPUT_... that the option or else the extension names, or SV_AUTO */
    bool is_forced; /* The option named it, so the format must accept the text. */
    const sv_fields *fields;
} sv_clues;

/* One block being parsed. */
typedef struct sv_parse {
    const sv_records *records;
    sv_record record; /* The format keeps `record.start` at the place that an error should name. */
    size_t field;     /* the field whose values the format is adding */
    sv_record_fn visit;
    void *context;
} sv_parse;

typedef struct sv_record_format {
    size_t layout_size;
    /*
     * Sets `*recognised` if the text is in this format, as it must be if that is forced. It then
     * fills in the layout, and may set `*preamble` to how many bytes come before the first record.
     */
    sv_status (*open)(const sv_clues *clues, void *layout, bool *recognised, size_t *preamble,
                      sv_error *error);
    /* As sv_cutter has it, with the layout for its context. */
    size_t (*find_cut)(const void *layout, const sv_buffer *block, size_t from);
    sv_status (*parse)(sv_parse *parse, sv_word block, sv_error *error);
    bool has_lists;
} sv_record_format;

extern const sv_record_format sv_line_records;
extern const sv_record_format sv_json_records;
extern const sv_record_format sv_delimited_records;
extern const sv_record_format sv_wiki_records;
extern const sv_record_format sv_conllu_records;

/* Adds a value to the record under way. Text ends its sentence, and a token does not. */
sv_status sv_parse_add_text(sv_parse *parse, sv_word text, sv_error *error);
sv_status sv_parse_add_token(sv_parse *parse, sv_word token, sv_error *error);
/* An item of a list, as one or the other. */
sv_status sv_parse_add_item(sv_parse *parse, sv_word item, sv_error *error);
void sv_parse_end_sentence(sv_parse *parse);

/* Hands over the record, which reaches up to `end` in the block, and starts an empty one. */
sv_status sv_parse_end_record(sv_parse *parse, const char *end, sv_error *error);

/* list_items.c: sets `list_items` from the first records of a block. */
sv_status sv_records_judge_lists(sv_records *records, const sv_record_block *block,
                                 sv_error *error);

#endif
