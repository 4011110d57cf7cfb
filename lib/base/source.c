#include "base/source.h"

#include "base/error.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

sv_status sv_source_fill(sv_source *source, char *buffer, size_t capacity, size_t *length,
                         sv_error *error)
{
    *length = 0;
    for (size_t got = 1; got > 0 && *length < capacity; *length += got)
        SV_TRY(source->read(source, buffer + *length, capacity - *length, &got, error));
    return SV_OK;
}

static sv_status read_callback(sv_source *source, char *buffer, size_t capacity, size_t *length,
                               sv_error *error)
{
    sv_callback_source *self = (sv_callback_source *)source;
    const int64_t got = self->read ? self->read(self->user, buffer, capacity) : 0;
    if (got < 0 || (uint64_t)got > capacity)
        return sv_fail(error, SV_ERROR_CALLBACK,
                       "the read callback returned %" PRId64 " after byte %" PRIu64, got,
                       self->offset);
    if (got == 0)
        self->read = NULL; /* The host is promised no call after the end. */
    self->offset += (uint64_t)got;
    *length = (size_t)got;
    return SV_OK;
}

sv_callback_source sv_callback_source_make(sv_read_fn read, void *user)
{
    return (sv_callback_source){{read_callback}, read, user, 0};
}

static sv_status read_memory(sv_source *source, char *buffer, size_t capacity, size_t *length,
                             sv_error *error)
{
    (void)error;
    sv_memory_source *self = (sv_memory_source *)source;
    *length = sv_min(capacity, self->left);
    if (*length > 0) {
        memcpy(buffer, self->next, *length);
        self->next += *length;
        self->left -= *length;
    }
    return SV_OK;
}

sv_memory_source sv_memory_source_make(const void *bytes, size_t length)
{
    return (sv_memory_source){{read_memory}, bytes, length};
}

static sv_status read_file(sv_source *source, char *buffer, size_t capacity, size_t *length,
                           sv_error *error)
{
    const sv_file_source *self = (sv_file_source *)source;
    ssize_t got = 0;
    do
        got = read(self->file, buffer, capacity);
    while (got < 0 && errno == EINTR);
    if (got < 0)
        return sv_fail_system(error, "read", self->path);
    *length = (size_t)got;
    return SV_OK;
}

sv_status sv_file_source_open(sv_file_source *source, const char *path, sv_error *error)
{
    *source = (sv_file_source){{read_file}, path, open(path, O_RDONLY | O_CLOEXEC)};
    return source->file >= 0 ? SV_OK : sv_fail_system(error, "open", path);
}

void sv_file_source_close(sv_file_source *source)
{
    (void)close(source->file);
}
