/* What is past a limit is refused cheaply, and what is merely past 32 bits works. */
#include "corpus/corpus.h"
#include "digest.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#if defined(__has_feature)
#define SHADOWED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#elif defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SHADOWED true
#else
#define SHADOWED false
#endif

static const uint64_t PAST_32_BITS = (5ULL << 32) + 7;

typedef struct trial {
    sv_status (*call)(const void *subject);
    const void *subject;
} trial;

/* Allows 64 MB more than is in use, and a few seconds. A sanitizer cannot live under such a cap. */
static int try_capped(const void *context)
{
    const trial *trial = context;
    sv_buffer use = read_file("/proc/self/statm");
    const rlim_t used = strtoull(use.bytes, nullptr, 10) * (rlim_t)sysconf(_SC_PAGESIZE);
    free(use.bytes);
    const struct rlimit memory = {used + (64 << 20), used + (64 << 20)};
    const rlim_t seconds = SHADOWED ? 30 : 5; /* A sanitizer slows byte loops tenfold or more. */
    if (setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds}) != 0 ||
        (!SHADOWED && setrlimit(RLIMIT_AS, &memory) != 0))
        return -1;
    return trial->call(trial->subject);
}

#define CAPPED(status, ...) assert_int_equal(in_child(try_capped, &(trial){__VA_ARGS__}), status)

static sv_status open_path(const void *path)
{
    return sv_model_open(path, options_of("thread 1"), &(sv_model *){nullptr}, nullptr);
}

static sv_status open_text(const void *text)
{
    return sv_model_open_memory(S(text), options_of("thread 1"), &(sv_model *){nullptr}, nullptr);
}

static int64_t read_forever(void *pattern, void *buffer, size_t capacity)
{
    for (size_t i = 0; i < capacity; i++)
        ((char *)buffer)[i] = ((const char *)pattern)[i % 2];
    return (int64_t)capacity;
}

static sv_status open_endless(const void *pattern)
{
    return sv_model_open_stream(read_forever, (void *)pattern, options_of("thread 1"),
                                &(sv_model *){nullptr}, nullptr);
}

static sv_status read_endless_word(const void *options)
{
    sv_corpus *corpus = nullptr;
    SV_TRY(sv_corpus_create(options, &corpus, nullptr));
    return sv_corpus_add_stream(corpus, read_forever, "ab", nullptr);
}

static sv_status train_small_text(const void *options)
{
    return digest_training(SMALL_TEXT, options, &(uint64_t){0}, nullptr);
}

TEST(options_stop_at_their_limits)
{
    static const char *const CASES[][3] = {{"dim", "4096", "4097"},
                                           {"bucket", "1073741824", "1073741825"},
                                           {"maxVocab", "1073741824", "4294967297"},
                                           {"maxn", "64", "65"},
                                           {"thread", "1024", "1025"}};
    sv_options options = sv_options_or_defaults(nullptr);
    for (size_t i = 0; i < SV_COUNT_OF(CASES); i++) {
        OK(sv_options_set(&options, CASES[i][0], CASES[i][1], &error));
        FAILS(SV_ERROR_OPTION, CASES[i][1],
              sv_options_set(&options, CASES[i][0], CASES[i][2], &error));
    }
    CAPPED(SV_OK, train_small_text, options_of(SMALL "dim 4096 bucket 2000000 thread 1"));
    if (!SHADOWED)
        CAPPED(SV_ERROR_MEMORY, train_small_text, options_of(SMALL "bucket 1073741824 thread 1"));
}

