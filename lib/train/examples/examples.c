#include "train/examples/examples.h"

#include "kernels/kernels.h"

sv_example_shape sv_example_shape_of(const sv_options *options)
{
    const bool cbow = options->model == SV_CBOW;
    /* A reach is uniform from 1 to ws, so a window holds ws + 1 words on average. */
    return (sv_example_shape){.averages_inputs = cbow,
                              .predictions = cbow ? 1 : (float)options->window + 1,
                              .reach = (size_t)options->window};
}

bool sv_examples_init(sv_examples *examples, const sv_options *options, size_t height,
                      size_t chunk_length, size_t spare_targets)
{
    const bool tiled = options->schedule == SV_SCHEDULE_TILED;
    const sv_example_shape shape = sv_example_shape_of(options);
    const size_t span = sv_example_span(shape, height);
    *examples = (sv_examples){.kind = tiled ? &sv_examples_in_windows : &sv_examples_singly,
                              .shape = shape,
                              .height = height,
                              .capacity = chunk_length + span};
    sv_arena *memory = &examples->memory;
    examples->chunk = (sv_chunk){
        .words = sv_arena_take(memory, examples->capacity, sizeof(uint32_t)),
        .before = sv_arena_take(memory, examples->capacity, sizeof(int32_t)),
        .after = sv_arena_take(memory, examples->capacity, sizeof(int32_t)),
    };
    examples->tile = (sv_example_tile){
        .input_weights = sv_arena_take(memory, span * height + SV_MOST_LANES, sizeof(float)),
        .input_totals = sv_arena_take(memory, height, sizeof(float)),
        .target_weights =
            sv_arena_take(memory, (span + spare_targets) * height + SV_MOST_LANES, sizeof(float)),
        .masses = sv_arena_take(memory, height, sizeof(float)),
    };
    examples->kind->prepare(examples);
    return !memory->failed;
}

void sv_examples_release(sv_examples *examples)
{
    sv_arena_release(&examples->memory);
}
