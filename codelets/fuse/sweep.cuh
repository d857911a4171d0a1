/* The kernel of a pass, which interprets its moves. Each move goes through several cells, so
 * reading it costs little beside memory. nvcc compiles it once for all passes of built-in steps,
 * which therefore need not wait for a compiler. NVRTC compiles it for one pass; see pass_jit.c.
 *
 * A Repertoire has:
 *   FORMULAS                       a bit for each that is left to interpret
 *   HAS_ROWS, HAS_TOTAL
 *   call(all, move, slots, place)
 *   do_run(all, word, place)       does any run of moves that begins there; returns the next word
 *   STREAMED_CELLS                 of a thread in a patch that is streamed; or 0
 *   stream(all, place, total, far) does all of such a patch
 */
#ifndef CODELETS_FUSE_SWEEP_CUH
#define CODELETS_FUSE_SWEEP_CUH

#include "codelets/fuse/sweep_reduce.cuh"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define READ_IN_PLACE
#else
#define READ_IN_PLACE __grid_constant__
#endif

/* Without rows, shared memory limits the blocks, and leaves registers to spare. */
#define SWEEP_KERNEL(Repertoire)                                                  \
    __global__ void __launch_bounds__(Repertoire::HAS_ROWS ? SWEEP_MOST_THREADS   \
                                                           : SWEEP_USUAL_THREADS, \
                                      Repertoire::HAS_ROWS ? 4 : 6)

namespace fused {

template <typename Op, typename Word>
__device__ __forceinline__ void do_formula(move move, const uint16_t *slots,
                                           const Place<Word> &at) {
    as_type<Word>(move.type, [&](auto zero) INLINED {
        if constexpr (Op::template takes<decltype(zero)>)
            apply<Op, decltype(zero)>(move, slots, at);
    });
}

static_assert(ELEMENTWISE_COUNT <= 32);

template <typename Repertoire, typename Word>
__device__ __forceinline__ void do_move(const sweep &all, move move, const uint16_t *slots,
                                        const Place<Word> &at, partial &total) {
    __shared__ partial of_warps[SWEEP_MOST_THREADS / WARP];
    switch (move.kind) {
    case MOVE_LOAD: return load(all, move, *slots, at);
    case MOVE_AWAIT: return await_copies();
    case MOVE_STORE: return store(all, move.detail, *slots, at);
    case MOVE_CALL: return Repertoire::call(all, move, slots, at);
    case MOVE_CONVERT:
        return as_type<Word>(move.type, [&](auto from) INLINED {
            as_type<Word>(move.detail, [&](auto to) INLINED {
                map_cells(slots, at, [](auto x) INLINED {
                    return converted<decltype(to), decltype(from)>(x);
                });
            });
        });
    case MOVE_TRUTH:
        return as_type<Word>(move.type, [&](auto zero) INLINED {
            map_cells(slots, at, [](auto x) INLINED { return truths_of<decltype(zero)>(x); });
        });
    case MOVE_ROWS:
        if constexpr (Repertoire::HAS_ROWS)
            as_type<Word>(move.type, [&](auto zero) INLINED {
                using T = decltype(zero);
                if (move.detail & DETAIL_LEAST)
                    reduce_rows<LEAST_KEY, T>(move, slots, at, of_warps);
                else
                    reduce_rows<is_real<T> ? REAL_SUM : WRAPPING_SUM, T>(move, slots, at, of_warps);
            });
        return;
    case MOVE_TOTAL:
        if constexpr (Repertoire::HAS_TOTAL)
            as_type<Word>(move.type, [&](auto zero) INLINED {
                total = take_total<decltype(zero)>(total, all.rule, slots, at);
            });
        return;
#define FORMULA(name, ...)                                            \
    case MOVE_FORMULA + int{ELEMENTWISE_##name}:                      \
        if constexpr (Repertoire::FORMULAS >> ELEMENTWISE_##name & 1) \
            do_formula<op_##name>(move, slots, at);                   \
        return;
#include "codelets/map/elementwise.def"
    default: __builtin_unreachable();
    }
}

template <typename Word>
__device__ __forceinline__ Place<Word> place_in(const sweep &all, unsigned patch) {
    constexpr int SIZE = Cell<Word>::SIZE;
    const int lanes = 1 << all.lane_bits, span = all.cells * SIZE * lanes;
    const unsigned down = all.across == 1 ? patch : all.lines == 1 ? 0 : patch / all.across;
    Place<Word> at = {Index(down) * (blockDim.x >> all.lane_bits) + (threadIdx.x >> all.lane_bits),
                      Index(patch - down * all.across) * span,
                      0,
                      all.lane_bits,
                      int(threadIdx.x) & (lanes - 1),
                      0};
    if (at.line < all.lines) at.width = int(min(all.width - at.first, Index{span}));
    at.cells = at.own_among((at.width + SIZE - 1) / SIZE);
    return at;
}

/* A block of a pass with a total takes many patches. The first leaves the uniform values in shared
 * memory, and later whole ones can go from memory through registers alone. This does those, and
 * returns the last that the block has done. */
template <typename Repertoire, typename Word>
__device__ __forceinline__ unsigned stream_patches(const sweep &all, unsigned patch, Place<Word> at,
                                                   partial &total) {
    constexpr int SPAN = Repertoire::STREAMED_CELLS * Cell<Word>::SIZE * SWEEP_USUAL_THREADS;
    const unsigned whole = unsigned(all.width / SPAN);
    partial far = {};
#pragma unroll 1
    while (patch + gridDim.x < whole) {
        patch += gridDim.x;
        at.first = Index{patch} * SPAN;
        Repertoire::stream(all, at, total, far);
    }
    exactly::spill_both(far);
    return patch;
}

template <typename Repertoire, typename Word>
__device__ __forceinline__ void run_sweep(const sweep &all) {
    const bool has_total = Repertoire::HAS_TOTAL && all.to.ticket;
    const bool is_exact = has_total && all.rule.method == EXACT_SUM;
    partial total = {};
    if (has_total && all.rule.method == LEAST_KEY)
        total = partial_identity({LEAST_KEY, all.rule.type, 0, OF_ELEMENTS, nullptr});
    if (is_exact) exactly::begin();
    for (unsigned patch = blockIdx.x; patch < all.patches; patch += gridDim.x) {
        const Place<Word> at = place_in<Word>(all, patch);
        if (patch != blockIdx.x) __syncthreads();
#pragma unroll 1
        for (int i = 0; i < all.word_count;) {
            i = Repertoire::do_run(all, i, at);
            if (i == all.word_count) break;
            const uint16_t head[] = {all.words[i], all.words[i + 1]};
            move move;
            memcpy(&move, head, sizeof move);
            const uint16_t *slots = &all.words[i + MOVE_WORDS];
            i += move.length;
            do_move<Repertoire>(all, move, slots, at, total);
        }
        if constexpr (Repertoire::STREAMED_CELLS > 0)
            patch = stream_patches<Repertoire>(all, patch, at, total);
    }
    if (is_exact)
        exactly::finish(total, all.rule.terms == OF_SQUARES, all.to);
    else if (has_total)
        finish_in_any_order(total, all.rule, all.to);
}

} // namespace fused

#endif
