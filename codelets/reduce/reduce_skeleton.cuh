/* How the threads of a GPU share the reduction of lines, for nvcc and NVRTC. The order in which
 * elements combine depends on the grid alone, so results repeat.
 *
 * A Job is an Operator (see below) with these members:
 *   count, length                  of the lines
 *   to                             the sink, whose results are numbered line * segments + segment
 *   PACK, LOADS                    elements in a load, and loads that a thread has in flight
 *   IS_PACKED, IS_LONG             optional: the grid is always `packed`; its lines are long
 *   load<N>(line, i)               one element, or if the grid is `packed` a pack from there
 *   take(partial, loaded, e, i)    takes the e-th that was loaded, which is number i of its line
 *   take_exactly(partial, far, loaded)  instead, for an EXACT_SUM: takes all that was loaded
 *   leave(partial, line)           once a thread has taken its elements, in ascending order */
#ifndef CODELETS_REDUCE_REDUCE_SKELETON_CUH
#define CODELETS_REDUCE_REDUCE_SKELETON_CUH

#include "codelets/reduce/exact_gpu.cuh"

namespace skeleton {

using Index = long long;

constexpr int THREADS = 256, WARP = 32;
constexpr int USUAL_LOADS = 4;

/* Loads after which a thread starts a new chain, so that a user's sum of floats loses few bits
 * however long the line is. */
constexpr int CHAIN = 64;

/* blockIdx.x picks lines, and blockIdx.y one of their segments. */
struct Grid {
    unsigned blocks, segments;
    Index segment_length; /* along memory, a multiple of a pack; no segment starts past the end */
    int lane_bits;        /* 2^lane_bits threads lie side by side in memory */
    bool packed;          /* packs are contiguous and aligned in that direction */
};

/* A rule that the compiler knows, but for its flip. */
template <method METHOD_, typename T, reduce_terms TERMS_ = OF_ELEMENTS> struct Operator {
    using Element = T;
    static constexpr method METHOD = METHOD_;
    static constexpr reduce_terms TERMS = TERMS_;

    /* Within a block most methods need only a partial's value, which halves the shuffles. */
    static constexpr bool IS_LEAN =
        METHOD == REAL_SUM ? sizeof(T) == 4 : METHOD != REAL_PRODUCT && METHOD != FIRST_LEAST_KEY;
    static constexpr bool IS_PACKED = false, IS_LONG = false;
    int32_t flip;

    __device__ struct rule rule() const { return {METHOD, type_of<T>, flip, TERMS, nullptr}; }
    __device__ partial leave(partial state, Index) const { return state; }
};

template <typename Job>
__device__ __forceinline__ partial combine(const Job &job, partial a, partial b) {
    const partial both = partial_combine(job.rule(), a, b);
    return {both.value, Job::IS_LEAN ? 0 : both.extra};
}

/* Combines the threads `near` apart in each group of `far`, into the group's first `near` threads.
 * Both are powers of two. */
template <typename Job>
__device__ __forceinline__ partial combine_in_warp(const Job &job, partial state, int near,
                                                   int far) {
#pragma unroll 1
    for (int distance = near; distance < far; distance *= 2)
        state = combine(job, state,
                        {__shfl_down_sync(~0U, state.value, distance),
                         Job::IS_LEAN ? 0 : __shfl_down_sync(~0U, state.extra, distance)});
    return state;
}

template <typename Job>
__device__ __forceinline__ partial combine_in_block(const Job &job, partial state, int near,
                                                    int far) {
    __shared__ int64_t values[THREADS], extras[Job::IS_LEAN ? 1 : THREADS];
    state = combine_in_warp(job, state, near, min(far, WARP));
    const int step = max(near, WARP);
    if (step >= far) return state;
    values[threadIdx.x] = state.value;
    if (!Job::IS_LEAN) extras[threadIdx.x] = state.extra;
    __syncthreads();
    if (int(threadIdx.x & (far - 1)) < near) {
#pragma unroll 1
        for (int other = threadIdx.x + step; other < int(threadIdx.x) + far; other += step)
            state = combine(job, state, {values[other], Job::IS_LEAN ? 0 : extras[other]});
    }
    __syncthreads();
    return state;
}

/* Calls take(states, load(i), i) for those of LOADS numbers first, first + step, ... that are among
 * the `left` from `first` on, or if IS_FULL for all. All are loaded before any is used. */
template <int LOADS, bool IS_FULL, typename Load, typename Take>
__device__ __forceinline__ void take_round(partial *states, Index first, int step, int left,
                                           Load load, Take take) {
    decltype(load(first)) loaded[LOADS];
#pragma unroll
    for (int k = 0; k < LOADS; k++)
        if (IS_FULL || !k || k * step < left) loaded[k] = load(first + k * step);
#pragma unroll
    for (int k = 0; k < LOADS; k++) {
        if (!IS_FULL && k && k * step >= left) break;
        take(states, loaded[k], first + k * step);
    }
}

/* The same for all such numbers before `end`. In a long line it pays to test only at the end. */
template <int LOADS, bool IS_LONG, typename Load, typename Take>
__device__ __forceinline__ void take_rounds(partial *states, Index first, Index end, int step,
                                            Load load, Take take) {
#pragma unroll 1
    for (; first + (IS_LONG ? (LOADS - 1) * step : 0) < end; first += step * LOADS)
        take_round<LOADS, IS_LONG>(states, first, step, int(min(end - first, Index(step * LOADS))),
                                   load, take);
    if constexpr (IS_LONG && LOADS > 1) take_rounds<1, true>(states, first, end, step, load, take);
}

/* The same, in chains if the reducer is a user's. */
template <int LOADS, typename Job, int N, typename Load, typename Take>
__device__ __forceinline__ void sweep(const Job &job, partial (&states)[N], Index first, Index end,
                                      int step, Load load, Take take) {
    if constexpr (Job::METHOD != USERS) {
        take_rounds<LOADS, Job::IS_LONG>(states, first, end, step, load, take);
    } else {
#pragma unroll 1
        for (; first < end; first += step * CHAIN) {
            partial chains[N];
#pragma unroll
            for (partial &chain : chains) chain = partial_identity(job.rule());
            take_rounds<LOADS, Job::IS_LONG>(chains, first, min(end, first + step * CHAIN), step,
                                             load, take);
#pragma unroll
            for (int e = 0; e < N; e++) states[e] = combine(job, states[e], chains[e]);
        }
    }
}

#define INLINED __attribute__((always_inline))

/* Takes the elements of one line, N at a time. */
template <int N, int LOADS, typename Job>
__device__ __forceinline__ partial sweep_line(const Job &job, partial state, Index line,
                                              Index first, Index end, int step) {
    partial states[] = {state}, far = {};
    sweep<LOADS>(
        job, states, first, end, step,
        [&](Index i) INLINED { return job.template load<N>(line, i); },
        [&](partial *into, const auto &loaded, Index i) INLINED {
            if constexpr (Job::METHOD == EXACT_SUM) {
                *into = job.take_exactly(*into, far, loaded);
            } else {
#pragma unroll
                for (int e = 0; e < N; e++) *into = job.take(*into, loaded, e, i + e);
            }
        });
    exactly::spill_both(far);
    return *states;
}

/* For lines that run along memory: the lanes share one line. */
template <typename Job> __device__ __forceinline__ void reduce_along(const Job &job, Grid grid) {
    constexpr int PACK = Job::PACK, LOADS = Job::LOADS;
    const int lanes = 1 << grid.lane_bits, lane = threadIdx.x & (lanes - 1);
    const Index line = (Index(blockIdx.x) * THREADS + threadIdx.x) >> grid.lane_bits;
    const Index from = blockIdx.y * grid.segment_length;
    const Index to = line < job.count ? min(job.length, from + grid.segment_length) : 0;

    partial state = partial_identity(job.rule());
    if constexpr (Job::METHOD == EXACT_SUM) exactly::begin();
    if (Job::IS_PACKED || grid.packed) {
        const Index end = to & -PACK;
        state = sweep_line<PACK, LOADS>(job, state, line, from + lane * PACK, end, lanes * PACK);
        if (PACK > 1) state = sweep_line<1, 1>(job, state, line, end + lane, to, lanes);
    } else if constexpr (!Job::IS_PACKED) {
        state = sweep_line<1, LOADS * PACK>(job, state, line, from + lane, to, lanes);
    }
    if constexpr (Job::METHOD == EXACT_SUM) {
        exactly::finish(state, job.rule().terms == OF_SQUARES, job.to);
    } else {
        state = combine_in_block(job, job.leave(state, line), 1, lanes);
        if (lane == 0 && line < job.count)
            sink_put(job.rule(), &job.to, line * gridDim.y + blockIdx.y, state);
    }
}

/* Takes the elements of PACK lines that are `spacing` apart, of which those among the `left` from
 * `line` on exist. One test for each load is measurably faster than a sweep's two. */
template <typename Job>
__device__ __forceinline__ void take_singly(const Job &job, partial *states, partial &far,
                                            Index line, int spacing, int left, Index first,
                                            Index end, int step) {
#pragma unroll 1
    for (; first < end; first += step * Job::LOADS) {
        const int elements = int(min(end - first, Index(step * Job::LOADS)));
        decltype(job.template load<1>(0, 0)) loaded[Job::LOADS][Job::PACK] = {};
#pragma unroll
        for (int k = 0; k < Job::LOADS; k++)
#pragma unroll
            for (int e = 0; e < Job::PACK; e++)
                if (k * step < elements && e * spacing < left)
                    loaded[k][e] = job.template load<1>(line + e * spacing, first + k * step);
#pragma unroll
        for (int k = 0; k < Job::LOADS; k++) {
            if (k * step >= elements) break;
#pragma unroll
            for (int e = 0; e < Job::PACK; e++)
                if constexpr (Job::METHOD == EXACT_SUM) /* what was not loaded is 0 */
                    *states = job.take_exactly(*states, far, loaded[k][e]);
                else
                    states[e] = job.take(states[e], loaded[k][e], 0, first + k * step);
        }
    }
}

/* For lines that run across memory, or are very short: a lane has a pack's worth of lines, and the
 * block's layers of lanes share them. If `packed`, the count is a multiple of a pack. */
template <bool UNROLLS, typename Job>
__device__ __forceinline__ void reduce_across(const Job &job, Grid grid) {
    constexpr int PACK = Job::PACK;
    const int lanes = 1 << grid.lane_bits, lane = threadIdx.x & (lanes - 1);
    const int layers = THREADS >> grid.lane_bits, layer = threadIdx.x >> grid.lane_bits;
    const bool packed = Job::IS_PACKED || grid.packed;
    const int spacing = packed ? 1 : lanes;
    const Index line = Index(blockIdx.x) * (lanes * PACK) + (packed ? lane * PACK : lane);
    const int lines_left = int(min(job.count - line, Index(lanes * PACK)));
    const Index from = blockIdx.y * grid.segment_length;
    const Index to = lines_left > 0 ? min(job.length, from + grid.segment_length) : 0;

    partial states[PACK], far = {};
#pragma unroll
    for (partial &state : states) state = partial_identity(job.rule());
    if constexpr (Job::METHOD == EXACT_SUM) exactly::begin();
    if (packed)
        sweep<Job::LOADS>(
            job, states, from + layer, to, layers,
            [&](Index i) INLINED { return job.template load<PACK>(line, i); },
            [&](partial *into, const auto &pack, Index i) INLINED {
                if constexpr (Job::METHOD == EXACT_SUM) {
                    *into = job.take_exactly(*into, far, pack);
                } else {
#pragma unroll
                    for (int e = 0; e < PACK; e++) into[e] = job.take(into[e], pack, e, i);
                }
            });
    else if constexpr (!Job::IS_PACKED)
        take_singly(job, states, far, line, lanes, lines_left, from + layer, to, layers);
    if constexpr (Job::METHOD == EXACT_SUM) {
        exactly::spill_both(far);
        exactly::finish(*states, false, job.to);
    } else {
#pragma unroll(UNROLLS ? PACK : 1)
        for (int e = 0; e < PACK; e++) {
            const Index own = line + e * spacing;
            const partial state = combine_in_block(job, job.leave(states[0], own), lanes, THREADS);
#pragma unroll
            for (int later = 1; later < PACK; later++) states[later - 1] = states[later];
            if (layer == 0 && e * spacing < lines_left)
                sink_put(job.rule(), &job.to, own * gridDim.y + blockIdx.y, state);
        }
    }
}

} // namespace skeleton

#endif
