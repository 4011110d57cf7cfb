#include "io/folder.h"

#include "base/error.h"
#include "io/file.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct ancestor {
    const struct ancestor *parent;
    struct stat status;
} ancestor;

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int by_bytes(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* A symbolic link may lead back up. */
static bool is_loop(const ancestor *self)
{
    for (const ancestor *above = self->parent; above; above = above->parent)
        if (sv_file_is_same(&above->status, &self->status))
            return true;
    return false;
}

static sv_status walk(const char *path, const ancestor *parent, sv_path_fn visit, void *context,
                      sv_error *error)
{
    ancestor self = {.parent = parent};
    if (stat(path, &self.status) != 0)
        return sv_fail_system(error, "open", path);
    if (S_ISREG(self.status.st_mode))
        return visit(context, path, &self.status, error);
    if (!S_ISDIR(self.status.st_mode) || is_loop(&self))
        return SV_OK;
    SV_TRY(visit(context, path, &self.status, error));

    struct dirent **entries = nullptr;
    const int count = scandir(path, &entries, is_visible, by_bytes);
    sv_status status = count >= 0 ? SV_OK : sv_fail_system(error, "list", path);
    const char *slash = strchr(path, '\0')[-1] == '/' ? "" : "/";
    for (int i = 0; i < count; i++) {
        char inner[PATH_MAX + NAME_MAX + 2]; /* stat refuses what is longer than PATH_MAX */
        (void)snprintf(inner, sizeof inner, "%s%s%s", path, slash, entries[i]->d_name);
        if (status == SV_OK)
            status = walk(inner, &self, visit, context, error);
        free(entries[i]);
    }
    free(entries);
    return status;
}

sv_status sv_walk_folder(const char *path, sv_path_fn visit, void *context, sv_error *error)
{
    return walk(path, nullptr, visit, context, error);
}

typedef struct file_visitor {
    sv_file_fn visit;
    void *context;
} file_visitor;

static sv_status visit_if_file(void *context, const char *path, const struct stat *found,
                               sv_error *error)
{
    const file_visitor *visitor = context;
    return S_ISREG(found->st_mode) ? visitor->visit(visitor->context, path, error) : SV_OK;
}

sv_status sv_visit_files(const char *path, sv_file_fn visit, void *context, sv_error *error)
{
    struct stat kind;
    if (stat(path, &kind) != 0 || !S_ISDIR(kind.st_mode))
        return visit(context, path, error);
    return sv_walk_folder(path, visit_if_file, &(file_visitor){.visit = visit, .context = context},
                          error);
}
