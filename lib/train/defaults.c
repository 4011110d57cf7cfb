#include "train/defaults.h"

#include "base/error.h"
#include "corpus/identifiers.h"
#include "train/tuning.h"

#include <inttypes.h>

static double default_rate(const sv_options *options)
{
    const sv_mode_values *rates =
        options->rule == SV_RULE_TEXTBOOK ? &SV_TEXTBOOK_RATES
        : options->loss == SV_LOSS_TREE   ? &SV_HIERARCHICAL_RATES
        : options->loss == SV_LOSS_SAMPLED && options->reach == SV_REACH_LINE ? &SV_BASKET_RATES
                                                                              : &SV_RATES;
    return sv_mode_value(rates, options);
}

sv_status sv_combine_options(sv_options *options, const sv_corpus *corpus, const sv_model *parent,
                             sv_error *error)
{
    sv_options corpus_options = corpus->options;
    sv_options_adopt(&corpus_options, &corpus_options, SV_ROLE_TEXT);
    if ((options->model == SV_CLASSIFIER) != (corpus_options.model == SV_CLASSIFIER))
        return sv_fail(
            error, SV_ERROR_OPTION,
            "option model must be supervised for both the corpus and the trainer, or for neither");
    if (parent) {
        SV_TRY(sv_options_inherit(options, &parent->options, error));
        const sv_options *old = &parent->options;
        if (options->model != SV_CLASSIFIER && old->max_ngram > 0 &&
            !sv_options_have_subwords(old)) /* as gensim can leave them */
            options->max_ngram = 0;
        /* The corpus's text option wins, since the parent's words are found under either. */
        options->text = corpus_options.text;
    } else if (options->freeze || options->keep_ids || options->old_weight != 1) {
        return sv_fail(error, SV_ERROR_OPTION, "option %s needs a model to go on from",
                       options->freeze     ? "freeze"
                       : options->keep_ids ? "keepIds"
                                           : "oldWeight");
    }
    SV_TRY(sv_options_check_ranges(options, error));
    SV_TRY(sv_options_compare(options, &corpus_options, SV_ROLE_TEXT, "the corpus", error));
    sv_options_adopt(options, &corpus_options, SV_ROLE_TEXT);
    if (options->model == SV_CLASSIFIER)
        memcpy(options->label_prefix, corpus_options.label_prefix, sizeof options->label_prefix);
    return SV_OK;
}

/* Gives an option that is auto its value, and checks it against what option exact demands. */
static sv_status choose(int64_t *choice, bool exact, int64_t usual, int64_t for_exact,
                        const char *name, sv_error *error)
{
    if (*choice == SV_AUTO)
        *choice = exact ? for_exact : usual;
    if (exact && *choice != for_exact)
        return sv_fail(error, SV_ERROR_OPTION,
                       "option exact contradicts option %s, as set or inherited", name);
    return SV_OK;
}

/* Gives NULL if every option that is set has a meaning for a classifier. */
static const char *find_option_for_words(const sv_options *options)
{
    return options->exact                             ? "exact"
           : options->rule == SV_RULE_TEXTBOOK        ? "rule"
           : options->freeze                          ? "freeze"
           : options->keep_ids                        ? "keepIds"
           : options->old_weight != 1                 ? "oldWeight"
           : options->refine == SV_REFINE_FULL        ? "refine"
           : options->sentence > SV_SENTENCE_FASTTEXT ? "sentence"
                                                      : nullptr;
}

static sv_status check_classifier(const sv_options *options, sv_error *error)
{
    if (find_option_for_words(options))
        return sv_fail(error, SV_ERROR_OPTION,
                       "option %s is for word vectors, not for a classifier",
                       find_option_for_words(options));
    if (options->word_ngrams > SV_MOST_NGRAM)
        return sv_fail(error, SV_ERROR_OPTION, "option wordNgrams can be at most %d",
                       SV_MOST_NGRAM);
    if (options->word_ngrams > 1 && options->buckets == 0)
        return sv_fail(error, SV_ERROR_OPTION,
                       "option bucket is 0, which leaves no room for option wordNgrams");
    return SV_OK;
}

static sv_status check_combination(const sv_options *options, sv_error *error)
{
    if (options->model == SV_CLASSIFIER)
        SV_TRY(check_classifier(options, error));
    if (strchr(options->label_prefix, '\n'))
        return sv_fail(error, SV_ERROR_OPTION, "option label cannot hold a line end");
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
    return SV_OK;
}

sv_status sv_choose_method(sv_options *options, sv_error *error)
{
    SV_TRY(check_combination(options, error));
    SV_TRY(
        choose(&options->rule, options->exact, SV_RULE_FASTTEXT, SV_RULE_TEXTBOOK, "rule", error));
    /* One-vs-all steps every word's output row, which is stable only one prediction at a time. */
    const int64_t schedule = options->loss == SV_LOSS_ONE_VS_ALL && options->model != SV_CLASSIFIER
                                 ? SV_SCHEDULE_SINGLE
                                 : SV_SCHEDULE_TILED;
    return choose(&options->schedule, options->exact, schedule, SV_SCHEDULE_SINGLE, "schedule",
                  error);
}

/*
 * A run that continues from a parent refines if the parent did. Changing that would move every old
 * vector, although the new text gave no reason to.
 */
static sv_status choose_refining(sv_options *options, const sv_model *parent, sv_error *error)
{
    const int64_t usual = parent           ? parent->options.refine
                          : options->exact ? SV_REFINE_NONE
                                           : SV_REFINE_FULL;
    if (options->refine == SV_AUTO)
        options->refine = usual;
    if (options->freeze && options->refine != usual)
        return sv_fail(error, SV_ERROR_OPTION,
                       "option refine would move the vectors that option freeze is to keep");
    return SV_OK;
}

static void choose_for_classifier(sv_options *options)
{
    options->refine = SV_REFINE_NONE;
    options->sentence = SV_SENTENCE_FASTTEXT;
    if (options->spelling == SV_AUTO)
        options->spelling = SV_SPELLING_STRICT;
    if (options->max_ngram == 0 && options->word_ngrams < 2)
        options->buckets = 0;
    if (options->learning_rate == SV_AUTO_REAL)
        options->learning_rate = SV_CLASSIFIER_RATE;
    if (options->negative_power == SV_AUTO_REAL)
        options->negative_power = SV_CLASSIFIER_NEGATIVE_POWER;
}

sv_status sv_choose_defaults(sv_options *options, const sv_vocab *vocab, const sv_model *parent,
                             bool may_drop_ngrams, sv_error *error)
{
    if (options->model == SV_CLASSIFIER) {
        choose_for_classifier(options);
        return SV_OK;
    }
    /* Ids that are spelt alike share most n-grams, and so would get much the same vector. */
    const bool has_ids = sv_vocab_holds_ids(vocab);
    if (has_ids && may_drop_ngrams)
        options->max_ngram = 0;
    if (options->spelling == SV_AUTO)
        options->spelling = has_ids ? SV_SPELLING_STRICT : SV_SPELLING_TOLERANT;
    if (options->sentence == SV_AUTO)
        options->sentence = SV_SENTENCE_MEAN;
    SV_TRY(choose_refining(options, parent, error));
    if (options->max_ngram == 0)
        options->buckets = 0;
    if (options->learning_rate == SV_AUTO_REAL)
        options->learning_rate = default_rate(options);
    if (options->negative_power == SV_AUTO_REAL)
        options->negative_power = sv_mode_value(&SV_NEGATIVE_POWERS, options);
    return SV_OK;
}
