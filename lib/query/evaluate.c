/* Scoring a model on word pairs and on analogies. */
#include "base/error.h"
#include "query/exam.h"
#include "query/search.h"

#include <math.h>

typedef struct evaluation {
    const sv_model *model;
    sv_options options;
    sv_exam exam;
    sv_score_fn report;
    void *user;
    sv_wording wording;

    /* The words that lower-casing changes, as they then are, each with its most frequent id. */
    sv_vocab *folded;
    sv_normaliser folder;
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

static sv_status fold_vocab(evaluation *self, sv_error *error)
{
    SV_TRY(sv_vocab_create_empty(&self->folded, error));
    for (uint32_t id = 0; id < sv_vocab_size(self->model->vocab); id++) {
        sv_word word;
        sv_word folded;
        SV_TRY(sv_vocab_at(self->model->vocab, id, &word, error));
        SV_TRY(fold(self, word, &folded, error));
        if (folded.bytes != word.bytes && folded.length <= SV_MOST_WORD_BYTES)
            SV_TRY(sv_vocab_add(self->folded, folded, id, error));
    }
    return SV_OK;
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
    const uint32_t index = sv_word_table_find(&self->folded->words, *word);
    if (*id == SV_NO_WORD && index != SV_NO_WORD)
        *id = (uint32_t)self->folded->counts[index];
    return SV_OK;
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

typedef struct point {
    double x;
    double y;
} point;

static double correlate(const point *points, size_t count)
{
    point mean = {0};
    for (size_t i = 0; i < count; i++)
        mean = (point){mean.x + points[i].x, mean.y + points[i].y};
    double xx = 0;
    double xy = 0;
    double yy = 0;
    for (size_t i = 0; i < count; i++) {
        const point off = {points[i].x - mean.x / (double)count,
                           points[i].y - mean.y / (double)count};
        xx += off.x * off.x;
        xy += off.x * off.y;
        yy += off.y * off.y;
    }
    const double correlation = xy / sqrt(xx * yy);
    return isfinite(correlation) ? correlation : 0;
}

static int by_x(const void *a, const void *b)
{
    const double left = ((const point *)a)->x;
    const double right = ((const point *)b)->x;
    return (left > right) - (left < right);
}

/* Replaces each x by its rank, ties by their mean rank, and then swaps x with y. */
static void rank_and_swap(point *points, size_t count)
{
    qsort(points, count, sizeof *points, by_x);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && by_x(&points[end], &points[first]) == 0)
            end++;
        for (size_t i = first; i < end; i++)
            points[i] = (point){points[i].y, (double)(first + end) / 2};
    }
}

static sv_status read_vector(evaluation *self, sv_word word, float *vector, bool *usable,
                             sv_error *error)
{
    uint32_t id = 0;
    sv_origin origin = SV_ORIGIN_NOTHING;
    SV_TRY(find(self, &word, &id, error));
    if (id != SV_NO_WORD)
        return sv_model_read(self->model, SV_MATRIX_WORDS, id, 1, vector, error);
    if (self->options.unseen == SV_UNSEEN_NGRAMS)
        SV_TRY(sv_model_look_up(self->model, &self->wording, word, vector, &id, &origin, error));
    *usable &= origin != SV_ORIGIN_NOTHING;
    return SV_OK;
}

static sv_status score_pairs(evaluation *self, void *scratch, sv_error *error)
{
    point *points = scratch;
    sv_score score = {.kind = SV_SCORE_SIMILARITY, .questions = self->exam.count};
    for (size_t i = 0; i < self->exam.count; i++) {
        const sv_exam_item *item = &self->exam.items[i];
        float vectors[2][SV_MOST_DIM];
        bool usable = true;
        for (size_t j = 0; j < 2; j++)
            SV_TRY(read_vector(self, item->words[j], vectors[j], &usable, error));
        const float cosine = usable ? sv_cosine(&self->model->kernels, vectors[0], vectors[1],
                                                sv_model_dim(self->model))
                                    : 0;
        points[score.answered] = (point){item->score, cosine};
        score.answered += usable && isfinite(cosine);
    }
    score.pearson = correlate(points, score.answered);
    rank_and_swap(points, score.answered);
    rank_and_swap(points, score.answered);
    score.spearman = correlate(points, score.answered);
    return tell(self, score, error);
}

