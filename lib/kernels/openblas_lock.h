/*
 * A process-wide limit on how many of our threads are inside OpenBLAS's matrix routines at once.
 *
 * OpenBLAS has work space for a fixed number of callers, and prints or exits when that runs out.
 * Its serial build allows only one: with two, it gives wrong products.
 */
#ifndef SV_KERNELS_OPENBLAS_LOCK_H
#define SV_KERNELS_OPENBLAS_LOCK_H

/* Call this before the first sv_openblas_enter. Further calls do nothing. */
void sv_openblas_prepare(void);

/* Waits until there is room for another caller. */
void sv_openblas_enter(void);
void sv_openblas_leave(void);

#endif
