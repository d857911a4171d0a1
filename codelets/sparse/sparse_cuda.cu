#include "codelets/common/launch.cuh"
#include "codelets/sparse/sparse.h"

constexpr int LANES = 32, ROWS_IN_BLOCK = 8;

static __global__ void expand(const pld_tile out, const csr x) {
    for (int64_t row = blockIdx.x * int64_t{ROWS_IN_BLOCK} + threadIdx.y; row < out.rows;
         row += gridDim.x * int64_t{ROWS_IN_BLOCK})
        expand_row(&out, &x, row, threadIdx.x, LANES);
}

pld_status expand_cuda(const pld_tile *tiles, const void *, void *stream) {
    const auto blocks =
        unsigned(least_of(divide_up(tiles[EXPAND_OUT].rows, ROWS_IN_BLOCK), 1 << 20));
    expand<<<blocks, dim3(LANES, ROWS_IN_BLOCK), 0, static_cast<cudaStream_t>(stream)>>>(
        tiles[EXPAND_OUT], expanded_rows(tiles));
    return launch_status();
}

static __global__ void diagonal(const pld_tile out, const csr x) {
    const int64_t row = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (row < out.rows) take_diagonal(&out, &x, row);
}

pld_status diagonal_cuda(const pld_tile *tiles, const void *, void *stream) {
    constexpr int THREADS = LANES * ROWS_IN_BLOCK;
    launcher(diagonal, unsigned(divide_up(tiles[EXPAND_OUT].rows, THREADS)), THREADS, 0,
             stream)(tiles[EXPAND_OUT], expanded_rows(tiles));
    return launch_status();
}
