/*
 * One-vs-all: every word is a logistic choice of its own. A prediction of target t costs
 *
 *     log(1 + exp(-v_t . h)) + sum over j != t of log(1 + exp(v_j . h))
 *
 * So over all of an example's predictions, a row has its weight among the targets for it, and the
 * rest of the example's mass against it.
 */
#include "base/error.h"
#include "train/loss/loss.h"
#include "train/quad.h"

#include <math.h>

enum {
    ROWS_AT_ONCE = 64
};

typedef struct choices {
    sv_panel waiting;
    float *gradient; /* from the rows that are stepped at once */
} choices;

static sv_status prepare(sv_loss *loss, const sv_loss_setup *setup, sv_error *)
{
    sv_loss_use_every_row(loss, setup);
    loss->extra_rows = ROWS_AT_ONCE;
    loss->negatives = (double)loss->table.count - 1;
    loss->row_load = SV_QUAD;
    loss->untrained_loss = log(2) * (double)loss->table.count;
    return SV_OK;
}

static void prepare_worker(sv_loss_worker *worker)
{
    sv_arena *memory = &worker->memory;
    choices *choices = worker->state = sv_arena_take(memory, 1, sizeof *choices);
    if (!choices)
        return;
    choices->waiting.rows = worker->panel_rows;
    choices->waiting.weights =
        sv_arena_take(memory, ROWS_AT_ONCE * SV_QUAD + SV_MOST_LANES, sizeof(float));
    choices->gradient = sv_arena_take(memory, SV_QUAD, worker->loss->shape.width * sizeof(float));
}

static void add_choice(sv_panel *waiting, sv_row *row, sv_quad weights)
{
    waiting->rows[waiting->count] = row;
    ((sv_quad *)waiting->weights)[waiting->count++] = weights;
}

/* Steps the rows that are waiting, adds to the tile's gradient, and returns their loss. */
static float step_waiting(sv_loss_worker *worker, const sv_tile *tile)
{
    const sv_row_shape shape = worker->loss->shape;
    choices *choices = worker->state;
    sv_tile part = *tile;
    part.gradient = choices->gradient;
    part.upcoming_count = 0;
    const float loss = shape.rows->sampled_gradient(&part, &choices->waiting);
    for (size_t at = 0; at < SV_QUAD * shape.width; at += shape.width)
        sv_add_scaled(shape, (float *)tile->gradient + at, 1, choices->gradient + at);
    choices->waiting.count = 0;
    return loss;
}

static float step(sv_loss_worker *worker, sv_tile *tile, const sv_targets *targets)
{
    sv_panel *waiting = &((choices *)worker->state)->waiting;
    const sv_quad mass = *(const sv_quad *)targets->masses;
    float loss = 0;
    memset(tile->gradient, 0, SV_QUAD * tile->width * sizeof(float));
    for (uint32_t word = 0; word < worker->loss->table.count; word++) {
        sv_quad weight = {};
        for (size_t j = 0; j < targets->count; j++)
            if (targets->words[j] == word)
                weight += ((const sv_quad *)targets->weights)[j];
        /* A row's two terms must be stepped together, from the row as it was. */
        if (waiting->count + 2 > ROWS_AT_ONCE)
            loss += step_waiting(worker, tile);
        sv_row *row = sv_row_map_find(&worker->rows, word);
        add_choice(waiting, row, weight - mass);
        if (weight[0] + weight[1] + weight[2] + weight[3] > 0)
            add_choice(waiting, row, weight);
    }
    return loss + step_waiting(worker, tile);
}

const sv_loss_kind sv_loss_ova = {
    .prepare = prepare, .prepare_worker = prepare_worker, .step = step};
