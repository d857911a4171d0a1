/* Combining partials on a GPU: those of a line's segments, or of another chain. */
#ifndef CODELETS_REDUCE_REDUCE_FOLD_CUH
#define CODELETS_REDUCE_REDUCE_FOLD_CUH

#include "codelets/reduce/reduce_skeleton.cuh"

namespace skeleton {

/* Its lines are runs of partials. The type of the elements matters only to the result. */
struct Fold {
    struct rule given;
    Index count, length;
    const partial *partials;
    sink to;
};

template <method METHOD_> struct FoldJob : Fold {
    static constexpr method METHOD = METHOD_;
    static constexpr bool IS_LEAN = false, IS_PACKED = true, IS_LONG = false;
    static constexpr int PACK = 1, LOADS = USUAL_LOADS;

    __device__ struct rule rule() const {
        return {METHOD, given.type, given.flip, OF_ELEMENTS, nullptr};
    }

    /* Past the first cache, since other blocks of the same launch may have written it. */
    template <int> __device__ partial load(Index line, Index i) const {
        const longlong2 words =
            __ldcg(reinterpret_cast<const longlong2 *>(partials + line * length + i));
        return partial_of(words.x, words.y);
    }
    __device__ partial take(partial a, partial b, int, Index) const { return combine(*this, a, b); }
    __device__ partial leave(partial state, Index) const { return state; }
};

struct Finish {
    unsigned *ticket; /* null: there is nothing to finish here */
    sink to;
};

/* After reduce_along has left partials that all belong to one result: the block that ends last
 * combines them, in an order that does not depend on which it is. */
template <typename Job>
__device__ __forceinline__ void fold_in_last_block(const Job &job, const Finish &finish) {
    if (!finish.ticket) return;
    const unsigned last = gridDim.x * gridDim.y - 1;
    __syncthreads();
    bool is_last = false;
    if (threadIdx.x == 0) {
        __threadfence();
        is_last = atomicInc(finish.ticket, last) == last;
        if (is_last) __threadfence();
    }
    if (!__syncthreads_or(is_last)) return;
    const FoldJob<Job::METHOD> fold = {
        {job.rule(), 1, job.count * gridDim.y, job.to.carry, finish.to}};
    partial state = partial_identity(fold.rule());
    state = sweep_line<1, fold.LOADS>(fold, state, 0, threadIdx.x, fold.length, THREADS);
    state = combine_in_block(fold, state, 1, THREADS);
    if (threadIdx.x == 0) sink_put(fold.rule(), &fold.to, 0, state);
}

/* An exact sum has finished by itself. */
template <typename Job>
__device__ __forceinline__ void finish_in_last_block(const Job &job, const Finish &finish) {
    if constexpr (Job::METHOD != EXACT_SUM) fold_in_last_block(job, finish);
}

} // namespace skeleton

#endif
