/* Every provider that this processor can run, against the reference, on the same random input. */
#include "base/parallel.h"
#include "kernels/kernels.h"
#include "options/options.h"
#include "support.h"

enum {
    MOST_ROWS = 23,
    TALLEST = 16,
    STRIDE = 304,
    SCORES = 9001
};

static const size_t DIMS[] = {1, 7, 16, 33, 80, 100, 130, 300};

/* Everything that a kernel reads or writes, so that a stray write shows up too. */
typedef struct arena {
    float rows[MOST_ROWS][STRIDE];
    float hidden[TALLEST][STRIDE];
    float gradient[TALLEST * STRIDE];
    float weights[MOST_ROWS * TALLEST + SV_MOST_LANES];
    float scores[SCORES];
    float result;
} arena;

typedef struct setting {
    const sv_kernels *kernels;
    arena *arena;
    size_t dim;
    sv_tile tile;
    sv_panel panel;
} setting;

typedef void (*trial_fn)(const setting *setting);

static void run_trial(trial_fn trial, const sv_kernels *kernels, arena *arena, size_t dim,
                      size_t width, size_t count)
{
    sv_random random = sv_random_stream(dim, count);
    for (size_t i = 0; i < sizeof *arena / sizeof(float); i++)
        ((float *)arena)[i] = sv_random_signed(&random);
    const size_t height = count % 2 ? SV_QUAD : TALLEST;
    memset(arena->weights + count * height, 0, SV_MOST_LANES * sizeof(float));
    sv_row *rows[MOST_ROWS];
    sv_row *hidden[TALLEST];
    for (size_t j = 0; j < count; j++) /* Some rows stand twice. */
        rows[j] = arena->rows[sv_random_below(&random, MOST_ROWS)];
    for (size_t i = 0; i < height; i++)
        hidden[i] = arena->hidden[i];
    float *scratch = allocate(sv_tile_scratch_size(height, width, count), sizeof(float));
    const sv_tile tile = {
        .height = height,
        .width = width,
        .hidden = hidden,
        .gradient = arena->gradient,
        .scratch = scratch,
        .units = {.of = {1, 1, 1}},
        .peaks = &(sv_peaks){.score = 0},
        .rate = 0.5F,
        .upcoming = rows,
        .upcoming_count = count,
    };
    const size_t own_count = dim % 2 * (count * 2 / 3 / height * height);
    for (size_t at = 0; at < own_count * height; at++)
        arena->weights[at] = at / height % height == at % height ? arena->weights[at] : 0;
    trial(&(setting){kernels, arena, dim, tile, {rows, arena->weights, count, own_count}});
    free(scratch);
}

static void compare_provider(trial_fn trial, const sv_kernels *kernels)
{
    static const size_t counts[] = {1, 2, 5, 6, 7, 14, MOST_ROWS};
    static arena expected;
    static arena actual;
    sv_kernels reference;
    OK(sv_kernels_select(SV_KERNELS_REFERENCE, &reference, &error));
    for (size_t i = 0; i < SV_COUNT_OF(DIMS) * SV_COUNT_OF(counts); i++) {
        const size_t dim = DIMS[i % SV_COUNT_OF(DIMS)];
        const size_t count = counts[i / SV_COUNT_OF(DIMS)];
        const size_t width = sv_round_up(dim, kernels->float_rows.lanes);
        run_trial(trial, &reference, &expected, dim, width, count);
        run_trial(trial, kernels, &actual, dim, width, count);
        for (size_t at = 0; at < sizeof(arena) / sizeof(float); at++) {
            const float wanted = ((float *)&expected)[at];
            NEAR(((float *)&actual)[at], wanted, 1e-4 * (1 + fabsf(wanted)));
        }
    }
}

static int compare_from(int first_choice, trial_fn trial)
{
    int compared = 0;
    for (int choice = first_choice; choice <= SV_KERNELS_NEON; choice++) {
        sv_kernels kernels;
        if (sv_kernels_select(choice, &kernels, nullptr) == SV_OK) {
            compare_provider(trial, &kernels);
            compared++;
        }
    }
    return compared;
}

static void compare(trial_fn trial)
{
    assert_true(compare_from(SV_KERNELS_OPENBLAS, trial) > 0);
}

static void try_sum_rows(const setting *s)
{
    s->kernels->float_rows.sum_rows(s->arena->scores + 1, (const sv_row *const *)s->panel.rows,
                                    s->panel.weights, s->panel.count, s->dim);
}

static void try_add_to_rows(const setting *s)
{
    s->kernels->float_rows.add_to_rows(s->panel.rows, s->panel.weights, s->panel.count,
                                       s->arena->gradient, nullptr, s->tile.width, nullptr);
}

