/* Opening a model: finding out from its first bytes which reader it needs. */
#include "base/error.h"
#include "formats/formats.h"
#include "io/file.h"
#include "io/unpack.h"
#include "text/decoder.h"

enum {
    SIGNATURE_BYTES = 64
};

typedef sv_status (*image_reader)(sv_model *model, sv_error *error);

static image_reader find_image_reader(sv_word head)
{
    if (sv_sections_recognise(head.bytes, head.length))
        return sv_native_read;
    return sv_fasttext_recognise(head) ? sv_fasttext_read : nullptr;
}

static sv_status read_decoded(sv_model *model, sv_peek_source *source, sv_error *error)
{
    sv_bare bare = {.model = model};
    SV_TRY(sv_bare_read_heading((sv_word){source->head, source->length}, &bare.heading, error));
    SV_TRY(sv_text_read(&bare, source, error));
    return sv_bare_finish(&bare, error);
}

static sv_status read_text(sv_model *model, sv_source *source, sv_error *error)
{
    sv_decoder decoder;
    sv_peek_source decoded = {};
    sv_status status = sv_decoder_open(&decoder, source, model->options.encoding, error);
    if (status == SV_OK)
        status = sv_peek_source_open(&decoded, decoder.text, SV_HEAD_BYTES, error);
    if (status == SV_OK)
        status = read_decoded(model, &decoded, error);
    free(decoded.head);
    sv_decoder_close(&decoder);
    return status;
}

static sv_status read_bare(sv_model *model, sv_peek_source *source, sv_error *error)
{
    const sv_word head = {source->head, source->length};
    sv_bare bare = {.model = model};
    SV_TRY(sv_bare_read_heading(head, &bare.heading, error));
    if (!sv_binary_recognise(head, bare.heading))
        return read_text(model, &source->source, error);
    SV_TRY(sv_binary_read(&bare, source, error));
    SV_TRY(sv_bare_finish(&bare, error));
    return sv_model_decode_words(model, error);
}

/* From protocol 2 to 5, a pickle starts with the opcode PROTO and the protocol's number. */
static bool is_pickle(sv_word head)
{
    return head.length > 2 && head.bytes[0] == '\x80' && head.bytes[1] >= 2 && head.bytes[1] <= 5;
}

static sv_status read_peeked(sv_model *model, sv_peek_source *source, sv_error *error)
{
    const sv_word head = {source->head, source->length};
    if (head.length == 0)
        return SV_OK;
    const image_reader read_image = find_image_reader(head);
    if (is_pickle(head))
        return sv_fail(error, SV_ERROR_UNSUPPORTED,
                       "this is a Python pickle; export it from gensim with save_facebook_model or "
                       "save_word2vec_format");
    SV_TRY(sv_fasttext_refuse_ancient(head, error));
    if (!read_image)
        return read_bare(model, source, error);
    SV_TRY(sv_image_drain(&model->image, &source->source, error));
    return read_image(model, error);
}

static sv_status read_contents(void *context, sv_source *contents, const char *, sv_error *error)
{
    sv_model *model = context;
    if (model->vocab)
        return sv_fail(error, SV_ERROR_DATA,
                       "the archive holds more than one file; unpack the one that you want");
    sv_peek_source source;
    sv_status status = sv_peek_source_open(&source, contents, SV_HEAD_BYTES, error);
    if (status == SV_OK)
        status = read_peeked(model, &source, error);
    free(source.head);
    return status;
}

static sv_status read_source(sv_model *model, sv_source *source, const char *name, sv_error *error)
{
    SV_TRY(sv_unpack(source, name, read_contents, model, error));
    return model->vocab ? SV_OK : sv_fail(error, SV_ERROR_DATA, "%s: it is empty", name);
}

