#include "base/number.h"

#include "base/error.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The powers of ten that a double holds exactly. */
static const double TENS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                              1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                              1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
enum {
    MOST_TENS = 22
};

static double times_ten_to(double value, int power)
{
    if (power >= 0 && power <= MOST_TENS)
        return value * TENS[power];
    for (; power > MOST_TENS; power -= MOST_TENS)
        value *= TENS[MOST_TENS];
    for (; power < -MOST_TENS; power += MOST_TENS)
        value /= TENS[MOST_TENS];
    return power >= 0 ? value * TENS[power] : value / TENS[-power];
}

/*
 * Returns the eight decimal digits of `value`, one in each byte, with the first in the lowest.
 *
 * The word is treated as a small vector. The number is split into two groups of four digits, then
 * four groups of two, then single digits, and each step divides all the groups at once. It divides
 * by multiplying: in the range that occurs, x * 10486 >> 20 is x / 100, and x * 103 >> 10 is x /
 * 10.
 */
static uint64_t split_digits(uint32_t value)
{
    const uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    const uint64_t high_twos = (fours * 10486 >> 20) & 0x0000007F0000007FU;
    const uint64_t twos = high_twos | (fours - 100 * high_twos) << 16;
    const uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000FU;
    return tens | (twos - 10 * tens) << 8;
}

/* A positive number as d.dddddddd times ten to the exponent. */
typedef struct decimal {
    char figures[24]; /* nine, with slack so that they can be copied in fixed lengths */
    int significant;
    int exponent;
} decimal;

/*
 * Rounds to `digits` significant digits. The decimal exponent is estimated from the binary one, and
 * raised if the scaled number would round up to one digit too many. Adding and subtracting 2^52
 * then rounds the scaled number to an integer, with ties to even.
 */
static decimal round_to_decimal(double magnitude, int digits)
{
    uint64_t bits = 0;
    memcpy(&bits, &magnitude, sizeof bits);
    /*
     * 1233 / 4096 is log10(2), so this is the decimal exponent or one less. Adding 4096 keeps the
     * product positive, so that the division rounds down.
     */
    int exponent = ((int)(bits >> 52) - 1023 + 4096) * 1233 / 4096 - 1233;
    exponent += times_ten_to(magnitude, digits - 1 - exponent) >= TENS[digits] - 0.5;
    const double rounded = times_ten_to(magnitude, digits - 1 - exponent) + 0x1p52 - 0x1p52;
    const uint32_t nine = (uint32_t)(rounded * TENS[SV_EXACT_DIGITS - digits]);

    const uint64_t rest = split_digits(nine % 100000000);
    const uint64_t rest_text = rest | 0x3030303030303030U;
    decimal result = {
        .figures = {(char)('0' + nine / 100000000)},
        .significant = rest ? SV_EXACT_DIGITS - __builtin_clzll(rest) / 8 : 1,
        .exponent = exponent,
    };
    memcpy(result.figures + 1, &rest_text, sizeof rest_text);
    return result;
}

static char *write_with_point(char *text, const decimal *number, int whole_digits)
{
    memcpy(text, number->figures, SV_EXACT_DIGITS);
    text[whole_digits] = '.';
    memcpy(text + whole_digits + 1, number->figures + whole_digits, SV_EXACT_DIGITS);
    return text + (number->significant > whole_digits ? number->significant + 1 : whole_digits);
}

char *sv_format_float(char *text, float value, int digits)
{
    *text = '-';
    text += signbit(value) != 0;
    if (value == 0) {
        *text = '0';
        return text + 1;
    }
    const decimal number = round_to_decimal(fabs((double)value), digits);
    if (number.exponent < 0 && number.exponent >= -4) {
        memcpy(text, "0.00000", 8);
        text += 1 - number.exponent;
        memcpy(text, number.figures, SV_EXACT_DIGITS);
        return text + number.significant;
    }
    if (number.exponent >= 0 && number.exponent < digits)
        return write_with_point(text, &number, number.exponent + 1);
    text = write_with_point(text, &number, 1);
    return text + snprintf(text, 8, "e%+03d", number.exponent);
}

