#include "text/tokens.h"

#include <string.h>

/*
 * Most tokens are short words that were seen a moment ago. Such a word, padded with zeros to 16
 * bytes, is its own key in a direct-mapped cache. So its code is found with two comparisons, with
 * no loop over its bytes and no branch on its length.
 */
enum {
    KEY_BYTES = 16,
    RECENT_BITS = 13,
    LASTING_RECENT_BITS = 16
};

/* A token this long, twenty characters of a script without spaces, may be a whole clause. */
constexpr size_t SHORTEST_UNSPACED_CLAUSE = 60;

typedef struct sv_recent_word {
    uint64_t key[2];
    uint32_t code;
} recent_word;

/* The codes that a token became when it was normalised, as a range of `expansion_codes`. */
typedef struct sv_expansion {
    size_t first;
    size_t count;
    bool invalid;
} expansion;

static unsigned recent_bits(const sv_tokens *tokens)
{
    return tokens->is_lasting ? LASTING_RECENT_BITS : RECENT_BITS;
}

void sv_tokens_release(sv_tokens *tokens)
{
    sv_word_table_release(&tokens->words);
    sv_word_table_release(&tokens->reworked);
    sv_normaliser_release(&tokens->normaliser);
    free(tokens->codes);
    free(tokens->recent);
    free(tokens->expansions);
    free(tokens->expansion_codes.bytes);
    free(tokens->scratch.bytes);
    *tokens = (sv_tokens){};
}

void sv_tokens_clear(sv_tokens *tokens, sv_text_rules rules, const char *label_prefix)
{
    sv_word_table_clear(&tokens->words);
    sv_word_table_clear(&tokens->reworked);
    tokens->rules = rules;
    tokens->label_prefix = label_prefix;
    tokens->expansion_codes.length = 0;
    tokens->count = tokens->lines = 0;
    memset(tokens->oddities, 0, sizeof tokens->oddities);
    if (tokens->recent)
        memset(tokens->recent, 0, sizeof(recent_word) << recent_bits(tokens));
}

static bool reserve_codes(sv_tokens *tokens, size_t more)
{
    return sv_reserve(&tokens->codes, &tokens->capacity, tokens->count + more, sizeof(uint32_t));
}

static bool add_code(sv_tokens *tokens, uint32_t code)
{
    if (!reserve_codes(tokens, 1))
        return false;
    tokens->codes[tokens->count++] = code;
    return true;
}

bool sv_tokens_end_line(sv_tokens *tokens)
{
    tokens->lines++;
    return add_code(tokens, SV_CODE_LINE_END);
}

void sv_tokens_note(sv_tokens *tokens, sv_oddity oddity, uint64_t count)
{
    sv_sightings *seen = &tokens->oddities[oddity];
    if (seen->count == 0)
        seen->lines_before = tokens->lines;
    seen->count += count;
}

/* Counts the words that are lost: none for an image in base64, but many for a line of Chinese. */
void sv_tokens_note_skipped(sv_tokens *tokens, sv_word part)
{
    sv_tokens_note(tokens, SV_UNSPLIT_WORDS, sv_text_count_unspaced_words(part));
}

static void note_long_word(sv_tokens *tokens, sv_word word, bool split)
{
    const bool is_overlong = word.length > SV_MOST_WORD_BYTES;
    if (is_overlong) {
        sv_tokens_note(tokens, SV_OVERLONG_TOKENS, 1);
        sv_tokens_note(tokens, SV_UNSPLIT_WORDS, 1);
    }
    /* An unsplit clause is kept as one token, but its words are lost just as if it were skipped. */
    if (is_overlong || (split && tokens->rules.unicode && !tokens->rules.split_han))
        sv_tokens_note_skipped(tokens, word);
}

static bool add_word(sv_tokens *tokens, sv_word word, bool split)
{
    if (word.length >= SHORTEST_UNSPACED_CLAUSE)
        note_long_word(tokens, word, split);
    if (word.length > SV_MOST_WORD_BYTES || word.length == 0)
        return true;
    const uint32_t index = sv_word_table_add(&tokens->words, word, sv_word_hash(word));
    return index != SV_NO_WORD && add_code(tokens, SV_FIRST_WORD_CODE + index);
}

static bool add_normalised(sv_tokens *tokens, sv_word token, bool split)
{
    const bool is_label = sv_is_label(token, tokens->label_prefix);
    const sv_text_rules rules =
        is_label ? (sv_text_rules){.unicode = tokens->rules.unicode} : tokens->rules;
    if (!sv_normalise(&tokens->normaliser, rules, token, split))
        return false;
    if (!split)
        return add_word(tokens, sv_buffer_word(&tokens->normaliser.text), false);
    const char *start = tokens->normaliser.text.bytes;
    const char *end = start + tokens->normaliser.text.length;
    for (const char *next = start; next < end; next++) {
        if (!sv_is_separator(*next))
            continue;
        if (!add_word(tokens, (sv_word){start, (size_t)(next - start)}, split) ||
            (*next == '\n' && !add_code(tokens, SV_CODE_LINE_END)))
            return false;
        start = next + 1;
    }
    return add_word(tokens, (sv_word){start, (size_t)(end - start)}, split);
}

