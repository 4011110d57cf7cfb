/* The parts of a vector provider. Each is compiled once for each instruction set, SV_TARGET. */
#ifndef SV_KERNELS_VECTOR_H
#define SV_KERNELS_VECTOR_H

#include "kernels/kernels.h"

#define SV_PASTE(name, target) name##_##target
#define SV_JOIN(name, target) SV_PASTE(name, target)
#define SV_FOR_TARGET(name) SV_JOIN(name, SV_TARGET)

extern const sv_row_kernels SV_FOR_TARGET(sv_float_rows);
extern const sv_row_kernels SV_FOR_TARGET(sv_fixed_rows);

/* Overrides the entries that only queries and shrinking use. */
void SV_FOR_TARGET(sv_kernels_use_serving)(sv_kernels *kernels);

/* Overrides the two that score blocks of codes. */
void SV_FOR_TARGET(sv_kernels_use_codes)(sv_kernels *kernels);

#endif
