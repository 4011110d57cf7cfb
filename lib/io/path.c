#include "io/path.h"

#include "base/error.h"
#include "base/memory.h"
#include "io/file.h"
#include "io/folder.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

sv_path sv_path_folder(const char *path)
{
    sv_path copy;
    sv_path folder;
    (void)snprintf(copy.text, sizeof copy.text, "%s", path);
    (void)snprintf(folder.text, sizeof folder.text, "%s", dirname(copy.text));
    return folder;
}

const char *sv_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static int descriptor_named(const char *path)
{
    static const char *const STANDARD[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    static const char *const FOLDERS[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < SV_COUNT_OF(STANDARD); i++)
        if (strcmp(path, STANDARD[i]) == 0)
            return (int)i;
    const char *name = sv_path_name(path);
    const size_t digits = strspn(name, "0123456789");
    for (size_t i = 0; i < SV_COUNT_OF(FOLDERS); i++)
        if (strstr(path, FOLDERS[i]) == path && name == path + strlen(FOLDERS[i]) && digits > 0 &&
            digits < 10 && name[digits] == '\0')
            return (int)strtol(name, nullptr, 10);
    return -1;
}

/* Replaces all of `path` after its first `kept` bytes. */
static bool replace_end(sv_path *path, size_t kept, const char *end, size_t length)
{
    if (kept + length >= sizeof path->text) {
        errno = ENAMETOOLONG;
        return false;
    }
    memcpy(path->text + kept, end, length);
    path->text[kept + length] = '\0';
    return true;
}

bool sv_path_follow(const char *path, sv_path *target, int *descriptor)
{
    enum {
        MOST_LINKS = 40 /* as in Linux */
    };
    if (!replace_end(target, 0, path, strlen(path)))
        return false;
    for (int links = 0; links < MOST_LINKS; links++) {
        char link[PATH_MAX];
        *descriptor = descriptor_named(target->text);
        const ssize_t length = *descriptor < 0 ? readlink(target->text, link, sizeof link) : 0;
        if (length <= 0)
            return true;
        const size_t folder_length = (size_t)(sv_path_name(target->text) - target->text);
        if (!replace_end(target, link[0] == '/' ? 0 : folder_length, link, (size_t)length))
            return false;
    }
    errno = ELOOP;
    return false;
}

/* What a walk over the input must not come upon. Each is zero if there is no such thing. */
typedef struct overlap {
    const char *output;
    const char *input;
    struct stat file;
    struct stat folders[2]; /* in which the output will be visible: its own, and its link's */
} overlap;

static sv_status refuse_overlap(void *context, const char *, const struct stat *found,
                                sv_error *error)
{
    const overlap *self = context;
    if (sv_file_is_same(found, &self->file))
        return sv_fail(error, SV_ERROR_ARGUMENT,
                       "'%.200s' is to be written, but is among the input, '%.200s'", self->output,
                       self->input);
    if (sv_file_is_same(found, &self->folders[0]) || sv_file_is_same(found, &self->folders[1]))
        return sv_fail(error, SV_ERROR_ARGUMENT,
                       "'%.200s' is to be written inside the input folder '%.200s', where the next "
                       "run would read it",
                       self->output, self->input);
    return SV_OK;
}

static bool describe_or_zero(const char *path, struct stat *status)
{
    *status = (struct stat){0};
    return stat(path, status) == 0 || errno == ENOENT || errno == ENOTDIR;
}

sv_status sv_path_check_apart(const char *output, const char *input, sv_error *error)
{
    SV_REQUIRE(output, error);
    SV_REQUIRE(input, error);
    overlap overlap = {.output = output, .input = input};
    sv_path target;
    int descriptor = -1;
    if (!sv_path_follow(output, &target, &descriptor) || !describe_or_zero(output, &overlap.file))
        return sv_fail_system(error, "write", output);
    const char *const names[] = {target.text, output};
    for (size_t i = 0; i < SV_COUNT_OF(names); i++) {
        /* A later walk would find neither a descriptor nor a hidden file. */
        const bool is_visible = descriptor < 0 && sv_path_name(names[i])[0] != '.';
        if (is_visible && !describe_or_zero(sv_path_folder(names[i]).text, &overlap.folders[i]))
            return sv_fail_system(error, "write", output);
    }
    return sv_walk_folder(input, refuse_overlap, &overlap, error);
}
