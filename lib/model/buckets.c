#include "model/buckets.h"

#include "base/error.h"
#include "base/memory.h"

sv_status sv_buckets_allocate(sv_buckets *buckets, size_t bucket_count, sv_error *error)
{
    buckets->group_count = sv_divide_up(bucket_count, SV_GROUP_BUCKETS);
    buckets->groups = sv_allocate(buckets->group_count, sizeof *buckets->groups);
    return buckets->groups ? SV_OK : sv_fail_memory(error, "the n-gram buckets");
}

sv_status sv_buckets_rank(sv_buckets *buckets, sv_error *error)
{
    uint32_t used = 0;
    for (size_t i = 0; i < buckets->group_count; i++) {
        buckets->groups[i].used_before = used;
        used += sv_count_bits(buckets->groups[i].used);
    }
    buckets->used_count = used;
    buckets->rows = sv_allocate(used, sizeof *buckets->rows);
    return buckets->rows ? SV_OK : sv_fail_memory(error, "the n-gram buckets");
}

void sv_buckets_release(sv_buckets *buckets)
{
    free(buckets->groups);
    free(buckets->rows);
    *buckets = (sv_buckets){0};
}
