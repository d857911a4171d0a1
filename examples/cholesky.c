/* cholesky [ORDER [SIDE]] factors a matrix by tasks on its tiles, with CBLAS and cuBLAS kernels.
 * The same tasks run on all cores, on GPUs beside them, and with PLEIAD_CLUSTER=1 on MPI ranks. */
#include "cholesky_tasks.h"

#include <stdio.h>
#include <stdlib.h>

PLD_FUNCTION(lower, double, (double, x, int64_t, row, int64_t, column),
             { return row < column ? 0 : x; })

/* Element (i, j) is 1 + min(i, j) + noise on the diagonal, which is positive definite. */
static void fill(pld_array matrix) {
    pld_minimum(matrix, pld_index(0), pld_index(1));
    pld_add(matrix, matrix, pld_int(1));
    const pld_array noise = pld_vector(PLD_F64, pld_extent(matrix, 0));
    pld_random_uniform(noise, 1);
    pld_add(pld_diagonal(matrix), pld_diagonal(matrix), noise);
    pld_free(noise);
}

/* The largest element of L L^T x - A x, over that of A x, for a random x. */
static pld_status find_error(double *error, pld_array factor, pld_array matrix) {
    const pld_array x = pld_vector(PLD_F64, pld_extent(matrix, 0)), y = pld_like(x),
                    z = pld_like(x);
    const pld_array size = pld_scalar(PLD_F64), gap = pld_scalar(PLD_F64);
    pld_map(factor, &lower, factor, pld_index(0), pld_index(1));
    pld_random_uniform(x, 2);
    pld_gemv(z, pld_int(1), matrix, x, pld_int(0));
    pld_reduce(size, PLD_MAX, PLD_ALL, z);
    pld_gemv(y, pld_int(1), pld_transposed(factor), x, pld_int(0));
    pld_gemv(z, pld_int(1), factor, y, pld_int(-1));
    pld_abs(z, z);
    pld_reduce(gap, PLD_MAX, PLD_ALL, z);
    pld_divide(gap, gap, size);
    return pld_read_real(error, gap);
}

static pld_status run(double *error, int64_t order, int64_t side) {
    const struct tiled a = {pld_matrix(PLD_F64, order, order, PLD_COLUMN_MAJOR), order, side};
    if (pld_rank_count() > 1)
        pld_distribute(a.matrix,
                       &(pld_distribution){.kind = PLD_BLOCK_CYCLIC, .tile = {side, side}});
    const pld_array original = pld_like(a.matrix);
    fill(original);
    pld_copy(a.matrix, original);
    submit_cholesky(&a);
    return find_error(error, a.matrix, original);
}

int main(int count, char **words) {
    const int64_t order = count > 1 ? strtoll(words[1], NULL, 10) : 1000;
    const int64_t side = count > 2 ? strtoll(words[2], NULL, 10) : 128;
    if (order < 1 || order > INT32_MAX || side < 1 || side > INT32_MAX)
        return fputs("usage: cholesky [ORDER [SIDE]]\n", stderr), 2;
    openblas_set_num_threads(1); /* each task has one core */
    double error = NAN;
    if (pld_init(NULL) != PLD_OK || run(&error, order, side) != PLD_OK)
        fprintf(stderr, "%s\n", pld_error());
    else if (pld_rank() == 0)
        printf("the factor of order %lld has a relative error of %.1e\n", (long long)order, error);
    pld_shutdown();
    return !(error < 1e-12);
}
