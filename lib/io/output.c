#include "io/output.h"

#include "base/error.h"
#include "base/random.h"
#include "base/system.h"
#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BUFFER_SIZE = 256 << 10,
    FLUSH_INTERVAL = 4 << 20
};

typedef struct folder_path {
    char text[PATH_MAX];
} folder_path;

static folder_path folder_of(const char *path)
{
    folder_path copy;
    folder_path folder;
    (void)snprintf(copy.text, sizeof copy.text, "%s", path);
    (void)snprintf(folder.text, sizeof folder.text, "%s", dirname(copy.text));
    return folder;
}

static void name_draft(sv_output *output)
{
    const uint64_t unique = (uint64_t)(sv_seconds() * 1e9) ^ (uintptr_t)output;
    (void)snprintf(output->draft, sizeof output->draft, "%.*s/.subvec-%016llx", PATH_MAX - 32,
                   folder_of(output->target).text,
                   (unsigned long long)sv_random_stream((uint64_t)getpid(), unique).state);
}

static bool open_draft(sv_output *output)
{
    output->file = sv_file_open_nameless(folder_of(output->target).text);
    if (output->file >= 0)
        return true;
    name_draft(output);
    output->file = open(output->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (output->file < 0)
        output->draft[0] = '\0';
    return output->file >= 0;
}

static bool open_new(sv_output *output)
{
    if (errno != ENOENT || output->path[0] == '\0')
        return false;
    (void)snprintf(output->target, sizeof output->target, "%s", output->path);
    errno = EISDIR;
    return strchr(output->path, '\0')[-1] != '/' && open_draft(output);
}

static bool open_replacement(sv_output *output, mode_t mode)
{
    if (access(output->path, W_OK) != 0 || !realpath(output->path, output->target) ||
        !open_draft(output))
        return false;
    (void)fchmod(output->file, mode & 0777); /* Some file systems have no modes. */
    return true;
}

sv_status sv_output_open(sv_output *output, const char *path, sv_error *error)
{
    *output = (sv_output){.path = path, .file = -1};
    struct stat old;
    bool opened = false;
    if (stat(path, &old) != 0) {
        opened = open_new(output);
    } else if (S_ISREG(old.st_mode)) {
        opened = open_replacement(output, old.st_mode);
    } else {
        output->in_place = true;
        output->file = open(path, O_WRONLY | O_CLOEXEC);
        opened = output->file >= 0;
    }
    return opened ? SV_OK : sv_fail_system(error, "write", path);
}

sv_status sv_output_check(const char *path, sv_error *error)
{
    /* Opening and closing a pipe would tell its reader that the data had ended. */
    struct stat old;
    if (stat(path, &old) == 0 && S_ISFIFO(old.st_mode))
        return access(path, W_OK) == 0 ? SV_OK : sv_fail_system(error, "write", path);
    sv_output output;
    const sv_status status = sv_output_open(&output, path, error);
    sv_output_close(&output);
    return status;
}

static sv_status send(sv_output *output, const void *bytes, size_t length, sv_error *error)
{
    if (!sv_file_write(output->file, bytes, length))
        return sv_fail_system(error, "write", output->path);
    return SV_OK;
}

static sv_status send_pending(sv_output *output, sv_error *error)
{
    const size_t length = output->pending.length;
    output->pending.length = 0;
    return send(output, output->pending.bytes, length, error);
}

sv_status sv_output_write(sv_output *output, const void *bytes, size_t length, sv_error *error)
{
    if (output->pending.length + length > BUFFER_SIZE)
        SV_TRY(send_pending(output, error));
    if (length > BUFFER_SIZE)
        SV_TRY(send(output, bytes, length, error));
    else if (!sv_buffer_append(&output->pending, bytes, length))
        return sv_fail_memory(error, "writing a file");

    if (output->size % FLUSH_INTERVAL + length >= FLUSH_INTERVAL)
        sv_file_start_flush(output->file);
    output->size += length;
    return SV_OK;
}

static bool put_in_place(sv_output *output)
{
    if (output->draft[0] == '\0') {
        name_draft(output);
        if (!sv_file_link(output->file, output->draft))
            return false;
    }
    if (rename(output->draft, output->target) != 0)
        return false;
    output->draft[0] = '\0';

    /* The new file is whole and visible by now, so a folder that cannot be synced is no failure. */
    const int folder = open(folder_of(output->target).text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        (void)fsync(folder);
        (void)close(folder);
    }
    return true;
}

sv_status sv_output_commit(sv_output *output, sv_error *error)
{
    SV_TRY(send_pending(output, error));
    if (!output->in_place && (fsync(output->file) != 0 || !put_in_place(output)))
        return sv_fail_system(error, "write", output->path);
    return SV_OK;
}

void sv_output_close(sv_output *output)
{
    if (output->file >= 0)
        (void)close(output->file);
    if (output->draft[0] != '\0')
        (void)unlink(output->draft);
    free(output->pending.bytes);
}
