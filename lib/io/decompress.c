#include "io/decompress.h"

#include "base/error.h"
#include "io/codecs.h"

#include <inttypes.h>
#include <string.h>

enum {
    INPUT_BYTES = 128 << 10,
    MOST_AT_ONCE = 1 << 30
};

typedef struct decompressor {
    sv_source source;
    sv_source *compressed;
    const sv_codec *codec; /* of the present stream, or else of the last */
    void *stream;          /* NULL between streams */
    sv_codec_buffers buffers;
    uint64_t bytes_read;
    char input[INPUT_BYTES];
} decompressor;

static uint64_t position_of(const decompressor *self)
{
    return self->bytes_read - self->buffers.input_left;
}

/* Makes sure of `least` bytes of input, unless it ends first. */
static sv_status top_up(decompressor *self, size_t least, sv_error *error)
{
    sv_codec_buffers *buffers = &self->buffers;
    if (buffers->input_left >= least || buffers->is_last_input)
        return SV_OK;
    buffers->input = memmove(self->input, buffers->input, buffers->input_left);
    const size_t room = INPUT_BYTES - buffers->input_left;
    size_t got = 0;
    SV_TRY(sv_source_fill(self->compressed, self->input + buffers->input_left, room, &got, error));
    buffers->input_left += got;
    buffers->is_last_input = got < room;
    self->bytes_read += got;
    return SV_OK;
}

static sv_status skip_padding(decompressor *self, sv_error *error)
{
    sv_codec_buffers *buffers = &self->buffers;
    for (;; buffers->input++, buffers->input_left--) {
        SV_TRY(top_up(self, SV_PACKING_HEAD_BYTES, error));
        if (buffers->input_left == 0 || *buffers->input != '\0')
            return SV_OK;
    }
}

/* Leaves `stream` NULL at the end of the input. */
static sv_status start_stream(decompressor *self, sv_error *error)
{
    SV_TRY(skip_padding(self, error));
    if (self->buffers.input_left == 0)
        return SV_OK;
    const sv_codec *codec =
        sv_codec_of(sv_packing_of(self->buffers.input, self->buffers.input_left));
    if (!codec)
        return sv_fail(error, SV_ERROR_DATA,
                       "the %s data ends before byte %" PRIu64
                       ", and what follows is damaged or not compressed",
                       self->codec ? self->codec->name : "compressed", position_of(self));
    self->codec = codec;
    self->stream = codec->create(false);
    return sv_check_memory(self->stream, "decompressing", error);
}

static void end_stream(decompressor *self)
{
    if (self->stream)
        self->codec->destroy(self->stream, false);
    self->stream = nullptr;
}

static sv_status run_codec(decompressor *self, sv_error *error)
{
    sv_codec_buffers *buffers = &self->buffers;
    SV_TRY(top_up(self, 1, error));
    const sv_codec_buffers before = *buffers;
    const sv_status status = self->codec->run(self->stream, false, buffers);
    const bool stalled = !buffers->stream_ended && buffers->input_left == before.input_left &&
                         buffers->output_left == before.output_left;
    if (status == SV_ERROR_MEMORY)
        return sv_fail_memory(error, "decompressing");
    if (status == SV_OK && stalled && buffers->input_left == 0)
        return sv_fail(error, SV_ERROR_DATA, "cut off at byte %" PRIu64 ": the %s data has no end",
                       position_of(self), self->codec->name);
    if (status != SV_OK || stalled)
        return sv_fail(error, SV_ERROR_DATA,
                       "damaged at or before byte %" PRIu64
                       ": the %s data is invalid or fails its checksum",
                       position_of(self), self->codec->name);
    if (buffers->stream_ended)
        end_stream(self);
    return SV_OK;
}

static sv_status read_decompressed(sv_source *source, char *buffer, size_t capacity, size_t *length,
                                   sv_error *error)
{
    decompressor *self = (decompressor *)source;
    self->buffers.output = buffer;
    self->buffers.output_left = sv_min(capacity, MOST_AT_ONCE);
    *length = 0;
    while (*length == 0) {
        if (!self->stream)
            SV_TRY(start_stream(self, error));
        if (!self->stream)
            break;
        SV_TRY(run_codec(self, error));
        *length = (size_t)(self->buffers.output - buffer);
    }
    return SV_OK;
}

sv_source *sv_decompressor_create(sv_source *compressed)
{
    decompressor *self = sv_allocate(1, sizeof *self);
    if (!self)
        return nullptr;
    self->source.read = read_decompressed;
    self->compressed = compressed;
    self->buffers.input = self->input;
    return &self->source;
}

void sv_decompressor_destroy(sv_source *source)
{
    end_stream((decompressor *)source);
    free(source);
}
