/*
 * gzip, bzip2, xz and zstd behind one interface. Each is called in its own library, because
 * libarchive's filters skip gzip's checksum, stop silently at bytes that they do not know, refuse
 * zstd's long windows, and may start outside programs.
 */
#ifndef SV_IO_CODECS_H
#define SV_IO_CODECS_H

#include "io/packing.h"
#include "subvec.h"

/* A codec moves both pointers on, past what it has used. Each size must fit in 32 bits. */
typedef struct sv_codec_buffers {
    const char *input;
    size_t input_left;
    bool is_last_input; /* tells a compressor to end the stream */
    char *output;
    size_t output_left;
    bool stream_ended; /* set by the codec; a decompressor has then verified the checksum */
} sv_codec_buffers;

typedef struct sv_codec {
    const char *name;
    /* Gives the state for one stream, or NULL if memory runs out. */
    void *(*create)(bool compressing);
    /* Does what the buffers allow. Fails with SV_ERROR_MEMORY or SV_ERROR_DATA. */
    sv_status (*run)(void *state, bool compressing, sv_codec_buffers *buffers);
    void (*destroy)(void *state, bool compressing);
} sv_codec;

/* NULL for a packing that is not compression. */
const sv_codec *sv_codec_of(sv_packing packing);

#endif
