/* Training in fixed point: where it is used, and that no value is lost to its range. */
#include "base/error.h"
#include "planted.h"
#include "ranks.h"
#include "train/precision.h"

enum {
    DIM = 20
};

static const planting GARDEN = {.topics = 10, .words_per_topic = 30, .sentences = 4000};

/* In CBOW, common n-grams shoot far past the range of 4 that these give them. */
static const sv_units CRAMPING_UNITS = {
    .of = {[SV_INPUTS] = 0x1p-11F, [SV_OUTPUTS] = 0x1p-12F, [SV_BAG_ROWS] = 0x1p-13F}};

static sv_corpus *garden(void)
{
    sv_kernels kernels;
    OK(sv_kernels_select(SV_AUTO, &kernels, &error));
    if (kernels.fixed_rows.value_size == 0)
        skip();
    char *text = planted_text(GARDEN);
    sv_corpus *corpus = corpus_of(text, nullptr);
    free(text);
    return corpus;
}

static const sv_options *options_with(const char *settings)
{
    return options_of("dim %d t 0 epoch 3 thread 1 %s", DIM, settings);
}

static sv_trainer *trainer_for(const sv_corpus *corpus, const char *settings)
{
    sv_trainer *trainer = nullptr;
    OK(sv_trainer_create(corpus, nullptr, options_with(settings), &trainer, &error));
    return trainer;
}

static bool is_fixed(const sv_trainer *trainer)
{
    return sv_shape_is_fixed(trainer->input.shape);
}

static sv_status change_units(sv_trainer *trainer, sv_units units, sv_error *outcome)
{
    sv_row_shape shape = trainer->input.shape;
    shape.units = units;
    sv_precision_convert(trainer, shape);
    return sv_trainer_restart(trainer, outcome);
}

static sv_model *run_out(sv_trainer *trainer, bool ends_fixed)
{
    sv_model *model = nullptr;
    OK(sv_trainer_run(trainer, nullptr, nullptr, &error));
    assert_int_equal(is_fixed(trainer), ends_fixed);
    OK(sv_trainer_finish(trainer, &model, &error));
    sv_trainer_destroy(trainer);
    return model;
}

static double largest_input(const sv_model *model)
{
    double largest = 0;
    for (size_t row = 0; row < model->input.count; row++)
        for (size_t d = 0; d < DIM; d++)
            largest = fmax(largest, fabsf(sv_rows_at(&model->input, row)[d]));
    return largest;
}

TEST(floats_remain_where_they_are_needed_or_asked_for)
{
    static const char *const fixed[] = {"", "model cbow", "loss hs", "deterministic true thread 3"};
    static const char *const floats[] = {
        "floatRows true",          "exact true",      "kernels openblas",
        "kernels reference",       "loss softmax",    "rule textbook",
        "loss ova schedule tiled", "schedule single", "lr 5"};
    sv_corpus *corpus = garden();
    for (size_t i = 0; i < SV_COUNT_OF(fixed) + SV_COUNT_OF(floats); i++) {
        const bool expected = i < SV_COUNT_OF(fixed);
        sv_trainer *trainer =
            trainer_for(corpus, expected ? fixed[i] : floats[i - SV_COUNT_OF(fixed)]);
        assert_int_equal(is_fixed(trainer), expected);
        sv_trainer_destroy(trainer);
    }
    sv_corpus_destroy(corpus);
}

TEST(values_that_outgrow_their_range_are_given_more)
{
    static const char *const kinds[] = {"model cbow", "model cbow thread 3",
                                        "model cbow thread 3 deterministic true"};
    sv_corpus *corpus = garden();
    sv_model *floats = run_out(trainer_for(corpus, "model cbow floatRows true"), false);
    assert_true(largest_input(floats) > 10);
    for (size_t i = 0; i < SV_COUNT_OF(kinds); i++) {
        sv_trainer *trainer = trainer_for(corpus, kinds[i]);
        OK(change_units(trainer, CRAMPING_UNITS, &error));
        sv_model *model = run_out(trainer, true);
        assert_true(largest_input(model) > 8);
        NEAR(planted_score(model, GARDEN), planted_score(floats, GARDEN), 0.02);
        sv_model_destroy(model);
    }
    sv_model_destroy(floats);
    sv_corpus_destroy(corpus);
}

