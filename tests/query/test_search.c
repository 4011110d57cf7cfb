/*
 * Searches against brute force in double precision, and the other queries against hand-worked
 * cases.
 */
#include "clusters.h"
#include "planted.h"

enum {
    WORDS = 7000,
    DIM = 19,
    K = 5,
    QUERIES = 70,
    LIMIT = 6500
};

static sv_model *random_model(void)
{
    sv_buffer text = {};
    sv_random random = {1};
    for (int i = 0; i < WORDS; i++) {
        append(&text, "%04d", i);
        for (int d = 0; d < DIM; d++)
            append(&text, " %d", (int)sv_random_below(&random, 200) - 100);
        append(&text, "\n");
    }
    sv_model *model = model_from(text.bytes);
    free(text.bytes);
    return model;
}

typedef enum kind {
    NEIGHBOURS,
    ADD,
    MUL
} kind;

static double true_score(const float *rows, kind kind, const uint32_t *asked, size_t id)
{
    double near[3];
    for (size_t i = 0; i < (kind == NEIGHBOURS ? 1 : 3); i++)
        near[i] = cosine(rows + id * DIM, rows + (size_t)asked[i] * DIM, DIM);
    if (kind != ADD)
        return kind == NEIGHBOURS
                   ? near[0]
                   : (1 + near[1]) / 2 * (1 + near[2]) / 2 / ((1 + near[0]) / 2 + 1e-6);
    const float *a = rows + (size_t)asked[0] * DIM;
    const float *b = rows + (size_t)asked[1] * DIM;
    const float *c = rows + (size_t)asked[2] * DIM;
    return (near[1] - near[0] + near[2]) /
           sqrt(3 + 2 * (cosine(b, c, DIM) - cosine(a, b, DIM) - cosine(a, c, DIM)));
}

static void assert_best(const float *rows, kind kind, const uint32_t *asked, uint32_t excluded,
                        const sv_match *matches)
{
    const size_t last = kind == NEIGHBOURS ? 0 : 2;
    size_t better = 0;
    for (uint32_t id = 0; id < LIMIT; id++)
        if (id != excluded && (id < asked[0] || id > asked[last]))
            better += true_score(rows, kind, asked, id) > matches[K - 1].score * 1.0001;
    assert_in_range(better, K - 2, K - 1);
    for (size_t i = 0; i < K; i++) {
        const uint32_t id = matches[i].id;
        assert_true(id < LIMIT && id != excluded && (id < asked[0] || id > asked[last]));
        assert_true(i == 0 || matches[i].score < matches[i - 1].score);
        NEAR(matches[i].score / true_score(rows, kind, asked, id), 1, 1e-4);
    }
}

static void assert_exact(const sv_model *model, kind kind, size_t count, uint32_t threads)
{
    const size_t each = kind == NEIGHBOURS ? 1 : 3;
    float *rows = matrix_of(model, SV_MATRIX_WORDS);
    sv_buffer text = {};
    size_t offsets[3 * QUERIES + 1] = {};
    uint32_t asked[3 * QUERIES];
    for (uint32_t i = 0; i < each * count; offsets[++i] = text.length)
        append(&text, "%04u", asked[i] = i);
    uint32_t excluded = SV_NO_WORD;
    const sv_search search = {sizeof search, K, LIMIT, threads, kind == MUL, &excluded, 1};
    sv_match matches[QUERIES * K];
    for (int pass = 0; pass < 2; pass++) {
        OK((kind == NEIGHBOURS ? sv_model_search_words : sv_model_search_analogies)(
            model, text.bytes, offsets, count, &search, matches, count * K, &error));
        for (size_t query = 0; query < count; query += 3)
            assert_best(rows, kind, asked + query * each, excluded, matches + query * K);
        excluded = matches[0].id;
    }
    free(text.bytes);
    free(rows);
}

TEST(searches_are_exact_in_every_storage)
{
    static const char *const storages[] = {"float", "half", "int8", "pq"};
    sv_model *model = random_model();
    for (size_t i = 0; i < SV_COUNT_OF(storages); i++) {
        sv_model *stored = nullptr;
        OK(sv_model_shrink(model, options_of("storage %s", storages[i]), nullptr, nullptr, &stored,
                           nullptr, &error));
        for (kind kind = NEIGHBOURS; kind <= MUL; kind++) {
            assert_exact(stored, kind, 1, (uint32_t)i);
            assert_exact(stored, kind, i == 0 ? QUERIES : 7, 3 - (uint32_t)i);
        }
        sv_model_destroy(stored);
    }
    sv_model_destroy(model);
}

