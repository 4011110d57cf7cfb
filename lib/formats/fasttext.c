/* fastText's .bin and .ftz, versions 11 and 12. Dense matrices are used where they lie. */
#include "base/error.h"
#include "base/number.h"
#include "formats/formats.h"
#include "formats/row_writer.h"

#include <inttypes.h>

enum {
    MAGIC = 793712314,
    OLDEST_VERSION = 11,
    VERSION = 12,
    UNPRUNED = -1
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

typedef struct quantiser {
    int32_t dim, parts, part_dim, last_part_dim;
} quantiser;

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

typedef struct cursor {
    const sv_image *image;
    size_t at;
} cursor;

/* Steps over `count` items, and points at them. */
static sv_status skip(cursor *cursor, int64_t count, size_t size, const char **items,
                      const char *what, sv_error *error)
{
    if (count < 0 || (uint64_t)count > (cursor->image->size - cursor->at) / size)
        return sv_fail(error, SV_ERROR_DATA,
                       "cut off or damaged: %s at byte %zu would run past the end, at byte %zu",
                       what, cursor->at, cursor->image->size);
    *items = cursor->image->bytes + cursor->at;
    cursor->at += (size_t)count * size;
    return SV_OK;
}

static sv_status take(cursor *cursor, void *value, size_t size, const char *what, sv_error *error)
{
    const char *bytes = nullptr;
    SV_TRY(skip(cursor, 1, size, &bytes, what, error));
    memcpy(value, bytes, size);
    return SV_OK;
}

static sv_status expect(const cursor *cursor, bool holds, const char *what, sv_error *error)
{
    if (!holds)
        return sv_fail(error, SV_ERROR_DATA, "damaged before byte %zu: %s does not fit the rest",
                       cursor->at, what);
    return SV_OK;
}

static bool adds_up(dictionary dictionary)
{
    return dictionary.words > 0 && dictionary.labels >= 0 &&
           (int64_t)dictionary.words + dictionary.labels == dictionary.entries;
}

/* floret has the same magic and version, and two more numbers among the arguments. */
static bool is_florets(const sv_image *image, const header *head)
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
        options, "loss", sv_choice_spelling(&sv_option_table[SV_INDEX_OF_loss], LOSSES[given.loss]),
        error));
    SV_TRY(sv_options_set(
        options, "model",
        sv_choice_spelling(&sv_option_table[SV_INDEX_OF_model], MODELS[given.model]), error));
    return sv_options_set(options, "rule", "fasttext", error);
}

static sv_status read_header(cursor *cursor, sv_model *model, header *head, sv_error *error)
{
    SV_TRY(take(cursor, head, sizeof *head, "the header", error));
    if (head->version < OLDEST_VERSION || head->version > VERSION)
        return sv_fail(error, SV_ERROR_UNSUPPORTED,
                       "byte 4 gives fastText version %d; only %d and %d are read", head->version,
                       OLDEST_VERSION, VERSION);
    if (is_florets(cursor->image, head))
        return sv_fail(error, SV_ERROR_UNSUPPORTED,
                       "this is a floret model, whose hashing is not fastText's; use its .vec");
    arguments given = head->arguments;
    SV_TRY(
        expect(cursor, adds_up(head->dictionary) && has_known_codes(&given), "the header", error));
    if (head->version == OLDEST_VERSION && MODELS[given.model] == SV_CLASSIFIER)
        given.max_ngram = 0; /* Those were trained without n-grams, whatever they say. */
    model->tokens = (uint64_t)head->dictionary.tokens;
    return set_options(&model->options, given, error);
}

static sv_status read_entries(cursor *cursor, int32_t count, uint8_t type, sv_vocab **vocab,
                              sv_error *error)
{
    SV_TRY(sv_vocab_create_empty(vocab, error));
    for (uint32_t id = 0; id < (uint32_t)count; id++) {
        sv_word word = {cursor->image->bytes + cursor->at};
        word.length = strnlen(word.bytes, cursor->image->size - cursor->at);
        uint64_t uses = 0;
        uint8_t its_type = 0;
        SV_TRY(skip(cursor, (int64_t)word.length + 1, 1, &word.bytes, "a word", error));
        SV_TRY(take(cursor, &uses, sizeof uses, "a count", error));
        SV_TRY(take(cursor, &its_type, 1, "a word's type", error));
        SV_TRY(sv_vocab_add(*vocab, word, uses, error));
        SV_TRY(expect(cursor, its_type == type && sv_vocab_size(*vocab) > id, "a word", error));
    }
    return SV_OK;
}

