/* Times each provider's kernels on one tile that stays in the first-level cache. */
#include "kernels/kernels.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/system.h"
#include "options/options.h"

#include <stdio.h>

static constexpr int ROWS = 20;
static constexpr int TALLEST = 16;
static constexpr int STRIDE = 128;
static constexpr int DIM = 100;
static constexpr int CALLS = 2000;
static constexpr int TRIALS = 40;

static alignas(SV_CACHE_LINE) float values[ROWS + 2 * TALLEST][STRIDE];
static alignas(SV_CACHE_LINE) float weights[ROWS * TALLEST + SV_MOST_LANES];
static alignas(SV_CACHE_LINE) float scratch[(ROWS + 2 * TALLEST) * (STRIDE + 2 * TALLEST)];

typedef enum kernel {
    SAMPLED_GRADIENT,
    SCATTER,
    AVERAGE
} kernel;

/* The best of several trials, since the worse ones measure the machine's other guests. */
static void report(kernel kernel, const sv_row_kernels *kernels, const sv_tile *tile,
                   const sv_panel *panel)
{
    static const char *const NAMES[] = {"sampled_gradient", "scatter", "average"};
    double best = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        const double start = sv_seconds();
        for (int i = 0; i < CALLS; i++) {
            if (kernel == SAMPLED_GRADIENT)
                kernels->sampled_gradient(tile, panel);
            else
                (kernel == SCATTER ? kernels->scatter : kernels->average)(tile, panel);
        }
        const double seconds = (sv_seconds() - start) / CALLS;
        best = seconds < best ? seconds : best;
    }
    const int products = kernel == SAMPLED_GRADIENT ? 3 : 1;
    printf("  %-18s%8.0f ns %7.1f billion operations/s\n", NAMES[kernel], 1e9 * best,
           2e-9 * products * ROWS * DIM * (double)tile->height / best);
}

static void time_rows(const char *provider, const sv_row_kernels *kernels)
{
    const bool is_fixed = kernels->value_size < sizeof(float);
    const float unit = is_fixed ? 0x1p-12F : 1;
    const size_t width = sv_round_up(DIM, kernels->lanes);
    sv_row *rows[ROWS + TALLEST];
    sv_random random = {1};
    for (size_t j = 0; j < ROWS + TALLEST; j++) {
        float row[STRIDE] = {};
        for (size_t d = 0; d < DIM; d++)
            row[d] = 0.1F * sv_random_signed(&random) / unit;
        rows[j] = sv_row_at(values, j, sv_round_up(width * kernels->value_size, SV_CACHE_LINE));
        kernels->write_row(rows[j], row, width, nullptr);
    }
    for (size_t i = 0; i < SV_COUNT_OF(weights); i++)
        weights[i] = 1e-4F * sv_random_signed(&random);
    const sv_panel panel = {.rows = rows, .weights = weights, .count = ROWS};
    const sv_tile tile = {
        .height = kernels->tile_height,
        .width = width,
        .hidden = rows + ROWS,
        .gradient = values[ROWS + TALLEST],
        .gradient_scales = (float[TALLEST]){0},
        .scratch = scratch,
        .rate = 1e-3F,
        .units = {.of = {unit, unit, unit}},
        .peaks = &(sv_peaks){.score = 0},
        .upcoming = rows,
    };
    printf("%s, %s: %zu examples by %d rows\n", provider, is_fixed ? "fixed point" : "floats",
           tile.height, ROWS);
    for (kernel kernel = SAMPLED_GRADIENT; kernel <= AVERAGE; kernel++)
        report(kernel, kernels, &tile, &panel);
}

int main(void)
{
    for (int choice = SV_KERNELS_OPENBLAS; choice <= SV_KERNELS_NEON; choice++) {
        sv_kernels kernels;
        if (sv_kernels_select(choice, &kernels, nullptr) != SV_OK)
            continue;
        time_rows(kernels.name, &kernels.float_rows);
        if (kernels.fixed_rows.value_size > 0)
            time_rows(kernels.name, &kernels.fixed_rows);
    }
    return 0;
}