/* A bound that is too low shows where many cosines are close together, as they are here. */
TEST(no_neighbour_is_lost_to_rounding)
{
    static const clustering SHAPES[] = {
        {2000, 3, 4, 0.05F}, {2000, 30, 2, 0.05F}, {1000, 17, 9, 1, 20}, {130, 4096, 2, 0.3F}};
    for (size_t shape = 0; shape < SV_COUNT_OF(SHAPES); shape++) {
        const size_t count = SHAPES[shape].count;
        const size_t dim = SHAPES[shape].dim;
        float *rows = clustered_vectors(SHAPES[shape]);
        sv_model *model = model_of_vectors(rows, count, dim);
        for (const float *query = rows; query < rows + 10 * dim; query += dim) {
            sv_match matches[K];
            OK(sv_model_search_vectors(model, query, 1, &(sv_search){sizeof(sv_search), K}, matches,
                                       K, &error));
            const double worst = cosine(rows + matches[K - 1].id * dim, query, dim);
            size_t better = 0;
            for (size_t id = 0; id < count; id++)
                better += cosine(rows + id * dim, query, dim) > worst + 1e-6;
            assert_in_range(better, 0, K - 1);
        }
        sv_model_destroy(model);
        free(rows);
    }
}

TEST(cosines_are_right_at_any_length)
{
    static const float SCALES[] = {0x1p-140F, 1e-22F, 1, 1e16F, 0x1p125F};
    const sv_search search = {.size = sizeof search, .k = 2};
    for (size_t i = 0; i < SV_COUNT_OF(SCALES) * SV_COUNT_OF(SCALES); i++) {
        const float stored = SCALES[i / SV_COUNT_OF(SCALES)];
        const float asked = SCALES[i % SV_COUNT_OF(SCALES)];
        sv_model *made = model_of_vectors((float[]){0, stored, 4 * stored, 3 * stored}, 2, 2);
        sv_model *model = reopen(made, i % 2 ? "m.vec" : "m.w2v", nullptr);
        sv_match matches[2];
        float similarity = 0;
        OK(sv_model_search_vectors(model, (float[]){3 * asked, 4 * asked}, 1, &search, matches, 2,
                                   &error));
        assert_int_equal(matches[0].id, 1);
        NEAR(matches[0].score, 0.96, 1e-6);
        NEAR(matches[1].score, 0.8, 1e-6);
        OK(sv_model_similarity(model, S("0"), S("1"), &similarity, &error));
        NEAR(similarity, 0.6, 1e-6);
        if (stored > 1) {
            FAILS(SV_ERROR_LIMIT, "'0' holds a number above",
                  sv_model_refine(model, nullptr, &(sv_model *){}, &error));
            FAILS(SV_ERROR_LIMIT, "too large", sv_model_save(model, "m.bin", nullptr, &error));
        }
        sv_model_destroy(model);
        sv_model_destroy(made);
    }
}

static const char COMPASS[] = "east 2 0\nnorth 0 3\nwest -1 0\nnortheast 1 1\nnowhere 0 0\n";

TEST(small_cases_by_hand)
{
    sv_model *model = model_from(COMPASS);
    const sv_search search = {.size = sizeof search, .k = 6};
    sv_match matches[12];
    OK(sv_model_search_vectors(model, (float[]){5, 0, 0, 0}, 2, &search, matches, 12, &error));
    static const uint32_t order[] = {0, 3, 1, 4, 2, SV_NO_WORD, SV_NO_WORD};
    for (size_t i = 0; i < SV_COUNT_OF(order); i++)
        assert_int_equal(matches[i].id, order[i]);
    FAILS(SV_ERROR_NOT_FOUND, "'south'",
          sv_model_neighbours(model, S("south"), &search, matches, 6, &error));
    FAILS(SV_ERROR_ARGUMENT, "not finite",
          sv_model_search_vectors(model, (float[]){NAN, 0}, 1, &search, matches, 6, &error));

    OK(sv_model_search_vectors(model, nullptr, 0, &search, nullptr, 0, &error));
    const struct {
        sv_search known;
        uint64_t later;
    } newer = {{.size = sizeof newer, .k = 1}, 1};
    FAILS(SV_ERROR_UNSUPPORTED, "this release",
          sv_model_neighbours(model, S("east"), &newer.known, matches, 1, &error));

    float values[4];
    sv_origin origins[2];
    const list pairs = list_of("east|northeast|east|south");
    OK(sv_model_similarities(model, pairs.text, pairs.offsets, 2, values, 2, origins, &error));
    NEAR(values[0], M_SQRT1_2, 1e-6);
    assert_true(origins[0] == SV_ORIGIN_KNOWN && origins[1] == SV_ORIGIN_NOTHING && values[1] == 0);
    OK(sv_model_sentence_vector(model, S("east nowhere north south east"), values, 2, &error));
    NEAR(values[0], 2.0 / 3, 1e-6);
    NEAR(values[1], 1.0 / 3, 1e-6);

    float points[6];
    const list three = list_of("east|north|west");
    OK(sv_model_project(model, three.text, three.offsets, 3, points, 6, &error));
    static const double expected[] = {1, -1.0 / 3, 0, 2.0 / 3, -1, -1.0 / 3};
    for (size_t i = 0; i < 6; i++)
        NEAR(points[i], expected[i], 1e-5);
    sv_model_destroy(model);
}

