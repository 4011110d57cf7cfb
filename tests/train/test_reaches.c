/* Which words meet under each reach, and with what weight. */
#include "support.h"
#include "train/examples/examples.h"

enum {
    WORDS = 12,
    HEIGHT = 4
};

/* By input word and target word: the mean weight in an epoch. */
typedef struct meetings {
    double of[WORDS][WORDS];
} meetings;

static void add_tile(meetings *sum, const sv_examples *examples, sv_batch batch, double share)
{
    const sv_example_tile *tile = &examples->tile;
    for (size_t i = 0; i < tile->count; i++) {
        for (size_t j = tile->inputs.first; j < tile->inputs.end; j++) {
            const size_t input = j - tile->inputs.first;
            const float counts_for = examples->shape.averages_inputs
                                         ? tile->input_weights[input * HEIGHT + i]
                                         : (float)(input == i);
            for (size_t t = 0; t < tile->target_count; t++)
                sum->of[batch.inputs[j]][tile->targets[t]] +=
                    share * counts_for * tile->target_weights[t * HEIGHT + i];
        }
    }
}

/* Words are single letters from 'a', and their ids follow the alphabet. */
static meetings meet(const char *text, const char *settings, size_t chunk_length, int epochs)
{
    const sv_options *options = options_of("t 0 minCount 1 %s", settings);
    sv_corpus *corpus = corpus_of(text, options);
    sv_vocab *vocab = nullptr;
    sv_replay replay;
    sv_example_shape shape;
    sv_examples examples;
    OK(sv_vocab_create(corpus, options, &vocab, &error));
    OK(sv_replay_init(&replay, corpus, vocab, options, &error));
    OK(sv_example_shape_find(options, (sv_example_source){&replay}, &shape, &error));
    require(sv_examples_init(&examples, shape, HEIGHT, chunk_length, 0));
    float *sizes = allocate(examples.capacity, sizeof *sizes);
    for (size_t i = 0; i < examples.capacity; i++)
        sizes[i] = 1;

    meetings sum = {};
    sv_random random = {1};
    for (int epoch = 0; epoch < epochs; epoch++) {
        for (uint64_t first = 0; first < replay.length; first += chunk_length) {
            const sv_passages passage = {.first_code = first, .length = chunk_length, .count = 1};
            OK(examples.kind->read(&examples, (sv_example_source){&replay}, passage, &random,
                                   &error));
            for (sv_batch batch; examples.kind->next_batch(&examples, &random, &batch);)
                while (examples.kind->next_tile(&examples, sizes))
                    add_tile(&sum, &examples, batch, 1.0 / epochs);
        }
    }
    free(sizes);
    sv_examples_release(&examples);
    sv_replay_release(&replay);
    sv_vocab_destroy(vocab);
    sv_corpus_destroy(corpus);
    return sum;
}

static const char *const METHODS[] = {"model skipgram schedule tiled", "model cbow schedule tiled",
                                      "model skipgram schedule single",
                                      "model cbow schedule single"};

static meetings meet_by(size_t method, const char *text, const char *more, int epochs)
{
    char settings[96];
    (void)snprintf(settings, sizeof settings, "%s %s", METHODS[method], more);
    return meet(text, settings, 64, epochs);
}

TEST(a_fixed_reach_takes_in_every_word_within_it)
{
    for (size_t method = 0; method < SV_COUNT_OF(METHODS); method++) {
        const meetings met = meet_by(method, "a b c d e f g h i\nj k l", "ws 3 reach fixed", 2);
        for (int a = 0; a < WORDS; a++)
            for (int b = 0; b < WORDS; b++)
                NEAR(met.of[a][b], a != b && abs(a - b) <= 3 && (a < 9) == (b < 9), 1e-6);
    }
}

/* Of the 36 pairs of places in a line of 9, there are 8 + 7 within a reach of 2. */
TEST(in_a_basket_every_pair_is_as_likely_to_meet)
{
    for (size_t method = 0; method < SV_COUNT_OF(METHODS); method++) {
        const meetings met = meet_by(method, "a b c d e f g h i\nj k l", "ws 2 reach line", 3000);
        for (int a = 0; a < WORDS; a++) {
            for (int b = 0; b < WORDS; b++) {
                if (a != b && a < 9 && b < 9)
                    NEAR(met.of[a][b], 15.0 / 36, 0.04);
                else
                    NEAR(met.of[a][b], a != b && a >= 9 && b >= 9, 1e-6);
            }
        }
    }
}

TEST(the_two_ends_of_a_basket_meet_though_chunks_cut_it)
{
    const int each = 40000;
    sv_buffer text = {};
    for (int i = 0; i < 2 * each; i++)
        append(&text, i < each ? "a " : "b ");
    const meetings met = meet(text.bytes, "schedule tiled ws 2 reach line", 1000, 1);
    /* Each word meets four others, of which half are of the other kind. */
    NEAR(met.of[0][1], 2 * each, 0.02 * each);
    NEAR(met.of[0][0], 2 * each, 0.02 * each);
    free(text.bytes);
}

RUN_TESTS(T(a_fixed_reach_takes_in_every_word_within_it),
          T(in_a_basket_every_pair_is_as_likely_to_meet),
          T(the_two_ends_of_a_basket_meet_though_chunks_cut_it))
