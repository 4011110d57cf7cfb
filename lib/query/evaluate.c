/* Scoring a model on word pairs and on analogies. */
#include "base/error.h"
#include "query/correlation.h"
#include "query/questions.h"
#include "query/search.h"

#include <math.h>

typedef struct evaluation {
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
} evaluation;

static sv_status fold(evaluation *self, sv_word word, sv_word *folded, sv_error *error)
{
    const sv_text_rules rules = {.unicode = true, .lowercase = true};
    *folded = word;
    if (sv_text_is_plain(rules, word))
        return SV_OK;
    SV_TRY(sv_check_memory(sv_normalise(&self->folder, rules, word, false), "a word", error));
    *folded = sv_buffer_word(&self->folder.text);
    return SV_OK;
}

static sv_status fold_id(evaluation *self, uint32_t id, sv_word *folded, sv_error *error)
{
    SV_TRY(sv_vocab_at(self->model->vocab, id, folded, error));
    return fold(self, *folded, folded, error);
}

static sv_status fold_vocab(evaluation *self, sv_error *error)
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

static uint32_t find_folded(const evaluation *self, sv_word folded)
{
    const uint32_t index = sv_word_table_find(&self->folded->words, folded);
    return index == SV_NO_WORD ? SV_NO_WORD : (uint32_t)self->folded->counts[index];
}

/* Files and models differ in their use of case, so a word that is not there is tried in any. */
static sv_status find(evaluation *self, sv_word *word, uint32_t *id, sv_error *error)
{
    SV_TRY(sv_vocab_find(self->model->vocab, word->bytes, word->length, id, error));
    if (*id != SV_NO_WORD)
        return SV_OK;
    if (!self->folded)
        SV_TRY(fold_vocab(self, error));
    SV_TRY(fold(self, *word, word, error));
    SV_TRY(sv_vocab_find(self->model->vocab, word->bytes, word->length, id, error));
    *id = *id == SV_NO_WORD ? find_folded(self, *word) : *id;
    return SV_OK;
}

static void note_missing(evaluation *self, sv_word word)
{
    if (!self->first_missing.bytes)
        self->first_missing = word;
}

static sv_status fail_unanswered(const evaluation *self, sv_error *error)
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

static sv_status tell(const evaluation *self, sv_score score, sv_error *error)
{
    score.size = sizeof score;
    score.name = score.name ? score.name : "";
    const int32_t result = self->report(self->user, &score);
    return result == 0
               ? SV_OK
               : sv_fail(error, SV_ERROR_CALLBACK, "the score callback returned %d", result);
}

/* ---- Word pairs ---- */

/* Without n-grams only spelling is left, and the words of a scored pair are not misspelt. */
static sv_status read_unseen(evaluation *self, sv_word word, float *vector, sv_origin *origin,
                             sv_error *error)
{
    sv_model view = *self->model;
    if (!sv_options_have_subwords(&view.options) && self->options.spelling != SV_SPELLING_TOLERANT)
        view.options.spelling = SV_SPELLING_STRICT;
    return sv_model_look_up(&view, &self->wording, word, vector, &(uint32_t){}, origin, error);
}

static sv_status read_vector(evaluation *self, sv_word given, float *vector, bool *usable,
                             sv_error *error)
{
    uint32_t id = 0;
    sv_origin origin = SV_ORIGIN_NOTHING;
    sv_word word = given;
    SV_TRY(find(self, &word, &id, error));
    if (id == SV_NO_WORD && self->questions.are_tagged) {
        word = (sv_word){given.bytes, given.length - SV_TAG_LENGTH};
        SV_TRY(find(self, &word, &id, error));
    }
    if (id != SV_NO_WORD)
        return sv_model_read(self->model, SV_MATRIX_WORDS, id, 1, vector, error);
    if (self->options.unseen == SV_UNSEEN_NGRAMS)
        SV_TRY(read_unseen(self, word, vector, &origin, error));
    if (origin == SV_ORIGIN_NOTHING) {
        note_missing(self, given);
        *usable = false;
    }
    return SV_OK;
}

static sv_status correlate_pairs(evaluation *self, sv_point *points, sv_error *error)
{
    sv_score score = {.kind = SV_SCORE_SIMILARITY, .questions = self->questions.count};
    for (size_t i = 0; i < self->questions.count; i++) {
        const sv_question_item *item = &self->questions.items[i];
        float vectors[2][SV_MOST_DIM];
        bool usable = true;
        for (size_t j = 0; j < 2; j++)
            SV_TRY(read_vector(self, item->words[j], vectors[j], &usable, error));
        const float cosine = usable ? sv_cosine(&self->model->kernels, vectors[0], vectors[1],
                                                sv_model_dim(self->model))
                                    : 0;
        points[score.answered] = (sv_point){.x = item->score, .y = cosine};
        score.answered += usable && isfinite(cosine);
    }
    if (score.answered == 0)
        return fail_unanswered(self, error);
    score.pearson = sv_pearson(points, score.answered);
    score.spearman = sv_spearman(points, score.answered);
    return tell(self, score, error);
}

