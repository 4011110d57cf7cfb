/*
 * Autotuning: a local search among the options that matter most to a classifier.
 *
 * The first trial is cheap, so that there is soon a model. Each later one makes a move from the
 * best so far. The moves are tried in the order in which they usually help, and one that helps is
 * made again. When no single move helps, several are made at once, at random. A trial that could
 * not end in time is given up as soon as that shows.
 */
#include "base/error.h"
#include "base/random.h"
#include "base/system.h"
#include "model/model.h"
#include "tune/job.h"
#include "tune/metric.h"

#include <math.h>
#include <sys/stat.h>

typedef struct recipe {
    double epochs;
    double rate;
    double word_ngrams;
    double dim;
    double max_ngram;
    double part_dim; /* only with a limit on the size */
} recipe;

static const recipe FIRST = {.epochs = 10, .rate = 0.5, .word_ngrams = 2, .dim = 32, .part_dim = 2};

/*
 * A move multiplies each setting by a factor, except that it adds to the two n-gram settings. A
 * zero leaves the setting alone.
 */
static const recipe MOVES[] = {
    {.epochs = 2.5},  {.rate = 2},       {.dim = 2},         {.word_ngrams = -1},
    {.max_ngram = 5}, {.rate = 0.4},     {.word_ngrams = 1}, {.epochs = 0.5},
    {.dim = 0.5},     {.max_ngram = -5}, {.part_dim = 2},    {.part_dim = 0.5},
};

constexpr size_t MOST_TRIALS = 1000;

typedef struct search {
    const sv_corpus *corpus;
    const sv_model *parent;
    const char *validation;
    sv_options options; /* Tuning leaves alone any option that the caller gave. */
    sv_metric metric;

    sv_progress_fn progress;
    void *user;
    double start_time;
    double deadline; /* for a trial's work, which leaves time to score it */
    bool is_cancelled;

    recipe tried[MOST_TRIALS];
    size_t trials;
    sv_model *best;
    recipe best_recipe;
    double best_score;
} search;

/* ---- Recipes ---- */

static double clamp(double value, double lowest, double highest)
{
    return fmin(fmax(value, lowest), highest);
}

static double scale_within(double value, double factor, double lowest, double highest)
{
    return clamp(factor > 0 ? value * factor : value, lowest, highest);
}

static recipe make_move(const search *self, recipe from, recipe move)
{
    const bool *fixed = self->options.given;
    const bool has_ngrams_fixed = fixed[SV_OPTION_AT_min_ngram] || fixed[SV_OPTION_AT_max_ngram];
    recipe to = from;
    if (!fixed[SV_OPTION_AT_epochs])
        to.epochs = round(scale_within(from.epochs, move.epochs, 1, 250));
    if (!fixed[SV_OPTION_AT_learning_rate])
        to.rate = scale_within(from.rate, move.rate, 0.01, 5);
    if (!fixed[SV_OPTION_AT_word_ngrams] && self->options.buckets > 0)
        to.word_ngrams = clamp(from.word_ngrams + move.word_ngrams, 1, 5);
    if (!fixed[SV_OPTION_AT_dim])
        to.dim = scale_within(from.dim, move.dim, 4, 512);
    if (!has_ngrams_fixed && self->options.buckets > 0)
        to.max_ngram = clamp(from.max_ngram + move.max_ngram, 0, 5);
    if (!fixed[SV_OPTION_AT_part_dim] && self->options.tuning_budget != SV_AUTO)
        to.part_dim = scale_within(from.part_dim, move.part_dim, 1, 16);
    return to;
}

static bool is_same(recipe a, recipe b)
{
    return a.epochs == b.epochs && a.rate == b.rate && a.word_ngrams == b.word_ngrams &&
           a.dim == b.dim && a.max_ngram == b.max_ngram && a.part_dim == b.part_dim;
}

static sv_options options_for(const search *self, recipe recipe)
{
    sv_options options = self->options;
    const bool *fixed = self->options.given;
    if (!fixed[SV_OPTION_AT_epochs])
        options.epochs = (int64_t)recipe.epochs;
    if (!fixed[SV_OPTION_AT_learning_rate])
        options.learning_rate = recipe.rate;
    if (!fixed[SV_OPTION_AT_word_ngrams] && options.buckets > 0)
        options.word_ngrams = (int64_t)recipe.word_ngrams;
    if (!fixed[SV_OPTION_AT_dim])
        options.dim = (int64_t)recipe.dim;
    if (!fixed[SV_OPTION_AT_part_dim])
        options.part_dim = (int64_t)recipe.part_dim;
    if (recipe.max_ngram > 0) {
        options.min_ngram = 3;
        options.max_ngram = (int64_t)recipe.max_ngram;
    }
    return options;
}

/* ---- A trial ---- */

