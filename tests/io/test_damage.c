/*
 * Flips bits in, and cuts, each packed form of each kind of input. Reading must then fail, or give
 * exactly what the whole file gives, as it may where the bit is in a date or the like.
 */
#include "io/output.h"
#include "support.h"
#include "text/word.h"

#include <archive.h>
#include <archive_entry.h>

enum {
    EDGE_BYTES = 40, /* at each end, where the headers lie, every bit is tried */
    RANDOM_TRIALS = 150
};

/* Reads "input", and describes all that came of it. */
typedef sv_status (*reader_fn)(sv_buffer *outcome);

static sv_status describe_model(const sv_model *model, sv_buffer *outcome)
{
    const sv_vocab *vocab = sv_model_vocab(model);
    float *rows = matrix_of(model, SV_MATRIX_WORDS);
    assert_true(
        sv_buffer_append(outcome, rows, sizeof *rows * sv_vocab_size(vocab) * sv_model_dim(model)));
    free(rows);
    for (uint32_t id = 0; id < sv_vocab_size(vocab); id++) {
        const char *word = nullptr;
        size_t length = 0;
        OK(sv_vocab_word(vocab, id, &word, &length, &error));
        assert_true(sv_buffer_append(outcome, word, length));
    }
    return SV_OK;
}

static sv_status open_with(const sv_options *options, sv_buffer *outcome)
{
    sv_model *model = nullptr;
    sv_status status = sv_model_open("input", options, &model, &error);
    if (status == SV_OK)
        status = describe_model(model, outcome);
    sv_model_destroy(model);
    return status;
}

static sv_status read_model(sv_buffer *outcome)
{
    return open_with(options_of("thread 1"), outcome);
}

static sv_status read_first_words(sv_buffer *outcome)
{
    return open_with(options_of("thread 1 firstWords 2"), outcome);
}

/* With text as bytes, no check for zeros can stand in for the checks on the packing. */
static sv_status read_corpus(sv_buffer *outcome)
{
    const sv_options *options = options_of("text bytes thread 1 minCount 1 dim 2 maxn 0 epoch 1");
    sv_corpus *corpus = nullptr;
    sv_trainer *trainer = nullptr;
    sv_model *model = nullptr;
    OK(sv_corpus_create(options, &corpus, &error));
    sv_status status = sv_corpus_add_file(corpus, "input", &error);
    if (status == SV_OK)
        status = sv_trainer_create(corpus, nullptr, options, &trainer, &error);
    if (status == SV_OK) {
        OK(sv_trainer_run(trainer, nullptr, nullptr, &error));
        OK(sv_trainer_finish(trainer, &model, &error));
        status = describe_model(model, outcome);
    }
    sv_model_destroy(model);
    sv_trainer_destroy(trainer);
    sv_corpus_destroy(corpus);
    return status;
}

static sv_model *judged;

static int32_t describe_score(void *outcome, const sv_score *score)
{
    append(outcome, "%d %d %d %.17g\n", (int)score->questions, (int)score->answered,
           (int)score->correct, score->pearson);
    return 0;
}

static sv_status read_questions(sv_buffer *outcome)
{
    return sv_model_evaluate(judged, "input", options_of("thread 1"), describe_score, outcome,
                             &error);
}

static void check_damaged(reader_fn read, const char *bytes, size_t length, sv_buffer right,
                          const char *damage, size_t place)
{
    sv_buffer outcome = {};
    (void)remove("input"); /* Some file systems would flush a file that is truncated. */
    write_file("input", bytes, length);
    const sv_status status = read(&outcome);
    if (status == SV_OK && !sv_word_equals(sv_buffer_word(&outcome), sv_buffer_word(&right)))
        fail_msg("%s %zu of %zu bytes gave other contents", damage, place, length);
    free(outcome.bytes);
}

static void check_flipped(reader_fn read, sv_buffer file, sv_buffer right, size_t bit)
{
    file.bytes[bit / 8] = (char)(file.bytes[bit / 8] ^ 1 << bit % 8);
    check_damaged(read, file.bytes, file.length, right, "flipping bit", bit);
    file.bytes[bit / 8] = (char)(file.bytes[bit / 8] ^ 1 << bit % 8);
}

/* The right outcome is the plain contents', and the file "packed" holds them packed. */
static void damage_packed(reader_fn read, sv_buffer right, bool every_bit)
{
    sv_buffer file = read_file("packed");
    sv_buffer whole = {};
    write_file("input", file.bytes, file.length);
    OK(read(&whole));
    assert_int_equal(whole.length, right.length);
    assert_memory_equal(whole.bytes, right.bytes, right.length);
    free(whole.bytes);

    sv_random random = {file.length};
    for (size_t bit = 0; every_bit && bit < 8 * file.length; bit++)
        if (file.length < 1000 || bit / 8 < EDGE_BYTES || bit / 8 + EDGE_BYTES >= file.length)
            check_flipped(read, file, right, bit);
    for (size_t trial = 0; trial < RANDOM_TRIALS; trial++) {
        const size_t bit = sv_random_below(&random, (uint32_t)(8 * file.length));
        check_flipped(read, file, right, bit);
        const size_t cut = trial < EDGE_BYTES ? file.length - 1 - trial : bit / 8;
        if (trial % 2 == 0 || every_bit)
            check_damaged(read, file.bytes, cut, right, "a cut at", cut);
    }
    free(file.bytes);
}

