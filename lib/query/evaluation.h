/* The state of one evaluation, and the helpers that word pairs and analogies share. */
#ifndef SV_QUERY_EVALUATION_H
#define SV_QUERY_EVALUATION_H

#include "model/model.h"
#include "query/questions.h"

typedef struct sv_evaluation {
    const sv_model *model;
    sv_options options;
    sv_questions questions;
    sv_score_fn report;
    void *user;
    sv_wording wording;

    /* The first `limit` words in lower case, each with the id of its most frequent form. */
    sv_vocab *folded;
    uint32_t limit;
    sv_normaliser folder;
    sv_word first_missing; /* for the message, should no question be answerable */
} sv_evaluation;

/* Each scores all the questions, and reports the scores through the callback. */
sv_status sv_evaluate_pairs(sv_evaluation *self, sv_error *error);
sv_status sv_evaluate_analogies(sv_evaluation *self, sv_error *error);

/* Fills `folded`. */
sv_status sv_evaluation_fold_vocab(sv_evaluation *self, sv_error *error);

/*
 * Finds a word's id. Files and models differ in their use of case, so a word that the model lacks
 * is replaced by its lower-case form, and matched without regard to case.
 */
sv_status sv_evaluation_find(sv_evaluation *self, sv_word *word, uint32_t *id, sv_error *error);

/* Replaces an id by that of the word's most frequent form within the limit, or by SV_NO_WORD. */
sv_status sv_evaluation_main_form(sv_evaluation *self, uint32_t *id, sv_error *error);

/* The first word that is noted as missing serves as an example if no question can be answered. */
void sv_evaluation_note_missing(sv_evaluation *self, sv_word word);
sv_status sv_evaluation_fail_unanswered(const sv_evaluation *self, sv_error *error);

sv_status sv_evaluation_report(const sv_evaluation *self, sv_score score, sv_error *error);

#endif
