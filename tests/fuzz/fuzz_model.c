/* Model files of every format. One that opens is queried, and then saved, shrunk or trained on. */
#include "formats/sections.h"
#include "fuzz.h"
#include "io/image.h"
#include "model/model.h"

/* The bits of the choice. The highest three say what to do after the queries. */
enum {
    FROM_FILE = 1,
    MAPPED = 2,
    FIRST_WORDS = 4,
    AS_IT_IS = 8,
    ACTION_SHIFT = 5
};
enum {
    SHRINK = 5,
    CONTINUE,
    RESTORE
};
enum {
    BODY_SIZE_AT = 16,
    MOST_FLOATS = 1 << 16
};

static const char TINY[] = "dim 4 bucket 40 minn 2 maxn 3 minCount 1 epoch 1 t 0 thread 1";
static const char *const FORMATS[] = {"sv", "bin", "vec", "w2v", "glove"};
static sv_corpus *corpus;

static void keep_output(uint8_t choice, const char *path)
{
    sv_buffer file = read_file(path);
    if (sv_sections_recognise(file.bytes, file.length))
        memcpy(&file.length, file.bytes + BODY_SIZE_AT, sizeof file.length);
    keep_seed(choice, file.bytes, file.length);
    keep_seed(choice ^ (FROM_FILE | MAPPED | CONTINUE << ACTION_SHIFT), file.bytes, file.length);
    free(file.bytes);
}

static void keep_saved(const sv_model *model, const char *format)
{
    const char *path = output_path();
    OK(sv_model_save(model, path, options_of("lossy true format %s", format), &error));
    keep_output(0, path);
}

#define ADD(buffer, type, ...)                                                                     \
    REQUIRE(sv_buffer_append(buffer, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})))

static void add_quantiser(sv_buffer *file)
{
    ADD(file, int32_t, 1, 1, 1, 1);
    for (int i = 0; i < 256; i++)
        ADD(file, float, (float)i);
}

/* A pruned classifier with two words and a label, and with no norms, which our own .ftz always has.
 */
static void keep_quantised_fasttext(void)
{
    sv_buffer file = {};
    ADD(&file, int32_t, 793712314, 12, 1, 5, 5, 1, 5, 2, 3, 3, 10, 1, 2, 100, 0, 0, 3, 2, 1);
    ADD(&file, int64_t, 9, 2);
    for (char word = 0; word < 3; word++)
        ADD(&file, char, (char)('a' + word), 0, 3, 0, 0, 0, 0, 0, 0, 0, word == 2);
    ADD(&file, int32_t, 7, 0, 3, 1);
    ADD(&file, char, 1, 1);
    ADD(&file, int64_t, 4, 1);
    ADD(&file, int32_t, 4, 0x01020304);
    add_quantiser(&file);
    ADD(&file, char, 1, 2, 3, 4);
    add_quantiser(&file);
    ADD(&file, char, 0);
    ADD(&file, int64_t, 1, 1);
    ADD(&file, float, 1);
    keep_output(0, as_file(file.bytes, file.length));
    free(file.bytes);
}

static sv_trainer *make_trainer(void)
{
    sv_trainer *trainer = nullptr;
    OK(sv_trainer_create(corpus, nullptr, options_of("%s", TINY), &trainer, &error));
    return trainer;
}

/* Refining needs more words than the sample has. */
static void keep_refined(void)
{
    sv_buffer text = {};
    for (int i = 0; i < 30; i++)
        append(&text, "%c%c cat ", 'a' + i % 6, 'k' + i / 6);
    sv_model *model = train_on(text.bytes, options_of("%s sentence sif", TINY));
    REQUIRE(model->refinement.bytes);
    keep_saved(model, "sv");
    sv_model_destroy(model);
    free(text.bytes);
}

static void keep_documents(const sv_model *model)
{
    const sv_documents given = {.size = sizeof given,
                                .count = 3,
                                .texts = "catthe dog",
                                .text_offsets = (size_t[]){0, 3, 3, 10}};
    sv_model *documents = nullptr;
    OK(sv_model_embed(model, &given, nullptr, nullptr, nullptr, &documents, &error));
    OK(sv_model_build_index(documents, nullptr, nullptr, nullptr, &error));
    keep_saved(documents, "sv");
    sv_model_destroy(documents);
}

void make_seeds(void)
{
    static const char *const KINDS[] = {"loss hs", "maxn 0", "phrases 1 lowercase true", ""};
    static const char *const SHRINKS[] = {"half", "int8 keepWords 4 keepNgrams 9", "pq pca 2"};
    sv_model *model = nullptr;
    for (size_t i = 0; i < SV_COUNT_OF(KINDS); i++) {
        const sv_options *options = options_of("%s %s", TINY, KINDS[i]);
        sv_corpus_destroy(corpus);
        sv_model_destroy(model);
        corpus = corpus_of(SAMPLE_TEXT, options);
        OK(sv_corpus_finish(corpus, nullptr, &error));
        model = train_on_corpus(corpus, options);
        keep_saved(model, "sv");
        keep_saved(model, "bin");
    }
    keep_saved(model, "sv queryOnly true");
    for (size_t i = 2; i < SV_COUNT_OF(FORMATS); i++)
        keep_saved(model, FORMATS[i]);
    for (size_t i = 0; i < SV_COUNT_OF(SHRINKS); i++) {
        sv_model *shrunk = nullptr;
        OK(sv_model_shrink(model, options_of("storage %s", SHRINKS[i]), nullptr, nullptr, &shrunk,
                           nullptr, &error));
        keep_saved(shrunk, "sv");
        sv_model_destroy(shrunk);
    }
    keep_documents(model);
    sv_model_destroy(model);
    keep_quantised_fasttext();
    keep_refined();

    sv_trainer *trainer = make_trainer();
    const char *path = output_path();
    OK(sv_trainer_save(trainer, path, &error));
    keep_output(RESTORE << ACTION_SHIFT, path);
    sv_trainer_destroy(trainer);
}

