/* Dense reductions on a GPU: one launch, and a second if lines were cut into segments. */
#include "codelets/reduce_cuda.cuh"

using namespace skeleton;

namespace {

/* Measured on an H100 and an H200. They are not taken from the device, so that all GPUs give the
 * same bits. */
constexpr int64_t ALONG_BLOCKS = 4096;  /* a grid with fewer cuts its lines */
constexpr int64_t ACROSS_BLOCKS = 1024; /* likewise */
constexpr int64_t ROUNDS = 4;           /* of loads, which pay for combining through a block */
constexpr int64_t ACROSS_LANES = 32;    /* at least, if there are lines for them */
constexpr int64_t SHORT_LINE = 8;       /* elements, up to which a thread takes several lines */
constexpr int64_t PACKED_LINE = 32;     /* elements, below which coalesced stores matter more */

template <typename Op> struct DenseJob : Op {
    using Element = typename Op::Element;
    Index count, length;
    lines x;
    sink to;

    __device__ const Element *address(Index line, Index i) const {
        return static_cast<const Element *>(x.data) + line * x.line_stride + i * x.stride;
    }
    __device__ Element at(Index line, Index i) const { return *address(line, i); }
    __device__ Pack<Element> pack_at(Index line, Index i) const {
        const int4 bytes = __ldg(reinterpret_cast<const int4 *>(address(line, i)));
        Pack<Element> pack;
        memcpy(&pack, &bytes, sizeof pack);
        return pack;
    }
    __device__ partial leave(partial state, Index line) const {
        if (this->rule().method == FIRST_LEAST_KEY && state.extra >= 0)
            state.extra = x.origin + line * x.line_weight + state.extra * x.weight;
        return state;
    }
    __device__ void put(Index result, partial state) const {
        sink_put(this->rule(), &to, result, state);
    }
};

struct FoldJob {
    using Element = partial;
    using State = partial;
    struct rule rule;
    Index count, length;
    const partial *partials;
    sink to;

    __device__ partial at(Index line, Index i) const { return partials[line * length + i]; }
    __device__ Pack<partial> pack_at(Index line, Index i) const { return {at(line, i)}; }
    __device__ State identity() const { return partial_identity(rule); }
    __device__ State take(State a, partial b, Index) const { return combine(a, b); }
    __device__ State leave(State state, Index) const { return state; }
    __device__ State combine(State a, State b) const { return partial_combine(rule, a, b); }
    __device__ void put(Index result, State state) const { sink_put(rule, &to, result, state); }
};

/* From sm_90 on, a fold is launched while the kernel before it still runs, and waits for it. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
__device__ void admit_fold() { cudaTriggerProgrammaticLaunchCompletion(); }
__device__ void await_partials() { cudaGridDependencySynchronize(); }
#else
__device__ void admit_fold() {}
__device__ void await_partials() {}
#endif

template <typename Job> __global__ __launch_bounds__(THREADS, 4) void along(Job job, Grid grid) {
    admit_fold();
    reduce_along(job, grid);
}

template <typename Job> __global__ __launch_bounds__(THREADS, 4) void across(Job job, Grid grid) {
    admit_fold();
    reduce_across(job, grid);
}

/* It is all latency, which a method chosen at run time would add to. */
template <enum method METHOD>
__global__ __launch_bounds__(THREADS) void fold(FoldJob job, Grid grid) {
    job.rule.method = METHOD;
    await_partials();
    reduce_along(job, grid);
}

auto fold_for(enum method method) {
    switch (method) {
    case WRAPPING_SUM: return fold<WRAPPING_SUM>;
    case WRAPPING_PRODUCT: return fold<WRAPPING_PRODUCT>;
    case REAL_SUM: return fold<REAL_SUM>;
    case REAL_PRODUCT: return fold<REAL_PRODUCT>;
    case LEAST_KEY: return fold<LEAST_KEY>;
    default: return fold<FIRST_LEAST_KEY>;
    }
}

struct Plan {
    bool along;
    int64_t lanes, blocks, segments = 1, segment_length = 0;