/* Every example makes a known number of predictions, so the total shows what was trained. */
TEST(a_chunk_that_is_broken_off_is_trained_again)
{
    static const char *const kinds[] = {"model cbow maxn 0",
                                        "model cbow maxn 0 thread 3 deterministic true"};
    sv_corpus *corpus = garden();
    for (size_t i = 0; i < SV_COUNT_OF(kinds); i++) {
        double predictions[2];
        for (size_t is_critical = 0; is_critical < 2; is_critical++) {
            sv_trainer *trainer = trainer_for(corpus, kinds[i]);
            sv_sync_peaks(trainer->sync, 0)->of[SV_INPUTS] = is_critical ? 0.9F : 0;
            OK(sv_trainer_run_epoch(trainer, nullptr, nullptr, &error));
            assert_int_equal(sv_trainer_epochs_left(trainer), 2);
            predictions[is_critical] = trainer->position.epoch_loss.predictions;
            sv_trainer_destroy(trainer);
        }
        assert_true(predictions[1] >= predictions[0] && predictions[1] < 1.1 * predictions[0]);
    }
    sv_corpus_destroy(corpus);
}

TEST(scores_that_near_their_limit_send_a_run_on_in_floats)
{
    sv_corpus *corpus = garden();
    sv_trainer *trainer = trainer_for(corpus, "maxn 0");
    OK(change_units(trainer, (sv_units){.of = {0x1p-15F, 0x1p-15F, 0x1p-15F}},
                    &error)); /* for scores up to 2 */
    sv_model *model = run_out(trainer, false);
    NEAR(planted_score(model, GARDEN), 1, 0.02);
    sv_model_destroy(model);
    sv_corpus_destroy(corpus);
}

TEST(a_value_too_large_for_any_unit_is_carried_on_in_floats)
{
    sv_corpus *corpus = garden();
    sv_trainer *trainer = trainer_for(corpus, "maxn 0 lr 0.00001");
    OK(change_units(trainer, SV_COARSEST_UNITS, &error));
    *(int16_t *)trainer->tables[SV_INPUT_ROWS].rows = 20000;
    sv_model *model = run_out(trainer, false);
    NEAR(sv_rows_at(&model->input, 0)[0], 20000 * SV_COARSEST_UNITS.of[SV_INPUTS], 0.1);
    sv_model_destroy(model);
    sv_corpus_destroy(corpus);
}

TEST(a_checkpoint_keeps_its_units_and_also_resumes_in_floats)
{
    const char *settings = "model cbow thread 3 deterministic true";
    sv_corpus *corpus = garden();
    sv_trainer *trainer = trainer_for(corpus, settings);
    sv_model *models[4];
    OK(change_units(trainer, CRAMPING_UNITS, &error));
    OK(sv_trainer_run_epoch(trainer, nullptr, nullptr, &error));
    OK(sv_trainer_save(trainer, "checkpoint", &error));
    OK(sv_trainer_snapshot(trainer, &models[0], &error));
    models[1] = run_out(trainer, true);

    trainer = trainer_for(corpus, settings);
    OK(sv_trainer_restore(trainer, "checkpoint", &error));
    models[2] = run_out(trainer, true);
    assert_true(same_matrix(models[1], models[2], SV_MATRIX_WORDS));

    trainer = trainer_for(corpus, "model cbow thread 3 deterministic true floatRows true");
    OK(sv_trainer_restore(trainer, "checkpoint", &error));
    OK(sv_trainer_snapshot(trainer, &models[3], &error));
    assert_true(same_matrix(models[0], models[3], SV_MATRIX_WORDS));
    sv_model_destroy(run_out(trainer, false));
    for (size_t i = 0; i < 4; i++)
        sv_model_destroy(models[i]);
    sv_corpus_destroy(corpus);
}

