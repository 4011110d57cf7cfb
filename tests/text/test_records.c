/* The records layer alone: what it makes of small texts, wherever their blocks are cut. */
#include "support.h"
#include "text/records/records.h"

typedef struct sample {
    const char *name;
    const char *options;
    const char *text;
    /* Each record as "line:" and its values. Tokens are in <>, and a bar ends a sentence. */
    const char *expected;
} sample;

static sv_status describe_record(void *context, const sv_record *record, sv_error *)
{
    sv_buffer *seen = context;
    append(seen, "%d:", (int)sv_record_line(record));
    for (size_t i = 0; i < record->count; i++) {
        const bool is_token = record->values[i].is_token;
        append(seen, "%s%s%s%s", is_token ? "<" : "", sv_record_value(record, i).bytes,
               is_token ? ">" : "", record->values[i].ends_sentence ? "|" : "");
    }
    return SV_OK;
}

static sv_status read_blocks(sv_records *records, sv_buffer *seen)
{
    sv_record_block block = {};
    sv_status status = SV_OK;
    while (status == SV_OK && (status = sv_records_next_block(records, &block, &error)) == SV_OK &&
           block.text.length > 0)
        status = sv_records_parse(records, &block, describe_record, seen, &error);
    free(block.text.bytes);
    return status;
}

static sv_status read_sample(sample sample, size_t block_bytes, sv_buffer *seen)
{
    sv_memory_source source = sv_memory_source_make(S(sample.text));
    sv_records records;
    const sv_options *options = options_of("%s", sample.options);
    sv_status status = sv_records_open(&records, &source.source, sample.name, options,
                                       sv_tags_for_training(options), &error);
    records.cutter.block_bytes = block_bytes;
    append(seen, "%s", records.format ? "" : "plain");
    if (status == SV_OK && records.format)
        status = read_blocks(&records, seen);
    sv_records_close(&records);
    return status;
}

static void check_samples(const sample *samples, size_t count, sv_status expected)
{
    for (const sample *next = samples; next < samples + count; next++) {
        for (size_t block_bytes = 1; block_bytes <= strlen(next->text) + 1; block_bytes++) {
            sv_buffer seen = {};
            const sv_status status = read_sample(*next, block_bytes, &seen);
            if (status != expected || (status == SV_OK ? strcmp(seen.bytes, next->expected) != 0
                                                       : !strstr(error.message, next->expected)))
                fail_msg("in blocks of %zu, %s\ngives %s", block_bytes, next->text,
                         status == SV_OK ? seen.bytes : error.message);
            free(seen.bytes);
        }
    }
}

#define CHECK(samples, status) check_samples(samples, SV_COUNT_OF(samples), status)

TEST(json_gives_its_text_in_any_layout)
{
    static const sample SAMPLES[] = {
        {"", "", "{\"id\":1,\"text\":\"a\\nb\"}\r\n\r\n{\"Text\":\"\\u00e9\\ud83d\\ude00\"}",
         "1:a\nb|3:é😀|"},
        {"", "", "{\"text\":\"a\"}\r{\"text\":\"b\"}\r", "1:a|2:b|"},
        {"", "", "{\"text\":\"a\"}\n\xEF\xBB\xBF{\"text\":\"b\"}{\"text\":\"c\"}", "1:a|2:b|2:c|"},
        {"", "", "{\"text\":null}\n{\"text\":NaN,\"x\":-Infinity}\n{\"text\":12}", "1:2:3:12|"},
        {"", "", "{\"text\":\"cut \\ud83d here\"}", "1:cut \xEF\xBF\xBD here|"},
        {"", "", "{\"TEXT\":\"a\",\"text\":\"b\",\"Text\":\"c\"}", "1:b|"},
        {"", "", "{\n \"text\": \"a}\\\"\"\n}\n{\n \"text\": \"b\\\\\"\n}\n", "1:a}\"|4:b\\|"},
        {"", "", "{\"text\":\"a\"}{\"text\":\"b\"}", "1:a|1:b|"},
        {"", "", "[\r\n {\"text\": \"a,]\"},\r\n {\"text\": \"b\", \"x\": [1, 2]}\r\n]\r\n",
         "2:a,]|3:b|"},
        {"", "", "[{\"text\":\"a\"},{\"text\":\"b\"}][][{\"text\":\"c\"}]", "1:a|1:b|1:c|"},
        {"", "", "[\"a b\", \"c d\"]\n", "1:a b|1:c d|"},
        {"", "", "[[\"a\", \"b\"], [\"c\"]]", "1:<a><b>|1:<c>|"},
        {"", "", "[17, 4]\n[]\n[9]\n", "1:<17><4>|2:3:<9>|"},
        {"", "inputFormat jsonl", "[\"a\", \"b\"]\n", "1:<a><b>|"},
        {"x.jsonl.gz", "", "\"a b\"\n\"c\"\n", "1:a b|2:c|"},
        {"x.json", "", "[]", ""},
        {"", "", "[{\"text\":\"a\\\"},b\"},{\"text\":\"c\"}]", "1:a\"},b|1:c|"},
        {"", "field text?", "{}\n{\"text\":\"a\"}", "1:2:a|"},
        {"", "", "\"a\\nb\"\n\"c\"\n", "1:a\nb|2:c|"},
        {"x.jsonl", "", "[{\"text\":\"a\"},\n{\"text\":\"b\"}]", "1:a|2:b|"},
        {"", "", "# An export\n// of today\n{\"text\":\"a\"}", "3:a|"},
    };
    CHECK(SAMPLES, SV_OK);
}