    /* Into at most `wanted` segments, each a multiple of `unit` long. */
    Plan &cut(int64_t length, int64_t wanted, int64_t unit) {
        segment_length = most_of(divide_up(length, most_of(wanted, 1) * unit), 1) * unit;
        segments = most_of(divide_up(length, segment_length), 1);
        return *this;
    }
    dim3 dimensions() const { return {unsigned(blocks), unsigned(segments)}; }
    Grid grid(bool packed) const { return {segment_length, __builtin_ctzll(lanes), packed}; }
};

int64_t lanes_for(int64_t n) { return power_of_two_from(least_of(n, THREADS)); }

int64_t segments_for(const lines &x, int64_t blocks, int64_t wanted_blocks) {
    return least_of(divide_up(wanted_blocks, blocks), CHEAP_PARTIALS / x.count);
}

Plan plan_along(const lines &x, int64_t pack) {
    const int64_t rounds = x.length / (pack * LOADS);
    const int64_t lanes = lanes_for(most_of(least_of(rounds, WARP), rounds / ROUNDS));
    const int64_t blocks = divide_up(x.count * lanes, THREADS);
    const int64_t segments = lanes < THREADS ? 1 : segments_for(x, blocks, ALONG_BLOCKS);
    return Plan{true, lanes, blocks}.cut(x.length, segments, lanes * pack * LOADS * ROUNDS);
}

/* Layers within a block come before segments, which cost scratch and a launch. */
Plan plan_across(const lines &x, int64_t pack) {
    const int64_t packs = divide_up(x.count, pack);
    int64_t lanes = lanes_for(packs);
    while (lanes > ACROSS_LANES && packs / lanes < ACROSS_BLOCKS &&
           x.length >= 2 * THREADS / lanes * LOADS * ROUNDS)
        lanes /= 2;
    const int64_t blocks = divide_up(packs, lanes);
    return Plan{false, lanes, blocks}.cut(x.length, segments_for(x, blocks, ACROSS_BLOCKS),
                                          THREADS / lanes * LOADS * ROUNDS);
}

Plan plan_of(struct rule rule, const lines &x) {
    const int64_t pack = 16 / type_size(rule.type);
    return lines_run_along(&x) && x.length > SHORT_LINE ? plan_along(x, pack)
                                                        : plan_across(x, pack);
}

bool is_packed(struct rule rule, const lines &x, const Plan &plan) {
    const int64_t pack = 16 / type_size(rule.type);
    if (reinterpret_cast<uintptr_t>(x.data) % 16 != 0) return false;
    if (plan.along) return x.stride == 1 && (x.count == 1 || x.line_stride % pack == 0);
    return x.line_stride == 1 && x.stride % pack == 0 && x.count % pack == 0 &&
           x.length >= PACKED_LINE;
}

} // namespace

void launch_fold(struct rule rule, const partial *partials, int64_t count, int64_t length,
                 const sink &to, partial *scratch, cudaStream_t stream) {
    if (count == 0) return;
    const int64_t lanes = lanes_for(divide_up(length, LOADS));
    const Plan plan = Plan{true, lanes, divide_up(count * lanes, THREADS)}.cut(
        length, scratch ? FOLD_SCRATCH : 1, THREADS * LOADS * ROUNDS);
    const bool cut = plan.segments > 1;

    const auto kernel = fold_for(rule.method);
    cudaFuncAttributes compiled = {};
    cudaFuncGetAttributes(&compiled, kernel);
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t launch = {plan.dimensions(),        THREADS, 0, stream, &early,
                                       compiled.ptxVersion >= 90};
    cudaLaunchKernelEx(&launch, kernel,
                       FoldJob{rule, count, length, partials, cut ? sink_into(scratch) : to},
                       plan.grid(true));
    if (cut) launch_fold(rule, scratch, 1, plan.segments, to, nullptr, stream);
}

size_t launch_lines_scratch(struct rule rule, const lines &x) {
    return x.count == 0 ? 0 : lines_scratch(&x, plan_of(rule, x).segments);
}

void launch_lines(struct rule rule, const lines &x, const sink &to, partial *scratch,
                  cudaStream_t stream) {
    if (x.count == 0) return;
    const Plan plan = plan_of(rule, x);
    const bool direct = lines_scratch(&x, plan.segments) == 0;
    with_operator(rule, [&](auto op) {
        using Job = DenseJob<decltype(op)>;
        const auto kernel = plan.along ? along<Job> : across<Job>;
        kernel<<<plan.dimensions(), THREADS, 0, stream>>>(
            Job{op, x.count, x.length, x, direct ? to : sink_into(scratch)},
            plan.grid(is_packed(rule, x, plan)));
    });
    if (direct) return;
    const int64_t results = x.whole ? 1 : x.count;
    launch_fold(rule, scratch, results, x.count / results * plan.segments, to, nullptr, stream);
}

size_t reduce_cuda_scratch(const pld_tile *tiles, const void *untyped) {
    const auto *argument = static_cast<const reduce_argument *>(untyped);
    const struct rule rule = rule_of(tiles, argument);
    return launch_lines_scratch(rule, lines_of(rule, &tiles[REDUCE_INPUT], argument));
}

pld_status reduce_cuda(const pld_tile *tiles, const void *untyped, void *stream) {
    const auto *argument = static_cast<const reduce_argument *>(untyped);
    const struct rule rule = rule_of(tiles, argument);
    launch_lines(rule, lines_of(rule, &tiles[REDUCE_INPUT], argument), sink_of(tiles, argument),
                 static_cast<partial *>(tiles[REDUCE_OPERANDS + TILE_SCRATCH].data),
                 static_cast<cudaStream_t>(stream));
    return launch_status();
}

pld_status reduce_merge_cuda(const pld_tile *tiles, const void *untyped, void *stream) {
    const auto *argument = static_cast<const reduce_argument *>(untyped);
    const pld_tile &other = tiles[REDUCE_INPUT];
    launch_fold(rule_of(tiles, argument), static_cast<const partial *>(other.data),
                other.rows / REDUCE_CARRY_WORDS, 1, sink_of(tiles, argument), nullptr,
                static_cast<cudaStream_t>(stream));
    return launch_status();
}
