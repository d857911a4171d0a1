/* Factorisations, beside cuSOLVER, LAPACK and ScaLAPACK. Each job ends with its process, so little
 * is freed. */
#ifndef BENCH_FACTORS_FACTORS_H
#define BENCH_FACTORS_FACTORS_H

#include "bench/bench.h"

enum method { CHOLESKY, LU, QR, EIGENVECTORS, SVD };

/* A random f64 matrix, symmetric where the method needs that, and the method's outputs. */
struct factoring {
    enum method method;
    int64_t order;
    pld_array a, left, right, values,
        rows; /* `left` is also the copy that is factorised in place */
};

struct factoring factoring_new(enum method method, int64_t order, pld_layout layout,
                               const pld_distribution *distribution);
extern const struct trial factoring_trial;
const char *method_name(enum method method);

/* The side of a job's matrix, of which there are so many copies. */
int64_t order_that_fits(const struct job *job, int host_copies, int gpu_copies);

/* The lower triangle of a mesh's Laplacian, as a baseline has it and as Pleiad does. The solution
 * is all ones, both with it and with its transpose. */
struct triangle {
    int order, entries, *starts, *columns;
    double *values, *b, *x;
    bool is_transposed;
    pld_array matrix, given, solved;
    char name[80];
};

struct triangle triangle_new(int dimensions, bool is_transposed);
void triangle_check(void *triangle); /* its x */
extern const struct trial triangle_trial;

void factor_on_gpu(const struct job *job);
void factor_from_host(const struct job *job);
void triangle_on_gpu(const struct job *job);
void factor_on_ranks(const struct job *job);
struct rank_figures factor_on_rank(int64_t order);

#endif
