#include "train/plan.h"

#include "base/error.h"
#include "base/memory.h"
#include "model/rows.h"

#include <inttypes.h>
#include <math.h>

double sv_knob(const char *name, double fallback)
{
    return getenv(name) ? atof(getenv(name)) : fallback;
}

static double default_rate(const sv_options *options)
{
    const bool subwords = sv_options_have_subwords(options);
    if (options->rule == SV_RULE_TEXTBOOK) {
        if (options->model == SV_CBOW)
            return subwords ? 0.05 : 0.2;
        return subwords ? 0.01 : 0.05;
    }
    return options->model == SV_CBOW && subwords ? 0.15 : 0.05;
}

static sv_status settle_choice(int64_t *choice, bool exact, int64_t usual, int64_t for_exact,
                               const char *name, sv_error *error)
{
    if (*choice == SV_AUTO)
        *choice = exact ? for_exact : usual;
    if (exact && *choice != for_exact)
        return sv_fail(error, SV_ERROR_OPTION, "option exact contradicts option %s", name);
    return SV_OK;
}

sv_status sv_plan_settle_options(sv_options *options, sv_error *error)
{
    if (options->max_ngram > 0 && options->min_ngram > options->max_ngram)
        return sv_fail(error, SV_ERROR_OPTION,
                       "option minn (%" PRId64 ") is above option maxn (%" PRId64 ")",
                       options->min_ngram, options->max_ngram);
    if (options->max_ngram > 0 && options->buckets == 0)
        return sv_fail(error, SV_ERROR_OPTION,
                       "option bucket is 0, which leaves no room for n-grams: set maxn to 0 too");
    SV_TRY(settle_choice(&options->rule, options->exact, SV_RULE_FASTTEXT, SV_RULE_TEXTBOOK, "rule",
                         error));
    SV_TRY(settle_choice(&options->schedule, options->exact, SV_SCHEDULE_TILED, SV_SCHEDULE_SINGLE,
                         "schedule", error));
    if (options->max_ngram == 0)
        options->buckets = 0;
    if (options->learning_rate == SV_AUTO)
        options->learning_rate = default_rate(options);
    if (options->negative_power == SV_AUTO)
        options->negative_power = sv_options_have_subwords(options) ? 0.5 : 0.75;
    return SV_OK;
}

static size_t clamp(double value, size_t lowest, size_t highest)
{
    return (size_t)fmin(fmax(value, (double)lowest), (double)highest);
}

static void plan_negatives(sv_plan *plan, const sv_options *options)
{
    const double wanted = (double)options->negatives * plan->predictions;
    plan->negatives = plan->fresh_negatives = (size_t)options->negatives;
    if (plan->tiled) {
        plan->negatives = clamp(sv_knob("K", 5 + 3 * sqrt(wanted)), 1, 256);
        plan->fresh_negatives =
            clamp(sv_knob("A", 6) * (double)plan->height / SV_QUAD, 1, plan->negatives);
        plan->step_limit = sv_knob("CLIP", INFINITY);
    }
    plan->negative_weight = (float)options->negatives / (float)plan->negatives;
}

static void plan_softmax(sv_plan *plan, uint32_t word_count, double top_share)
{
    enum { TALLEST = 64, MOST_SCORES = 8 << 20 };
    if (!plan->tiled)
        return;
    /* Every example in a batch pushes on every output row, and none sees the others' pushes. */
    const double stable = sv_knob("SMB", 0.25) / (plan->rate * plan->predictions * top_share);
    plan->height = clamp(fmin(stable, (double)MOST_SCORES / word_count), SV_QUAD, TALLEST) /
                   SV_QUAD * SV_QUAD;
}

sv_plan sv_plan_make(const sv_options *options, const sv_kernels *kernels, uint64_t corpus_length,
                     uint32_t word_count, double top_share)
{
    const bool tiled = options->schedule == SV_SCHEDULE_TILED;
    sv_plan plan = {
        .cbow = options->model == SV_CBOW,
        .textbook = options->rule == SV_RULE_TEXTBOOK,
        .tiled = tiled,
        .subwords = sv_options_have_subwords(options),
        .window = (size_t)options->window,
        .width = sv_round_up((size_t)options->dim, kernels->lanes),
        .stride = sv_padded_stride((size_t)options->dim),
        .rate = (float)options->learning_rate,
        .height = tiled ? sv_knob("T", kernels->tile_height) : SV_QUAD,
        .step_limit = INFINITY,
        .predictions = options->model == SV_CBOW ? 1 : (float)options->window + 1,
    };
    double outputs_per_word = word_count;
    if (options->loss == SV_LOSS_SOFTMAX) {
        plan_softmax(&plan, word_count, top_share);
    } else {
        plan_negatives(&plan, options);
        outputs_per_word = (double)(plan.negatives + 2 * plan.window);
    }

    /* Short enough that progress and cancelling stay prompt, however costly a word is. */
    plan.range_length = clamp(2e9 / (outputs_per_word * (double)plan.width), 512, sv_knob("RANGE", 8192));
    plan.range_count = sv_divide_up(corpus_length, plan.range_length);
    plan.range_length = sv_divide_up(corpus_length, plan.range_count);
    plan.threads = (uint32_t)sv_min(sv_options_threads(options), plan.range_count);
    return plan;
}

size_t sv_plan_passes(const sv_plan *plan, float rate)
{
    return plan->tiled ? clamp(ceil(rate * plan->predictions / sv_knob("PASS", 0.75)), 1, 64) : 1;
}

float sv_plan_settling(const sv_plan *plan, double uses)
{
    return (float)-expm1(-uses * plan->rate * plan->predictions);
}
