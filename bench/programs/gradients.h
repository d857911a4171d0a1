/* Conjugate gradients on the five-point Laplacian of a square grid, with b = 1. */
#ifndef BENCH_GRADIENTS_H
#define BENCH_GRADIENTS_H

#include "bench/bench.h"

struct gradients {
    int64_t side;
    pld_array a, x, r, p, q;
    pld_array rr, alpha, beta; /* rr is the squared residual */
};

struct gradients gradients_make(int64_t side);

/* Each takes a struct gradients. */
void gradients_restart(void *gradients);
void gradients_iterate(void *gradients); /* once; it does not wait */
void gradients_check(void *gradients);

#endif
