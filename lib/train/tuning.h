/*
 * Every constant of training that was found by measurement. Check a change on two unlike corpora,
 * with tests/bench/train.py: dictionaries and an encyclopaedia disagree about several of these.
 * Each guard has a case in tests/train that fails without it.
 */
#ifndef SV_TRAIN_TUNING_H
#define SV_TRAIN_TUNING_H

#include "kernels/rows.h"
#include "options/options.h"

typedef struct sv_mode_values {
    double skipgram_subwords;
    double skipgram_words;
    double cbow_subwords;
    double cbow_words;
} sv_mode_values;

static inline double sv_mode_value(const sv_mode_values *values, const sv_options *options)
{
    if (sv_options_have_subwords(options))
        return options->model == SV_CBOW ? values->cbow_subwords : values->skipgram_subwords;
    return options->model == SV_CBOW ? values->cbow_words : values->skipgram_words;
}

/* ---- Defaults ---- */

/* CBOW with subwords averages a hundred rows or so, and each learns slowly. */
constexpr sv_mode_values SV_RATES = {
    .skipgram_subwords = 0.055, .skipgram_words = 0.05, .cbow_subwords = 0.15, .cbow_words = 0.05};
/* Every prediction moves the root of the tree, which cannot take CBOW's usual rates. */
constexpr sv_mode_values SV_HIERARCHICAL_RATES = {
    .skipgram_subwords = 0.055, .skipgram_words = 0.05, .cbow_subwords = 0.07, .cbow_words = 0.035};
/* Without subwords, higher rates did better on baskets of 4 to 45 items on average. */
constexpr sv_mode_values SV_BASKET_RATES = {
    .skipgram_subwords = 0.055, .skipgram_words = 0.1, .cbow_subwords = 0.15, .cbow_words = 0.2};
/* The textbook rule sums a bag, which lengthens a step, and shares CBOW's among the contexts. */
constexpr sv_mode_values SV_TEXTBOOK_RATES = {
    .skipgram_subwords = 0.01, .skipgram_words = 0.05, .cbow_subwords = 0.05, .cbow_words = 0.2};

/* These two are fastText's. */
constexpr double SV_CLASSIFIER_RATE = 0.1;
constexpr double SV_CLASSIFIER_NEGATIVE_POWER = 0.5;

/* fastText's is 0.5, and word2vec's 0.75. Lower gains similarity, and loses some analogies. */
constexpr sv_mode_values SV_NEGATIVE_POWERS = {
    .skipgram_subwords = 0.55, .skipgram_words = 0.625, .cbow_subwords = 0.625, .cbow_words = 0.75};

/* Initial values are uniform within this over sqrt(dim). Much smaller ones are slow to grow. */
constexpr float SV_INITIAL_SPREAD = 0.5F;

/* In a tiny corpus, option t would otherwise thin out every word. */
constexpr double SV_LEAST_SUBSAMPLING_TOKENS = 2.0;

/* A loss this many times an untrained model's means divergence, not the noise of a short run. */
constexpr double SV_DIVERGED_RATIO = 1.25;

/* ---- Training on ---- */

/*
 * Vectors that come without output rows are scaled to about the first length, and their guessed
 * output rows have the second. Longer vectors make the output rows jump about, and new words are
 * then slow to find their places.
 */
constexpr float SV_BARE_VECTOR_LENGTH = 2.7F;
constexpr float SV_GUESSED_OUTPUT_LENGTH = 2.4F;

/*
 * Both are multiples of the words' mean length. If the length of their mean is below the first, the
 * vectors have been centred, and they are given an offset as long as the second.
 */
constexpr float SV_CENTRED_MEAN = 0.1F;
constexpr float SV_OFFSET_LENGTH = 0.4F;

constexpr int SV_NGRAM_FITTING_PASSES = 4;

/* ---- Fixed point ---- */

/*
 * The finest give ranges of 16, 8 and 16, and few runs use more than half of the first two. Up to
 * the coarsest, scores are the same as with floats. Past them, training goes on in floats.
 */
constexpr sv_units SV_FINEST_UNITS = {
    {[SV_INPUTS] = 0x1p-11F, [SV_OUTPUTS] = 0x1p-12F, [SV_BAG_ROWS] = 0x1p-11F}};
