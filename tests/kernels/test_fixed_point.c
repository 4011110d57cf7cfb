/* The fixed-point kernels of every provider that this processor can run, against the equations. */
#include "kernels/kernels.h"
#include "options/options.h"
#include "support.h"

enum {
    MOST_ROWS = 23,
    ROWS = MOST_ROWS + SV_QUAD, /* The hidden rows come last. */
    STRIDE = 320
};

static const sv_units UNITS = {{[SV_INPUTS] = 0x1p-11F, [SV_OUTPUTS] = 0x1p-12F}};

typedef struct bench {
    const sv_row_kernels *kernels;
    int16_t rows[ROWS][STRIDE];
    int16_t before[ROWS][STRIDE];
    int16_t gradient[SV_QUAD * STRIDE];
    float scales[SV_QUAD];
    float weights[MOST_ROWS * SV_QUAD + SV_MOST_LANES];
    sv_row *pointers[ROWS];
    sv_peaks peaks;
    sv_tile tile;
    sv_panel panel;
} bench;

typedef void (*check_fn)(bench *bench);

static void set_up(bench *b, const sv_row_kernels *kernels, size_t dim, size_t count)
{
    sv_random random = sv_random_stream(dim, count);
    *b = (bench){.kernels = kernels};
    const size_t width = sv_round_up(dim, kernels->lanes);
    const float spread = 6000 / sqrtf(sqrtf((float)dim)); /* for scores of about 1.5 */
    for (size_t j = 0; j < ROWS; j++) {
        b->pointers[j] = b->rows[j];
        for (size_t d = 0; d < dim; d++)
            b->rows[j][d] = (int16_t)(spread * sv_random_signed(&random));
    }
    for (size_t at = 0; at < SV_QUAD * width; at++)
        b->gradient[at] = (int16_t)(at % width < dim ? spread * sv_random_signed(&random) : 0);
    b->panel = (sv_panel){.rows = b->pointers,
                          .weights = b->weights,
                          .count = count,
                          .own_count = dim % 2 * (count / SV_QUAD * SV_QUAD)};
    for (size_t at = 0; at < count * SV_QUAD; at++)
        if (at / SV_QUAD >= b->panel.own_count || at / SV_QUAD % SV_QUAD == at % SV_QUAD)
            b->weights[at] = sv_random_signed(&random);
    memcpy(b->before, b->rows, sizeof b->rows);
    b->tile =
        (sv_tile){.height = SV_QUAD,
                  .width = width,
                  .hidden = b->pointers + MOST_ROWS,
                  .gradient = b->gradient,
                  .gradient_scales = b->scales,
                  .scratch = allocate(sv_tile_scratch_size(SV_QUAD, width, count), sizeof(float)),
                  .rate = 0.05F,
                  .units = UNITS,
                  .peaks = &b->peaks,
                  .dither = (uint32_t)sv_random_next(&random),
                  .upcoming = b->pointers,
                  .upcoming_count = count};
}

static void for_every_shape(check_fn check)
{
    static const size_t dims[] = {1, 16, 33, 100, 301};
    static const size_t counts[] = {1, 4, 6, 13, MOST_ROWS};
    static bench bench;
    bool has_run = false;
    for (int choice = SV_KERNELS_AVX2; choice <= SV_KERNELS_NEON; choice++) {
        sv_kernels kernels;
        if (sv_kernels_select(choice, &kernels, nullptr) != SV_OK)
            continue;
        for (size_t i = 0; i < SV_COUNT_OF(dims) * SV_COUNT_OF(counts); i++) {
            set_up(&bench, &kernels.fixed_rows, dims[i % SV_COUNT_OF(dims)],
                   counts[i / SV_COUNT_OF(dims)]);
            check(&bench);
            free(bench.tile.scratch);
        }
        has_run = true;
    }
    if (!has_run)
        skip();
}

static void scale_weights(bench *b, float factor)
{
    for (size_t at = 0; at < b->panel.count * SV_QUAD; at++)
        b->weights[at] *= factor;
}

static double largest_share(const bench *b)
{
    size_t largest = 0;
    for (size_t j = 0; j < b->panel.count; j++)
        for (size_t d = 0; d < STRIDE; d++)
            largest = sv_max(largest, (size_t)abs(b->rows[j][d]));
    return (double)largest / SV_FIXED_RANGE;
}

/* ---- Single rows ---- */

