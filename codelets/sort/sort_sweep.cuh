/* One pass of the GPU's radix sort: a stable partition by one byte of the key, which reads and
 * writes each element once (Adinets and Merrill's Onesweep, 2022).
 *
 * A block takes the next chunk of the input and orders it by digit in shared memory. To learn where
 * each digit's keys go, it adds up the counts that the blocks before it have published. */
#ifndef CODELETS_SORT_SORT_SWEEP_CUH
#define CODELETS_SORT_SORT_SWEEP_CUH

#include "codelets/sort/sort_key.h"

#include <type_traits>

namespace radix {

constexpr int DIGITS = 256, WARP = 32;
constexpr unsigned ALL_LANES = ~0U;

using Count = unsigned long long;
struct NoValue {};

struct Order {
    enum type_class kind;
    bool descending;

    __device__ uint32_t key(uint32_t bits) const { return sort_key_32(bits, kind, descending); }
    __device__ uint64_t key(uint64_t bits) const { return sort_key_64(bits, kind, descending); }
    __device__ uint32_t bits(uint32_t key) const { return sort_bits_32(key, kind, descending); }
    __device__ uint64_t bits(uint64_t key) const { return sort_bits_64(key, kind, descending); }
};

/* Zero at first. */
struct alignas(256) Tallies {
    Count totals[sizeof(uint64_t)][DIGITS]; /* how often each digit occurs in each byte */
    unsigned varying_bytes;                 /* a bit for each in which keys differ */
    unsigned next_chunks[sizeof(uint64_t)]; /* of each pass */
};

/* There is a launch for each byte, but only the bytes in which keys differ need a pass, and one
 * more if the keys would else end in the spare memory. The first pass turns the elements into sort
 * keys, and the last turns them back. */
template <typename Key, typename Value> struct Pass {
    Key *to;
    const Key *from;
    Value *values_to;
    const Value *values_from;
    int64_t count;
    Tallies *tallies;
    Count *notices; /* [chunk][digit] */
    int number;
    Order order;
};

__device__ inline unsigned digit_of(uint32_t key, int byte) {
    return __byte_perm(key, 0, 0x4440 + byte);
}

__device__ inline unsigned digit_of(uint64_t key, int byte) {
    return __byte_perm(uint32_t(key), uint32_t(key >> 32), byte) % DIGITS;
}

/* A notice is a count under a stamp. Stamps rise from pass to pass, so one clearing serves all. */
constexpr int STAMP_SHIFT = 56;
__device__ inline Count stamp_of(int pass, bool counts_all_before) {
    return Count(2 * pass + 1 + counts_all_before) << STAMP_SHIFT;
}

/* The sum of a digit's counts in the chunks before this one. The first chunk's notice always counts
 * all before it. */
__device__ inline Count look_back(const volatile Count *notice, int pass) {
    Count sum = 0, seen;
    do {
        notice -= DIGITS;
        do seen = *notice;
        while (seen < stamp_of(pass, false));
        sum += seen;
    } while (seen < stamp_of(pass, true));
    return sum % (Count{1} << STAMP_SHIFT);
}

/* The lanes of the warp that have this digit. MATCH.ANY takes a step for each distinct one. */
__device__ inline unsigned lanes_with(unsigned digit) {
    unsigned lanes = ALL_LANES;
#pragma unroll
    for (unsigned bit = 1; bit < DIGITS; bit *= 2) {
        unsigned alike; /* in C, the compiler adds a selection for each bit */
        asm volatile("{ .reg .pred clear;\n"
                     "  setp.eq.u32 clear, %1, 0;\n"
                     "  vote.sync.ballot.b32 %0, !clear, -1;\n"
                     "  @clear not.b32 %0, %0; }"
                     : "=r"(alike)
                     : "r"(digit & bit));
        lanes &= alike;
    }
    return lanes;
}

/* The sum of `value` over the threads before this one, among the first DIGITS. All threads call. */
template <typename T> __device__ T sum_before(T value, T *warp_sums) {
    const unsigned lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    T sum = value;
    if (threadIdx.x < DIGITS) {
#pragma unroll
        for (unsigned distance = 1; distance < WARP; distance *= 2) {
            const T other = __shfl_up_sync(ALL_LANES, sum, distance);
            if (lane >= distance) sum += other;
        }
        if (lane == WARP - 1) warp_sums[warp] = sum;
    }
    __syncthreads();
#pragma unroll
    for (unsigned other = 0; other < DIGITS / WARP - 1; other++)
        if (other < warp) sum += warp_sums[other];
    return sum - value;
}

/* A block has THREADS threads with ITEMS keys each, and BLOCKS of them share a multiprocessor. */
template <typename Key_, typename Value_, int THREADS_, int ITEMS_, int BLOCKS_> struct Sweep {
    using Key = Key_;
    using Value = Value_;
    static constexpr int THREADS = THREADS_, ITEMS = ITEMS_, BLOCKS = BLOCKS_;
    static constexpr int CHUNK = THREADS * ITEMS, WARPS = THREADS / WARP;
    static constexpr bool HAS_VALUES = !std::is_same_v<Value, NoValue>;

    struct Shared {
        union {
            Key keys[CHUNK];
            Value values[CHUNK];
        };
        unsigned cursors[WARPS][DIGITS];
        Count shifts[DIGITS]; /* from a place in the chunk to the place in the output */
        Count total_sums[DIGITS / WARP];
        unsigned warp_sums[DIGITS / WARP], chunk;
        int byte, passes;
    };

    /* Each warp has a stretch of the chunk, so the input's order is by warp, item and lane. */
    template <bool IS_FULL, typename T>
    static __device__ void load(T (&items)[ITEMS], const T *from, int length) {
        const int first = threadIdx.x / WARP * WARP * ITEMS + threadIdx.x % WARP;
#pragma unroll
        for (int i = 0; i < ITEMS; i++)
            if (IS_FULL || first + i * WARP < length) items[i] = from[first + i * WARP];
    }

    /* Moves a key to its place in the chunk, and returns that. */
    static __device__ unsigned place(Shared &shared, Key key, int byte) {
        const unsigned digit = digit_of(key, byte), lane = threadIdx.x % WARP;
        const unsigned alike = lanes_with(digit);
        unsigned *cursor = &shared.cursors[threadIdx.x / WARP][digit];
        const unsigned at = *cursor + __popc(alike & ((1U << lane) - 1));
        __syncwarp();
        if (alike >> lane == 1) *cursor = at + 1;
        __syncwarp();
        shared.keys[at] = key;
        return at;
    }

    template <bool IS_FULL, bool IS_LAST>
    static __device__ void store_keys(unsigned (&digits)[ITEMS], const Shared &shared,
                                      const Pass<Key, Value> &pass, int length) {
        Key *to = pass.to + threadIdx.x;
        const int byte = shared.byte;
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            const Key key = shared.keys[threadIdx.x + i * THREADS];
            digits[i] = digit_of(key, byte);
            if (IS_FULL || threadIdx.x + i * THREADS < length)
                (to + int64_t(shared.shifts[digits[i]]))[i * THREADS] =
                    IS_LAST ? pass.order.bits(key) : key;
        }
    }

