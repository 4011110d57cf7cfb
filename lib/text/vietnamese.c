/*
 * Each rule chooses the spelling that is the more common in Wikipedia:
 *
 * - The tone of a final oa, oe or uy is on its first vowel, so hoà becomes hòa.
 * - It is on the second if more letters follow, so hòan becomes hoàn.
 * - Some syllables end in i or y. So kĩ becomes kỹ, and sỹ becomes sĩ.
 * - Old fonts had the eth, Ð, in place of the Đ that it resembles.
 *
 * The rules go by whole syllables, so that foreign words such as Chloé stay as they are.
 */
#include "text/vietnamese.h"

#include "base/memory.h"

#include <string.h>
#include <utf8proc.h>

enum {
    GRAVE = 0x300,
    ACUTE = 0x301,
    TILDE = 0x303,
    HOOK = 0x309,
    DOT = 0x323,
    ANY_TONE = 0,

    CAPITAL_ETH = 0xD0,
    SMALL_ETH = 0xF0,
    CAPITAL_D_WITH_STROKE = 0x110,
    SMALL_D_WITH_STROKE = 0x111,

    MOST_LETTERS = 8,
};

typedef struct syllable {
    int32_t *points;
    char letters[MOST_LETTERS + 2]; /* in lower case, without the tone, and with d for đ */
    size_t toned;                   /* the letter that the tone follows */
    int32_t tone;
} syllable;

static bool is_tone(int32_t point)
{
    return point == GRAVE || point == ACUTE || point == TILDE || point == HOOK || point == DOT;
}

/*
 * Returns false unless there is exactly one tone and no other mark, since no other syllable varies.
 */
static bool read_syllable(syllable *self, size_t count)
{
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        const int32_t lower = utf8proc_tolower(self->points[i]);
        if (is_tone(lower) && length > 0 && self->tone == 0) {
            self->tone = lower;
            self->toned = length - 1;
        } else if ((lower < 0x80 || lower == SMALL_D_WITH_STROKE) && length < MOST_LETTERS) {
            self->letters[length++] = lower < 0x80 ? (char)lower : 'd';
        } else {
            return false;
        }
    }
    return self->tone != 0;
}

static bool is_among(const char *start, size_t length, const char *const *strings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strlen(strings[i]) == length && memcmp(strings[i], start, length) == 0)
            return true;
    return false;
}

static void place_tone(const syllable *self)
{
    /* In "quý" the u belongs to the consonant, so q is not among these. */
    static const char *const ONSETS[] = {"",   "ch", "d", "g", "h",  "kh", "l", "ng",
                                         "nh", "r",  "s", "t", "th", "tr", "x"};
    static const char *const VOWELS[] = {"oa", "oe", "uy"};
    static const char *const ENDINGS[] = {"",   "c", "ch", "i", "m", "n", "ng",
                                          "nh", "o", "p",  "t", "u", "y"};
    const size_t first = strcspn(self->letters, "ou");
    if (!is_among(self->letters, first, ONSETS, SV_COUNT_OF(ONSETS)) ||
        !is_among(self->letters + first, 2, VOWELS, SV_COUNT_OF(VOWELS)))
        return;
    const char *ending = self->letters + first + 2;
    const size_t other = *ending ? first : first + 1;
    if (self->toned != other || !is_among(ending, strlen(ending), ENDINGS, SV_COUNT_OF(ENDINGS)))
        return;
    /* The tone and the second vowel change places. */
    const int32_t held = self->points[first + 1];
    self->points[first + 1] = self->points[first + 2];
    self->points[first + 2] = held;
}

static void choose_i_or_y(const syllable *self)
{
    static const struct {
        const char *letters;
        int32_t tone;
    } RARER[] = {{"ki", ANY_TONE}, {"qui", ANY_TONE}, {"li", ACUTE}, {"mi", TILDE}, {"ti", HOOK},
                 {"hi", HOOK},     {"my", GRAVE},     {"sy", TILDE}, {"vy", TILDE}};
    for (size_t i = 0; i < SV_COUNT_OF(RARER); i++)
        if (strcmp(self->letters, RARER[i].letters) == 0 &&
            self->letters[self->toned + 1] == '\0' &&
            (RARER[i].tone == ANY_TONE || RARER[i].tone == self->tone))
            self->points[self->toned] ^= 'i' ^ 'y'; /* swaps i and y, and keeps the case */
}

static bool is_letter_or_mark(int32_t point)
{
    const utf8proc_category_t category = utf8proc_category(point);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ME;
}

void sv_respell_vietnamese(int32_t *points, size_t count)
{
    for (size_t start = 0, end = 0; start < count; start = ++end) {
        if (points[start] == CAPITAL_ETH || points[start] == SMALL_ETH)
            points[start] =
                points[start] == SMALL_ETH ? SMALL_D_WITH_STROKE : CAPITAL_D_WITH_STROKE;
        while (end < count && is_letter_or_mark(points[end]))
            end++;
        syllable next = {.points = points + start};
        if (read_syllable(&next, end - start)) {
            place_tone(&next);
            choose_i_or_y(&next);
        }
    }
}
