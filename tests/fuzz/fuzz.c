#include "fuzz.h"

#include "options/options.h"

#include <limits.h>
#include <unistd.h>

const char SAMPLE_TEXT[] =
    "new york is big\nthe cat sat\nnew york is old\nthe caf\xC3\xA9 is new\n";

static char folder[] = "/tmp/subvec-fuzz-XXXXXX";
static char input[sizeof folder + 8];
static char output[sizeof folder + 8];
static const char *seed_folder;
static size_t seed_count;

/* Waiting for the disk would take most of the time. */
int __wrap_fsync(int);
int __wrap_fsync(int)
{
    return 0;
}

void give_up(const char *condition, const char *file, int line)
{
    (void)fprintf(stderr, "%s:%d: not so: %s\nlatest error: %s\n", file, line, condition,
                  error.message);
    abort();
}

static void remove_folder(void)
{
    (void)remove(input);
    (void)remove(output);
    (void)remove(folder);
}

void keep_seed(uint8_t choice, const void *bytes, size_t length)
{
    if (!seed_folder)
        return;
    char path[PATH_MAX];
    sv_buffer seed = {};
    REQUIRE(sv_buffer_append(&seed, &choice, 1) && sv_buffer_append(&seed, bytes, length));
    (void)snprintf(path, sizeof path, "%s/seed-%zu", seed_folder, seed_count++);
    write_file(path, seed.bytes, seed.length);
    free(seed.bytes);
}

size_t write_seeds(const char *destination)
{
    REQUIRE(mkdtemp(folder) && atexit(remove_folder) == 0);
    (void)snprintf(input, sizeof input, "%s/input", folder);
    (void)snprintf(output, sizeof output, "%s/output", folder);
    seed_folder = destination;
    make_seeds();
    return seed_count;
}

bool try_bytes(const void *bytes, size_t length)
{
    return length > 0 && try_input(*(const uint8_t *)bytes, (const char *)bytes + 1, length - 1);
}

bool accepted(sv_status status)
{
    REQUIRE(error.status == status);
    if (status == SV_OK)
        return true;
    REQUIRE(status == SV_ERROR_DATA || status == SV_ERROR_LIMIT || status == SV_ERROR_OPTION ||
            status == SV_ERROR_NOT_FOUND || status == SV_ERROR_UNSUPPORTED ||
            status == SV_ERROR_DIVERGED);
    REQUIRE(error.message[0] && !strchr(error.message, '\n'));
    error.status = SV_OK;
    return false;
}

const char *as_file(const void *bytes, size_t length)
{
    (void)unlink(input); /* Some file systems flush a file that is written over. */
    write_file(input, bytes, length);
    return input;
}

const char *output_path(void)
{
    (void)unlink(output);
    return output;
}

static int32_t check_ngram(void *user, const char *ngram, size_t length, uint32_t bucket,
                           const float *vector)
{
    REQUIRE(ngram && length > 0 && vector && bucket < ((const sv_options *)user)->buckets);
    return 0;
}

enum {
    K = 3,
    TERMS = 3
};

static void check_matches(sv_status status, const sv_model *model, const sv_match *matches)
{
    if (accepted(status))
        for (size_t i = 0; i < K; i++)
            REQUIRE(
                matches[i].id == SV_NO_WORD ||
                (matches[i].id < sv_vocab_size(sv_model_vocab(model)) && !isnan(matches[i].score)));
}

static void query_words(const sv_model *model, const char *text, const size_t *offsets)
{
    static float floats[TERMS * SV_MOST_DIM];
    const size_t room = SV_COUNT_OF(floats);
    sv_origin origins[TERMS];
    sv_match matches[K];
    sv_search search = {.size = sizeof search, .k = K};
    sv_options options = *sv_model_options(model);
    accepted(sv_model_word_vectors(model, text, offsets, TERMS, floats, room, origins, &error));
    accepted(sv_model_sentence_vector(model, text, offsets[TERMS], floats, room, &error));
    accepted(sv_model_similarities(model, text, offsets, 1, floats, room, origins, &error));
    accepted(sv_model_visit_ngrams(model, text, offsets[1], check_ngram, &options, &error));
    const sv_labelling labelling = {.size = sizeof labelling, .k = K};
    if (accepted(sv_model_classify(model, text, offsets, 1, &labelling, matches, K, &error)))
        for (size_t i = 0; i < K; i++)
            REQUIRE(matches[i].id == SV_NO_WORD ||
                    (matches[i].id < sv_vocab_size(sv_model_labels(model)) &&
                     !isnan(matches[i].score)));
    if (sv_model_dim(model) <= 64) /* The axes take the cube of this. */
        accepted(sv_model_project(model, text, offsets, TERMS, floats, room, &error));
    check_matches(sv_model_neighbours(model, text, offsets[1], &search, matches, K, &error), model,
                  matches);
    check_matches(sv_model_predict(model, text, offsets, 1, &search, matches, K, &error), model,
                  matches);
    for (; search.analogy <= SV_ANALOGY_MUL; search.analogy++)
        check_matches(
            sv_model_search_analogies(model, text, offsets, 1, &search, matches, K, &error), model,
            matches);
}

void query_model(const sv_model *model, const char *text, size_t length)
{
    query_words(model, text, (size_t[]){0, length / 3, length / 2, length});

    const sv_vocab *vocab = sv_model_vocab(model);
    sv_buffer words = {};
    size_t offsets[TERMS + 1] = {};
    for (uint32_t i = 0; i < TERMS; i++) {
        static float row[SV_MOST_DIM];
        const uint32_t id = (sv_vocab_size(vocab) - 1) * i / (TERMS - 1);
        const char *word = nullptr;
        size_t word_length = 0;
        if (!accepted(sv_vocab_word(vocab, id, &word, &word_length, &error)))
            word_length = 0;
        REQUIRE(sv_buffer_append(&words, word, word_length));
        offsets[i + 1] = words.length;
        accepted(sv_vocab_count(vocab, id, &(uint64_t){0}, &error));
        for (sv_matrix matrix = SV_MATRIX_WORDS; matrix < SV_MATRIX_BUCKETS; matrix++)
            accepted(sv_model_rows(model, matrix, id, 1, row, SV_MOST_DIM, &error));
    }
    query_words(model, words.bytes, offsets);
    free(words.bytes);
}
