#include "planted.h"

typedef struct spelling {
    char text[16];
} spelling;

/* Common syllables and endings crowd the n-grams' rows, as in a real language. */
static spelling spell(uint32_t word)
{
    static const char *const endings[] = {"ing", "ed", "tion"};
    spelling spelling = {};
    uint32_t digits = word * 7919 % 64000;
    char *next = spelling.text;
    for (int syllable = 0; syllable < 3; syllable++, digits /= 40) {
        *next++ = "bdklmnrs"[digits % 8];
        *next++ = "aeiou"[digits / 8 % 5];
    }
    const char *ending = endings[sv_scramble(word) % 3];
    memcpy(next, ending, strlen(ending));
    return spelling;
}

/* Zipf's law within the topic, and one word in four, or if noisy in two, from any topic. */
static uint32_t draw_word(planting planting, uint32_t topic, sv_random *random)
{
    if (sv_random_below(random, planting.is_noisy ? 2 : 4) == 0)
        topic = sv_random_below(random, planting.topics);
    const double place = sv_random_below(random, 1 << 20) / (double)(1 << 20);
    return ((uint32_t)pow(planting.words_per_topic + 1, place) - 1) * planting.topics + topic;
}

char *planted_text(planting planting)
{
    enum {
        SENTENCE_WORDS = 12,
        REPEATS = 8
    };
    static const char RULE[] = "------------------------------------------";
    sv_buffer text = {};
    for (uint32_t i = 0; i < planting.sentences; i++) {
        sv_random random =
            sv_random_stream(1, planting.arrangement == REPETITIVE ? i / REPEATS : i);
        const uint32_t topic = planting.arrangement == SORTED
                                   ? i * planting.topics / planting.sentences
                                   : sv_random_below(&random, planting.topics);
        for (int j = 0; j < SENTENCE_WORDS; j++)
            append(&text, "%s ", spell(draw_word(planting, topic, &random)).text);
        if (planting.arrangement == RULED && i % 4 == 0)
            append(&text, "%.*s | | | | | | | | | | | |", 30 + (int)(i % 12), RULE);
        append(&text, "%s", planting.arrangement == ONE_LINE ? "" : "\n");
    }
    return text.bytes;
}

double planted_score(const sv_model *model, planting planting)
{
    constexpr int TRIALS = 4000;
    constexpr int MOST_DIM = 300;
    const uint32_t topics = planting.topics;
    const uint32_t ranks = planting.words_per_topic;
    sv_random random = {2};
    int right = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        const uint32_t topic = sv_random_below(&random, topics);
        const uint32_t other_topic = (topic + 1 + sv_random_below(&random, topics - 1)) % topics;
        const uint32_t rank = sv_random_below(&random, ranks);
        const uint32_t other_rank = (rank + 1 + sv_random_below(&random, ranks - 1)) % ranks;
        float word[MOST_DIM];
        float friend[MOST_DIM];
        float stranger[MOST_DIM];
        vector_of(model, spell(rank * topics + topic).text, word);
        vector_of(model, spell(other_rank * topics + topic).text, friend);
        vector_of(model, spell(other_rank * topics + other_topic).text, stranger);
        const size_t dim = sv_model_dim(model);
        right += cosine(word, friend, dim) > cosine(word, stranger, dim);
    }
    return (double)right / TRIALS;
}
