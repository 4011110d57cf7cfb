#define _GNU_SOURCE /* O_TMPFILE */
#include "faults.h"

#include "recycling.h"

#include <archive.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <json-c/json.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

thread_local bool sheltered;
bool without_nameless_files;
bool stuttering;

static fault_kind armed_kind;
static fault_manner armed_manner;
static long armed_nth;
static atomic_long calls;
static atomic_bool struck;
static atomic_long held;

void arm_fault(fault_kind kind, fault_manner manner, long nth)
{
    armed_kind = kind;
    armed_manner = manner;
    armed_nth = nth;
    calls = 0;
    struck = false;
    recycle_blocks();
}

bool disarm_fault(void)
{
    armed_nth = 0;
    return struck;
}

bool strikes(fault_kind kind)
{
    static const int CAUSES[FAULT_KINDS] = {ENOMEM, EAGAIN, EMFILE, EIO, ENOSPC};
    if (armed_nth == 0 || kind != armed_kind || sheltered)
        return false;
    const long call = ++calls;
    if (call < armed_nth || (call > armed_nth && armed_manner == ONCE))
        return false;
    if (armed_manner == BY_KILLING)
        (void)raise(SIGKILL);
    errno = CAUSES[kind];
    struck = true;
    return true;
}

long resources_held(void)
{
    return held;
}

static void *hold(void *resource)
{
    held += resource != nullptr;
    return resource;
}

static int hold_file(int file)
{
    held += file >= 0;
    return file;
}

static bool interrupts(size_t *length)
{
    static thread_local bool due;
    if (!stuttering)
        return false;
    *length -= *length / 2;
    errno = EINTR;
    return due = !due;
}

// NOLINTBEGIN(performance-no-int-to-ptr)
#define WRAP(type, name, ...)                                                                      \
    typeof(name) __real_##name, __wrap_##name;                                                     \
    type __wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t size)
{
    if (strikes(ALLOCATION))
        return nullptr;
    void *used = reuse_block(size, 1);
    return hold(used ? used : __real_malloc(size));
}

WRAP(void *, calloc, size_t count, size_t size)
{
    if (strikes(ALLOCATION))
        return nullptr;
    size_t bytes = 0;
    void *used = ckd_mul(&bytes, count, size) ? nullptr : reuse_block(bytes, 1);
    return hold(used ? memset(used, 0, bytes) : __real_calloc(count, size));
}

WRAP(void *, aligned_alloc, size_t alignment, size_t size)
{
    if (strikes(ALLOCATION))
        return nullptr;
    void *used = reuse_block(size, alignment);
    return hold(used ? used : __real_aligned_alloc(alignment, size));
}

WRAP(void *, realloc, void *old, size_t size)
{
    if (strikes(ALLOCATION))
        return nullptr;
    void *used = reuse_block(size, 1);
    if (!old)
        return hold(used ? used : __real_malloc(size));
    if (!used)
        return __real_realloc(old, size);
    const size_t old_size = malloc_usable_size(old);
    memcpy(used, old, old_size < size ? old_size : size);
    retire_block(old);
    return used;
}

WRAP(void, free, void *memory)
{
    held -= memory != nullptr;
    retire_block(memory);
}

WRAP(struct archive *, archive_read_new, void)
{
    return strikes(ALLOCATION) ? nullptr : hold(__real_archive_read_new());
}

WRAP(int, archive_read_free, struct archive *archive)
{
    held -= archive != nullptr;
    return __real_archive_read_free(archive);
}

WRAP(json_tokener *, json_tokener_new_ex, int depth)
{
    return strikes(ALLOCATION) ? nullptr : hold(__real_json_tokener_new_ex(depth));
}

WRAP(void, json_tokener_free, json_tokener *tokener)
{
    held--;
    __real_json_tokener_free(tokener);
}

WRAP(iconv_t, iconv_open, const char *to, const char *from)
{
    return strikes(ALLOCATION) ? (iconv_t)-1 : hold(__real_iconv_open(to, from));
}

WRAP(int, iconv_close, iconv_t converter)
{
    held--;
    return __real_iconv_close(converter);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
     void *(*start)(void *), void *argument)
{
    const int failure =
        strikes(THREAD) ? EAGAIN : __real_pthread_create(thread, attributes, start, argument);
    held += failure == 0;
    return failure;
}

WRAP(int, pthread_join, pthread_t thread, void **result)
{
    held--;
    return __real_pthread_join(thread, result);
}

WRAP(int, open, const char *path, int flags, ...)
{
    const bool nameless = (flags & O_TMPFILE) == O_TMPFILE;
    va_list arguments;
    va_start(arguments, flags);
    const mode_t mode = nameless || flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    errno = EOPNOTSUPP;
    if ((nameless && without_nameless_files) || strikes(OPENING))
        return -1;
    return hold_file(__real_open(path, flags, mode));
}

WRAP(int, mkstemp, char *pattern)
{
    return strikes(OPENING) ? -1 : hold_file(__real_mkstemp(pattern));
}

WRAP(int, fcntl, int file, int command, ...)
{
    va_list arguments;
    va_start(arguments, command);
    const int argument = command == F_GETFL ? 0 : va_arg(arguments, int);
    va_end(arguments);
    if (command != F_DUPFD_CLOEXEC)
        return __real_fcntl(file, command, argument);
    return strikes(OPENING) ? -1 : hold_file(__real_fcntl(file, command, argument));
}

WRAP(int, close, int file)
{
    held--;
    return __real_close(file);
}

WRAP(int, stat, const char *path, struct stat *status)
{
    return strikes(OPENING) ? -1 : __real_stat(path, status);
}

WRAP(int, fstat, int file, struct stat *status)
{
    return strikes(OPENING) ? -1 : __real_fstat(file, status);
}

WRAP(int, scandir, const char *path, struct dirent ***entries, int (*filter)(const struct dirent *),
     int (*compare)(const struct dirent **, const struct dirent **))
{
    const int count = strikes(OPENING) ? -1 : __real_scandir(path, entries, filter, compare);
    held += count > 0 ? count + 1 : 0;
    return count;
}

WRAP(void *, mmap, void *address, size_t length, int protection, int flags, int file, off_t offset)
{
    return strikes(OPENING) ? MAP_FAILED
                            : hold(__real_mmap(address, length, protection, flags, file, offset));
}

WRAP(int, munmap, void *address, size_t length)
{
    held--;
    return __real_munmap(address, length);
}

WRAP(ssize_t, read, int file, void *bytes, size_t length)
{
    return interrupts(&length) || strikes(READING) ? -1 : __real_read(file, bytes, length);
}

WRAP(ssize_t, pread, int file, void *bytes, size_t length, off_t offset)
{
    return interrupts(&length) || strikes(READING) ? -1 : __real_pread(file, bytes, length, offset);
}

WRAP(ssize_t, write, int file, const void *bytes, size_t length)
{
    return interrupts(&length) || strikes(WRITING) ? -1 : __real_write(file, bytes, length);
}

/* Nothing here outlives a loss of power, so the disk need not be waited for. */
WRAP(int, fsync, int)
{
    return strikes(WRITING) ? -1 : 0;
}

WRAP(int, linkat, int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    return strikes(WRITING) ? -1 : __real_linkat(from_folder, from, to_folder, to, flags);
}

WRAP(int, rename, const char *from, const char *to)
{
    return strikes(WRITING) ? -1 : __real_rename(from, to);
}
// NOLINTEND(performance-no-int-to-ptr)