static void check_single_rows(bench *b)
{
    float sum[STRIDE];
    float dither[STRIDE];
    for (size_t d = 0; d < STRIDE; d++)
        dither[d] = (float)(d % 7) / 7 - 0.45F;
    const size_t count = b->panel.count;
    b->weights[1] = b->weights[0]; /* The kernel reuses a step where weights are equal. */
    b->kernels->sum_rows(sum, (const sv_row *const *)b->pointers, b->weights, count, b->tile.width);
    b->kernels->write_row(b->rows[MOST_ROWS], sum, b->tile.width, &b->peaks.of[SV_OUTPUTS]);
    b->kernels->add_to_rows(b->pointers, b->weights, count, sum, dither, b->tile.width,
                            &b->peaks.of[SV_INPUTS]);
    for (size_t d = 0; d < b->tile.width; d++) {
        double expected = 0;
        for (size_t j = 0; j < count; j++) {
            expected += (double)b->weights[j] * b->before[j][d];
            NEAR(b->rows[j][d], b->before[j][d] + (double)b->weights[j] * sum[d] + dither[d],
                 0.501);
        }
        NEAR(sum[d], expected, 0.01);
        NEAR(b->rows[MOST_ROWS][d], expected, 0.51);
        assert_true(b->peaks.of[SV_OUTPUTS] * SV_FIXED_RANGE > fabs(expected) - 1);
    }
    NEAR(b->peaks.of[SV_INPUTS], largest_share(b), 0);
}

TEST(single_rows_are_summed_and_stepped_to_the_nearest)
{
    for_every_shape(check_single_rows);
}

/* ---- CBOW's inputs ---- */

static void check_average(bench *b)
{
    scale_weights(b, 1 / (float)b->panel.count);
    b->kernels->average(&b->tile, &b->panel);
    for (size_t at = 0; at < SV_QUAD * b->tile.width; at++) {
        const size_t i = at % SV_QUAD;
        const size_t d = at / SV_QUAD;
        double expected = 0;
        for (size_t j = 0; j < b->panel.count; j++)
            expected += (double)b->weights[j * SV_QUAD + i] * b->before[j][d];
        NEAR(b->rows[MOST_ROWS + i][d], expected, 1 + 1.2 * sqrt((double)b->panel.count));
    }
}

static double scattered(const bench *b, size_t j, size_t d)
{
    double step = 0;
    for (size_t i = 0; i < SV_QUAD; i++)
        step += (double)b->weights[j * SV_QUAD + i] * b->gradient[i * b->tile.width + d];
    return step;
}

static void check_scatter_with(bench *b, float factor, double tolerance)
{
    scale_weights(b, factor);
    b->kernels->scatter(&b->tile, &b->panel);
    for (size_t j = 0; j < b->panel.count; j++)
        for (size_t d = 0; d < b->tile.width; d++)
            NEAR(b->rows[j][d] - b->before[j][d], scattered(b, j, d), tolerance);
    assert_true(b->peaks.of[SV_INPUTS] >= largest_share(b));
}

static void check_light_scatter(bench *b)
{
    check_scatter_with(b, 0.03F, 1.3);
}

/* Weights above 1 do not fit in a factor, and so take several repeats. */
static void check_heavy_scatter(bench *b)
{
    check_scatter_with(b, 1.5F, 16);
}

TEST(averaging_and_its_transpose_follow_the_equations)
{
    for_every_shape(check_average);
    for_every_shape(check_light_scatter);
    for_every_shape(check_heavy_scatter);
}

static void check_squares(bench *b)
{
    float squares[SV_QUAD];
    double expected[SV_QUAD] = {};
    for (size_t at = 0; at < SV_QUAD * b->tile.width; at++) {
        b->gradient[at] = (int16_t)(b->gradient[at] * 4); /* too much for a sum in 32 bits */
        expected[at / b->tile.width] += pow(b->gradient[at], 2);
    }
    b->kernels->square_gradient(&b->tile, squares);
    for (size_t i = 0; i < SV_QUAD; i++)
        NEAR(squares[i], expected[i], 1e-5 * expected[i]);
}

TEST(gradients_are_measured)
{
    for_every_shape(check_squares);
}

/* ---- The loss ---- */

static double lift(const bench *b, size_t at)
{
    return b->weights[at] < 0 ? -(double)b->tile.rate * b->weights[at] * b->panel.baseline : 0;
}

/* Fills in each weight's step, and returns the loss. */
static double expect_steps(const bench *b, double *steps)
{
    double loss = 0;
    for (size_t at = 0; at < b->panel.count * SV_QUAD; at++) {
        const int16_t *row = b->before[at / SV_QUAD];
        double score = 0;
        for (size_t d = 0; d < b->tile.width; d++)
            score += (double)row[d] * b->before[MOST_ROWS + at % SV_QUAD][d];
        const double margin =
            copysignf(UNITS.of[SV_INPUTS] * UNITS.of[SV_OUTPUTS], b->weights[at]) * score;
        steps[at] = (double)b->tile.rate * b->weights[at] / (1 + exp(margin));
        loss += fabsf(b->weights[at]) * log1p(exp(-margin));
    }
    return loss;
}

static double output_step(const bench *b, const double *steps, size_t j, size_t d)
{
    double step = 0;
    for (size_t i = 0; i < SV_QUAD; i++)
        step += steps[j * SV_QUAD + i] * b->before[MOST_ROWS + i][d];
    return step * UNITS.of[SV_INPUTS] / UNITS.of[SV_OUTPUTS];
}

