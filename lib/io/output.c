#include "io/output.h"

#include "base/error.h"
#include "base/random.h"
#include "base/system.h"
#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    BUFFER_SIZE = 256 << 10,
    FLUSH_INTERVAL = 4 << 20
};

static sv_status check_system(bool succeeded, const sv_output *output, sv_error *error)
{
    return succeeded ? SV_OK : sv_fail_system(error, "write", output->path.text);
}

/* ---- Opening ---- */

static void name_draft(sv_output *output)
{
    /* Mixed one at a time, the time and the address cannot cancel out for two drafts. */
    const sv_random moment = sv_random_stream((uint64_t)getpid(), (uint64_t)(sv_seconds() * 1e9));
    (void)snprintf(output->draft.text, sizeof output->draft.text, "%.*s/.subvec-%016llx",
                   PATH_MAX - 32, sv_path_folder(output->target.text).text,
                   (unsigned long long)sv_random_stream(moment.state, (uintptr_t)output).state);
}

static bool open_draft(sv_output *output)
{
    output->file = sv_file_open_nameless(sv_path_folder(output->target.text).text);
    if (output->file >= 0)
        return true;
    name_draft(output);
    output->file = open(output->draft.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (output->file < 0)
        output->draft.text[0] = '\0';
    return output->file >= 0;
}

/*
 * For a path on which stat has just failed. It can be created only if the cause was that it does
 * not exist, and it does not end in a slash.
 */
static bool open_new(sv_output *output)
{
    if (errno != ENOENT || output->target.text[0] == '\0')
        return false;
    errno = EISDIR;
    return sv_path_name(output->target.text)[0] != '\0' && open_draft(output);
}

/* A file may be writable, and yet the system would refuse to rename another over it. */
static sv_status check_replaceable(const sv_output *output, const struct stat *old, sv_error *error)
{
    struct stat folder = {};
    SV_TRY(check_system(access(output->target.text, W_OK) == 0 &&
                            stat(sv_path_folder(output->target.text).text, &folder) == 0,
                        output, error));
    const uid_t user = geteuid();
    const char *obstacle = sv_file_rename_obstacle(output->target.text);
    if ((folder.st_mode & S_ISVTX) && user != 0 && user != old->st_uid && user != folder.st_uid)
        obstacle = "it is another user's file in a sticky folder";
    if (obstacle)
        return sv_fail(error, SV_ERROR_IO, "cannot replace '%.300s': %s", output->path.text,
                       obstacle);
    return SV_OK;
}

static sv_status open_replacement(sv_output *output, const struct stat *old, sv_error *error)
{
    SV_TRY(check_replaceable(output, old, error));
    SV_TRY(check_system(open_draft(output), output, error));
    /* Only root may set the owner, but a member of the group may set that. Neither is essential. */
    if (fchown(output->file, old->st_uid, old->st_gid) != 0)
        (void)!fchown(output->file, (uid_t)-1, old->st_gid);
    (void)fchmod(output->file, old->st_mode & 0777); /* Some file systems have no modes. */
    return SV_OK;
}

/* Opening its name afresh would lose the descriptor's position, and its mode of appending. */
static bool open_descriptor(sv_output *output, int descriptor)
{
    output->in_place = true;
    output->file = sv_file_duplicate(descriptor);
    if (output->file < 0)
        return false;
    errno = EBADF;
    return (fcntl(output->file, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

static sv_status open_file(sv_output *output, const char *path, sv_error *error)
{
    int descriptor = -1;
    struct stat old;
    SV_TRY(check_system(sv_path_follow(path, &output->target, &descriptor), output, error));
    if (descriptor >= 0)
        return check_system(open_descriptor(output, descriptor), output, error);
    if (stat(path, &old) != 0)
        return check_system(open_new(output), output, error);
    if (S_ISREG(old.st_mode))
        return open_replacement(output, &old, error);
    output->in_place = true;
    output->file = open(path, O_WRONLY | O_CLOEXEC);
    return check_system(output->file >= 0, output, error);
}

sv_status sv_output_open(sv_output *output, const char *path, sv_packing compression,
                         sv_error *error)
{
    *output = (sv_output){.file = -1, .replaced = -1, .codec = sv_codec_of(compression)};
    (void)snprintf(output->path.text, sizeof output->path.text, "%s", path);
    SV_TRY(open_file(output, path, error));
    if (!output->codec)
        return SV_OK;
    output->compressor = output->codec->create(true);
    output->compressed = sv_allocate(BUFFER_SIZE, 1);
    return sv_check_memory(output->compressor && output->compressed, "compressing", error);
}

sv_status sv_output_check(const char *path, sv_error *error)
{
    /* Opening and closing a pipe would tell its reader that the data had ended. */
    struct stat old;
    if (stat(path, &old) == 0 && S_ISFIFO(old.st_mode)) {
        sv_path target;
        int descriptor = -1;
        const bool is_open = sv_path_follow(path, &target, &descriptor) && descriptor >= 0;
        return is_open || access(path, W_OK) == 0 ? SV_OK : sv_fail_system(error, "write", path);
    }
    sv_output output;
    const sv_status status = sv_output_open(&output, path, SV_PACKING_NONE, error);
    sv_output_close(&output);
    return status;
}

/* ---- Writing ---- */

static sv_status compress(sv_output *output, const char *bytes, size_t length, bool is_last,
                          sv_error *error)
{
    sv_codec_buffers buffers = {.input = bytes};
    while (is_last ? !buffers.stream_ended : length + buffers.input_left > 0) {
        const size_t more = sv_min(length, BUFFER_SIZE - buffers.input_left);
        length -= more;
        buffers.input_left += more;
        buffers.is_last_input = is_last && length == 0;
        buffers.output = output->compressed;
        buffers.output_left = BUFFER_SIZE;
        if (output->codec->run(output->compressor, true, &buffers) != SV_OK)
            return sv_fail_memory(error, "compressing");
        const size_t made = BUFFER_SIZE - buffers.output_left;
        SV_TRY(check_system(sv_file_write(output->file, output->compressed, made), output, error));
    }
    return SV_OK;
}

static sv_status send(sv_output *output, const void *bytes, size_t length, bool is_last,
                      sv_error *error)
{
    if (output->codec)
        return compress(output, bytes ? bytes : "", length, is_last, error);
    return check_system(sv_file_write(output->file, bytes, length), output, error);
}

static sv_status send_pending(sv_output *output, bool is_last, sv_error *error)
{
    const size_t length = output->pending.length;
    output->pending.length = 0;
    return send(output, output->pending.bytes, length, is_last, error);
}

sv_status sv_output_write(sv_output *output, const void *bytes, size_t length, sv_error *error)
{
    if (output->pending.length + length > BUFFER_SIZE)
        SV_TRY(send_pending(output, false, error));
    if (length > BUFFER_SIZE)
        SV_TRY(send(output, bytes, length, false, error));
    else if (!sv_buffer_append(&output->pending, bytes, length))
        return sv_fail_memory(error, "writing a file");

    if (output->size % FLUSH_INTERVAL + length >= FLUSH_INTERVAL)
        sv_file_start_flush(output->file);
    output->size += length;
    return SV_OK;
}

sv_status sv_output_finish(sv_output *output, sv_error *error)
{
    SV_TRY(send_pending(output, true, error));
    return check_system(output->in_place || fsync(output->file) == 0, output, error);
}

/* ---- Committing ---- */

static bool prepare_to_rename(sv_output *output)
{
    /*
     * Deleting a large file is slow, and renaming over it would do that. Holding the old file open
     * puts the deletion off until all the renames are done.
     */
    output->replaced = open(output->target.text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (output->draft.text[0] != '\0')
        return true;
    name_draft(output);
    return sv_file_link(output->file, output->draft.text);
}

/* The new file is whole and visible by now, so a folder that cannot be synced is no failure. */
static void sync_folder(const sv_output *output)
{
    const int folder =
        open(sv_path_folder(output->target.text).text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        (void)fsync(folder);
        (void)close(folder);
    }
}

sv_status sv_output_commit(sv_output *outputs, size_t count, sv_error *error)
{
    for (size_t i = 0; i < count; i++)
        SV_TRY(check_system(outputs[i].in_place || prepare_to_rename(&outputs[i]), &outputs[i],
                            error));
    for (size_t i = 0; i < count; i++) {
        sv_output *output = &outputs[i];
        if (!output->in_place && rename(output->draft.text, output->target.text) != 0) {
            sv_error_set_system(error, "write", output->path.text);
            if (i > 0)
                sv_error_locate(error, "after writing '%.200s'", outputs[i - 1].path.text);
            return SV_ERROR_IO;
        }
        output->draft.text[0] = '\0';
    }
    for (size_t i = 0; i < count; i++)
        if (!outputs[i].in_place)
            sync_folder(&outputs[i]);
    return SV_OK;
}

void sv_output_close(sv_output *output)
{
    if (output->file >= 0)
        (void)close(output->file);
    if (output->replaced >= 0)
        (void)close(output->replaced);
    if (output->draft.text[0] != '\0')
        (void)unlink(output->draft.text);
    if (output->compressor)
        output->codec->destroy(output->compressor, true);
    free(output->compressed);
    free(output->pending.bytes);
}