static void compress_as(sv_packing packing, sv_buffer plain)
{
    sv_output output;
    OK(sv_output_open(&output, "packed", packing, &error));
    OK(sv_output_write(&output, plain.bytes, plain.length, &error));
    OK(sv_output_finish(&output, &error));
    OK(sv_output_commit(&output, 1, &error));
    sv_output_close(&output);
}

/* One flipped bit would hide a member named "notes". */
static void archive_as(const char *extension, sv_buffer plain, size_t members)
{
    struct archive *archive = archive_write_new();
    assert_int_equal(archive_write_set_format_filter_by_ext(archive, extension), ARCHIVE_OK);
    assert_int_equal(archive_write_open_filename(archive, "packed"), ARCHIVE_OK);
    const size_t first_line = strcspn(plain.bytes, "\n") + 1;
    for (size_t i = 0, start = 0, end = 0; i < members; i++, start = end) {
        end = i + 1 < members ? first_line : plain.length;
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, i == 0 ? "notes" : "other");
        archive_entry_set_mode(entry, AE_IFREG | 0644);
        archive_entry_set_size(entry, (la_int64_t)(end - start));
        assert_int_equal(archive_write_header(archive, entry), ARCHIVE_OK);
        assert_int_equal(archive_write_data(archive, plain.bytes + start, end - start),
                         end - start);
        archive_entry_free(entry);
    }
    assert_int_equal(archive_write_free(archive), ARCHIVE_OK);
}

/* The plain contents are in "input". */
static void damage_every_form(reader_fn read)
{
    const bool is_corpus = read == read_corpus;
    sv_buffer plain = read_file("input");
    sv_buffer right = {};
    OK(read(&right));
    for (sv_packing packing = SV_PACKING_GZIP; packing <= SV_PACKING_ZSTD; packing++) {
        compress_as(packing, plain);
        damage_packed(read, right, is_corpus);
    }
    static const char *const ARCHIVES[] = {".zip", ".tar.gz", ".tar.xz"};
    for (size_t i = 0; i < SV_COUNT_OF(ARCHIVES); i++) {
        archive_as(ARCHIVES[i], plain, is_corpus ? 2 : 1);
        damage_packed(read, right, is_corpus);
    }
    free(plain.bytes);
    free(right.bytes);
}

static const char TEXT[] = "the river flows to the sea\nthe sea is salt and the river is not\n"
                           "a king and a queen\nthe queen has a crown\n";

TEST(corpora)
{
    write_file("input", S(TEXT));
    damage_every_form(read_corpus);
}

TEST(models)
{
    static const char *const FORMATS[] = {"sv", "bin", "vec", "w2v", "glove"};
    sv_model *model = train_on(TEXT, options_of("minCount 1 dim 4 bucket 20 thread 1"));
    for (size_t i = 0; i < SV_COUNT_OF(FORMATS); i++) {
        OK(sv_model_save(model, "input", options_of("format %s", FORMATS[i]), &error));
        damage_every_form(read_model);
    }
    sv_model_destroy(model);
}

/* Larger than any block that the reader takes, so that it stops well short of the checksum. */
TEST(the_first_words_of_a_large_model)
{
    sv_buffer text = {};
    sv_buffer right = {};
    append(&text, "a 1 2\nb 3 4\n");
    while (text.length < 4 << 20)
        append(&text, "c 5 6\n");
    write_file("input", text.bytes, text.length);
    OK(read_first_words(&right));
    compress_as(SV_PACKING_GZIP, text);
    sv_buffer file = read_file("packed");
    file.bytes[file.length - 6] ^= 1;
    write_file("input", file.bytes, file.length);
    FAILS(SV_ERROR_DATA, "fails its checksum", read_first_words(&right));
    free(file.bytes);
    free(right.bytes);
    free(text.bytes);
}

TEST(evaluation_files)
{
    judged = model_from("east 1 0\nnorth 0 1\nwest -1 0\nsouth 0 -1\nup 3 4\n");
    write_file("input", S("east west 1.5\neast north 2.25\neast up 7.75\nnorth up 6.125\n"));
    damage_every_form(read_questions);
    write_file("input", S(": turns\neast west north south\neast north west up\n"));
    damage_every_form(read_questions);
    sv_model_destroy(judged);
}

RUN_TESTS(T(corpora), T(models), T(the_first_words_of_a_large_model), T(evaluation_files))