    template <bool IS_FULL>
    static __device__ void sweep(Shared &shared, const Pass<Key, Value> &pass, unsigned chunk) {
        const int64_t first = int64_t{chunk} * CHUNK;
        const int length = IS_FULL ? CHUNK : int(pass.count - first);
        const unsigned thread = threadIdx.x;

        /* The last chunk is filled up with the largest key, which stays at its end. */
        Key keys[ITEMS];
#pragma unroll
        for (Key &key : keys) key = pass.number ? ~Key{0} : pass.order.bits(~Key{0});
        load<IS_FULL>(keys, pass.from + first, length);
        if (pass.number == 0) {
#pragma unroll
            for (Key &key : keys) key = pass.order.key(key);
        }
        int byte = shared.byte;
#pragma unroll
        for (Key key : keys) atomicAdd(&shared.cursors[thread / WARP][digit_of(key, byte)], 1);
        __syncthreads();

        /* Thread d looks after digit d. */
        volatile Count *notice = pass.notices + int64_t{chunk} * DIGITS + thread;
        unsigned count = 0;
        if (thread < DIGITS) {
#pragma unroll
            for (int warp = 0; warp < WARPS; warp++) count += shared.cursors[warp][thread];
            if (chunk) *notice = stamp_of(pass.number, false) + count;
        }
        Count before = 0;
        if (chunk == 0) {
            const Count total = thread < DIGITS ? pass.tallies->totals[byte][thread] : 0;
            before = sum_before(total, shared.total_sums);
            if (thread < DIGITS) *notice = stamp_of(pass.number, true) + before + count;
        }
        const unsigned start = sum_before(count, shared.warp_sums);
        if (thread < DIGITS) {
            unsigned at = start;
#pragma unroll
            for (int warp = 0; warp < WARPS; warp++) {
                const unsigned in_warp = shared.cursors[warp][thread];
                shared.cursors[warp][thread] = at;
                at += in_warp;
            }
        }
        __syncthreads();

        byte = shared.byte; /* or the compiler keeps each key's cursor, and runs out of registers */
        unsigned places[ITEMS];
#pragma unroll
        for (int i = 0; i < ITEMS; i++) places[i] = place(shared, keys[i], byte);
        Value values[ITEMS] = {};
        if constexpr (HAS_VALUES) load<IS_FULL>(values, pass.values_from + first, length);

        if (thread < DIGITS) {
            if (chunk) {
                before = look_back(notice, pass.number);
                *notice = stamp_of(pass.number, true) + before + count;
            }
            shared.shifts[thread] = before - start;
        }
        __syncthreads();

        unsigned digits[ITEMS];
        if (pass.number == shared.passes - 1)
            store_keys<IS_FULL, true>(digits, shared, pass, length);
        else
            store_keys<IS_FULL, false>(digits, shared, pass, length);
        if constexpr (HAS_VALUES) {
            __syncthreads();
#pragma unroll
            for (int i = 0; i < ITEMS; i++) shared.values[places[i]] = values[i];
            __syncthreads();
            Value *to = pass.values_to + thread;
#pragma unroll
            for (int i = 0; i < ITEMS; i++)
                if (IS_FULL || thread + i * THREADS < length)
                    (to + int64_t(shared.shifts[digits[i]]))[i * THREADS] =
                        shared.values[thread + i * THREADS];
        }
    }
};