TEST(a_word_may_reach_the_limit_and_not_pass_it)
{
    char *word = memset(allocate(SV_MOST_WORD_BYTES + 1, 1), 'a', SV_MOST_WORD_BYTES + 1);
    for (size_t excess = 0; excess < 2; excess++) {
        const size_t length = SV_MOST_WORD_BYTES + excess;
        const sv_status expected = excess ? SV_ERROR_LIMIT : SV_OK;
        sv_corpus *corpus = corpus_of("", nullptr);
        sv_vocab *vocab = nullptr;
        OK(sv_corpus_add_memory(corpus, word, length, &error));
        FAILS(expected, "no spaces", sv_corpus_finish(corpus, nullptr, &error));
        FAILS(expected, "longer",
              sv_vocab_create_from_words(word, (size_t[]){0, length}, nullptr, 1, nullptr, &vocab,
                                         &error));
        sv_vocab_destroy(vocab);
        sv_corpus_destroy(corpus);
    }
    free(word);
    CAPPED(SV_ERROR_LIMIT, read_endless_word, options_of("thread 1"));
    CAPPED(SV_ERROR_LIMIT, read_endless_word, options_of("thread 1 text bytes"));
    CAPPED(SV_ERROR_LIMIT, open_endless, "1 ");
}

static void patch(const char *path, uint64_t offset, const void *bytes, size_t length)
{
    const int file = open(path, O_WRONLY | O_CREAT, 0600);
    assert_int_equal(pwrite(file, bytes, length, (off_t)offset), length);
    assert_int_equal(close(file), 0);
}

TEST(sizes_that_a_tiny_file_claims_cost_nothing)
{
    CAPPED(SV_ERROR_LIMIT, open_text, "1 4097\na 1\n");
    CAPPED(SV_ERROR_LIMIT, open_text, "1073741825 1\na 1\n");
    CAPPED(SV_ERROR_LIMIT, open_text, "18446744073709551617 1\na 1\n");
    CAPPED(SV_ERROR_DATA, open_text, "1073741824 1\na 1\n");
    CAPPED(SV_ERROR_DATA, open_text, "1073741824 4096\na \1\2\3\4");

    static const struct {
        const char *path;
        uint64_t offset;
        int32_t values[2];
        sv_status status;
    } CLAIMS[] = {
        {"tiny.bin", 8, {4097, 5}, SV_ERROR_LIMIT},              /* dimension */
        {"tiny.bin", 40, {INT32_MAX, 3}, SV_ERROR_LIMIT},        /* buckets */
        {"tiny.bin", 40, {1 << 30, 3}, SV_ERROR_DATA},           /* the same */
        {"tiny.bin", 64, {INT32_MAX, INT32_MAX}, SV_ERROR_DATA}, /* words */
        {"tiny.bin", 84, {INT32_MAX, INT32_MAX}, SV_ERROR_DATA}, /* kept buckets */
        {"tiny.sv", 8, {1, INT32_MAX}, SV_ERROR_DATA},           /* sections */
        {"tiny.sv", 16, {0, INT32_MAX}, SV_ERROR_DATA},          /* bytes */
    };
    sv_model *model = train_on(SMALL_TEXT, options_of(SMALL));
    for (size_t i = 0; i < SV_COUNT_OF(CLAIMS); i++) {
        OK(sv_model_save(model, CLAIMS[i].path, nullptr, &error));
        patch(CLAIMS[i].path, CLAIMS[i].offset, CLAIMS[i].values, sizeof CLAIMS[i].values);
        CAPPED(CLAIMS[i].status, open_path, CLAIMS[i].path);
    }
    sv_model_destroy(model);
}

TEST(counts_hold_past_32_bits)
{
    static const char *const PATHS[] = {"counts.sv", "counts.bin"};
    const sv_options *options = options_of(SMALL "t 0.0001");
    sv_corpus *corpus = corpus_of(SMALL_TEXT, options);
    const sv_word dog = {S("dog")};
    sv_tally_add(&corpus->tally, dog, sv_word_hash(dog), PAST_32_BITS, 0);
    corpus->tokens += PAST_32_BITS;
    const uint64_t tokens = corpus->tokens;
    sv_model *model = train_on_corpus(corpus, options);
    for (size_t i = 0; i < SV_COUNT_OF(PATHS); i++) {
        sv_model *opened = nullptr;
        sv_model_info info = {.size = sizeof info};
        OK(sv_model_save(model, PATHS[i], nullptr, &error));
        OK(sv_model_open(PATHS[i], nullptr, &opened, &error));
        OK(sv_model_describe(opened, &info, &error));
        assert_int_equal(info.tokens, tokens);
        assert_int_equal(id_of(sv_model_vocab(opened), "dog"), 0);
        assert_int_equal(count_of(sv_model_vocab(opened), "dog"), PAST_32_BITS + 2);
        sv_model_destroy(opened);
    }
    sv_model_destroy(model);
    sv_corpus_destroy(corpus);
}

