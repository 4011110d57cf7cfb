#include "formats/sections.h"

#include "base/error.h"
#include "model/model.h"

#include <inttypes.h>

enum {
    VERSION = 1,
    ALIGNMENT = SV_CACHE_LINE
};

/* As in PNG's signature, the high bit and the line feed reveal a transfer in text mode. */
[[gnu::nonstring]] static const char MAGIC[8] = "\x89SUBVEC\n";

typedef struct header {
    char magic[8];
    uint32_t version;
    uint32_t section_count;
    uint64_t body_size; /* up to the checksums */
    uint64_t reserved;
} header;

static uint64_t file_size(uint64_t body_size)
{
    return body_size + sv_divide_up(body_size, SV_IMAGE_BLOCK) * sizeof(uint64_t);
}

/* ---- Writing ---- */

sv_part *sv_layout_add(sv_layout *layout, uint32_t type, const void *items, size_t count,
                       size_t item_size, const sv_image *image)
{
    sv_part *part = &layout->parts[layout->count++];
    *part = (sv_part){.section = {.type = type, .count = count, .item_size = item_size},
                      .bytes = items,
                      .stride = item_size,
                      .image = image};
    return part;
}

sv_part *sv_layout_add_rows(sv_layout *layout, uint32_t type, const sv_rows *rows)
{
    if (rows->storage == SV_STORAGE_PRODUCT)
        sv_layout_add(layout, type + 1, rows->codebook, sv_rows_codebook_size(rows), sizeof(float),
                      nullptr);
    sv_part *part =
        sv_layout_add(layout, type, rows->bytes, rows->count, sv_rows_row_size(rows), rows->image);
    part->section.storage = (uint16_t)rows->storage;
    part->section.part_dim = (uint16_t)rows->part_dim;
    part->stride = rows->stride;
    return part;
}

static uint64_t place_sections(sv_layout *layout)
{
    uint64_t end = sizeof(header) + layout->count * sizeof(sv_section);
    for (size_t i = 0; i < layout->count; i++) {
        sv_section *section = &layout->parts[i].section;
        section->offset = sv_round_up(end, ALIGNMENT);
        end = section->offset + section->count * section->item_size;
    }
    return sv_round_up(end, ALIGNMENT);
}

uint64_t sv_layout_file_size(sv_layout *layout)
{
    return file_size(place_sections(layout));
}

typedef struct writer {
    sv_output *output;
    uint64_t *checksums;
    uint64_t position;
    char block[SV_IMAGE_BLOCK];
} writer;

static sv_status end_block(writer *writer, sv_error *error)
{
    const uint64_t index = (writer->position - 1) / SV_IMAGE_BLOCK;
    const size_t length = writer->position - index * SV_IMAGE_BLOCK;
    writer->checksums[index] = sv_image_checksum(writer->block, length, index);
    return sv_output_write(writer->output, writer->block, length, error);
}

static sv_status put(writer *writer, const void *bytes, size_t length, sv_error *error)
{
    for (size_t done = 0, span; done < length; done += span) {
        const size_t used = writer->position % SV_IMAGE_BLOCK;
        span = sv_min(length - done, SV_IMAGE_BLOCK - used);
        memcpy(writer->block + used, (const char *)bytes + done, span);
        writer->position += span;
        if (used + span == SV_IMAGE_BLOCK)
            SV_TRY(end_block(writer, error));
    }
    return SV_OK;
}

static sv_status pad(writer *writer, sv_error *error)
{
    static const char ZEROS[ALIGNMENT];
    return put(writer, ZEROS, sv_round_up(writer->position, ALIGNMENT) - writer->position, error);
}

static sv_status put_part(writer *writer, const sv_part *part, sv_error *error)
{
    const size_t count = part->section.count;
    const size_t size = part->section.item_size;
    const size_t run = part->picks || part->make_row || part->stride != size ? 1 : count;
    for (size_t i = 0; i < count; i += run) {
        float made[SV_MOST_DIM];
        const void *items = made;
        if (part->make_row)
            SV_TRY(part->make_row(part->source, i, made, error));
        else
            items = part->bytes + (part->picks ? part->picks[i] : i) * part->stride;
        SV_TRY(sv_image_check(part->image, items, run * size, error));
        SV_TRY(put(writer, items, run * size, error));
    }
    return pad(writer, error);
}

static sv_status put_all(writer *writer, const sv_layout *layout, uint64_t body_size,
                         sv_error *error)
{
    header header = {
        .version = VERSION, .section_count = (uint32_t)layout->count, .body_size = body_size};
    memcpy(header.magic, MAGIC, sizeof MAGIC);
    SV_TRY(put(writer, &header, sizeof header, error));
    for (size_t i = 0; i < layout->count; i++)
        SV_TRY(put(writer, &layout->parts[i].section, sizeof(sv_section), error));
    SV_TRY(pad(writer, error));
    for (size_t i = 0; i < layout->count; i++)
        SV_TRY(put_part(writer, &layout->parts[i], error));
    if (body_size % SV_IMAGE_BLOCK != 0)
        SV_TRY(end_block(writer, error));
    return sv_output_write(writer->output, writer->checksums, file_size(body_size) - body_size,
                           error);
}

