/* word2vec's and GloVe's files, as people really have them. */
#include "base/number.h"
#include "support.h"

#define BYTES(literal) (literal), sizeof(literal) - 1
#define RIVER "river \0\0\0\x3F\0\0\x80\xBE\0\0\x80\x3F"
#define ONES "\0\0\x80\x3F\0\0\x80\x3F\0\0\x80\x3F"

static sv_model_info assert_holds(const char *bytes, size_t length, uint32_t words,
                                  const char *last)
{
    sv_model *model = nullptr;
    sv_model_info info = {.size = sizeof info};
    float vector[3];
    OK(sv_model_open_memory(bytes, length, nullptr, &model, &error));
    assert_int_equal(sv_vocab_size(sv_model_vocab(model)), words);
    assert_int_equal(id_of(sv_model_vocab(model), last), words - 1);
    vector_of(model, "river", vector);
    assert_memory_equal(vector, ((float[]){0.5F, -0.25F, 1}), sizeof vector);
    OK(sv_model_describe(model, &info, &error));
    sv_model_destroy(model);
    return info;
}

TEST(untidy_files_read_like_clean_ones)
{
    assert_holds(BYTES("2 3\nriver 0.5 -0.25 1\nsông 1 1 1\n"), 2, "sông");
    assert_holds(BYTES("\xEF\xBB\xBF"
                       "2 3\r\nriver 0.5 -0.25 1 \r\nsông 1 1 1 \r\n\r\n"),
                 2, "sông");
    assert_holds(BYTES("2 3\rriver\t5e-1\t-.25\t+1\rsông 1 1 1"), 2, "sông");
    assert_holds(BYTES("river 0.5 -0.25 1\n10\u00A0km 1 2 3\n2026 7 8 9\n. . . 4 5 6\n"), 4,
                 ". . .");
    assert_holds(BYTES("2 3\n" RIVER "\nsông " ONES "\n"), 2, "sông");
    assert_holds(BYTES("2 3\n" RIVER "\xE6\xB2 " ONES), 2, "\xE6\xB2");
    assert_int_equal(
        assert_holds(BYTES("3 3\nriver 0.5 -0.25 1\nx 1 1 1\nriver 9 9 9\n"), 2, "x").dropped_rows,
        1);
}

TEST(a_row_with_a_blank_word_is_dropped_and_counted)
{
    const sv_model_info infos[] = {
        assert_holds(BYTES("3 3\nriver 0.5 -0.25 1\n 3 4 5\nb 7 8 9\n"), 2, "b"),
        assert_holds(BYTES("3 3\n\t 3 4 5\nriver 0.5 -0.25 1\n2026 7 8 9\n"), 2, "2026"),
        assert_holds(BYTES("\n 3 4 5\nriver 0.5 -0.25 1\n  b 7 8 9\n"), 2, "b"),
        assert_holds(BYTES("river\t0.5\t-0.25\t1\n\t3\t4\t5\n b\t7\t8\t9\n"), 2, "b"),
        assert_holds(BYTES("3 3\n " ONES "\n" RIVER "\nb " ONES), 2, "b"),
    };
    for (size_t i = 0; i < SV_COUNT_OF(infos); i++)
        assert_int_equal(infos[i].dropped_rows, 1);
}

TEST(a_tab_ends_a_word)
{
    assert_holds(BYTES("Apollo 11\t1 2 3\nriver\t0.5 -0.25 1\nApollo 13\t3 4 5\n"), 3, "Apollo 13");
    assert_holds(BYTES("3 3\nPython 3.11\t1\t2\t3\nriver\t0.5\t-0.25\t1\n1 2\t3\t4\t5\t\n"), 3,
                 "1 2");
    assert_holds(BYTES("Python 2.7\t1\t0\t0\nPython 3.1\t0\t1\t0\nriver\t0.5\t-0.25\t1\n"), 3,
                 "river");
    sv_model *whole = model_from("cat 1\t0\t2\n 1\t1\t1\ndog 0\t1\t3\n");
    sv_model *keyed = model_from("Python 2.7\t1\t0\nPython 3.1\t0\t1\n");
    assert_true(sv_model_dim(whole) == 3 && sv_model_dim(keyed) == 2);
    sv_model_destroy(whole);
    sv_model_destroy(keyed);
    /* These have tabs between the numbers, but not after the word. */
    assert_holds(BYTES("river 0.5\t-0.25\t1\nb 1\t2\t3\n"), 2, "b");
    assert_holds(BYTES("2 3\nriver 0.5\t-0.25\t1\nb 1\t2\t3\n"), 2, "b");
}

static sv_status open_as(const char *encoding, const char *bytes, size_t length, float *cafe)
{
    sv_model *model = nullptr;
    const sv_status status =
        sv_model_open_memory(bytes, length, options_of("encoding %s", encoding), &model, &error);
    if (status == SV_OK)
        vector_of(model, "café", cafe);
    sv_model_destroy(model);
    return status;
}

TEST(an_encoding_applies_to_the_words_of_a_binary_file)
{
    static const char LATIN[] = "2 2\ncaf\xE9 \0\0\xC0\x3F\0\0\0\xC0\nb \0\0\x40\x40\0\0\x80\x40\n";
    float cafe[2];
    OK(open_as("latin1", BYTES(LATIN), cafe));
    assert_memory_equal(cafe, ((float[]){1.5F, -2}), sizeof cafe);
    FAILS(SV_ERROR_DATA, "word 1, 'caf\xE9': byte 3 is not valid ASCII",
          open_as("ASCII", BYTES(LATIN), cafe));
    static const char *const NAMES[] = {"utf8", "UTF8", "utf_8", "Utf-8"};
    for (size_t i = 0; i < SV_COUNT_OF(NAMES); i++) { /* iconv would refuse the cut character. */
        OK(open_as(NAMES[i], BYTES("café 7 8\n\xE6\xB2 1 2\n"), cafe));
        assert_memory_equal(cafe, ((float[]){7, 8}), sizeof cafe);
    }
}

