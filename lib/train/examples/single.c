/*
 * The single schedule's examples: one to a tile, with any reach drawn for each centre word. These
 * are the examples of the equations as they are written. A batch lists each example's inputs
 * afresh, so that every example sees the rows as the one before left them.
 */
#include "train/examples/examples.h"
#include "train/parameters.h"

typedef struct example {
    uint32_t place; /* of its centre word in the chunk */
    uint32_t first_input;
} example;

typedef struct listing {
    size_t centre; /* the next to be listed */
    uint32_t *inputs;
    size_t input_count;
    uint32_t *targets;
    example *examples; /* and one more, where the last one's inputs end */
    size_t count;
    size_t next;
} listing;

static void end_example(listing *list, size_t centre, uint32_t target)
{
    list->examples[list->count].place = (uint32_t)centre;
    list->targets[list->count++] = target;
    list->examples[list->count].first_input = (uint32_t)list->input_count;
}

static void list_window(sv_examples *self, size_t centre, size_t reach)
{
    listing *list = self->state;
    const sv_chunk *chunk = &self->chunk;
    const bool cbow = self->shape.averages_inputs;
    const size_t first = centre - sv_min(reach, (size_t)chunk->before[centre]);
    const size_t last = centre + sv_min(reach, (size_t)chunk->after[centre]);
    for (size_t context = first; context <= last; context++) {
        if (context == centre)
            continue;
        list->inputs[list->input_count++] = chunk->words[cbow ? context : centre];
        if (!cbow)
            end_example(list, centre, chunk->words[context]);
    }
    if (cbow && first < last)
        end_example(list, centre, chunk->words[centre]);
}

static bool next_batch(sv_examples *self, sv_random *random, sv_batch *batch)
{
    listing *list = self->state;
    const size_t reach = self->shape.reach;
    list->input_count = list->count = list->next = 0;
    while (list->centre < self->chunk.count && list->input_count + 2 * reach <= self->capacity)
        list_window(self, list->centre++,
                    self->shape.draws_reach ? 1 + sv_random_below(random, (uint32_t)reach) : reach);
    *batch = (sv_batch){.inputs = list->inputs, .count = list->input_count, .tiles = list->count};
    return list->count > 0;
}

static sv_span inputs_of(const listing *list, size_t index)
{
    return (sv_span){.first = list->examples[sv_min(index, list->count)].first_input,
                     .end = list->examples[sv_min(index + 1, list->count)].first_input};
}

/* Only the first column of each array of weights is ever set, so the rest stay zero. */
static bool next_tile(sv_examples *self, const float *sizes)
{
    listing *list = self->state;
    sv_example_tile *tile = &self->tile;
    if (list->next == list->count)
        return false;
    const size_t index = list->next++;
    const size_t ahead = sv_min(index + SV_TILES_AHEAD, list->count);
    tile->count = tile->target_count = 1;
    tile->place = list->examples[index].place;
    tile->inputs = inputs_of(list, index);
    tile->targets = list->targets + index;
    tile->target_weights[0] = tile->masses[0] = 1;
    tile->inputs_reached = tile->inputs_finished = tile->inputs.end;
    tile->inputs_ahead = inputs_of(list, ahead);
    tile->targets_ahead = list->targets + ahead;
    tile->targets_ahead_count = ahead < list->count;

    tile->input_totals[0] = 0;
    for (size_t j = tile->inputs.first; j < tile->inputs.end; j++) {
        tile->input_weights[(j - tile->inputs.first) * self->height] = sizes[j];
        tile->input_totals[0] += sizes[j];
    }
    return true;
}

static sv_status read_chunk(sv_examples *self, sv_example_source source, sv_passages passages,
                            sv_random *random, sv_error *error)
{
    ((listing *)self->state)->centre = 0;
    return sv_replay_read(source.replay, passages, random, &self->chunk, error);
}

static void prepare(sv_examples *self)
{
    listing *list = self->state = sv_arena_take(&self->memory, 1, sizeof *list);
    if (!list)
        return;
    list->inputs = sv_arena_take(&self->memory, self->capacity, sizeof *list->inputs);
    list->targets = sv_arena_take(&self->memory, self->capacity, sizeof *list->targets);
    list->examples = sv_arena_take(&self->memory, self->capacity + 1, sizeof *list->examples);
}

const sv_example_kind sv_examples_singly = {
    .prepare = prepare, .read = read_chunk, .next_batch = next_batch, .next_tile = next_tile};
