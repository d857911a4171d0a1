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
