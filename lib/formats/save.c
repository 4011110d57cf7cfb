/* Saving: choosing a writer by the file's name, and putting finished files in place together. */
#include "base/error.h"
#include "formats/file_name.h"
#include "formats/formats.h"

/* ---- Formats ---- */

static const struct {
    sv_status (*check)(const sv_model *, const sv_options *, sv_error *); /* NULL holds anything */
    sv_status (*write)(const sv_model *, const sv_options *, sv_output *, sv_error *);
} FORMATS[] = {
    [SV_FORMAT_NATIVE] = {.write = sv_native_write},
    [SV_FORMAT_FASTTEXT] = {.check = sv_fasttext_check, .write = sv_fasttext_write},
    [SV_FORMAT_QUANTISED] = {.check = sv_fasttext_check, .write = sv_fasttext_write},
    [SV_FORMAT_TEXT] = {.check = sv_bare_check, .write = sv_text_write},
    [SV_FORMAT_BINARY] = {.check = sv_bare_check, .write = sv_binary_write},
    [SV_FORMAT_GLOVE] = {.check = sv_bare_check, .write = sv_text_write},
};

static sv_status choose_format(sv_options *options, const char *path, sv_error *error)
{
    if (options->format == SV_AUTO)
        options->format = sv_file_name_parse(path).format;
    if (options->format == SV_AUTO)
        return sv_fail(
            error, SV_ERROR_OPTION,
            "'%.200s' does not name a format that can be written (.sv, .bin, .ftz, .vec, .txt, "
            ".w2v or .glove), and option format is not set",
            path);
    return SV_OK;
}

static sv_status check_format(const sv_model *model, sv_options *options, const char *path,
                              sv_error *error)
{
    SV_TRY(choose_format(options, path, error));
    if (model->witness.vector && options->format != SV_FORMAT_NATIVE && !options->lossy)
        return sv_fail(error, SV_ERROR_UNSUPPORTED,
                       "%.200s: only .sv records how documents were embedded, which searching by "
                       "text needs; set option lossy to write their vectors alone",
                       path);
    const sv_status status = FORMATS[options->format].check
                                 ? FORMATS[options->format].check(model, options, error)
                                 : SV_OK;
    if (status != SV_OK)
        sv_error_locate(error, "%s", path);
    return status;
}

sv_status sv_options_check_save(const sv_options *options, const char *path, sv_error *error)
{
    SV_REQUIRE(path, error);
    sv_options values = sv_options_or_defaults(options);
    SV_TRY(choose_format(&values, path, error));
    if ((values.format == SV_FORMAT_FASTTEXT || values.format == SV_FORMAT_QUANTISED) &&
        !values.lossy)
        SV_TRY(sv_fasttext_check_options(&values, error));
    if (values.format >= SV_FORMAT_TEXT && values.vectors == SV_MATRIX_SUM &&
        values.loss == SV_LOSS_TREE)
        return sv_fail(error, SV_ERROR_OPTION, "under loss hs, output vectors belong to no word");
    return sv_output_check(path, error);
}

sv_status sv_model_check_save(const sv_model *model, const char *path, const sv_options *options,
                              sv_error *error)
{
    sv_options values = sv_options_or_defaults(options);
    SV_TRY(check_format(model, &values, path, error));
    return sv_output_check(path, error);
}

/* ---- Transactions ---- */

struct sv_transaction {
    sv_output *outputs; /* all finished */
    size_t count;
    size_t capacity;
};

sv_status sv_transaction_create(sv_transaction **transaction, sv_error *error)
{
    SV_REQUIRE(transaction, error);
    *transaction = sv_allocate(1, sizeof **transaction);
    return sv_check_memory(*transaction, "saving", error);
}

static void close_outputs(sv_transaction *transaction)
{
    for (size_t i = 0; i < transaction->count; i++)
        sv_output_close(&transaction->outputs[i]);
    transaction->count = 0;
}

void sv_transaction_destroy(sv_transaction *transaction)
{
    if (!transaction)
        return;
    close_outputs(transaction);
    free(transaction->outputs);
    free(transaction);
}

/* A model, or else bytes. */
typedef struct contents {
    const sv_model *model;
    const sv_options *options;
    sv_word bytes;
} contents;

static sv_status write_contents(contents contents, sv_output *output, sv_error *error)
{
    if (!contents.model)
        return sv_output_write(output, contents.bytes.bytes, contents.bytes.length, error);
    SV_TRY(
        FORMATS[contents.options->format].write(contents.model, contents.options, output, error));
    return sv_model_check_mapping(contents.model, error);
}

static sv_status add(sv_transaction *transaction, const char *path, contents contents,
                     sv_error *error)
{
    if (!sv_reserve(&transaction->outputs, &transaction->capacity, transaction->count + 1,
                    sizeof *transaction->outputs))
        return sv_fail_memory(error, "saving");
    sv_output *output = &transaction->outputs[transaction->count];
    sv_status status = sv_output_open(output, path, sv_file_name_parse(path).compression, error);
    if (status == SV_OK)
        status = write_contents(contents, output, error);
    if (status == SV_OK)
        status = sv_output_finish(output, error);
    if (status == SV_OK)
        transaction->count++;
    else
        sv_output_close(output);
    return status;
}

sv_status sv_transaction_add_model(sv_transaction *transaction, const char *path,
                                   const sv_model *model, const sv_options *options,
                                   sv_error *error)
{
    SV_REQUIRE(transaction, error);
    SV_REQUIRE(path, error);
    SV_REQUIRE(model, error);
    sv_options values = sv_options_or_defaults(options);
    SV_TRY(check_format(model, &values, path, error));
    return add(transaction, path, (contents){.model = model, .options = &values}, error);
}

sv_status sv_transaction_add_bytes(sv_transaction *transaction, const char *path, const void *bytes,
                                   size_t length, sv_error *error)
{
    SV_REQUIRE(transaction, error);
    SV_REQUIRE(path, error);
    SV_REQUIRE_ARRAY(bytes, length, error);
    return add(transaction, path, (contents){.bytes = {bytes, length}}, error);
}

sv_status sv_transaction_commit(sv_transaction *transaction, sv_error *error)
{
    SV_REQUIRE(transaction, error);
    const sv_status status = sv_output_commit(transaction->outputs, transaction->count, error);
    close_outputs(transaction);
    return status;
}

sv_status sv_model_save(const sv_model *model, const char *path, const sv_options *options,
                        sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE(path, error);
    sv_transaction transaction = {};
    sv_status status = sv_transaction_add_model(&transaction, path, model, options, error);
    if (status == SV_OK)
        status = sv_transaction_commit(&transaction, error);
    free(transaction.outputs);
    return status;
}
