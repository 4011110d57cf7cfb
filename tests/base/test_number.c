/* Our conversions against the C library's. */
#include "base/number.h"
#include "support.h"

static float any_float(sv_random *random, bool ordinary)
{
    const uint32_t bits = (uint32_t)sv_random_next(random);
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return ordinary || !isfinite(value) ? sv_random_signed(random) : value;
}

TEST(floats_are_written_as_printf_writes_them)
{
    static const float edges[] = {0, -0.0F, 1, 0.5F, 99999.5F, 9.99999e-5F, 1e-4F, 1e5F, 1e-45F};
    sv_random random = {1};
    for (size_t i = 0; i < 200000; i++) {
        const float value = i < 9 * SV_COUNT_OF(edges) ? edges[i / 9] : any_float(&random, i % 2);
        const int digits = (int)(i % 9) + 1;
        char expected[SV_FLOAT_ROOM];
        char actual[SV_FLOAT_ROOM];
        (void)snprintf(expected, sizeof expected, "%.*g", digits, value);
        *sv_format_float(actual, value, digits) = '\0';
        assert_string_equal(actual, expected);
    }
}

TEST(numbers_are_read_as_strtod_reads_them)
{
    static const char *const formats[] = {"%.5g", "%.9g", "%f", "%.17g", "%+E"};
    sv_random random = {2};
    for (size_t i = 0; i < 100000; i++) {
        char text[80];
        const int length = snprintf(text, sizeof text, formats[i % 5], any_float(&random, i % 2));
        double value = 0;
        assert_ptr_equal(sv_parse_double(text, text + length, &value), text + length);
        assert_true((float)value == (float)strtod(text, nullptr));
    }
}

TEST(only_finite_decimals_are_numbers)
{
    static const char *const bad[] = {"", "-", ".", "e5", "nan", "inf", "1e999", " 1"};
    double value = 0;
    for (size_t i = 0; i < SV_COUNT_OF(bad); i++)
        assert_null(sv_parse_double(bad[i], strchr(bad[i], '\0'), &value));
}

RUN_TESTS(T(floats_are_written_as_printf_writes_them), T(numbers_are_read_as_strtod_reads_them),
          T(only_finite_decimals_are_numbers))
