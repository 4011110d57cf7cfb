#include "train/plan.h"

#include "base/error.h"
#include "base/memory.h"
#include "model/rows.h"

#include <inttypes.h>
#include <math.h>

/* N-grams learn slowly, and a short run would leave them behind. Fitted by measurement. */
static double boost_for_short_run(const sv_options *options, const sv_corpus *corpus)
{
    const double words = (double)sv_corpus_total_tokens(corpus) * (double)options->epochs;
    return fmin(fmax(pow(40e6 / (words + 1), 0.17), 1), 1.4);
}

static double default_rate(const sv_options *options, const sv_corpus *corpus, bool from_nothing)
{
    const bool subwords = sv_options_have_subwords(options);
    if (options->rule == SV_RULE_TEXTBOOK) {
        if (options->model == SV_CBOW)
            return subwords ? 0.05 : 0.2;
        return subwords ? 0.01 : 0.05;
    }
    if (options->loss == SV_LOSS_TREE && options->model == SV_CBOW)
        return subwords ? 0.07 : 0.035;
    if (!subwords)
        return 0.05;
    if (options->model == SV_CBOW)
        return 0.15;
    const double usual = corpus->is_shared ? 0.065 : 0.055; /* Merging holds back some of a step. */
    return round(1000 * usual * (from_nothing ? boost_for_short_run(options, corpus) : 1)) / 1000;
}

static sv_status settle_choice(int64_t *choice, bool exact, int64_t usual, int64_t for_exact,
                               const char *name, sv_error *error)
{
    if (*choice == SV_AUTO)
        *choice = exact ? for_exact : usual;
    if (exact && *choice != for_exact)
        return sv_fail(error, SV_ERROR_OPTION,
                       "option exact contradicts option %s, as set or inherited", name);
    return SV_OK;
}

sv_status sv_plan_settle_options(sv_options *options, const sv_corpus *corpus, bool from_nothing,
                                 sv_error *error)
{
    if (options->model == SV_CLASSIFIER || options->loss == SV_LOSS_ONE_VS_ALL)
        return sv_fail(error, SV_ERROR_UNSUPPORTED,
                       "option %s is for classification, which is not offered",
                       options->model == SV_CLASSIFIER ? "model supervised" : "loss ova");
    if (options->loss == SV_LOSS_SAMPLED && options->negatives == 0)
        return sv_fail(error, SV_ERROR_OPTION,
                       "option neg is 0, which leaves negative sampling nothing to learn from");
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
        options->learning_rate = default_rate(options, corpus, from_nothing);
    if (options->negative_power == SV_AUTO)
        options->negative_power = sv_options_have_subwords(options) ? 0.625 : 0.75;
    return SV_OK;
}

static size_t clamp(double value, size_t lowest, size_t highest)
{
    return (size_t)fmin(fmax(value, (double)lowest), (double)highest);
}

static void plan_negatives(sv_plan *plan, const sv_options *options)
{
    /* Reusing a negative saves a fetch, which counts for less beside a wide row's arithmetic. */
    const size_t uses_of_a_negative = plan->cbow && !plan->subwords && options->dim >= 200 ? 2 : 3;
    plan->negatives = plan->fresh_negatives = (size_t)options->negatives;
    if (plan->tiled) {
        /* Fitted by measurement: with fewer, the noise in the steps costs syntactic analogies. */
        const double wanted = (double)options->negatives * plan->predictions;
        const size_t for_a_quad = clamp(2.7 + 0.85 * sqrt(wanted), 1, 64);
        plan->fresh_negatives = for_a_quad * plan->height / SV_QUAD;
        plan->negatives = sv_round_up(uses_of_a_negative * for_a_quad, plan->fresh_negatives);
    }
    plan->negative_weight = (float)options->negatives / (float)plan->negatives;
}

static void plan_softmax(sv_plan *plan, uint32_t word_count, double top_share)
{
    enum {
        TALLEST = 64,
        MOST_SCORES = 8 << 20
    };
    if (!plan->tiled)
        return;
    /* Every example in a batch pushes on every output row, and none sees the others' pushes. */
    const double stable = 0.25 / (plan->rate * plan->predictions * top_share);
    plan->height =
        clamp(fmin(stable, (double)MOST_SCORES / word_count), SV_QUAD, TALLEST) / SV_QUAD * SV_QUAD;
}

