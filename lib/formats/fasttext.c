/*
 * fastText's .bin and .ftz, versions 11 and 12. A file holds a header, the dictionary's words and
 * labels, the kept buckets if it is pruned, the input matrix and the output matrix. Dense matrices
 * are used in place, without being copied. fasttext_quantised.c has the parts that only .ftz has.
 */
#include "base/error.h"
#include "base/number.h"
#include "formats/fasttext_quantised.h"
#include "formats/formats.h"
#include "formats/row_writer.h"

#include <inttypes.h>

enum {
    MAGIC = 793712314,
    OLDEST_VERSION = 11,
    VERSION = 12,
    UNPRUNED = -1
};

/* The types of entry in the dictionary. */
enum {
    WORD_ENTRY,
    LABEL_ENTRY
};

typedef struct arguments {
    int32_t dim, window, epochs, min_count, negatives, word_ngrams, loss, model, buckets, min_ngram,
        max_ngram, rate_interval;
    double subsampling;
} arguments;

typedef struct [[gnu::packed]] dictionary {
    int32_t entries, words, labels;
    int64_t tokens;
    int64_t kept_buckets;
} dictionary;

typedef struct [[gnu::packed]] header {
    int32_t magic, version;
    arguments arguments;
    dictionary dictionary;
} header;

/* Our choices of loss and of model, by fastText's numbers for them, which start from 1. */
static const int64_t LOSSES[] = {
    [1] = SV_LOSS_TREE, [2] = SV_LOSS_SAMPLED, [3] = SV_LOSS_SOFTMAX, [4] = SV_LOSS_ONE_VS_ALL};
static const int64_t MODELS[] = {[1] = SV_CBOW, [2] = SV_SKIPGRAM, [3] = SV_CLASSIFIER};

/* ---- Reading ---- */

bool sv_fasttext_recognise(sv_word head)
{
    return head.length >= sizeof(int32_t) &&
           memcmp(head.bytes, &(int32_t){MAGIC}, sizeof(int32_t)) == 0;
}

static bool has_known_codes(const arguments *arguments)
{
    return arguments->loss >= 1 && arguments->loss < (int32_t)SV_COUNT_OF(LOSSES) &&
           arguments->model >= 1 && arguments->model < (int32_t)SV_COUNT_OF(MODELS);
}

sv_status sv_fasttext_refuse_ancient(sv_word head, sv_error *error)
{
    arguments first = {};
    if (head.length >= sizeof first)
        memcpy(&first, head.bytes, sizeof first);
    if (first.dim < 1 || first.dim > UINT16_MAX || !has_known_codes(&first))
        return SV_OK;
    return sv_fail(error, SV_ERROR_UNSUPPORTED,
                   "this is a fastText model from before May 2017, which fastText itself no longer "
                   "reads; use its .vec");
}

static bool adds_up(dictionary dictionary)
{
    return dictionary.words > 0 && dictionary.labels >= 0 &&
           (int64_t)dictionary.words + dictionary.labels == dictionary.entries;
}

/*
 * floret, a fork of fastText, has the same magic number and version but two more arguments. The
 * first is its mode, 1 or 2, and lies where we expect `rate_interval`. So its dictionary's sizes
 * add up only when they are read eight bytes later.
 */
static bool is_floret_model(const sv_image *image, const header *head)
{
    const size_t shifted = offsetof(header, dictionary) + 2 * sizeof(int32_t);
    dictionary later = {};
    if (image->size >= shifted + sizeof later)
        memcpy(&later, image->bytes + shifted, sizeof later);
    return !adds_up(head->dictionary) && adds_up(later) &&
           (head->arguments.rate_interval == 1 || head->arguments.rate_interval == 2);
}

static sv_status set_options(sv_options *options, arguments given, sv_error *error)
{
    const struct {
        const char *name;
        double value;
    } numbers[] = {
        {"dim", given.dim},
        {"bucket", given.buckets},
        {"minn", given.min_ngram},
        {"maxn", given.max_ngram},
        {"ws", given.window},
        {"epoch", given.epochs},
        {"minCount", given.min_count},
        {"neg", given.negatives},
        {"t", given.subsampling},
        {"wordNgrams", given.word_ngrams},
        {"lrUpdateRate", given.rate_interval},
    };
    for (size_t i = 0; i < SV_COUNT_OF(numbers); i++) {
        char text[SV_FLOAT_ROOM];
        sv_format_double(text, numbers[i].value);
        if (sv_options_record(options, numbers[i].name, text, error) != SV_OK) {
            sv_error_locate(error, "the header, before byte %zu", sizeof(header));
            return sv_error_recast(error, SV_ERROR_LIMIT);
        }
    }
    SV_TRY(sv_options_set(
        options, "loss",
        sv_choice_spelling(&sv_option_table[SV_OPTION_AT_loss], LOSSES[given.loss]), error));
    SV_TRY(sv_options_set(
        options, "model",
        sv_choice_spelling(&sv_option_table[SV_OPTION_AT_model], MODELS[given.model]), error));
    return sv_options_set(options, "rule", "fasttext", error);
}

