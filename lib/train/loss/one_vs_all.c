/*
 * One-vs-all: every word is a logistic choice of its own. A prediction of target t costs
 *
 *     log(1 + exp(-v_t . h)) + sum over j != t of log(1 + exp(v_j . h))
 *
 * So over all of an example's predictions, a row has its weight among the targets for it, and the
 * rest of the example's mass against it.
 */
#include "base/error.h"
#include "train/loss/logistic.h"

#include <math.h>

static sv_status prepare(sv_loss *loss, const sv_loss_setup *setup, sv_error *error)
{
    (void)error;
    sv_loss_use_every_row(loss, setup);
    loss->extra_rows = SV_MOST_CHOICES;
    loss->negatives = (double)loss->table.count - 1;
    loss->row_load = SV_QUAD * setup->predictions;
    loss->untrained_loss = log(2) * (double)loss->table.count;
    return SV_OK;
}

static float step(sv_loss_worker *worker, sv_tile *tile, const sv_targets *targets)
{
    sv_choices *choices = worker->state;
    const sv_quad mass = *(const sv_quad *)targets->masses;
    sv_choices_begin(choices, tile);
    for (uint32_t word = 0; word < worker->loss->table.count; word++) {
        sv_quad weight = {0};
        for (size_t j = 0; j < targets->count; j++)
            if (targets->words[j] == word)
                weight += ((const sv_quad *)targets->weights)[j];
        /* A row's two terms must be stepped together, from the row as it was. */
        if (choices->waiting.count + 2 > SV_MOST_CHOICES)
            sv_choices_step(choices, tile);
        float *row = sv_row_map_find(&worker->rows, word);
        sv_choices_add(choices, tile, row, weight - mass);
        if (weight[0] + weight[1] + weight[2] + weight[3] > 0)
            sv_choices_add(choices, tile, row, weight);
    }
    sv_choices_step(choices, tile);
    return choices->loss;
}

const sv_loss_kind sv_loss_ova = {
    .prepare = prepare, .prepare_worker = sv_choices_prepare, .step = step};