/* The more frequent the top word, the more often it stands several times in one tile. */
static float strain_of(const sv_plan *plan, double top_share)
{
    const double height = (double)plan->height;
    const double window = (double)plan->window;
    const double in_a_window = plan->cbow ? fmin(height, window + 1) : plan->predictions;
    const double as_a_negative = plan->negative_weight * plan->predictions * height;
    return (float)fmax(in_a_window * (1 + (height + window) * top_share),
                       as_a_negative * (1 + (double)plan->negatives * top_share));
}

static void plan_ranges(sv_plan *plan, const sv_options *options, uint64_t corpus_length,
                        size_t outputs_per_word)
{
    enum {
        SHORTEST = 1024,
        LONGEST = 8192,
        WANTED = 2048,
        LEAST_FOR_A_THREAD = 32
    };
    /* Short enough that progress and cancelling stay prompt, however costly a word is. */
    const double prompt = 2e9 / (double)(outputs_per_word * plan->width);
    const double plentiful = (double)corpus_length * (double)options->epochs / WANTED;
    plan->range_count =
        sv_max(1, sv_divide_up(corpus_length, clamp(fmin(prompt, plentiful), SHORTEST, LONGEST)));
    plan->range_length = sv_divide_up(corpus_length, plan->range_count);

    /* With few ranges each, threads would end on the high rates that were meant for the start. */
    const size_t useful = plan->range_count * (size_t)options->epochs / LEAST_FOR_A_THREAD;
    plan->threads =
        (uint32_t)sv_min(sv_options_threads(options), sv_max(1, sv_min(useful, plan->range_count)));
}

static void plan_steps(sv_plan *plan, const sv_options *options, const sv_corpus *corpus)
{
    enum {
        MOST_RANGES_EACH = 4,
        WANTED_ROUNDS = 256
    };
    const uint64_t all_codes = sv_corpus_total_tokens(corpus) + sv_corpus_total_sentences(corpus);
    plan->range_share = (float)plan->range_length / (float)all_codes;
    if (options->deterministic && plan->threads > 1)
        plan->copies = plan->threads;
    else
        plan->copies = corpus->is_shared;
    const double ranges = (double)plan->range_count * (double)options->epochs;
    const size_t ranges_each = clamp(ranges / plan->threads / WANTED_ROUNDS, 1, MOST_RANGES_EACH);
    plan->ranges_per_step = plan->copies ? plan->threads * ranges_each : 1;
}

sv_plan sv_plan_make(const sv_options *options, const sv_kernels *kernels, const sv_corpus *corpus,
                     uint32_t word_count, double top_share)
{
    const bool tiled = options->schedule == SV_SCHEDULE_TILED;
    const bool softmax = options->loss == SV_LOSS_SOFTMAX;
    sv_plan plan = {
        .cbow = options->model == SV_CBOW,
        .textbook = options->rule == SV_RULE_TEXTBOOK,
        .tiled = tiled,
        .subwords = sv_options_have_subwords(options),
        .window = (size_t)options->window,
        .width = sv_round_up((size_t)options->dim, kernels->lanes),
        .stride = sv_padded_stride((size_t)options->dim),
        .rate = (float)options->learning_rate,
        .height = tiled && options->loss == SV_LOSS_SAMPLED ? kernels->tile_height : SV_QUAD,
        .predictions = options->model == SV_CBOW ? 1 : (float)options->window + 1,
    };
    if (softmax)
        plan_softmax(&plan, word_count, top_share);
    else if (options->loss == SV_LOSS_SAMPLED)
        plan_negatives(&plan, options);
    plan.strain = strain_of(&plan, top_share);
    plan_ranges(&plan, options, sv_corpus_length(corpus),
                softmax ? word_count : plan.negatives + 2 * plan.window);
    plan_steps(&plan, options, corpus);
    return plan;
}

sv_pace sv_plan_pace(const sv_plan *plan, float rate)
{
    const double largest_step = 0.75;
    const double steps = rate * plan->strain / largest_step;
    const size_t passes = clamp(ceil(steps), 1, 64);
    const double negatives = fmax(plan->negative_weight * (double)plan->negatives, 5);
    return (sv_pace){.passes = passes,
                     .most_gain = (float)fmax((double)passes / steps, 1),
                     .limits_steps = !plan->textbook && rate * sqrt(negatives) > 0.12,
                     .settling_per_use = rate * plan->predictions};
}
