/* On a CPU one thread takes each column of x. Rows wait for each other too often to be shared. */
#include "codelets/sparse/sparse_solve.h"

struct sweep {
    struct csr a;
    int64_t first_row;
    struct sparse_solve_argument how;
};

#define TEMPLATE "codelets/sparse/sparse_solve_typed.h"
#include "codelets/common/each_type.h"

static pld_status sparse_solve_cpu(const pld_tile *tiles, const void *argument) {
    const pld_tile *x = &tiles[SOLVE_X];
    const struct sweep sweep = {band_to_solve(tiles), tiles[SOLVE_STARTS].first_row,
                                *(const struct sparse_solve_argument *)argument};
#pragma omp parallel for if (x->columns > 1)
    for (int64_t j = 0; j < x->columns; j++)
        if (x->type == PLD_F32)
            solve_f32(&sweep, (float *)x->data + j * x->column_stride);
        else
            solve_f64(&sweep, (double *)x->data + j * x->column_stride);
    return PLD_OK;
}

const struct kernel sparse_solve_kernel = {.name = "the sparse solution",
                                           .cpu = sparse_solve_cpu,
                                           .cuda = IF_CUDA(sparse_solve_cuda),
                                           .cuda_scratch = IF_CUDA(sparse_solve_cuda_scratch)};
