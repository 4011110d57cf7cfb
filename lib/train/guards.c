#include "train/guards.h"

#include "train/tuning.h"

#include <math.h>

/*
 * Estimates the largest step that a tile could give one row, as a multiple of what is safe. The
 * tile has `span` positions, and no example's mass is above `mass`.
 *
 * A row's step is about the rate times the total weight on it. That is `once` for each time that
 * its word stands in the tile, and the most frequent word is likely to stand there several times.
 * The loss has its own estimate, `row_load`, for rows such as negatives and the root of the tree.
 */
static double find_overshoot(const sv_layers *layers, float rate, size_t span, double mass)
{
    const double height = (double)layers->loss->height;
    const sv_example_shape shape = layers->examples;
    const double once = shape.averages_inputs ? fmin(height, sv_example_context(shape)) : mass;
    const double in_windows =
        once * (1 + (height + (double)span) / 2 * layers->source.replay->top_share);
    return rate * fmax(in_windows, mass * layers->loss->row_load) / SV_LARGEST_TILE_STEP;
}

/* The single schedule is the equations as written, and has no guards. Nor has a classifier. */
sv_guards sv_guards_choose(const sv_layers *layers, float rate)
{
    const sv_options *options = layers->options;
    const sv_example_shape shape = layers->examples;
    if (shape.is_single || layers->source.labelled)
        return (sv_guards){.most_passes = 1, .most_gain = INFINITY};
    const size_t span = sv_example_span(shape, layers->loss->height);
    const double overshoot = find_overshoot(layers, rate, span, shape.most_predictions);
    const double negatives = fmax(layers->loss->negatives, 5);
    return (sv_guards){.most_passes = sv_clamp(ceil(overshoot), 1, SV_MOST_PASSES),
                       .most_gain = (float)fmax(1 / overshoot, SV_LEAST_GAIN_LIMIT),
                       .limits_steps = shape.averages_inputs && options->rule == SV_RULE_FASTTEXT &&
                                       rate * sqrt(negatives) > SV_LIMIT_STEPS_ABOVE};
}

size_t sv_guards_count_passes(const sv_layers *layers, const sv_example_tile *tile, float rate)
{
    float heaviest = 0;
    for (size_t i = 0; i < tile->count; i++)
        heaviest = tile->masses[i] > heaviest ? tile->masses[i] : heaviest;
    const size_t span = sv_max(tile->target_count, tile->inputs.end - tile->inputs.first);
    return sv_clamp(ceil(find_overshoot(layers, rate, span, heaviest)), 1, SV_MOST_PASSES);
}

sv_quad sv_guards_limit_steps(sv_quad squares, sv_quad scales, float unit)
{
    const float longest = SV_LONGEST_CBOW_STEP / unit;
    for (size_t i = 0; i < SV_QUAD; i++)
        if (squares[i] * scales[i] * scales[i] > longest * longest)
            scales[i] = longest / sqrtf(squares[i]);
    return scales;
}
