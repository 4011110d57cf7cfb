/* Saving a model: choosing the writer, and putting the finished file in place. */
#include "base/error.h"
#include "formats/formats.h"

static const struct {
    const char *extension;
    sv_status (*write)(const sv_model *, const sv_options *, sv_output *, sv_error *);
} FORMATS[] = {
    [SV_FORMAT_NATIVE] = {".sv", sv_native_write},
    [SV_FORMAT_FASTTEXT] = {".bin", sv_fasttext_write},
    [SV_FORMAT_TEXT] = {".vec", sv_text_write},
    [SV_FORMAT_BINARY] = {".w2v", sv_binary_write},
    [SV_FORMAT_GLOVE] = {".glove", sv_text_write},
};

static sv_status settle_format(sv_options *options, const char *path, sv_error *error)
{
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && options->format == SV_AUTO && i < SV_COUNT_OF(FORMATS); i++)
        if (strcmp(extension, FORMATS[i].extension) == 0)
            options->format = (int64_t)i;
    if (options->format == SV_AUTO)
        return sv_fail(error, SV_ERROR_OPTION,
                       "'%.200s' does not end in .sv, .bin, .vec, .w2v or .glove, and option "
                       "format is not set",
                       path);
    return SV_OK;
}

sv_status sv_model_save(const sv_model *model, const char *path, const sv_options *options,
                        sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE(path, error);
    sv_options values = sv_options_or_defaults(options);
    SV_TRY(settle_format(&values, path, error));
    sv_output output;
    sv_status status = sv_output_open(&output, path, error);
    if (status == SV_OK)
        status = FORMATS[values.format].write(model, &values, &output, error);
    if (status == SV_OK)
        status = sv_output_commit(&output, error);
    sv_output_close(&output);
    return status;
}

sv_status sv_options_check_save(const sv_options *options, const char *path, sv_error *error)
{
    SV_REQUIRE(path, error);
    sv_options values = sv_options_or_defaults(options);
    SV_TRY(settle_format(&values, path, error));
    if (values.format == SV_FORMAT_FASTTEXT && !values.lossy)
        SV_TRY(sv_fasttext_check_options(&values, error));
    if (values.format >= SV_FORMAT_TEXT && values.vectors == SV_MATRIX_SUM &&
        values.loss == SV_LOSS_TREE)
        return sv_fail(error, SV_ERROR_OPTION, "under loss hs, output vectors belong to no word");
    return sv_output_check(path, error);
}