static void check_gradient(const bench *b, const double *steps)
{
    for (size_t at = 0; at < SV_QUAD * b->tile.width; at++) {
        const size_t i = at / b->tile.width;
        double expected = 0;
        for (size_t j = 0; j < b->panel.count; j++)
            expected += (steps[j * SV_QUAD + i] + lift(b, j * SV_QUAD + i)) *
                            b->before[j][at % b->tile.width] -
                        lift(b, j * SV_QUAD + i) * b->before[MOST_ROWS][at % b->tile.width];
        NEAR((double)b->gradient[at] * b->scales[i],
             expected * UNITS.of[SV_OUTPUTS] / UNITS.of[SV_INPUTS],
             b->scales[i] * (1 + 1.2 * sqrt((double)b->panel.count)));
    }
}

static void check_sampled_gradient(bench *b)
{
    double steps[MOST_ROWS * SV_QUAD] = {};
    const double loss = expect_steps(b, steps);
    NEAR(b->kernels->sampled_gradient(&b->tile, &b->panel), loss, 1e-3 * (1 + loss));
    check_gradient(b, steps);
    for (size_t j = 0; j < b->panel.count; j++)
        for (size_t d = 0; d < b->tile.width; d++)
            NEAR(b->rows[j][d] - b->before[j][d], output_step(b, steps, j, d), 1.6);
    NEAR(b->peaks.of[SV_OUTPUTS], largest_share(b), 0);
}

static void check_baseline(bench *b)
{
    b->panel.mean_negative = b->before[MOST_ROWS];
    b->panel.baseline = 0.2F;
    check_sampled_gradient(b);
}

TEST(the_sampled_gradient_follows_the_equations)
{
    for_every_shape(check_baseline);
    for_every_shape(check_sampled_gradient);
}

/* Nearly every step here is under a tenth of a unit, which rounding to the nearest would lose. */
static void check_small_steps(bench *b)
{
    constexpr int TRIALS = 1000;
    static double totals[MOST_ROWS][STRIDE];
    double steps[MOST_ROWS * SV_QUAD] = {};
    if (b->panel.count != 6)
        return;
    b->tile.rate = 1e-5F;
    expect_steps(b, steps);
    memset(totals, 0, sizeof totals);
    sv_random random = {};
    for (int trial = 0; trial < TRIALS; trial++) {
        b->tile.dither = (uint32_t)sv_random_next(&random);
        b->kernels->sampled_gradient(&b->tile, &b->panel);
        for (size_t j = 0; j < b->panel.count; j++)
            for (size_t d = 0; d < b->tile.width; d++)
                totals[j][d] += b->rows[j][d] - b->before[j][d];
        memcpy(b->rows, b->before, sizeof b->rows);
    }
    check_gradient(b, steps);
    for (size_t j = 0; j < b->panel.count; j++) {
        for (size_t d = 0; d < b->tile.width; d++) {
            const double expected = TRIALS * output_step(b, steps, j, d);
            NEAR(totals[j][d], expected, 2 + 4 * sqrt(fabs(expected)));
        }
    }
}

TEST(steps_far_below_a_unit_are_kept_in_expectation)
{
    for_every_shape(check_small_steps);
}

/* ---- The range ---- */

static void check_limits(bench *b)
{
    b->rows[0][0] = 32000;
    b->gradient[0] = 20000;
    b->weights[0] = 0.5F;
    b->weights[1] = b->weights[2] = b->weights[3] = 0;
    b->kernels->scatter(&b->tile, &b->panel);
    assert_int_equal(b->rows[0][0], INT16_MAX);
    NEAR(b->peaks.of[SV_INPUTS], 1, 1e-4);

    memset(b->rows, 0, sizeof b->rows);
    b->rows[b->panel.count - 1][0] = -20000;
    b->rows[MOST_ROWS + (b->panel.count - 1) % SV_QUAD][0] = 16384;
    b->kernels->sampled_gradient(&b->tile, &b->panel);
    NEAR(b->peaks.score, 20000.0 * 16384 / 0x1p31, 1e-6);

    memcpy(b->before, b->rows, sizeof b->rows);
    b->weights[0] = 1000;
    b->kernels->scatter(&b->tile, &b->panel);
    assert_memory_equal(b->rows, b->before, sizeof b->rows);
    NEAR(b->peaks.score, 1, 0);
}

TEST(whatever_nears_its_limit_is_noted_and_nothing_wraps)
{
    for_every_shape(check_limits);
}

RUN_TESTS(T(single_rows_are_summed_and_stepped_to_the_nearest),
          T(averaging_and_its_transpose_follow_the_equations), T(gradients_are_measured),
          T(the_sampled_gradient_follows_the_equations),
          T(steps_far_below_a_unit_are_kept_in_expectation),
          T(whatever_nears_its_limit_is_noted_and_nothing_wraps))
