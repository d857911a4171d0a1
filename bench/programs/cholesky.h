/* The tiled Cholesky factorisation of examples/, and the same kernels in plain StarPU. */
#ifndef BENCH_PROGRAMS_CHOLESKY_H
#define BENCH_PROGRAMS_CHOLESKY_H

#include "bench/bench.h"

/* Element (i, j) is 1 + min(i, j), so the factor is all ones. The matrix is by columns. */
void cholesky_fill(double *matrix, int64_t order);
void cholesky_check(const double *matrix, int64_t order);

/* Under dmdas, from memory that is pinned if there are GPUs, and back. No runtime may be running.
 */
double time_starpu_cholesky(int64_t order, int64_t side, bool uses_gpus);

#endif
