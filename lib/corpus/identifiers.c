/*
 * A word is taken for an id if it contains a digit or a slash, or if its first four letters are
 * shared by an eighth of all the words. No language's commonest prefix comes near that share.
 */
#include "corpus/identifiers.h"

#include "text/letters.h"

enum {
    SAMPLES = 1024,
    PREFIX_LETTERS = 4,
    SHARED_PREFIX_ONE_IN = 8,
    FEWEST_WITH_SHARED_PREFIX = 32, /* Fewer could be the forms of one word, in a tiny corpus. */
};

typedef struct prefix {
    int32_t letters[PREFIX_LETTERS];
} prefix;

static int compare_prefixes(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(prefix));
}

static size_t count_with_shared_prefix(prefix *prefixes, size_t count, size_t least)
{
    size_t total = 0;
    qsort(prefixes, count, sizeof *prefixes, compare_prefixes);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_prefixes(&prefixes[first], &prefixes[end]) == 0)
            end++;
        total += end - first >= least ? end - first : 0;
    }
    return total;
}

/*
 * The nth sample is taken at a rank proportional to n squared. That favours frequent words, because
 * even the vocabulary of prose has a long tail of numbers.
 */
bool sv_vocab_holds_ids(const sv_vocab *vocab)
{
    prefix prefixes[SAMPLES];
    size_t prefix_count = 0;
    size_t codes = 0;
    size_t sampled = 0;
    for (uint64_t id = 0; sampled < SAMPLES && id < vocab->words.count;) {
        const sv_word word = sv_word_table_at(&vocab->words, (uint32_t)id);
        sv_letters letters;
        if (sv_word_is_code(word))
            codes++;
        else if (sv_letters_of(word, &letters) && letters.count > PREFIX_LETTERS)
            memcpy(&prefixes[prefix_count++], letters.at, sizeof(prefix));
        sampled++;
        id = sv_max(id + 1, (uint64_t)vocab->words.count * sampled * sampled / SAMPLES / SAMPLES);
    }
    const size_t least = sv_max(sampled / SHARED_PREFIX_ONE_IN, FEWEST_WITH_SHARED_PREFIX);
    return 2 * (codes + count_with_shared_prefix(prefixes, prefix_count, least)) > sampled;
}