/* Chunks are dealt as blocks start, so a block waits only for blocks that are running. */
template <typename S>
__global__
__launch_bounds__(S::THREADS,
                  S::BLOCKS) void sweep(const Pass<typename S::Key, typename S::Value> pass) {
    extern __shared__ Count memory[];
    auto &shared = *reinterpret_cast<typename S::Shared *>(memory);
    if (threadIdx.x == 0) {
        unsigned bytes = pass.tallies->varying_bytes;
        shared.chunk = atomicAdd(&pass.tallies->next_chunks[pass.number], 1);
        if (__popc(bytes) % 2) bytes |= bytes + 1;
        shared.passes = __popc(bytes);
        for (int earlier = 0; earlier < pass.number; earlier++) bytes &= bytes - 1;
        shared.byte = __ffs(bytes) - 1;
    }
    for (int digit = threadIdx.x % WARP; digit < DIGITS; digit += WARP)
        shared.cursors[threadIdx.x / WARP][digit] = 0;
    __syncthreads();
    if (pass.number >= shared.passes) return;
    const unsigned chunk = shared.chunk;
    if ((chunk + int64_t{1}) * S::CHUNK <= pass.count)
        S::template sweep<true>(shared, pass, chunk);
    else
        S::template sweep<false>(shared, pass, chunk);
}

constexpr int COUNT_THREADS = 512, COUNT_ITEMS = 8;

/* Fills in the tallies of digits and bytes. A block must have fewer than 2^32 keys. Lanes count in
 * several copies, since the digits of one byte are often alike. */
template <typename Key>
__global__ __launch_bounds__(COUNT_THREADS) void count_digits(Tallies *tallies, const Key *keys,
                                                              int64_t count, Order order) {
    constexpr int BYTES = sizeof(Key), COPIES = 32 / BYTES, STEP = COUNT_THREADS * COUNT_ITEMS;
    __shared__ unsigned counts[BYTES * DIGITS][COPIES];
    for (int i = threadIdx.x; i < BYTES * DIGITS * COPIES; i += COUNT_THREADS)
        counts[i / COPIES][i % COPIES] = 0;
    __syncthreads();
    const auto add = [&](Key bits) {
        const Key key = order.key(bits);
#pragma unroll
        for (int byte = 0; byte < BYTES; byte++)
            atomicAdd(&counts[byte * DIGITS + digit_of(key, byte)][threadIdx.x % COPIES], 1);
    };
    int64_t at = int64_t{blockIdx.x} * STEP;
    for (; at + STEP <= count; at += int64_t{gridDim.x} * STEP) {
        Key items[COUNT_ITEMS];
#pragma unroll
        for (int i = 0; i < COUNT_ITEMS; i++) items[i] = keys[at + threadIdx.x + i * COUNT_THREADS];
#pragma unroll
        for (Key bits : items) add(bits);
    }
    for (at += threadIdx.x; at < count; at += COUNT_THREADS) add(keys[at]);
    __syncthreads();

    const Key first = order.key(*keys);
    for (int i = threadIdx.x; i < BYTES * DIGITS; i += COUNT_THREADS) {
        unsigned sum = 0;
        for (unsigned copy : counts[i]) sum += copy;
        const int byte = i / DIGITS, digit = i % DIGITS;
        if (sum) atomicAdd(&tallies->totals[byte][digit], sum);
        const bool varies = __any_sync(ALL_LANES, sum && digit != int(digit_of(first, byte)));
        if (varies && digit % WARP == 0) atomicOr(&tallies->varying_bytes, 1U << byte);
    }
}

} // namespace radix

#endif
