/* The parts of reducers.c that are compiled with other flags. */
#ifndef BENCH_REDUCERS_H
#define BENCH_REDUCERS_H

#include "bench/bench.h"

/* A user's, at plain -O2: a + b, and (2x + y)^2. */
extern const pld_reducer *const plain_sum;
extern const pld_function *const plain_squared_residual;

/* The sum of (2x + y)^2 by an OpenMP loop, at -O3 -march=native. */
double native_squared_residuals(const float *x, const float *y, int64_t count);

#endif