static void try_dot_rows(const setting *s)
{
    const float *rows[MOST_ROWS];
    for (size_t j = 0; j < s->panel.count; j++)
        rows[j] = s->panel.rows[j];
    s->kernels->dot_rows(s->arena->scores, rows, s->panel.count, s->arena->gradient + 1, s->dim);
}

static void try_average(const setting *s)
{
    s->kernels->float_rows.average(&s->tile, &s->panel);
}

static void try_scatter(const setting *s)
{
    s->kernels->float_rows.scatter(&s->tile, &s->panel);
}

static void try_sampled_gradient(const setting *s)
{
    s->arena->result = s->kernels->float_rows.sampled_gradient(&s->tile, &s->panel);
}

static void try_baseline(const setting *s)
{
    sv_panel panel = s->panel;
    panel.mean_negative = s->arena->hidden[TALLEST - 1];
    panel.baseline = 0.3F;
    if (s->tile.height == SV_QUAD)
        s->arena->result = s->kernels->float_rows.sampled_gradient(&s->tile, &panel);
}

static void try_square_gradient(const setting *s)
{
    s->kernels->float_rows.square_gradient(&s->tile, s->arena->scores);
}

static void try_softmax_gradient(const setting *s)
{
    const size_t count = s->panel.count == MOST_ROWS ? SCORES : s->dim;
    for (size_t j = 0; j < count; j++)
        s->arena->scores[j] *= 10;
    s->arena->result = s->kernels->softmax_gradient(s->arena->scores, count, -30);
}

static void try_activations(const setting *s)
{
    arena *arena = s->arena;
    const size_t count = sv_min(s->dim, SCORES / SV_MOST_LANES / 2);
    for (size_t at = 0; at < 2 * count * SV_MOST_LANES; at++)
        arena->scores[at] *= 10;
    s->kernels->softmax_columns(arena->scores, count, arena->rows[0], arena->hidden[0]);
    s->kernels->sigmoid_columns(arena->scores + count * SV_MOST_LANES, count, arena->rows[0],
                                arena->hidden[1]);
}

static void try_multiply(const setting *s)
{
    const bool flipped = s->panel.count % 2;
    s->kernels->multiply(&(sv_product){
        .rows = TALLEST,
        .columns = s->panel.count,
        .depth = s->dim,
        .left = {s->arena->gradient, flipped ? TALLEST : STRIDE, flipped},
        .right = {s->arena->rows[0], flipped ? MOST_ROWS : STRIDE, !flipped},
        .result = s->arena->scores,
        .result_stride = MOST_ROWS,
        .accumulate = s->dim % 2,
    });
}

static void try_multiply_padded(const setting *s)
{
    const bool flipped = s->panel.count % 2;
    const size_t columns = SV_MOST_LANES * (1 + s->panel.count % 5);
    s->kernels->multiply_padded(
        &(sv_product){sv_min(s->dim, TALLEST),
                      columns,
                      s->panel.count,
                      {s->arena->gradient, flipped ? TALLEST : STRIDE, flipped},
                      {s->arena->rows[0], STRIDE},
                      s->arena->scores,
                      columns,
                      s->dim % 2});
}

/* Random floats serve as random codes. */
static void try_quantised(const setting *s)
{
    arena *arena = s->arena;
    s->kernels->widen_bytes(arena->hidden[0] + 1, (char *)arena->rows + 1, 0.01F, s->dim);
    s->kernels->widen_halves(arena->hidden[1] + 1, (char *)arena->rows + 1, 0.5F, s->dim);
}

static void try_comparisons(const setting *s)
{
    float *values = s->arena->scores;
    const size_t count = SV_MOST_LANES * (1 + s->panel.count % 4);
    values[s->dim % count] = values[s->dim * 7 % count] = -2; /* a tie */
    s->arena->result = (float)s->kernels->find_least(values, count);
}

/* Random floats serve as scales, offsets and codes. The weights are as large as they may be. */
static void score_codes(const setting *s, sv_score_block_fn score, int lowest, int highest,
                        size_t width)
{
    int8_t weights[4 * STRIDE];
    sv_random random = sv_random_stream(s->dim, s->panel.count);
    for (size_t i = 0; i < sizeof weights; i++)
        weights[i] =
            (int8_t)(s->panel.count == 1 ? highest
                                         : lowest + (int)sv_random_below(
                                                        &random, (uint32_t)(highest - lowest + 1)));
    const sv_code_query query = {
        .weights = weights, .width = width, .step = 0x1p-17F, .bias = 0.25F};
    const uint64_t marks =
        score(s->arena->scores, (const sv_code_block *)s->arena->rows, &query, 0.125F);
    for (size_t row = 0; row < SV_BLOCK_ROWS; row++)
        assert_int_equal(marks >> row & 1, s->arena->scores[row] > 0.125F);
}

