/*
 * libarchive verifies each member's contents, but forgives much else: of two zips joined it reads
 * the last, it ignores what follows the directory, and it never compares a member's two copies of
 * its name, which no checksum covers. Those checks are here. The records and their fields' offsets
 * are those of PKWARE's APPNOTE.TXT, section 4.3.
 */
#include "io/zip.h"

#include "base/error.h"
#include "io/file.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_IN_MEMORY = 64 << 20,
    LONGEST_FIELD = UINT16_MAX, /* a name or a comment */
    SCRATCH_BYTES = 2 * (LONGEST_FIELD + 1),

    /* The size of each record's fixed part, and then the offsets of the fields that are used. */
    LOCAL_HEADER_BYTES = 30,
    LOCAL_NAME_LENGTH = 26,

    CENTRAL_HEADER_BYTES = 46,
    CENTRAL_NAME_LENGTH = 28,
    CENTRAL_EXTRA_LENGTH = 30,
    CENTRAL_COMMENT_LENGTH = 32,
    CENTRAL_MEMBER_OFFSET = 42,

    END_BYTES = 22,
    END_MEMBER_COUNT = 10,
    END_DIRECTORY_OFFSET = 16,
    END_COMMENT_LENGTH = 20,

    END64_BYTES = 56,
    END64_REST_LENGTH = 4,
    END64_REST = 12,
    END64_MEMBER_COUNT = 32,
    END64_DIRECTORY_OFFSET = 48,

    LOCATOR_BYTES = 20,
    LOCATOR_END64_OFFSET = 8,
};

static sv_status fail_damaged(uint64_t offset, const char *cause, sv_error *error)
{
    return sv_fail(error, SV_ERROR_DATA, "cut off or damaged near byte %" PRIu64 ": %s", offset,
                   cause);
}

sv_status sv_zip_read(const sv_zip *zip, uint64_t offset, void *bytes, size_t length,
                      sv_error *error)
{
    if (offset > zip->size || length > zip->size - offset)
        return fail_damaged(zip->size, "the zip's directory points past the end", error);
    if (!zip->file)
        return sv_spool_read(&zip->copy, offset, bytes, length, error);
    if (!sv_file_read_at(zip->file->file, bytes, length, offset))
        return sv_fail_system(error, "read", zip->file->path);
    return SV_OK;
}

static uint64_t little_endian(const char *bytes, size_t size)
{
    uint64_t value = 0;
    while (size-- > 0)
        value = value << 8 | (unsigned char)bytes[size];
    return value;
}

/* The end record is followed by its comment, and by nothing else but the zeros of a tape block. */
static sv_status find_end(const sv_zip *zip, char *tail, uint64_t *end, sv_error *error)
{
    const size_t length = sv_min(zip->size, SCRATCH_BYTES);
    SV_TRY(sv_zip_read(zip, zip->size - length, tail, length, error));
    size_t unpadded = length;
    while (unpadded > 0 && tail[unpadded - 1] == '\0')
        unpadded--;
    for (size_t after = length; after >= END_BYTES; after--) {
        const char *record = tail + after - END_BYTES;
        const size_t after_comment = after + little_endian(record + END_COMMENT_LENGTH, 2);
        *end = zip->size - length + after - END_BYTES;
        if (memcmp(record, "PK\5\6", 4) == 0 && after_comment >= unpadded &&
            after_comment <= length)
            return SV_OK;
    }
    return fail_damaged(zip->size, "the zip does not end with its directory", error);
}

typedef struct directory {
    uint64_t start;
    uint64_t end;
} directory;

