/* Decoding the words of another tool's binary file, whose numbers must be left as they are. */
#include "base/error.h"
#include "formats/formats.h"
#include "text/decoder.h"

static sv_status decode_all(const sv_vocab *raw, sv_decoder *decoder, sv_buffer *text,
                            sv_vocab *decoded, sv_error *error)
{
    for (uint32_t id = 0; id < sv_vocab_size(raw); id++) {
        const sv_word word = sv_word_table_at(&raw->words, id);
        sv_status status = sv_decoder_convert(decoder, word, text, error);
        if (status == SV_OK)
            status = sv_vocab_add(decoded, sv_buffer_word(text), raw->counts[id], error);
        if (status == SV_OK && sv_vocab_size(decoded) == id)
            status = sv_fail(error, SV_ERROR_DATA, "it decodes to the same as an earlier one");
        if (status != SV_OK) {
            sv_error_locate(error, "word %u, %s", id + 1, sv_quote(word.bytes, word.length).text);
            return status;
        }
    }
    return SV_OK;
}

static sv_status decode_vocab(sv_vocab **vocab, sv_decoder *decoder, sv_error *error)
{
    sv_vocab *raw = *vocab;
    sv_buffer text = {};
    sv_status status = sv_vocab_create_empty(vocab, error);
    if (status == SV_OK)
        status = decode_all(raw, decoder, &text, *vocab, error);
    sv_vocab_destroy(raw);
    free(text.bytes);
    return status;
}

/*
 * The n-grams were hashed from the words' original bytes, so the words' vectors must be composed
 * before those bytes are replaced.
 */
static sv_status store_word_vectors(sv_model *model, sv_error *error)
{
    sv_rows words;
    sv_status status =
        sv_rows_allocate(&words, sv_vocab_size(model->vocab), sv_model_dim(model), error);
    for (size_t id = 0; status == SV_OK && id < words.count; id++)
        status = sv_model_read(model, SV_MATRIX_WORDS, id, 1, sv_rows_at(&words, id), error);
    model->words = words;
    model->has_own_rows = false;
    return status;
}

static sv_status decode_model(sv_model *model, sv_decoder *decoder, sv_error *error)
{
    if (sv_options_have_subwords(&model->options))
        SV_TRY(store_word_vectors(model, error));
    SV_TRY(decode_vocab(&model->vocab, decoder, error));
    return model->labels ? decode_vocab(&model->labels, decoder, error) : SV_OK;
}

sv_status sv_model_decode_words(sv_model *model, sv_error *error)
{
    sv_memory_source nothing = sv_memory_source_make("", 0);
    sv_decoder decoder;
    sv_status status = sv_decoder_open(&decoder, &nothing.source, model->options.encoding, error);
    if (status == SV_OK && decoder.converter)
        status = decode_model(model, &decoder, error);
    sv_decoder_close(&decoder);
    return status;
}
