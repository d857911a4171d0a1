#include "codelets/convert.h"
#include "codelets/elementwise.h"
#include "codelets/launch.cuh"

#include <type_traits>

namespace {

constexpr int THREADS = 256, UNROLL = 4;
constexpr int64_t MOST_BLOCKS = 1 << 30;

template <typename T>
constexpr pld_type type_of = std::is_integral_v<T> ? (sizeof(T) == 4 ? PLD_I32 : PLD_I64)
                                                   : (sizeof(T) == 4 ? PLD_F32 : PLD_F64);

#define ELEMENTWISE(name, count, integers, flops, integer, real)                               \
    struct op_##name {                                                                         \
        static constexpr int inputs = count;                                                   \
        static constexpr bool takes_integers = integers;                                       \
        template <typename T> static __device__ T apply(T x, [[maybe_unused]] T y) {           \
            using U [[maybe_unused]] = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>; \
            if constexpr (std::is_integral_v<T>)                                               \
                return (T)(integer);                                                           \
            else                                                                               \
                return real;                                                                   \
        }                                                                                      \
    };
#include "codelets/elementwise.def"
#undef ELEMENTWISE

template <typename T> __device__ T value_of(element value) {
    T result;
    memcpy(&result, &value, sizeof result);
    return result;
}

template <typename T, bool converts> __device__ T load(const walker &from, int64_t at) {
    element value = from.value;
    if (from.is_index) {
        value.i64 += at;
        return value_of<T>(convert(type_of<T>, PLD_I64, value));
    }
    if (!from.data) return value_of<T>(value);
    if (!converts || from.type == type_of<T>) return static_cast<const T *>(from.data)[at];
    if (type_size(from.type) == 4)
        value.i32 = static_cast<const int32_t *>(from.data)[at];
    else
        value.i64 = static_cast<const int64_t *>(from.data)[at];
    return value_of<T>(convert(type_of<T>, from.type, value));
}

/* Any strides. A block covers blockDim.y lines, and UNROLL * blockDim.x elements of each. */
template <typename T, typename Op>
__global__ void __launch_bounds__(THREADS) strided(const walk w, int64_t across, int64_t blocks) {
    constexpr bool converts = std::is_same_v<Op, op_copy>;
    const walker &out = w.operands[0], &xs = w.operands[1], &ys = w.operands[Op::inputs];
    for (int64_t block = blockIdx.x; block < blocks; block += gridDim.x) {
        const int64_t line = block / across * blockDim.y + threadIdx.y;
        const int64_t first = block % across * blockDim.x * UNROLL + threadIdx.x;
        if (line >= w.lines) continue;
        T x[UNROLL], y[UNROLL];
#pragma unroll
        for (int k = 0; k < UNROLL; k++) {
            const int64_t i = first + k * blockDim.x;
            if (i >= w.width) break;
            x[k] = load<T, converts>(xs, line * xs.line_stride + i * xs.step);
            y[k] = Op::inputs == 1 ? x[k] : load<T, false>(ys, line * ys.line_stride + i * ys.step);
        }
#pragma unroll
        for (int k = 0; k < UNROLL; k++) {
            const int64_t i = first + k * blockDim.x;
            if (i >= w.width) break;
            static_cast<T *>(out.data)[line * out.line_stride + i * out.step] =
                Op::apply(x[k], y[k]);
        }
    }
}

template <typename T> struct alignas(16) pack {
    static constexpr int size = 16 / sizeof(T);
    T values[size];
};

template <typename T> __device__ pack<T> load_pack(const walker &from, int64_t index) {
    if (from.step) return static_cast<const pack<T> *>(from.data)[index];
    pack<T> result;
    const T value = from.data ? *static_cast<const T *>(from.data) : value_of<T>(from.value);
    for (T &each : result.values) each = value;
    return result;
}

/* One aligned line, whose inputs are contiguous or the same throughout: 16 bytes a thread. */
template <typename T, typename Op> __global__ void __launch_bounds__(THREADS) packed(const walk w) {
    const walker &out = w.operands[0], &xs = w.operands[1], &ys = w.operands[Op::inputs];
    const int64_t packs = w.width / pack<T>::size;
    const int64_t thread = blockIdx.x * int64_t{THREADS} + threadIdx.x;
    if (thread < packs) {
        pack<T> x = load_pack<T>(xs, thread);
        const pack<T> y = Op::inputs == 1 ? x : load_pack<T>(ys, thread);
#pragma unroll
        for (int k = 0; k < pack<T>::size; k++) x.values[k] = Op::apply(x.values[k], y.values[k]);
        static_cast<pack<T> *>(out.data)[thread] = x;
    } else if (const int64_t i = packs * pack<T>::size + thread - packs; i < w.width) {
        static_cast<T *>(out.data)[i] =
            Op::apply(load<T, false>(xs, i * xs.step), load<T, false>(ys, i * ys.step));
    }
}

bool is_packed(const walk &w, int inputs) {
    bool result = w.lines == 1 && w.operands[0].step == 1 && w.width / THREADS < MOST_BLOCKS;
    for (int i = 0; i <= inputs; i++) {
        const walker &each = w.operands[i];
        const bool aligned = each.step == 1 && reinterpret_cast<uintptr_t>(each.data) % 16 == 0;
        result = result && !each.is_index && each.type == w.operands[0].type &&
                 (aligned || each.step == 0);
    }
    return result;
}

template <typename T, typename Op> void launch(const walk &w, cudaStream_t stream) {
    if constexpr (Op::takes_integers || !std::is_integral_v<T>) {
        if (is_packed(w, Op::inputs)) {
            const int64_t threads = w.width / pack<T>::size + w.width % pack<T>::size;
            packed<T, Op><<<unsigned(divide_up(threads, THREADS)), THREADS, 0, stream>>>(w);
            return;
        }
        unsigned wide = 1;
        while (wide < THREADS && wide < w.width / (wide < 32 ? 1 : UNROLL)) wide *= 2;
        const dim3 block(wide, THREADS / wide);
        const int64_t across = divide_up(w.width, int64_t{wide} * UNROLL);
        const int64_t blocks = across * divide_up(w.lines, block.y);
        strided<T, Op>
            <<<unsigned(least_of(blocks, MOST_BLOCKS)), block, 0, stream>>>(w, across, blocks);
    }
}

} // namespace

pld_status elementwise_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    const auto *what = static_cast<const elementwise_argument *>(argument);
    const walk w = elementwise_walk(tiles, what->inputs);
    if (!w.lines || !w.width) return PLD_OK;
    with_type(tiles->type, [&](auto zero) {
        static void (*const launchers[])(const walk &, cudaStream_t) = {
#define ELEMENTWISE(name, ...) launch<decltype(zero), op_##name>,
#include "codelets/elementwise.def"
#undef ELEMENTWISE
        };
        launchers[what->operation](w, static_cast<cudaStream_t>(stream));
    });
    return launch_status();
}
