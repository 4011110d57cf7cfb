#include "digest.h"

#include "options/options.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

const char SMALL_TEXT[] = "New York is big and the cat is small\nthe cat sat in New York\n"
                          "a dog sat in the Cafe\xCC\x81, and the dog is old\nNew York is old\n";

void digest_bytes(uint64_t *digest, const void *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        *digest = sv_scramble(*digest + 1 + ((const uint8_t *)bytes)[i]);
}

sv_status digest_model(const sv_model *model, uint64_t *digest, sv_error *error)
{
    const sv_vocab *vocab = sv_model_vocab(model);
    for (uint32_t id = 0; id < sv_vocab_size(vocab); id++) {
        const char *word = nullptr;
        size_t length = 0;
        float row[SV_MOST_DIM];
        SV_TRY(sv_vocab_word(vocab, id, &word, &length, error));
        SV_TRY(sv_model_rows(model, SV_MATRIX_WORDS, id, 1, row, SV_COUNT_OF(row), error));
        digest_bytes(digest, word, length);
        digest_bytes(digest, row, sv_model_dim(model) * sizeof *row);
    }
    return SV_OK;
}

static int32_t digest_ngram(void *digest, const char *ngram, size_t length, uint32_t bucket,
                            const float *vector)
{
    digest_bytes(digest, ngram, length);
    digest_bytes(digest, &bucket, sizeof bucket);
    digest_bytes(digest, vector, sizeof *vector);
    return 0;
}

sv_status digest_queries(const sv_model *model, uint32_t threads, uint64_t *digest, sv_error *error)
{
    enum {
        ROOM = 4 * 64,
        K = 3,
        MATCHES = 4 * K
    };
    static const char WORDS[] = "catdogoldCafe\xCC\x81s";
    static const size_t OFFSETS[] = {0, 3, 6, 9, sizeof WORDS - 1};
    struct {
        float words[ROOM], word[ROOM], sentences[ROOM], sentence[ROOM], points[8], cosines[3];
        sv_match matches[6][MATCHES];
        sv_origin origins[6];
        uint32_t id;
    } got = {};
    const sv_search search = {sizeof search, K, 0, threads, SV_ANALOGY_ADD, (uint32_t[]){0}, 1};
    const sv_search product = {sizeof product, K, 0, threads, SV_ANALOGY_MUL};
    SV_TRY(sv_vocab_find(sv_model_vocab(model), S("Cafe\xCC\x81,"), &got.id, error));
    SV_TRY(sv_model_word_vectors(model, WORDS, OFFSETS, 4, got.words, ROOM, got.origins, error));
    SV_TRY(sv_model_word_vector(model, S("New York"), got.word, ROOM, nullptr, error));
    SV_TRY(sv_model_sentence_vectors(model, WORDS, OFFSETS, 4, got.sentences, ROOM, error));
    SV_TRY(sv_model_sentence_vector(model, S(SMALL_TEXT), got.sentence, ROOM, error));
    SV_TRY(sv_model_similarities(model, WORDS, OFFSETS, 2, got.cosines, 2, got.origins + 4, error));
    SV_TRY(sv_model_similarity(model, S("cat"), S("dog"), &got.cosines[2], error));
    SV_TRY(sv_model_visit_ngrams(model, S("Cats"), digest_ngram, digest, error));
    SV_TRY(sv_model_project(model, WORDS, OFFSETS, 3, got.points, 8, error));
    SV_TRY(sv_model_neighbours(model, S("cat"), &search, got.matches[0], K, error));
    SV_TRY(
        sv_model_search_words(model, WORDS, OFFSETS, 4, &search, got.matches[1], MATCHES, error));
    SV_TRY(sv_model_search_vectors(model, got.words, 4, &search, got.matches[2], MATCHES, error));
    SV_TRY(sv_model_search_analogies(model, WORDS, OFFSETS, 1, &search, got.matches[3], K, error));
    SV_TRY(sv_model_search_analogies(model, WORDS, OFFSETS, 1, &product, got.matches[4], K, error));
    sv_model_info info = {.size = sizeof info};
    SV_TRY(sv_model_describe(model, &info, error));
    if (info.has_output)
        SV_TRY(sv_model_predict(model, WORDS, OFFSETS, 4, &search, got.matches[5], MATCHES, error));
    digest_bytes(digest, &got, sizeof got);
    return SV_OK;
}

sv_status digest_run(sv_trainer *trainer, sv_progress_fn progress, uint64_t *digest,
                     sv_error *error)
{
    sv_model *model = nullptr;
    SV_TRY(sv_trainer_run(trainer, progress, nullptr, error));
    SV_TRY(sv_trainer_finish(trainer, &model, error));
    const sv_status status = digest_model(model, digest, error);
    sv_model_destroy(model);
    return status;
}

sv_status digest_training(const char *text, const sv_options *options, uint64_t *digest,
                          sv_error *error)
{
    sv_corpus *corpus = nullptr;
    sv_trainer *trainer = nullptr;
    sv_status status = sv_corpus_create(options, &corpus, error);
    if (status == SV_OK)
        status = sv_corpus_add_memory(corpus, S(text), error);
    if (status == SV_OK)
        status = sv_trainer_create(corpus, nullptr, options, &trainer, error);
    if (status == SV_OK)
        status = digest_run(trainer, nullptr, digest, error);
    sv_trainer_destroy(trainer);
    sv_corpus_destroy(corpus);
    return status;
}

int in_child(int (*work)(const void *context), const void *context)
{
    const pid_t child = fork();
    if (child == 0) {
        (void)signal(SIGSEGV, SIG_DFL); /* CMocka's handler would go on to the next test. */
        alarm(60);
        _exit(work(context));
    }
    int status = 0;
    assert_true(child > 0 && waitpid(child, &status, 0) == child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}
