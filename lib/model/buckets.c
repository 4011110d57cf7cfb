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
    if (!buckets->image) {
        free(buckets->groups);
        free(buckets->rows);
    }
    *buckets = (sv_buckets){};
}

sv_status sv_buckets_find_within(const sv_buckets *buckets, uint32_t bucket, size_t row_count,
                                 uint32_t *row, sv_error *error)
{
    SV_TRY(sv_buckets_find(buckets, bucket, row, error));
    if (*row != SV_NO_ROW && *row >= row_count)
        return sv_fail(error, SV_ERROR_DATA, "the model is damaged: bucket %u has no row", bucket);
    return SV_OK;
}

static sv_status renumber(const sv_buckets *old, size_t bucket_count, const uint32_t *numbers,
                          size_t row_count, sv_buckets *buckets, sv_error *error)
{
    uint32_t row = 0;
    SV_TRY(sv_buckets_allocate(buckets, bucket_count, error));
    for (uint32_t bucket = 0; bucket < bucket_count; bucket++) {
        SV_TRY(sv_buckets_find_within(old, bucket, row_count, &row, error));
        if (row != SV_NO_ROW && numbers[row] != SV_NO_ROW)
            sv_buckets_mark(buckets, bucket);
    }
    SV_TRY(sv_buckets_rank(buckets, error));
    for (uint32_t bucket = 0; bucket < bucket_count; bucket++) {
        const uint32_t place = sv_buckets_place(buckets, bucket);
        if (place == SV_NO_ROW)
            continue;
        SV_TRY(sv_buckets_find(old, bucket, &row, error));
        buckets->rows[place] = numbers[row];
    }
    return SV_OK;
}

sv_status sv_buckets_select(const sv_buckets *buckets, size_t bucket_count, const bool *kept,
                            size_t row_count, sv_selection *selection, sv_error *error)
{
    *selection = (sv_selection){.rows = sv_allocate(row_count, sizeof *selection->rows)};
    uint32_t *numbers = sv_allocate(row_count, sizeof *numbers);
    sv_status status = sv_check_memory(selection->rows && numbers, "the n-grams' rows", error);
    for (uint32_t row = 0; status == SV_OK && row < row_count; row++) {
        numbers[row] = kept[row] ? (uint32_t)selection->count : SV_NO_ROW;
        if (kept[row])
            selection->rows[selection->count++] = row;
    }
    if (status == SV_OK)
        status = renumber(buckets, bucket_count, numbers, row_count, &selection->buckets, error);
    free(numbers);
    return status;
}

void sv_selection_release(sv_selection *selection)
{
    free(selection->rows);
    sv_buckets_release(&selection->buckets);
}
