/* The compressors run at low levels: vectors hardly shrink further at higher, far slower ones. */
#include "io/codecs.h"

#include "base/memory.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

static void advance(sv_codec_buffers *buffers, size_t input_left, size_t output_left, bool ended)
{
    buffers->input += buffers->input_left - input_left;
    buffers->input_left = input_left;
    buffers->output += buffers->output_left - output_left;
    buffers->output_left = output_left;
    buffers->stream_ended = ended;
}

/* ---- gzip, by ISA-L ---- */

typedef struct gzip_reader {
    struct inflate_state stream;
    /* isal_inflate could read the header too, but forgets its place if the input ends inside. */
    struct isal_gzip_header header;
    bool has_header;
} gzip_reader;

typedef struct gzip_writer {
    struct isal_zstream stream;
    alignas(uint64_t) uint8_t scratch[ISAL_DEF_LVL1_DEFAULT];
} gzip_writer;

static gzip_writer *create_gzip_writer(void)
{
    gzip_writer *writer = sv_allocate(1, sizeof *writer);
    if (!writer)
        return nullptr;
    isal_deflate_init(&writer->stream);
    writer->stream.gzip_flag = IGZIP_GZIP;
    writer->stream.level = 1;
    writer->stream.level_buf = writer->scratch;
    writer->stream.level_buf_size = sizeof writer->scratch;
    return writer;
}

static gzip_reader *create_gzip_reader(void)
{
    gzip_reader *reader = sv_allocate(1, sizeof *reader);
    if (!reader)
        return nullptr;
    isal_inflate_init(&reader->stream);
    isal_gzip_header_init(&reader->header);
    reader->stream.crc_flag = ISAL_GZIP_NO_HDR_VER;
    return reader;
}

static void *create_gzip(bool compressing)
{
    if (compressing)
        return create_gzip_writer();
    return create_gzip_reader();
}

static sv_status deflate_gzip(gzip_writer *writer, sv_codec_buffers *buffers)
{
    struct isal_zstream *stream = &writer->stream;
    stream->next_in = (uint8_t *)buffers->input;
    stream->avail_in = (uint32_t)buffers->input_left;
    stream->next_out = (uint8_t *)buffers->output;
    stream->avail_out = (uint32_t)buffers->output_left;
    stream->end_of_stream = buffers->is_last_input;
    const int result = isal_deflate(stream);
    advance(buffers, stream->avail_in, stream->avail_out,
            stream->internal_state.state == ZSTATE_END);
    return result == COMP_OK ? SV_OK : SV_ERROR_DATA;
}

static sv_status inflate_gzip(gzip_reader *reader, sv_codec_buffers *buffers)
{
    struct inflate_state *stream = &reader->stream;
    stream->next_in = (uint8_t *)buffers->input;
    stream->avail_in = (uint32_t)buffers->input_left;
    stream->next_out = (uint8_t *)buffers->output;
    stream->avail_out = (uint32_t)buffers->output_left;
    int result =
        reader->has_header ? ISAL_DECOMP_OK : isal_read_gzip_header(stream, &reader->header);
    reader->has_header = result == ISAL_DECOMP_OK;
    if (reader->has_header)
        result = isal_inflate(stream);
    /* After an error, the stream's counts of what is left can be nonsense. */
    if (result != ISAL_DECOMP_OK && result != ISAL_END_INPUT)
        return SV_ERROR_DATA;
    advance(buffers, stream->avail_in, stream->avail_out, stream->block_state == ISAL_BLOCK_FINISH);
    return SV_OK;
}

static sv_status run_gzip(void *state, bool compressing, sv_codec_buffers *buffers)
{
    return compressing ? deflate_gzip(state, buffers) : inflate_gzip(state, buffers);
}

static void destroy_gzip(void *state, bool)
{
    free(state);
}

/* ---- bzip2 ---- */

static void *create_bzip2(bool compressing)
{
    enum {
        BLOCK_100KB = 9 /* A smaller block is no faster. */
    };
    bz_stream *stream = sv_allocate(1, sizeof *stream);
    if (stream && (compressing ? BZ2_bzCompressInit(stream, BLOCK_100KB, 0, 0)
                               : BZ2_bzDecompressInit(stream, 0, 0)) == BZ_OK)
        return stream;
    free(stream);
    return nullptr;
}

