#include "io/unpack.h"

#include "base/error.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    BUFFER_SIZE = 128 << 10,
    DEEPEST = 3,
    NAME_ROOM = 256
};

typedef struct unpacker {
    sv_source member; /* reads the present one */
    sv_source *outer;
    struct archive *archive;
    sv_error outer_error;
    char buffer[BUFFER_SIZE];
} unpacker;

typedef struct visitor {
    sv_contents_fn visit;
    void *context;
    bool located; /* The failure already has its name. */
} visitor;

static la_ssize_t feed(struct archive *archive, void *user, const void **bytes)
{
    (void)archive;
    unpacker *self = user;
    size_t length = 0;
    *bytes = self->buffer;
    if (self->outer_error.status == SV_OK)
        self->outer_error.status =
            self->outer->read(self->outer, self->buffer, BUFFER_SIZE, &length, &self->outer_error);
    return self->outer_error.status == SV_OK ? (la_ssize_t)length : ARCHIVE_FATAL;
}

/* libarchive can take a failed read for the end, so the outer source is asked as well. */
static sv_status check(const unpacker *self, bool succeeded, sv_error *error)
{
    if (self->outer_error.status != SV_OK)
        return sv_fail(error, self->outer_error.status, "%s", self->outer_error.message);
    if (succeeded)
        return SV_OK;
    if (archive_errno(self->archive) == ENOMEM)
        return sv_fail_memory(error, "unpacking");
    const char *reason = archive_error_string(self->archive);
    return sv_fail(error, SV_ERROR_DATA, "cut off or damaged near byte %" PRId64 ": %s",
                   (int64_t)archive_filter_bytes(self->archive, -1),
                   reason ? reason : "it cannot be unpacked");
}

static sv_status read_member(sv_source *source, char *buffer, size_t capacity, size_t *length,
                             sv_error *error)
{
    unpacker *self = (unpacker *)source;
    const la_ssize_t got = archive_read_data(self->archive, buffer, capacity);
    *length = got > 0 ? (size_t)got : 0;
    return check(self, got >= 0, error);
}

/* Only these are enabled, because others would run outside programs or mistake text for theirs. */
static sv_status open_archive(unpacker *self, sv_error *error)
{
    static int (*const SUPPORTED[])(struct archive *) = {
        archive_read_support_filter_gzip,  archive_read_support_filter_bzip2,
        archive_read_support_filter_xz,    archive_read_support_filter_zstd,
        archive_read_support_format_tar,   archive_read_support_format_zip_streamable,
        archive_read_support_format_empty, archive_read_support_format_raw,
    };
    self->archive = archive_read_new();
    SV_TRY(sv_check_memory(self->archive, "unpacking", error));
    for (size_t i = 0; i < SV_COUNT_OF(SUPPORTED); i++)
        SV_TRY(check(self, SUPPORTED[i](self->archive) >= ARCHIVE_WARN, error));
    return check(self, archive_read_open(self->archive, self, NULL, feed, NULL) == ARCHIVE_OK,
                 error);
}

static bool is_hidden(const char *path)
{
    for (const char *dot = strchr(path, '.'); dot; dot = strchr(dot + 1, '.'))
        if ((dot == path || dot[-1] == '/') && dot[1] != '/' && dot[1] != '.')
            return true;
    return false;
}

static sv_status unpack(sv_source *source, const char *name, int depth, visitor *visitor,
                        sv_error *error);

static sv_status visit_entry(unpacker *self, struct archive_entry *entry, const char *name,
                             int depth, visitor *visitor, sv_error *error)
{
    if (archive_format(self->archive) == ARCHIVE_FORMAT_RAW) {
        const bool packed = depth > 0 || archive_filter_count(self->archive) > 1;
        return visitor->visit(visitor->context, &(sv_contents){&self->member, name, packed}, error);
    }
    const char *path = archive_entry_pathname(entry);
    if (archive_entry_filetype(entry) != AE_IFREG || (path && is_hidden(path)))
        return SV_OK;
    if (depth == DEEPEST)
        return sv_fail(error, SV_ERROR_LIMIT, "archives are nested more than %d deep", DEEPEST);
    char inner_name[NAME_ROOM];
    (void)snprintf(inner_name, sizeof inner_name, "%.150s (%.100s)", name,
                   path ? path : "a member");
    return unpack(&self->member, inner_name, depth + 1, visitor, error);
}

/* A tar that is cut between two members lacks only its closing blocks of zeros. */
static sv_status check_ending(const unpacker *self, sv_error *error)
{
    struct archive *archive = self->archive;
    if ((archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
        archive_filter_bytes(archive, 0) == archive_read_header_position(archive))
        return sv_fail(error, SV_ERROR_DATA, "cut off at byte %" PRId64 ": the tar has no ending",
                       (int64_t)archive_filter_bytes(archive, -1));
    return SV_OK;
}

static sv_status visit_entries(unpacker *self, const char *name, int depth, visitor *visitor,
                               sv_error *error)
{
    SV_TRY(open_archive(self, error));
    for (;;) {
        struct archive_entry *entry = NULL;
        const int result = archive_read_next_header(self->archive, &entry);
        SV_TRY(check(self, result >= ARCHIVE_WARN && result != ARCHIVE_RETRY, error));
        if (result == ARCHIVE_EOF)
            return check_ending(self, error);
        SV_TRY(visit_entry(self, entry, name, depth, visitor, error));
    }
}

static sv_status unpack(sv_source *source, const char *name, int depth, visitor *visitor,
                        sv_error *error)
{
    unpacker *self = sv_allocate(1, sizeof *self);
    SV_TRY(sv_check_memory(self, "unpacking", error));
    self->member.read = read_member;
    self->outer = source;
    self->outer_error.size = sizeof self->outer_error;
    const sv_status status = visit_entries(self, name, depth, visitor, error);
    if (status != SV_OK && status != SV_ERROR_IO && !visitor->located)
        sv_error_locate(error, "%s", name);
    visitor->located = status != SV_OK;
    (void)archive_read_free(self->archive);
    free(self);
    return status;
}

sv_status sv_unpack(sv_source *source, const char *name, sv_contents_fn visit, void *context,
                    sv_error *error)
{
    return unpack(source, name, 0, &(visitor){visit, context}, error);
}
