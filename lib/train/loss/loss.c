#include "train/loss/loss.h"

#include "base/error.h"

#define KIND_OF_LOSS(id, name) [id] = &sv_loss_##name,

sv_status sv_loss_init(sv_loss *loss, const sv_loss_setup *setup, sv_error *error)
{
    static const sv_loss_kind *const KINDS[] = {SV_LOSSES(KIND_OF_LOSS)};
    const sv_options *options = &setup->model->options;
    *loss = (sv_loss){
        .kind = KINDS[options->loss],
        .shape = setup->shape,
        .table = {.count = sv_vocab_size(sv_model_targets(setup->model)),
                  .uses = setup->word_uses,
                  .hot_end = SV_HOT_FIRST},
        .height = SV_QUAD,
    };
    SV_TRY(loss->kind->prepare(loss, setup, error));
    if (options->schedule == SV_SCHEDULE_SINGLE)
        loss->table.hot_end = SV_HOT_NOWHERE;
    return sv_check_memory(!loss->memory.failed, "the loss", error);
}

void sv_loss_release(sv_loss *loss)
{
    if (loss->state && loss->kind->release)
        loss->kind->release(loss);
    sv_arena_release(&loss->memory);
    *loss = (sv_loss){};
}

bool sv_loss_worker_init(sv_loss_worker *worker, const sv_loss *loss, sv_row_map rows,
                         size_t most_targets)
{
    *worker =
        (sv_loss_worker){.loss = loss, .rows = rows, .most_rows = most_targets + loss->extra_rows};
    worker->panel_rows = sv_arena_take(&worker->memory, worker->most_rows, sizeof(sv_row *));
    if (loss->kind->prepare_worker)
        loss->kind->prepare_worker(worker);
    return !worker->memory.failed;
}

void sv_loss_worker_release(sv_loss_worker *worker)
{
    sv_arena_release(&worker->memory);
}