static sv_status find_directory(sv_zip *zip, char *scratch, directory *found, sv_error *error)
{
    char record[END64_BYTES];
    SV_TRY(find_end(zip, scratch, &found->end, error));
    SV_TRY(sv_zip_read(zip, found->end, record, END_BYTES, error));
    zip->member_count = little_endian(record + END_MEMBER_COUNT, 2);
    found->start = little_endian(record + END_DIRECTORY_OFFSET, 4);
    if (found->end < LOCATOR_BYTES)
        return SV_OK;

    /* A large zip gives the same in wider fields, in an earlier record that a locator points to. */
    SV_TRY(sv_zip_read(zip, found->end - LOCATOR_BYTES, record, LOCATOR_BYTES, error));
    if (memcmp(record, "PK\6\7", 4) != 0)
        return SV_OK;
    const uint64_t locator = found->end - LOCATOR_BYTES;
    found->end = little_endian(record + LOCATOR_END64_OFFSET, 8);
    SV_TRY(sv_zip_read(zip, found->end, record, END64_BYTES, error));
    if (found->end + END64_REST + little_endian(record + END64_REST_LENGTH, 8) != locator)
        return fail_damaged(locator, "the zip's directory is not where its end says", error);
    zip->member_count = little_endian(record + END64_MEMBER_COUNT, 8);
    found->start = little_endian(record + END64_DIRECTORY_OFFSET, 8);
    return SV_OK;
}

/* Checks the directory's entry at `*at` against the member's own header, and steps past it. */
static sv_status check_entry(const sv_zip *zip, uint64_t *at, char *names, sv_error *error)
{
    const uint64_t entry = *at;
    char central[CENTRAL_HEADER_BYTES];
    SV_TRY(sv_zip_read(zip, entry, central, sizeof central, error));
    const size_t name_length = little_endian(central + CENTRAL_NAME_LENGTH, 2);
    const uint64_t member = little_endian(central + CENTRAL_MEMBER_OFFSET, 4);
    *at += sizeof central + name_length + little_endian(central + CENTRAL_EXTRA_LENGTH, 2) +
           little_endian(central + CENTRAL_COMMENT_LENGTH, 2);
    if (memcmp(central, "PK\1\2", 4) != 0)
        return fail_damaged(entry, "the zip's directory has a bad entry", error);
    if (member == UINT32_MAX) /* It lies past 4 GB, at an offset that only libarchive looks up. */
        return SV_OK;

    char local[LOCAL_HEADER_BYTES];
    SV_TRY(sv_zip_read(zip, member, local, sizeof local, error));
    SV_TRY(sv_zip_read(zip, entry + sizeof central, names, name_length, error));
    SV_TRY(sv_zip_read(zip, member + sizeof local, names + name_length, name_length, error));
    if (little_endian(local + LOCAL_NAME_LENGTH, 2) != name_length ||
        memcmp(names, names + name_length, name_length) != 0)
        return fail_damaged(member, "a member is not the one in the zip's directory", error);
    return SV_OK;
}

static sv_status check_directory(sv_zip *zip, char *scratch, sv_error *error)
{
    directory directory;
    SV_TRY(find_directory(zip, scratch, &directory, error));
    uint64_t at = directory.start;
    for (uint64_t i = 0; i < zip->member_count; i++)
        SV_TRY(check_entry(zip, &at, scratch, error));
    if (at != directory.end)
        return fail_damaged(at, "the zip's directory is not where its end says", error);
    return SV_OK;
}

static sv_status take_copy(sv_zip *zip, sv_source *source, char *scratch, sv_error *error)
{
    for (size_t got = 1; got > 0; zip->size += got) {
        SV_TRY(source->read(source, scratch, SCRATCH_BYTES, &got, error));
        SV_TRY(sv_spool_append(&zip->copy, scratch, got, error));
    }
    return SV_OK;
}

sv_status sv_zip_open(sv_zip *zip, sv_peek_source *source, sv_error *error)
{
    *zip = (sv_zip){.file = sv_source_as_regular_file(source->rest),
                    .copy = sv_spool_make(MOST_IN_MEMORY)};
    zip->size = zip->file ? zip->file->stamp.size : 0;
    char *scratch = sv_allocate(SCRATCH_BYTES, 1);
    SV_TRY(sv_check_memory(scratch, "unpacking", error));
    sv_status status = zip->file ? SV_OK : take_copy(zip, &source->source, scratch, error);
    if (status == SV_OK)
        status = check_directory(zip, scratch, error);
    free(scratch);
    return status;
}

void sv_zip_close(sv_zip *zip)
{
    sv_spool_release(&zip->copy);
}