static sv_status read_kept_buckets(cursor *cursor, sv_model *model, int64_t count, sv_error *error)
{
    /* Their index has a size that the file does not vouch for. */
    enum {
        MOST_PRUNED_BUCKETS = 1 << 26
    };
    if (model->options.buckets > MOST_PRUNED_BUCKETS)
        return sv_fail(error, SV_ERROR_LIMIT, "byte 40: a pruned model may have at most %d buckets",
                       MOST_PRUNED_BUCKETS);
    sv_buckets *buckets = &model->buckets;
    const char *pairs = nullptr;
    uint32_t pair[2];
    SV_TRY(skip(cursor, count, sizeof pair, &pairs, "the list of kept buckets", error));
    SV_TRY(sv_buckets_allocate(buckets, (size_t)model->options.buckets, error));
    for (size_t i = 0; i < (size_t)count; i++) {
        memcpy(pair, pairs + i * sizeof pair, sizeof pair);
        SV_TRY(expect(cursor, pair[0] < model->options.buckets && pair[1] < count, "a kept bucket",
                      error));
        sv_buckets_mark(buckets, pair[0]);
    }
    SV_TRY(sv_buckets_rank(buckets, error));
    for (size_t i = 0; i < (size_t)count; i++) {
        memcpy(pair, pairs + i * sizeof pair, sizeof pair);
        buckets->rows[sv_buckets_place(buckets, pair[0])] = buckets->first_row + pair[1];
    }
    model->skips_missing = true;
    return SV_OK;
}

static sv_status read_quantiser(cursor *cursor, size_t dim, quantiser *shape,
                                const char **centroids, sv_error *error)
{
    SV_TRY(take(cursor, shape, sizeof *shape, "a quantiser", error));
    const int64_t covered = ((int64_t)shape->parts - 1) * shape->part_dim + shape->last_part_dim;
    SV_TRY(expect(cursor,
                  (size_t)shape->dim == dim && shape->parts > 0 && shape->last_part_dim > 0 &&
                      shape->last_part_dim <= shape->part_dim && covered == shape->dim,
                  "a quantiser", error));
    SV_TRY(
        skip(cursor, shape->dim, SV_CENTROIDS * sizeof(float), centroids, "the centroids", error));
    return expect(cursor, sv_floats_are_sound(*centroids, dim * SV_CENTROIDS), "a centroid", error);
}

/* Repacks the rows, which are small, into our own product-quantised storage. */
static sv_status read_quantised(cursor *cursor, bool has_norms, sv_rows *rows, sv_error *error)
{
    int32_t code_count = 0;
    quantiser shape;
    const char *codes = nullptr;
    const char *centroids = nullptr;
    const char *norm_codes = nullptr;
    const char *norms = nullptr;
    SV_TRY(take(cursor, &code_count, sizeof code_count, "a matrix", error));
    SV_TRY(skip(cursor, code_count, 1, &codes, "a matrix", error));
    SV_TRY(read_quantiser(cursor, rows->dim, &shape, &centroids, error));
    const size_t parts = (size_t)shape.parts;
    SV_TRY(expect(cursor, rows->count * parts == (size_t)code_count, "a quantiser", error));
    if (has_norms) {
        SV_TRY(skip(cursor, (int64_t)rows->count, 1, &norm_codes, "the norms", error));
        SV_TRY(read_quantiser(cursor, 1, &(quantiser){0}, &norms, error));
    }
    rows->storage = SV_STORAGE_PRODUCT;
    rows->part_dim = sv_min((size_t)shape.part_dim, rows->dim);
    SV_TRY(sv_rows_allocate_packed(rows, error));
    for (size_t i = 0; i < parts * SV_CENTROIDS; i++) {
        const size_t size =
            (i / SV_CENTROIDS + 1 < parts ? rows->part_dim : (size_t)shape.last_part_dim) *
            sizeof(float);
        memcpy(rows->owned_codebook + i * rows->part_dim, centroids, size);
        centroids += size;
    }
    for (size_t i = 0; i < rows->count; i++) {
        char *row = (char *)rows->owned + i * rows->stride;
        memcpy(row,
               has_norms ? norms + (uint8_t)norm_codes[i] * sizeof(float)
                         : (const char *)&(float){1},
               sizeof(float));
        memcpy(row + sizeof(float), codes + i * parts, parts);
    }
    return SV_OK;
}

