/* Scattering on a GPU. Each block collects in bins in shared memory.
 *
 * A small output has a bin there for every element. The blocks' bins meet in the scratch, and reach
 * the output only once every index has proved good. For a large output the indices are checked
 * first. A bin then goes to the first element that claims it, and other elements are combined
 * straight into the output. Frequent elements tend to claim first, so few atomics contend. */
#include "codelets/launch.cuh"
#include "codelets/scatter_bins.h"

#include <type_traits>

namespace {

using Atomic = unsigned long long;

constexpr int THREADS = 512, WARP = 32;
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

bool is_small(const scatter &job) {
    return bin_count(&job) <= (only_counts(&job) ? COUNTERS : WORDS);
}

__device__ int64_t thread_index() { return int64_t{blockIdx.x} * THREADS + threadIdx.x; }
__device__ int64_t thread_count() { return int64_t{gridDim.x} * THREADS; }

template <typename T>
constexpr pld_type TYPE = std::is_same_v<T, int32_t>   ? PLD_I32
                          : std::is_same_v<T, int64_t> ? PLD_I64
                          : std::is_same_v<T, float>   ? PLD_F32
                                                       : PLD_F64;

/* False where the hardware has no such sum. Its f32 one flushes subnormals to zero, which cannot
 * change the result when the term is at least 2^-100. */
template <typename T> __device__ bool add_natively(T *to, int64_t word) {
    if constexpr (std::is_same_v<T, float>) {
        if (fabs(real_of(word)) < 0x1p-100) return false;
        atomicAdd(to, static_cast<float>(real_of(word)));
    } else if constexpr (std::is_same_v<T, double>) {
        atomicAdd(to, real_of(word));
    } else if constexpr (std::is_same_v<T, int32_t>) {
        atomicAdd(reinterpret_cast<unsigned *>(to), static_cast<unsigned>(word));
    } else {
        atomicAdd(reinterpret_cast<Atomic *>(to), static_cast<Atomic>(word));
    }
    return true;
}

template <reduction OP, typename T> __device__ void combine_atomically(T *to, int64_t word) {
    if (OP == REDUCE_SUM && add_natively(to, word)) return;
    using Bits = std::conditional_t<sizeof(T) == 4, unsigned, Atomic>;
    Bits *bits = reinterpret_cast<Bits *>(to);
    for (Bits seen = *static_cast<volatile Bits *>(bits);;) {
        T value;
        Bits wanted;
        memcpy(&value, &seen, sizeof value);
        store_word(TYPE<T>, &value, 0,
                   combine_words(OP, type_is_real(TYPE<T>), word_at(TYPE<T>, &value, 0), word));
        memcpy(&wanted, &value, sizeof wanted);
        if (wanted == seen) return;
        const Bits found = atomicCAS(bits, seen, wanted);
        if (found == seen) return;
        seen = found;
    }
}

template <reduction OP, bool REAL> __device__ void combine_into_bin(int64_t *bin, int64_t word) {
    combine_atomically<OP>(reinterpret_cast<std::conditional_t<REAL, double, int64_t> *>(bin),
                           word);
}

/* Calls take(load(i)) for this thread's share of [0, count), with several loads in flight. */
template <int DEPTH, typename Load, typename Take>
__device__ void for_each(int64_t count, Load load, Take take) {
    constexpr int SPAN = DEPTH * THREADS;
    for (int64_t start = int64_t{blockIdx.x} * SPAN; start < count;
         start += thread_count() * DEPTH) {
        const int64_t first = start + threadIdx.x;
        if (start + SPAN > count) {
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

/* Lanes of a warp use different copies of few bins. A power of two. */
__device__ int copies_of(int bins, int room) {
    int copies = 1;
    while (copies < WARP && 2 * copies * bins <= room) copies *= 2;
    return copies;
}

__global__ void start(Scratch *scratch, int bins, int64_t empty) {
    if (threadIdx.x == 0) scratch->bad = NO_BAD_INDEX;
    for (int bin = threadIdx.x; bin < bins; bin += THREADS) scratch->bins[bin] = empty;
}

struct Index {
    int64_t position;
    uint64_t value;
};

/* Checks the indices, and counts those of the piece's first `bins` rows. */
template <pld_type INDEX>
__global__ void __launch_bounds__(THREADS) count(Scratch *scratch, scatter job, int bins) {
    __shared__ unsigned counters[COUNTERS];
    const int copies = copies_of(bins, COUNTERS);
    for (int i = threadIdx.x; i < bins * copies; i += THREADS) counters[i] = 0;
    __syncthreads();

    unsigned *mine = counters + threadIdx.x % copies;
    int64_t bad = NO_BAD_INDEX;
    for_each<8>(
        job.indices.rows,
        [&](int64_t i) {
            return Index{i, index_at(&job, INDEX, i)};
        },
        [&](Index index) {
            const uint64_t row = index.value - job.out.first_row;
            if (row < static_cast<uint64_t>(bins))
                atomicAdd(mine + static_cast<int>(row) * copies, 1);
            else if (index.value >= job.rows)
                bad = least_of(bad, index.position);
        });
    if (bad != NO_BAD_INDEX) atomicMin(&scratch->bad, static_cast<long long>(bad));
    __syncthreads();

    for (int bin = threadIdx.x; bin < bins; bin += THREADS) {
        int64_t total = 0;
        for (int copy = 0; copy < copies; copy++) total += counters[bin * copies + copy];
        if (total != 0) combine_into_bin<REDUCE_SUM, false>(&scratch->bins[bin], total);
    }
}

/* Calls put(row, column, word) for this thread's share of x, where the row is in the piece. Equal
 * neighbours in the share are combined first. Gives the position of its first bad index. */
template <reduction OP, typename T, typename Put>
__device__ int64_t collect(const scatter &job, Put put) {
    struct Term {
        Index index;
        int64_t column, word;
    };
    const int64_t columns = job.out.columns;
    int64_t bad = NO_BAD_INDEX, row = -1, column = 0, word = 0;
    for_each<4>(
        job.indices.rows * columns,
        [&](int64_t at) {
            const int64_t i = columns == 1 ? at : at / columns, c = at - i * columns;
            return Term{{i, index_at(&job, job.indices.type, i)}, c, x_at(&job, TYPE<T>, i, c)};
        },
        [&](const Term &term) {
            const uint64_t next = term.index.value - job.out.first_row;
            if (next >= static_cast<uint64_t>(job.out.rows)) {
                if (term.index.value >= job.rows) bad = least_of(bad, term.index.position);
            } else if (static_cast<int64_t>(next) == row && term.column == column) {
                word = combine_words(OP, type_is_real(TYPE<T>), word, term.word);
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

template <reduction OP, typename T>
__global__ void __launch_bounds__(THREADS) collect_small(Scratch *scratch, scatter job, int bins) {
    constexpr bool REAL = std::is_floating_point_v<T>;
    __shared__ int64_t words[WORDS];
    const int copies = copies_of(bins, WORDS);
    for (int i = threadIdx.x; i < bins * copies; i += THREADS) words[i] = empty_bin(OP, REAL);
    __syncthreads();

    int64_t *mine = words + threadIdx.x % copies;
    const int64_t bad = collect<OP, T>(job, [&](int64_t row, int64_t column, int64_t word) {
        combine_into_bin<OP, REAL>(mine + static_cast<int>(row * job.out.columns + column) * copies,
                                   word);
    });
    if (bad != NO_BAD_INDEX) atomicMin(&scratch->bad, static_cast<long long>(bad));
    __syncthreads();

    for (int bin = threadIdx.x; bin < bins; bin += THREADS) {
        int64_t total = words[bin * copies];
        for (int copy = 1; copy < copies; copy++)
            total = combine_words(OP, REAL, total, words[bin * copies + copy]);
        if (total != empty_bin(OP, REAL)) combine_into_bin<OP, REAL>(&scratch->bins[bin], total);
    }
}

template <reduction OP, typename T>
__global__ void __launch_bounds__(THREADS) collect_large(Scratch *scratch, scatter job, int) {
    constexpr bool REAL = std::is_floating_point_v<T>;
    __shared__ int64_t words[CLAIMS];
    __shared__ Atomic owners[CLAIMS]; /* the addresses of elements */
    if (scratch->bad != NO_BAD_INDEX) return;
    for (int bin = threadIdx.x; bin < CLAIMS; bin += THREADS) {
        words[bin] = empty_bin(OP, REAL);
        owners[bin] = NOBODY;
    }
    __syncthreads();

    T *out = static_cast<T *>(job.out.data);
    collect<OP, T>(job, [&](int64_t row, int64_t column, int64_t word) {
        T *element = out + row * job.out.row_stride + column * job.out.column_stride;
        const Atomic address = reinterpret_cast<Atomic>(element);
        const int bin = address * 0x9e3779b97f4a7c15 >> (64 - CLAIM_BITS); /* Fibonacci hashing */
        Atomic owner = *static_cast<volatile Atomic *>(&owners[bin]);
        if (owner == NOBODY) owner = atomicCAS(&owners[bin], NOBODY, address);
        if (owner == NOBODY || owner == address)
            combine_into_bin<OP, REAL>(&words[bin], word);
        else
            combine_atomically<OP>(element, word);
    });
    __syncthreads();

    for (int bin = threadIdx.x; bin < CLAIMS; bin += THREADS)
        if (owners[bin] != NOBODY)
            combine_atomically<OP>(reinterpret_cast<T *>(owners[bin]), words[bin]);
}

/* Reports a bad index, or else settles the piece's first `elements` from the scratch. */
__global__ void finish(int64_t *report, const Scratch *scratch, scatter job, int64_t elements) {
    if (scratch->bad != NO_BAD_INDEX) {
        if (thread_index() == 0) *report = report_of(&job, scratch->bad);
        return;
    }
    for (int64_t element = thread_index(); element < elements; element += thread_count())
        settle_from(&job, scratch->bins, element);
}

using Pass = void (*)(Scratch *, scatter, int);

template <reduction OP> Pass collector(pld_type type, bool small) {
    return with_type(type, [&](auto zero) -> Pass {
        using T = decltype(zero);
        return small ? collect_small<OP, T> : collect_large<OP, T>;
    });
}

Pass collector(const scatter &job, bool small) {
    switch (job.reduction) {
    case REDUCE_SUM: return collector<REDUCE_SUM>(job.out.type, small);
    case REDUCE_PRODUCT: return collector<REDUCE_PRODUCT>(job.out.type, small);
    case REDUCE_MIN: return collector<REDUCE_MIN>(job.out.type, small);
    default: return collector<REDUCE_MAX>(job.out.type, small);
    }
}

/* As many blocks as run at once, since each has its bins to clear and to merge. */
template <typename Kernel> int64_t blocks_for(Kernel kernel, int64_t work) {
    int each = 1;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, THREADS, 0);
    const int64_t useful = divide_up(work, LEAST_PER_BLOCK);
    return most_of(least_of(useful, int64_t{each} * multiprocessor_count()),
                   work / MOST_PER_BLOCK + 1);
}

} // namespace

size_t scatter_cuda_scratch(const pld_tile *, const void *) { return sizeof(Scratch); }

pld_status scatter_cuda(const pld_tile *tiles, const void *argument, void *given_stream) {
    const scatter job = scatter_of(tiles, argument);
    if (job.indices.rows == 0) return PLD_OK;
    const auto stream = static_cast<cudaStream_t>(given_stream);
    auto *scratch = static_cast<Scratch *>(tiles[SCATTER_OPERANDS + TILE_SCRATCH].data);
    auto *report = static_cast<int64_t *>(tiles[SCATTER_OPERANDS + TILE_REPORT].data);
    const bool small = is_small(job);
    const int bins = small ? static_cast<int>(bin_count(&job)) : 0;
    const auto launch = [&](Pass pass, int64_t work) {
        pass<<<blocks_for(pass, work), THREADS, 0, stream>>>(scratch, job, bins);
    };

    start<<<1, THREADS, 0, stream>>>(scratch, bins, empty_bin(job.reduction, bins_are_real(&job)));
    if (bins == 0 || only_counts(&job))
        launch(job.indices.type == PLD_I32 ? count<PLD_I32> : count<PLD_I64>, job.indices.rows);
    const int64_t elements = job.out.rows * job.out.columns;
    if (elements > 0 && !(small && only_counts(&job)))
        launch(collector(job, small), job.indices.rows * job.out.columns);
    const int64_t settled = small ? elements : 0;
    finish<<<blocks_for(finish, settled), THREADS, 0, stream>>>(report, scratch, job, settled);
    return launch_status();
}