static sv_status score_pairs(evaluation *self, sv_error *error)
{
    sv_point *points = sv_allocate(self->questions.count, sizeof *points);
    SV_TRY(sv_check_memory(points, "the answers", error));
    const sv_status status = correlate_pairs(self, points, error);
    free(points);
    return status;
}

/*
 * ---- Analogies ----
 *
 * Case is ignored as gensim ignores it. Each word of a question stands for its most frequent form.
 * The answer is the best of five matches that is no form of those words, and any form is right.
 */

enum {
    MOST_MATCHES = 5
};

typedef struct answers {
    uint32_t *expected; /* for each item; SV_NO_WORD if it cannot be asked */
    uint32_t *asked;    /* three words for each that can */
    size_t asked_count;
    sv_match *matches; /* `k` for each that can */
    uint32_t k;
} answers;

/* Replaces an id by that of the word's most frequent form within the limit, or by SV_NO_WORD. */
static sv_status take_main_form(evaluation *self, uint32_t *id, sv_error *error)
{
    sv_word folded;
    if (*id == SV_NO_WORD)
        return SV_OK;
    SV_TRY(fold_id(self, *id, &folded, error));
    *id = find_folded(self, folded);
    return SV_OK;
}

static sv_status pose_analogies(evaluation *self, answers *answers, sv_error *error)
{
    for (size_t i = 0; i < self->questions.count; i++) {
        const sv_question_item *item = &self->questions.items[i];
        uint32_t ids[4] = {};
        bool usable = !item->is_heading;
        for (size_t j = 0; j < SV_COUNT_OF(ids) && usable; j++) {
            SV_TRY(find(self, &(sv_word){item->words[j].bytes, item->words[j].length}, &ids[j],
                        error));
            SV_TRY(take_main_form(self, &ids[j], error));
            usable = ids[j] != SV_NO_WORD;
            if (!usable)
                note_missing(self, item->words[j]);
        }
        answers->expected[i] = usable ? ids[3] : SV_NO_WORD;
        memcpy(answers->asked + SV_MOST_TERMS * answers->asked_count, ids,
               SV_MOST_TERMS * sizeof *ids);
        answers->asked_count += usable;
    }
    return answers->asked_count > 0 ? SV_OK : fail_unanswered(self, error);
}

static sv_status read_answer(evaluation *self, const answers *answers, size_t question,
                             uint32_t *id, sv_error *error)
{
    const uint32_t *asked = answers->asked + SV_MOST_TERMS * question;
    for (size_t i = 0; i < answers->k; i++) {
        *id = answers->matches[question * answers->k + i].id;
        SV_TRY(take_main_form(self, id, error));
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

static sv_status mark_analogies(evaluation *self, const answers *answers, sv_error *error)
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
            SV_TRY(tell(self, section, error));
        const sv_word name = i < count ? self->questions.items[i].words[0] : (sv_word){};
        section =
            (sv_score){.kind = SV_SCORE_SECTION, .name = name.bytes, .name_length = name.length};
    }
    return tell(self, whole, error);
}

static sv_status answer_analogies(evaluation *self, answers *answers, sv_error *error)
{
    SV_TRY(fold_vocab(self, error));
    SV_TRY(pose_analogies(self, answers, error));
    const bool has_other_forms = sv_vocab_size(self->folded) < self->limit;
    answers->k = has_other_forms ? MOST_MATCHES : 1;
    const sv_search search = {.size = sizeof search,
                              .k = answers->k,
                              .limit = self->limit,
                              .threads = sv_options_threads(&self->options),
                              .analogy = (int32_t)self->options.analogy};
    SV_TRY(sv_search_known(self->model, answers->asked, answers->asked_count, SV_MOST_TERMS,
                           &search, answers->matches, error));
    return mark_analogies(self, answers, error);
}

static sv_status score_analogies(evaluation *self, sv_error *error)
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

static sv_status score_file(evaluation *self, sv_file_source *file, sv_error *error)
{
    SV_TRY(sv_questions_read(&self->questions, &file->source, file->path, &self->options, error));
    const sv_status status =
        self->questions.are_analogies ? score_analogies(self, error) : score_pairs(self, error);
    if (status == SV_ERROR_NOT_FOUND)
        sv_error_locate(error, "%s", file->path);
    return status;
}

sv_status sv_model_evaluate(const sv_model *model, const char *path, const sv_options *options,
                            sv_score_fn report, void *user, sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE(path, error);
    SV_REQUIRE(report, error);
    sv_file_source file;
    SV_TRY(sv_file_source_open(&file, path, error));
    evaluation self = {.model = model,
                       .options = sv_options_or_defaults(options),
                       .report = report,
                       .user = user,
                       .limit = sv_vocab_size(model->vocab)};
    const sv_status status = score_file(&self, &file, error);
    sv_questions_release(&self.questions);
    sv_wording_release(&self.wording);
    sv_vocab_destroy(self.folded);
    sv_normaliser_release(&self.folder);
    sv_file_source_close(&file);
    return status;
}
