/* What the operating system knows: the time, and how many processors are ours. */
#ifndef SV_BASE_SYSTEM_H
#define SV_BASE_SYSTEM_H

#include <stdint.h>

/* Seconds on a clock that never steps. */
double sv_seconds(void);

/* The processors that this process may use, by its affinity and its cgroup's quota. */
uint32_t sv_cpu_count(void);

/*
 * The tightest quota, in processors rounded up, of the cgroups named in the file `membership` and
 * their ancestors under the folder `mount`. UINT32_MAX if there is none.
 */
uint32_t sv_cgroup_cpu_quota(const char *membership, const char *mount);

#endif
