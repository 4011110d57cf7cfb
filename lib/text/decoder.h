/* A source of UTF-8, decoded by iconv if a byte-order mark or the user names another encoding. */
#ifndef SV_TEXT_DECODER_H
#define SV_TEXT_DECODER_H

#include "io/source.h"
#include "text/word.h"

typedef struct sv_decoder {
    sv_source *text; /* what to read from */
    sv_peek_source raw;
    struct sv_converter *converter; /* NULL if the bytes are taken as they are */
    bool declared;                  /* by a mark, or by the user */
} sv_decoder;

/* `encoding` may be empty. Close the decoder even if this fails. */
sv_status sv_decoder_open(sv_decoder *decoder, sv_source *source, const char *encoding,
                          sv_error *error);
void sv_decoder_close(sv_decoder *decoder);

/* For a decoder with a converter and no source of its own: replaces `text` by `bytes` in UTF-8. */
sv_status sv_decoder_convert(sv_decoder *decoder, sv_word bytes, sv_buffer *text, sv_error *error);

/* Refuses input with a zero byte near its start, unless its encoding was declared. */
sv_status sv_decoder_check_text(const sv_decoder *decoder, sv_error *error);

#endif
