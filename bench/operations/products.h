/* What the jobs on products share. Elements are -1, 0 and 1, so every order of summing is exact. */
#ifndef BENCH_PRODUCTS_H
#define BENCH_PRODUCTS_H

#include "bench/bench.h"

/* c = a b, where `a` is order x order. */
struct product {
    pld_type type;
    int64_t order, columns; /* of b and c, which are row-major */
    pld_layout layout;      /* of a dense `a` */
    size_t a_bytes, c_bytes;
    void *a, *b, *c;      /* on the host; of a sparse `a`, its values */
    double *weighed_rows; /* the right c, times the weights of its columns */
    pld_array a_array, b_array, c_array;
    void *baseline;
};

void fill_with_signs(pld_type type, void *elements, int64_t count, uint64_t seed);
double element_at(pld_type type, const void *elements, int64_t index);

/* With its memory from `allocate`, and no arrays yet. */
struct product dense_product(pld_type type, int64_t order, int64_t columns, pld_layout layout,
                             void *(*allocate)(size_t bytes));

/* The order of the job's matrices, or as much of it as fits. */
int64_t fitted_order(const struct job *job, int host_copies, int gpu_copies);

/* Checks the host's c, and then spoils it, so that the next run must bring its own result. */
void check_product(void *product);

/* Makes arrays of those operands that have none, and times one of so many products back to back. */
double time_product(struct product *product, int repeats);

void gemv_on_gpu(const struct job *job);
void gemm_on_gpu(const struct job *job);
void gemm_from_host(const struct job *job);
void sparse_gemv_even(const struct job *job);
void sparse_gemv_uneven(const struct job *job);

#endif
