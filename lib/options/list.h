/*
 * Every option and every choice, once. The fields of sv_options, the enumerations, and the table
 * that the checks, the program's flags and the bindings read are all generated from these lists.
 */
#ifndef SV_OPTIONS_LIST_H
#define SV_OPTIONS_LIST_H

/* A list of choices has X(enumerator, spelling) for each. */
/* clang-format off */
#define SV_MODELS(X) X(SV_SKIPGRAM, skipgram) X(SV_CBOW, cbow) X(SV_CLASSIFIER, supervised)
#define SV_LOSSES(X) \
    X(SV_LOSS_SAMPLED, ns) X(SV_LOSS_SOFTMAX, softmax) X(SV_LOSS_TREE, hs) \
    X(SV_LOSS_ONE_VS_ALL, ova)
#define SV_REACHES(X) X(SV_REACH_DRAWN, drawn) X(SV_REACH_FIXED, fixed) X(SV_REACH_LINE, line)
#define SV_RULES(X) X(SV_RULE_FASTTEXT, fasttext) X(SV_RULE_TEXTBOOK, textbook)
#define SV_SCHEDULES(X) X(SV_SCHEDULE_TILED, tiled) X(SV_SCHEDULE_SINGLE, single)
#define SV_KERNEL_PROVIDERS(X) \
    X(SV_KERNELS_REFERENCE, reference) X(SV_KERNELS_OPENBLAS, openblas) \
    X(SV_KERNELS_AVX2, avx2) X(SV_KERNELS_AVX512, avx512) X(SV_KERNELS_NEON, neon)
#define SV_TEXT_KINDS(X) X(SV_TEXT_UNICODE, unicode) X(SV_TEXT_BYTES, bytes)
#define SV_INPUT_FORMATS(X) \
    X(SV_INPUT_TEXT, text) X(SV_INPUT_JSON_LINES, jsonl) X(SV_INPUT_JSON, json) \
    X(SV_INPUT_CSV, csv) X(SV_INPUT_TSV, tsv) X(SV_INPUT_WIKI, wiki) X(SV_INPUT_CONLLU, conllu)
#define SV_LIST_ITEMS(X) X(SV_ITEMS_TOKENS, tokens) X(SV_ITEMS_TEXTS, texts)
#define SV_LANGUAGES(X) X(SV_LANGUAGE_NONE, none) X(SV_VIETNAMESE, vi) X(SV_CHINESE, zh) X(SV_ENGLISH, en)
#define SV_PHRASE_ORDERS(X) X(SV_PHRASES_FROM_LEFT, left) X(SV_PHRASES_STRONGEST, strongest)
#define SV_FORMATS(X) \
    X(SV_FORMAT_NATIVE, sv) X(SV_FORMAT_FASTTEXT, bin) X(SV_FORMAT_QUANTISED, ftz) \
    X(SV_FORMAT_TEXT, vec) \
    X(SV_FORMAT_BINARY, w2v) X(SV_FORMAT_GLOVE, glove)
#define SV_REFININGS(X) X(SV_REFINE_NONE, none) X(SV_REFINE_FULL, full)
#define SV_SPELLINGS(X) X(SV_SPELLING_STRICT, strict) X(SV_SPELLING_TOLERANT, tolerant)
#define SV_UNSEEN_WORDS(X) X(SV_UNSEEN_NGRAMS, ngrams) X(SV_UNSEEN_SKIP, skip)

/* Files store these by their numbers, so a new one goes last. */
#define SV_SENTENCE_FORMULAS(X) \
    X(SV_SENTENCE_FASTTEXT, fasttext) X(SV_SENTENCE_MEAN, mean) X(SV_SENTENCE_SIF, sif)
#define SV_STORAGES(X) \
    X(SV_STORAGE_FLOAT, float) X(SV_STORAGE_HALF, half) X(SV_STORAGE_INT8, int8) \
    X(SV_STORAGE_PRODUCT, pq)

/* These have their values from elsewhere. */
#define SV_SWITCH(X) X(0, false) X(1, true)
#define SV_WRITTEN_MATRICES(X) \
    X(SV_MATRIX_WORDS, words) X(SV_MATRIX_INPUT, input) X(SV_MATRIX_OUTPUT, output) \
    X(SV_MATRIX_SUM, sum)
#define SV_ANALOGIES(X) X(SV_ANALOGY_ADD, add) X(SV_ANALOGY_MUL, mul)
/* clang-format on */

