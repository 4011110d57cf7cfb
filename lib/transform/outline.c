#include "transform/outline.h"

#include "base/error.h"
#include "formats/formats.h"

#include <inttypes.h>
#include <math.h>

/*
 * Estimates of the bytes in a file besides the rows. A bucket takes a row number and a fingerprint,
 * and a word takes an offset and its share of the hash table's slots.
 */
enum {
    BYTES_PER_BUCKET = 10,
    BYTES_PER_WORD = 8 + 16
};

typedef struct candidate {
    uint32_t row;
    uint32_t buckets;
    float worth;
} candidate;

typedef struct recipe {
    int64_t storage;
    size_t part_dim;
    size_t ngram_part_dim;
    size_t words;
    size_t rows; /* n-gram rows, which are taken from the start of the candidates */
} recipe;

typedef struct planner {
    const sv_model *source;
    const sv_options *options;
    size_t dim;
    size_t text_bytes;
    candidate *candidates; /* the n-gram rows that some word uses, by falling worth */
    size_t candidate_count;
} planner;

static bool has_word_ngrams(const sv_options *options)
{
    return options->model == SV_CLASSIFIER && options->word_ngrams > 1;
}

static sv_status count_uses(planner *planner, sv_error *error)
{
    const sv_model *source = planner->source;
    uint32_t row = 0;
    for (uint32_t id = 0; id < sv_vocab_size(source->vocab); id++) {
        sv_word word;
        SV_TRY(sv_vocab_at(source->vocab, id, &word, error));
        planner->text_bytes += word.length;
        for (sv_ngrams ngrams = sv_ngrams_of(word.bytes, word.length, &source->options);
             sv_ngrams_next(&ngrams);) {
            SV_TRY(sv_buckets_find_within(&source->buckets, sv_ngrams_bucket(&ngrams),
                                          source->input.count, &row, error));
            if (row != SV_NO_ROW)
                planner->candidates[row].worth++;
        }
    }
    for (uint32_t bucket = 0; bucket < source->options.buckets; bucket++) {
        SV_TRY(sv_buckets_find_within(&source->buckets, bucket, source->input.count, &row, error));
        if (row == SV_NO_ROW)
            continue;
        planner->candidates[row].buckets++;
        if (has_word_ngrams(&source->options)) /* Word n-grams can hash to any bucket. */
            planner->candidates[row].worth++;
    }
    return SV_OK;
}

