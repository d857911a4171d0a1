#include "codelets/common/launch.cuh"
#include "codelets/fourier/twiddle.h"

namespace {

constexpr int THREADS = 256;

template <pld_type TYPE>
__global__ void __launch_bounds__(THREADS) twiddle(const pld_tile x, const twiddle_argument how) {
    const int64_t thread = int64_t{blockIdx.x} * THREADS + threadIdx.x, row = thread / x.columns,
                  column = thread % x.columns;
    if (row >= x.rows) return;
    complex_128 root;
    sincospi(twiddle_turn(&how, x.first_row + row, x.first_column + column), &root.imaginary,
             &root.real);
    const int64_t at = row * x.row_stride + column * x.column_stride;
    complex_put(TYPE, x.data, at, complex_times(complex_at(TYPE, x.data, at), root));
}

} // namespace

pld_status twiddle_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    launcher(tiles->type == PLD_C64 ? twiddle<PLD_C64> : twiddle<PLD_C128>,
             unsigned(divide_up(tile_elements(tiles), THREADS)), THREADS, 0,
             stream)(*tiles, *static_cast<const twiddle_argument *>(argument));
    return launch_status();
}
