#include "query/evaluation.h"

#include "base/error.h"

static sv_status fold(sv_evaluation *self, sv_word word, sv_word *folded, sv_error *error)
{
    const sv_text_rules rules = {.unicode = true, .lowercase = true};
    *folded = word;
    if (sv_text_is_plain(rules, word))
        return SV_OK;
    SV_TRY(sv_check_memory(sv_normalise(&self->folder, rules, word, false), "a word", error));
    *folded = sv_buffer_word(&self->folder.text);
    return SV_OK;
}

static sv_status fold_id(sv_evaluation *self, uint32_t id, sv_word *folded, sv_error *error)
{
    SV_TRY(sv_vocab_at(self->model->vocab, id, folded, error));
    return fold(self, *folded, folded, error);
}

sv_status sv_evaluation_fold_vocab(sv_evaluation *self, sv_error *error)
{
    SV_TRY(sv_vocab_create_empty(&self->folded, error));
    for (uint32_t id = 0; id < self->limit; id++) {
        sv_word folded;
        SV_TRY(fold_id(self, id, &folded, error));
        if (folded.length <= SV_MOST_WORD_BYTES)
            SV_TRY(sv_vocab_add(self->folded, folded, id, error));
    }
    return SV_OK;
}

static uint32_t find_folded(const sv_evaluation *self, sv_word folded)
{
    const uint32_t index = sv_word_table_find(&self->folded->words, folded);
    return index == SV_NO_WORD ? SV_NO_WORD : (uint32_t)self->folded->counts[index];
}

sv_status sv_evaluation_find(sv_evaluation *self, sv_word *word, uint32_t *id, sv_error *error)
{
    SV_TRY(sv_vocab_find(self->model->vocab, word->bytes, word->length, id, error));
    if (*id != SV_NO_WORD)
        return SV_OK;
    if (!self->folded)
        SV_TRY(sv_evaluation_fold_vocab(self, error));
    SV_TRY(fold(self, *word, word, error));
    SV_TRY(sv_vocab_find(self->model->vocab, word->bytes, word->length, id, error));
    *id = *id == SV_NO_WORD ? find_folded(self, *word) : *id;
    return SV_OK;
}

void sv_evaluation_note_missing(sv_evaluation *self, sv_word word)
{
    if (!self->first_missing.bytes)
        self->first_missing = word;
}

sv_status sv_evaluation_fail_unanswered(const sv_evaluation *self, sv_error *error)
{
    const sv_word word = self->first_missing;
    if (!word.bytes)
        return sv_fail(error, SV_ERROR_NOT_FOUND, "it has no question that can be scored");
    if (self->limit < sv_vocab_size(self->model->vocab))
        return sv_fail(
            error, SV_ERROR_NOT_FOUND,
            "no question can be answered: each has a word, such as %s, that is not among "
            "the model's first %u (option analogyWords)",
            sv_quote(word.bytes, word.length).text, self->limit);
    return sv_fail(error, SV_ERROR_NOT_FOUND,
                   "no question can be answered: each has a word, such as %s, that the model lacks",
                   sv_quote(word.bytes, word.length).text);
}

sv_status sv_evaluation_report(const sv_evaluation *self, sv_score score, sv_error *error)
{
    score.size = sizeof score;
    score.name = score.name ? score.name : "";
    const int32_t result = self->report(self->user, &score);
    return result == 0
               ? SV_OK
               : sv_fail(error, SV_ERROR_CALLBACK, "the score callback returned %d", result);
}

sv_status sv_evaluation_main_form(sv_evaluation *self, uint32_t *id, sv_error *error)
{
    if (*id == SV_NO_WORD)
        return SV_OK;
    sv_word folded;
    SV_TRY(fold_id(self, *id, &folded, error));
    *id = find_folded(self, folded);
    return SV_OK;
}