static int by_worth(const void *left, const void *right)
{
    const candidate *a = left;
    const candidate *b = right;
    if (a->worth != b->worth)
        return a->worth > b->worth ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

/* Sorts the rows by their worth: a row's length, times the number of bags that it is in. */
static sv_status rank_rows(planner *planner, sv_error *error)
{
    const sv_model *source = planner->source;
    planner->candidates = sv_allocate(source->input.count, sizeof *planner->candidates);
    SV_TRY(sv_check_memory(planner->candidates, "the n-grams' rows", error));
    SV_TRY(count_uses(planner, error));
    for (uint32_t row = 0; row < source->input.count; row++) {
        const candidate uses = planner->candidates[row];
        float values[SV_MOST_DIM];
        if (uses.worth == 0)
            continue;
        SV_TRY(sv_model_read_ngram_row(source, row, values, error));
        const float norm = sv_norm(&source->kernels, values, source->input.dim);
        if (norm > 0)
            planner->candidates[planner->candidate_count++] =
                (candidate){.row = row, .buckets = uses.buckets, .worth = uses.worth * norm};
    }
    qsort(planner->candidates, planner->candidate_count, sizeof *planner->candidates, by_worth);
    return SV_OK;
}

static size_t chosen_or(int64_t option, size_t all)
{
    return option == SV_AUTO ? all : sv_min((size_t)option, all);
}

static double bytes_per_word(const planner *planner, recipe recipe)
{
    const sv_rows words = sv_rows_shape(0, planner->dim, recipe.storage, recipe.part_dim);
    return (double)(sv_rows_row_size(&words) + BYTES_PER_WORD) +
           (double)planner->text_bytes / sv_vocab_size(planner->source->vocab);
}

/* How many n-gram rows fit in `room` bytes. */
static size_t rows_within(const planner *planner, recipe recipe, double room)
{
    const sv_rows rows = sv_rows_shape(0, planner->dim, recipe.storage, recipe.ngram_part_dim);
    const size_t most = chosen_or(planner->options->kept_rows, planner->candidate_count);
    size_t count = 0;
    for (; count < most; count++) {
        room -= (double)(sv_rows_row_size(&rows) +
                         (size_t)BYTES_PER_BUCKET * planner->candidates[count].buckets);
        if (room < 0)
            break;
    }
    return count;
}

static double codebook_bytes(const planner *planner, recipe recipe)
{
    const sv_rows rows = sv_rows_shape(0, planner->dim, recipe.storage, recipe.part_dim);
    return (double)(sv_rows_codebook_size(&rows) * sizeof(float));
}

/*
 * Decides how many words and n-gram rows fit in the budget. Words come first, if that leaves room
 * for a fair number of rows, which is half as many. Otherwise each gets half of the room.
 */
static recipe fill_budget(const planner *planner, recipe recipe, double budget)
{
    const size_t groups = (size_t)planner->source->options.buckets / SV_GROUP_BUCKETS;
    const double ngram_overhead =
        (double)(groups * sizeof(sv_bucket_group)) + codebook_bytes(planner, recipe);
    const double per_word = bytes_per_word(planner, recipe);
    const double room = budget - codebook_bytes(planner, recipe);
    const double left = room - (double)recipe.words * per_word;
    const size_t fair_rows = sv_min(recipe.rows, recipe.words / 2);
    recipe.rows = rows_within(planner, recipe, left - ngram_overhead);
    if (left >= 0 && recipe.rows >= fair_rows)
        return recipe;
    recipe.rows = sv_min(fair_rows, rows_within(planner, recipe, room / 2 - ngram_overhead));
    recipe.words =
        (size_t)fmin(fmax((recipe.rows > 0 ? room / 2 : room) / per_word, 1), (double)recipe.words);
    return recipe;
}

/*
 * Unless the options fix the storage, takes the most precise one of those that keep the most words.
 * Half precision is taken only if it keeps every n-gram row too.
 */
static recipe fit_budget(const planner *planner, recipe asked, double budget)
{
    static const recipe STORAGES[] = {
        {.storage = SV_STORAGE_HALF},
        {.storage = SV_STORAGE_INT8},
        {.storage = SV_STORAGE_PRODUCT, .part_dim = 2, .ngram_part_dim = 4},
        {.storage = SV_STORAGE_PRODUCT, .part_dim = 4, .ngram_part_dim = 4},
    };
    if (planner->options->storage != SV_AUTO || planner->options->part_dim != SV_AUTO)
        return fill_budget(planner, asked, budget);
    recipe best = {};
    for (size_t i = 0; i < SV_COUNT_OF(STORAGES); i++) {
        recipe step = STORAGES[i];
        step.words = asked.words;
        step.rows = asked.rows;
        const recipe filled = fill_budget(planner, step, budget);
        if (filled.words > best.words &&
            (step.storage != SV_STORAGE_HALF || filled.rows == asked.rows))
            best = filled;
    }
    return best;
}

static sv_status select_rows(const planner *planner, size_t count, sv_outline *outline,
                             sv_error *error)
{
    const sv_model *source = planner->source;
    bool *kept = sv_allocate(source->input.count, sizeof *kept);
    SV_TRY(sv_check_memory(kept, "the n-grams' rows", error));
    for (size_t i = 0; i < count; i++)
        kept[planner->candidates[i].row] = true;
    sv_selection selection;
    const sv_status status = sv_buckets_select(&source->buckets, (size_t)source->options.buckets,
                                               kept, source->input.count, &selection, error);
    free(kept);
    outline->source_rows = selection.rows;
    outline->model->buckets = selection.buckets;
    return status;
}

static sv_status build_outline(const planner *planner, recipe recipe, sv_outline *outline,
                               sv_error *error)
{
    const sv_model *source = planner->source;
    sv_options options = source->options;
    options.dim = (int64_t)planner->dim;
    if (recipe.rows == 0)
        options.max_ngram = options.buckets = 0;
    sv_outline_release(outline);
    SV_TRY(sv_model_create(&options, &outline->model, error));
    sv_model *model = outline->model;
    model->tokens = source->tokens;
    model->skips_missing = source->skips_missing;
    SV_TRY(sv_vocab_copy(source->vocab, recipe.words, &model->vocab, error));
    /* A classifier keeps its labels, so that its sentence vectors can still skip them in a text. */
    if (options.model == SV_CLASSIFIER && source->labels)
        SV_TRY(sv_vocab_copy(source->labels, SIZE_MAX, &model->labels, error));
    free(model->vocab->counts);
    model->vocab->counts = nullptr;
    model->words = sv_rows_shape(recipe.words, planner->dim, recipe.storage, recipe.part_dim);
    SV_TRY(sv_rows_allocate_packed(&model->words, error));
    if (recipe.rows > 0) {
        model->input =
            sv_rows_shape(recipe.rows, planner->dim, recipe.storage, recipe.ngram_part_dim);
        SV_TRY(sv_rows_allocate_packed(&model->input, error));
        SV_TRY(select_rows(planner, recipe.rows, outline, error));
        SV_TRY(sv_fingerprints_make(&model->fingerprints, model, source->vocab, error));
    }
    return sv_native_size(model, &outline->bytes, error);
}

static sv_status plan(planner *planner, sv_outline *outline, sv_error *error)
{
    const sv_options *options = planner->options;
    const size_t part_dim = sv_chosen_part_dim(options);
    SV_TRY(rank_rows(planner, error));
    const recipe asked = {
        .storage = sv_chosen_storage(options),
        .part_dim = part_dim,
        .ngram_part_dim = part_dim,
        .words = chosen_or(options->kept_words, sv_vocab_size(planner->source->vocab)),
        .rows = chosen_or(options->kept_rows, planner->candidate_count),
    };
    if (options->budget == SV_AUTO)
        return build_outline(planner, asked, outline, error);

    /* The estimate is rough, so after a miss aim lower by the excess and another 1%. */
    int64_t aim = options->budget;
    while (true) {
        const recipe recipe = fit_budget(planner, asked, (double)aim);
        SV_TRY(build_outline(planner, recipe, outline, error));
        if (outline->bytes <= (uint64_t)options->budget)
            return SV_OK;
        if (recipe.words == 1 && recipe.rows == 0)
            return sv_fail(error, SV_ERROR_OPTION,
                           "option size is %" PRId64 " bytes, and even one word takes %" PRIu64,
                           options->budget, outline->bytes);
        aim -= llabs(aim) / 100 + (int64_t)outline->bytes - options->budget;
    }
}

sv_status sv_outline_make(sv_outline *outline, const sv_model *source, const sv_options *options,
                          sv_error *error)
{
    /* Any of these four options asks for word vectors alone, even from a classifier. */
    if (sv_model_can_classify(source) && options->reduced_dim == SV_AUTO &&
        options->kept_words == SV_AUTO && options->kept_rows == SV_AUTO &&
        options->budget == SV_AUTO)
        return sv_outline_make_classifier(outline, source, options, error);
    if (options->cutoff > 0 || options->quantises_output)
        return sv_fail(error, SV_ERROR_OPTION,
                       "options cutoff and qout are for a classifier, without pca, keepWords, "
                       "keepNgrams or size");
    if (options->reduced_dim > source->options.dim)
        return sv_fail(error, SV_ERROR_OPTION,
                       "option pca is %" PRId64 ", above the model's dimension of %" PRId64,
                       options->reduced_dim, source->options.dim);
    planner planner = {.source = source,
                       .options = options,
                       .dim = chosen_or(options->reduced_dim, sv_model_dim(source))};
    const sv_status status = plan(&planner, outline, error);
    free(planner.candidates);
    return status;
}

void sv_outline_release(sv_outline *outline)
{
    sv_model_destroy(outline->model);
    free(outline->source_rows);
    *outline = (sv_outline){};
}
