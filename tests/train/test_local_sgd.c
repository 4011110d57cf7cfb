/* Deterministic training, and training across ranks. */
#include "base/error.h"
#include "planted.h"
#include "ranks.h"

static const planting GARDEN = {10, 30, 9000, SHUFFLED};

TEST(many_threads_give_the_same_bits_every_time)
{
    char *text = planted_text(GARDEN);
    sv_corpus *corpus = corpus_of(text, nullptr);
    for (int kind = 0; kind < 4; kind++) {
        const sv_options *options =
            options_of("dim 16 t 0 epoch 3 deterministic true thread %d model %s maxn %d",
                       kind < 2 ? 2 : 8, kind % 2 ? "cbow" : "skipgram", kind % 3 ? 6 : 0);
        sv_model *first = train_on_corpus(corpus, options);
        NEAR(planted_score(first, GARDEN), 1, 0.02);
        for (int run = 0; run < 2; run++) {
            sv_model *again = train_on_corpus(corpus, options);
            assert_true(same_matrix(first, again, SV_MATRIX_WORDS) &&
                        same_matrix(first, again, SV_MATRIX_OUTPUT));
            sv_model_destroy(again);
        }
        sv_model_destroy(first);
    }
    sv_corpus_destroy(corpus);
    free(text);
}

typedef struct job {
    const sv_options *options;
    const char *path;
    const char *texts[MOST_RANKS]; /* each rank's own, if there is no path */
    const sv_options *options_of_last;
    bool last_cancels;
    sv_model *models[MOST_RANKS];
} job;

static int32_t cancel(void *, const sv_progress *)
{
    return 1;
}

static sv_status train_share(const sv_cluster *cluster, job *job, sv_corpus **corpus,
                             sv_trainer **trainer, sv_error *outcome)
{
    const bool last = cluster->rank + 1 == cluster->ranks;
    const sv_options *options = last && job->options_of_last ? job->options_of_last : job->options;
    SV_TRY(sv_corpus_create(options, corpus, outcome));
    SV_TRY(sv_corpus_share(*corpus, cluster, outcome));
    SV_TRY(job->path ? sv_corpus_add_file(*corpus, job->path, outcome)
                     : sv_corpus_add_memory(*corpus, S(job->texts[cluster->rank]), outcome));
    SV_TRY(sv_corpus_finish(*corpus, nullptr, outcome));
    SV_TRY(sv_trainer_create(*corpus, nullptr, options, trainer, outcome));
    SV_TRY(
        sv_trainer_run(*trainer, last && job->last_cancels ? cancel : nullptr, nullptr, outcome));
    return sv_trainer_finish(*trainer, &job->models[cluster->rank], outcome);
}

static sv_status take_part(const sv_cluster *cluster, void *user, sv_error *outcome)
{
    sv_corpus *corpus = nullptr;
    sv_trainer *trainer = nullptr;
    const sv_status status = train_share(cluster, user, &corpus, &trainer, outcome);
    sv_trainer_destroy(trainer);
    sv_corpus_destroy(corpus);
    return status;
}

/* Returns the model, having checked that every rank has the same. */
static sv_model *train_together(uint32_t ranks, job job)
{
    sv_error outcomes[MOST_RANKS];
    run_ranks(ranks, take_part, &job, outcomes);
    for (uint32_t rank = 0; rank < ranks; rank++)
        assert_string_equal(outcomes[rank].message, "");
    for (uint32_t rank = 1; rank < ranks; rank++) {
        assert_true(same_matrix(job.models[0], job.models[rank], SV_MATRIX_WORDS));
        sv_model_destroy(job.models[rank]);
    }
    return job.models[0];
}

static void assert_same_counts(const sv_model *a, const sv_model *b)
{
    assert_int_equal(sv_vocab_size(sv_model_vocab(a)), sv_vocab_size(sv_model_vocab(b)));
    for (uint32_t id = 0; id < sv_vocab_size(sv_model_vocab(a)); id++) {
        uint64_t counts[2];
        OK(sv_vocab_count(sv_model_vocab(a), id, &counts[0], &error));
        OK(sv_vocab_count(sv_model_vocab(b), id, &counts[1], &error));
        assert_int_equal(counts[0], counts[1]);
    }
}

TEST(ranks_share_a_file_and_learn_as_one_process_does)
{
    for (arrangement arrangement = SHUFFLED; arrangement <= ONE_LINE; arrangement++) {
        planting planting = GARDEN;
        planting.arrangement = arrangement;
        char *text = planted_text(planting);
        write_file("corpus", S(text));
        const sv_options *options = options_of("dim 16 t 0 epoch 3 thread %d", 1 + arrangement % 2);
        sv_model *alone = train_on(text, options);
        sv_model *together = train_together(2 + 2 * arrangement, (job){options, "corpus"});
        assert_same_counts(together, alone);
        NEAR(planted_score(together, planting), planted_score(alone, planting), 0.03);
        sv_model_destroy(alone);
        sv_model_destroy(together);
        free(text);
    }
}

TEST(shares_may_be_unequal_or_empty_and_counts_are_merged)
{
    char *text = planted_text(GARDEN);
    const char *few = "new york\nnew york\nnew york\n";
    sv_model *model = train_together(4, (job){options_of("dim 16 t 0 epoch 3 thread 1 phrases 1"),
                                              .texts = {"", few, text, few}});
    NEAR(planted_score(model, GARDEN), 1, 0.02);
    assert_int_equal(count_of(sv_model_vocab(model), "new york"), 6);
    sv_model_destroy(model);
    free(text);
}

TEST(disagreement_and_cancelling_stop_every_rank)
{
    sv_options *other = nullptr;
    OK(sv_options_create(&other, &error));
    OK(sv_options_set(other, "ws", "3", &error));
    const char *text = "a b a b a b a b a b";
    sv_error outcomes[2];
    run_ranks(2, take_part, &(job){.texts = {text, text}, .options_of_last = other}, outcomes);
    assert_string_equal(outcomes[0].message, "option ws is 5, but rank 1 has 3");
    assert_string_equal(outcomes[1].message, "option ws is 3, but rank 0 has 5");
    run_ranks(2, take_part, &(job){.texts = {text, text}, .last_cancels = true}, outcomes);
    assert_true(outcomes[0].status == SV_ERROR_CANCELLED &&
                outcomes[1].status == SV_ERROR_CANCELLED);
    sv_options_destroy(other);
}

RUN_TESTS(T(many_threads_give_the_same_bits_every_time),
          T(ranks_share_a_file_and_learn_as_one_process_does),
          T(shares_may_be_unequal_or_empty_and_counts_are_merged),
          T(disagreement_and_cancelling_stop_every_rank))
