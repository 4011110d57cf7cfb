/* Telling whether data is compressed or an archive, from its first bytes or its name. */
#ifndef SV_IO_PACKING_H
#define SV_IO_PACKING_H

#include <stddef.h>
#include <stdint.h>

typedef enum sv_packing {
    SV_PACKING_NONE,
    SV_PACKING_GZIP,
    SV_PACKING_BZIP2,
    SV_PACKING_XZ,
    SV_PACKING_ZSTD,
    SV_PACKING_ZIP,
    SV_PACKING_PERHAPS_TAR, /* A tar need have no signature, so only its reader can tell. */
} sv_packing;

typedef struct sv_extension {
    const char *name;
    int64_t meaning;
} sv_extension;

/* Each one's meaning is an sv_packing. The last has no name, and means SV_PACKING_NONE. */
extern const sv_extension sv_compression_extensions[];

enum {
    SV_PACKING_HEAD_BYTES = 512
};

/* `head` is the first SV_PACKING_HEAD_BYTES, or else all that there is. */
sv_packing sv_packing_of(const char *head, size_t length);

static inline bool sv_packing_is_compression(sv_packing packing)
{
    return packing >= SV_PACKING_GZIP && packing <= SV_PACKING_ZSTD;
}

#endif
