#include "train/examples/baskets.h"

#include "base/error.h"

enum {
    CODES_AT_ONCE = 1 << 16
};

/*
 * One step of the Fisher-Yates shuffle, in place: swaps `word` with itself or with one of the
 * `before` words that precede it, which are already shuffled.
 */
static void shuffle_in(uint32_t *word, uint32_t before, sv_random *random)
{
    uint32_t *other = word - sv_random_below(random, before + 1);
    const uint32_t held = *word;
    *word = *other;
    *other = held;
}

void sv_baskets_shuffle_chunk(sv_chunk *chunk, sv_random *random)
{
    for (size_t i = 0; i < chunk->count; i++)
        shuffle_in(chunk->words + i, (uint32_t)chunk->before[i], random);
}

typedef struct window {
    uint32_t *codes;
    size_t capacity;
    size_t unended; /* the codes at its start, of a line that goes on past those that are read */
} window;

static sv_status shuffle_more(window *self, size_t count, sv_random *random, sv_spool *shuffled,
                              sv_error *error)
{
    const size_t end = self->unended + count;
    size_t line = 0;
    for (size_t i = self->unended; i < end; i++) {
        if (self->codes[i] == SV_CODE_LINE_END)
            line = i + 1;
        else
            shuffle_in(self->codes + i, (uint32_t)sv_min(i - line, UINT32_MAX - 1), random);
    }
    self->unended = end - line;
    if (line == 0)
        return SV_OK;
    SV_TRY(sv_spool_append(shuffled, self->codes, line * sizeof *self->codes, error));
    memmove(self->codes, self->codes + line, self->unended * sizeof *self->codes);
    return SV_OK;
}

/* A corpus ends with a line end, so nothing is left over. */
static sv_status shuffle_all(window *self, const sv_corpus *corpus, sv_random random,
                             sv_spool *shuffled, sv_error *error)
{
    for (uint64_t first = 0; first < sv_corpus_length(corpus); first += CODES_AT_ONCE) {
        const size_t count = sv_min(CODES_AT_ONCE, sv_corpus_length(corpus) - first);
        if (!sv_reserve(&self->codes, &self->capacity, self->unended + count, sizeof *self->codes))
            return sv_fail_memory(error, "shuffling a line");
        SV_TRY(sv_corpus_read(corpus, first, count, self->codes + self->unended, error));
        SV_TRY(shuffle_more(self, count, &random, shuffled, error));
    }
    return SV_OK;
}

sv_status sv_baskets_shuffle_corpus(const sv_corpus *corpus, sv_random random, sv_spool *shuffled,
                                    sv_error *error)
{
    window self = {};
    const sv_status status = shuffle_all(&self, corpus, random, shuffled, error);
    free(self.codes);
    return status;
}