TEST(a_parent_is_never_rounded)
{
    sv_corpus *corpus = garden();
    for (int from_floats = 0; from_floats < 2; from_floats++) {
        sv_model *parent =
            train_on_corpus(corpus, options_with(from_floats ? "floatRows true" : ""));
        sv_trainer *trainer = nullptr;
        sv_model *child = nullptr;
        OK(sv_trainer_create_from(corpus, parent, options_with(""), &trainer, &error));
        assert_int_equal(is_fixed(trainer), !from_floats);
        OK(sv_trainer_finish(trainer, &child, &error));
        assert_true(same_matrix(parent, child, SV_MATRIX_INPUT) &&
                    same_matrix(parent, child, SV_MATRIX_OUTPUT));
        sv_model_destroy(child);
        sv_model_destroy(parent);
        sv_trainer_destroy(trainer);
    }
    sv_corpus_destroy(corpus);
}

/* ---- Ranks ---- */

typedef struct job {
    sv_options options[2];
    sv_corpus *corpora[2];
    sv_trainer *trainers[2];
    sv_model *models[2];
} job;

static sv_status take_part(const sv_cluster *cluster, void *user, sv_error *outcome)
{
    job *job = user;
    const sv_options *options = &job->options[cluster->rank];
    sv_corpus **corpus = &job->corpora[cluster->rank];
    sv_trainer **trainer = &job->trainers[cluster->rank];
    SV_TRY(sv_corpus_create(options, corpus, outcome));
    SV_TRY(sv_corpus_share(*corpus, cluster, outcome));
    SV_TRY(sv_corpus_add_file(*corpus, "corpus", outcome));
    SV_TRY(sv_corpus_finish(*corpus, nullptr, outcome));
    SV_TRY(sv_trainer_create(*corpus, nullptr, options, trainer, outcome));
    if (is_fixed(*trainer))
        SV_TRY(change_units(*trainer, CRAMPING_UNITS, outcome));
    SV_TRY(sv_trainer_run(*trainer, nullptr, nullptr, outcome));
    return sv_trainer_snapshot(*trainer, &job->models[cluster->rank], outcome);
}

TEST(ranks_change_their_units_together_and_agree_on_floats)
{
    sv_corpus_destroy(garden());
    char *text = planted_text(GARDEN);
    write_file("corpus", S(text));
    free(text);
    for (int one_wants_floats = 0; one_wants_floats < 2; one_wants_floats++) {
        job job = {.options = {*options_with("model cbow")}};
        job.options[1] = job.options[0];
        job.options[1].float_rows = one_wants_floats;
        sv_error outcomes[2];
        run_ranks(2, take_part, &job, outcomes);
        assert_string_equal(outcomes[0].message, "");
        assert_string_equal(outcomes[1].message, "");
        assert_true(same_matrix(job.models[0], job.models[1], SV_MATRIX_WORDS));
        assert_true(largest_input(job.models[0]) > 8);
        for (size_t rank = 0; rank < 2; rank++) {
            assert_int_equal(is_fixed(job.trainers[rank]), !one_wants_floats);
            sv_model_destroy(job.models[rank]);
            sv_trainer_destroy(job.trainers[rank]);
            sv_corpus_destroy(job.corpora[rank]);
        }
    }
}

RUN_TESTS(T(floats_remain_where_they_are_needed_or_asked_for),
          T(values_that_outgrow_their_range_are_given_more),
          T(a_chunk_that_is_broken_off_is_trained_again),
          T(scores_that_near_their_limit_send_a_run_on_in_floats),
          T(a_value_too_large_for_any_unit_is_carried_on_in_floats),
          T(a_checkpoint_keeps_its_units_and_also_resumes_in_floats), T(a_parent_is_never_rounded),
          T(ranks_change_their_units_together_and_agree_on_floats))
