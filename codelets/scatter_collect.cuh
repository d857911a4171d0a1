/* Scattering on a GPU. Each block collects in bins in shared memory.
 *
 * A small output has a bin there for every element. The blocks' bins meet in the scratch, and reach
 * the output only once every index has proved good. For a large output the indices are checked
 * first. A bin then goes to the first element that claims it, and other elements are combined
 * straight into the output. Frequent elements tend to claim first, so few atomics contend.
 *
 * For nvcc and NVRTC. An Op has TYPE and BIN, as which elements and bins are stored; IS_SUM; DEPTH,
 * the terms that a thread has in flight; and
 * combine(word, word). */
#ifndef CODELETS_SCATTER_COLLECT_CUH
#define CODELETS_SCATTER_COLLECT_CUH

#include "codelets/scatter_bins.h"

namespace collecting {

using Atomic = unsigned long long;

constexpr int THREADS = 512, WARP = 32;
constexpr int USERS_BLOCKS = 2; /* on a multiprocessor, with a reducer of the user's */
constexpr int WORDS = 4096, COUNTERS = 2 * WORDS; /* what a block's shared memory holds */
constexpr int CLAIM_BITS = 11, CLAIMS = 1 << CLAIM_BITS;
static_assert(2 * CLAIMS <= WORDS);
constexpr Atomic NOBODY = 0;
constexpr int64_t LEAST_PER_BLOCK = 8 * THREADS;
constexpr int64_t MOST_PER_BLOCK = int64_t{1} << 31; /* so that no counter wraps */

struct Scratch {
    long long bad; /* the position of the first bad index */
    int64_t bins[COUNTERS];
};

__device__ inline int64_t thread_index() { return int64_t{blockIdx.x} * THREADS + threadIdx.x; }
__device__ inline int64_t thread_count() { return int64_t{gridDim.x} * THREADS; }

template <pld_type TYPE> struct Stored { using Bits = Atomic; };
template <> struct Stored<PLD_I32> { using Bits = unsigned; };
template <> struct Stored<PLD_F32> : Stored<PLD_I32> {};

/* False where the hardware has no such sum. Its f32 one flushes subnormals to zero, which cannot
 * change the result when the term is at least 2^-100. */
template <pld_type TYPE> __device__ bool add_natively(void *to, int64_t word) {
    using Bits = typename Stored<TYPE>::Bits;
    if constexpr (TYPE == PLD_F32) {
        if (fabs(real_of(word)) < 0x1p-100) return false;
        atomicAdd(static_cast<float *>(to), static_cast<float>(real_of(word)));
    } else if constexpr (TYPE == PLD_F64) {
        atomicAdd(static_cast<double *>(to), real_of(word));
    } else {
        atomicAdd(static_cast<Bits *>(to), static_cast<Bits>(word));
    }
    return true;
}

template <typename Op, pld_type TYPE> __device__ void combine_atomically(void *to, int64_t word) {
    if (Op::IS_SUM && add_natively<TYPE>(to, word)) return;
    using Bits = typename Stored<TYPE>::Bits;
    Bits *bits = static_cast<Bits *>(to);
    for (Bits seen = *static_cast<volatile Bits *>(bits);;) {
        element value;
        Bits wanted;
        memcpy(&value, &seen, sizeof seen);
        set_word_at(TYPE, &value, 0, Op::combine(word_at(TYPE, &value, 0), word));
        memcpy(&wanted, &value, sizeof wanted);
        if (wanted == seen) return;
        const Bits found = atomicCAS(bits, seen, wanted);
        if (found == seen) return;
        seen = found;
    }
}

template <typename Op> __device__ void combine_into_bin(int64_t *bin, int64_t word) {
    combine_atomically<Op, Op::BIN>(bin, word);
}

/* Calls take(load(i)) for this thread's share of [0, count), with several loads in flight. */
template <int DEPTH, typename Load, typename Take>
__device__ void for_each(int64_t count, Load load, Take take) {
    constexpr int SPAN = DEPTH * THREADS;
    for (int64_t start = int64_t{blockIdx.x} * SPAN; start < count;
         start += thread_count() * DEPTH) {
        const int64_t first = start + threadIdx.x;
        if (start + SPAN > count) {
#pragma unroll 1
            for (int64_t i = first; i < count; i += THREADS) take(load(i));
            return;
        }
        decltype(load(first)) loaded[DEPTH];
#pragma unroll
        for (int k = 0; k < DEPTH; k++) loaded[k] = load(first + k * THREADS);
#pragma unroll
        for (int k = 0; k < DEPTH; k++) take(loaded[k]);
    }
}

/* Lanes of a warp use different copies of few bins. So do warps, where a bin is combined by a
 * loop that each collision repeats. A power of two. */
__device__ inline int copies_of(int bins, int room, int most) {
    int copies = 1;
    while (copies < most && 2 * copies * bins <= room) copies *= 2;
    return copies;
}

struct Index {
    int64_t position;
    uint64_t value;
};

/* Calls put(row, column, word) for this thread's share of x, where the row is in the piece. Equal
 * neighbours in the share are combined first. Gives the position of its first bad index. */
template <typename Op, typename Put> __device__ int64_t collect(const scatter &job, Put put) {
    struct Term {
        Index index;
        int64_t column, word;
    };
    const int64_t columns = job.out.columns;
    int64_t bad = NO_BAD_INDEX, row = -1, column = 0, word = 0;
    for_each<Op::DEPTH>(
        job.indices.rows * columns,
        [&](int64_t at) {
            const int64_t i = columns == 1 ? at : at / columns, c = at - i * columns;
            return Term{{i, index_at(&job, job.indices.type, i)}, c, x_at(&job, Op::TYPE, i, c)};
        },
        [&](const Term &term) {
            const uint64_t next = term.index.value - job.out.first_row;
            if (next >= static_cast<uint64_t>(job.out.rows)) {
                if (term.index.value >= job.rows) bad = least_of(bad, term.index.position);
            } else if (static_cast<int64_t>(next) == row && term.column == column) {
                word = Op::combine(word, term.word);
            } else {
                if (row >= 0) put(row, column, word);
                row = static_cast<int64_t>(next);
                column = term.column;
                word = term.word;
            }
        });
    if (row >= 0) put(row, column, word);
    return bad;
}

template <typename Op>
__device__ __forceinline__ void collect_small(Scratch *scratch, const scatter &job, int bins) {
    __shared__ int64_t words[WORDS];
    const int copies = copies_of(bins, WORDS, Op::IS_SUM ? WARP : THREADS / 2);
#pragma unroll 1
    for (int i = threadIdx.x; i < bins * copies; i += THREADS) words[i] = job.empty;
    __syncthreads();

    int64_t *mine = words + threadIdx.x % copies;
    const int64_t bad = collect<Op>(job, [&](int64_t row, int64_t column, int64_t word) {
        combine_into_bin<Op>(mine + static_cast<int>(row * job.out.columns + column) * copies,
                             word);
    });
    if (bad != NO_BAD_INDEX) atomicMin(&scratch->bad, static_cast<long long>(bad));
    __syncthreads();

#pragma unroll 1
    for (int bin = threadIdx.x; bin < bins; bin += THREADS) {
        int64_t total = words[bin * copies];
#pragma unroll 2
        for (int copy = 1; copy < copies; copy++)
            total = Op::combine(total, words[bin * copies + copy]);
        if (total != job.empty) combine_into_bin<Op>(&scratch->bins[bin], total);
    }
}

template <typename Op>
__device__ __forceinline__ void collect_large(Scratch *scratch, const scatter &job) {
    __shared__ int64_t words[CLAIMS];
    __shared__ Atomic owners[CLAIMS]; /* the addresses of elements */
    if (scratch->bad != NO_BAD_INDEX) return;
#pragma unroll 1
    for (int bin = threadIdx.x; bin < CLAIMS; bin += THREADS) {
        words[bin] = job.empty;
        owners[bin] = NOBODY;
    }
    __syncthreads();

    auto *out = static_cast<typename Stored<Op::TYPE>::Bits *>(job.out.data);
    collect<Op>(job, [&](int64_t row, int64_t column, int64_t word) {
        void *element = out + row * job.out.row_stride + column * job.out.column_stride;
        const Atomic address = reinterpret_cast<Atomic>(element);
        const int bin = address * 0x9e3779b97f4a7c15 >> (64 - CLAIM_BITS); /* Fibonacci hashing */
        Atomic owner = *static_cast<volatile Atomic *>(&owners[bin]);
        if (owner == NOBODY) owner = atomicCAS(&owners[bin], NOBODY, address);
        if (owner == NOBODY || owner == address)
            combine_into_bin<Op>(&words[bin], word);
        else
            combine_atomically<Op, Op::TYPE>(element, word);
    });
    __syncthreads();

#pragma unroll 1
    for (int bin = threadIdx.x; bin < CLAIMS; bin += THREADS)
        if (owners[bin] != NOBODY)
            combine_atomically<Op, Op::TYPE>(reinterpret_cast<void *>(owners[bin]), words[bin]);
}

} // namespace collecting

#endif
