#define _GNU_SOURCE /* sched_getaffinity */
#include "base/system.h"

#include "base/memory.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

double sv_seconds(void)
{
    struct timespec now = {};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Reads the start of a small file as a C string, which is empty if there is no such file. */
static void read_setting(const char *folder, const char *name, char *text, size_t capacity)
{
    char path[PATH_MAX];
    const bool fits = snprintf(path, sizeof path, "%s%s", folder, name) < (int)sizeof path;
    const int file = fits ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t length = 0;
    if (file >= 0) {
        length = read(file, text, capacity - 1);
        (void)close(file);
    }
    text[length > 0 ? length : 0] = '\0';
}

/* A cgroup's CPU time for each period, as processors rounded up. UINT32_MAX means no limit. */
static uint32_t quota_of_folder(const char *folder)
{
    char text[64];
    char *period_text = nullptr;
    read_setting(folder, "/cpu.max", text, sizeof text);
    long long quota = strtoll(text, &period_text, 10);
    if (text[0] == '\0') { /* cgroup v1 has a file for each number */
        read_setting(folder, "/cpu.cfs_quota_us", text, sizeof text);
        quota = strtoll(text, nullptr, 10);
        read_setting(folder, "/cpu.cfs_period_us", text, sizeof text);
    }
    const long long period = strtoll(period_text, nullptr, 10);
    if (quota <= 0 || period <= 0)
        return UINT32_MAX;
    return (uint32_t)sv_min(sv_divide_up((size_t)quota, (size_t)period), UINT32_MAX);
}

/* A parent's quota limits its children too, so this takes the least on the way up to the mount. */
static uint32_t quota_with_ancestors(const char *mount, const char *controllers, const char *group)
{
    char folder[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%s/%s%s", mount, controllers, group);
    size_t quota = UINT32_MAX;
    for (char *cut = strchr(folder, '\0'); cut && cut >= folder + strlen(mount);
         cut = strrchr(folder, '/')) {
        *cut = '\0';
        quota = sv_min(quota, quota_of_folder(folder));
    }
    return (uint32_t)quota;
}

uint32_t sv_cgroup_cpu_quota(const char *membership, const char *mount)
{
    char text[4096];
    read_setting(membership, "", text, sizeof text);
    size_t quota = UINT32_MAX;
    char *rest = nullptr;
    /* A line is "number:controllers:/group", with no controllers under cgroup v2. */
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(nullptr, "\n", &rest)) {
        char *controllers = strchr(line, ':');
        char *group = controllers ? strchr(++controllers, ':') : nullptr;
        if (!group)
            continue;
        *group++ = '\0';
        if (controllers[0] == '\0' || strstr(controllers, "cpu"))
            quota = sv_min(quota, quota_with_ancestors(mount, controllers, group));
    }
    return (uint32_t)quota;
}

uint32_t sv_cpu_count(void)
{
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    size_t count = online > 0 ? (size_t)online : 1;
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        count = (size_t)CPU_COUNT(&allowed);
    count = sv_min(count, sv_cgroup_cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup"));
#endif
    return (uint32_t)count;
}
