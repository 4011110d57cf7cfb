/*
 * Scoring a model on analogies.
 *
 * Case is ignored as gensim ignores it. Each word of a question is replaced by its most frequent
 * form, such as "Paris" for "paris". The model's answer is the best of five matches that is not a
 * form of those words, and any form of the expected word counts as correct.
 */
#include "base/error.h"
#include "query/evaluation.h"
#include "query/search.h"

constexpr uint32_t MOST_MATCHES = 5;

typedef struct answers {
    uint32_t *expected; /* for each item; SV_NO_WORD if it cannot be asked */
    uint32_t *asked;    /* three words for each that can */
    size_t asked_count;
    sv_match *matches; /* `k` for each that can */
    uint32_t k;
} answers;

static sv_status find_question_ids(sv_evaluation *self, answers *answers, sv_error *error)
{
    for (size_t i = 0; i < self->questions.count; i++) {
        const sv_question_item *item = &self->questions.items[i];
        uint32_t ids[4] = {};
        bool usable = !item->is_heading;
        for (size_t j = 0; j < SV_COUNT_OF(ids) && usable; j++) {
            sv_word word = item->words[j];
            SV_TRY(sv_evaluation_find(self, &word, &ids[j], error));
            SV_TRY(sv_evaluation_main_form(self, &ids[j], error));
            usable = ids[j] != SV_NO_WORD;
            if (!usable)
                sv_evaluation_note_missing(self, item->words[j]);
        }
        answers->expected[i] = usable ? ids[3] : SV_NO_WORD;
        memcpy(answers->asked + SV_MOST_TERMS * answers->asked_count, ids,
               SV_MOST_TERMS * sizeof *ids);
        answers->asked_count += usable;
    }
    return answers->asked_count > 0 ? SV_OK : sv_evaluation_fail_unanswered(self, error);
}

static sv_status read_answer(sv_evaluation *self, const answers *answers, size_t question,
                             uint32_t *id, sv_error *error)
{
    const uint32_t *asked = answers->asked + SV_MOST_TERMS * question;
    for (size_t i = 0; i < answers->k; i++) {
        *id = answers->matches[question * answers->k + i].id;
        SV_TRY(sv_evaluation_main_form(self, id, error));
        if (*id != asked[0] && *id != asked[1] && *id != asked[2])
            break;
    }
    return SV_OK;
}

static void count_answer(sv_score *score, uint32_t expected, uint32_t answer)
{
    score->questions++;
    score->answered += expected != SV_NO_WORD;
    score->correct += expected != SV_NO_WORD && answer == expected;
}

static sv_status report_answers(sv_evaluation *self, const answers *answers, sv_error *error)
{
    const size_t count = self->questions.count;
    sv_score whole = {.kind = SV_SCORE_ANALOGIES};
    sv_score section = {.kind = SV_SCORE_SECTION};
    for (size_t i = 0; i <= count; i++) {
        if (i < count && !self->questions.items[i].is_heading) {
            uint32_t answer = SV_NO_WORD;
            if (answers->expected[i] != SV_NO_WORD)
                SV_TRY(read_answer(self, answers, whole.answered, &answer, error));
            count_answer(&section, answers->expected[i], answer);
            count_answer(&whole, answers->expected[i], answer);
            continue;
        }
        if (section.name && section.questions > 0)
            SV_TRY(sv_evaluation_report(self, section, error));
        const sv_word name = i < count ? self->questions.items[i].words[0] : (sv_word){};
        section =
            (sv_score){.kind = SV_SCORE_SECTION, .name = name.bytes, .name_length = name.length};
    }
    return sv_evaluation_report(self, whole, error);
}

static sv_status answer_analogies(sv_evaluation *self, answers *answers, sv_error *error)
{
    SV_TRY(sv_evaluation_fold_vocab(self, error));
    SV_TRY(find_question_ids(self, answers, error));
    const bool has_other_forms = sv_vocab_size(self->folded) < self->limit;
    answers->k = has_other_forms ? MOST_MATCHES : 1;
    const sv_search search = {.size = sizeof search,
                              .k = answers->k,
                              .limit = self->limit,
                              .threads = sv_options_threads(&self->options),
                              .analogy = (int32_t)self->options.analogy};
    SV_TRY(sv_search_known(self->model, answers->asked, answers->asked_count, SV_MOST_TERMS,
                           &search, answers->matches, error));
    return report_answers(self, answers, error);
}

sv_status sv_evaluate_analogies(sv_evaluation *self, sv_error *error)
{
    const size_t count = self->questions.count;
    if (self->options.analogy_words > 0)
        self->limit = (uint32_t)sv_min(self->limit, (size_t)self->options.analogy_words);
    answers answers = {
        .expected = sv_allocate(count, sizeof *answers.expected),
        .asked = sv_allocate(count, SV_MOST_TERMS * sizeof *answers.asked),
        .matches = sv_allocate(count, MOST_MATCHES * sizeof *answers.matches),
    };
    const sv_status status = answers.expected && answers.asked && answers.matches
                                 ? answer_analogies(self, &answers, error)
                                 : sv_fail_memory(error, "the answers");
    free(answers.expected);
    free(answers.asked);
    free(answers.matches);
    return status;
}
