/* What promises to be free of data races. Run it under ThreadSanitizer too. */
#include "digest.h"
#include "planted.h"

#include <pthread.h>

enum {
    THREADS = 4
};

typedef struct job {
    const void *subject;
    sv_status (*work)(const void *subject, uint64_t *digest, sv_error *error);
    pthread_barrier_t *start;
    uint64_t digest;
    sv_error error;
} job;

static void *do_job(void *argument)
{
    job *self = argument;
    pthread_barrier_wait(self->start);
    self->error.size = sizeof self->error;
    self->error.status = self->work(self->subject, &self->digest, &self->error);
    return nullptr;
}

/* Starts the same job on several threads at once. Each must get what it then gets alone. */
static uint64_t check_together(job model_job)
{
    pthread_barrier_t start;
    pthread_t threads[THREADS];
    job jobs[THREADS];
    pthread_barrier_init(model_job.start = &start, nullptr, THREADS);
    for (size_t i = 0; i < THREADS; i++) {
        jobs[i] = model_job;
        assert_int_equal(pthread_create(&threads[i], nullptr, do_job, &jobs[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], nullptr);
    pthread_barrier_destroy(&start);
    uint64_t alone = 0;
    OK(model_job.work(model_job.subject, &alone, &error));
    for (size_t i = 0; i < THREADS; i++) {
        error = jobs[i].error;
        OK(error.status);
        assert_int_equal(jobs[i].digest, alone);
    }
    return alone;
}

static char *text_of(planting planting)
{
    sv_buffer text = {};
    char *planted = planted_text(planting);
    assert_true(sv_buffer_append(&text, S(planted)));
    append(&text, "%s", SMALL_TEXT);
    free(planted);
    return text.bytes;
}

static sv_status serve(const void *model, uint64_t *digest, sv_error *its_error)
{
    sv_model *shrunk = nullptr;
    SV_TRY(digest_queries(model, 2, digest, its_error));
    sv_model_info info = {.size = sizeof info};
    sv_match matches[2 * 9];
    SV_TRY(sv_model_describe(model, &info, its_error));
    const sv_search search = {
        .size = sizeof search, .k = 2, .threads = 2, .approximate = info.index_cells > 0};
    SV_TRY(sv_model_search_vectors(model, (float[9 * 8]){1, [70] = 1}, 9, &search, matches,
                                   SV_COUNT_OF(matches), its_error));
    digest_bytes(digest, matches, sizeof matches);
    SV_TRY(sv_model_save(model, "copy.sv", nullptr, its_error));
    SV_TRY(sv_model_shrink(model, nullptr, nullptr, nullptr, &shrunk, nullptr, its_error));
    const sv_status status = digest_model(shrunk, digest, its_error);
    sv_model_destroy(shrunk);
    return status;
}

TEST(queries_share_a_model_from_its_first_use)
{
    static const char *const PATHS[] = {"model.sv", "model.bin", "model.vec"};
    char *text = text_of((planting){100, 100, 1200});
    sv_model *trained = train_on(text, options_of(SMALL "loss hs epoch 1 ws 1 maxn 3 thread 1"));
    check_together((job){trained, serve});
    OK(sv_model_build_index(trained, options_of("thread 2"), nullptr, nullptr, &error));
    for (size_t i = 0; i < 2 * SV_COUNT_OF(PATHS); i++) {
        sv_model *model = nullptr;
        OK(sv_model_save(trained, PATHS[i / 2], nullptr, &error));
        OK(sv_model_open(PATHS[i / 2], options_of("map %s", i % 2 ? "true" : "false"), &model,
                         &error));
        check_together((job){model, serve});
        sv_model_destroy(model);
    }
    sv_model_destroy(trained);
    free(text);
}

typedef struct lesson {
    const sv_corpus *corpus;
    const sv_options *options;
} lesson;

static sv_status learn(const void *subject, uint64_t *digest, sv_error *its_error)
{
    const lesson *lesson = subject;
    sv_trainer *trainer = nullptr;
    SV_TRY(sv_trainer_create(lesson->corpus, nullptr, lesson->options, &trainer, its_error));
    const sv_status status = digest_run(trainer, nullptr, digest, its_error);
    sv_trainer_destroy(trainer);
    return status;
}

TEST(trainers_share_a_process_and_a_corpus)
{
    static const char *const VARIANTS[] = {"thread 1", "thread 1 kernels openblas",
                                           "thread 3 deterministic true",
                                           "thread 2 deterministic true model cbow loss hs"};
    char *text = text_of((planting){5, 20, 1500});
    sv_corpus *corpus = corpus_of(text, options_of("corpusMemory 0"));
    uint64_t digests[SV_COUNT_OF(VARIANTS)];
    for (size_t i = 0; i < SV_COUNT_OF(VARIANTS); i++)
        digests[i] = check_together(
            (job){&(lesson){corpus, options_of(SMALL "epoch 6 t 0.0001 %s", VARIANTS[i])}, learn});
    assert_int_not_equal(digests[0], digests[2]); /* Too short a job would be given one thread. */
    sv_corpus_destroy(corpus);
    free(text);
}

TEST(a_text_is_read_on_threads)
{
    char *text = text_of((planting){5, 20, 15000});
    uint64_t digests[2] = {};
    for (int i = 0; i < 2; i++) {
        sv_corpus *corpus = corpus_of(text, options_of("lowercase true thread %d", 1 + 3 * i));
        OK(learn(&(lesson){corpus, options_of(SMALL "epoch 1 t 0.00001 thread 1")}, &digests[i],
                 &error));
        sv_corpus_destroy(corpus);
    }
    assert_int_equal(digests[0], digests[1]);
    free(text);
}

static sv_status classify(const void *model, uint64_t *digest, sv_error *its_error)
{
    const sv_labelling labelling = {.size = sizeof labelling, .k = 2, .threads = 2};
    sv_match matches[2];
    sv_label_tally tallies[2];
    SV_TRY(
        sv_model_classify(model, "w1 w2", (size_t[]){0, 5}, 1, &labelling, matches, 2, its_error));
    SV_TRY(sv_model_test(model, "labelled", nullptr, &labelling, digest, tallies, 2, its_error));
    digest_bytes(digest, matches, sizeof matches);
    digest_bytes(digest, tallies, sizeof tallies);
    return SV_OK;
}

TEST(threads_share_a_classifier_from_its_first_use)
{
    sv_buffer text = {};
    for (int i = 0; i < 20000; i++)
        append(&text, "__label__%d w%d w%d\n", i % 2, i % 50, i % 77);
    write_file("labelled", text.bytes, text.length);
    sv_model *model =
        train_on(text.bytes,
                 options_of("model supervised dim 4 epoch 2 loss hs thread 3 deterministic true"));
    check_together((job){model, classify});
    sv_model_destroy(model);
    free(text.bytes);
}

RUN_TESTS(T(threads_share_a_classifier_from_its_first_use),
          T(queries_share_a_model_from_its_first_use), T(trainers_share_a_process_and_a_corpus),
          T(a_text_is_read_on_threads))