TEST(json_fields_are_paths)
{
    static const char CHAT[] =
        "{\"m\":{\"t\":\"a\"},\"m.u\":\"b\",\"l\":[{\"c\":\"x y\"},{\"c\":\"z\"}]}";
    static const sample SAMPLES[] = {
        {"", "field m.u,m.t", CHAT, "1:b|a|"},
        {"", "field l.c", CHAT, "1:<x y><z>|"},
        {"", "field l.c listItems texts", CHAT, "1:x y|z|"},
        {"", "field l.1.c,l.2.c?,m.t.x?,n?", CHAT, "1:z|"},
        {"", "field t,p", "{\"t\":[\"a\",\"b\"],\"p\":[\"a b c d e f\"]}", "1:<a><b>|a b c d e f|"},
        {"", "field t,p", "{\"t\":[\"北京\"],\"p\":[\"我也想去看看那里的图书馆\"]}",
         "1:<北京>|我也想去看看那里的图书馆|"},
        {"", "field 1", "[7, \"a b\"]\n[8, \"c\"]", "1:a b|2:c|"},
        {"", "", "{\"text\":[[\"a\",\"b\"],[\"c\"]]}", "1:<a><b>|<c>|"},
        {"", "", "{\"text\":[\"a b c d e f\",\"g h i j k l\"]}", "1:a b c d e f|g h i j k l|"},
    };
    CHECK(SAMPLES, SV_OK);
}

TEST(tables_give_their_columns)
{
    static const sample SAMPLES[] = {
        {"", "", "id,Text,n\r\n0,\"a,\r\n\"\"b\"\"\",4\r\n\r\n1,5\" #c,4",
         "2:a,\r\n\"b\"|5:5\" #c|"},
        {"", "", "id;text;n\n0;a, b;4,5\n;;\n1;c;\n", "2:a, b|4:c|"},
        {"", "", "text|id\r#a|1\r\"b\nc\"|2\r", "2:#a|3:b\nc|"},
        {"", "", "sep=,\nReviews,,\n\nid,text,\n1,a\n2,b,\n3,c,\n4,d,\n", "5:a|6:b|7:c|8:d|"},
        {"", "", "id, text\n1, \"a, b\" \n2, c\n", "2:a, b|3:c|"},
        {"", "", "id,text\n1,a\n\xEF\xBB\xBFid,text\n2,b\n", "2:a|4:b|"},
        {"", "", "text\n\"a, b\"\nc\n", "2:a, b|3:c|"},
        {"a.zip (b/c.CSV)", "", "text\na\nb\n", "2:a|3:b|"},
        {"x.csv", "", "text\na; b\nc|d, e\n", "2:a; b|3:c|d, e|"},
        {"x.csv", "field 1", "a b\n\"c, d\"\n", "1:a b|2:c, d|"},
        {"x.txt", "field 2", "1\ta b\n2\tc d\n", "1:a b|2:c d|"},
        {"", "field 1", "a b,NA\nc,1\nd,2\n", "1:a b|2:c|3:d|"},
        {"", "field body,title,notes?", "title,body\na,b\n", "2:b|a|"},
        {"", "field 3,2", "\"1\",\"a\",\"b\"\n\"2\",\"c\",\"d\"\n", "1:b|a|2:d|c|"},
        {"", "field 2", "id,review\n1,a\n2,b\n", "2:a|3:b|"},
        {"", "field 2", "good\ta b\nbad\tc d\n", "1:a b|2:c d|"},
        /* TSV as a CSV writer quotes it, and as most others do not. */
        {"", "", "id\ttext\n1\t\"a\n\"\"b\"\"\"\n2\tc\n", "2:a\n\"b\"|4:c|"},
        {"", "", "id\ttext\n1\t\"a\tb\nc\"\n2\td\n", "2:a\tb\nc|4:d|"},
        {"", "", "id\ttext\n1\t\"a\" b\n2\t\"c\n3\td\"\n4\t\"e", "2:\"a\" b|3:\"c|4:d\"|5:\"e|"},
        {"", "", "text\tother\n\"a\tb\"\n", "2:\"a|"},
    };
    CHECK(SAMPLES, SV_OK);
}

