/* The library as a guest: of a host with its own OpenBLAS calls, locale, children and limits. */
#include "digest.h"
#include "planted.h"

#include <cblas.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

#define BLAS SMALL "kernels openblas loss softmax deterministic true thread 2 epoch 6 t 0.0001"

static uint64_t work(const sv_options *options)
{
    uint64_t digest = 0;
    sv_model *model = nullptr;
    char *text = planted_text((planting){5, 20, 1000}); /* long enough for two threads */
    const bool done = digest_training(text, options, &digest, nullptr) == SV_OK &&
                      sv_model_open("model.sv", options, &model, nullptr) == SV_OK &&
                      digest_queries(model, 2, &digest, nullptr) == SV_OK;
    sv_model_destroy(model);
    free(text);
    return done ? digest : 0;
}

static uint64_t work_undisturbed(const sv_options *options)
{
    sv_model *model = train_on(SMALL_TEXT, options);
    OK(sv_model_save(model, "model.sv", nullptr, &error));
    sv_model_destroy(model);
    const uint64_t digest = work(options);
    assert_int_not_equal(digest, 0);
    return digest;
}

static atomic_bool stopping;

static void *multiply(void *wrong)
{
    constexpr int SIDE = 128;
    static float ones[SIDE * SIDE];
    static float product[SIDE * SIDE];
    for (size_t i = 0; i < SV_COUNT_OF(ones); i++)
        ones[i] = 1;
    do {
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, SIDE, SIDE, SIDE, 1, ones, SIDE,
                    ones, SIDE, 0, product, SIDE);
        for (size_t i = 0; i < SV_COUNT_OF(product); i++)
            *(bool *)wrong |= product[i] != SIDE;
    } while (!stopping);
    return nullptr;
}

TEST(the_host_may_use_openblas_meanwhile)
{
    if (openblas_get_parallel() == 0)
        skip(); /* The serial build is unsafe for any two callers at once. */
    const sv_options *options = options_of(BLAS);
    const uint64_t right = work_undisturbed(options);
    const int hosts_threads = openblas_get_num_threads();
    bool hosts_wrong = false;
    bool ours_wrong = false;
    pthread_t host;
    assert_int_equal(pthread_create(&host, nullptr, multiply, &hosts_wrong), 0);
    for (int i = 0; i < 5; i++)
        ours_wrong |= work(options) != right;
    stopping = true;
    pthread_join(host, nullptr);
    assert_false(hosts_wrong || ours_wrong);
    assert_int_equal(openblas_get_num_threads(), hosts_threads);
}

typedef struct inheritance {
    const sv_options *options;
    const sv_model *model;
    uint64_t work;
    uint64_t answers;
} inheritance;

static int carry_on(const void *context)
{
    const inheritance *given = context;
    uint64_t answers = 0;
    return digest_queries(given->model, 2, &answers, nullptr) != SV_OK ||
           answers != given->answers || work(given->options) != given->work;
}

TEST(a_forked_child_carries_on)
{
    inheritance given = {options_of(BLAS)};
    given.work = work_undisturbed(given.options);
    sv_model *model = nullptr;
    OK(sv_model_open("model.sv", given.options, &model, &error));
    OK(digest_queries(given.model = model, 2, &given.answers, &error));
    assert_int_equal(in_child(carry_on, &given), 0);
    assert_int_equal(carry_on(&given), 0);
    sv_model_destroy(model);
}

static int32_t digest_score(void *digest, const sv_score *score)
{
    digest_bytes(digest, &score->pearson, sizeof score->pearson);
    return 0;
}

/* Everything that reads or writes a number, with some too long for the quick way. */
static uint64_t digest_numbers(void)
{
    static const char *const PATHS[] = {"numbers.sv", "numbers.vec", "numbers.bin"};
    uint64_t digest = 0;
    char value[64];
    write_file("pairs", S("cat dog 5.5\nbig small 2.250000000000000000000001\nthe old 1e-1\n"));
    sv_model *model =
        train_on(SMALL_TEXT, options_of(SMALL "thread 1 lr 0.0625 t 0.12345678901234567890123"));
    for (size_t i = 0; i < SV_COUNT_OF(PATHS); i++) {
        sv_model *opened = nullptr;
        OK(sv_model_save(model, PATHS[i], options_of("digits 9"), &error));
        OK(sv_model_open(PATHS[i], nullptr, &opened, &error));
        OK(digest_model(opened, &digest, &error));
        OK(sv_model_evaluate(opened, "pairs", nullptr, digest_score, &digest, &error));
        OK(sv_options_get(sv_model_options(opened), "t", value, sizeof value, &error));
        digest_bytes(&digest, S(value));
        sv_buffer file = read_file(PATHS[i]);
        digest_bytes(&digest, file.bytes, file.length);
        free(file.bytes);
        sv_model_destroy(opened);
    }
    sv_model_destroy(model);
    return digest;
}

static int compile_locale(const void *)
{
    return execlp("localedef", "localedef", "-i", "de_DE", "-f", "ISO-8859-1", "./comma", nullptr);
}

TEST(a_decimal_comma_changes_nothing)
{
    const uint64_t right = digest_numbers();
    if (in_child(compile_locale, nullptr) != 0)
        skip(); /* Debian has the sources in the package locales. */
    assert_int_equal(setenv("LOCPATH", ".", 1), 0);
    assert_non_null(setlocale(LC_ALL, "comma"));
    assert_string_equal(localeconv()->decimal_point, ",");
    assert_int_equal(digest_numbers(), right);
    assert_string_equal(localeconv()->decimal_point, ",");
    assert_non_null(setlocale(LC_ALL, "C"));
}

static int write_past_the_limit(const void *model)
{
    sv_corpus *corpus = nullptr;
    sigset_t blocked;
    const bool refused =
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){50, 50}) == 0 &&
        sv_model_save(model, "limited.sv", nullptr, nullptr) == SV_ERROR_IO &&
        sv_corpus_create(options_of("corpusMemory 0"), &corpus, nullptr) == SV_OK &&
        sv_corpus_add_memory(corpus, S(SMALL_TEXT), nullptr) == SV_ERROR_IO;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    return !refused || sigismember(&blocked, SIGXFSZ);
}

TEST(a_full_disk_or_a_size_limit_is_only_an_error)
{
    sv_model *model = train_on(SMALL_TEXT, options_of(SMALL));
    FAILS(SV_ERROR_IO, "No space",
          sv_model_save(model, "/dev/full", options_of("format sv"), &error));

    write_file("limited.sv", S("old"));
    const size_t files = count_files(".");
    assert_int_equal(in_child(write_past_the_limit, model), 0);
    assert_int_equal(count_files("."), files);
    sv_buffer old = read_file("limited.sv");
    assert_string_equal(old.bytes, "old");
    free(old.bytes);
    sv_model_destroy(model);
}

RUN_TESTS(T(the_host_may_use_openblas_meanwhile), T(a_forked_child_carries_on),
          T(a_decimal_comma_changes_nothing), T(a_full_disk_or_a_size_limit_is_only_an_error))
