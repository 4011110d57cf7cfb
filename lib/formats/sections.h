/* The container of a .sv file: a table of typed sections, with a checksum for every block. */
#ifndef SV_FORMATS_SECTIONS_H
#define SV_FORMATS_SECTIONS_H

#include "io/output.h"
#include "model/rows.h"

/* docs/formats.md specifies these. */
enum {
    SV_SECTION_OPTIONS = 1,
    SV_SECTION_FACTS = 2,
    SV_SECTION_GROUPS = 3,
    SV_SECTION_BUCKET_ROWS = 4,
    SV_SECTION_FINGERPRINTS = 5,
    /* A vocabulary has four types from each of these: text, offsets, slots and counts. */
    SV_SECTION_VOCAB = 16,
    SV_SECTION_PHRASES = 20,
    SV_SECTION_LABELS = 24,
    /* A matrix has two: rows and codebook. */
    SV_SECTION_WORDS = 32,
    SV_SECTION_INPUT = 34,
    SV_SECTION_OUTPUT = 36,
    SV_SECTION_CACHED = 38,
    SV_SECTION_CACHE_BASE = 40,
    SV_SECTION_PROGRESS = 48,
    SV_SECTION_PLAN_VERSION = 49,
    SV_SECTION_UNITS = 50,
    SV_SECTION_WITNESS_TEXT = 52,
    SV_SECTION_WITNESS_FORMULA = 53,
    SV_SECTION_WITNESS_VECTOR = 54,
    SV_SECTION_INDEX = 56, /* a type for each sv_index_part */
};

/* A reader must refuse a file with a section that it does not know, if its type has this bit. */
#define SV_SECTION_REQUIRED 0x80000000U
#define SV_SECTION_REFINEMENT (SV_SECTION_REQUIRED | 42)

enum {
    SV_MOST_SECTIONS = 64
};

typedef struct sv_section {
    uint32_t type;
    uint16_t storage;
    uint16_t part_dim;
    uint64_t offset;
    uint64_t count;
    uint64_t item_size;
} sv_section;

/* A section to be written, and where its items are to be had. */
typedef struct sv_part {
    sv_section section;
    const char *bytes;
    size_t stride;
    const uint32_t *picks; /* which items, unless NULL */
    const sv_image *image;
    /* Unless NULL, each item is a row of floats that this makes from `source`. */
    sv_status (*make_row)(const void *source, size_t row, float *values, sv_error *error);
    const void *source;
} sv_part;

/* The sections of a file to be written. It starts as zero, and does not copy what is added. */
typedef struct sv_layout {
    sv_part parts[SV_MOST_SECTIONS];
    size_t count;
    sv_buffer options;
    uint64_t facts[2];
} sv_layout;

sv_part *sv_layout_add(sv_layout *layout, uint32_t type, const void *items, size_t count,
                       size_t item_size, const sv_image *image);
sv_part *sv_layout_add_rows(sv_layout *layout, uint32_t type, const sv_rows *rows);

/* Places the sections, and returns the size of the file. */
uint64_t sv_layout_file_size(sv_layout *layout);
sv_status sv_layout_write(sv_layout *layout, sv_output *output, sv_error *error);

static inline void sv_layout_release(sv_layout *layout)
{
    free(layout->options.bytes);
}

bool sv_sections_recognise(const char *head, size_t length);

/* Checks the header and the table of sections, and attaches the checksums to the image. */
sv_status sv_sections_open(sv_image *image, sv_error *error);

/*
 * Points at an array, or at NULL if the file has no such section. Its bytes are not yet
 * verified.
 */
sv_status sv_sections_find(const sv_image *image, uint32_t type, size_t item_size,
                           void *items_address, size_t *count, sv_error *error);

/* Leaves `rows` as zero if the file has no such matrix. */
sv_status sv_sections_find_rows(const sv_image *image, uint32_t type, size_t dim, sv_rows *rows,
                                sv_error *error);

sv_status sv_sections_fail(uint32_t type, sv_error *error);

#endif