static const char DOCUMENTS[] = "<doc id=\"1\" url=\"u\" title=\"The \"A\"\">\r\na &amp;lt; &b\r\n"
                                "</doc>\r\n\r\n<doc id=\"2\" url=\"v\" title=\"B\">\n</doc>";
static const char TREEBANK[] =
    "# text = vamos al\n1\tvamos\tir\tV\t_\t_\t0\troot\t_\t_\n"
    "2-3\tal\t_\t_\t_\t_\t_\t_\t_\t_\n2\ta\ta\tP\t_\t_\t1\tx\t_\t_\n"
    "2.1\tz\tz\tP\t_\t_\t_\t_\t_\t_\n3\tel\tel\tD\t_\t_\t1\tx\t_\t_\r\n\r\n"
    "1\t# b\t#\tN\t_\t_\t0\troot\t_\t_";

TEST(documents_and_treebanks_give_their_parts)
{
    static const sample SAMPLES[] = {
        {"", "", DOCUMENTS, "1:a &lt; &b\r\n|5:|"},
        {"", "field title,id", DOCUMENTS, "1:The \"A\"|1|5:B|2|"},
        {"", "", TREEBANK, "1:<vamos><a><el>|8:<#_b>|"},
        {"", "field lemma,FORM", TREEBANK, "1:<ir><a><el>|<vamos><a><el>|8:<#>|<#_b>|"},
    };
    CHECK(SAMPLES, SV_OK);
}

TEST(prose_is_never_taken_for_records)
{
    static const char *const PROSE[] = {
        "Hello, world\nGoodbye, moon\nGood night, sun\n",
        "Once more; and then\nNever again; or so\n",
        "\"Yes,\" he said, \"it is.\"\n\"No,\" she said, \"it is not.\"\n",
        "In 1990, 12\nIn 1991, 14\n",
        "[1] See below.\n[2] See above.\n",
        "[1]\nA footnote.\n",
        "[Verse 1]\nLa la la\n",
        "[\"Help!\"] she wrote\n",
        "{x} is a set\n",
        "<doc> is a tag\n",
    };
    for (size_t i = 0; i < SV_COUNT_OF(PROSE); i++) {
        check_samples(&(sample){"", "", PROSE[i], "plain"}, 1, SV_OK);
        check_samples(&(sample){"misnamed.csv", "", PROSE[i], "plain"}, 1, SV_OK);
    }
    static const sample SAMPLES[] = {
        {"", "", "床前明月光,疑是地上霜\n举头望明月,低头思故乡\n", "plain"},
        {"", "", "images, text, sound\nred, green, blue\n", "plain"},
        {"", "", "text\nis all that this file holds\n", "plain"},
        {"", "", "\"Yes\", he said\n\"No\", she said\n", "plain"},
        {"", "", "1,000 came\n2,000 left\n", "plain"},
        {"", "", "__label__a\tsome text\n__label__b\t\"more text\"\n", "plain"},
        {"", "", "1\t2\t3\t4\t5\t6\t7\t8\t9\t10\n", "plain"},
        {"", "", "\"Yes.\"\n\"No.\"\n\"Why?\"\n", "plain"},
        {"", "", "Text\n\"Yes,\" he said.\n\"No.\"\n", "plain"},
        {"a.jsonl.tokens", "", "a b\n", "plain"},
        {"a.csv.d/notes", "", "a,b\nc,d\n", "plain"},
        {"notes.txt", "field body", "Some prose.\n", "plain"},
        {"x.jsonl", "inputFormat text", "{\"text\":\"a\"}", "plain"},
    };
    CHECK(SAMPLES, SV_OK);
}