static sv_status read_matrix(cursor *cursor, bool quantised, size_t count, size_t dim,
                             sv_rows *rows, sv_error *error)
{
    uint8_t has_norms = 0;
    uint64_t shape[2];
    if (quantised)
        SV_TRY(take(cursor, &has_norms, 1, "a matrix", error));
    SV_TRY(take(cursor, shape, sizeof shape, "a matrix", error));
    SV_TRY(expect(cursor, shape[0] == count && shape[1] == dim, "the shape of a matrix", error));
    *rows = (sv_rows){.count = count, .dim = dim, .stride = dim * sizeof(float)};
    if (quantised)
        return read_quantised(cursor, has_norms, rows, error);
    SV_TRY(skip(cursor, (int64_t)count, rows->stride, &rows->bytes, "a matrix", error));
    rows->suspect = cursor->image->mapped;
    return rows->suspect ? SV_OK : sv_rows_check_sound(rows, 0, count, error);
}

sv_status sv_fasttext_read(sv_model *model, sv_error *error)
{
    cursor cursor = {.image = &model->image};
    header head;
    model->format = "bin";
    model->has_own_rows = true;
    SV_TRY(read_header(&cursor, model, &head, error));
    const dictionary sizes = head.dictionary;
    SV_TRY(read_entries(&cursor, sizes.words, 0, &model->vocab, error));
    SV_TRY(read_entries(&cursor, sizes.labels, 1, &model->labels, error));
    model->buckets.first_row = (uint32_t)sizes.words;
    if (sizes.kept_buckets != UNPRUNED)
        SV_TRY(read_kept_buckets(&cursor, model, sizes.kept_buckets, error));

    const size_t dim = sv_model_dim(model);
    const int64_t ngram_rows = model->skips_missing ? sizes.kept_buckets : model->options.buckets;
    const int32_t output_rows = model->options.model == SV_CLASSIFIER ? sizes.labels : sizes.words;
    uint8_t quantised[2];
    SV_TRY(take(&cursor, &quantised[0], 1, "a matrix", error));
    SV_TRY(read_matrix(&cursor, quantised[0], (size_t)(sizes.words + ngram_rows), dim,
                       &model->input, error));
    SV_TRY(take(&cursor, &quantised[1], 1, "a matrix", error));
    SV_TRY(read_matrix(&cursor, quantised[0] && quantised[1], (size_t)output_rows, dim,
                       &model->output, error));
    SV_TRY(expect(&cursor, cursor.at == model->image.size, "what follows the last matrix", error));
    return sv_model_decode_words(model, error);
}

/* ---- Writing ---- */

/* 0 for a choice that fastText lacks. */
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
        count += count == 0; /* Loaders divide by the sum of the counts. */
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

/* Lists the row of each word and each bucket. A pruned model's buckets are renumbered to skip gaps.
 */
static sv_status write_pruned_buckets(const sv_model *model, uint32_t *order, size_t *count,
                                      sv_output *output, sv_error *error)
{
    const uint32_t words = sv_vocab_size(model->vocab);
    for (*count = 0; *count < words; ++*count)
        order[*count] = (uint32_t)*count;
    for (uint32_t bucket = 0; bucket < model->options.buckets; bucket++) {
        SV_TRY(sv_buckets_find(&model->buckets, bucket, &order[*count], error));
        if (model->skips_missing && order[*count] == SV_NO_ROW)
            continue;
        const uint32_t pair[] = {bucket, (uint32_t)(*count)++ - words};
        if (model->skips_missing)
            SV_TRY(sv_output_write(output, pair, sizeof pair, error));
    }
    return SV_OK;
}

static sv_status write_quantised_input(const sv_model *model, sv_output *output, sv_error *error)
{
    size_t count = 0;
    uint32_t *order =
        sv_allocate(sv_vocab_size(model->vocab) + (size_t)model->options.buckets, sizeof *order);
    SV_TRY(sv_check_memory(order, "the list of rows", error));
    sv_status status = write_pruned_buckets(model, order, &count, output, error);
    if (status == SV_OK)
        status = sv_fasttext_write_quantised(&model->input, order, count, output, error);
    free(order);
    return status;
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
    SV_TRY(write_entries(model->vocab, 0, output, error));
    SV_TRY(write_entries(model->labels, 1, output, error));
    if (is_quantised) {
        SV_TRY(write_quantised_input(model, output, error));
    } else {
        SV_TRY(write_shape(words + buckets, sv_model_dim(model), output, error));
        SV_TRY(write_rows(model, SV_MATRIX_INPUT, words, threads, output, error));
        SV_TRY(write_rows(model, SV_MATRIX_BUCKETS, buckets, threads, output, error));
    }
    if (is_quantised && model->output.storage == SV_STORAGE_PRODUCT)
        return sv_fasttext_write_quantised(&model->output, nullptr, outputs, output, error);
    SV_TRY(write_shape(outputs, sv_model_dim(model), output, error));
    return write_rows(model, SV_MATRIX_OUTPUT, outputs, threads, output, error);
}
