#include "train/vocabulary.h"

#include "base/error.h"

/*
 * Refuses a corpus that is tokenised so that some of the parent's words could never occur in it.
 * Those would keep their old vectors, while their new spellings were trained as new words.
 */
static sv_status check_text_rules(const sv_corpus *corpus, const sv_vocab *old, sv_error *error)
{
    bool has_listed = false;
    SV_TRY(sv_vocab_has_listed(old->phrases, &has_listed, error));
    if (old->phrases && (corpus->phrases || has_listed) && !corpus->has_parents_phrases)
        return sv_fail(
            error, SV_ERROR_STATE,
            "the corpus lacks the model's phrases: give its vocabulary to sv_corpus_finish");
    if (!corpus->rules.lowercase || old->rules.lowercase)
        return SV_OK;
    for (uint32_t id = 0; id < old->words.count; id++) {
        sv_word word;
        SV_TRY(sv_vocab_at(old, id, &word, error));
        if (sv_text_has_capital(word))
            return sv_fail(error, SV_ERROR_OPTION,
                           "option lowercase would strand the model's word %s",
                           sv_quote(word.bytes, word.length).text);
    }
    return SV_OK;
}

sv_status sv_choose_vocabulary(sv_model *model, const sv_corpus *corpus, const sv_vocab *given,
                               const sv_model *parent, sv_error *error)
{
    if (given) {
        SV_TRY(sv_vocab_copy(given, SIZE_MAX, &model->vocab, error));
        return sv_vocab_copy_wording(model->vocab, corpus->rules, corpus->phrases, error);
    }
    if (!parent)
        return sv_corpus_rank(corpus, &model->options, nullptr, &model->vocab, error);
    SV_TRY(check_text_rules(corpus, parent->vocab, error));
    sv_vocab *fresh = nullptr;
    SV_TRY(sv_corpus_rank(corpus, &model->options, parent->vocab, &fresh, error));
    const sv_status status =
        sv_vocab_merge(parent->vocab, fresh, model->options.keep_ids, &model->vocab, error);
    sv_vocab_destroy(fresh);
    model->tokens = parent->tokens;
    return status;
}