/* ---- Analogies ---- */

typedef struct answers {
    sv_match *matches;  /* for each question that can be asked, */
    uint32_t *asked;    /* and its three words */
    uint32_t *expected; /* for each item; SV_NO_WORD if it cannot be asked */
} answers;

static sv_status answer(evaluation *self, answers answers, sv_error *error)
{
    const sv_search search = {sizeof search, 1, (uint32_t)self->options.analogy_words,
                              sv_options_threads(&self->options), (int32_t)self->options.analogy};
    const uint32_t limit = search.limit > 0 ? search.limit : SV_NO_WORD;
    size_t count = 0;
    for (size_t i = 0; i < self->exam.count; i++) {
        sv_exam_item item = self->exam.items[i];
        uint32_t ids[4] = {0};
        bool usable = !item.is_heading;
        for (size_t j = 0; j < 4 && usable; j++) {
            SV_TRY(find(self, &item.words[j], &ids[j], error));
            usable = ids[j] < limit;
        }
        answers.expected[i] = usable ? ids[3] : SV_NO_WORD;
        memcpy(answers.asked + SV_MOST_TERMS * count, ids, SV_MOST_TERMS * sizeof *ids);
        count += usable;
    }
    return sv_search_known_analogies(self->model, answers.asked, count, &search, answers.matches,
                                     error);
}

static void count_answer(sv_score *score, uint32_t expected, const sv_match *match)
{
    score->questions++;
    score->answered += expected != SV_NO_WORD;
    score->correct += expected != SV_NO_WORD && match->id == expected;
}

static sv_status score_analogies(evaluation *self, void *scratch, sv_error *error)
{
    const size_t count = self->exam.count;
    answers answers = {scratch};
    answers.asked = (uint32_t *)(answers.matches + count);
    answers.expected = answers.asked + SV_MOST_TERMS * count;
    SV_TRY(answer(self, answers, error));

    sv_score whole = {.kind = SV_SCORE_ANALOGIES};
    sv_score section = {.kind = SV_SCORE_SECTION};
    for (size_t i = 0; i <= count; i++) {
        if (i < count && !self->exam.items[i].is_heading) {
            count_answer(&section, answers.expected[i], &answers.matches[whole.answered]);
            count_answer(&whole, answers.expected[i], &answers.matches[whole.answered]);
            continue;
        }
        if (section.name && section.questions > 0)
            SV_TRY(tell(self, section, error));
        const sv_word name = i < count ? self->exam.items[i].words[0] : (sv_word){0};
        section =
            (sv_score){.kind = SV_SCORE_SECTION, .name = name.bytes, .name_length = name.length};
    }
    return tell(self, whole, error);
}

static sv_status score_file(evaluation *self, sv_file_source *file, sv_error *error)
{
    enum {
        BYTES_PER_ITEM = sizeof(sv_match) + 4 * sizeof(uint32_t)
    }; /* which a point fits in too */
    SV_TRY(sv_exam_read(&self->exam, &file->source, file->path, self->options.encoding, error));
    void *scratch = sv_allocate(self->exam.count, BYTES_PER_ITEM);
    SV_TRY(sv_check_memory(scratch, "the answers", error));
    const sv_status status =
        (self->exam.has_analogies ? score_analogies : score_pairs)(self, scratch, error);
    free(scratch);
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
    evaluation self = {model, sv_options_or_defaults(options), .report = report, .user = user};
    const sv_status status = score_file(&self, &file, error);
    sv_exam_release(&self.exam);
    sv_wording_release(&self.wording);
    sv_vocab_destroy(self.folded);
    sv_normaliser_release(&self.folder);
    sv_file_source_close(&file);
    return status;
}
