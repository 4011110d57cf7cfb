/* What the extensions of a model's file name ask for, as in "vectors.vec.gz". */
#ifndef SV_FORMATS_FILE_NAME_H
#define SV_FORMATS_FILE_NAME_H

#include "io/packing.h"
#include "text/word.h"

typedef struct sv_file_name {
    sv_word stem;   /* the path without the extensions that were recognised */
    int64_t format; /* SV_FORMAT_..., or SV_AUTO if the name gives none that can be written */
    sv_packing compression;
} sv_file_name;

sv_file_name sv_file_name_parse(const char *path);

#endif