constexpr sv_units SV_COARSEST_UNITS = {
    {[SV_INPUTS] = 0x1p-8F, [SV_OUTPUTS] = 0x1p-9F, [SV_BAG_ROWS] = 0x1p-6F}};

/*
 * A common n-gram takes the steps of all its words. Early in a run, when those all point one way,
 * its row shoots up within a few chunks, to values of about 3500 * rate / sqrt(dim). That is too
 * sudden to wait for, so the bags' range starts at this many times rate / sqrt(dim).
 */
constexpr int SV_NGRAM_RANGE = 8000;

/*
 * Shares of the fixed-point range. Rows past the first are cramped: training pauses, and their unit
 * is doubled. Rows past the second are critical: the worker abandons its chunk, which is trained
 * again after that pause.
 */
constexpr float SV_CRAMPED_PEAK = 0.5F;
constexpr float SV_CRITICAL_PEAK = 0.75F;

/* ---- Negatives ---- */

/*
 * Four examples that would draw n negatives each share BASE + SLOPE * sqrt(n) fresh ones. With
 * fewer, the noise in the steps costs syntactic analogies. More cost time, and gain nothing.
 */
constexpr double SV_NEGATIVES_BASE = 2.7;
constexpr double SV_NEGATIVES_SLOPE = 0.85;
constexpr int SV_FEWEST_FRESH_NEGATIVES = 3;
constexpr int SV_MOST_FRESH_NEGATIVES = 64;

/*
 * With the baseline of loss/sampled.c, this share of them does as well. At 0.65, quality falls a
 * little.
 */
constexpr double SV_NEGATIVES_WITH_BASELINE = 0.75;

/* Among fewer words, every row moves in every tile, and a running mean of them lags too far. */
constexpr int SV_LEAST_VARIETY_FOR_BASELINE = 100;

/* The mean sigmoid of a negative is about this times a prediction's loss, over `neg`. */
constexpr double SV_BASELINE_FOR_A_LOSS = 0.28;

/* The negatives' mean follows the text over about a hundred tiles, from a few of them. */
constexpr int SV_STEPS_BETWEEN_SAMPLES = 8;
constexpr int SV_SAMPLES_IN_A_MEAN = 16;

/* Reuse saves fetching a row, if the uses are close enough for it to be still in the cache. */
constexpr int SV_USES_OF_A_NEGATIVE = 3;
constexpr int SV_TILES_BETWEEN_USES = 8;

/* ---- Skip-gram's targets ---- */

/*
 * A target that weighs less than this share of a word's predictions is sampled, as
 * examples/windows.c explains. Under negative sampling, that saves a quarter of the targets and
 * adds about 5% to the variance of the steps. Under the hierarchical softmax a target costs a dozen
 * rows, so it pays to drop half, which is about as noisy as drawing each window's size at random.
 */
constexpr double SV_SAMPLED_THINNING = 0.27;
constexpr double SV_TREE_THINNING = 0.65;

/*
 * A target's weight is at most 4 however wide the window, so a word's predictions are capped at
 * this many before the share above is taken.
 */
constexpr int SV_MOST_THINNED_PREDICTIONS = 6;

/* ---- Guards on a tile's step ---- */

/* The rate times the weight on one row. Past this, the row overshoots, so the step is split. */
constexpr double SV_LARGEST_TILE_STEP = 0.75;
constexpr int SV_MOST_PASSES = 64; /* A rate that needs more diverges on the single schedule too. */

/* Every example of a tile steps the root of the tree, though half of them step it each way. */
constexpr double SV_TREE_LOAD = 2.0;

/* The gain of a word that repeats its n-grams is limited, but never to less than a plain word's. */
constexpr double SV_LEAST_GAIN_LIMIT = 1.0;

/*
 * The first is the longest step allowed to a CBOW hidden layer; healthy ones are shorter. Measuring
 * steps costs time, so it is done only while rate * sqrt(neg) is above the second.
 */
constexpr float SV_LONGEST_CBOW_STEP = 0.3F;
constexpr double SV_LIMIT_STEPS_ABOVE = 0.12;

/*
 * These bound the rate times a tile's weight on one softmax row, and so set the tile's height. A
 * classifier can take more, because its hidden layers are shorter than CBOW's.
 */
