/* Approximate searches and pairs against exact ones, which test_search.c holds to brute force. */
#include "clusters.h"

#include "model/model.h"

enum {
    WORDS = 6000,
    DIM = 24,
    K = 10,
    QUERIES = 150
};

/* The queries follow the model's own vectors. */
static float *vectors;
static sv_model *model;

static int make_model(void **)
{
    vectors = clustered_vectors((clustering){WORDS + QUERIES, DIM, 40, 0.9F, 0.5F});
    model = model_of_vectors(vectors, WORDS, DIM);
    return sv_model_build_index(model, options_of("thread 2"), nullptr, nullptr, &error);
}

static int free_model(void **)
{
    free(vectors);
    sv_model_destroy(model);
    return 0;
}

static void find(const sv_model *searched, const float *queries, sv_search search,
                 sv_match *matches)
{
    search.size = sizeof search;
    search.k = K;
    OK(sv_model_search_vectors(searched, queries, QUERIES, &search, matches, (size_t)QUERIES * K,
                               &error));
}

/* Whatever it finds must be allowed, and have its true score. */
static double recall_of(const float *queries, sv_search search)
{
    static sv_match exact[QUERIES * K];
    static sv_match found[QUERIES * K];
    find(model, queries, search, exact);
    search.approximate = true;
    find(model, queries, search, found);
    size_t hits = 0;
    for (size_t i = 0; i < SV_COUNT_OF(found); i++) {
        const size_t id = found[i].id;
        require(id < (search.limit ? search.limit : WORDS));
        assert_true(search.excluded_count == 0 || id % 8 == 0);
        NEAR(found[i].score, cosine(vectors + id * DIM, queries + i / K * DIM, DIM), 1e-6);
        hits += found[i].score >= exact[i / K * K + K - 1].score;
    }
    return (double)hits / (double)((size_t)QUERIES * K);
}

TEST(recall_is_what_was_asked_for)
{
    const float *queries = vectors + (size_t)WORDS * DIM;
    const double rough = recall_of(queries, (sv_search){.recall = 0.5F});
    assert_true(rough >= 0.5 && rough < 0.96);
    assert_true(recall_of(queries, (sv_search){.recall = 0.9F}) >= 0.9);
    assert_true(recall_of(queries, (sv_search){.threads = 3}) >= 0.97);
    assert_true(recall_of(queries, (sv_search){.recall = 1}) == 1);

    float *strangers = clustered_vectors((clustering){QUERIES, DIM, 1, 100});
    assert_true(recall_of(strangers, (sv_search){}) >= 0.97);
    free(strangers);
}

TEST(limits_and_exclusions_are_honoured)
{
    const float *queries = vectors + (size_t)WORDS * DIM;
    static uint32_t excluded[WORDS];
    for (uint32_t id = 0; id < WORDS; id++)
        excluded[id] = id % 8 ? id : SV_NO_WORD;
    assert_true(recall_of(queries, (sv_search){.excluded = excluded, .excluded_count = WORDS}) >=
                0.97);
    assert_true(recall_of(queries, (sv_search){.limit = WORDS / 20}) >= 0.97);
    assert_true(recall_of(queries, (sv_search){.limit = K}) == 1);

    /* However far the only allowed words are, they are found. */
    for (uint32_t id = 0; id < WORDS; id++)
        excluded[id] = id >= 8 * K || id % 8 ? id : SV_NO_WORD;
    assert_true(
        recall_of(queries,
                  (sv_search){.excluded = excluded, .excluded_count = WORDS, .recall = 0.1F}) == 1);
}

TEST(a_file_keeps_its_index_and_guards_it)
{
    static sv_match before[QUERIES * K];
    static sv_match after[QUERIES * K];
    const sv_search rough = {.size = sizeof rough, .k = K, .approximate = true, .recall = 0.5F};
    sv_model *opened = reopen(model, "m.sv", nullptr);
    find(model, vectors, rough, before);
    find(opened, vectors, rough, after);
    assert_memory_equal(before, after, sizeof before);

    /* The index is the same from any number of threads, and replaces the one that was there. */
    sv_buffer file = read_file("m.sv");
    const size_t first_block =
        (size_t)((char *)opened->index.parts[SV_INDEX_BLOCKS].items - opened->image.bytes);
    OK(sv_model_build_index(opened, options_of("thread 1"), nullptr, nullptr, &error));
    OK(sv_model_save(opened, "again.sv", nullptr, &error));
    sv_buffer again = read_file("again.sv");
    assert_int_equal(again.length, file.length);
    assert_memory_equal(again.bytes, file.bytes, file.length);
    sv_model_destroy(opened);

    file.bytes[first_block + 20000] ^= 1;
    write_file("m.sv", file.bytes, file.length);
    OK(sv_model_open("m.sv", options_of("map true"), &opened, &error));
    FAILS(SV_ERROR_DATA, "checksum",
          sv_model_search_vectors(opened, vectors, QUERIES, &rough, after, SV_COUNT_OF(after),
                                  &error));
    sv_model_destroy(opened);
    free(file.bytes);
    free(again.bytes);
}

