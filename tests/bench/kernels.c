/* Times each provider's kernels on one tile that stays in the first-level cache. */
#include "kernels/kernels.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/system.h"
#include "options/options.h"

#include <stdio.h>

enum {
    ROWS = 30,
    TALLEST = 16,
    STRIDE = 112,
    DIM = 100,
    CALLS = 100000
};

static _Alignas(SV_CACHE_LINE) float values[ROWS + 2 * TALLEST][STRIDE];
static _Alignas(SV_CACHE_LINE) float weights[ROWS * TALLEST + SV_MOST_LANES];
static _Alignas(SV_CACHE_LINE) float scratch[(ROWS + 2 * TALLEST) * (STRIDE + TALLEST)];

static void report(const char *kernel, double start, const sv_tile *tile, int products)
{
    const double seconds = (sv_seconds() - start) / CALLS;
    printf("  %-18s%8.0f ns %7.1f GFLOP/s\n", kernel, 1e9 * seconds,
           2e-9 * products * ROWS * (double)(tile->height * tile->width) / seconds);
}

static void time_provider(const sv_kernels *kernels)
{
    float *rows[ROWS + TALLEST];
    sv_random random = {1};
    for (size_t j = 0; j < ROWS + TALLEST; j++) {
        rows[j] = values[j];
        for (size_t d = 0; d < DIM; d++)
            values[j][d] = 0.1F * sv_random_signed(&random);
    }
    for (size_t i = 0; i < SV_COUNT_OF(weights); i++)
        weights[i] = 1e-3F * sv_random_signed(&random);
    const sv_panel panel = {rows, weights, ROWS};
    const sv_tile tile = {
        .height = kernels->tile_height,
        .width = sv_round_up(DIM, kernels->lanes),
        .hidden = rows + ROWS,
        .gradient = values[ROWS + TALLEST],
        .scratch = scratch,
        .rate = 1e-3F,
        .upcoming = rows,
    };
    printf("%s: %zu examples by %d rows\n", kernels->name, tile.height, ROWS);

    double start = sv_seconds();
    for (int i = 0; i < CALLS; i++)
        kernels->sampled_gradient(&tile, &panel);
    report("sampled_gradient", start, &tile, 3);
    start = sv_seconds();
    for (int i = 0; i < CALLS; i++)
        kernels->scatter(&tile, &panel);
    report("scatter", start, &tile, 1);
    start = sv_seconds();
    for (int i = 0; i < CALLS; i++)
        kernels->average(&tile, &panel);
    report("average", start, &tile, 1);
}

int main(void)
{
    for (int choice = SV_KERNELS_OPENBLAS; choice <= SV_KERNELS_NEON; choice++) {
        sv_kernels kernels;
        if (sv_kernels_select(choice, &kernels, NULL) == SV_OK)
            time_provider(&kernels);
    }
    return 0;
}