static sv_status read_header(sv_cursor *cursor, sv_model *model, header *head, sv_error *error)
{
    SV_TRY(sv_cursor_take(cursor, head, sizeof *head, "the header", error));
    if (head->version < OLDEST_VERSION || head->version > VERSION)
        return sv_fail(error, SV_ERROR_UNSUPPORTED,
                       "byte 4 gives fastText version %d; only %d and %d are read", head->version,
                       OLDEST_VERSION, VERSION);
    if (is_floret_model(cursor->image, head))
        return sv_fail(error, SV_ERROR_UNSUPPORTED,
                       "this is a floret model, whose hashing is not fastText's; use its .vec");
    arguments given = head->arguments;
    SV_TRY(sv_cursor_expect(cursor, adds_up(head->dictionary) && has_known_codes(&given),
                            "the header", error));
    if (head->version == OLDEST_VERSION && MODELS[given.model] == SV_CLASSIFIER)
        /* Version 11 trained classifiers without n-grams, whatever the header says. */
        given.max_ngram = 0;
    model->tokens = (uint64_t)head->dictionary.tokens;
    return set_options(&model->options, given, error);
}

static sv_status read_entries(sv_cursor *cursor, int32_t count, uint8_t type, sv_vocab **vocab,
                              sv_error *error)
{
    SV_TRY(sv_vocab_create_empty(vocab, error));
    for (uint32_t id = 0; id < (uint32_t)count; id++) {
        sv_word word = {.bytes = cursor->image->bytes + cursor->at};
        word.length = strnlen(word.bytes, cursor->image->size - cursor->at);
        uint64_t uses = 0;
        uint8_t its_type = 0;
        SV_TRY(sv_cursor_skip(cursor, (int64_t)word.length + 1, 1, &word.bytes, "a word", error));
        SV_TRY(sv_cursor_take(cursor, &uses, sizeof uses, "a count", error));
        SV_TRY(sv_cursor_take(cursor, &its_type, 1, "a word's type", error));
        SV_TRY(sv_vocab_add(*vocab, word, uses, error));
        SV_TRY(sv_cursor_expect(cursor, its_type == type && sv_vocab_size(*vocab) > id, "a word",
                                error));
    }
    return SV_OK;
}

static sv_status read_matrix(sv_cursor *cursor, bool quantised, size_t count, size_t dim,
                             sv_rows *rows, sv_error *error)
{
    uint8_t has_norms = 0;
    uint64_t shape[2];
    if (quantised)
        SV_TRY(sv_cursor_take(cursor, &has_norms, 1, "a matrix", error));
    SV_TRY(sv_cursor_take(cursor, shape, sizeof shape, "a matrix", error));
    SV_TRY(sv_cursor_expect(cursor, shape[0] == count && shape[1] == dim, "the shape of a matrix",
                            error));
    *rows = (sv_rows){.count = count, .dim = dim, .stride = dim * sizeof(float)};
    if (quantised)
        return sv_ftz_read_rows(cursor, has_norms, rows, error);
    SV_TRY(sv_cursor_skip(cursor, (int64_t)count, rows->stride, &rows->bytes, "a matrix", error));
    rows->suspect = cursor->image->mapped;
    return rows->suspect ? SV_OK : sv_rows_check_sound(rows, 0, count, error);
}

