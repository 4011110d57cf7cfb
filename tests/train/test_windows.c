/* What a tile of windows costs. test_equations.c checks what it computes. */
#include "support.h"
#include "train/trainer.h"

static struct {
    const sv_row_kernels *kernels;
    size_t calls;
    size_t most_outputs;
    size_t most_inputs;
} spy;

static float count_outputs(const sv_tile *tile, const sv_panel *outputs)
{
    spy.calls++;
    spy.most_outputs = sv_max(spy.most_outputs, outputs->count);
    return spy.kernels->sampled_gradient(tile, outputs);
}

static void count_inputs(const sv_tile *tile, const sv_panel *inputs)
{
    spy.most_inputs = sv_max(spy.most_inputs, inputs->count);
    spy.kernels->scatter(tile, inputs);
}

TEST(a_wide_window_costs_nothing_on_short_lines)
{
    const size_t lines = 200;
    sv_buffer text = {};
    for (size_t i = 0; i < lines; i++)
        append(&text, "a%zu b%zu c%zu\n", i % 37, i % 41, i % 43);
    sv_corpus *corpus = corpus_of(text.bytes, nullptr);
    for (int cbow = 0; cbow < 2; cbow++) {
        sv_trainer *trainer = nullptr;
        OK(sv_trainer_create(
            corpus, nullptr,
            options_of("model %s ws 80 t 0 minCount 1 maxn 0 thread 1 kernels reference",
                       cbow ? "cbow" : "skipgram"),
            &trainer, &error));
        /* The middle word makes 2 predictions, and each of the others 1 + 79 / 80. */
        NEAR(trainer->examples.predictions, cbow ? 1 : 1.9917, 1e-4);

        sv_row_kernels spying = *(spy.kernels = trainer->loss.shape.rows);
        spying.sampled_gradient = count_outputs;
        spying.scatter = count_inputs;
        spy.calls = spy.most_outputs = spy.most_inputs = 0;
        trainer->loss.shape.rows = trainer->input.shape.rows = &spying;
        OK(sv_trainer_run_epoch(trainer, nullptr, nullptr, &error));
        /* Four centres touch two lines, and there are 12 negatives. No step is split. */
        assert_int_equal(spy.calls, 3 * lines / SV_QUAD);
        assert_int_equal(spy.most_inputs, cbow ? 6 : 4);
        assert_int_equal(spy.most_outputs, (cbow ? 4 : 6) + 12);
        sv_trainer_destroy(trainer);
    }
    sv_corpus_destroy(corpus);
    free(text.bytes);
}

RUN_TESTS(T(a_wide_window_costs_nothing_on_short_lines))
