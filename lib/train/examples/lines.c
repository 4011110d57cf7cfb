/*
 * A classifier's examples. Each is a line, whose features are its inputs and whose label is its
 * target. Under one-vs-all it has all its labels for targets, and otherwise one drawn at random.
 *
 * A chunk is a range of the corpus's codes. Here that stands for the same share of the shuffled
 * lines, which are taken in a new order each time.
 */
#include "base/error.h"
#include "train/examples/examples.h"
#include "train/parameters.h"

typedef struct line_end {
    size_t rows;
    size_t labels;
} line_end;

typedef struct listing {
    sv_labelled_line *order;
    size_t order_capacity;
    sv_numbers codes;
    sv_line_features features; /* of all the chunk's lines, end to end */
    /* Entry i + 1 is where line i ends in `features`. Entry 0 is zero. */
    line_end *ends;
    size_t end_capacity;

    sv_span batch; /* of lines */
    size_t next;
    sv_random *random;
    uint32_t *targets;
} listing;

static size_t line_at(const sv_labelled *text, uint64_t code)
{
    const uint64_t length = sv_corpus_length(text->corpus);
    return (size_t)((unsigned __int128)sv_min(code, length) * text->line_count / length);
}

static sv_status read_lines(sv_examples *self, sv_example_source source, sv_passages passages,
                            sv_random *random, sv_error *error)
{
    listing *list = self->state;
    const sv_labelled *text = source.labelled;
    const size_t first = line_at(text, passages.first_code);
    const size_t count = line_at(text, passages.first_code + passages.length) - first;
    if (!sv_reserve(&list->order, &list->order_capacity, count, sizeof *list->order) ||
        !sv_reserve(&list->ends, &list->end_capacity, count + 1, sizeof *list->ends))
        return sv_fail_memory(error, "a chunk of lines");
    for (size_t i = 0; i < count; i++) {
        const size_t place = sv_random_below(random, (uint32_t)i + 1);
        sv_shuffle_in_line(list->order, i, place, text->lines[first + i]);
    }

    sv_line_features *features = &list->features;
    features->rows.count = features->labels.count = 0;
    list->ends[0] = (line_end){};
    for (size_t i = 0; i < count; i++) {
        SV_TRY(sv_labelled_read(text, list->order[i], &list->codes, features, error));
        list->ends[i + 1] =
            (line_end){.rows = features->rows.count, .labels = features->labels.count};
    }
    self->chunk.count = count;
    list->batch = (sv_span){};
    list->random = random;
    return SV_OK;
}

/* There is room for the longest line, so a batch has at least one. */
static bool next_batch(sv_examples *self, sv_random *, sv_batch *batch)
{
    listing *list = self->state;
    const size_t first = list->next = list->batch.end;
    size_t end = first;
    while (end < self->chunk.count &&
           list->ends[end + 1].rows - list->ends[first].rows <= self->capacity)
        end++;
    list->batch = (sv_span){.first = first, .end = end};
    if (end > first)
        *batch = (sv_batch){
            .inputs = list->features.rows.at + list->ends[first].rows,
            .count = list->ends[end].rows - list->ends[first].rows,
            .tiles = sv_divide_up(end - first, self->shape.is_single ? 1 : self->height)};
    return end > first;
}

/* A line that repeats a label has it once. */
static void add_target(sv_examples *self, size_t example, size_t first_own, uint32_t label)
{
    listing *list = self->state;
    sv_example_tile *tile = &self->tile;
    for (size_t j = first_own; j < tile->target_count; j++)
        if (list->targets[j] == label)
            return;
    float *weights = tile->target_weights + tile->target_count * self->height;
    memset(weights, 0, self->height * sizeof *weights);
    weights[example] = 1;
    list->targets[tile->target_count++] = label;
}

static void add_targets(sv_examples *self, size_t example, size_t line)
{
    listing *list = self->state;
    const uint32_t *labels = list->features.labels.at + list->ends[line].labels;
    const size_t count = list->ends[line + 1].labels - list->ends[line].labels;
    const size_t first_own = self->tile.target_count;
    if (self->shape.most_targets == 1)
        add_target(self, example, first_own,
                   labels[sv_random_below(list->random, (uint32_t)count)]);
    else
        for (size_t i = 0; i < count; i++)
            add_target(self, example, first_own, labels[i]);
}

static bool next_tile(sv_examples *self, const float *)
{
    listing *list = self->state;
    sv_example_tile *tile = &self->tile;
    const size_t offset = list->ends[list->batch.first].rows;
    tile->place = list->next;
    tile->count = sv_min(self->shape.is_single ? 1 : self->height, list->batch.end - list->next);
    tile->inputs.first = list->ends[list->next].rows - offset;
    tile->target_count = 0;
    for (size_t i = 0; i < self->height; i++)
        tile->masses[i] = i < tile->count ? 1 : 0;
    for (size_t i = 0; i < tile->count; i++) {
        add_targets(self, i, list->next++);
        tile->inputs.end = tile->input_ends[i] = list->ends[list->next].rows - offset;
    }
    tile->has_own_targets = self->shape.most_targets == 1 && tile->count == self->height;
    return tile->count > 0;
}

static void prepare(sv_examples *self)
{
    listing *list = self->state = sv_arena_take(&self->memory, 1, sizeof *list);
    self->tile.input_ends = sv_arena_take(&self->memory, self->height, sizeof(size_t));
    if (list)
        self->tile.targets = list->targets = sv_arena_take(
            &self->memory, sv_example_span(self->shape, self->height), sizeof *list->targets);
}

static void release(sv_examples *self)
{
    listing *list = self->state;
    free(list->order);
    free(list->codes.at);
    free(list->ends);
    sv_line_features_release(&list->features);
}

const sv_example_kind sv_examples_in_lines = {.prepare = prepare,
                                              .release = release,
                                              .read = read_lines,
                                              .next_batch = next_batch,
                                              .next_tile = next_tile};
