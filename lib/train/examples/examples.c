#include "train/examples/examples.h"

#include "base/error.h"
#include "kernels/kernels.h"

static sv_chunk make_chunk(sv_arena *memory, size_t capacity)
{
    return (sv_chunk){.words = sv_arena_take_unset(memory, capacity, sizeof(uint32_t)),
                      .before = sv_arena_take_unset(memory, capacity, sizeof(int32_t)),
                      .after = sv_arena_take_unset(memory, capacity, sizeof(int32_t))};
}

/*
 * How many of the `words` on one side a window takes in, on average. A reach drawn from 1 to ws
 * takes in distance d with probability (ws + 1 - d) / ws, and this is the sum of those.
 */
static double expected_context(int32_t words, const sv_example_shape *shape)
{
    const double near = (double)sv_min((size_t)words, shape->reach);
    return shape->draws_reach ? near - near * (near - 1) / (2 * (double)shape->reach) : near;
}

/* The mean is weighted by the predictions themselves, since long lines do most of the training. */
static float mean_predictions(const sv_chunk *sample, const sv_example_shape *shape)
{
    double sum = 0;
    double sum_of_squares = 0;
    for (size_t i = 0; i < sample->count; i++) {
        const double predictions =
            expected_context(sample->before[i], shape) + expected_context(sample->after[i], shape);
        sum += predictions;
        sum_of_squares += predictions * predictions;
    }
    return sum > 0 ? (float)(sum_of_squares / sum) : 1;
}

sv_status sv_example_shape_find(const sv_options *options, sv_example_source source,
                                sv_example_shape *shape, sv_error *error)
{
    enum {
        PASSAGES = 32,
        PASSAGE_LENGTH = 1024
    };
    const bool is_single = options->schedule == SV_SCHEDULE_SINGLE;
    if (source.labelled) {
        const bool takes_all_labels = options->loss == SV_LOSS_ONE_VS_ALL;
        *shape =
            (sv_example_shape){.most_predictions = 1,
                               .predictions = 1,
                               .is_single = is_single,
                               .most_inputs = source.labelled->most_rows,
                               .most_targets = takes_all_labels ? source.labelled->most_labels : 1};
        return SV_OK;
    }
    const sv_replay *replay = source.replay;
    const bool cbow = options->model == SV_CBOW;
    *shape = (sv_example_shape){.averages_inputs = cbow,
                                .reach = (size_t)options->window,
                                .draws_reach = options->reach == SV_REACH_DRAWN,
                                .is_single = is_single,
                                .predictions = 1};
    shape->most_predictions = cbow ? 1 : (float)sv_example_context(*shape);
    if (cbow)
        return SV_OK;

    const sv_passages passages = {.spacing = sv_max(PASSAGE_LENGTH, replay->length / PASSAGES),
                                  .length = PASSAGE_LENGTH,
                                  .count = PASSAGES};
    sv_arena memory = {};
    sv_chunk sample = make_chunk(&memory, passages.count * passages.length);
    sv_status status = sv_check_memory(!memory.failed, "a sample of the corpus", error);
    if (status == SV_OK)
        status = sv_replay_read(replay, passages, &(sv_random){}, &sample, error);
    if (status == SV_OK)
        shape->predictions = mean_predictions(&sample, shape);
    sv_arena_release(&memory);
    return status;
}

bool sv_examples_init(sv_examples *examples, sv_example_shape shape, size_t height,
                      size_t chunk_length, size_t spare_targets)
{
    const size_t inputs_in_a_batch_of_lines = 1 << 16;
    const bool has_lines = shape.most_inputs > 0;
    const size_t span = sv_example_span(shape, height);
    *examples =
        (sv_examples){.kind = has_lines         ? &sv_examples_in_lines
                              : shape.is_single ? &sv_examples_singly
                                                : &sv_examples_in_windows,
                      .shape = shape,
                      .height = height,
                      .capacity = has_lines ? sv_max(inputs_in_a_batch_of_lines, shape.most_inputs)
                                            : chunk_length + span};
    sv_arena *memory = &examples->memory;
    examples->chunk = make_chunk(memory, has_lines ? 0 : examples->capacity);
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
    if (examples->state && examples->kind->release)
        examples->kind->release(examples);
    sv_arena_release(&examples->memory);
}
