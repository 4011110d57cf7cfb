/* Storing and finding words. ranking.c makes vocabularies from counts. */
#include "corpus/vocab.h"

#include "base/error.h"
#include "corpus/joining.h"

sv_status sv_vocab_create_empty(sv_vocab **vocab, sv_error *error)
{
    *vocab = sv_allocate(1, sizeof **vocab);
    return sv_check_memory(*vocab, "a vocabulary", error);
}

void sv_vocab_destroy(sv_vocab *vocab)
{
    if (!vocab)
        return;
    if (!vocab->image) {
        sv_word_table_release(&vocab->words);
        free(vocab->counts);
    }
    sv_vocab_destroy(vocab->phrases);
    free(vocab);
}

sv_status sv_vocab_add(sv_vocab *vocab, sv_word word, uint64_t count, sv_error *error)
{
    const uint32_t next_id = vocab->words.count;
    if (word.length > SV_MOST_WORD_BYTES)
        return sv_fail(error, SV_ERROR_LIMIT, "a word is longer than %d bytes", SV_MOST_WORD_BYTES);
    if (next_id == SV_MOST_WORDS)
        return sv_fail(error, SV_ERROR_LIMIT, "there are more than %d words", SV_MOST_WORDS);
    if (!sv_reserve(&vocab->counts, &vocab->count_capacity, (size_t)next_id + 1, sizeof count) ||
        sv_word_table_add(&vocab->words, word, sv_word_hash(word)) == SV_NO_WORD)
        return sv_fail_memory(error, "a vocabulary");
    vocab->counts[next_id] = count;
    return SV_OK;
}

sv_status sv_vocab_mark(sv_vocab *phrases, sv_word phrase, uint64_t marks, sv_error *error)
{
    SV_TRY(sv_vocab_add(phrases, phrase, 0, error));
    phrases->counts[sv_word_table_find(&phrases->words, phrase)] |= marks;
    return SV_OK;
}

/* Listed phrases are added before learnt ones, so the first phrase gives the answer. */
sv_status sv_vocab_has_listed(const sv_vocab *phrases, bool *has_listed, sv_error *error)
{
    uint64_t marks = 0;
    if (sv_vocab_size(phrases) > 0)
        SV_TRY(sv_vocab_count(phrases, 0, &marks, error));
    *has_listed = marks & sv_marks_of_round(SV_LISTED_ROUND);
    return SV_OK;
}

sv_status sv_vocab_copy_wording(sv_vocab *vocab, sv_text_rules rules, const sv_vocab *phrases,
                                sv_error *error)
{
    sv_vocab_destroy(vocab->phrases);
    vocab->phrases = nullptr;
    vocab->rules = rules;
    return phrases ? sv_vocab_copy(phrases, SIZE_MAX, &vocab->phrases, error) : SV_OK;
}

sv_status sv_vocab_copy(const sv_vocab *source, size_t count, sv_vocab **copy, sv_error *error)
{
    SV_TRY(sv_vocab_create_empty(copy, error));
    for (uint32_t id = 0; id < sv_min(count, source->words.count); id++) {
        sv_word word;
        uint64_t uses = 0;
        SV_TRY(sv_vocab_at(source, id, &word, error));
        SV_TRY(sv_vocab_count(source, id, &uses, error));
        SV_TRY(sv_vocab_add(*copy, word, uses, error));
        if ((*copy)->words.count == id)
            return sv_fail(error, SV_ERROR_DATA, "word %u of the model is a repeat", id);
    }
    return sv_vocab_copy_wording(*copy, source->rules, source->phrases, error);
}

uint32_t sv_vocab_size(const sv_vocab *vocab)
{
    return vocab ? vocab->words.count : 0;
}

static sv_status check_id(const sv_vocab *vocab, uint32_t id, sv_error *error)
{
    if (id >= vocab->words.count)
        return sv_fail(error, SV_ERROR_ARGUMENT, "there is no id %u among %u words", id,
                       vocab->words.count);
    return SV_OK;
}

sv_status sv_vocab_at(const sv_vocab *vocab, uint32_t id, sv_word *word, sv_error *error)
{
    const sv_word_table *table = &vocab->words;
    if (id < table->count)
        SV_TRY(
            sv_image_check(vocab->image, table->offsets + id, 2 * sizeof *table->offsets, error));
    if (id >= table->count || table->offsets[id] > table->offsets[id + 1] ||
        table->offsets[id + 1] > table->text.length)
        return sv_fail(error, SV_ERROR_DATA, "the model is damaged: word %u is out of bounds", id);
    *word = sv_word_table_at(table, id);
    return sv_image_check(vocab->image, word->bytes, word->length, error);
}

sv_status sv_vocab_lookup(const sv_vocab *vocab, sv_word word, uint32_t *id, sv_error *error)
{
    const sv_word_table *table = &vocab->words;
    const uint32_t hash = sv_word_hash(word);
    *id = SV_NO_WORD;
    /* Bounded, because a file's table might have no empty slot. */
    for (size_t step = 0; step < table->slot_count; step++) {
        const sv_slot *slot = &table->slots[(hash + step) & (table->slot_count - 1)];
        SV_TRY(sv_image_check(vocab->image, slot, sizeof *slot, error));
        if (slot->number == 0)
            break;
        if (slot->hash != hash)
            continue;
        sv_word held;
        SV_TRY(sv_vocab_at(vocab, slot->number - 1, &held, error));
        if (sv_word_equals(held, word)) {
            *id = slot->number - 1;
            break;
        }
    }
    return SV_OK;
}

sv_status sv_vocab_word(const sv_vocab *vocab, uint32_t id, const char **word, size_t *length,
                        sv_error *error)
{
    SV_REQUIRE(vocab, error);
    SV_REQUIRE(word, error);
    SV_REQUIRE(length, error);
    SV_TRY(check_id(vocab, id, error));
    sv_word found;
    SV_TRY(sv_vocab_at(vocab, id, &found, error));
    *word = found.bytes;
    *length = found.length;
    return SV_OK;
}

sv_status sv_vocab_count(const sv_vocab *vocab, uint32_t id, uint64_t *count, sv_error *error)
{
    SV_REQUIRE(vocab, error);
    SV_REQUIRE(count, error);
    SV_TRY(check_id(vocab, id, error));
    if (vocab->counts)
        SV_TRY(sv_image_check(vocab->image, vocab->counts + id, sizeof *count, error));
    *count = vocab->counts ? vocab->counts[id] : 0;
    return SV_OK;
}

sv_status sv_vocab_view(const sv_vocab *vocab, const char **text, const uint64_t **offsets,
                        const uint64_t **counts, sv_error *error)
{
    SV_REQUIRE(vocab, error);
    SV_REQUIRE(text, error);
    SV_REQUIRE(offsets, error);
    SV_REQUIRE(counts, error);
    const sv_word_table *table = &vocab->words;
    if (vocab->image) /* The caller will read the arrays unchecked, so verify them all now. */
        for (uint32_t id = 0; id < table->count; id++)
            SV_TRY(sv_vocab_at(vocab, id, &(sv_word){}, error));
    if (vocab->counts)
        SV_TRY(sv_image_check(vocab->image, vocab->counts, table->count * sizeof **counts, error));
    *text = table->text.bytes;
    *offsets = table->offsets;
    *counts = vocab->counts;
    return SV_OK;
}