static sv_status try_bytes(const char *bytes, size_t length)
{
    sv_model *model = nullptr;
    const sv_status status = sv_model_open_memory(bytes, length, nullptr, &model, &error);
    sv_model_destroy(model);
    return status;
}

TEST(bad_files_name_the_cause_and_the_place)
{
    FAILS(SV_ERROR_DATA, "promises 5 rows, and the file has 1", try_bytes(BYTES("5 1\na 1\n")));
    FAILS(SV_ERROR_DATA, "line 3: the header promises 1 rows", try_bytes(BYTES("1 1\na 1\nb 1\n")));
    FAILS(SV_ERROR_DATA, "line 3: 'nan'", try_bytes(BYTES("2 2\na 1 2\nb nan 2\n")));
    FAILS(SV_ERROR_DATA, "line 2: '0,5'", try_bytes(BYTES("1 2\na 0,5 2\n")));
    FAILS(SV_ERROR_DATA, "line 2: a number is too large", try_bytes(BYTES("1 2\na 1e39 2\n")));
    FAILS(SV_ERROR_DATA, "line 2: a word and 2 numbers were expected, and there are 1",
          try_bytes(BYTES("a 1 2\nb 1\n")));
    FAILS(SV_ERROR_DATA, "line 2: a word and 2 numbers were expected, and there are more",
          try_bytes(BYTES("a 1 2\nb 1 2 3\n")));
    FAILS(SV_ERROR_DATA, "line 2: a word and 2 numbers were expected, and there are 1",
          try_bytes(BYTES("Apollo 11\t1 2\nApollo 13\t3\n")));
    FAILS(SV_ERROR_DATA, "line 1: 'NaN'", try_bytes(BYTES("a\tNaN\t2\nb\t3\t4\n")));
    FAILS(SV_ERROR_DATA, "byte 22: cut off in row 2", try_bytes(BYTES("2 3\n" RIVER "x \0\0")));
    FAILS(SV_ERROR_DATA, "'x' is not finite", try_bytes(BYTES("1 1\nx \0\0\xC0\x7F")));
    FAILS(SV_ERROR_DATA, "cut off", try_bytes(BYTES("1000000000 4096\n")));
    FAILS(SV_ERROR_LIMIT, "line 1", try_bytes(BYTES("1 5000\n")));
    FAILS(SV_ERROR_DATA, "not a model", try_bytes(BYTES("just some text\n")));
    FAILS(SV_ERROR_DATA, "empty", try_bytes("", 0));
}

static void assert_writes(const sv_model *model, const char *path, const char *settings,
                          const char *expected)
{
    OK(sv_model_save(model, path, options_of("%s", settings), &error));
    sv_buffer file = read_file(path);
    assert_string_equal(file.bytes, expected);
    free(file.bytes);
}

TEST(writing_keeps_every_digit_and_refuses_words_by_name)
{
    sv_model *model = model_from("a 0.12345678 -1e-07\n. . 1 2\n");
    FAILS(SV_ERROR_UNSUPPORTED, "the word '. .'", sv_model_save(model, "m.vec", nullptr, &error));
    FAILS(SV_ERROR_UNSUPPORTED, "the word '. .'", sv_model_save(model, "m.w2v", nullptr, &error));
    FAILS(SV_ERROR_OPTION, "format", sv_model_save(model, "m.npy", nullptr, &error));
    assert_int_equal(count_files("."), 0);
    assert_writes(model, "m.vec", "lossy true", "1 2\na 0.12345678 -1e-07\n");
    assert_writes(model, "m.txt", "lossy true format glove digits 2", "a 0.12 -1e-07\n");
    sv_model_destroy(model);
}

TEST(floats_parse_as_strtof_has_them)
{
    sv_random random = {5};
    for (int i = 0; i < 200000; i++) {
        char text[40] = "";
        float value = 0;
        const int length = snprintf(text, sizeof text, "%.*f               ", 1 + i % 9,
                                    9.9 * sv_random_signed(&random));
        assert_ptr_equal(sv_parse_float(text, text + length, &value), strchr(text, ' '));
        assert_true(value == strtof(text, nullptr));
    }
}

TEST(a_large_file_keeps_its_order_and_line_numbers)
{
    enum {
        ROWS = 150000
    };
    sv_buffer text = {};
    for (int i = 0; i < ROWS; i++)
        append(&text, "word%d %d 0.25 -0.5\r\n", i, i);
    sv_model *model = model_from(text.bytes);
    sv_model *binary = reopen(model, "m.w2v", nullptr);
    float *rows = matrix_of(binary, SV_MATRIX_WORDS);
    for (size_t i = 0; i < ROWS; i++)
        assert_true(rows[3 * i] == (float)i);
    append(&text, "last 1 x 3");
    FAILS(SV_ERROR_DATA, "line 150001: 'x'", try_bytes(text.bytes, text.length));
    free(rows);
    free(text.bytes);
    sv_model_destroy(binary);
    sv_model_destroy(model);
}

RUN_TESTS(T(a_row_with_a_blank_word_is_dropped_and_counted), T(a_tab_ends_a_word),
          T(an_encoding_applies_to_the_words_of_a_binary_file),
          T(untidy_files_read_like_clean_ones), T(bad_files_name_the_cause_and_the_place),
          T(writing_keeps_every_digit_and_refuses_words_by_name),
          T(floats_parse_as_strtof_has_them), T(a_large_file_keeps_its_order_and_line_numbers))
