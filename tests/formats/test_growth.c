/* Files as a later release might write them: what is marked is needed, and the rest is skipped. */
#include "formats/formats.h"
#include "support.h"

typedef struct addition {
    const char *option_line;
    uint32_t section_type;
    uint64_t flag;
} addition;

static void write_with(const sv_model *model, addition addition)
{
    sv_layout layout = {};
    OK(sv_native_add_trained(&layout, model, &error));
    append(&layout.options, "%s", addition.option_line ? addition.option_line : "");
    assert_int_equal(layout.parts[0].section.type, SV_SECTION_OPTIONS);
    layout.parts[0].bytes = layout.options.bytes;
    layout.parts[0].section.count = layout.options.length;
    layout.facts[1] |= addition.flag;
    if (addition.section_type)
        sv_layout_add(&layout, addition.section_type, "new", 3, 1, nullptr);

    sv_output output;
    OK(sv_output_open(&output, "later.sv", 0, &error));
    OK(sv_layout_write(&layout, &output, &error));
    OK(sv_output_finish(&output, &error));
    OK(sv_output_commit(&output, 1, &error));
    sv_output_close(&output);
    sv_layout_release(&layout);
}

static sv_status open_with(addition addition)
{
    sv_model *model = train_on("a b c a b", options_of("dim 4 maxn 0 minCount 1"));
    sv_model *opened = nullptr;
    write_with(model, addition);
    const sv_status status = sv_model_open("later.sv", nullptr, &opened, &error);
    assert_true(status != SV_OK || same_matrix(model, opened, SV_MATRIX_WORDS));
    sv_model_destroy(opened);
    sv_model_destroy(model);
    return status;
}

TEST(what_is_not_marked_is_skipped)
{
    OK(open_with((addition){.option_line = "momentum=0.9\n"}));
    OK(open_with((addition){.option_line = "schedule=spiral\n"}));
    OK(open_with((addition){.option_line = "!dim=4\n"}));
    OK(open_with((addition){.section_type = 999}));
}

TEST(what_would_change_the_answers_is_refused_by_name)
{
    FAILS(SV_ERROR_UNSUPPORTED, "stem=true", open_with((addition){.option_line = "!stem=true\n"}));
    FAILS(SV_ERROR_UNSUPPORTED, "text=runes", open_with((addition){.option_line = "text=runes\n"}));
    FAILS(SV_ERROR_UNSUPPORTED, "section type 999",
          open_with((addition){.section_type = SV_SECTION_REQUIRED | 999}));
    FAILS(SV_ERROR_UNSUPPORTED, "a flag", open_with((addition){.flag = 1 << 20}));
}

RUN_TESTS(T(what_is_not_marked_is_skipped), T(what_would_change_the_answers_is_refused_by_name))
