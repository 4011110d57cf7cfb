#include "text/tokens.h"

#include "base/options.h"

#include <string.h>

/*
 * Most tokens are short words that were seen a moment ago. Such a word, padded with zeros, is its
 * own key in a small cache, which finds its code with no loop and no branch on its length.
 */
enum { KEY_BYTES = 16, RECENT_BITS = 13 };

typedef struct sv_recent_word {
    uint64_t key[2];
    uint32_t code;
} recent_word;

void sv_tokens_release(sv_tokens *tokens)
{
    sv_word_table_release(&tokens->words);
    free(tokens->codes);
    free(tokens->recent);
    *tokens = (sv_tokens){0};
}

void sv_tokens_clear(sv_tokens *tokens)
{
    sv_word_table_clear(&tokens->words);
    tokens->count = 0;
    tokens->line_feeds = 0;
    tokens->overlong = false;
    if (tokens->recent)
        memset(tokens->recent, 0, sizeof(recent_word) << RECENT_BITS);
}

static bool reserve_codes(sv_tokens *tokens, size_t more)
{
    return sv_reserve(&tokens->codes, &tokens->capacity, tokens->count + more, sizeof(uint32_t));
}

bool sv_tokens_add_code(sv_tokens *tokens, uint32_t code)
{
    if (!reserve_codes(tokens, 1))
        return false;
    tokens->codes[tokens->count++] = code;
    return true;
}

bool sv_tokens_add_word(sv_tokens *tokens, sv_word word)
{
    const uint32_t index = sv_word_table_add(&tokens->words, word, sv_word_hash(word));
    return index != SV_NO_WORD && sv_tokens_add_code(tokens, SV_FIRST_WORD_CODE + index);
}

/* Ones in the bytes before the first that is a space or a control character. */
static uint64_t mask_before_space(uint64_t eight)
{
    const uint64_t spaces = (eight - 0x2121212121212121U) & ~eight & 0x8080808080808080U;
    return ((spaces & -spaces) >> 7) - 1;
}

/* Makes the key of the word at `text`, and returns its length, or KEY_BYTES if it is too long. */
static size_t make_key(const char *text, uint64_t key[2])
{
    memcpy(key, text, KEY_BYTES);
    const uint64_t low = mask_before_space(key[0]);
    const uint64_t high = mask_before_space(key[1]) & -(low >> 63);
    key[0] &= low;
    key[1] &= high;
    const uint64_t ones = 0x0101010101010101U;
    return ((low & ones) + (high & ones)) * ones >> 56;
}

/* Takes the word at `*text`, however long, or the separator there. */
static bool take_slowly(sv_tokens *tokens, const char **text)
{
    const char *start = *text;
    while (!sv_is_separator(**text))
        ++*text;
    const size_t length = (size_t)(*text - start);
    tokens->overlong = length > SV_MOST_WORD_BYTES;
    if (length > 0)
        return tokens->overlong || sv_tokens_add_word(tokens, (sv_word){start, length});

    ++*text;
    tokens->line_feeds += *start == '\n';
    return (*start != '\n' && *start != '\r') || sv_tokens_add_code(tokens, SV_CODE_LINE_END);
}

bool sv_tokens_split(sv_tokens *tokens, const char *text, size_t length)
{
    if (!tokens->recent)
        tokens->recent = sv_allocate(1 << RECENT_BITS, sizeof *tokens->recent);
    if (!tokens->recent || !reserve_codes(tokens, length))
        return false;

    for (const char *end = text + length; text < end && !tokens->overlong;) {
        uint64_t key[2];
        const size_t span = make_key(text, key);
        if (span == 0 || span == KEY_BYTES || !sv_is_separator(text[span])) {
            if (!take_slowly(tokens, &text))
                return false;
            continue;
        }
        const uint64_t mixed = (key[0] + key[1] * 0xD6E8FEB86659FD93U) * 0x9E3779B97F4A7C15U;
        recent_word *recent = &tokens->recent[mixed >> (64 - RECENT_BITS)];
        if (recent->key[0] == key[0] && recent->key[1] == key[1])
            tokens->codes[tokens->count++] = recent->code;
        else if (sv_tokens_add_word(tokens, (sv_word){text, span}))
            *recent = (recent_word){{key[0], key[1]}, tokens->codes[tokens->count - 1]};
        else
            return false;
        text += span + 1;
        if (text[-1] != ' ')
            text--;
    }
    return true;
}
