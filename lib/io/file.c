#define _GNU_SOURCE /* O_TMPFILE, statx, sync_file_range */
#include "io/file.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/*
 * Whether a read or write that has just failed should be tried again. An inherited descriptor may
 * be non-blocking, so after EAGAIN this waits until it is ready.
 */
static bool can_retry(int file, short readiness)
{
    if (errno != EAGAIN)
        return errno == EINTR;
    return poll(&(struct pollfd){.fd = file, .events = readiness}, 1, -1) >= 0 || errno == EINTR;
}

static bool write_all(int file, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        const ssize_t written = write(file, (const char *)bytes + done, length - done);
        if (written < 0 && !can_retry(file, POLLOUT))
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

/*
 * Writing to a pipe with no reader, or past the limit on a file's size, raises a signal that would
 * kill the application. So both signals are blocked, and one that the write raised is consumed.
 */
bool sv_file_write(int file, const void *bytes, size_t length)
{
    sigset_t fatal;
    sigset_t original_mask;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &original_mask);
    const bool written = write_all(file, bytes, length);
    const int cause = errno;
    if (!written && (cause == EPIPE || cause == EFBIG)) {
        sigdelset(&fatal, cause == EPIPE ? SIGXFSZ : SIGPIPE);
        (void)sigtimedwait(&fatal, nullptr, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &original_mask, nullptr);
    errno = cause;
    return written;
}

bool sv_file_read_at(int file, void *bytes, size_t length, uint64_t offset)
{
    for (size_t done = 0; done < length;) {
        const ssize_t got =
            pread(file, (char *)bytes + done, length - done, (off_t)(offset + done));
        if (got == 0)
            errno = EIO;
        if (got <= 0 && errno != EINTR)
            return false;
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

ssize_t sv_file_read(int file, void *bytes, size_t capacity)
{
    ssize_t got = 0;
    do
        got = read(file, bytes, capacity);
    while (got < 0 && can_retry(file, POLLIN));
    return got;
}

int sv_file_duplicate(int file)
{
    /* Avoid 0, 1 and 2: an application that has closed those might still print to them. */
    return fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

sv_status sv_file_check_unchanged(int file, sv_file_stamp stamp, sv_error *error)
{
    struct stat now;
    if (fstat(file, &now) != 0)
        return sv_fail_system(error, "examine", "the open file");
    if ((uint64_t)now.st_size != stamp.size || now.st_mtim.tv_sec != stamp.modified.tv_sec ||
        now.st_mtim.tv_nsec != stamp.modified.tv_nsec)
        return sv_fail(error, SV_ERROR_DATA,
                       "the file was overwritten while in use; replace it with mv, not cp");
    return SV_OK;
}

const char *sv_file_rename_obstacle(const char *path)
{
#ifdef STATX_ATTR_MOUNT_ROOT
    struct statx facts;
    if (statx(AT_FDCWD, path, 0, 0, &facts) != 0)
        return nullptr;
    if (facts.stx_attributes & STATX_ATTR_MOUNT_ROOT)
        return "it is a mount point; mount its folder instead";
    if (facts.stx_attributes & STATX_ATTR_APPEND)
        return "it is append-only";
#endif
    (void)path;
    return nullptr;
}

int sv_file_open_nameless(const char *folder)
{
#ifdef O_TMPFILE
    /* Without /proc, the file could never be given a name. */
    if (access("/proc/self/fd", X_OK) == 0)
        return open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
#endif
    (void)folder;
    return -1;
}

bool sv_file_link(int file, const char *path)
{
    char self[32];
    (void)snprintf(self, sizeof self, "/proc/self/fd/%d", file);
    return linkat(AT_FDCWD, self, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

void sv_file_start_flush(int file)
{
#ifdef SYNC_FILE_RANGE_WRITE
    (void)sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE);
#endif
    (void)file;
}
