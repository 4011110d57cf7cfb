#include "text/decoder.h"

#include "base/error.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <string.h>

enum {
    HEAD_BYTES = 256,
    INPUT_BYTES = 16 << 10,
    OUTPUT_BYTES = 64 << 10
};

typedef struct sv_converter {
    sv_source source;
    sv_source *raw;
    iconv_t iconv;
    const char *encoding;
    uint64_t offset; /* of the input's first byte */
    size_t input_length;
    sv_memory_source ready;
    char input[INPUT_BYTES];
    char output[OUTPUT_BYTES];
} converter;

static sv_status convert_more(converter *self, bool *ended, sv_error *error)
{
    size_t got = 0;
    SV_TRY(sv_source_fill(self->raw, self->input + self->input_length,
                          INPUT_BYTES - self->input_length, &got, error));
    self->input_length += got;
    *ended = self->input_length == 0;

    char *input = self->input;
    char *output = self->output;
    size_t room = OUTPUT_BYTES;
    /* A null input flushes iconv, which may be holding a letter back in case an accent follows. */
    const bool stopped = iconv(self->iconv, *ended ? nullptr : &input, &self->input_length, &output,
                               &room) == (size_t)-1;
    self->offset += (uint64_t)(input - self->input);
    if (stopped && (errno == EILSEQ || (errno == EINVAL && got == 0)))
        return sv_fail(error, SV_ERROR_DATA, "byte %" PRIu64 " is not valid %s", self->offset,
                       self->encoding);
    memmove(self->input, input, self->input_length);
    self->ready = sv_memory_source_make(self->output, OUTPUT_BYTES - room);
    return SV_OK;
}

static sv_status read_converted(sv_source *source, char *buffer, size_t capacity, size_t *length,
                                sv_error *error)
{
    converter *self = (converter *)source;
    for (bool ended = false; self->ready.left == 0 && !ended;)
        SV_TRY(convert_more(self, &ended, error));
    return self->ready.source.read(&self->ready.source, buffer, capacity, length, error);
}

/* Skips the byte-order mark and returns its encoding, or else returns `otherwise`. */
static const char *take_mark(sv_peek_source *raw, const char *otherwise)
{
    static const struct {
        const char *bytes;
        size_t length;
        const char *encoding;
    } MARKS[] = {
        {"\xEF\xBB\xBF", 3, "UTF-8"},    {"\xFF\xFE\0\0", 4, "UTF-32LE"},
        {"\0\0\xFE\xFF", 4, "UTF-32BE"}, {"\xFF\xFE", 2, "UTF-16LE"},
        {"\xFE\xFF", 2, "UTF-16BE"},
    };
    for (size_t i = 0; i < SV_COUNT_OF(MARKS); i++) {
        if (raw->length >= MARKS[i].length &&
            memcmp(raw->head, MARKS[i].bytes, MARKS[i].length) == 0) {
            raw->next = MARKS[i].length;
            return MARKS[i].encoding;
        }
    }
    return otherwise;
}

/* In any case and with any punctuation, as iconv and Python take it. */
static bool is_utf8(const char *encoding)
{
    const char *expected = "utf8";
    for (; *encoding; encoding++) {
        const int lower = *encoding >= 'A' && *encoding <= 'Z' ? *encoding - 'A' + 'a' : *encoding;
        if (*expected && lower == *expected)
            expected++;
        else if (!strchr("-_ ", *encoding))
            return false;
    }
    return *expected == '\0';
}

sv_status sv_decoder_open(sv_decoder *decoder, sv_source *source, const char *encoding,
                          sv_error *error)
{
    *decoder = (sv_decoder){.text = &decoder->raw.source};
    SV_TRY(sv_peek_source_open(&decoder->raw, source, HEAD_BYTES, error));
    encoding = take_mark(&decoder->raw, encoding);
    decoder->declared = encoding[0] != '\0';
    /* iconv would refuse the invalid tokens that UTF-8 text is allowed to keep. */
    if (!decoder->declared || is_utf8(encoding))
        return SV_OK;

    iconv_t conversion = iconv_open("UTF-8", encoding);
    if ((intptr_t)conversion == -1 && errno == ENOMEM)
        return sv_fail_memory(error, "decoding text");
    if ((intptr_t)conversion == -1)
        return sv_fail(error, SV_ERROR_OPTION, "option encoding: iconv cannot decode '%s'",
                       encoding);
    converter *made = decoder->converter = sv_allocate(1, sizeof *made);
    if (!made) {
        (void)iconv_close(conversion);
        return sv_fail_memory(error, "decoding text");
    }
    made->source.read = read_converted;
    made->raw = &decoder->raw.source;
    made->iconv = conversion;
    made->encoding = encoding;
    made->offset = decoder->raw.next;
    decoder->text = &made->source;
    return SV_OK;
}

void sv_decoder_close(sv_decoder *decoder)
{
    if (decoder->converter)
        (void)iconv_close(decoder->converter->iconv);
    free(decoder->converter);
    free(decoder->raw.head);
}

sv_status sv_decoder_convert(sv_decoder *decoder, sv_word bytes, sv_buffer *text, sv_error *error)
{
    converter *self = decoder->converter;
    sv_memory_source raw = sv_memory_source_make(bytes.bytes, bytes.length);
    self->raw = &raw.source;
    self->offset = text->length = 0;
    const sv_status status = sv_source_drain(&self->source, text, error);
    self->raw = &decoder->raw.source;
    return status;
}

sv_status sv_decoder_check_text(const sv_decoder *decoder, sv_error *error)
{
    const size_t before_zero = strlen(decoder->raw.head);
    if (decoder->declared || before_zero >= decoder->raw.length)
        return SV_OK;
    return sv_fail(
        error, SV_ERROR_DATA,
        "byte %zu is zero, so this is not UTF-8 text; if it is text, set option encoding",
        before_zero);
}
