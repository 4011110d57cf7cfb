#include "text/word.h"

#include "base/error.h"

sv_status sv_packed_check(const char *text, const size_t *offsets, size_t count, sv_error *error)
{
    if (count > 0 && (!text || !offsets))
        return sv_fail(error, SV_ERROR_ARGUMENT, "a list of %zu strings has a null pointer", count);
    for (size_t i = 0; i < count; i++)
        if (offsets[i + 1] < offsets[i])
            return sv_fail(error, SV_ERROR_ARGUMENT, "string %zu of a list ends before it starts",
                           i);
    return SV_OK;
}

sv_status sv_packed_check_groups(const char *text, const size_t *offsets, size_t count, size_t each,
                                 sv_error *error)
{
    if (count > SIZE_MAX / sizeof *offsets / each)
        return sv_fail(error, SV_ERROR_ARGUMENT, "no list can hold %zu groups of strings", count);
    return sv_packed_check(text, offsets, count * each, error);
}
