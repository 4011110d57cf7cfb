/* The weights that tie one row to four neighbouring examples, worked on together. */
#ifndef SV_TRAIN_QUAD_H
#define SV_TRAIN_QUAD_H

#include "kernels/kernels.h"

/* Aligned only as their elements are, so that they can lie anywhere in an array of those. */
typedef float sv_quad
    __attribute__((vector_size(SV_QUAD * sizeof(float)), aligned(sizeof(float)), may_alias));
typedef int32_t sv_int_quad
    __attribute__((vector_size(SV_QUAD * sizeof(int32_t)), aligned(sizeof(int32_t)), may_alias));

static inline sv_quad sv_quad_where(sv_int_quad condition, sv_quad value)
{
    return (sv_quad)(condition & (sv_int_quad)value);
}

#endif