/*
 * X(type, field, name, scopes and roles, default, limits, help). The short names for the scopes and
 * the limits are option_table.c's.
 */
#define SV_OPTIONS(X)                                                                              \
    X(CHOICE, model, "model", METHOD | CORPUS, "skipgram", CHOICES(SV_MODELS),                     \
      "what predicts what; supervised is a classifier")                                            \
    X(CHOICE, loss, "loss", METHOD, "ns", CHOICES(SV_LOSSES),                                      \
      "negative sampling, the full or the hierarchical softmax, or one-vs-all")                    \
    X(INTEGER, dim, "dim", SHAPE, "100", RANGE(1, SV_MOST_DIM), "size of the vectors")             \
    X(INTEGER, window, "ws", METHOD | HISTORY, "5", RANGE(1, SV_MOST_WINDOW),                      \
      "words of context on each side")                                                             \
    X(CHOICE, reach, "reach", METHOD, "drawn", CHOICES(SV_REACHES),                                \
      "of a window: drawn from 1 to ws, always ws, or the whole line in any order")                \
    X(INTEGER, epochs, "epoch", RUN | HISTORY, "5", RANGE(1, 1e6), "passes over the corpus")       \
    X(INTEGER, negatives, "neg", METHOD | HISTORY, "5", RANGE(0, 1000),                            \
      "negatives for each prediction")                                                             \
    X(REAL, negative_power, "negPower", RUN, "auto", RANGE(-1, 1),                                 \
      "negatives are drawn by count to this power")                                                \
    X(REAL, learning_rate, "lr", RUN, "auto", RANGE(1e-9, 1000), "learning rate at the start")     \
    X(REAL, subsampling, "t", METHOD | HISTORY, "0.0001", RANGE(0, 1e9),                           \
      "thin out words more frequent than this; 0 keeps all")                                       \
    X(INTEGER, min_count, "minCount", RUN | HISTORY, "5", RANGE(0, INT32_MAX),                     \
      "leave out rarer words")                                                                     \
    X(INTEGER, max_vocab, "maxVocab", RUN, "0", RANGE(0, SV_MOST_WORDS),                           \
      "take only this many words from the corpus; 0 takes all")                                    \
    X(TEXT, label_prefix, "label", RUN | CORPUS, "", RANGE(0, 0),                                  \
      "what a label starts with, such as __label__; word vectors leave labels out")                \
    X(INTEGER, min_label_count, "minCountLabel", RUN, "0", RANGE(0, INT32_MAX),                    \
      "leave out a classifier's rarer labels")                                                     \
    X(INTEGER, min_ngram, "minn", SHAPE, "3", RANGE(0, SV_MOST_NGRAM),                             \
      "characters in the shortest n-gram")                                                         \
    X(INTEGER, max_ngram, "maxn", SHAPE, "6", RANGE(0, SV_MOST_NGRAM),                             \
      "characters in the longest n-gram; 0 for no subwords")                                       \
    X(INTEGER, buckets, "bucket", SHAPE, "2000000", RANGE(0, SV_MOST_BUCKETS),                     \
      "hash buckets for n-grams")                                                                  \
    X(INTEGER, seed, "seed", RUN, "0", RANGE(INT32_MIN, UINT32_MAX), "seed of the random numbers") \
    X(SWITCH, exact, "exact", TRAIN, "false", CHOICES(SV_SWITCH),                                  \
      "the textbook rule, one example at a time")                                                  \
    X(CHOICE, rule, "rule", SHAPE, "auto", CHOICES(SV_RULES), "how gradients reach input rows")    \
    X(CHOICE, schedule, "schedule", RUN, "auto", CHOICES(SV_SCHEDULES),                            \
      "train in tiles, or one example at a time")                                                  \
    X(SWITCH, deterministic, "deterministic", RUN, "false", CHOICES(SV_SWITCH),                    \
      "the same bits every time, on many threads too")                                             \
    X(SWITCH, freeze, "freeze", RUN, "false", CHOICES(SV_SWITCH),                                  \
      "in continued training, keep the old words' vectors")                                        \
    X(REAL, old_weight, "oldWeight", RUN, "1", RANGE(0, 1e6),                                      \
      "in continued training, what a use in the old text counts for; 0 lets words move freely")    \
    X(SWITCH, keep_ids, "keepIds", RUN, "false", CHOICES(SV_SWITCH),                               \
      "in continued training, keep the old words' ids, and put new words after them")              \
    X(CHOICE, refine, "refine", RUN | REFINE, "auto", CHOICES(SV_REFININGS),                       \
      "mix in the output vectors, centre, and partly whiten")                                      \
    X(CHOICE, spelling, "spelling", ANSWERING, "auto", CHOICES(SV_SPELLINGS),                      \
      "whether an unseen word borrows from known words that are spelt nearly the same")            \
    X(CHOICE, sentence, "sentence", ANSWERING | EMBED, "auto", CHOICES(SV_SENTENCE_FORMULAS),      \
      "the formula for a sentence's vector")                                                       \
    X(INTEGER, word_ngrams, "wordNgrams", RUN | HISTORY, "1", RANGE(0, INT32_MAX),                 \
      "the most words in a run that a classifier takes as one feature")                            \
    X(INTEGER, rate_interval, "lrUpdateRate", RUN | HISTORY, "100", RANGE(0, INT32_MAX),           \
      "fastText's; only recorded")                                                                 \
    X(CHOICE, kernels, "kernels", TRAIN | OPEN, "auto", CHOICES(SV_KERNEL_PROVIDERS),              \
      "provider of the arithmetic")                                                                \
    X(SWITCH, float_rows, "floatRows", TRAIN, "false", CHOICES(SV_SWITCH),                         \
      "train in 32-bit floats, even where 16-bit fixed point would do")                            \
    X(INTEGER, threads, "thread", ANY_WORK, "auto", RANGE(1, SV_MOST_THREADS),                     \
      "threads; auto is the processors available")                                                 \
    X(CHOICE, text, "text", WORDING, "unicode", CHOICES(SV_TEXT_KINDS),                            \
      "split at Unicode spaces and normalise to NFC, or do as fastText does")                      \
    X(CHOICE, language, "language", WORDING, "none", CHOICES(SV_LANGUAGES),                        \
      "gives other options the defaults that suit a language, and merges its spelling variants")   \
    X(SWITCH, lowercase, "lowercase", WORDING, "false", CHOICES(SV_SWITCH),                        \
      "put words in lower case")                                                                   \
    X(SWITCH, split_punctuation, "splitPunctuation", WORDING, "false", CHOICES(SV_SWITCH),         \
      "make each mark or symbol a word")                                                           \
    X(SWITCH, split_han, "splitHan", WORDING, "false", CHOICES(SV_SWITCH),                         \
      "make each Han character a word")                                                            \
    X(INTEGER, phrase_passes, "phrases", WORDING, "0", RANGE(0, SV_MOST_PHRASE_PASSES),            \
      "passes that join pairs of words into phrases")                                              \
    X(REAL, phrase_threshold, "phraseThreshold", WORDING, "0.5", RANGE(0, 1),                      \
      "the normalised mutual information that a phrase needs")                                     \
    X(CHOICE, phrase_order, "phraseOrder", WORDING, "left", CHOICES(SV_PHRASE_ORDERS),             \
      "which of two overlapping pairs is joined")                                                  \
    X(TEXT, encoding, "encoding", READING | OPEN, "", RANGE(0, 0),                                 \
      "of text with no byte-order mark, or of a binary file's words, if not UTF-8")                \
    X(CHOICE, input_format, "inputFormat", READING, "auto", CHOICES(SV_INPUT_FORMATS),             \
      "how the input is laid out; auto goes by its start and its name")                            \
    X(TEXT, field, "field", READING, "text", RANGE(0, 0),                                          \
      "the fields or columns that hold a record's text, such as title,body or meta.text or 3")     \
    X(TEXT, label_field, "labelField", CORPUS | CLASSIFY, "label?", RANGE(0, 0),                   \
      "for a classifier, the fields or columns that hold a record's labels")                       \
    X(TEXT, key_field, "keyField", EMBED, "", RANGE(0, 0),                                         \
      "the field or column that holds a document's key; without it, the key is its number")        \
    X(CHOICE, list_items, "listItems", READING, "auto", CHOICES(SV_LIST_ITEMS),                    \
      "whether each item of a JSON list is one word, or text to be split")                         \
    X(INTEGER, corpus_megabytes, "corpusMemory", CORPUS, "1024", RANGE(0, 1 << 24),                \
      "MB of word ids to hold before using a temporary file")                                      \
    X(INTEGER, vocab_megabytes, "vocabMemory", CORPUS, "1024", RANGE(1, 1 << 15),                  \
      "MB of distinct words to count before forgetting rare ones")                                 \
    X(SWITCH, map, "map", OPEN, "false", CHOICES(SV_SWITCH),                                       \
      "use a .sv or .bin file where it lies")                                                      \
    X(INTEGER, first_words, "firstWords", OPEN, "0", RANGE(0, SV_MOST_WORDS),                      \
      "open only this many words; 0 opens all")                                                    \
    X(CHOICE, format, "format", SAVE, "auto", CHOICES(SV_FORMATS), "auto goes by the extension")   \
    X(CHOICE, vectors, "vectors", SAVE, "words", CHOICES(SV_WRITTEN_MATRICES),                     \
      "what vec, w2v and glove files hold")                                                        \
    X(INTEGER, digits, "digits", SAVE, "auto", RANGE(1, SV_EXACT_DIGITS),                          \
      "significant digits in text; auto is 5, or all that imported vectors had")                   \
    X(SWITCH, lossy, "lossy", SAVE, "false", CHOICES(SV_SWITCH),                                   \
      "write a format even if it loses words or answers differently")                              \
    X(SWITCH, query_only, "queryOnly", SAVE | SHRINK, "false", CHOICES(SV_SWITCH),                 \
      "leave out of .sv what only training and prediction need")                                   \
    X(CHOICE, unseen, "unseen", EVALUATE, "ngrams", CHOICES(SV_UNSEEN_WORDS),                      \
      "what to do with a pair's unseen word")                                                      \
    X(CHOICE, analogy, "analogy", EVALUATE, "add", CHOICES(SV_ANALOGIES), "3CosAdd or 3CosMul")    \
    X(INTEGER, analogy_words, "analogyWords", EVALUATE, "30000", RANGE(0, SV_MOST_WORDS),          \
      "ask and answer among this many frequent words; 0 is all")                                   \
    X(TEXT, word_columns, "wordColumns", EVALUATE, "", RANGE(0, 0),                                \
      "a pair's two columns, by heading or by number from 1, such as 2,3")                         \
    X(TEXT, score_column, "scoreColumn", EVALUATE, "", RANGE(0, 0),                                \
      "the score's column, by heading or by number")                                               \
    X(CHOICE, storage, "storage", SHRINK, "auto", CHOICES(SV_STORAGES),                            \
      "of the rows; auto is int8, or what suits the size")                                         \
    X(INTEGER, part_dim, "dsub", SHRINK, "auto", RANGE(1, SV_MOST_PART_DIM),                       \
      "dimensions for each byte under pq")                                                         \
    X(INTEGER, reduced_dim, "pca", SHRINK, "auto", RANGE(1, SV_MOST_DIM),                          \
      "reduce to this dimension")                                                                  \
    X(INTEGER, kept_words, "keepWords", SHRINK, "auto", RANGE(1, SV_MOST_WORDS),                   \
      "the most words to keep")                                                                    \
    X(INTEGER, kept_rows, "keepNgrams", SHRINK, "auto", RANGE(0, SV_MOST_BUCKETS),                 \
      "the most n-gram rows to keep")                                                              \
    X(INTEGER, cutoff, "cutoff", SHRINK, "0", RANGE(0, INT32_MAX),                                 \
      "the most rows of a classifier to keep, of words and n-grams together; 0 keeps all")         \
    X(SWITCH, quantises_output, "qout", SHRINK, "false", CHOICES(SV_SWITCH),                       \
      "store a classifier's output rows small too")                                                \
    X(REAL, tuning_seconds, "autotune-duration", TRAIN, "300", RANGE(0.001, 1e9),                  \
      "seconds to spend on autotuning")                                                            \
    X(TEXT, tuning_metric, "autotune-metric", TRAIN, "f1", RANGE(0, 0),                            \
      "f1, precisionAtRecall:PERCENT or recallAtPrecision:PERCENT, and perhaps :LABEL")            \
    X(INTEGER, tuning_k, "autotune-predictions", TRAIN, "1", RANGE(-1, INT32_MAX),                 \
      "the labels to predict for each line in autotuning; -1 for all")                             \
    X(BYTES, tuning_budget, "autotune-modelsize", TRAIN, "auto", RANGE(1, 1e15),                   \
      "have autotuning quantise the model to an .ftz of this size, such as 2M")                    \
    X(BYTES, budget, "size", SHRINK, "auto", RANGE(1, 1e15),                                       \
      "choose the other settings to fit this size, such as 20MB")

#endif
