/* The eigenvectors of a symmetric matrix, from LAPACK. */
#include "kernels/kernels.h"
#include "kernels/openblas_lock.h"

/* LAPACK, which OpenBLAS carries but gives no header for. */
void ssyev_(const char *job, const char *triangle, const int *order, float *matrix,
            const int *stride, float *eigenvalues, float *work, const int *work_size, int *outcome,
            size_t job_length, size_t triangle_length);

/* Present only under the OpenMP build. The limit that they set belongs to the calling thread. */
[[gnu::weak]] int omp_get_max_threads(void);
[[gnu::weak]] void omp_set_num_threads(int count);

bool sv_find_eigenvectors(float *matrix, size_t dim, float *scratch)
{
    const int order = (int)dim;
    const int work_size = 3 * order;
    int outcome = 0;
    sv_openblas_prepare();
    sv_openblas_enter();
    /*
     * ssyev uses OpenMP threads at any size, and after a fork it would wait forever for threads
     * that no longer exist. So it is limited to the calling thread.
     */
    const int hosts_limit = omp_get_max_threads ? omp_get_max_threads() : 0;
    if (hosts_limit > 1)
        omp_set_num_threads(1);
    ssyev_("V", "U", &order, matrix, &order, scratch, scratch + dim, &work_size, &outcome, 1, 1);
    if (hosts_limit > 1)
        omp_set_num_threads(hosts_limit);
    sv_openblas_leave();
    return outcome == 0;
}