/* Passes on the progress of the whole search, and cancels a trial that cannot finish in time. */
static int32_t check_deadline(void *user, const sv_progress *run)
{
    search *self = user;
    const double now = sv_seconds();
    sv_progress whole = *run;
    whole.fraction = fmin((now - self->start_time) / self->options.tuning_seconds, 1);
    whole.seconds_left = (1 - whole.fraction) * self->options.tuning_seconds;
    self->is_cancelled = self->progress && self->progress(self->user, &whole) != 0;
    return self->is_cancelled || (run->fraction < 1 && now + run->seconds_left > self->deadline);
}

/* In an .ftz, a word has a NUL, a count and a type after its text. A bucket has two integers. */
constexpr double WORD_ENTRY_BYTES = 10;
constexpr double BUCKET_ENTRY_BYTES = 8;

/*
 * The rows that fit in an .ftz of the size allowed. Beside its codes and its norm, a row takes an
 * entry in the dictionary or in the list of buckets, for which `entry_bytes` is the guess.
 */
static int64_t rows_that_fit(const sv_model *model, const sv_options *options, double entry_bytes)
{
    constexpr double file_header_bytes = 160;
    constexpr double quantiser_header_bytes = 32;
    const double dim = sv_model_dim(model);
    const double labels = sv_vocab_size(model->labels);
    const double quantiser =
        quantiser_header_bytes + (dim + 1) * (double)(SV_CENTROIDS * sizeof(float));
    const double output = options->quantises_output ? quantiser + labels * (ceil(dim / 2) + 1)
                                                    : labels * dim * sizeof(float);
    const double fixed = file_header_bytes + quantiser + output +
                         (double)model->labels->words.text.length + WORD_ENTRY_BYTES * labels;
    const double row = ceil(dim / (double)options->part_dim) + 1 + entry_bytes;
    return (int64_t)fmin(((double)options->tuning_budget - fixed) / row, INT32_MAX);
}

static double mean_entry_bytes(const sv_model *pruned)
{
    const double words = sv_vocab_size(pruned->vocab);
    const double text = (double)pruned->vocab->words.text.length;
    return (text + WORD_ENTRY_BYTES * words +
            BUCKET_ENTRY_BYTES * (double)pruned->buckets.used_count) /
           (double)pruned->input.count;
}

/*
 * Which rows are kept decides what their entries take, so the cutoff is lowered until they fit. It
 * is 0 if none do.
 */
static sv_status choose_cutoff(const sv_model *model, sv_options *options, sv_error *error)
{
    sv_options trial = *options;
    trial.storage = SV_STORAGE_FLOAT;
    for (int64_t fit = rows_that_fit(model, options, BUCKET_ENTRY_BYTES); fit > 0;) {
        sv_model *pruned = nullptr;
        trial.cutoff = options->cutoff = fit;
        SV_TRY(sv_model_shrink(model, &trial, nullptr, nullptr, &pruned, nullptr, error));
        const int64_t kept = (int64_t)pruned->input.count;
        fit = rows_that_fit(model, options, mean_entry_bytes(pruned));
        sv_model_destroy(pruned);
        if (kept <= fit)
            return SV_OK;
    }
    options->cutoff = 0;
    return SV_OK;
}

/* Leaves no model if it cannot be made to fit. */
static sv_status fit_size(search *self, sv_options options, sv_model **model, sv_error *error)
{
    /* Quantised output rows need a codebook, which pays off only if the rows far outnumber it. */
    options.quantises_output |= sv_vocab_size((*model)->labels) > 2 * SV_CENTROIDS;
    sv_model *whole = *model;
    *model = nullptr;
    sv_status status = choose_cutoff(whole, &options, error);
    if (status == SV_OK && options.cutoff > 0)
        status =
            sv_model_quantize(whole, self->corpus, &options, check_deadline, self, model, error);
    sv_model_destroy(whole);
    return status;
}

static sv_status train_and_score(search *self, recipe recipe, sv_model **model, double *score,
                                 sv_error *error)
{
    const sv_options options = options_for(self, recipe);
    SV_TRY(
        sv_train_whole(self->corpus, self->parent, &options, check_deadline, self, model, error));
    if (options.tuning_budget != SV_AUTO)
        SV_TRY(fit_size(self, options, model, error));
    if (!*model)
        return SV_OK;
    const double start = sv_seconds();
    SV_TRY(sv_metric_measure(&self->metric, *model, self->validation, &options, score, error));
    self->deadline = self->start_time + options.tuning_seconds - (sv_seconds() - start);
    return SV_OK;
}

static bool has_time(const search *self)
{
    return self->trials < MOST_TRIALS && sv_seconds() < self->deadline;
}