/* Takes the input as the body of a .sv file, so that mutations get past the checksums. */
static void seal(sv_buffer *file)
{
    const uint64_t size = sv_round_up(file->length, SV_CACHE_LINE);
    while (file->length < size)
        ADD(file, char, 0);
    memcpy(file->bytes + BODY_SIZE_AT, &size, sizeof size);
    for (size_t at = 0; at < size; at += SV_IMAGE_BLOCK) {
        const uint64_t checksum = sv_image_checksum(
            file->bytes + at, sv_min(SV_IMAGE_BLOCK, size - at), at / SV_IMAGE_BLOCK);
        ADD(file, uint64_t, checksum);
    }
}

static void save(const sv_model *model, const char *format)
{
    const char *path = output_path();
    const sv_options *options = options_of("thread 1 lossy true format %s", format);
    if (!accepted(sv_model_save(model, path, options, &error)))
        return;
    sv_model *copy = nullptr;
    const bool opened = accepted(sv_model_open(path, options, &copy, &error));
    /* A .sv may pass on flaws that only a query would meet, and the bare formats drop words. */
    if (strcmp(format, "sv") == 0 && strcmp(model->format, "sv") != 0)
        REQUIRE(opened && sv_vocab_size(copy->vocab) == sv_vocab_size(model->vocab));
    sv_model_destroy(copy);
}

static void shrink(const sv_model *model, const char *storage)
{
    sv_model *shrunk = nullptr;
    if (accepted(sv_model_shrink(model, options_of("thread 1 storage %s", storage), nullptr,
                                 nullptr, &shrunk, nullptr, &error)))
        query_model(shrunk, S("cats"));
    sv_model_destroy(shrunk);
}

static void refine(const sv_model *model)
{
    sv_model *refined = nullptr;
    if (accepted(sv_model_refine(model, options_of("thread 1"), &refined, &error)))
        query_model(refined, S("cats"));
    sv_model_destroy(refined);
}

static void probe(const sv_model *model)
{
    const sv_search search = {.size = sizeof search, .k = 2, .approximate = true};
    const size_t offsets[] = {0, 1};
    sv_match matches[2];
    accepted(sv_model_search_words(model, "1", offsets, 1, &search, matches, 2, &error));
    accepted(sv_model_search_texts(model, model, "1", offsets, 1, &search, matches, 2, &error));
}

static void train(sv_status status, sv_trainer *trainer)
{
    if (accepted(status))
        accepted(sv_trainer_run_epoch(trainer, nullptr, nullptr, &error));
    sv_trainer_destroy(trainer);
}

static void act(int action, const sv_model *model, const sv_buffer *file)
{
    sv_trainer *trainer = action == RESTORE ? make_trainer() : nullptr;
    if (action == RESTORE) {
        train(sv_trainer_restore(trainer, as_file(file->bytes, file->length), &error), trainer);
    } else if (action == CONTINUE) {
        const sv_status status = sv_trainer_create_from(
            corpus, model, options_of("thread 1 minCount 1 epoch 1"), &trainer, &error);
        train(status, trainer);
    } else if (action == SHRINK) {
        shrink(model, "half");
        shrink(model, "int8 keepWords 2 keepNgrams 3");
        refine(model);
    } else {
        save(model, FORMATS[action]);
    }
}

bool try_input(uint8_t choice, const char *bytes, size_t length)
{
    sv_buffer file = {};
    REQUIRE(sv_buffer_append(&file, bytes, length));
    if (!(choice & AS_IT_IS) && sv_sections_recognise(bytes, length))
        seal(&file);
    const sv_options *options =
        options_of("thread 1 map %s firstWords %d", choice & MAPPED ? "true" : "false",
                   choice & FIRST_WORDS ? 2 : 0);
    sv_model *model = nullptr;
    const bool opened =
        accepted(choice & FROM_FILE
                     ? sv_model_open(as_file(file.bytes, file.length), options, &model, &error)
                     : sv_model_open_memory(file.bytes, file.length, options, &model, &error));
    if (opened)
        query_model(model, S("New York cats"));
    if (opened && sv_index_exists(&model->index))
        probe(model);
    /* Buckets that a small file leaves out are rightly large when written in full. */
    if (opened && model->options.buckets * model->options.dim <= MOST_FLOATS)
        act(choice >> ACTION_SHIFT, model, &file);
    sv_model_destroy(model);
    free(file.bytes);
    return opened;
}
