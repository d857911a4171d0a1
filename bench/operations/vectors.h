/* The jobs on sums, level-1 BLAS and transposes. */
#ifndef BENCH_VECTORS_H
#define BENCH_VECTORS_H

#include "bench/bench.h"

/* Sums of a row-major matrix of -1, 0 and 1, on which every order is exact. */
struct sums {
    int64_t rows, columns;
    int repeats; /* sums that are submitted before the one wait */
    float *values, total;
    pld_array x, out;
    const pld_reducer *op; /* one that adds */
    pld_over over;
    float *expected, *found; /* one for each element of `out` */
};

struct sums make_sums(int64_t count, int repeats);

/* Takes the values as a matrix of this width, and then times one sum. */
void shape_sums(struct sums *sums, int64_t columns);
double time_sums(struct sums *sums, pld_over over);

/* For a trial whose last run is checked afterwards, or that has no result. */
static inline void check_later(void *state) { (void)state; }

/* The time of a copy of so many bytes within the GPU's memory. */
double time_gpu_copy(size_t bytes);

void sum_on_gpu(const struct job *job);
void line_sums_on_gpu(const struct job *job);
void level_1_reductions(const struct job *job);
void level_1_updates(const struct job *job);
void level_1_latency(const struct job *job);

/* OpenMP loops at -O3 -march=native. The sum's count is a multiple of 64. */
float native_sum(const float *values, int64_t count);
void native_copy(float *to, const float *from, int64_t count);

#endif
