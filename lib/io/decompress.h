/*
 * A source of decompressed bytes. Its input is any number of compressed streams end to end, which
 * zeros may pad. Anything else in the input is an error, as is a stream that fails its checksum.
 */
#ifndef SV_IO_DECOMPRESS_H
#define SV_IO_DECOMPRESS_H

#include "io/source.h"

/* Keeps `compressed`. Returns NULL if memory runs out. */
sv_source *sv_decompressor_create(sv_source *compressed);
void sv_decompressor_destroy(sv_source *source);

#endif
