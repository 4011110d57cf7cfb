/* Options: set by name, and as the record that a .sv file holds. Numbers are checked on the way. */
#include "base/number.h"
#include "fuzz.h"
#include "options/options.h"

enum {
    RECORD = 255
};

static sv_option_info option_at(size_t index)
{
    sv_option_info info = {.size = sizeof info};
    REQUIRE(sv_option_describe(index % sv_option_count(), &info, &error) == SV_OK);
    return info;
}

void make_seeds(void)
{
    for (size_t index = 0; index < sv_option_count(); index++) {
        const sv_option_info info = option_at(index);
        const uint8_t choice = (uint8_t)index;
        keep_seed(choice, S(info.default_value));
        if (info.type == SV_OPTION_REAL)
            keep_seed(choice, S("1.25e-3"));
        if (info.type == SV_OPTION_BYTES)
            keep_seed(choice, S("2.5MB"));
    }
    sv_buffer record = {};
    OK(sv_options_write(options_of("dim 7 lr 0.125 loss hs lowercase true"), &record, &error));
    keep_seed(RECORD, record.bytes, record.length);
    free(record.bytes);
}

/* Whatever an option holds, it spells in a way that sets the same again. */
static void check_spelling(const sv_options *options, const char *name)
{
    char first[64];
    char second[64];
    sv_options copy = sv_options_or_defaults(nullptr);
    REQUIRE(sv_options_get(options, name, first, sizeof first, &error) == SV_OK);
    REQUIRE(sv_options_set(&copy, name, first, &error) == SV_OK);
    REQUIRE(sv_options_get(&copy, name, second, sizeof second, &error) == SV_OK);
    REQUIRE(strcmp(first, second) == 0);
}

static void check_number(const char *text, size_t length)
{
    double value = 0;
    const char *end = sv_parse_double(text, text + length, &value);
    if (!end)
        return;
    char *digits = strndup(text, (size_t)(end - text));
    REQUIRE(digits);
    const double nearest = strtod(digits, nullptr);
    /* Digits past the nineteenth are dropped, which can tip the last bit. */
    REQUIRE(value == nearest || (end - text > 19 && value == nextafter(nearest, 0)));
    free(digits);
}

bool try_input(uint8_t choice, const char *bytes, size_t length)
{
    sv_options options = sv_options_or_defaults(nullptr);
    char *text = strndup(bytes, length);
    REQUIRE(text);
    check_number(bytes, length);
    accepted(sv_options_get(nullptr, text, (char[64]){0}, 64, &error));
    const bool set =
        accepted(choice == RECORD ? sv_options_read(&options, bytes, length, &error)
                                  : sv_options_set(&options, option_at(choice).name, text, &error));
    for (size_t i = 0; i < sv_option_count(); i++)
        if (choice == RECORD || i == choice % sv_option_count())
            check_spelling(&options, option_at(i).name);
    free(text);
    return set;
}
