/* An append-only store of bytes: in memory up to a budget, and past it in a nameless file. */
#ifndef SV_IO_SPOOL_H
#define SV_IO_SPOOL_H

#include "subvec.h"

typedef struct sv_spool {
    char **chunks;
    size_t chunk_count;
    size_t chunk_capacity;
    uint64_t budget;
    uint64_t size;
    int file; /* holds everything past the budget; -1 until there is any */
} sv_spool;

sv_spool sv_spool_make(uint64_t budget);
void sv_spool_release(sv_spool *spool);

sv_status sv_spool_append(sv_spool *spool, const void *bytes, size_t length, sv_error *error);

/* Safe from many threads. */
sv_status sv_spool_read(const sv_spool *spool, uint64_t offset, void *bytes, size_t length,
                        sv_error *error);

#endif
