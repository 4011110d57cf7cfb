/* Cutting a stream into blocks that end at a boundary, so that each can be parsed on its own. */
#ifndef SV_TEXT_CUTTER_H
#define SV_TEXT_CUTTER_H

#include "base/memory.h"
#include "io/source.h"

enum {
    SV_BLOCK_BYTES = 1 << 20,
    SV_BLOCK_SLACK = 32, /* zero bytes after a block, for parsers that load many bytes at once */
};

typedef struct sv_cutter {
    sv_source *source;
    /*
     * Returns where the last unit (a word, line or record) that may be unfinished starts, or 0 if
     * there is no boundary. The bytes before `from` have been searched already.
     */
    size_t (*find_cut)(const void *context, const sv_buffer *block, size_t from);
    const void *context;
    size_t longest_unit;
    size_t block_bytes; /* roughly; 0 for SV_BLOCK_BYTES */
    sv_buffer rest;     /* read, but after the last boundary */
    bool exhausted;
    bool overran; /* The block was cut inside a unit that is longer than the longest. */
} sv_cutter;

/*
 * Refills `block`, which is empty at the end. Unless the source is live, the cuts depend only on
 * the bytes, and not on how they arrive.
 */
sv_status sv_cutter_next(sv_cutter *cutter, sv_buffer *block, sv_error *error);

static inline void sv_cutter_release(sv_cutter *cutter)
{
    free(cutter->rest.bytes);
}

#endif
