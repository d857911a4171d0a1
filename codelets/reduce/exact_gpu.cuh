/* Exact sums on a GPU, for nvcc and NVRTC; see exact.h. A thread holds its sum in the two doubles
 * of a partial, and hands whatever they cannot hold to its block. Blocks add their sums up in the
 * task's ticket. A sum that is the same whether rounded up or down is exact, which is the cheapest
 * test that there is. */
#ifndef CODELETS_REDUCE_EXACT_GPU_CUH
#define CODELETS_REDUCE_EXACT_GPU_CUH

#include "codelets/reduce/exact.h"
#include "codelets/reduce/reduce_partial.h"

namespace exactly {

/* Shared memory adds only 32 bits at once, so these are unsigned numbers that carry as they go. */
struct Spilled {
    unsigned words[2][EXACT_WORDS]; /* of the positive terms, and of the negative */
};

__device__ __forceinline__ Spilled &spilled() {
    __shared__ Spilled own;
    return own;
}

struct Ticket {
    unsigned blocks_done;
    unsigned long long words[EXACT_WORDS];
};
static_assert(sizeof(Ticket) <= KERNEL_TICKET_BYTES);

#define EACH_WORD(i) _Pragma("unroll 1") for (int i = threadIdx.x; i < EXACT_WORDS; i += blockDim.x)

/* By all threads of a block. */
__device__ __forceinline__ void begin() {
    EACH_WORD(i) spilled().words[0][i] = spilled().words[1][i] = 0;
    __syncthreads();
}

__device__ __forceinline__ void spill(const exact_term &term) {
    unsigned *word = spilled().words[term.is_negative] + term.first;
    unsigned long long left = term.words[0], later = term.words[1] | uint64_t(term.words[2]) << 32;
    const bool counts = term.first == EXACT_DIGITS;
    for (; left | later; word++, later >>= 32) {
        const unsigned digit = unsigned(left);
        const bool overflows =
            digit && (counts ? (*word = 1, false) : atomicAdd(word, digit) > ~digit);
        left = (left >> 32) + overflows + unsigned(later);
    }
}

/* Knuth's two-sum: `sum` takes x, and what rounding took from that is returned. */
__device__ __forceinline__ double add_to(double &sum, double x) {
    const double before = sum;
    sum = __dadd_rn(before, x);
    const double from_x = sum - before;
    return (before - (sum - from_x)) + __dadd_rn(x, -from_x);
}

/* Terms of very different sizes leave bits that go on to a `far` pair of doubles. */
struct Pairs {
    partial near, far;
};

/* If anything overflows, or x is not finite, what is left is not finite either. */
static __device__ __noinline__ Pairs take_slowly(Pairs pairs, double x, double second, double third,
                                                 double fourth, bool squares) {
#pragma unroll 1
    for (int k = 0; k < 4; k++, x = second, second = third, third = fourth) {
        if (x == 0) continue;
        const bool is_plain = !squares || square_is_plain(x);
        const double term = squares ? __dmul_rn(x, x) : x;
        double sums[] = {real_of(pairs.near.value), real_of(pairs.near.extra),
                         real_of(pairs.far.value), real_of(pairs.far.extra)},
               left = term;
#pragma unroll
        for (double &sum : sums) left = add_to(sum, left);
        const bool fits = is_plain && fabs(left) < INFINITY;
        if (left != 0 || !fits)
            spill(is_plain ? exact_term_of(fits ? left : term, 0) : exact_square_of(x));
        if (fits)
            pairs = {{bits_of(sums[0]), bits_of(sums[1])}, {bits_of(sums[2]), bits_of(sums[3])}};
    }
    return pairs;
}

static __device__ __noinline__ void spill_real(double x) { spill(exact_term_of(x, 0)); }

/* For a far pair, after a run of takes. */
__device__ __forceinline__ void spill_both(partial pair) {
    if (pair.value) spill_real(real_of(pair.value));
    if (pair.extra) spill_real(real_of(pair.extra));
}

/* Takes N terms, or with SQUARES their squares. If NARROW they have 24 bits, and mostly fit the
 * first double. */
template <bool NARROW, bool SQUARES, int N>
__device__ __forceinline__ partial take(partial state, partial &far, const double (&x)[N]) {
    if constexpr (NARROW) {
        double up = real_of(state.value), down = up;
#pragma unroll
        for (const double term : x) up = __dadd_ru(up, term), down = __dadd_rd(down, term);
        if (up - down == 0) return partial_of(bits_of(up), state.extra);
    }
    double high = real_of(state.value), up = real_of(state.extra), down = up;
    bool is_plain = true;
#pragma unroll
    for (const double term : x) {
        if (SQUARES) is_plain &= square_is_plain(term);
        const double error = add_to(high, SQUARES ? __dmul_rn(term, term) : term);
        up = __dadd_ru(up, error), down = __dadd_rd(down, error);
    }
    if (is_plain && up - down == 0) return partial_of(bits_of(high), bits_of(up));
    static_assert(N <= 4);
    const Pairs pairs = take_slowly({state, far}, x[0], N > 1 ? x[1 % N] : 0, N > 2 ? x[2 % N] : 0,
                                    N > 3 ? x[3 % N] : 0, SQUARES);
    far = pairs.far;
    return pairs.near;
}

/* Takes the terms of N elements of type T. `y` has the other factors of products. */
template <reduce_terms TERMS, typename T, int N>
__device__ __forceinline__ partial take_elements(partial state, partial &far, const T *x,
                                                 const T *y) {
    constexpr bool SQUARES = TERMS == OF_SQUARES && sizeof(T) == 8;
    constexpr rule RULE = {EXACT_SUM, type_of<T>, 0, SQUARES ? OF_ELEMENTS : TERMS, nullptr};
    double terms[N];
#pragma unroll
    for (int e = 0; e < N; e++) terms[e] = real_term(RULE, x, y, e);
    constexpr bool NARROW = sizeof(T) == 4 && TERMS <= OF_MAGNITUDES;
    return take<NARROW, SQUARES>(state, far, terms);
}

/* By all threads of one block. word_at(i) gives a word of the sum. */
template <typename Words>
__device__ __forceinline__ void put(Words word_at, bool takes_root, const sink &to) {
    __shared__ exact sum;
    auto *carry = reinterpret_cast<exact_packed *>(to.carry);
    if (!threadIdx.x) sum.low = EXACT_DIGITS, sum.high = -1;
    __syncthreads();
    EACH_WORD(i) {
        const int64_t word = sum.words[i] = word_at(i) + (to.first ? 0 : carry->words[i]);
        if (i < EXACT_DIGITS && word) atomicMin(&sum.low, i), atomicMax(&sum.high, i);
    }
    __syncthreads();
    if (to.last) {
        if (!threadIdx.x)
            real_store(exact_result(&sum, takes_root, to.narrow), to.out, 0, to.narrow);
        return;
    }
    if (!threadIdx.x) exact_carry(&sum), carry->words[EXACT_WORDS] = 0;
    __syncthreads();
    EACH_WORD(i) carry->words[i] = int32_t(sum.words[i]);
}

/* By all threads of the grid, each with its sum. */
static __device__ __noinline__ void finish(partial state, bool takes_root, const sink to) {
    const int lane = threadIdx.x % 32;
    partial far = {};
#pragma unroll 1
    for (int distance = 16; distance; distance /= 2) {
        const double other[] = {real_of(__shfl_down_sync(~0U, state.value, distance)),
                                real_of(__shfl_down_sync(~0U, state.extra, distance))};
        if (lane < distance) state = take<false, false>(state, far, other);
    }
    spill_both(far);
    const int64_t own[] = {__shfl_sync(~0U, state.value, 0), __shfl_sync(~0U, state.extra, 0)};
    if (lane < 2) spill_real(real_of(lane ? own[1] : own[0]));
    __syncthreads();

    const auto of_block = [](int i) {
        return int64_t(spilled().words[0][i]) - spilled().words[1][i];
    };
    auto *ticket = static_cast<Ticket *>(to.ticket);
    const unsigned last = gridDim.x * gridDim.y - 1;
    if (last) {
        EACH_WORD(i)
        if (const int64_t word = of_block(i)) atomicAdd(&ticket->words[i], word), __threadfence();
        __syncthreads();
        if (!__syncthreads_or(!threadIdx.x && atomicInc(&ticket->blocks_done, last) == last))
            return;
        __threadfence();
    }
    put([&](int i) { return last ? int64_t(atomicExch(&ticket->words[i], 0)) : of_block(i); },
        takes_root, to);
}

} // namespace exactly

#endif
