/* Whole programs as a user first writes them: built-in calls, and nothing recorded. */
#ifndef BENCH_PROGRAMS_H
#define BENCH_PROGRAMS_H

#include "bench/bench.h"

enum { SOFTMAX_COLUMNS = 4096, SEPARATE_SORTS = 64 };

/* Each returns the seconds of one of `in_a_row` runs, which are waited for together. The size is a
 * length, or a number of rows. */
typedef double time_program(int64_t size, int in_a_row);
time_program time_expression, time_compiled_expression, time_softmax, time_jacobi, time_addition,
    time_read_back, time_gemm, time_gradients, time_sort, time_separate_sorts;

/* With CUDA and CUB. */
time_program time_addition_by_hand, time_sort_by_hand, time_separate_sorts_by_hand;

#endif
