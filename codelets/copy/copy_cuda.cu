/* Elements of one type move as words of their size, or as wider ones where lines allow it. */
#include "codelets/common/launch.cuh"
#include "codelets/copy/copy.h"

namespace {

constexpr int THREADS = 256, WARP = 32, UNROLL = 4;
constexpr int64_t MOST_BLOCKS = 1 << 30;

/* A block covers blockDim.y lines, and UNROLL * blockDim.x elements of each. A Word of void
 * converts. */
template <typename Word>
__global__ void __launch_bounds__(THREADS)
    by_lines(const __grid_constant__ copy c, int64_t lines, unsigned across, int64_t blocks) {
    const int64_t width = c.extent[COPY_FAST], to_step = c.to_stride[COPY_FAST],
                  from_step = c.from_stride[COPY_FAST];
    for (int64_t block = blockIdx.x; block < blocks; block += gridDim.x) {
        const int64_t line = block / across * blockDim.y + threadIdx.y;
        const int64_t first = block % across * blockDim.x * UNROLL + threadIdx.x;
        if (line >= lines) continue;
        const copy_start start = copy_start_of(&c, COPY_FAST, line);
        if constexpr (std::is_void_v<Word>) {
#pragma unroll 1
            for (int64_t i = first; i < least_of(width, first + UNROLL * blockDim.x);
                 i += blockDim.x)
                number_put(c.to_type, c.to, start.to + i * to_step,
                           c.from ? number_at(c.from_type, c.from, start.from + i * from_step)
                                  : c.constant);
        } else {
            Word words[UNROLL];
#pragma unroll
            for (int k = 0; k < UNROLL; k++)
                if (const int64_t i = first + k * blockDim.x; i < width)
                    words[k] = static_cast<const Word *>(c.from)[start.from + i * from_step];
#pragma unroll
            for (int k = 0; k < UNROLL; k++)
                if (const int64_t i = first + k * blockDim.x; i < width)
                    static_cast<Word *>(c.to)[start.to + i * to_step] = words[k];
        }
    }
}

template <typename Word> constexpr int SIDE = sizeof(Word) <= 4 ? 64 : 32;

/* A square of the last two axes is read along one and written along the other, through shared
 * memory. */
template <typename Word>
__global__ void __launch_bounds__(THREADS)
    by_squares(const __grid_constant__ copy c, unsigned down, unsigned across) {
    constexpr int S = SIDE<Word>, RUNS = THREADS / S, TURNS = S / RUNS;
    __shared__ Word square[S][S + 1];
    const unsigned band = blockIdx.x / across;
    const int64_t line = int64_t{band % down} * S, at = int64_t{blockIdx.x % across} * S;
    const int lines = int(least_of(c.extent[2] - line, S)),
              width = int(least_of(c.extent[3] - at, S));
    const int within = threadIdx.x % S, run = threadIdx.x / S;
    const copy_start start = copy_start_of(&c, 2, band / down);
    const Word *from = static_cast<const Word *>(c.from) + start.from +
                       (line + within) * c.from_stride[2] + (at + run) * c.from_stride[3];
    Word words[TURNS] = {};
#pragma unroll
    for (int k = 0; k < TURNS; k++)
        if (within < lines && run + k * RUNS < width) words[k] = from[k * RUNS * c.from_stride[3]];
#pragma unroll
    for (int k = 0; k < TURNS; k++) square[run + k * RUNS][within] = words[k];
    __syncthreads();
    Word *to = static_cast<Word *>(c.to) + start.to + (line + run) * c.to_stride[2] +
               (at + within) * c.to_stride[3];
#pragma unroll
    for (int k = 0; k < TURNS; k++)
        if (within < width && run + k * RUNS < lines)
            to[k * RUNS * c.to_stride[2]] = square[within][run + k * RUNS];
}

template <typename Word> void launch_lines(const copy &c, void *stream) {
    const int64_t width = c.extent[COPY_FAST], lines = c.extent[0] * c.extent[1] * c.extent[2];
    unsigned wide = 1;
    while (wide < THREADS && wide < divide_up(width, wide < WARP ? 1 : UNROLL)) wide *= 2;
    const auto across = unsigned(divide_up(width, int64_t{wide} * UNROLL));
    const int64_t blocks = across * divide_up(lines, THREADS / wide);
    launcher(by_lines<Word>, unsigned(least_of(blocks, MOST_BLOCKS)), dim3(wide, THREADS / wide), 0,
             stream)(c, lines, across, blocks);
}

template <typename Word> void launch(const copy &c, void *stream) {
    constexpr int64_t LEAST_SIDE = 8; /* below it, the caches do as well */
    const int64_t down = divide_up(c.extent[2], SIDE<Word>),
                  across = divide_up(c.extent[3], SIDE<Word>);
    const int64_t blocks = c.extent[0] * c.extent[1] * down * across;
    if (c.transposes && least_of(c.extent[2], c.extent[3]) >= LEAST_SIDE && blocks < MOST_BLOCKS)
        launcher(by_squares<Word>, unsigned(blocks), THREADS, 0, stream)(c, unsigned(down),
                                                                         unsigned(across));
    else
        launch_lines<Word>(c, stream);
}

/* Makes words of two neighbours each, if all lines allow it. */
bool pair_up(copy &c, size_t size) {
    int64_t odd = c.extent[COPY_FAST];
    for (int axis = 0; axis < COPY_FAST; axis++) odd |= c.to_stride[axis] | c.from_stride[axis];
    if (c.to_stride[COPY_FAST] != 1 || c.from_stride[COPY_FAST] != 1 || odd % 2 ||
        (uintptr_t(c.to) | uintptr_t(c.from)) % (2 * size))
        return false;
    c.extent[COPY_FAST] /= 2;
    for (int axis = 0; axis < COPY_FAST; axis++) c.to_stride[axis] /= 2, c.from_stride[axis] /= 2;
    return true;
}

} // namespace

pld_status copy_cuda(const pld_tile *tiles, const void *, void *stream) {
    if (!tile_elements(tiles)) return PLD_OK;
    copy c = copy_of(tiles);
    size_t size = copy_converts(&c) ? 0 : type_size(c.to_type);
    while (size && size < sizeof(int4) && pair_up(c, size)) size *= 2;
    switch (size) {
    case 0: launch_lines<void>(c, stream); break;
    case 1: launch<uint8_t>(c, stream); break;
    case 2: launch<uint16_t>(c, stream); break;
    case 4: launch<uint32_t>(c, stream); break;
    case 8: launch<uint64_t>(c, stream); break;
    default: launch<int4>(c, stream);
    }
    return launch_status();
}
