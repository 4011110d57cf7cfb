/*
 * utf8proc maps one character at a time, so the Final_Sigma condition of the Unicode Standard
 * (section 3.13) is applied here: a capital sigma becomes the final form if a cased letter comes
 * before it and none after it, looking past any characters that are case-ignorable.
 */
#include "text/case.h"

#include "base/memory.h"

#include <utf8proc.h>

static bool is_cased(int32_t point)
{
    const utf8proc_category_t category = utf8proc_category(point);
    const bool is_ordinal_indicator = point == 0xAA || point == 0xBA;
    return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LT) ||
           is_ordinal_indicator || utf8proc_tolower(point) != point ||
           utf8proc_toupper(point) != point;
}

static bool is_case_ignorable(int32_t point)
{
    /* Apostrophes, full stops, colons and middle dots, which can stand inside a word. */
    static const int32_t INSIDE_WORDS[] = {'\'',   '.',    ':',    0xB7,   0x387,  0x55F,
                                           0x5F4,  0x2018, 0x2019, 0x2024, 0x2027, 0xFE13,
                                           0xFE52, 0xFE55, 0xFF07, 0xFF0E, 0xFF1A};
    for (size_t i = 0; i < SV_COUNT_OF(INSIDE_WORDS); i++)
        if (point == INSIDE_WORDS[i])
            return true;
    const utf8proc_category_t category = utf8proc_category(point);
    return category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_ME ||
           category == UTF8PROC_CATEGORY_CF || category == UTF8PROC_CATEGORY_LM ||
           category == UTF8PROC_CATEGORY_SK;
}

/* `step` is 1 or -1. Stepping back from 0 wraps around to SIZE_MAX, which ends the loop. */
static bool has_cased_neighbour(const int32_t *points, size_t count, size_t at, int step)
{
    do
        at += (size_t)step;
    while (at < count && is_case_ignorable(points[at]));
    return at < count && is_cased(points[at]);
}

void sv_lower_case(int32_t *points, size_t count)
{
    enum {
        CAPITAL_SIGMA = 0x3A3,
        FINAL_SIGMA = 0x3C2
    };
    for (size_t i = 0; i < count; i++) {
        const bool is_final = points[i] == CAPITAL_SIGMA &&
                              has_cased_neighbour(points, count, i, -1) &&
                              !has_cased_neighbour(points, count, i, 1);
        points[i] = is_final ? FINAL_SIGMA : utf8proc_tolower(points[i]);
    }
}
