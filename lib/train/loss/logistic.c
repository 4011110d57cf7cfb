#include "train/loss/logistic.h"

void sv_choices_prepare(sv_loss_worker *worker)
{
    sv_arena *memory = &worker->memory;
    const sv_row_shape shape = worker->loss->shape;
    sv_choices *choices = worker->state = sv_arena_take(memory, 1, sizeof *choices);
    if (!choices)
        return;
    choices->kernels = shape.kernels;
    choices->waiting.rows = worker->panel_rows;
    choices->waiting.weights =
        sv_arena_take(memory, SV_MOST_CHOICES * SV_QUAD + SV_MOST_LANES, sizeof(float));
    choices->gradient = sv_arena_take(memory, SV_QUAD, shape.width * sizeof(float));
}

void sv_choices_begin(sv_choices *choices, sv_tile *tile)
{
    choices->loss = 0;
    memset(tile->gradient, 0, SV_QUAD * tile->width * sizeof(float));
}

void sv_choices_step(sv_choices *choices, sv_tile *tile)
{
    if (choices->waiting.count == 0)
        return;
    sv_tile part = *tile;
    part.gradient = choices->gradient;
    choices->loss += choices->kernels->sampled_gradient(&part, &choices->waiting);
    choices->kernels->add_to_rows(&tile->gradient, &(float){1}, 1, part.gradient,
                                  SV_QUAD * tile->width);
    tile->upcoming_count = choices->waiting.count = 0;
}