static sv_status read_file(sv_model *model, sv_file_source *file, sv_error *error)
{
    char head[SIGNATURE_BYTES];
    const size_t length = file->is_regular ? sv_min(sizeof head, file->stamp.size) : 0;
    if (!sv_file_read_at(file->file, head, length, 0))
        return sv_fail_system(error, "read", file->path);
    const image_reader read_image = find_image_reader((sv_word){head, length});
    if (!read_image)
        return read_source(model, &file->source, file->path, error);

    SV_TRY(sv_image_load(&model->image, file, model->options.map, error));
    const sv_status status = read_image(model, error);
    if (status != SV_OK)
        sv_error_locate(error, "%s", file->path);
    return status;
}

/*
 * Fails if the file was overwritten while it was being read. Most formats have no checksum, so half
 * of an old model and half of a new one would otherwise pass unnoticed.
 */
static sv_status read_unchanged_file(sv_model *model, sv_file_source *file, sv_error *error)
{
    const sv_status status = read_file(model, file, error);
    if (!file->is_regular || (status != SV_OK && status != SV_ERROR_DATA))
        return status;
    const sv_status unchanged = sv_file_check_unchanged(file->file, file->stamp, error);
    if (unchanged == SV_OK)
        return status;
    sv_error_locate(error, "%s", file->path);
    return unchanged;
}

static sv_status keep_first_words(sv_model *model, sv_error *error)
{
    const size_t count = (size_t)model->options.first_words;
    if (count == 0 || count >= sv_vocab_size(model->vocab))
        return SV_OK;
    sv_vocab *all = model->vocab;
    const sv_status status = sv_vocab_copy(all, count, &model->vocab, error);
    sv_vocab_destroy(all);
    model->words.count = sv_min(model->words.count, count);
    if (sv_model_has_output(model) && model->options.loss == SV_LOSS_TREE)
        /* They are the nodes of a Huffman tree over all the words. */
        sv_rows_release(&model->output);
    else if (sv_model_has_output(model))
        model->output.count = count;
    return status;
}

sv_status sv_model_finish_opening(sv_status status, const sv_options *given, sv_model **model,
                                  sv_error *error)
{
    if (status == SV_OK && given)
        sv_options_override(&(*model)->options, given, SV_ROLE_ANSWERING);
    if (status == SV_OK)
        status = keep_first_words(*model, error);
    if (status == SV_OK)
        sv_model_alias_words(*model);
    return sv_model_keep_if_whole(status, model);
}

sv_status sv_model_open(const char *path, const sv_options *options, sv_model **model,
                        sv_error *error)
{
    SV_REQUIRE(model, error);
    *model = nullptr;
    SV_REQUIRE(path, error);
    sv_file_source file;
    SV_TRY(sv_file_source_open(&file, path, error));
    sv_status status = sv_model_create_bare(options, model, error);
    if (status == SV_OK)
        status = sv_model_finish_opening(read_unchanged_file(*model, &file, error), options, model,
                                         error);
    sv_file_source_close(&file);
    return status;
}

sv_status sv_model_open_memory(const void *bytes, size_t length, const sv_options *options,
                               sv_model **model, sv_error *error)
{
    SV_REQUIRE(model, error);
    *model = nullptr;
    SV_REQUIRE(bytes, error);
    SV_TRY(sv_model_create_bare(options, model, error));
    sv_memory_source memory = sv_memory_source_make(bytes, length);
    return sv_model_finish_opening(read_source(*model, &memory.source, "the model", error), options,
                                   model, error);
}

sv_status sv_model_open_stream(sv_read_fn read, void *user, const sv_options *options,
                               sv_model **model, sv_error *error)
{
    SV_REQUIRE(model, error);
    *model = nullptr;
    SV_REQUIRE(read, error);
    SV_TRY(sv_model_create_bare(options, model, error));
    sv_callback_source callback = sv_callback_source_make(read, user);
    return sv_model_finish_opening(read_source(*model, &callback.source, "the model", error),
                                   options, model, error);
}
