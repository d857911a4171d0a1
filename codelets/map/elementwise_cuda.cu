/* Three kernels, by how the operands lie. Only the first is compiled for each operation: the others
 * have time to choose it as they run, among either the cheap ones or the costly, whose many
 * registers would slow the rest. */
#include "codelets/common/launch.cuh"
#include "codelets/map/formulas.cuh"

#include <cuda_pipeline_primitives.h>

namespace {

constexpr int THREADS = 256, UNROLL = 4;
constexpr int64_t MOST_BLOCKS = 1 << 30;

/* Leaves the first output in x, and any second in y. */
template <typename Op, typename T, int COUNT>
__device__ __forceinline__ void apply(T (&x)[COUNT], T (&y)[COUNT], T a, T b) {
#pragma unroll
    for (int k = 0; k < COUNT; k++) {
        const T first = Op::apply(x[k], y[k], a, b);
        if (Op::outputs > 1) y[k] = Op::apply(y[k], x[k], a, -b);
        x[k] = first;
    }
}

template <bool COSTLY, typename T, int COUNT>
__device__ __forceinline__ void apply_any(enum elementwise operation, T (&x)[COUNT], T (&y)[COUNT],
                                          T a, T b) {
    switch (operation) {
#define FORMULA(name, ...)                                                          \
    case ELEMENTWISE_##name:                                                        \
        if constexpr (op_##name::is_costly == COSTLY) apply<op_##name>(x, y, a, b); \
        return;
#include "codelets/map/elementwise.def"
    default: return;
    }
}

template <typename T> __device__ T value_of(element value) {
    T result;
    memcpy(&result, &value, sizeof result);
    return result;
}

template <typename T> __device__ bool holds(const walker &from) {
    return from.data && from.type == type_of<T>;
}

template <typename T> __device__ T load(const walker &from, int64_t at) {
    if (holds<T>(from)) return static_cast<const T *>(from.data)[at];
    return value_of<T>(walker_get(&from, type_of<T>, at));
}

template <typename T> __device__ T &place(const walker &in, int64_t line, int64_t i) {
    return static_cast<T *>(in.data)[line * in.line_stride + i * in.step];
}

template <typename T> struct alignas(16) pack {
    static constexpr int size = 16 / sizeof(T);
    T values[size];
};

/* Of an input that has the type, and is contiguous or the same throughout. */
template <typename T> __device__ T load_plain(const walker &from, int64_t at) {
    return from.data ? static_cast<const T *>(from.data)[at] : value_of<T>(from.value);
}

template <typename T> __device__ pack<T> load_pack(const walker &from, int64_t index) {
    if (from.step) return static_cast<const pack<T> *>(from.data)[index];
    pack<T> result;
    const T value = load_plain<T>(from, 0);
    for (T &each : result.values) each = value;
    return result;
}

/* One aligned line, whose inputs are contiguous or the same throughout: 16 bytes a thread. */
template <typename T, typename Op> __global__ void __launch_bounds__(THREADS) packed(const walk w) {
    const walker &xs = w.inputs[0], &ys = w.inputs[Op::inputs - 1];
    const int64_t packs = w.width / pack<T>::size;
    const int64_t thread = blockIdx.x * int64_t{THREADS} + threadIdx.x;
    const T a = Op::factors > 0 ? load<T>(w.factors[0], 0) : 0;
    const T b = Op::factors > 1 ? load<T>(w.factors[1], 0) : 0;
    if (thread < packs) {
        pack<T> x = load_pack<T>(xs, thread), y = Op::inputs == 1 ? x : load_pack<T>(ys, thread);
        apply<Op>(x.values, y.values, a, b);
        static_cast<pack<T> *>(w.outputs[0].data)[thread] = x;
        if (Op::outputs > 1) static_cast<pack<T> *>(w.outputs[1].data)[thread] = y;
    } else if (const int64_t i = packs * pack<T>::size + thread - packs; i < w.width) {
        T x[] = {load_plain<T>(xs, i * xs.step)}, y[] = {load_plain<T>(ys, i * ys.step)};
        apply<Op>(x, y, a, b);
        static_cast<T *>(w.outputs[0].data)[i] = *x;
        if (Op::outputs > 1) static_cast<T *>(w.outputs[1].data)[i] = *y;
    }
}

/* Those of UNROLL elements, blockDim.x apart, that are among the `left` from `first` on. */
template <typename T>
__device__ __forceinline__ void load_some(T (&to)[UNROLL], const walker &from, int64_t line,
                                          int64_t first, int left) {
    const int64_t at = line * from.line_stride + first * from.step, step = blockDim.x * from.step;
    if (holds<T>(from)) {
#pragma unroll
        for (int k = 0; k < UNROLL; k++)
            if (k * int(blockDim.x) < left)
                to[k] = static_cast<const T *>(from.data)[at + k * step];
        return;
    }
    element loaded[UNROLL] = {}; /* all are in flight before the first is converted */
#pragma unroll
    for (int k = 0; k < UNROLL; k++)
        if (k * int(blockDim.x) < left) loaded[k] = walker_load(&from, at + k * step);
#pragma unroll
    for (int k = 0; k < UNROLL; k++)
        to[k] = value_of<T>(walker_convert(&from, type_of<T>, loaded[k]));
}

template <typename T>
__device__ __forceinline__ void store_some(const T (&from)[UNROLL], const walker &to, int64_t line,
                                           int64_t first, int left) {
    T *at = &place<T>(to, line, first);
    const int64_t step = blockDim.x * to.step;
#pragma unroll
    for (int k = 0; k < UNROLL; k++)
        if (k * int(blockDim.x) < left) at[k * step] = from[k];
}

/* The same for the results of a comparison, in an output of another type. */
template <typename T>
__device__ __forceinline__ void store_truths(const T (&from)[UNROLL], const walker &to,
                                             int64_t line, int64_t first, int left) {
    const auto store = [&](auto one) {
        decltype(one) truths[UNROLL];
#pragma unroll
        for (int k = 0; k < UNROLL; k++) truths[k] = from[k] != 0 ? one : 0;
        store_some(truths, to, line, first, left);
    };
    const element one = convert(to.type, PLD_I32, {1});
    if (type_size(to.type) == 4)
        store(one.i32);
    else
        store(one.i64);
}

template <typename Narrow, typename T>
__device__ __forceinline__ void store_low_bits(const T (&from)[UNROLL], const walker &to,
                                               int64_t line, int64_t first, int left) {
    Narrow low[UNROLL];
#pragma unroll
    for (int k = 0; k < UNROLL; k++) low[k] = Narrow(int32_t(from[k]));
    store_some(low, to, line, first, left);
}

/* Any strides. A block covers blockDim.y lines, and UNROLL * blockDim.x elements of each. */
template <typename T, bool COSTLY>
__global__ void __launch_bounds__(THREADS) strided(const walk w, int64_t across, int64_t blocks) {
    const T a = load<T>(w.factors[0], 0), b = load<T>(w.factors[1], 0);
    for (int64_t block = blockIdx.x; block < blocks; block += gridDim.x) {
        const int64_t line = block / across * blockDim.y + threadIdx.y;
        const int64_t first = block % across * blockDim.x * UNROLL + threadIdx.x;
        if (line >= w.lines || first >= w.width) continue;
        const int left = int(least_of(w.width - first, THREADS * UNROLL));
        T x[UNROLL] = {}, y[UNROLL] = {};
        load_some(x, w.inputs[0], line, first, left);
        if (w.input_count > 1) load_some(y, w.inputs[1], line, first, left);
        if (!COSTLY && w.operation == ELEMENTWISE_where) {
            double conditions[UNROLL] = {}; /* no conversion to double makes a 0 */
            load_some(conditions, w.condition, line, first, left);
#pragma unroll
            for (int k = 0; k < UNROLL; k++)
                x[k] = op_where::apply(x[k], y[k], a, b, conditions[k] != 0);
        } else {
            apply_any<COSTLY>(w.operation, x, y, a, b);
        }
        if (holds<T>(w.outputs[0]))
            store_some(x, w.outputs[0], line, first, left);
        else if (!COSTLY && w.outputs[0].type == PLD_U8)
            store_low_bits<uint8_t>(x, w.outputs[0], line, first, left);
        else if (!COSTLY && w.outputs[0].type == PLD_U16)
            store_low_bits<uint16_t>(x, w.outputs[0], line, first, left);
        else
            store_truths(x, w.outputs[0], line, first, left);
        if (w.output_count > 1) store_some(y, w.outputs[1], line, first, left);
    }
}

/* A block's part of the operands has up to 2^line_bits lines of 2^width_bits elements, both at most
 * THREADS. In shared memory they lie `pitch` apart, so that neither direction meets one bank. */
struct Patches {
    int line_bits, width_bits, pitch;
    unsigned across; /* patches along a line, whose blocks follow one another */
};

struct Patch {
    int64_t line, at;
    int lines, width;
};

/* Neighbouring threads take elements that are neighbours in memory. */
template <typename T>
__device__ __forceinline__ void stage(T *to, const walker &from, const Patches &all,
                                      const Patch &patch) {
    const bool crosses = walker_crosses(&from);
    const int bits = crosses ? all.line_bits : all.width_bits, runs_at_once = THREADS >> bits;
    const int within = threadIdx.x & ((1 << bits) - 1), first_run = threadIdx.x >> bits;
    if (within >= (crosses ? patch.lines : patch.width)) return;
    const int line = crosses ? within : first_run, i = crosses ? first_run : within;
    const int runs = crosses ? patch.width : patch.lines;
    const int to_step = runs_at_once * (crosses ? 1 : all.pitch);
    const int64_t step = runs_at_once * (crosses ? from.step : from.line_stride);
    int64_t at = (patch.line + line) * from.line_stride + (patch.at + i) * from.step;
    to += line * all.pitch + i;
    if (holds<T>(from)) {
        const T *source = static_cast<const T *>(from.data) + at;
#pragma unroll 4
        for (int run = first_run; run < runs; run += runs_at_once, to += to_step, source += step)
            __pipeline_memcpy_async(to, source, sizeof(T));
        return;
    }
#pragma unroll 1
    for (int run = first_run; run < runs; run += runs_at_once, to += to_step, at += step)
        *to = load<T>(from, at);
}

/* For inputs that cross the output's lines: all pass through shared memory. A plain copy, as in a
 * transpose, has no time to spare, and is compiled apart. */
template <typename T, bool COPIES, bool COSTLY>
__global__ void __launch_bounds__(THREADS) transposing(const walk w, const Patches all) {
    extern __shared__ int64_t shared[];
    T *xs = reinterpret_cast<T *>(shared);
    T *ys = xs + (w.input_count - 1) * (all.pitch << all.line_bits);
    Patch patch = {int64_t{blockIdx.x / all.across} << all.line_bits,
                   int64_t{blockIdx.x % all.across} << all.width_bits};
    patch.lines = int(least_of(w.lines - patch.line, 1 << all.line_bits));
    patch.width = int(least_of(w.width - patch.at, 1 << all.width_bits));
    stage(xs, w.inputs[0], all, patch);
    if (!COPIES && w.input_count > 1) stage(ys, w.inputs[1], all, patch);
    const T a = COPIES ? 0 : load<T>(w.factors[0], 0), b = COPIES ? 0 : load<T>(w.factors[1], 0);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();

    const int i = threadIdx.x & ((1 << all.width_bits) - 1), step = THREADS >> all.width_bits;
    if (i >= patch.width) return;
    int line = threadIdx.x >> all.width_bits, at = line * all.pitch + i;
    T *out = &place<T>(w.outputs[0], patch.line + line, patch.at + i);
    const int64_t out_step = step * w.outputs[0].line_stride;
#pragma unroll(COPIES ? 4 : 2)
    for (; line < patch.lines; line += step, at += step * all.pitch, out += out_step) {
        T x[] = {xs[at]}, y[] = {COPIES ? 0 : ys[at]};
        if (!COPIES && w.operation == ELEMENTWISE_geam)
            apply<op_geam>(x, y, a, b);
        else if (!COPIES)
            apply_any<COSTLY>(w.operation, x, y, a, b);
        *out = *x;
        if (!COPIES && w.output_count > 1)
            place<T>(w.outputs[1], patch.line + line, patch.at + i) = *y;
    }
}

bool is_packed(const walk &w) {
    bool result = w.lines == 1 && w.width / THREADS < MOST_BLOCKS;
    for (int i = 0; i < w.output_count; i++) result = result && walker_is_packed(&w.outputs[i], 1);
    for (const walker &each : w.inputs)
        result = result && !each.is_index && each.type == w.type &&
                 (walker_is_packed(&each, 1) || each.step == 0);
    return result;
}

template <typename T, typename Op> void launch_packed(const walk &w, cudaStream_t stream) {
    const int64_t threads = w.width / pack<T>::size + w.width % pack<T>::size;
    if constexpr (Op::template takes<T> && Op::inputs <= ELEMENTWISE_MOST_EACH)
        launcher(packed<T, Op>, unsigned(divide_up(threads, THREADS)), THREADS, 0, stream)(w);
}

template <typename T, bool COSTLY> void launch_strided(const walk &w, cudaStream_t stream) {
    unsigned wide = 1;
    while (wide < THREADS && wide < w.width / (wide < 32 ? 1 : UNROLL)) wide *= 2;
    const dim3 block(wide, THREADS / wide);
    const int64_t across = divide_up(w.width, int64_t{wide} * UNROLL);
    const int64_t blocks = across * divide_up(w.lines, block.y);
    launcher(strided<T, COSTLY>, unsigned(least_of(blocks, MOST_BLOCKS)), block, 0,
             stream)(w, across, blocks);
}

/* Enough for the extent, but at most `most`. */
int bits_for(int64_t extent, int most) {
    int bits = 0;
    while (bits < most && 1 << bits < THREADS && 1 << bits < extent) bits++;
    return bits;
}

template <typename T, bool COSTLY> void launch_transposing(const walk &w, cudaStream_t stream) {
    const int area_bits = sizeof(T) == 4 ? 12 : 11, side_bits = 5; /* 16 KiB for each input */
    Patches all;
    all.width_bits = bits_for(w.width, area_bits - bits_for(w.lines, side_bits));
    all.line_bits = bits_for(w.lines, area_bits - all.width_bits);
    all.pitch = (1 << all.width_bits) + int(most_of(1, 32 >> all.line_bits));
    all.across = unsigned(divide_up(w.width, 1 << all.width_bits));
    const auto blocks = unsigned(all.across * divide_up(w.lines, 1 << all.line_bits));
    const size_t bytes = sizeof(T) * w.input_count * (all.pitch << all.line_bits);
    const auto kernel = w.operation == ELEMENTWISE_copy ? transposing<T, true, false>
                                                        : transposing<T, false, COSTLY>;
    launcher(kernel, blocks, THREADS, bytes, stream)(w, all);
}

template <typename T> void launch(const walk &w, cudaStream_t stream) {
    static void (*const packed_launchers[])(const walk &, cudaStream_t) = {
#define FORMULA(name, ...) launch_packed<T, op_##name>,
#include "codelets/map/elementwise.def"
    };
    constexpr bool REAL = !std::is_integral_v<T>;
    const bool is_costly = elementwise_formulas[w.operation].flops >= COSTLY_FLOPS;
    const bool has_one_type = w.operation != ELEMENTWISE_where && w.outputs[0].type == w.type;
    if (has_one_type && is_packed(w))
        packed_launchers[w.operation](w, stream);
    else if (has_one_type && walk_transposes(&w) && w.lines * w.width / THREADS < MOST_BLOCKS / 2)
        (is_costly ? launch_transposing<T, REAL> : launch_transposing<T, false>)(w, stream);
    else
        (is_costly ? launch_strided<T, REAL> : launch_strided<T, false>)(w, stream);
}

} // namespace

pld_status elementwise_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    const walk w = elementwise_walk(tiles, static_cast<const elementwise_argument *>(argument));
    if (!w.lines || !w.width) return PLD_OK;
    with_type(w.type,
              [&](auto zero) { launch<decltype(zero)>(w, static_cast<cudaStream_t>(stream)); });
    return launch_status();
}
