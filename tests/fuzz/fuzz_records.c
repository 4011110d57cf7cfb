/* Records: recognising, cutting and parsing each format. */
#include "fuzz.h"
#include "text/records/records.h"
#include "text/word_table.h"

static const char *const FORMATS[] = {"auto", "jsonl", "json",   "csv",
                                      "tsv",  "wiki",  "conllu", "auto"};
static const char *const FIELDS[] = {"text", "2,title?", "m.l.t?,m.l.0.t?", "lemma"};

void make_seeds(void)
{
    static const char *const SAMPLES[] = {
        "id,text\r\n1,\"a \"\"b\"\"\nc\"\r\n2,d\r\n",
        "{\"text\":\"a\\u00e9\\n\",\"m\":{\"l\":[{\"t\":1},{\"t\":\"b\"}]}}\n{\"text\":[\"c\"]}\n",
        "[{\"text\":\"a,]\"},\n {\"text\":null}]",
        "sep=;\ntitle;text\n\"a\";4,5\n;\n",
        "id\ttext\n1\t\"a\n2\tb\"\n",
        "<doc id=\"1\" url=\"u\" title=\"t\">\na &amp; b\n</doc>\n<doc id=\"2\">\n</doc>\n",
        "# c\n1-2\tab\t_\t_\t_\t_\t_\t_\t_\t_\n1\ta\ta\t_\t_\t_\t0\t_\t_\t_\n\n",
    };
    for (size_t i = 0; i < SV_COUNT_OF(SAMPLES); i++) {
        keep_seed(0, S(SAMPLES[i]));
        keep_seed((uint8_t)i, S(SAMPLES[i]));
    }
    keep_seed(8, S(SAMPLES[3]));
    keep_seed(16, S(SAMPLES[1]));
    keep_seed(24, S(SAMPLES[6]));
}

static sv_status digest_record(void *context, const sv_record *record, sv_error *)
{
    uint64_t *digest = context;
    for (size_t i = 0; i < record->count; i++) {
        const sv_word value = sv_record_value(record, i);
        REQUIRE(value.bytes[value.length] == '\0');
        *digest = sv_scramble(*digest + sv_record_line(record)) + sv_word_hash(value);
    }
    return SV_OK;
}

static bool read_all(const sv_options *options, sv_word text, size_t block_bytes, uint64_t *digest)
{
    sv_memory_source source = sv_memory_source_make(text.bytes, text.length);
    sv_records records;
    sv_record_block block = {};
    bool is_good = accepted(sv_records_open(&records, &source.source, "", options,
                                            sv_tags_for_training(options), &error));
    records.cutter.block_bytes = block_bytes;
    while (is_good && records.format &&
           (is_good = accepted(sv_records_next_block(&records, &block, &error))) &&
           block.text.length > 0)
        is_good = accepted(sv_records_parse(&records, &block, digest_record, digest, &error));
    free(block.text.bytes);
    sv_records_close(&records);
    return is_good;
}

/* Where the blocks are cut must not change what is read. */
bool try_input(uint8_t choice, const char *bytes, size_t length)
{
    const sv_options *options = options_of("inputFormat %s field %s listItems tokens",
                                           FORMATS[choice % 8], FIELDS[choice / 8 % 4]);
    const sv_word text = {bytes, length};
    uint64_t whole = 0;
    uint64_t in_pieces = 0;
    const bool is_good = read_all(options, text, length + 1, &whole);
    if (read_all(options, text, 1 + choice / 32, &in_pieces) && is_good)
        REQUIRE(in_pieces == whole);
    return is_good;
}
