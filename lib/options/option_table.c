/* Every option, once. The library's checks, the program's flags and the bindings all read this. */
#include "base/memory.h"
#include "base/number.h"
#include "options/options.h"

#define FIELD(field) offsetof(sv_options, field)
#define INTEGER(field, scopes, value, low, high)                                                   \
    FIELD(field), SV_OPTION_INTEGER, scopes, value, low, high, NULL
#define REAL(field, scopes, value, low, high)                                                      \
    FIELD(field), SV_OPTION_REAL, scopes, value, low, high, NULL
#define CHOICE(field, scopes, value, choices)                                                      \
    FIELD(field), SV_OPTION_CHOICE, scopes, value, 0, 0, choices
#define SWITCH(field, scopes) FIELD(field), SV_OPTION_SWITCH, scopes, "false", 0, 0, "false|true"

#define BYTES(field, scopes) FIELD(field), SV_OPTION_BYTES, scopes, "auto", 1, 1e15, NULL
#define TEXT(field, scopes) FIELD(field), SV_OPTION_TEXT, scopes, "", 0, 0, NULL

enum {
    CORPUS = SV_SCOPE_CORPUS,
    TRAIN = SV_SCOPE_TRAIN,
    SAVE = SV_SCOPE_SAVE,
    OPEN = SV_SCOPE_OPEN,
    EVALUATE = SV_SCOPE_EVALUATE,
    SHRINK = SV_SCOPE_SHRINK,
    HISTORY = SV_ROLE_HISTORY,
    RUN = TRAIN | SV_ROLE_STORED,
    METHOD = RUN | SV_ROLE_INHERITED,
    SHAPE = METHOD | SV_ROLE_SHAPE,
    WORDING = CORPUS | SV_ROLE_STORED | SV_ROLE_INHERITED | SV_ROLE_TEXT,
};