sv_status sv_fasttext_read(sv_model *model, sv_error *error)
{
    sv_cursor cursor = {.image = &model->image};
    header head;
    model->format = "bin";
    model->has_own_rows = true;
    SV_TRY(read_header(&cursor, model, &head, error));
    const dictionary sizes = head.dictionary;
    SV_TRY(read_entries(&cursor, sizes.words, WORD_ENTRY, &model->vocab, error));
    SV_TRY(read_entries(&cursor, sizes.labels, LABEL_ENTRY, &model->labels, error));
    model->buckets.first_row = (uint32_t)sizes.words;
    if (sizes.kept_buckets != UNPRUNED)
        SV_TRY(sv_ftz_read_kept_buckets(&cursor, model, sizes.kept_buckets, error));

    const size_t dim = sv_model_dim(model);
    const int64_t ngram_rows = model->skips_missing ? sizes.kept_buckets : model->options.buckets;
    const int32_t output_rows = model->options.model == SV_CLASSIFIER ? sizes.labels : sizes.words;
    /* As in fastText, the output's flag counts only if the input is quantised too. */
    uint8_t input_quantised = 0;
    uint8_t output_quantised = 0;
    SV_TRY(sv_cursor_take(&cursor, &input_quantised, 1, "a matrix", error));
    SV_TRY(read_matrix(&cursor, input_quantised, (size_t)(sizes.words + ngram_rows), dim,
                       &model->input, error));
    SV_TRY(sv_cursor_take(&cursor, &output_quantised, 1, "a matrix", error));
    SV_TRY(read_matrix(&cursor, input_quantised && output_quantised, (size_t)output_rows, dim,
                       &model->output, error));
    SV_TRY(sv_cursor_expect(&cursor, cursor.at == model->image.size, "what follows the last matrix",
                            error));
    return sv_model_decode_words(model, error);
}

/* ---- Writing ---- */

/* Returns fastText's number for one of our choices, or 0 if fastText lacks it. */
static int32_t code_of(const int64_t *choices, size_t count, int64_t choice)
{
    int32_t code = (int32_t)count - 1;
    while (code > 0 && choices[code] != choice)
        code--;
    return code;
}

static sv_status refuse(const char *feature, sv_error *error)
{
    return sv_fail(error, SV_ERROR_UNSUPPORTED,
                   "a .bin cannot record %s, so it would answer differently; write only NAME.sv, "
                   "or set option lossy",
                   feature);
}

sv_status sv_fasttext_check_options(const sv_options *options, sv_error *error)
{
    if ((options->exact || options->rule == SV_RULE_TEXTBOOK) && sv_options_have_subwords(options))
        return refuse("summed bags", error);
    if (options->lowercase)
        return refuse("lower-casing", error);
    if (options->split_punctuation || options->split_han)
        return refuse("the splitting of words", error);
    if (options->language == SV_VIETNAMESE)
        return refuse("spelling variants", error);
    return options->phrase_passes > 0 ? refuse("phrases", error) : SV_OK;
}

sv_status sv_fasttext_check(const sv_model *model, const sv_options *options, sv_error *error)
{
    if (code_of(LOSSES, SV_COUNT_OF(LOSSES), model->options.loss) == 0)
        return sv_fail(error, SV_ERROR_UNSUPPORTED, "a .bin cannot record this model's loss");
    if (!options->lossy)
        SV_TRY(sv_fasttext_check_options(&model->options, error));
    if (!options->lossy && model->vocab->phrases)
        return refuse("phrases", error);
    const bool is_quantised = options->format == SV_FORMAT_QUANTISED;
    if (is_quantised &&
        !(sv_model_can_classify(model) && model->input.storage == SV_STORAGE_PRODUCT))
        return sv_fail(error, SV_ERROR_UNSUPPORTED,
                       "an .ftz holds only a classifier that has been quantised as pq");
    if (!options->lossy && !is_quantised && model->skips_missing && model->options.buckets > 0)
        return refuse("pruned buckets", error);
    SV_TRY(sv_model_check_magnitudes(model, error));
    for (uint32_t id = 0; id < sv_vocab_size(model->vocab); id++) {
        sv_word word;
        SV_TRY(sv_vocab_at(model->vocab, id, &word, error));
        if (memchr(word.bytes, '\0', word.length))
            return sv_fail(error, SV_ERROR_UNSUPPORTED, "a .bin cannot hold the word %s",
                           sv_quote(word.bytes, word.length).text);
    }
    return SV_OK;
}

static sv_status write_entries(const sv_vocab *vocab, char type, sv_output *output, sv_error *error)
{
    for (uint32_t id = 0; id < sv_vocab_size(vocab); id++) {
        sv_word word;
        uint64_t count = 0;
        SV_TRY(sv_vocab_at(vocab, id, &word, error));
        SV_TRY(sv_vocab_count(vocab, id, &count, error));
        count = sv_max(count, 1); /* Loaders divide by the sum of the counts. */
        /* The word is followed by a zero byte, its count and its type. */
        char tail[1 + sizeof count + 1] = {[1 + sizeof count] = type};
        memcpy(tail + 1, &count, sizeof count);
        SV_TRY(sv_output_write(output, word.bytes, word.length, error));
        SV_TRY(sv_output_write(output, tail, sizeof tail, error));
    }
    return SV_OK;
}

static sv_status write_shape(size_t count, size_t dim, sv_output *output, sv_error *error)
{
    const uint64_t shape[] = {count, dim};
    SV_TRY(sv_output_write(output, "", 1, error)); /* not quantised */
    return sv_output_write(output, shape, sizeof shape, error);
}

