#include "io/source.h"

#include "base/error.h"
#include "base/memory.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

sv_status sv_source_fill(sv_source *source, char *buffer, size_t capacity, size_t *length,
                         sv_error *error)
{
    *length = 0;
    while (*length < capacity) {
        size_t got = 0;
        SV_TRY(source->read(source, buffer + *length, capacity - *length, &got, error));
        if (got == 0)
            break;
        *length += got;
    }
    return SV_OK;
}

sv_status sv_source_read_available(sv_source *source, char *buffer, size_t capacity, size_t *length,
                                   bool *ended, sv_error *error)
{
    *ended = false;
    *length = 0;
    while (*length < capacity && !*ended) {
        size_t got = 0;
        SV_TRY(source->read(source, buffer + *length, capacity - *length, &got, error));
        *length += got;
        *ended = got == 0;
        if (source->would_wait && memchr(buffer + *length - got, '\n', got) &&
            source->would_wait(source))
            break;
    }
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
        self->read = nullptr; /* The host is promised no call after the end. */
    self->offset += (uint64_t)got;
    *length = (size_t)got;
    return SV_OK;
}

sv_callback_source sv_callback_source_make(sv_read_fn read, void *user)
{
    return (sv_callback_source){.source.read = read_callback, .read = read, .user = user};
}

static sv_status read_memory(sv_source *source, char *buffer, size_t capacity, size_t *length,
                             sv_error *)
{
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
    return (sv_memory_source){.source.read = read_memory, .next = bytes, .left = length};
}

static sv_status read_peeked(sv_source *source, char *buffer, size_t capacity, size_t *length,
                             sv_error *error)
{
    sv_peek_source *self = (sv_peek_source *)source;
    if (self->next == self->length)
        return self->rest->read(self->rest, buffer, capacity, length, error);
    *length = sv_min(capacity, self->length - self->next);
    memcpy(buffer, self->head + self->next, *length);
    self->next += *length;
    return SV_OK;
}

static bool peeked_would_wait(const sv_source *source)
{
    const sv_peek_source *self = (const sv_peek_source *)source;
    return self->next == self->length && sv_source_would_wait(self->rest);
}

sv_status sv_peek_source_open(sv_peek_source *peek, sv_source *source, size_t length,
                              sv_error *error)
{
    *peek = (sv_peek_source){
        .source.read = read_peeked,
        .source.would_wait = source->would_wait ? peeked_would_wait : nullptr,
        .rest = source,
        .head = sv_allocate(length + 1, 1),
    };
    SV_TRY(sv_check_memory(peek->head, "reading", error));
    return sv_source_read_available(source, peek->head, length, &peek->length, &peek->is_whole,
                                    error);
}

sv_status sv_source_drain(sv_source *source, sv_buffer *bytes, sv_error *error)
{
    enum {
        STEP = 1 << 16
    };
    for (size_t got = 1; got > 0; bytes->length += got) {
        SV_TRY(sv_check_memory(sv_buffer_reserve(bytes, STEP), "the contents of a file", error));
        SV_TRY(source->read(source, bytes->bytes + bytes->length, bytes->capacity - bytes->length,
                            &got, error));
    }
    return SV_OK;
}

static sv_status read_file(sv_source *source, char *buffer, size_t capacity, size_t *length,
                           sv_error *error)
{
    sv_file_source *self = (sv_file_source *)source;
    const ssize_t got = sv_file_read(self->file, buffer, sv_min(capacity, self->left));
    if (got < 0)
        return sv_fail_system(error, "read", self->path);
    self->left -= (uint64_t)got;
    *length = (size_t)got;
    return SV_OK;
}

sv_status sv_file_source_open(sv_file_source *source, const char *path, sv_error *error)
{
    /* Opened by name, it would start again from the top of a file, and fail for a socket. */
    const int file = strcmp(path, "/dev/stdin") == 0 ? sv_file_duplicate(STDIN_FILENO)
                                                     : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0) {
        sv_error_set_system(error, "open", path);
        if (file >= 0)
            (void)close(file);
        return SV_ERROR_IO;
    }
    *source = (sv_file_source){
        .source.read = read_file,
        .path = path,
        .file = file,
        .left = UINT64_MAX,
        .is_regular = S_ISREG(status.st_mode) && lseek(file, 0, SEEK_CUR) == 0,
        .stamp = {.size = (uint64_t)status.st_size, .modified = status.st_mtim},
    };
    return SV_OK;
}

static bool file_would_wait(const sv_source *source)
{
    struct pollfd question = {.fd = ((const sv_file_source *)source)->file, .events = POLLIN};
    return poll(&question, 1, 0) <= 0;
}

void sv_file_source_make_live(sv_file_source *source)
{
    source->source.would_wait = source->is_regular ? nullptr : file_would_wait;
}

void sv_file_source_close(sv_file_source *source)
{
    (void)close(source->file);
}

const sv_file_source *sv_source_as_regular_file(const sv_source *source)
{
    const sv_file_source *file = (const sv_file_source *)source;
    return source->read == read_file && file->is_regular ? file : nullptr;
}