static sv_status run_bzip2(void *state, bool compressing, sv_codec_buffers *buffers)
{
    bz_stream *stream = state;
    stream->next_in = (char *)buffers->input;
    stream->avail_in = (unsigned)buffers->input_left;
    stream->next_out = buffers->output;
    stream->avail_out = (unsigned)buffers->output_left;
    const int result = compressing
                           ? BZ2_bzCompress(stream, buffers->is_last_input ? BZ_FINISH : BZ_RUN)
                           : BZ2_bzDecompress(stream);
    advance(buffers, stream->avail_in, stream->avail_out, result == BZ_STREAM_END);
    if (result >= BZ_OK)
        return SV_OK;
    return result == BZ_MEM_ERROR ? SV_ERROR_MEMORY : SV_ERROR_DATA;
}

static void destroy_bzip2(void *state, bool compressing)
{
    (void)(compressing ? BZ2_bzCompressEnd(state) : BZ2_bzDecompressEnd(state));
    free(state);
}

/* ---- xz ---- */

static void *create_xz(bool compressing)
{
    lzma_stream *stream = sv_allocate(1, sizeof *stream);
    if (stream && (compressing ? lzma_easy_encoder(stream, 1, LZMA_CHECK_CRC64)
                               : lzma_stream_decoder(stream, UINT64_MAX, 0)) == LZMA_OK)
        return stream;
    free(stream);
    return nullptr;
}

static sv_status run_xz(void *state, bool compressing, sv_codec_buffers *buffers)
{
    lzma_stream *stream = state;
    stream->next_in = (const uint8_t *)buffers->input;
    stream->avail_in = buffers->input_left;
    stream->next_out = (uint8_t *)buffers->output;
    stream->avail_out = buffers->output_left;
    const lzma_ret result =
        lzma_code(stream, compressing && buffers->is_last_input ? LZMA_FINISH : LZMA_RUN);
    advance(buffers, stream->avail_in, stream->avail_out, result == LZMA_STREAM_END);
    if (result == LZMA_OK || result == LZMA_STREAM_END || result == LZMA_BUF_ERROR)
        return SV_OK;
    return result == LZMA_MEM_ERROR ? SV_ERROR_MEMORY : SV_ERROR_DATA;
}

static void destroy_xz(void *state, bool)
{
    lzma_end(state);
    free(state);
}

/* ---- zstd ---- */

static void *create_zstd(bool compressing)
{
    if (compressing) {
        ZSTD_CCtx *writer = ZSTD_createCCtx();
        if (!writer)
            return nullptr;
        (void)ZSTD_CCtx_setParameter(writer, ZSTD_c_compressionLevel, 1);
        (void)ZSTD_CCtx_setParameter(writer, ZSTD_c_checksumFlag, 1);
        return writer;
    }
    ZSTD_DCtx *reader = ZSTD_createDCtx();
    /* Large dumps are made with --long=31. The window takes memory only as it is used. */
    if (reader)
        (void)ZSTD_DCtx_setParameter(reader, ZSTD_d_windowLogMax,
                                     ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    return reader;
}

static sv_status run_zstd(void *state, bool compressing, sv_codec_buffers *buffers)
{
    ZSTD_inBuffer input = {.src = buffers->input, .size = buffers->input_left};
    ZSTD_outBuffer output = {.dst = buffers->output, .size = buffers->output_left};
    const ZSTD_EndDirective directive = buffers->is_last_input ? ZSTD_e_end : ZSTD_e_continue;
    const size_t result = compressing ? ZSTD_compressStream2(state, &output, &input, directive)
                                      : ZSTD_decompressStream(state, &output, &input);
    advance(buffers, input.size - input.pos, output.size - output.pos,
            result == 0 && (!compressing || buffers->is_last_input));
    if (!ZSTD_isError(result))
        return SV_OK;
    return ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation ? SV_ERROR_MEMORY
                                                                     : SV_ERROR_DATA;
}

static void destroy_zstd(void *state, bool compressing)
{
    (void)(compressing ? ZSTD_freeCCtx(state) : ZSTD_freeDCtx(state));
}

const sv_codec *sv_codec_of(sv_packing packing)
{
    static const sv_codec CODECS[] = {
        [SV_PACKING_GZIP] = {.name = "gzip",
                             .create = create_gzip,
                             .run = run_gzip,
                             .destroy = destroy_gzip},
        [SV_PACKING_BZIP2] = {.name = "bzip2",
                              .create = create_bzip2,
                              .run = run_bzip2,
                              .destroy = destroy_bzip2},
        [SV_PACKING_XZ] = {.name = "xz", .create = create_xz, .run = run_xz, .destroy = destroy_xz},
        [SV_PACKING_ZSTD] = {.name = "zstd",
                             .create = create_zstd,
                             .run = run_zstd,
                             .destroy = destroy_zstd},
    };
    return sv_packing_is_compression(packing) ? &CODECS[packing] : nullptr;
}
