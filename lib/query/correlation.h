/* Correlation coefficients. Each is 0 where x or y does not vary. */
#ifndef SV_QUERY_CORRELATION_H
#define SV_QUERY_CORRELATION_H

#include <stddef.h>

typedef struct sv_point {
    double x;
    double y;
} sv_point;

double sv_pearson(const sv_point *points, size_t count);

/* Replaces the points by their ranks, with ties given their mean rank. */
double sv_spearman(sv_point *points, size_t count);

#endif
