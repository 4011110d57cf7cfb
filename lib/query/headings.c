#include "query/headings.h"

#include "text/normalise.h"

static bool is_letter(char byte)
{
    return (byte | ' ') >= 'a' && (byte | ' ') <= 'z';
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* Whether `word` is in a list that is separated by spaces, ignoring case. */
static bool is_listed(sv_word word, const char *list)
{
    sv_word rest = {list, strlen(list)};
    for (sv_word listed; (listed = sv_take_token(&rest)).length > 0;)
        if (sv_equals_in_any_case(word, listed))
            return true;
    return false;
}

/* Takes the next term: a run of letters, or one part of a camelCase name. */
static sv_word take_term(sv_word *heading)
{
    const char *bytes = heading->bytes;
    size_t start = 0;
    while (start < heading->length && !is_letter(bytes[start]))
        start++;
    size_t end = start;
    while (end < heading->length && is_letter(bytes[end]) &&
           !(end > start && bytes[end - 1] >= 'a' && bytes[end] < 'a'))
        end++;
    *heading = (sv_word){bytes + end, heading->length - end};
    return (sv_word){bytes + start, end - start};
}

typedef struct term_counts {
    size_t all;
    size_t listed;
} term_counts;

static term_counts count_terms(sv_word heading, const char *list)
{
    term_counts counts = {};
    for (sv_word term; (term = take_term(&heading)).length > 0; counts.all++)
        counts.listed += is_listed(term, list);
    return counts;
}

bool sv_heading_has_only(sv_word heading, const char *list)
{
    const term_counts counts = count_terms(heading, list);
    return counts.all > 0 && counts.listed == counts.all;
}

size_t sv_count_digits(sv_word heading)
{
    size_t count = 0;
    for (size_t i = 0; i < heading.length; i++)
        count += is_digit(heading.bytes[i]);
    return count;
}

bool sv_heading_names_word(sv_word heading)
{
    static const char NOUNS[] = "w word term concept token lemma";
    const term_counts nouns = count_terms(heading, NOUNS);
    const term_counts ordinals = count_terms(heading, "a b c d first second");
    return nouns.listed == 1 && nouns.all == 1 + ordinals.listed &&
           (sv_count_digits(heading) > 0 || ordinals.listed == 1);
}

static const char MEAN_TERMS[] = "mean average avg gold";
static const char SCORE_TERMS[] =
    "score scores similarity sim lex simlex relatedness rating ratings "
    "judgement judgment human raters standard overall all of value";
static const char SPREAD_TERMS[] = "sd std stdev stddev deviation var variance";

sv_score_evidence sv_heading_score_evidence(sv_word heading)
{
    /* A short number, as in "rating2", identifies a rater. A long one is part of a name. */
    constexpr size_t most_rater_digits = 2;
    const term_counts means = count_terms(heading, MEAN_TERMS);
    const bool all_known = means.listed + count_terms(heading, SCORE_TERMS).listed == means.all;
    const size_t digits = sv_count_digits(heading);
    if (count_terms(heading, SPREAD_TERMS).listed > 0)
        return SV_NOT_A_SCORE;
    if (means.listed > 0)
        return all_known ? SV_MEAN_SCORE : SV_NAMED_SCORE;
    const bool is_numbered = digits > 0 && digits <= most_rater_digits;
    return means.all > 0 && all_known && !is_numbered ? SV_NAMED_SCORE : SV_UNNAMED_SCORE;
}

bool sv_cell_marks_missing(sv_word cell)
{
    return is_listed(cell,
                     "n/a na nan inf -inf infinity null none #n/a #div/0! #value! #ref! #num!");
}

bool sv_cell_could_be_heading(sv_word cell)
{
    if (cell.length == 0 || is_digit(cell.bytes[0]) || sv_cell_number(cell, &(double){0}) ||
        sv_cell_marks_missing(cell) || is_listed(cell, "- ?"))
        return false;
    for (size_t i = 0; i + 2 < cell.length; i++) {
        const char *at = cell.bytes + i;
        const bool is_decimal = is_digit(at[0]) && at[1] == '.' && is_digit(at[2]);
        /* These bytes are the UTF-8 of the full-width digits, from U+FF10. */
        const bool is_wide_digit =
            i == 0 && memcmp(at, "\xEF\xBC", 2) == 0 && (at[2] & 0xF0) == 0x90;
        if (is_decimal || is_wide_digit)
            return false;
    }
    return true;
}