sv_status sv_layout_write(sv_layout *layout, sv_output *output, sv_error *error)
{
    const uint64_t body_size = place_sections(layout);
    writer writer = {.output = output,
                     .checksums = sv_allocate(file_size(body_size) - body_size, 1)};
    SV_TRY(sv_check_memory(writer.checksums, "checksums", error));
    const sv_status status = put_all(&writer, layout, body_size, error);
    free(writer.checksums);
    return status;
}

/* ---- Reading ---- */

bool sv_sections_recognise(const char *head, size_t length)
{
    /* The last byte is left to the checksum, so that changed line ends are reported as damage. */
    return length >= sizeof MAGIC - 1 && memcmp(head, MAGIC, sizeof MAGIC - 1) == 0;
}

sv_status sv_sections_fail(uint32_t type, sv_error *error)
{
    return sv_fail(error, SV_ERROR_DATA,
                   "the model is damaged: section type %u is missing or does not fit the rest",
                   type & ~SV_SECTION_REQUIRED);
}

static sv_status check_section(const sv_section *section, uint64_t body_size, sv_error *error)
{
    if ((section->type & SV_SECTION_REQUIRED) && section->type != SV_SECTION_REFINEMENT)
        return sv_fail(error, SV_ERROR_UNSUPPORTED,
                       "the model needs section type %u, which this release does not understand",
                       section->type & ~SV_SECTION_REQUIRED);
    if (section->offset % ALIGNMENT != 0 || section->offset > body_size ||
        section->item_size == 0 ||
        section->count > (body_size - section->offset) / section->item_size)
        return sv_sections_fail(section->type, error);
    return SV_OK;
}

sv_status sv_sections_open(sv_image *image, sv_error *error)
{
    const header *head = (const header *)image->bytes;
    if (image->size < sizeof *head)
        return sv_fail(error, SV_ERROR_DATA, "cut off at byte %zu, in the header", image->size);
    if (head->version != VERSION)
        return sv_fail(error, SV_ERROR_DATA,
                       "byte 8 gives format version %u, and this release reads %d: the file is "
                       "newer, or damaged",
                       head->version, VERSION);
    if (head->body_size > image->size || file_size(head->body_size) != image->size ||
        head->body_size % ALIGNMENT != 0)
        return sv_fail(error, SV_ERROR_DATA,
                       "cut off or damaged: it ends at byte %zu, and its header says %" PRIu64,
                       image->size, file_size(head->body_size));
    const size_t table_end = sizeof *head + (size_t)head->section_count * sizeof(sv_section);
    if (head->section_count > SV_MOST_SECTIONS || table_end > head->body_size)
        return sv_fail(error, SV_ERROR_DATA, "damaged at byte 12: there cannot be %u sections",
                       head->section_count);
    SV_TRY(sv_image_attach_checksums(image, head->body_size, error));
    SV_TRY(sv_image_check(image, head, table_end, error));

    const sv_section *table = (const sv_section *)(head + 1);
    for (uint32_t i = 0; i < head->section_count; i++)
        SV_TRY(check_section(&table[i], head->body_size, error));
    return SV_OK;
}

static const sv_section *find(const sv_image *image, uint32_t type)
{
    const header *head = (const header *)image->bytes;
    const sv_section *table = (const sv_section *)(head + 1);
    for (uint32_t i = 0; i < head->section_count; i++)
        if (table[i].type == type)
            return &table[i];
    return nullptr;
}

sv_status sv_sections_find(const sv_image *image, uint32_t type, size_t item_size,
                           void *items_address, size_t *count, sv_error *error)
{
    const sv_section *section = find(image, type);
    if (section && section->item_size != item_size)
        return sv_sections_fail(type, error);
    const void *items = section ? image->bytes + section->offset : nullptr;
    memcpy(items_address, &items, sizeof items);
    *count = section ? section->count : 0;
    return SV_OK;
}

sv_status sv_sections_find_rows(const sv_image *image, uint32_t type, size_t dim, sv_rows *rows,
                                sv_error *error)
{
    const sv_section *section = find(image, type);
    *rows = (sv_rows){};
    if (!section)
        return SV_OK;
    if (section->storage > SV_STORAGE_PRODUCT || section->count >= SV_NO_ROW ||
        (section->storage == SV_STORAGE_PRODUCT && section->part_dim == 0))
        return sv_sections_fail(type, error);
    *rows = (sv_rows){
        .dim = dim, .storage = section->storage, .part_dim = section->part_dim, .image = image};
    rows->stride = sv_rows_row_size(rows);
    size_t floats = 0;
    SV_TRY(sv_sections_find(image, type, rows->stride, &rows->bytes, &rows->count, error));
    SV_TRY(sv_sections_find(image, type + 1, sizeof(float), &rows->codebook, &floats, error));
    if (floats != sv_rows_codebook_size(rows))
        return sv_sections_fail(type + 1, error);
    return sv_image_check(image, rows->codebook, floats * sizeof(float), error);
}