/* A hole in the spill file stands for more than 2^32 earlier codes. */
TEST(places_in_a_corpus_hold_past_32_bits)
{
    sv_corpus *corpus = corpus_of("early words", options_of("corpusMemory 0"));
    corpus->codes.size = PAST_32_BITS * sizeof(uint32_t);
    corpus->tokens = PAST_32_BITS - 1;
    corpus->tally.forgotten_tokens = 1; /* so that the words' births are heeded */
    assert_true(lseek(corpus->codes.file, (off_t)corpus->codes.size, SEEK_SET) > 0);
    OK(sv_corpus_add_memory(corpus, S("late words"), &error));

    uint32_t early[3];
    uint32_t late[3];
    sv_corpus_info info = {.size = sizeof info};
    OK(sv_corpus_read(corpus, 0, 3, early, &error));
    OK(sv_corpus_read(corpus, PAST_32_BITS, 3, late, &error));
    OK(sv_corpus_describe(corpus, &info, &error));
    assert_memory_equal(late, ((uint32_t[]){early[1] + 1, early[1], early[2]}), sizeof late);
    assert_int_equal(corpus->tally.births[late[0]], PAST_32_BITS);
    assert_int_equal(info.tokens, PAST_32_BITS + 1);
    assert_int_equal(info.sentences, 2);
    assert_int_equal(info.spilled_bytes, (PAST_32_BITS + 3) * sizeof(uint32_t));
    sv_corpus_destroy(corpus);
}

/* A .bin of one word, whose 20 GB of buckets are a hole but for the last. */
TEST(a_mapped_matrix_holds_past_32_bits)
{
    enum {
        DIM = 5,
        BUCKETS = 1048167653 /* one more than the hash of "<wh" */
    };
    const struct [[gnu::packed]] {
        int32_t arguments[16];
        int32_t entries[3];
        int64_t tokens, kept_buckets;
        char word[2];
        int64_t count;
        char type, quantised;
        int64_t shape[2];
    } head = {{793712314, 12, DIM, 5, 5, 1, 5, 1, 2, 2, BUCKETS, 3, 3, 100},
              {1, 1, 0},
              1,
              -1,
              "a",
              1,
              0,
              0,
              {1 + BUCKETS, DIM}};
    const struct [[gnu::packed]] {
        float last_bucket[DIM];
        char quantised;
        int64_t shape[2];
        float output[DIM];
    } tail = {{2, 4, 6, 8, 10}, 0, {1, DIM}, {5, 4, 3, 2, 1}};
    patch("huge.bin", 0, &head, sizeof head);
    patch("huge.bin", sizeof head + (uint64_t)BUCKETS * DIM * sizeof(float), &tail, sizeof tail);

    sv_model *model = nullptr;
    float row[DIM];
    OK(sv_model_open("huge.bin", options_of("map true"), &model, &error));
    OK(sv_model_rows(model, SV_MATRIX_BUCKETS, BUCKETS - 1, 1, row, DIM, &error));
    assert_memory_equal(row, &tail, sizeof row);
    OK(sv_model_rows(model, SV_MATRIX_OUTPUT, 0, 1, row, DIM, &error));
    assert_memory_equal(row, ((float[]){5, 4, 3, 2, 1}), sizeof row);
    vector_of(model, "wh", row); /* the mean of "<wh" and "wh>" */
    assert_memory_equal(row, ((float[]){1, 2, 3, 4, 5}), sizeof row);
    sv_model_destroy(model);
}

RUN_TESTS(T(options_stop_at_their_limits), T(a_word_may_reach_the_limit_and_not_pass_it),
          T(sizes_that_a_tiny_file_claims_cost_nothing), T(counts_hold_past_32_bits),
          T(places_in_a_corpus_hold_past_32_bits), T(a_mapped_matrix_holds_past_32_bits))
