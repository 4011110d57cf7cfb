#include "train/parent.h"

#include "base/error.h"
#include "base/random.h"

#include <xxhash.h>

sv_status sv_parent_init(sv_parent *parent, const sv_model *model, const sv_vocab *vocab,
                         sv_error *error)
{
    *parent = (sv_parent){
        .model = model,
        .old_ids = sv_allocate(sv_vocab_size(vocab), sizeof *parent->old_ids),
        .gives_own_rows = sv_options_have_subwords(&model->options) && model->has_own_rows &&
                          !model->skips_missing,
    };
    SV_TRY(sv_check_memory(parent->old_ids, "the old words", error));
    for (uint32_t id = 0; id < sv_vocab_size(vocab); id++)
        SV_TRY(sv_vocab_lookup(model->vocab, sv_word_table_at(&vocab->words, id),
                               &parent->old_ids[id], error));
    for (uint32_t id = 0; id < sv_vocab_size(model->vocab); id++) {
        float row[SV_MOST_DIM];
        SV_TRY(sv_model_read(model, model->has_own_rows ? SV_MATRIX_INPUT : SV_MATRIX_WORDS, id, 1,
                             row, error));
        parent->checksum =
            XXH3_64bits(row, sv_model_dim(model) * sizeof *row) + sv_scramble(parent->checksum);
    }
    return SV_OK;
}

void sv_parent_release(sv_parent *parent)
{
    free(parent->old_ids);
    sv_rows_release(&parent->vectors);
}
