/* Every option, once. The library's checks, the program's flags and the bindings all read this. */
#include "base/memory.h"
#include "base/number.h"
#include "base/options.h"

#define FIELD(field) offsetof(sv_options, field)
#define INTEGER(field, scopes, value, low, high)                                                   \
    FIELD(field), SV_OPTION_INTEGER, scopes, value, low, high, NULL
#define REAL(field, scopes, value, low, high)                                                      \
    FIELD(field), SV_OPTION_REAL, scopes, value, low, high, NULL
#define CHOICE(field, scopes, value, choices)                                                      \
    FIELD(field), SV_OPTION_CHOICE, scopes, value, 0, 0, choices
#define SWITCH(field, scopes) FIELD(field), SV_OPTION_SWITCH, scopes, "false", 0, 0, "false|true"

enum { CORPUS = SV_SCOPE_CORPUS, TRAIN = SV_SCOPE_TRAIN, SAVE = SV_SCOPE_SAVE };

const sv_option_entry sv_option_table[] = {
    {"model", CHOICE(model, TRAIN, "skipgram", "skipgram|cbow"), "what predicts what"},
    {"loss", CHOICE(loss, TRAIN, "ns", "ns|softmax"), "negative sampling or the full softmax"},
    {"dim", INTEGER(dim, TRAIN, "100", 1, SV_MOST_DIM), "size of the vectors"},
    {"ws", INTEGER(window, TRAIN, "5", 1, SV_MOST_WINDOW), "words of context on each side"},
    {"epoch", INTEGER(epochs, TRAIN, "5", 1, 1e6), "passes over the corpus"},
    {"neg", INTEGER(negatives, TRAIN, "5", 1, 1000), "negatives for each prediction"},
    {"negPower", REAL(negative_power, TRAIN, "auto", 0, 1),
     "negatives are drawn by count to this power"},
    {"lr", REAL(learning_rate, TRAIN, "auto", 1e-9, 1000), "learning rate at the start"},
    {"t", REAL(subsampling, TRAIN, "0.0001", 0, 1),
     "thin out words more frequent than this; 0 keeps all"},
    {"minCount", INTEGER(min_count, TRAIN, "5", 0, INT32_MAX), "leave out rarer words"},
    {"maxVocab", INTEGER(max_vocab, TRAIN, "0", 0, SV_MOST_WORDS),
     "keep only this many words; 0 keeps all"},
    {"minn", INTEGER(min_ngram, TRAIN, "3", 0, SV_MOST_NGRAM), "characters in the shortest n-gram"},
    {"maxn", INTEGER(max_ngram, TRAIN, "6", 0, SV_MOST_NGRAM),
     "characters in the longest n-gram; 0 for no subwords"},
    {"bucket", INTEGER(buckets, TRAIN, "2000000", 0, SV_MOST_BUCKETS), "hash buckets for n-grams"},
    {"seed", INTEGER(seed, TRAIN, "0", 0, UINT32_MAX), "seed of the random numbers"},
    {"exact", SWITCH(exact, TRAIN), "the textbook rule, one example at a time"},
    {"rule", CHOICE(rule, TRAIN, "auto", "fasttext|textbook"), "how gradients reach input rows"},
    {"schedule", CHOICE(schedule, TRAIN, "auto", "tiled|single"),
     "train in tiles, or one example at a time"},
    {"kernels", CHOICE(kernels, TRAIN, "auto", "reference|openblas|avx2|avx512|neon"),
     "provider of the arithmetic"},
    {"thread", INTEGER(threads, CORPUS | TRAIN | SAVE, "auto", 1, SV_MOST_THREADS),
     "threads; auto is the processors available"},
    {"corpusMemory", INTEGER(corpus_megabytes, CORPUS, "1024", 0, 1 << 24),
     "MB of word ids to hold before using a temporary file"},
    {"vocabMemory", INTEGER(vocab_megabytes, CORPUS, "1024", 1, 1 << 15),
     "MB of distinct words to count before forgetting rare ones"},
    {"digits", INTEGER(digits, SAVE, "5", 1, SV_EXACT_DIGITS), "significant digits in text formats"},
};

size_t sv_option_count(void)
{
    return SV_COUNT_OF(sv_option_table);
}
