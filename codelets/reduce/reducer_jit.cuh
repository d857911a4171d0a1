/* For NVRTC: the kernels of a reduction with a user's function or reducer. Before it come Op, any
 * Function, and the constants of reducer_jit.c. */
#include "codelets/reduce/reduce_fold.cuh"

using namespace skeleton;

#if HAS_FUNCTION

struct ValuesJob : Op {
    static constexpr int PACK = VALUES_PACK, LOADS = VALUES_LOADS;
    static constexpr bool IS_PACKED = true; /* a Function loads packs from any strides */
    static constexpr bool IS_LONG = VALUES_ARE_LONG;
    const Function &f;
    Index count, length;
    sink to;

    template <int N> __forceinline__ Function::Inputs<N> load(Index line, Index i) const {
        return IS_ALONG ? f.load<N>(line, i) : f.load<N>(i, line);
    }
    template <int N>
    __forceinline__ partial take(partial a, const Function::Inputs<N> &inputs, int e, Index) const {
        const Element value = f.apply(inputs, e);
        return partial_take(rule(), a, &value, 0, 0);
    }
    template <int N>
    __forceinline__ partial take_exactly(partial a, partial &far,
                                         const Function::Inputs<N> &inputs) const {
        Element values[N];
#pragma unroll
        for (int e = 0; e < N; e++) values[e] = f.apply(inputs, e);
        return exactly::take_elements<OF_ELEMENTS, Element, N>(a, far, values, values);
    }
};

/* Told how many blocks suffice, the compiler spends registers on keeping the loads in flight. */
constexpr int BLOCKS = VALUES_LOADS > 1 ? 4 : 2;

extern "C" __global__ __launch_bounds__(THREADS, BLOCKS) void map_reduce(Function f, Index count,
                                                                         Index length, sink to,
                                                                         Grid grid, Finish finish) {
    /* Knowing this, the compiler keeps such operands in registers: one side of all pairs. */
#pragma unroll
    for (int k = 0; REPEATED >> k; k++)
        if (REPEATED >> k & 1) f.all[k].line_stride = 0;
    const ValuesJob job = {{FLIP}, f, count, length, to};
#if IS_ALONG
    reduce_along(job, grid);
    if (IS_WHOLE) finish_in_last_block(job, finish);
#else
    reduce_across<false>(job, grid); /* unrolled, it would take half as long again to compile */
#endif
}

#else

extern "C" __global__ __launch_bounds__(THREADS) void fold(Fold job, Grid grid) {
    reduce_along(FoldJob<USERS>{job}, grid);
}

#endif
