#include "codelets/sparse/sparse.h"

static pld_status expand_cpu(const pld_tile *tiles, const void *argument) {
    (void)argument;
    const struct csr x = expanded_rows(tiles);
#pragma omp parallel for
    for (int64_t row = 0; row < tiles[EXPAND_OUT].rows; row++)
        expand_row(&tiles[EXPAND_OUT], &x, row, 0, 1);
    return PLD_OK;
}

const struct kernel expand_kernel = {
    .name = "the sparse expansion", .cpu = expand_cpu, .cuda = IF_CUDA(expand_cuda)};

static pld_status diagonal_cpu(const pld_tile *tiles, const void *argument) {
    (void)argument;
    const struct csr x = expanded_rows(tiles);
#pragma omp parallel for
    for (int64_t row = 0; row < x.rows; row++) take_diagonal(&tiles[EXPAND_OUT], &x, row);
    return PLD_OK;
}

const struct kernel diagonal_kernel = {
    .name = "the sparse diagonal", .cpu = diagonal_cpu, .cuda = IF_CUDA(diagonal_cuda)};
