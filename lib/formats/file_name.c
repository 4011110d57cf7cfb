#include "formats/file_name.h"

#include "options/options.h"

static const sv_extension FORMAT_EXTENSIONS[] = {
    {".sv", SV_FORMAT_NATIVE},
    {".bin", SV_FORMAT_FASTTEXT},
    {".ftz", SV_FORMAT_QUANTISED},
    {".vec", SV_FORMAT_TEXT},
    {".txt", SV_FORMAT_TEXT},
    {".w2v", SV_FORMAT_BINARY},
    {".glove", SV_FORMAT_GLOVE},
    /* These plainly name a file and not a prefix, though they cannot be written. */
    {".zip", SV_AUTO},
    {".tar", SV_AUTO},
    {".tgz", SV_AUTO},
    {nullptr, SV_AUTO},
};

/* Takes off the extension that the name ends in, and gives its meaning, or else the last one. */
static int64_t take_extension(sv_word *name, const sv_extension *known)
{
    while (known->name && !sv_ends_in_any_case(*name, known->name))
        known++;
    name->length -= known->name ? strlen(known->name) : 0;
    return known->meaning;
}

sv_file_name sv_file_name_parse(const char *path)
{
    sv_file_name name = {.stem = sv_word_of(path)};
    name.compression = (sv_packing)take_extension(&name.stem, sv_compression_extensions);
    name.format = take_extension(&name.stem, FORMAT_EXTENSIONS);
    return name;
}

size_t sv_path_stem_length(const char *path)
{
    return path ? sv_file_name_parse(path).stem.length : 0;
}
