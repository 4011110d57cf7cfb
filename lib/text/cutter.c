#include "text/cutter.h"

#include "base/error.h"

#include <string.h>

/* Reads more, and gives the length up to the last boundary in what is new, or 0 for none. */
static sv_status extend(sv_cutter *cutter, sv_buffer *block, size_t *cut, sv_error *error)
{
    /* Doubling keeps the time linear, though `find_cut` may have to start again each time. */
    const size_t old_length = block->length;
    const size_t allowed = cutter->longest_unit - sv_min(old_length, cutter->longest_unit);
    const size_t wanted = sv_max(cutter->block_bytes ? cutter->block_bytes : SV_BLOCK_BYTES,
                                 sv_min(old_length, allowed));
    if (!sv_buffer_reserve(block, wanted + SV_BLOCK_SLACK))
        return sv_fail_memory(error, "a block of text");
    size_t got = 0;
    SV_TRY(sv_source_read_available(cutter->source, block->bytes + old_length, wanted, &got,
                                    &cutter->exhausted, error));
    block->length += got;

    *cut = cutter->find_cut(cutter->context, block, old_length);
    return SV_OK;
}

sv_status sv_cutter_next(sv_cutter *cutter, sv_buffer *block, sv_error *error)
{
    block->length = 0;
    if (cutter->exhausted)
        return SV_OK;
    if (!sv_buffer_append(block, cutter->rest.bytes, cutter->rest.length))
        return sv_fail_memory(error, "a block of text");

    size_t cut = 0;
    do
        SV_TRY(extend(cutter, block, &cut, error));
    while (cut == 0 && !cutter->exhausted && block->length <= cutter->longest_unit);
    cutter->overran = cut == 0 && block->length > cutter->longest_unit;
    if (cut == 0 || cutter->exhausted)
        cut = block->length;

    cutter->rest.length = 0;
    if (!sv_buffer_append(&cutter->rest, block->bytes + cut, block->length - cut))
        return sv_fail_memory(error, "a block of text");
    block->length = cut;
    memset(block->bytes + cut, 0, SV_BLOCK_SLACK);
    return SV_OK;
}
