/* A thread for each element. Neighbours read the same inputs, which the caches serve. */
#include "codelets/common/launch.cuh"
#include "codelets/fourier/convolve.h"

namespace {

constexpr int THREADS = 256;

template <pld_type TYPE>
__global__ void __launch_bounds__(THREADS)
    convolve(const __grid_constant__ convolution c, int64_t count) {
    const int64_t thread = int64_t{blockIdx.x} * THREADS + threadIdx.x,
                  width = c.out.extent[CONVOLVE_FAST];
    if (thread >= count) return;
    const line_starts starts = line_starts_of(&c, thread / width);
    const int64_t at = starts.out + thread % width * c.out.stride[CONVOLVE_FAST];
    const int64_t last = starts.x + thread % width * c.x.stride[CONVOLVE_FAST],
                  *taps = c.weights.extent;
    if (c.only_repairs && is_finite_at(TYPE, c.out.data, at)) return;
    complex_128 sum = {0, 0};
#pragma unroll 1
    for (int64_t a = 0; a < taps[0]; a++)
#pragma unroll 1
        for (int64_t b = 0; b < taps[1]; b++)
#pragma unroll 1
            for (int64_t k = 0; k < taps[2]; k++)
#pragma unroll 4
                for (int64_t l = 0; l < taps[3]; l++)
                    sum = add_term(
                        TYPE, sum,
                        complex_at(TYPE, c.weights.data, box_offset(&c.weights, a, b, k, l)),
                        complex_at(TYPE, c.x.data, last - box_offset(&c.x, a, b, k, l)));
    complex_put(TYPE, c.out.data, at, sum);
}

} // namespace

pld_status convolve_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    const pld_type type = tiles->type;
    const auto kernel = type == PLD_F32   ? convolve<PLD_F32>
                        : type == PLD_F64 ? convolve<PLD_F64>
                        : type == PLD_C64 ? convolve<PLD_C64>
                                          : convolve<PLD_C128>;
    const int64_t count = tile_elements(tiles);
    launcher(kernel, unsigned(divide_up(count, THREADS)), THREADS, 0, stream)(
        convolution_of(tiles, static_cast<const convolve_argument *>(argument)), count);
    return launch_status();
}
