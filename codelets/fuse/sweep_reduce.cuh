/* The reductions of a pass's kernel, for nvcc and NVRTC. */
#ifndef CODELETS_FUSE_SWEEP_REDUCE_CUH
#define CODELETS_FUSE_SWEEP_REDUCE_CUH

#include "codelets/fuse/sweep_moves.cuh"

namespace fused {

template <method METHOD, reduce_terms TERMS, typename T, typename Word>
__device__ __forceinline__ partial take_cell(partial state, partial &far, const Cell<Word> &x,
                                             const Cell<Word> &y, int32_t flip) {
    const rule by = {METHOD, type_of<T>, flip, TERMS, nullptr};
    T xs[Cell<Word>::SIZE], ys[Cell<Word>::SIZE];
    EACH(e, Cell<Word>::SIZE) xs[e] = x.template get<T>(e), ys[e] = y.template get<T>(e);
    if constexpr (METHOD == EXACT_SUM) {
        return exactly::take_elements<TERMS, T, Cell<Word>::SIZE>(state, far, xs, ys);
    } else {
        EACH(e, Cell<Word>::SIZE)
        state = TERMS == OF_PRODUCTS ? partial_take_product(by, state, xs, ys, e)
                                     : partial_take(by, state, xs, e, 0);
        return state;
    }
}

/* Takes the thread's cells, of the line's first `width` elements. */
template <method METHOD, reduce_terms TERMS, typename T, typename Word>
__device__ __forceinline__ partial take_cells(partial state, int x_slot, int y_slot, int32_t flip,
                                              int width, const Place<Word> &at) {
    constexpr int SIZE = Cell<Word>::SIZE;
    Cursor<Word> xs = at.cursor(x_slot), ys = at.cursor(y_slot);
    partial far = {};
    const int whole = at.own_among(width / SIZE);
    in_batches<2>(whole, [&]() INLINED {
        const Cell<Word> x = xs.next(), y = TERMS == OF_PRODUCTS ? ys.next() : x;
        state = take_cell<METHOD, TERMS, T>(state, far, x, y, flip);
    });
    if (at.own_among((width + SIZE - 1) / SIZE) > whole) {
        Cell<Word> x = xs.next(), y = TERMS == OF_PRODUCTS ? ys.next() : x;
        EACH(e, SIZE) /* a repeat of the first changes no minimum */
        if (e >= width % SIZE) x.words[e] = METHOD == LEAST_KEY ? x.words[0] : 0, y.words[e] = 0;
        state = take_cell<METHOD, TERMS, T>(state, far, x, y, flip);
    }
    if (METHOD == EXACT_SUM) exactly::spill_both(far);
    return state;
}

/* As reduce_along does, with as many lanes: whole packs, and then single elements. */
template <typename T, typename Word>
__device__ __forceinline__ partial sum_in_order(int slot, bool in_packs, const Place<Word> &at) {
    constexpr int PACK = 16 / sizeof(T);
    const rule by = {REAL_SUM, type_of<T>, 0, OF_ELEMENTS, nullptr};
    const int end = in_packs ? at.width & -PACK : 0;
    partial state = partial_identity(by);
    const auto take = [&](int i) INLINED {
        const T x = at.template element<T>(slot, i);
        state = partial_take(by, state, &x, 0, 0);
    };
    __syncthreads();
    if (PACK == Cell<Word>::SIZE)
        state = take_cells<REAL_SUM, OF_ELEMENTS, T>(state, slot, slot, 0, end, at);
    else
        for (int i = at.lane * PACK; i < end; i += PACK << at.lane_bits) EACH(e, PACK) take(i + e);
    for (int i = end + at.lane; i < at.width; i += at.lanes()) take(i);
    return state;
}

/* Partials combine as in combine_in_block. */
template <method METHOD, typename T, typename Word>
__device__ __forceinline__ void reduce_rows(move move, const uint16_t *slots, const Place<Word> &at,
                                            partial *of_warps) {
    const skeleton::Operator<METHOD, T> op = {move.detail & DETAIL_TURNED ? -1 : 0};
    partial state = partial_identity(op.rule());
    if constexpr (METHOD == REAL_SUM)
        state = sum_in_order<T>(slots[1], move.detail & DETAIL_IN_PACKS, at);
    else
        state =
            take_cells<METHOD, OF_ELEMENTS, T>(state, slots[1], slots[1], op.flip, at.width, at);
    state = skeleton::combine_in_warp(op, state, 1, min(at.lanes(), WARP));
    if (at.lanes() > WARP) {
        if (at.lane % WARP == 0) of_warps[threadIdx.x / WARP] = state;
        __syncthreads();
        for (int warp = 1; warp < at.lanes() / WARP && !at.lane; warp++)
            state = skeleton::combine(op, state, of_warps[threadIdx.x / WARP + warp]);
    }
    make<1>(slots[0], at, [&]() INLINED {
        element result = {.i64 = 0};
        partial_store(op.rule(), state, &result, 0, move.detail & DETAIL_NARROW);
        return Cell<Word>::of(Word(result.i64));
    });
}

template <typename T, typename Word>
__device__ __forceinline__ partial take_total(partial total, const rule &by, const uint16_t *slots,
                                              const Place<Word> &at) {
#define RULE_ROW(METHOD, TERMS, integers, reals)                                          \
    if constexpr ((is_real<T> ? reals : integers) && SWEEP_HAS_TOTAL(METHOD, TERMS) &&    \
                  (METHOD == EXACT_SUM || METHOD == WRAPPING_SUM || METHOD == LEAST_KEY)) \
        if (by.method == METHOD && by.terms == TERMS)                                     \
            return take_cells<METHOD, TERMS, T>(total, slots[0], slots[1], by.flip, at.width, at);
    EXACT_RULES(RULE_ROW)
    BUILT_IN_RULES(RULE_ROW)
#undef RULE_ROW
    return total;
}

/* For a total that is an integer or a key. Keys are complemented, so that 0 is the identity. */
static __device__ __noinline__ void finish_in_any_order(partial state, const rule by,
                                                        const sink to) {
    auto *ticket = static_cast<exactly::Ticket *>(to.ticket);
    const bool adds = by.method == WRAPPING_SUM;
    unsigned long long word = adds ? state.value : state.value ^ INT64_MAX;
    for (int distance = WARP / 2; distance; distance /= 2) {
        const unsigned long long other = __shfl_xor_sync(~0U, word, distance);
        word = adds ? word + other : max(word, other);
    }
    if (threadIdx.x % WARP == 0) {
        adds ? atomicAdd(ticket->words, word) : atomicMax(ticket->words, word);
        __threadfence();
    }
    __syncthreads();
    if (threadIdx.x || atomicInc(&ticket->blocks_done, gridDim.x - 1) != gridDim.x - 1) return;
    __threadfence();
    word = atomicExch(ticket->words, 0);
    sink_put(by, &to, 0, partial_of(int64_t(adds ? word : word ^ INT64_MAX), 0));
}

} // namespace fused

#endif
