#define _GNU_SOURCE /* sched_setaffinity */
#include "base/system.h"
#include "support.h"

#include <sched.h>
#include <sys/stat.h>

TEST(the_tightest_quota_of_a_cgroups_lineage_counts)
{
    assert_int_equal(mkdir("v2", 0700) | mkdir("v2/a", 0700) | mkdir("v2/a/b", 0700), 0);
    write_file("member", S("0::/a/b\n"));
    write_file("v2/a/b/cpu.max", S("max 100000\n"));
    assert_int_equal(sv_cgroup_cpu_quota("member", "v2"), UINT32_MAX);
    write_file("v2/a/cpu.max", S("250000 100000\n"));
    assert_int_equal(sv_cgroup_cpu_quota("member", "v2"), 3);
}

TEST(a_version_1_quota_counts)
{
    assert_int_equal(mkdir("v1", 0700) | mkdir("v1/cpu,cpuacct", 0700), 0);
    write_file("member", S("5:memory:/x\n4:cpu,cpuacct:/hidden/from/the/container\n"));
    write_file("v1/cpu,cpuacct/cpu.cfs_quota_us", S("200000\n"));
    write_file("v1/cpu,cpuacct/cpu.cfs_period_us", S("100000\n"));
    assert_int_equal(sv_cgroup_cpu_quota("member", "v1"), 2);
}

TEST(affinity_limits_the_processors)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(sv_cpu_count(), 1);
}

RUN_TESTS(T(the_tightest_quota_of_a_cgroups_lineage_counts), T(a_version_1_quota_counts),
          T(affinity_limits_the_processors))
