#include "io/members.h"

#include "base/error.h"
#include "io/zip.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

enum {
    BUFFER_SIZE = 128 << 10
};

typedef struct reader {
    sv_source member; /* reads the present one */
    struct archive *archive;
    locale_t utf8; /* 0 where the system has no such locale */

    sv_source *stream; /* A tar is read from this, */
    sv_zip *zip;       /* and a zip from this. */
    uint64_t position;
    sv_error input_error;
    char buffer[BUFFER_SIZE];
} reader;

static sv_status read_input(reader *self, size_t *length, sv_error *error)
{
    if (!self->zip)
        return self->stream->read(self->stream, self->buffer, BUFFER_SIZE, length, error);
    *length = sv_min(BUFFER_SIZE, self->zip->size - self->position);
    return sv_zip_read(self->zip, self->position, self->buffer, *length, error);
}

static la_ssize_t feed(struct archive *, void *user, const void **bytes)
{
    reader *self = user;
    size_t length = 0;
    *bytes = self->buffer;
    if (self->input_error.status == SV_OK)
        self->input_error.status = read_input(self, &length, &self->input_error);
    self->position += length;
    return self->input_error.status == SV_OK ? (la_ssize_t)length : ARCHIVE_FATAL;
}

static la_int64_t seek(struct archive *, void *user, la_int64_t offset, int whence)
{
    reader *self = user;
    const uint64_t origin = whence == SEEK_END   ? self->zip->size
                            : whence == SEEK_CUR ? self->position
                                                 : 0;
    if (origin + (uint64_t)offset > self->zip->size)
        return ARCHIVE_FATAL;
    self->position = origin + (uint64_t)offset;
    return (la_int64_t)self->position;
}

static sv_status fail_damaged(const reader *self, const char *cause, sv_error *error)
{
    const la_int64_t used = archive_filter_bytes(self->archive, 0);
    return sv_fail(error, SV_ERROR_DATA, "cut off or damaged near byte %" PRIu64 ": %.*s",
                   used >= 0 ? (uint64_t)used : self->position, (int)strcspn(cause, "\n"), cause);
}

/* libarchive can mistake a failed read for the end, so the input's own status comes first. */
static sv_status check(const reader *self, bool succeeded, sv_error *error)
{
    if (self->input_error.status != SV_OK)
        return sv_fail(error, self->input_error.status, "%s", self->input_error.message);
    if (succeeded)
        return SV_OK;
    if (archive_errno(self->archive) == ENOMEM)
        return sv_fail_memory(error, "unpacking");
    const char *cause = archive_error_string(self->archive);
    return fail_damaged(self, cause ? cause : "it cannot be unpacked", error);
}

static sv_status read_member(sv_source *source, char *buffer, size_t capacity, size_t *length,
                             sv_error *error)
{
    reader *self = (reader *)source;
    const la_ssize_t got = archive_read_data(self->archive, buffer, capacity);
    *length = got > 0 ? (size_t)got : 0;
    return check(self, got >= 0, error);
}

/* No filter is enabled, and it is only filters that can start an outside program. */
static bool open_archive(reader *self)
{
    struct archive *archive = self->archive;
    bool ready = false;
    if (self->zip)
        ready = archive_read_support_format_zip_seekable(archive) == ARCHIVE_OK &&
                archive_read_set_options(archive, "zip:!mac-ext") == ARCHIVE_OK &&
                archive_read_set_seek_callback(archive, seek) == ARCHIVE_OK;
    else
        ready = archive_read_support_format_tar(archive) == ARCHIVE_OK &&
                archive_read_set_options(archive, "tar:read_concatenated_archives") == ARCHIVE_OK &&
                archive_read_support_format_raw(archive) == ARCHIVE_OK;
    return ready && archive_read_open(archive, self, nullptr, feed, nullptr) == ARCHIVE_OK;
}

typedef struct member {
    struct archive_entry *entry; /* NULL after the last */
    const char *path;
    const char *link;
} member;

/* libarchive converts names to the thread's locale, and loses any that it cannot hold. */
static sv_status next_member(reader *self, member *next, sv_error *error)
{
    const locale_t original_locale = uselocale(self->utf8);
    struct archive_entry *entry = nullptr;
    const int result = archive_read_next_header(self->archive, &entry);
    /* A tar warns of names in other encodings and the like. A zip warns of damage. */
    const bool found = result == ARCHIVE_OK || (result == ARCHIVE_WARN && !self->zip);
    *next = (member){0};
    if (found)
        *next = (member){.entry = entry,
                         .path = archive_entry_pathname(entry),
                         .link = archive_entry_symlink(entry)};
    (void)uselocale(original_locale);
    SV_TRY(check(self, found || result == ARCHIVE_EOF, error));
    if (found && !next->path)
        return fail_damaged(self, "a member has no name that can be read", error);
    return SV_OK;
}

/* No checksum covers a zip member's type, so one flipped bit could pass a text off as a link. */
static sv_status check_not_text(const reader *self, member other, sv_error *error)
{
    const bool has_lines = other.link && strchr(other.link, '\n');
    if (self->zip && (archive_entry_size(other.entry) > 0 || has_lines))
        return fail_damaged(self, "a member has contents, but is not marked as a file", error);
    return SV_OK;
}

static sv_status check_ending(const reader *self, uint64_t count, sv_error *error)
{
    struct archive *archive = self->archive;
    if (self->zip && count != self->zip->member_count)
        return fail_damaged(self, "a member in the zip's directory is missing", error);
    /* A tar that is cut between two members lacks only its closing blocks of zeros. */
    if ((archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
        archive_filter_bytes(archive, 0) == archive_read_header_position(archive))
        return fail_damaged(self, "the tar has no ending", error);
    return SV_OK;
}

static sv_status visit_all(reader *self, sv_member_fn visit, void *context, sv_error *error)
{
    SV_TRY(check(self, open_archive(self), error));
    for (uint64_t count = 0;; count++) {
        member next;
        SV_TRY(next_member(self, &next, error));
        if (!next.entry)
            return check_ending(self, count, error);
        if (archive_format(self->archive) == ARCHIVE_FORMAT_RAW)
            return visit(context, &self->member, nullptr, error);
        if (archive_entry_filetype(next.entry) == AE_IFREG)
            SV_TRY(visit(context, &self->member, next.path, error));
        else
            SV_TRY(check_not_text(self, next, error));
    }
}

static sv_status read_archive(sv_source *stream, sv_zip *zip, sv_member_fn visit, void *context,
                              sv_error *error)
{
    reader *self = sv_allocate(1, sizeof *self);
    SV_TRY(sv_check_memory(self, "unpacking", error));
    self->member.read = read_member;
    self->archive = archive_read_new();
    self->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    self->stream = stream;
    self->zip = zip;
    self->input_error.size = sizeof self->input_error;
    const sv_status status =
        self->archive ? visit_all(self, visit, context, error) : sv_fail_memory(error, "unpacking");
    (void)archive_read_free(self->archive);
    if (self->utf8)
        freelocale(self->utf8);
    free(self);
    return status;
}

sv_status sv_visit_members(sv_peek_source *source, sv_packing packing, sv_member_fn visit,
                           void *context, sv_error *error)
{
    if (packing != SV_PACKING_ZIP)
        return read_archive(&source->source, nullptr, visit, context, error);
    sv_zip zip;
    sv_status status = sv_zip_open(&zip, source, error);
    if (status == SV_OK && zip.member_count > 0)
        status = read_archive(nullptr, &zip, visit, context, error);
    sv_zip_close(&zip);
    return status;
}
