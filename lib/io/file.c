#define _GNU_SOURCE /* O_TMPFILE, sync_file_range */
#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static bool write_all(int file, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        const ssize_t written = write(file, (const char *)bytes + done, length - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

/* A pipe with no reader, or a file at its size limit, raises a signal that would kill the host. */
bool sv_file_write(int file, const void *bytes, size_t length)
{
    sigset_t fatal;
    sigset_t hosts_mask;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &hosts_mask);
    const bool written = write_all(file, bytes, length);
    const int cause = errno;
    if (!written && (cause == EPIPE || cause == EFBIG)) {
        sigdelset(&fatal, cause == EPIPE ? SIGXFSZ : SIGPIPE);
        (void)sigtimedwait(&fatal, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &hosts_mask, NULL);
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
