#include "io/packing.h"

#include "base/memory.h"

#include <string.h>

const sv_extension sv_compression_extensions[] = {
    {".gz", SV_PACKING_GZIP},  {".bz2", SV_PACKING_BZIP2}, {".xz", SV_PACKING_XZ},
    {".zst", SV_PACKING_ZSTD}, {".zstd", SV_PACKING_ZSTD}, {nullptr, SV_PACKING_NONE},
};

typedef struct signature {
    sv_packing packing;
    unsigned char varying_bits[10];
    const char *bytes;
    size_t length;
    /* A file that ends after this much of the signature was cut off, and is not a short text. */
    size_t shortest;
} signature;

static const signature SIGNATURES[] = {
    {.packing = SV_PACKING_GZIP, .bytes = "\x1F\x8B\x08", .length = 3, .shortest = 1},
    /* The digit is the block size. Then comes the mark of a block, or of the stream's end. */
    {.packing = SV_PACKING_BZIP2,
     .bytes = "BZh01AY&SY",
     .length = 10,
     .shortest = 4,
     .varying_bits = {[3] = 0x0F}},
    {.packing = SV_PACKING_BZIP2,
     .bytes = "BZh0\x17rE8P\x90",
     .length = 10,
     .shortest = 4,
     .varying_bits = {[3] = 0x0F}},
    {.packing = SV_PACKING_XZ, .bytes = "\xFD\x37zXZ\0", .length = 6, .shortest = 1},
    {.packing = SV_PACKING_ZSTD, .bytes = "\x28\xB5\x2F\xFD", .length = 4, .shortest = 2},
    /* A skippable frame, with which pzstd starts. Its length follows, and is under 16 MB. */
    {.packing = SV_PACKING_ZSTD,
     .bytes = "\x50\x2A\x4D\x18\0\0\0\0",
     .length = 8,
     .shortest = 4,
     .varying_bits = {0x0F, [4] = 0xFF, 0xFF, 0xFF}},
    /* A member; the end of an empty archive; and two marks of an archive that may be split. */
    {.packing = SV_PACKING_ZIP, .bytes = "PK\3\4", .length = 4, .shortest = 3},
    {.packing = SV_PACKING_ZIP, .bytes = "PK\5\6", .length = 4, .shortest = 3},
    {.packing = SV_PACKING_ZIP, .bytes = "PK\7\bPK\3\4", .length = 8, .shortest = 3},
    {.packing = SV_PACKING_ZIP, .bytes = "PK00PK\3\4", .length = 8, .shortest = 7},
};

/*
 * One wrong bit still counts as a match, so that the format's reader reports the damage. The file
 * would otherwise be taken for text. No text comes that near to a whole signature.
 */
static bool matches(const signature *signature, const char *head, size_t length)
{
    int wrong_bits = 0;
    for (size_t i = 0; i < sv_min(length, signature->length); i++) {
        const unsigned difference = (unsigned char)(head[i] ^ signature->bytes[i]);
        wrong_bits += __builtin_popcount(difference & ~(unsigned)signature->varying_bits[i]);
    }
    if (length < signature->length)
        return length >= signature->shortest && wrong_bits == 0;
    return wrong_bits <= 1;
}

sv_packing sv_packing_of(const char *head, size_t length)
{
    for (size_t i = 0; i < SV_COUNT_OF(SIGNATURES); i++)
        if (matches(&SIGNATURES[i], head, length))
            return SIGNATURES[i].packing;
    /* A tar's first block starts with a name, and pads its fields with zeros. */
    if (length >= SV_PACKING_HEAD_BYTES && head[0] != '\0' &&
        memchr(head, '\0', SV_PACKING_HEAD_BYTES))
        return SV_PACKING_PERHAPS_TAR;
    return SV_PACKING_NONE;
}