TEST(sums_and_odd_ones_by_hand)
{
    sv_model *model = model_from(COMPASS);
    const list words = list_of("east|north|west|west|east|south");
    /* 3 east + 4 north; (-2, 0) alone; west - west; and a sum with an unknown word. */
    const sv_sums sums = {.size = sizeof sums,
                          .count = 4,
                          .starts = (size_t[]){0, 2, 2, 4, 6},
                          .text = words.text,
                          .offsets = words.offsets,
                          .weights = (float[]){3, 4, 1, -1, 1, 1},
                          .vectors = (float[]){0, 0, -2, 0, 0, 0, 0, 0}};
    sv_match matches[4 * 2];
    OK(sv_model_search_sums(model, &sums, &(sv_search){sizeof(sv_search), 2}, matches, 8, &error));
    static const uint32_t expected[] = {3, 4, 2, 1, SV_NO_WORD, SV_NO_WORD, SV_NO_WORD, SV_NO_WORD};
    for (size_t i = 0; i < SV_COUNT_OF(expected); i++)
        assert_int_equal(matches[i].id, expected[i]);
    NEAR(matches[0].score, 1.4 * M_SQRT1_2, 1e-6);

    size_t odd = 0;
    const list four = list_of("east|west|northeast|north");
    OK(sv_model_odd_one_out(model, four.text, four.offsets, 4, &odd, &error));
    assert_int_equal(odd, 1);
    FAILS(SV_ERROR_NOT_FOUND, "'south'",
          sv_model_odd_one_out(model, words.text, words.offsets, 6, &odd, &error));
    sv_model_destroy(model);
}

static sv_origin origin_of(const sv_model *model, const char *word)
{
    float vector[DIM];
    sv_origin origin = -1;
    OK(sv_model_word_vector(model, S(word), vector, DIM, &origin, &error));
    return origin;
}

TEST(origins_go_by_ngrams_and_not_by_buckets)
{
    sv_model *trained =
        train_on("rivers flow , hà nội",
                 options_of("dim 4 minCount 1 bucket 3 lowercase true splitPunctuation true"));
    sv_model *models[] = {trained, reopen(trained, "m.sv", nullptr),
                          reopen(trained, "m.bin", options_of("lossy true"))};
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(origin_of(models[i], "rivers"), SV_ORIGIN_KNOWN);
        assert_int_equal(origin_of(models[i], "driver"), SV_ORIGIN_COMPOSED);
        assert_int_equal(origin_of(models[i], "HA\u0300"),
                         i < 2 ? SV_ORIGIN_KNOWN : SV_ORIGIN_NOTHING);
        assert_int_equal(origin_of(models[i], "Flow,"), SV_ORIGIN_COMPOSED);
        for (int n = 0; n < 1000; n++) {
            char word[] = {'\xD0', (char)(0xB0 + n % 10),  '\xD0', (char)(0xB0 + n / 10 % 10),
                           '\xD1', (char)(0x80 + n / 100), 0};
            assert_int_equal(origin_of(models[i], word), SV_ORIGIN_NOTHING);
        }
    }
    for (size_t i = 0; i < 3; i++)
        sv_model_destroy(models[i]);
}

TEST(predictions_are_the_frequencies_of_what_fills_the_context)
{
    static const char *const kinds[] = {"loss softmax maxn 0", "loss softmax", "loss hs maxn 0"};
    sv_buffer text = {};
    for (int i = 0; i < 2000; i++)
        append(&text, "left %s right\nup down\n", i % 4 ? "often" : "seldom");
    for (size_t i = 0; i < SV_COUNT_OF(kinds); i++) {
        sv_model *model =
            train_on(text.bytes, options_of("model cbow dim 8 ws 1 t 0 thread 1 %s", kinds[i]));
        const list contexts = list_of("left right|ξξξ");
        const sv_search search = {.size = sizeof search, .k = 6};
        sv_match matches[12];
        OK(sv_model_predict(model, contexts.text, contexts.offsets, 2, &search, matches, 12,
                            &error));
        assert_int_equal(matches[0].id, id_of(sv_model_vocab(model), "often"));
        NEAR(matches[0].score, 0.75, 0.03);
        NEAR(matches[1].score, 0.25, 0.03);
        double total = 0;
        for (size_t j = 0; j < 6; j++)
            total += matches[j].score;
        NEAR(total, 1, 1e-4);
        assert_int_equal(matches[6].id, SV_NO_WORD);
        sv_model_destroy(model);
    }
    free(text.bytes);
}

RUN_TESTS(T(searches_are_exact_in_every_storage), T(no_neighbour_is_lost_to_rounding),
          T(cosines_are_right_at_any_length), T(small_cases_by_hand), T(sums_and_odd_ones_by_hand),
          T(origins_go_by_ngrams_and_not_by_buckets),
          T(predictions_are_the_frequencies_of_what_fills_the_context))
