#include "corpus/tally.h"

/* What a word costs beside its text: its entry, birth, offset and share of the hash slots. */
enum {
    BYTES_PER_WORD = 56
};

sv_tally sv_tally_make(uint64_t budget)
{
    return (sv_tally){.budget = budget, .code_count = SV_FIRST_WORD_CODE};
}

void sv_tally_release(sv_tally *tally)
{
    sv_word_table_release(&tally->words);
    free(tally->entries);
    free(tally->births);
}

static bool reserve_word(sv_tally *tally)
{
    const size_t needed = (size_t)tally->code_count + 1;
    return sv_reserve(&tally->entries, &tally->entry_capacity, needed, sizeof *tally->entries) &&
           sv_reserve(&tally->births, &tally->birth_capacity, needed, sizeof *tally->births);
}

uint32_t sv_tally_add(sv_tally *tally, sv_word word, uint32_t hash, uint64_t count,
                      uint64_t position)
{
    const uint32_t known = tally->words.count;
    const uint32_t index =
        reserve_word(tally) ? sv_word_table_add(&tally->words, word, hash) : SV_NO_WORD;
    if (index == SV_NO_WORD)
        return SV_CODE_FORGOTTEN;

    sv_tally_entry *entry = &tally->entries[index];
    if (index == known) {
        const bool none_free = SV_FIRST_WORD_CODE + index == tally->code_count;
        *entry = (sv_tally_entry){.code = none_free ? tally->code_count++ : entry->code};
        tally->births[entry->code] = position;
    }
    entry->count += count;
    return entry->code;
}

static uint64_t bytes_of_words_above(const sv_tally *tally, uint64_t count)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < tally->words.count; i++)
        if (tally->entries[i].count > count)
            bytes += BYTES_PER_WORD + sv_word_table_at(&tally->words, i).length;
    return bytes;
}

typedef struct pruning {
    sv_tally *tally;
    uint64_t highest_forgotten;
    uint32_t kept;
} pruning;

/* Entries are swapped and not overwritten, so that the freed codes collect after the kept ones. */
static bool keep_if_frequent(void *context, uint32_t index)
{
    pruning *pruning = context;
    sv_tally_entry *entries = pruning->tally->entries;
    const sv_tally_entry entry = entries[index];
    if (entry.count <= pruning->highest_forgotten) {
        pruning->tally->forgotten_tokens += entry.count;
        return false;
    }
    entries[index] = entries[pruning->kept];
    entries[pruning->kept++] = entry;
    return true;
}

void sv_tally_trim(sv_tally *tally)
{
    if (tally->words.text.length + (uint64_t)BYTES_PER_WORD * tally->words.count <= tally->budget)
        return;
    pruning pruning = {.tally = tally, .highest_forgotten = 1};
    while (bytes_of_words_above(tally, pruning.highest_forgotten) > tally->budget / 2)
        pruning.highest_forgotten += 1 + pruning.highest_forgotten / 4;
    sv_word_table_filter(&tally->words, keep_if_frequent, &pruning);
}
