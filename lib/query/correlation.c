#include "query/correlation.h"

#include <math.h>
#include <stdlib.h>

double sv_pearson(const sv_point *points, size_t count)
{
    sv_point mean = {};
    for (size_t i = 0; i < count; i++)
        mean = (sv_point){.x = mean.x + points[i].x, .y = mean.y + points[i].y};
    double xx = 0;
    double xy = 0;
    double yy = 0;
    for (size_t i = 0; i < count; i++) {
        const sv_point off = {.x = points[i].x - mean.x / (double)count,
                              .y = points[i].y - mean.y / (double)count};
        xx += off.x * off.x;
        xy += off.x * off.y;
        yy += off.y * off.y;
    }
    const double correlation = xy / sqrt(xx * yy);
    return isfinite(correlation) ? correlation : 0;
}

static int by_x(const void *a, const void *b)
{
    const double left = ((const sv_point *)a)->x;
    const double right = ((const sv_point *)b)->x;
    return (left > right) - (left < right);
}

/* Replaces each x by its rank, ties by their mean rank, and then swaps x with y. */
static void rank_and_swap(sv_point *points, size_t count)
{
    qsort(points, count, sizeof *points, by_x);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && by_x(&points[end], &points[first]) == 0)
            end++;
        for (size_t i = first; i < end; i++)
            points[i] = (sv_point){.x = points[i].y, .y = (double)(first + end) / 2};
    }
}

double sv_spearman(sv_point *points, size_t count)
{
    rank_and_swap(points, count);
    rank_and_swap(points, count);
    return sv_pearson(points, count);
}