static void try_byte_codes(const setting *s)
{
    score_codes(s, s->kernels->score_bytes, -SV_MOST_BYTE_WEIGHT, SV_MOST_BYTE_WEIGHT,
                sv_round_up(s->dim, 4));
}

static void try_sign_codes(const setting *s)
{
    score_codes(s, s->kernels->score_signs, 0, INT8_MAX, sv_round_up(s->dim, 8));
}

TEST(serving_kernels_agree)
{
    compare(try_multiply_padded);
    compare(try_quantised);
    compare(try_comparisons);
    compare(try_byte_codes);
    compare(try_sign_codes);
}

TEST(row_sums_agree)
{
    compare(try_sum_rows);
    compare(try_add_to_rows);
    compare(try_dot_rows);
}

TEST(averaging_agrees)
{
    compare(try_average);
    compare(try_scatter);
}

TEST(sampled_gradients_agree)
{
    compare(try_sampled_gradient);
    compare(try_square_gradient);
    compare_from(SV_KERNELS_AVX2, try_baseline); /* OpenBLAS's tiles are too tall for one. */
}

TEST(softmax_gradients_agree)
{
    compare(try_softmax_gradient);
    compare(try_activations);
}

TEST(products_agree)
{
    compare(try_multiply);
}

TEST(softmax_is_stable_for_large_scores)
{
    for (int choice = SV_KERNELS_REFERENCE; choice <= SV_KERNELS_NEON; choice++) {
        sv_kernels kernels;
        if (sv_kernels_select(choice, &kernels, nullptr) != SV_OK)
            continue;
        float scores[] = {10000, -1e30F, 10001};
        NEAR(kernels.softmax_gradient(scores, 3, 1), 10000 + log(1 + M_E), 1e-3);
        NEAR(scores[0], 1 / (1 + M_E), 1e-5);
        NEAR(scores[1], 0, 1e-12);
        NEAR(scores[2], M_E / (1 + M_E), 1e-5);
    }
}

enum {
    TALL = 64,
    DEEP = 100,
    WIDE = 600,
    THREADS = 8
};

typedef struct contest {
    sv_kernels kernels;
    float left[TALL * DEEP];
    float right[DEEP * WIDE];
    float results[THREADS + 1][TALL * WIDE];
    int wrong[THREADS];
} contest;

static void multiply_into(contest *contest, const sv_kernels *kernels, size_t place)
{
    kernels->multiply(&(sv_product){.rows = TALL,
                                    .columns = WIDE,
                                    .depth = DEEP,
                                    .left = {.values = contest->left, .stride = DEEP},
                                    .right = {.values = contest->right, .stride = WIDE},
                                    .result = contest->results[place],
                                    .result_stride = WIDE});
}

static void multiply_often(void *context, uint32_t worker)
{
    contest *contest = context;
    const int rounds = getenv("SUBVEC_EMULATED") ? 1 : 300;
    for (int round = 0; round < rounds; round++) {
        multiply_into(contest, &contest->kernels, worker);
        for (size_t at = 0; at < (size_t)TALL * WIDE; at += 7)
            contest->wrong[worker] += contest->results[worker][at] != contest->results[THREADS][at];
    }
}

/* Unguarded, the serial build of OpenBLAS gets some of these wrong, and the OpenMP build stalls. */
TEST(concurrent_products_are_right)
{
    static contest contest;
    sv_random random = {3};
    for (size_t at = 0; at < SV_COUNT_OF(contest.right); at++) /* Small integers add up exactly. */
        contest.left[at % SV_COUNT_OF(contest.left)] = contest.right[at] =
            (float)sv_random_below(&random, 9);
    sv_kernels reference;
    OK(sv_kernels_select(SV_KERNELS_REFERENCE, &reference, &error));
    OK(sv_kernels_select(SV_KERNELS_OPENBLAS, &contest.kernels, &error));
    multiply_into(&contest, &reference, THREADS);
    OK(sv_parallel_run(THREADS, multiply_often, &contest, &error));
    for (size_t worker = 0; worker < THREADS; worker++)
        assert_int_equal(contest.wrong[worker], 0);
}

TEST(a_foreign_provider_is_refused)
{
#ifdef __aarch64__
    const int foreign = SV_KERNELS_AVX2;
#else
    const int foreign = SV_KERNELS_NEON;
#endif
    sv_kernels kernels;
    FAILS(SV_ERROR_UNSUPPORTED, "option kernels", sv_kernels_select(foreign, &kernels, &error));
}

RUN_TESTS(T(row_sums_agree), T(averaging_agrees), T(sampled_gradients_agree),
          T(softmax_gradients_agree), T(products_agree), T(serving_kernels_agree),
          T(softmax_is_stable_for_large_scores), T(concurrent_products_are_right),
          T(a_foreign_provider_is_refused))