/* A recipe that was tried before, runs out of time, diverges or cannot fit is just no better. */
static sv_status try_recipe(search *self, recipe recipe, bool *is_better, sv_error *error)
{
    *is_better = false;
    for (size_t i = 0; i < self->trials; i++)
        if (is_same(recipe, self->tried[i]))
            return SV_OK;
    self->tried[self->trials++] = recipe;
    sv_model *model = nullptr;
    double score = 0;
    sv_error cause = {.size = sizeof cause};
    const sv_status status = train_and_score(self, recipe, &model, &score, &cause);
    *is_better = status == SV_OK && model && (!self->best || score > self->best_score);
    sv_model_destroy(*is_better ? self->best : model);
    if (*is_better) {
        self->best = model;
        self->best_recipe = recipe;
        self->best_score = score;
    }
    if (self->is_cancelled)
        return sv_fail(error, SV_ERROR_CANCELLED, "autotuning was cancelled");
    const bool may_go_on =
        status == SV_OK || status == SV_ERROR_CANCELLED || status == SV_ERROR_DIVERGED;
    return may_go_on ? SV_OK : sv_fail(error, status, "%s", cause.message);
}

/* ---- The search ---- */

static sv_status find_first_model(search *self, sv_error *error)
{
    static const recipe CHEAPER = {.epochs = 0.4, .rate = 0.7, .dim = 0.5};
    recipe next = FIRST;
    bool found = false;
    for (int attempt = 0; attempt < 4 && !found && has_time(self); attempt++) {
        SV_TRY(try_recipe(self, next, &found, error));
        next = make_move(self, next, CHEAPER);
    }
    if (!found)
        return sv_fail(error, SV_ERROR_OPTION,
                       "no classifier could be trained within option autotune-duration%s",
                       self->options.tuning_budget == SV_AUTO ? ""
                                                              : " and option autotune-modelsize");
    return SV_OK;
}

static sv_status climb_hill(search *self, sv_error *error)
{
    for (size_t move = 0, failures = 0; failures < SV_COUNT_OF(MOVES) && has_time(self);) {
        bool is_better = false;
        SV_TRY(
            try_recipe(self, make_move(self, self->best_recipe, MOVES[move]), &is_better, error));
        failures = is_better ? 0 : failures + 1;
        if (!is_better)
            move = (move + 1) % SV_COUNT_OF(MOVES);
    }
    return SV_OK;
}

static sv_status run(search *self, sv_error *error)
{
    SV_TRY(find_first_model(self, error));
    SV_TRY(climb_hill(self, error));
    sv_random random = {(uint64_t)self->options.seed};
    for (size_t jump = 0; jump < MOST_TRIALS && has_time(self); jump++) {
        recipe next = self->best_recipe;
        for (int i = 0; i < 3; i++)
            next = make_move(self, next, MOVES[sv_random_below(&random, SV_COUNT_OF(MOVES))]);
        SV_TRY(try_recipe(self, next, &(bool){}, error));
    }
    return SV_OK;
}

static sv_status prepare(search *self, sv_error *error)
{
    struct stat kind;
    if (stat(self->validation, &kind) != 0)
        return sv_fail_system(error, "open", self->validation);
    if (!S_ISREG(kind.st_mode) && !S_ISDIR(kind.st_mode))
        return sv_fail(error, SV_ERROR_ARGUMENT,
                       "%s is read for each trial, so it cannot be a pipe", self->validation);
    if (self->options.tuning_k == 0)
        return sv_fail(error, SV_ERROR_OPTION, "option autotune-predictions cannot be 0");
    SV_TRY(sv_options_set(&self->options, "model", "supervised", error));
    if (self->parent)
        SV_TRY(sv_options_inherit(&self->options, &self->parent->options, error));
    self->start_time = sv_seconds();
    self->deadline = self->start_time + self->options.tuning_seconds;
    return sv_metric_parse(&self->metric, self->options.tuning_metric, error);
}

sv_status sv_corpus_autotune(const sv_corpus *corpus, const sv_model *parent,
                             const char *validation, const sv_options *options,
                             sv_progress_fn progress, void *user, sv_model **model, double *score,
                             sv_error *error)
{
    SV_REQUIRE(model, error);
    *model = nullptr;
    SV_REQUIRE(corpus, error);
    SV_REQUIRE(validation, error);
    search *self = sv_allocate(1, sizeof *self);
    SV_TRY(sv_check_memory(self, "autotuning", error));
    self->corpus = corpus;
    self->parent = parent;
    self->validation = validation;
    self->options = sv_options_or_defaults(options);
    self->progress = progress;
    self->user = user;
    sv_status status = prepare(self, error);
    if (status == SV_OK)
        status = run(self, error);
    *model = self->best;
    if (score)
        *score = self->best_score;
    free(self);
    return sv_model_keep_if_whole(status, model);
}