/* Normalises each distinct token once in a block. Returns NULL if memory runs out. */
static const expansion *add_expansion(sv_tokens *tokens, sv_word token, bool split)
{
    const uint32_t known = tokens->reworked.count;
    const uint32_t index = sv_word_table_add(&tokens->reworked, token, sv_word_hash(token));
    if (index == SV_NO_WORD || !sv_reserve(&tokens->expansions, &tokens->expansion_capacity,
                                           (size_t)index + 1, sizeof(expansion)))
        return nullptr;
    expansion *result = &tokens->expansions[index];
    if (index == known) {
        const size_t first = tokens->count;
        if (!add_normalised(tokens, token, split))
            return nullptr;
        *result = (expansion){.first = tokens->expansion_codes.length / sizeof(uint32_t),
                              .count = tokens->count - first,
                              .invalid = tokens->normaliser.invalid};
        if (result->count > 0 && !sv_buffer_append(&tokens->expansion_codes, tokens->codes + first,
                                                   result->count * sizeof(uint32_t)))
            return nullptr;
    } else {
        const uint32_t *codes = (const uint32_t *)tokens->expansion_codes.bytes;
        for (size_t i = 0; i < result->count; i++)
            if (!add_code(tokens, codes[result->first + i]))
                return nullptr;
    }
    if (result->invalid)
        sv_tokens_note(tokens, SV_INVALID_TOKENS, 1);
    return result;
}

static bool add_token(sv_tokens *tokens, sv_word token, bool split)
{
    if (sv_text_is_plain(tokens->rules, token))
        return add_word(tokens, token, split);
    if (token.length > SV_MOST_WORD_BYTES) /* It is not worth remembering. */
        return add_normalised(tokens, token, split);
    return add_expansion(tokens, token, split) != nullptr;
}

bool sv_tokens_add_whole(sv_tokens *tokens, sv_word token)
{
    return add_token(tokens, token, false);
}

bool sv_tokens_add_exactly(sv_tokens *tokens, sv_word word)
{
    return add_word(tokens, word, false);
}

/*
 * Returns a mask of the bytes before the first space or control character, or all ones if there is
 * none. Subtracting 0x21 sets the top bit of a byte below 0x21, and `~eight` rules out the bytes
 * that had that bit already. A borrow can spoil only later bytes, so the lowest bit is right.
 */
static uint64_t mask_before_space(uint64_t eight)
{
    const uint64_t spaces = (eight - 0x2121212121212121U) & ~eight & 0x8080808080808080U;
    return ((spaces & -spaces) >> 7) - 1;
}

/*
 * Makes the key of the word at `text`, and returns its length, or KEY_BYTES if it is too long. The
 * second half counts only if the word fills the first. The length is the number of bytes in the
 * masks, which the multiplication adds up in its top byte.
 */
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

/* Takes the token at `*text`, however long, or the separator there. */
static bool take_slowly(sv_tokens *tokens, const char **text)
{
    const char *start = *text;
    while (!sv_is_separator(**text))
        ++*text;
    if (*text > start)
        return add_token(tokens, (sv_word){start, (size_t)(*text - start)}, true);
    ++*text;
    if (*start == '\n')
        return sv_tokens_end_line(tokens);
    return *start != '\r' || add_code(tokens, SV_CODE_LINE_END);
}

/*
 * A token is cached only if it became exactly one code, and does not have to be counted as invalid.
 */
static bool add_and_cache(sv_tokens *tokens, sv_word token, const uint64_t key[2],
                          recent_word *recent)
{
    const sv_text_rules rules = tokens->rules;
    const size_t count = tokens->count;
    const uint64_t invalid_count = tokens->oddities[SV_INVALID_TOKENS].count;
    const bool is_untouched_ascii =
        !((key[0] | key[1]) & 0x8080808080808080U) && !rules.lowercase && !rules.split_punctuation;
    if (!(is_untouched_ascii ? add_word(tokens, token, true) : add_token(tokens, token, true)))
        return false;
    if (tokens->count == count + 1 && tokens->oddities[SV_INVALID_TOKENS].count == invalid_count)
        *recent = (recent_word){.key = {key[0], key[1]}, .code = tokens->codes[count]};
    return true;
}

bool sv_tokens_split(sv_tokens *tokens, const char *text, size_t length)
{
    const unsigned bits = recent_bits(tokens);
    if (!tokens->recent)
        tokens->recent = sv_allocate((size_t)1 << bits, sizeof *tokens->recent);
    if (!tokens->recent)
        return false;

    for (const char *end = text + length; text < end;) {
        uint64_t key[2];
        const size_t span = make_key(text, key);
        if (span == 0 || span == KEY_BYTES || !sv_is_separator(text[span])) {
            if (!take_slowly(tokens, &text))
                return false;
            continue;
        }
        const uint64_t mixed = (key[0] + key[1] * 0xD6E8FEB86659FD93U) * 0x9E3779B97F4A7C15U;
        recent_word *recent = &tokens->recent[mixed >> (64 - bits)];
        const bool seen = recent->key[0] == key[0] && recent->key[1] == key[1];
        if (!(seen ? add_code(tokens, recent->code)
                   : add_and_cache(tokens, (sv_word){text, span}, key, recent)))
            return false;
        /* Skip the space after the word. Any other separator may end a line, and is read next. */
        text += span + 1;
        if (text[-1] != ' ')
            text--;
    }
    return true;
}
