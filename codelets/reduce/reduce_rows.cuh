/* How the threads of a GPU share the rows of a band, whatever the operator. For nvcc and NVRTC. */
#ifndef CODELETS_REDUCE_REDUCE_ROWS_CUH
#define CODELETS_REDUCE_REDUCE_ROWS_CUH

#include "codelets/reduce/reduce_band.h"
#include "codelets/reduce/reduce_skeleton.cuh"

namespace skeleton {

constexpr int GROUP_ROUNDS = 4; /* of loads by a row's own lanes; a longer row gets the warp */

struct Rows {
    band x;
    int chunk_bits, lane_bits;
    partial *chunks;
    sink to;
};

template <typename Op> struct RowsJob : Op, Rows {
    using Element = typename Op::Element;

    template <int> __device__ Element load(Index, Index entry) const {
        return static_cast<const Element *>(x.csr.values)[entry];
    }
    __device__ partial take(partial a, Element element, int, Index entry) const {
        return partial_take(this->rule(), a, &element, 0, entry);
    }
    __device__ partial identity() const { return partial_identity(this->rule()); }
    __device__ partial take_entries(partial state, Index from, Index end, int lanes) const {
        return sweep_line<1, USUAL_LOADS>(*this, state, 0, from + (threadIdx.x & (lanes - 1)), end,
                                          lanes);
    }

    /* A warp's reduction of a row, which every thread is given. */
    __device__ partial long_row(Index from, Index end) const {
        const Index first = (from + (Index(1) << chunk_bits) - 1) >> chunk_bits;
        const Index last = max(first, end >> chunk_bits);
        partial state = identity();
#pragma unroll 1
        for (int tail = 0; tail < 2; tail++)
            state = take_entries(state, tail ? last << chunk_bits : from,
                                 tail ? end : min(end, first << chunk_bits), WARP);
#pragma unroll 4
        for (Index chunk = first + threadIdx.x % WARP; chunk < last; chunk += WARP)
            state = combine(*this, state, chunks[chunk]);
        state = combine_in_warp(*this, state, 1, WARP);
        return {__shfl_sync(~0U, state.value, 0), __shfl_sync(~0U, state.extra, 0)};
    }
};

__device__ inline Index thread_number() { return Index(blockIdx.x) * THREADS + threadIdx.x; }

template <typename Job> __device__ __forceinline__ void reduce_chunks(const Job &job) {
    const Index chunk = thread_number() / WARP;
    const Index from = chunk << job.chunk_bits, to = (chunk + 1) << job.chunk_bits;
    if (to > job.x.csr.entries || !band_is_one_row(&job.x, from, to)) return;
    const partial state =
        combine_in_warp(job, job.take_entries(job.identity(), from, to, WARP), 1, WARP);
    if (threadIdx.x % WARP == 0) job.chunks[chunk] = state;
}

template <typename Job> __device__ __forceinline__ void reduce_rows(const Job &job) {
    const int lanes = 1 << job.lane_bits;
    const Index row = thread_number() >> job.lane_bits;
    const Index from = csr_start(&job.x.csr, row), to = csr_start(&job.x.csr, row + 1);
    const bool leads = (threadIdx.x & (lanes - 1)) == 0 && row < job.x.csr.rows;
    const bool is_long = to - from > lanes * USUAL_LOADS * GROUP_ROUNDS;

    partial state = job.take_entries(job.identity(), from, is_long ? from : to, lanes);
    state = combine_in_warp(job, state, 1, lanes);
    for (unsigned waiting = __ballot_sync(~0U, leads && is_long); waiting; waiting &= waiting - 1) {
        const int leader = __ffs(int(waiting)) - 1;
        const partial whole =
            job.long_row(__shfl_sync(~0U, from, leader), __shfl_sync(~0U, to, leader));
        if (int(threadIdx.x % WARP) == leader) state = whole;
    }
    if (leads)
        sink_put(job.rule(), &job.to, row,
                 band_finish_row(job.rule(), &job.x, row, from, to, state));
}

} // namespace skeleton

#endif
