/* A file's unpacked bytes, decoded, and with their layout recognised. */
#ifndef SV_TEXT_RECORDS_CONTENTS_H
#define SV_TEXT_RECORDS_CONTENTS_H

#include "base/error.h"
#include "text/decoder.h"
#include "text/records/records.h"

/* A zeroed struct is valid and empty. */
typedef struct sv_contents {
    sv_decoder decoder;
    sv_records records;
} sv_contents;

/* Keeps `options` and `bytes`. Close the contents even if this fails. */
static inline sv_status sv_contents_open(sv_contents *contents, sv_source *bytes, const char *name,
                                         const sv_options *options, sv_tags tags, sv_error *error)
{
    SV_TRY(sv_decoder_open(&contents->decoder, bytes, options->encoding, error));
    if (options->text == SV_TEXT_UNICODE)
        SV_TRY(sv_decoder_check_text(&contents->decoder, error));
    return sv_records_open(&contents->records, contents->decoder.text, name, options, tags, error);
}

static inline void sv_contents_close(sv_contents *contents)
{
    sv_records_close(&contents->records);
    sv_decoder_close(&contents->decoder);
}

#endif