TEST(a_bad_record_is_refused_with_its_line)
{
    static const sample SAMPLES[] = {
        {"", "", "{\"text\":\"a\"}\n\n{\"text\":\"b\n{\"text\":\"c\"}",
         "line 3: the JSON record is cut"},
        {"", "", "{\"text\":\"a\n{\"text\":\"c\"}", "line 1: the JSON record is cut"},
        {"", "", "{\"text\":\"a\"}\r\n{\"text\" \"b\"}", "line 2: bad JSON at byte 9"},
        {"", "", "{\"text\":\"a\"}\n{\"text\":\"b\"} and more", "line 2: bad JSON"},
        {"", "", "{\"text\":\"a\"}\n\"b\"\n", "line 2: there is no field 'text'"},
        {"", "", "{\"text\":\"a\"}\n{\"id\":1,\"body\":\"b\"}",
         "line 2: there is no field 'text', but option field can name 'id', 'body'"},
        {"", "field m.x", "{\"m\":{\"t\":1}}", "can name 'm.t'"},
        {"", "field m", "{\"m\":{\"t\":1}}", "in place of text, with the fields 'm.t'"},
        {"", "field l.2", "{\"l\":[1,2]}", "the list has 2 items"},
        {"", "", "{\"text\":[\"a b c\"]}", "set option listItems"},
        {"", "", "[{\"text\":\"a\"},\n{\"text\":\"b\"}\n", "line 2: the JSON array is cut off"},
        {"", "", "[{\"text\":\"a\"},\n{\"text\":\"b\"},", "line 2: the JSON record is cut off"},
        {"", "", "[{\"text\":\"a\"}\n{\"text\":\"b\"}]", "line 2: bad JSON: a comma is missing"},
        {"x.jsonl", "", "ext\":\"a\"}\n{\"text\":\"b\"}", "line 1: bad JSON"},
        {"", "", "id,text\n1,\"a\nb\"\n2,c,d\n",
         "line 4: the first row has 2 cells, and this has 3"},
        {"", "", "id,text,n\n1,a\nb,4\n", "line 2: the first row has 3 cells, and this has 2"},
        {"", "", "id,text\n1,a\n2,\"b\n", "line 3: a quoted cell is not closed"},
        {"", "", "id,text\n1,\"a\n2,\"b\"\n", "line 2: a quoted cell is not closed"},
        {"", "", "id,review\n1,a\n2,b\n",
         "line 1: there is no field 'text', but option field can name 'id', 'review'"},
        {"", "", "review,mood\n\"a, b\",good\nc,bad\n", "the first row is 'review', 'mood'"},
        {"x.csv", "", "review\na\n\"b, c\"\n", "the first row is 'review'"},
        {"x.csv", "", "id, review, mood\na, b c, good\n", "the first row is 'id', 'review'"},
        {"x.tsv", "", "good\ta b\nbad\tc d\n", "can number columns from 1 to 2"},
        {"", "field 0", "id,text\n1,a\n", "they are numbered 1 to 2"},
        {"", "", "text,text\na,b\n", "2 columns are headed 'text'"},
        {"", "field body", "Some prose.\n", "this looks like plain text"},
        {"", "", "<doc id=\"1\" title=\"A\">\n</doc>\n<doc id=\"2\">\nb\n",
         "line 3: the document is cut"},
        {"", "", "<doc id=\"1\" title=\"A\">\n</doc>\nb\n", "line 3: 'b' stands outside"},
        {"", "field body", DOCUMENTS, "can name 'id', 'url', 'title', 'text'"},
        {"", "", "1\ta\t_\t_\t_\t_\t0\t_\t_\t_\n2\tb\t_\n", "line 2: CoNLL-U has 10 columns"},
        {"", "", "<mediawiki xmlns=\"\">\n", "WikiExtractor"},
        {"", "", "<?xml version=\"1.0\"?>\n", "this is XML"},
    };
    CHECK(SAMPLES, SV_ERROR_DATA);
}

TEST(lists_that_start_late_or_run_long_are_not_misread)
{
    sv_buffer text = {};
    sv_buffer seen = {};
    for (int i = 0; i < 150; i++)
        append(&text, "{\"text\":[]}\n");
    append(&text, "{\"text\":[\"a\"]}\n{\"text\":[\"a whole long sentence\"]}\n");
    FAILS(SV_ERROR_DATA, "line 152: the items of field 'text'",
          read_sample((sample){"", "", text.bytes}, 0, &seen));

    text.length = seen.length = 0;
    for (int i = 0; i < 20000; i++)
        append(&text, "%c\"a b\"", i == 0 ? '[' : ',');
    append(&text, "]\n[\"c\"]\n");
    OK(read_sample((sample){"x.jsonl", "", text.bytes}, 0, &seen));
    assert_non_null(strstr(seen.bytes, "<a b>|2:<c>|"));
    free(text.bytes);
    free(seen.bytes);
}

RUN_TESTS(T(lists_that_start_late_or_run_long_are_not_misread),
          T(json_gives_its_text_in_any_layout), T(json_fields_are_paths),
          T(tables_give_their_columns), T(documents_and_treebanks_give_their_parts),
          T(prose_is_never_taken_for_records), T(a_bad_record_is_refused_with_its_line))
