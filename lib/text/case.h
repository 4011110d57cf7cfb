/* Lower case, which for one Greek letter depends on its neighbours. */
#ifndef SV_TEXT_CASE_H
#define SV_TEXT_CASE_H

#include <stddef.h>
#include <stdint.h>

void sv_lower_case(int32_t *points, size_t count);

#endif