TEST(any_model_can_be_indexed)
{
    static const char *const MODELS[] = {"a 1\n", "a 0 0\nb 0 0\n",
                                         "a 1 1\nb 1 1\nc 2 2\nd 0 0\ne -1 0\n"};
    static const uint32_t NEAREST[] = {0, SV_NO_WORD, 0};
    const sv_search search = {.size = sizeof search, .k = 3, .approximate = true};
    for (size_t i = 0; i < SV_COUNT_OF(MODELS); i++) {
        sv_match matches[3];
        sv_model *small = model_from(MODELS[i]);
        FAILS(SV_ERROR_UNSUPPORTED, "needs an index",
              sv_model_search_vectors(small, (float[]){1, 1}, 1, &search, matches, 3, &error));
        OK(sv_model_build_index(small, nullptr, nullptr, nullptr, &error));
        sv_model *opened = reopen(small, "small.sv", nullptr);
        OK(sv_model_search_vectors(opened, (float[]){1, 2}, 1, &search, matches, 3, &error));
        assert_int_equal(matches[0].id, NEAREST[i]);
        sv_model_destroy(opened);
        sv_model_destroy(small);
    }
}

static int32_t keep_pairs(void *kept, const sv_pair *pairs, size_t count)
{
    return !sv_buffer_append(kept, pairs, count * sizeof *pairs);
}

/* Gives how many there are, having checked their order and their cosines. */
static size_t count_pairs(const sv_model *searched, sv_pairing pairing)
{
    sv_buffer kept = {};
    pairing.size = sizeof pairing;
    OK(sv_model_find_pairs(searched, &pairing, keep_pairs, nullptr, &kept, &error));
    const sv_pair *pairs = (const sv_pair *)kept.bytes;
    const size_t count = kept.length / sizeof *pairs;
    for (size_t i = 0; i < count; i++) {
        const size_t first = pairs[i].first;
        const size_t second = pairs[i].second;
        assert_true(first < second && pairs[i].cosine >= pairing.above - 1e-6F);
        assert_true(i == 0 || pairs[i - 1].first * (size_t)WORDS + pairs[i - 1].second <
                                  first * WORDS + second);
        NEAR(pairs[i].cosine, cosine(vectors + first * DIM, vectors + second * DIM, DIM), 1e-6);
    }
    free(kept.bytes);
    return count;
}

TEST(planted_duplicates_are_found)
{
    constexpr size_t planted = 300;
    constexpr size_t exact = 100;
    sv_random random = {5};
    float *copies = vectors + (WORDS - planted) * DIM;
    for (size_t i = 0; i < planted * DIM; i++)
        copies[i] =
            i < exact * DIM ? 3 * vectors[i] : vectors[i] + 0.3F * sv_random_signed(&random);
    sv_model *unindexed = model_of_vectors(vectors, WORDS, DIM);
    assert_in_range(count_pairs(unindexed, (sv_pairing){.above = 0.96F, .threads = 2}), planted - 3,
                    planted);
    assert_int_equal(count_pairs(unindexed, (sv_pairing){.above = 1}), exact);

    size_t close = 0;
    for (size_t first = 0; first < planted; first++)
        for (size_t second = 0; second < first; second++)
            close += cosine(vectors + first * DIM, vectors + second * DIM, DIM) >= 0.7;
    assert_true(close > 100);
    assert_int_equal(count_pairs(unindexed, (sv_pairing){.above = 0.7F, .limit = planted}), close);
    sv_model_destroy(unindexed);
}

#define WITH_MODEL(name) cmocka_unit_test_setup_teardown(name, make_model, free_model)

RUN_TESTS(WITH_MODEL(recall_is_what_was_asked_for), WITH_MODEL(limits_and_exclusions_are_honoured),
          WITH_MODEL(a_file_keeps_its_index_and_guards_it), T(any_model_can_be_indexed),
          WITH_MODEL(planted_duplicates_are_found))
