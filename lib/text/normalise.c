#include "text/normalise.h"

#include "base/error.h"
#include "text/case.h"
#include "text/characters.h"
#include "text/vietnamese.h"

#include <stdatomic.h>
#include <utf8proc.h>

enum {
    /*
     * The classes of a character, as bits. CLASSIFIED tells a known entry in the memo from an empty
     * one.
     */
    SPACE = 1,
    LINE_END = 2,
    PUNCTUATION = 4,
    HAN = 8,
    UPPER = 16,
    UNSTABLE = 32, /* NFC may change it, or join it to what comes before */
    MARK = 64,
    CLASSIFIED = 128,
};

/* Sorting marks takes quadratic time, and no script needs a longer run of them than this. */
enum {
    MOST_MARKS = 64,
    LONGEST_CHARACTER = 4
};

static const utf8proc_option_t NFC = UTF8PROC_STABLE | UTF8PROC_COMPOSE;

static bool is_han(int32_t point)
{
    return (point >= 0x3400 && point <= 0x4DBF) || (point >= 0x4E00 && point <= 0x9FFF) ||
           (point >= 0xF900 && point <= 0xFAFF) || (point >= 0x20000 && point <= 0x3FFFF) ||
           point == 0x3005 || point == 0x3007;
}

static bool survives_nfc(int32_t point)
{
    int32_t parts[8];
    int boundary = 0;
    const utf8proc_ssize_t count = utf8proc_decompose_char(point, parts, 8, NFC, &boundary);
    return count >= 1 && count <= 8 && utf8proc_normalize_utf32(parts, count, NFC) == 1 &&
           parts[0] == point;
}

static unsigned classify(int32_t point)
{
    const utf8proc_category_t category = utf8proc_category(point);
    const bool mark = category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME;
    const bool joining_jamo = point >= 0x1160 && point <= 0x11FF;
    /* A byte-order mark in the middle of text is where two files were put together. */
    const bool space = category == UTF8PROC_CATEGORY_ZS || point == 0xFEFF || point == 0 ||
                       (point >= '\t' && point <= '\r');
    const bool line_end = point == 0x85 || point == 0x2028 || point == 0x2029;
    /* This range leaves out connectors such as the underscore, which joins phrases. */
    const bool punctuation = category >= UTF8PROC_CATEGORY_PD && category <= UTF8PROC_CATEGORY_SO;
    return CLASSIFIED | (space ? SPACE : 0) | (line_end ? LINE_END : 0) |
           (punctuation ? PUNCTUATION : 0) | (is_han(point) ? HAN : 0) | (mark ? MARK : 0) |
           (utf8proc_tolower(point) != point ? UPPER : 0) |
           (mark || joining_jamo || !survives_nfc(point) ? UNSTABLE : 0);
}

/* Every thread would store the same value, so the memo needs no lock. */
static unsigned class_of(int32_t point)
{
    static atomic_uchar memo[0x10000];
    if (point >= 0x10000)
        return classify(point) | UNSTABLE;
    unsigned class = atomic_load_explicit(&memo[point], memory_order_relaxed);
    if (class == 0) {
        class = classify(point);
        atomic_store_explicit(&memo[point], (unsigned char)class, memory_order_relaxed);
    }
    return class;
}

/* The classes whose characters each become a word of their own under these rules. */
static unsigned standing_alone(sv_text_rules rules)
{
    return (rules.split_punctuation ? PUNCTUATION : 0) | (rules.split_han ? HAN : 0);
}

sv_status sv_text_rules_of(const sv_options *options, sv_text_rules *rules, sv_error *error)
{
    *rules = (sv_text_rules){.unicode = options->text == SV_TEXT_UNICODE,
                             .lowercase = options->lowercase,
                             .split_punctuation = options->split_punctuation,
                             .split_han = options->split_han,
                             .respells_vietnamese = options->language == SV_VIETNAMESE};
    if (!rules->unicode && options->language != SV_LANGUAGE_NONE)
        return sv_fail(error, SV_ERROR_OPTION, "option text is bytes, which rules out language");
    if (!rules->unicode && (rules->lowercase || standing_alone(*rules)))
        return sv_fail(
            error, SV_ERROR_OPTION,
            "option text is bytes, which rules out lowercase, splitPunctuation and splitHan");
    return SV_OK;
}

bool sv_text_is_plain(sv_text_rules rules, sv_word token)
{
    if (!rules.unicode)
        return true;
    const unsigned needs_work =
        SPACE | LINE_END | UNSTABLE | (rules.lowercase ? UPPER : 0) | standing_alone(rules);
    while (token.length > 0) {
        const int32_t point = sv_take_character(&token);
        if (point < 0 || (class_of(point) & needs_work) ||
            (point >= 0x80 && rules.respells_vietnamese))
            return false;
    }
    return true;
}

bool sv_text_keeps_words(sv_text_rules rules, sv_word sentence)
{
    unsigned bits = 0;
    for (size_t i = 0; i < sentence.length; i++)
        bits |= (unsigned char)sentence.bytes[i];
    return !rules.unicode || (bits < 0x80 && !rules.lowercase && !rules.split_punctuation);
}

static bool is_apostrophe(int32_t point)
{
    return point == '\'' || point == 0x2019;
}

bool sv_text_breaks_before(sv_text_rules rules, sv_word rest)
{
    const int32_t point = rules.unicode ? sv_take_character(&rest) : -1;
    return point >= 0 && point < 0x10000 && !is_apostrophe(point) &&
           (class_of(point) & (SPACE | LINE_END | standing_alone(rules)));
}

