#include "codelets/common/launch.cuh"
#include "codelets/map/complex_formulas.h"

namespace {

constexpr int THREADS = 256, WARP = 32;
constexpr int64_t MOST_BLOCKS_DOWN = 65535;

/* Elements for each thread, which are a block's width apart. */
template <bool COSTLY> constexpr int EACH = COSTLY ? 2 : 4;

/* The costly formulas are compiled apart, since their many registers would slow the others. */
template <bool SINGLE, bool COSTLY>
__global__ void __launch_bounds__(THREADS) complex_lines(struct complex_walk w) {
    constexpr int N = EACH<COSTLY>;
#pragma unroll
    for (complex_operand &factor : w.factors) factor.constant = complex_load(&factor, SINGLE, 0);
    const int64_t first = int64_t{blockIdx.x} * blockDim.x * N + threadIdx.x;
#pragma unroll 1
    for (int64_t line = blockIdx.y * blockDim.y + threadIdx.y; line < w.lines;
         line += gridDim.y * blockDim.y) {
        complex_128 loaded[ELEMENTWISE_MOST_EACH][N] = {};
#pragma unroll
        for (int j = 0; j < ELEMENTWISE_MOST_EACH; j++)
#pragma unroll
            for (int k = 0; k < N; k++)
                if (const int64_t i = first + k * blockDim.x; i < w.width)
                    loaded[j][k] =
                        complex_load(&w.inputs[j], SINGLE,
                                     line * w.inputs[j].line_stride + i * w.inputs[j].step);
#pragma unroll
        for (int k = 0; k < N; k++) {
            const int64_t i = first + k * blockDim.x,
                          at = line * w.out.line_stride + i * w.out.step;
            if (i >= w.width) break;
            const complex_128 result =
                COSTLY ? complex_costly(w.operation, SINGLE, loaded[0][k], loaded[1][k])
                       : complex_cheap(w.operation, &w, loaded[0][k], loaded[1][k]);
            if (COSTLY && w.out.is_real)
                complex_put(complex_stored(SINGLE, true), w.out.data, at, result);
            else
                complex_put(complex_stored(SINGLE, false), w.out.data, at, result);
        }
    }
}

template <bool COSTLY> void launch(const struct complex_walk &w, void *stream) {
    unsigned wide = 1;
    while (wide < THREADS && wide < divide_up(w.width, wide < WARP ? 1 : EACH<COSTLY>)) wide *= 2;
    const dim3 blocks(unsigned(divide_up(w.width, int64_t{wide} * EACH<COSTLY>)),
                      unsigned(least_of(divide_up(w.lines, THREADS / wide), MOST_BLOCKS_DOWN)));
    launcher(w.is_single ? complex_lines<true, COSTLY> : complex_lines<false, COSTLY>, blocks,
             dim3(wide, THREADS / wide), 0, stream)(w);
}

} // namespace

pld_status complex_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    const struct complex_walk w =
        complex_walk(tiles, static_cast<const elementwise_argument *>(argument));
    if (!w.lines || !w.width) return PLD_OK;
    (complex_is_costly(w.operation) ? launch<true> : launch<false>)(w, stream);
    return launch_status();
}