sv_status sv_vector_format(const float *vector, size_t dim, uint32_t digits, char *text,
                           size_t capacity, size_t *length, sv_error *error)
{
    enum {
        LONGEST = 16
    };
    SV_REQUIRE(vector, error);
    SV_REQUIRE(text, error);
    SV_REQUIRE(length, error);
    if (digits < 1 || digits > SV_EXACT_DIGITS)
        return sv_fail(error, SV_ERROR_ARGUMENT, "digits must be from 1 to %d", SV_EXACT_DIGITS);
    SV_TRY(sv_check_batch(capacity, dim, LONGEST, error));
    SV_TRY(sv_check_capacity(capacity, dim * LONGEST + SV_FLOAT_ROOM, error));
    char *end = text;
    for (size_t d = 0; d < dim; d++) {
        if (!isfinite(vector[d]))
            return sv_fail(error, SV_ERROR_ARGUMENT, "number %zu of the vector is not finite", d);
        end = sv_format_float(end, vector[d], (int)digits);
        *end++ = ' ';
    }
    *length = (size_t)(end - text);
    return SV_OK;
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* Replaces the locale's decimal point, which may be several bytes, with a full stop. */
static void restore_point(char *text)
{
    char *point = text + strspn(text, "-0123456789");
    if (*point == '\0' || *point == 'e')
        return;
    const char *fraction = point + strcspn(point, "0123456789");
    *point = '.';
    memmove(point + 1, fraction, strlen(fraction) + 1);
}

void sv_format_double(char text[SV_FLOAT_ROOM], double value)
{
    for (int digits = 15; digits <= 17; digits++) {
        (void)snprintf(text, SV_FLOAT_ROOM, "%.*g", digits, value);
        if (strtod(text, nullptr) == value)
            break;
    }
    restore_point(text);
}

/* Digits past the nineteenth are below a double's precision, and count only for their place. */
static const char *read_digits(const char *text, const char *end, uint64_t *mantissa, long *dropped)
{
    for (; text < end && is_digit(*text); text++) {
        if (*mantissa < 1000000000000000000U)
            *mantissa = *mantissa * 10 + (uint64_t)(*text - '0');
        else
            ++*dropped;
    }
    return text;
}

static const char *read_sign(const char *text, const char *end, bool *negative)
{
    *negative = text < end && *text == '-';
    return text + (*negative || (text < end && *text == '+'));
}

static const char *read_exponent(const char *text, const char *end, long *exponent)
{
    if (text == end || (*text | ' ') != 'e')
        return text;
    bool negative = false;
    const char *digits = read_sign(text + 1, end, &negative);
    const char *next = digits;
    long power = 0;
    for (; next < end && is_digit(*next); next++)
        power = power < 100000000 ? power * 10 + (*next - '0') : power;
    *exponent += negative ? -power : power;
    return next == digits ? text : next;
}

const char *sv_parse_double(const char *text, const char *end, double *value)
{
    bool negative = false;
    uint64_t mantissa = 0;
    long exponent = 0;
    const char *whole = read_sign(text, end, &negative);
    const char *next = read_digits(whole, end, &mantissa, &exponent);
    bool has_digits = next > whole;
    if (next < end && *next == '.') {
        const char *fraction = next + 1;
        next = read_digits(fraction, end, &mantissa, &exponent);
        exponent -= next - fraction;
        has_digits |= next > fraction;
    }
    if (!has_digits)
        return nullptr;
    next = read_exponent(next, end, &exponent);

    double magnitude = 0;
    if (mantissa <= 1ULL << 53 && labs(exponent) <= MOST_TENS) {
        magnitude = times_ten_to((double)mantissa, (int)exponent);
    } else { /* Written without a point, the number reads the same in every locale. */
        char plain[48];
        (void)snprintf(plain, sizeof plain, "%llue%ld", (unsigned long long)mantissa, exponent);
        magnitude = strtod(plain, nullptr);
    }
    *value = negative ? -magnitude : magnitude;
    return isfinite(magnitude) ? next : nullptr;
}

/* The inverse of split_digits: the value of eight digits, with the first in the lowest byte. */
static uint32_t join_digits(uint64_t digits)
{
    const uint64_t twos = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FFU;
    const uint64_t fours = (twos * 100 + (twos >> 16)) & 0x0000FFFF0000FFFFU;
    return (uint32_t)(fours * 10000 + (fours >> 32));
}

/*
 * The fast path, for a number like -0.12345 that is followed by white space, as nearly every number
 * in a file of vectors is. Returns NULL for any other. It may read 12 bytes.
 *
 * The eight bytes after the point are loaded as one word. XOR with '0' turns each digit into 0 to
 * 9, and adding 0x76 then sets the top bit of every byte that was not a digit. The first such bit
 * gives the number of digits, so no loop is needed.
 */
static const char *parse_short(const char *text, float *value)
{
    const bool negative = *text == '-';
    text += negative;
    uint64_t eight = 0;
    memcpy(&eight, text + 2, sizeof eight);
    eight ^= 0x3030303030303030U;
    const uint64_t others = (eight | (eight + 0x7676767676767676U)) & 0x8080808080808080U;
    const int count = others ? __builtin_ctzll(others) / 8 : 8;
    if (!is_digit(text[0]) || text[1] != '.' || count == 0 || (unsigned char)text[2 + count] > ' ')
        return nullptr;
    const double whole = (text[0] - '0') * TENS[count] + join_digits(eight << (64 - 8 * count));
    *value = (float)(whole / TENS[count]) * (float)(1 - 2 * negative);
    return text + 2 + count;
}

const char *sv_parse_float(const char *text, const char *end, float *value)
{
    const char *stop = end - text >= 12 ? parse_short(text, value) : nullptr;
    if (stop)
        return stop;
    double precise = 0;
    stop = sv_parse_double(text, end, &precise);
    *value = fabs(precise) <= FLT_MAX ? (float)precise : INFINITY;
    return stop;
}