bool sv_text_joins_directly(sv_text_rules rules, sv_word left, sv_word right)
{
    size_t last = left.length - 1;
    while (last > 0 && (left.bytes[last] & 0xC0) == 0x80)
        last--;
    return rules.split_han &&
           is_han(sv_take_character(&(sv_word){left.bytes + last, left.length - last})) &&
           is_han(sv_take_character(&right));
}

size_t sv_text_count_unspaced_words(sv_word word)
{
    /* These scripts take three bytes a character, and a Chinese word has about two. */
    const size_t bytes_in_a_word = 6;
    const size_t length = word.length;
    size_t unspaced_bytes = 0;
    while (word.length > 0) {
        const int32_t point = sv_take_character(&word);
        word = sv_word_after(word, point < 0);
        const bool is_thai_lao_tibetan_or_burmese = point >= 0xE00 && point <= 0x109F;
        const bool is_khmer = point >= 0x1780 && point <= 0x17FF;
        const bool is_kana = point >= 0x3040 && point <= 0x30FF;
        if (is_han(point) || is_kana || is_khmer || is_thai_lao_tibetan_or_burmese)
            unspaced_bytes += 3;
    }
    return 2 * unspaced_bytes > length ? length / bytes_in_a_word : 0;
}

bool sv_text_has_capital(sv_word word)
{
    for (int32_t point; word.length > 0 && (point = sv_take_character(&word)) >= 0;)
        if (class_of(point) & UPPER)
            return true;
    return false;
}

bool sv_text_is_punctuation(sv_word word)
{
    while (word.length > 0) {
        const int32_t point = sv_take_character(&word);
        if (point < 0 || !(class_of(point) & (PUNCTUATION | MARK)))
            return false;
    }
    return true;
}

/* A token cannot be normalised if it is invalid UTF-8, or has too long a run of combining marks. */
static bool can_normalise(sv_word token, bool *invalid)
{
    bool has_few_marks = true;
    *invalid = false;
    for (size_t marks = 0; token.length > 0 && !*invalid;) {
        const int32_t point = sv_take_character(&token);
        *invalid = point < 0;
        marks = point >= 0 && (class_of(point) & MARK) ? marks + 1 : 0;
        has_few_marks &= marks <= MOST_MARKS;
    }
    return has_few_marks && !*invalid;
}

static bool is_in_a_word(const int32_t *points, size_t count, size_t at, unsigned others)
{
    return at < count && !(class_of(points[at]) & (SPACE | LINE_END | PUNCTUATION | others));
}

/* Decomposes the token into `points`, changes its case and spelling there, and recomposes it. */
static bool compose(sv_normaliser *self, sv_text_rules rules, sv_word token, size_t *count)
{
    /* utf8proc says how much room it needs, if it has too little. */
    *count = token.length;
    do {
        if (!sv_reserve(&self->points, &self->point_capacity, *count, sizeof *self->points))
            return false;
        *count =
            (size_t)utf8proc_decompose((const uint8_t *)token.bytes, (utf8proc_ssize_t)token.length,
                                       self->points, (utf8proc_ssize_t)self->point_capacity, NFC);
    } while (*count > self->point_capacity);
    if (rules.lowercase)
        sv_lower_case(self->points, *count);
    if (rules.respells_vietnamese)
        sv_respell_vietnamese(self->points, *count);
    *count = (size_t)utf8proc_normalize_utf32(self->points, (utf8proc_ssize_t)*count, NFC);
    return true;
}

static char *put_character(char *end, int32_t point)
{
    return end + utf8proc_encode_char(point, (uint8_t *)end);
}

/* Splits only between graphemes, so that marks and joined emoji stay with what they belong to. */
static char *put_words(char *end, const int32_t *points, size_t count, unsigned alone)
{
    int32_t state = 0;
    bool previous_stands_alone = false;
    for (size_t i = 0; i < count; i++) {
        const unsigned class = class_of(points[i]);
        const bool starts_grapheme =
            alone && (i == 0 || utf8proc_grapheme_break_stateful(points[i - 1], points[i], &state));
        if (class & (SPACE | LINE_END)) {
            *end++ = class & LINE_END ? '\n' : ' ';
            continue;
        }
        if (starts_grapheme) {
            const bool is_inner_apostrophe = is_apostrophe(points[i]) && !previous_stands_alone &&
                                             is_in_a_word(points, count, i - 1, alone) &&
                                             is_in_a_word(points, count, i + 1, alone);
            const bool stands_alone = (class & alone) && !is_inner_apostrophe;
            if (stands_alone || previous_stands_alone)
                *end++ = ' ';
            previous_stands_alone = stands_alone;
        }
        end = put_character(end, points[i]);
    }
    return end;
}

bool sv_normalise(sv_normaliser *normaliser, sv_text_rules rules, sv_word token, bool split)
{
    sv_buffer *text = &normaliser->text;
    text->length = 0;
    normaliser->invalid = false;
    if (!rules.unicode || !can_normalise(token, &normaliser->invalid))
        return sv_buffer_append(text, token.bytes, token.length);

    size_t count = 0;
    if (!compose(normaliser, rules, token, &count) ||
        !sv_buffer_reserve(text, count * (LONGEST_CHARACTER + 1)))
        return false;
    char *end = text->bytes;
    if (split)
        end = put_words(end, normaliser->points, count, standing_alone(rules));
    else
        for (size_t i = 0; i < count; i++)
            end = put_character(end, normaliser->points[i]);
    text->length = (size_t)(end - text->bytes);
    return true;
}

void sv_normaliser_release(sv_normaliser *normaliser)
{
    free(normaliser->text.bytes);
    free(normaliser->points);
    *normaliser = (sv_normaliser){};
}
