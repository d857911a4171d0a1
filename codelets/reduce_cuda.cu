/* Dense reductions on a GPU: one launch, and a second if lines were cut into segments. */
#include "codelets/reduce_cuda.cuh"

using namespace skeleton;

namespace {

/* Measured on an H100. They are not taken from the device, so that all GPUs give the same bits. */
constexpr int64_t ALONG_BLOCKS = 4096;  /* a grid with fewer cuts its lines */
constexpr int64_t ACROSS_BLOCKS = 2048; /* likewise */
constexpr int64_t ALONG_ROUNDS = 1;     /* of loads by each lane, before a line gets more lanes */
constexpr int64_t ALONG_LANES = 2;      /* at least, to use a whole sector with each load */
constexpr int64_t ACROSS_LANES = 16;    /* likewise */
constexpr int64_t ACROSS_ROUNDS = 4;    /* of loads by each layer, before lines get more layers */
constexpr int64_t SHORT_LINE = 4;       /* elements, up to which a thread takes several lines */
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

template <typename Job> __global__ __launch_bounds__(THREADS, 4) void along(Job job, Grid grid) {
    reduce_along(job, grid);
}

template <typename Job> __global__ __launch_bounds__(THREADS, 4) void across(Job job, Grid grid) {
    reduce_across(job, grid);
}

struct Plan {
    bool along;
    int64_t lanes, blocks, segments;

    dim3 dimensions() const { return {unsigned(blocks), unsigned(segments)}; }
    Grid grid(bool packed) const { return {__builtin_ctzll(lanes), packed}; }
};

int64_t lanes_for(int64_t n) { return power_of_two_from(least_of(n, THREADS)); }

int64_t segments_for(const lines &x, int64_t wanted, int64_t stretch) {
    return most_of(1, least_of(least_of(wanted, CHEAP_PARTIALS / x.count), x.length / stretch));
}

Plan plan_along(const lines &x, int64_t pack) {
    const int64_t least = least_of(ALONG_LANES, x.length / (2 * pack));
    const int64_t lanes =
        lanes_for(most_of(least, divide_up(x.length, pack * LOADS * ALONG_ROUNDS)));
    const int64_t blocks = divide_up(x.count * lanes, THREADS);
    return {true, lanes, blocks,
            segments_for(x, divide_up(ALONG_BLOCKS, blocks), 2 * lanes * pack * LOADS)};
}

/* Layers within a block come before segments, which cost scratch and a launch. */
Plan plan_across(const lines &x, int64_t pack) {
    const int64_t packs = divide_up(x.count, pack);
    int64_t lanes = lanes_for(packs);
    while (lanes > ACROSS_LANES && packs / lanes < 4 * ACROSS_BLOCKS &&
           x.length >= 2 * THREADS / lanes * LOADS * ACROSS_ROUNDS)
        lanes /= 2;
    const int64_t blocks = divide_up(packs, lanes);
    return {
        false, lanes, blocks,
        segments_for(x, divide_up(ACROSS_BLOCKS, blocks), THREADS / lanes * LOADS * ACROSS_ROUNDS)};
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
    const int64_t segments = scratch ? least_of(length / (4 * THREADS * LOADS), FOLD_SCRATCH) : 1;
    const bool cut = segments > 1;
    const Plan plan = {true, lanes, divide_up(count * lanes, THREADS), cut ? segments : 1};
    along<<<plan.dimensions(), THREADS, 0, stream>>>(
        FoldJob{rule, count, length, partials, cut ? sink_into(scratch) : to}, plan.grid(true));
    if (cut) launch_fold(rule, scratch, 1, segments, to, nullptr, stream);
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