constexpr double SV_LARGEST_SOFTMAX_STEP = 0.25;
constexpr double SV_LARGEST_LABEL_STEP = 1;

/*
 * While many labels are still too likely under one-vs-all, their errors add up to a step for a
 * line's rows that would overshoot. Healthy steps are shorter than this.
 */
constexpr float SV_LONGEST_FEATURE_STEP = 0.5F;

/* ---- The subword cache ---- */

/*
 * A word's period is its uses between syncs. A sync costs two passes over the bag, so a word that
 * would sync at nearly every use is not cached. With longer periods, n-grams lag behind their
 * words.
 */
constexpr int SV_SYNCS_PER_EPOCH = 16;
constexpr int SV_LONGEST_SYNC_PERIOD = 32;
constexpr int SV_SHORTEST_SYNC_PERIOD = 2;

/* ---- Chunks. Lengths are in codes, which are the corpus's words and line ends. ---- */

/* Progress and cancelling stay prompt if no chunk is more than about this much arithmetic. */
constexpr double SV_MOST_CHUNK_MULTIPLICATIONS = 2e9;

/* A long chunk spreads the cost of copying hot rows, and many chunks keep the threads in step. */
constexpr int SV_SHORTEST_CHUNK = 1024;
constexpr int SV_LONGEST_CHUNK = 8192;
constexpr int SV_WANTED_CHUNKS = 2048;

/* With few chunks each, threads would end on the high rates that were meant for the start. */
constexpr int SV_CHUNKS_FOR_A_THREAD = 32;

/* The golden ratio spreads any number of chunks evenly, so sorted text trains as if shuffled. */
constexpr double SV_CHUNK_ORDER_STRIDE = 0.6180339887;

/*
 * An article uses its own few words over and over. Taken whole, it drags their bags, and with them
 * the n-grams of unrelated words, towards one topic. So with subwords a chunk mixes passages of
 * this many codes. Shorter ones lose more windows at their edges, and more time to the caches.
 */
constexpr int SV_PASSAGE_LENGTH = 512;

/* ---- Hogwild ---- */

/* The share of a run by which a thread may lead another. The rate hardly changes in that time. */
constexpr double SV_LONGEST_LEAD = 0.004;

/* A copy must save more transfers between cores than it costs, and stay in a core's own cache. */
constexpr int SV_HOT_USES_PER_CHUNK = 3;
constexpr int SV_MOST_HOT_BYTES = 262144;

/* Rows that every step uses are copied all together or not at all. */
constexpr int SV_MOST_DENSE_COPY_BYTES = 4 << 20;

/* ---- Local SGD ---- */

/*
 * For two copies: the rounds in a run, and the most codes in one. Rounds and passages shrink by the
 * root of the number of other copies, which is how the noise in what a copy cannot see grows.
 */
constexpr int SV_WANTED_ROUNDS = 256;
constexpr int SV_LONGEST_ROUND = 131072;

/*
 * Chunks shorter than the first cut too many windows. With the second many chunks in a round, the
 * wait at its end is already negligible.
 */
constexpr int SV_SHORTEST_LOCAL_CHUNK = 128;
constexpr int SV_MOST_CHUNKS_IN_A_ROUND = 4;

/*
 * The uses of a row between its merges, for two copies. With more, it is divided by the number of
 * other copies. It is low because a rare word's first uses move it furthest.
 */
constexpr int SV_USES_BETWEEN_MERGES = 64;

/* Copying a row at its first use costs a fifth of the speed, which pays only for more copies. */
constexpr int SV_MOST_WHOLE_COPIES = 2;

/* Words that a copy trains, for each row, between merges of every row. */
constexpr int SV_WORDS_FOR_A_MERGED_ROW = 16;

/*
 * How much faster a copy's row converges than merge.h estimates, since the rows that it meets are
 * longer than 1 and are moving to meet it. Too high a factor slows learning, and too low a one
 * overshoots once for each other copy, so it grows with their number to this power.
 */
constexpr sv_mode_values SV_COPY_SATURATIONS = {
    .skipgram_subwords = 1.5, .skipgram_words = 1, .cbow_subwords = 4, .cbow_words = 1};
constexpr double SV_SATURATION_GROWTH = 0.25;

#endif