const sv_option_entry sv_option_table[] = {
    {"model", CHOICE(model, METHOD, "skipgram", "skipgram|cbow|supervised"),
     "what predicts what; supervised only describes fastText's classifiers"},
    {"loss", CHOICE(loss, METHOD, "ns", "ns|softmax|hs|ova"),
     "negative sampling, full or hierarchical softmax; ova is for classifiers"},
    {"dim", INTEGER(dim, SHAPE, "100", 1, SV_MOST_DIM), "size of the vectors"},
    {"ws", INTEGER(window, METHOD | HISTORY, "5", 1, SV_MOST_WINDOW),
     "words of context on each side"},
    {"epoch", INTEGER(epochs, RUN | HISTORY, "5", 1, 1e6), "passes over the corpus"},
    {"neg", INTEGER(negatives, METHOD | HISTORY, "5", 0, 1000), "negatives for each prediction"},
    {"negPower", REAL(negative_power, RUN, "auto", 0, 1),
     "negatives are drawn by count to this power"},
    {"lr", REAL(learning_rate, RUN, "auto", 1e-9, 1000), "learning rate at the start"},
    {"t", REAL(subsampling, METHOD | HISTORY, "0.0001", 0, 1e9),
     "thin out words more frequent than this; 0 keeps all"},
    {"minCount", INTEGER(min_count, RUN | HISTORY, "5", 0, INT32_MAX), "leave out rarer words"},
    {"maxVocab", INTEGER(max_vocab, RUN, "0", 0, SV_MOST_WORDS),
     "take only this many words from the corpus; 0 takes all"},
    {"label", TEXT(label_prefix, TRAIN), "leave out words that start with this, such as __label__"},
    {"minn", INTEGER(min_ngram, SHAPE, "3", 0, SV_MOST_NGRAM), "characters in the shortest n-gram"},
    {"maxn", INTEGER(max_ngram, SHAPE, "6", 0, SV_MOST_NGRAM),
     "characters in the longest n-gram; 0 for no subwords"},
    {"bucket", INTEGER(buckets, SHAPE, "2000000", 0, SV_MOST_BUCKETS), "hash buckets for n-grams"},
    {"seed", INTEGER(seed, RUN, "0", INT32_MIN, UINT32_MAX), "seed of the random numbers"},
    {"exact", SWITCH(exact, TRAIN), "the textbook rule, one example at a time"},
    {"rule", CHOICE(rule, SHAPE, "auto", "fasttext|textbook"), "how gradients reach input rows"},
    {"schedule", CHOICE(schedule, RUN, "auto", "tiled|single"),
     "train in tiles, or one example at a time"},
    {"deterministic", SWITCH(deterministic, RUN), "the same bits every time, on many threads too"},
    {"freeze", SWITCH(freeze, RUN), "in continued training, keep the old words' vectors"},
    {"wordNgrams", INTEGER(word_ngrams, RUN | HISTORY, "1", 0, INT32_MAX),
     "fastText's; only recorded"},
    {"lrUpdateRate", INTEGER(rate_interval, RUN | HISTORY, "100", 0, INT32_MAX),
     "fastText's; only recorded"},
    {"kernels", CHOICE(kernels, TRAIN | OPEN, "auto", "reference|openblas|avx2|avx512|neon"),
     "provider of the arithmetic"},
    {"thread",
     INTEGER(threads, CORPUS | TRAIN | SAVE | OPEN | EVALUATE | SHRINK, "auto", 1, SV_MOST_THREADS),
     "threads; auto is the processors available"},

    {"text", CHOICE(text, WORDING, "unicode", "unicode|bytes"),
     "split at Unicode spaces and normalise to NFC, or do as fastText does"},
    {"lowercase", SWITCH(lowercase, WORDING), "put words in lower case"},
    {"splitPunctuation", SWITCH(split_punctuation, WORDING), "make each mark or symbol a word"},
    {"splitHan", SWITCH(split_han, WORDING), "make each Han character a word"},
    {"phrases", INTEGER(phrase_passes, WORDING, "0", 0, SV_MOST_PHRASE_PASSES),
     "passes that join pairs of words into phrases"},
    {"phraseThreshold", REAL(phrase_threshold, WORDING, "0.5", 0, 1),
     "the normalised mutual information that a phrase needs"},
    {"encoding", TEXT(encoding, CORPUS | OPEN),
     "of text with no byte-order mark, or of a binary file's words, if not UTF-8"},
    {"corpusMemory", INTEGER(corpus_megabytes, CORPUS, "1024", 0, 1 << 24),
     "MB of word ids to hold before using a temporary file"},
    {"vocabMemory", INTEGER(vocab_megabytes, CORPUS, "1024", 1, 1 << 15),
     "MB of distinct words to count before forgetting rare ones"},

    {"map", SWITCH(map, OPEN), "use a .sv or .bin file where it lies"},
    {"firstWords", INTEGER(first_words, OPEN, "0", 0, SV_MOST_WORDS),
     "open only this many words; 0 opens all"},
    {"format", CHOICE(format, SAVE, "auto", "sv|bin|vec|w2v|glove"), "auto goes by the extension"},
    {"vectors", CHOICE(vectors, SAVE, "words", "words|input|output|sum"),
     "what vec, w2v and glove files hold"},
    {"digits", INTEGER(digits, SAVE, "auto", 1, SV_EXACT_DIGITS),
     "significant digits in text; auto is 5, or all that imported vectors had"},
    {"lossy", SWITCH(lossy, SAVE), "write a format even if it loses words or answers differently"},
    {"queryOnly", SWITCH(query_only, SAVE | SHRINK),
     "leave out of .sv what only training and prediction need"},

    {"unseen", CHOICE(unseen, EVALUATE, "ngrams", "ngrams|skip"),
     "what to do with a pair's unseen word"},
    {"analogy", CHOICE(analogy, EVALUATE, "add", "add|mul"), "3CosAdd or 3CosMul"},
    {"analogyWords", INTEGER(analogy_words, EVALUATE, "30000", 0, SV_MOST_WORDS),
     "ask and answer among this many frequent words; 0 is all"},
    {"wordColumns", TEXT(word_columns, EVALUATE),
     "a pair's two columns, by heading or by number from 1, such as 2,3"},
    {"scoreColumn", TEXT(score_column, EVALUATE), "the score's column, by heading or by number"},

    {"storage", CHOICE(storage, SHRINK, "auto", "float|half|int8|pq"),
     "of the rows; auto is int8, or what suits the size"},
    {"dsub", INTEGER(part_dim, SHRINK, "auto", 1, SV_MOST_PART_DIM),
     "dimensions for each byte under pq"},
    {"pca", INTEGER(reduced_dim, SHRINK, "auto", 1, SV_MOST_DIM), "reduce to this dimension"},
    {"keepWords", INTEGER(kept_words, SHRINK, "auto", 1, SV_MOST_WORDS), "the most words to keep"},
    {"keepNgrams", INTEGER(kept_rows, SHRINK, "auto", 0, SV_MOST_BUCKETS),
     "the most n-gram rows to keep"},
    {"size", BYTES(budget, SHRINK), "choose the other settings to fit this size, such as 20MB"},
};

_Static_assert(SV_COUNT_OF(sv_option_table) <= 64, "sv_options.given has a bit for each option");

size_t sv_option_count(void)
{
    return SV_COUNT_OF(sv_option_table);
}
