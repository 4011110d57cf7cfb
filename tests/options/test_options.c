#include "support.h"

static void assert_option(const sv_options *options, const char *name, const char *expected)
{
    char value[64];
    OK(sv_options_get(options, name, value, sizeof value, &error));
    assert_string_equal(value, expected);
}

TEST(every_option_starts_at_its_stated_default)
{
    for (size_t i = 0; i < sv_option_count(); i++) {
        sv_option_info info = {.size = sizeof info};
        OK(sv_option_describe(i, &info, &error));
        assert_option(nullptr, info.name, info.default_value);
        assert_true(strlen(info.help) > 0 && info.scopes != 0);
    }
}

TEST(values_read_back)
{
    const sv_options *options = options_of("dim 4096 t 1e-5 model cbow exact true bucket 2e5");
    assert_option(options, "dim", "4096");
    assert_option(options, "t", "1e-05");
    assert_option(options, "model", "cbow");
    assert_option(options, "exact", "true");
    assert_option(options, "bucket", "200000");
    FAILS(SV_ERROR_ARGUMENT, "needs 5", sv_options_get(options, "dim", (char[4]){0}, 4, &error));
}

TEST(bad_values_are_refused_and_change_nothing)
{
    static const char *const bad[][2] = {
        {"dim", "0"},    {"dim", "4097"}, {"dim", "1.5"},    {"dim", "10x"}, {"dim", ""},
        {"dim", "auto"}, {"ws", "101"},   {"lr", "0"},       {"lr", "nan"},  {"lr", "0,1"},
        {"t", "-1"},     {"loss", "n"},   {"epoch", "1e99"}, {"exact", "2"}, {"thread", "0"},
    };
    sv_options *options = nullptr;
    OK(sv_options_create(&options, &error));
    for (size_t i = 0; i < SV_COUNT_OF(bad); i++)
        FAILS(SV_ERROR_OPTION, bad[i][0], sv_options_set(options, bad[i][0], bad[i][1], &error));
    FAILS(SV_ERROR_OPTION, "'dimension'", sv_options_set(options, "dimension", "1", &error));
    assert_option(options, "dim", "100");
    sv_options_destroy(options);
}

TEST(a_callers_shorter_struct_is_not_overrun)
{
    sv_option_info info = {.size = offsetof(sv_option_info, help), .help = "untouched"};
    OK(sv_option_describe(0, &info, &error));
    assert_non_null(info.name);
    assert_string_equal(info.help, "untouched");
    FAILS(SV_ERROR_ARGUMENT, "size", sv_option_describe(0, &(sv_option_info){}, &error));
}

RUN_TESTS(T(every_option_starts_at_its_stated_default), T(values_read_back),
          T(bad_values_are_refused_and_change_nothing), T(a_callers_shorter_struct_is_not_overrun))