typedef struct dense_matrix {
    const sv_model *model;
    sv_matrix matrix;
} dense_matrix;

/* A model that has no output vectors gets zeros, as at the start of training. */
static sv_status encode_floats(const void *context, size_t first, size_t end, sv_buffer *bytes,
                               sv_error *error)
{
    const dense_matrix *self = context;
    const size_t size = (end - first) * sv_model_dim(self->model) * sizeof(float);
    SV_TRY(sv_check_memory(sv_buffer_reserve(bytes, size), "writing vectors", error));
    bytes->length = size;
    if (self->matrix == SV_MATRIX_OUTPUT && !self->model->output.bytes) {
        memset(bytes->bytes, 0, size);
        return SV_OK;
    }
    return sv_model_read(self->model, self->matrix, first, end - first, (float *)bytes->bytes,
                         error);
}

/* This uses threads because a refined model's rows have to be computed, and not just copied. */
static sv_status write_rows(const sv_model *model, sv_matrix matrix, size_t count, uint32_t threads,
                            sv_output *output, sv_error *error)
{
    const dense_matrix source = {.model = model, .matrix = matrix};
    const sv_row_writer writer = {.row_count = count,
                                  .dim = sv_model_dim(model),
                                  .encode = encode_floats,
                                  .context = &source};
    return sv_row_writer_run(&writer, threads, output, error);
}

static header header_of(const sv_model *model)
{
    const sv_options *options = &model->options;
    const int32_t words = (int32_t)sv_vocab_size(model->vocab);
    const int32_t labels = (int32_t)sv_vocab_size(model->labels);
    const bool lost_its_labels = options->model == SV_CLASSIFIER && labels == 0;
    const arguments given = {
        .dim = (int32_t)options->dim,
        .window = (int32_t)options->window,
        .epochs = (int32_t)options->epochs,
        .min_count = (int32_t)options->min_count,
        .negatives = (int32_t)options->negatives,
        .word_ngrams = (int32_t)options->word_ngrams,
        .loss = code_of(LOSSES, SV_COUNT_OF(LOSSES), options->loss),
        .model =
            code_of(MODELS, SV_COUNT_OF(MODELS), lost_its_labels ? SV_SKIPGRAM : options->model),
        .buckets = (int32_t)options->buckets,
        .min_ngram = (int32_t)options->min_ngram,
        .max_ngram = (int32_t)options->max_ngram,
        .rate_interval = (int32_t)options->rate_interval,
        .subsampling = options->subsampling,
    };
    const dictionary sizes = {.entries = (int32_t)((int64_t)words + labels),
                              .words = words,
                              .labels = labels,
                              .tokens = model->tokens ? (int64_t)model->tokens : words,
                              .kept_buckets = UNPRUNED};
    return (header){.magic = MAGIC, .version = VERSION, .arguments = given, .dictionary = sizes};
}

sv_status sv_fasttext_write(const sv_model *model, const sv_options *options, sv_output *output,
                            sv_error *error)
{
    const uint32_t threads = sv_options_threads(options);
    const bool is_quantised = options->format == SV_FORMAT_QUANTISED;
    header head = header_of(model);
    if (is_quantised && model->skips_missing)
        head.dictionary.kept_buckets = (int64_t)model->buckets.used_count;
    const size_t words = sv_vocab_size(model->vocab);
    const size_t buckets = (size_t)model->options.buckets;
    const size_t outputs =
        MODELS[head.arguments.model] == SV_CLASSIFIER ? sv_vocab_size(model->labels) : words;
    SV_TRY(sv_output_write(output, &head, sizeof head, error));
    SV_TRY(write_entries(model->vocab, WORD_ENTRY, output, error));
    SV_TRY(write_entries(model->labels, LABEL_ENTRY, output, error));
    if (is_quantised) {
        SV_TRY(sv_ftz_write_input(model, output, error));
    } else {
        SV_TRY(write_shape(words + buckets, sv_model_dim(model), output, error));
        SV_TRY(write_rows(model, SV_MATRIX_INPUT, words, threads, output, error));
        SV_TRY(write_rows(model, SV_MATRIX_BUCKETS, buckets, threads, output, error));
    }
    if (is_quantised && model->output.storage == SV_STORAGE_PRODUCT)
        return sv_ftz_write_rows(&model->output, nullptr, outputs, output, error);
    SV_TRY(write_shape(outputs, sv_model_dim(model), output, error));
    return write_rows(model, SV_MATRIX_OUTPUT, outputs, threads, output, error);
}
