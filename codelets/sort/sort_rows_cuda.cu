/* On a GPU, a block sorts some rows by Batcher's bitonic network. A thread holds eight keys, so
 * that most steps stay in its registers or its warp. */
#include "codelets/common/launch.cuh"
#include "codelets/sort/sort_rows.h"

namespace {

constexpr int WARP = 32, THREADS = 256, HELD_BITS = 3, HELD = 1 << HELD_BITS;
constexpr int MOST_THREADS = SORT_ROWS_LONGEST / HELD;

template <typename Key> __device__ Key encoded(Key bits, enum type_class kind, bool descending) {
    if constexpr (sizeof(Key) == 4)
        return sort_key_32(bits, kind, descending);
    else
        return sort_key_64(bits, kind, descending);
}

/* Positions break ties, which makes the sort stable. */
template <typename Key, bool POSITIONS> struct Item {
    Key key;
    unsigned position;

    __device__ bool operator<(const Item &other) const {
        return key < other.key || (POSITIONS && key == other.key && position < other.position);
    }
    __device__ Item of_lane(int mask) const {
        return {__shfl_xor_sync(~0U, key, mask),
                POSITIONS ? __shfl_xor_sync(~0U, position, mask) : 0};
    }
};

/* A block's items in shared memory. A gap after each thread's spares bank conflicts. */
template <typename Key, bool POSITIONS> struct Shelf {
    static constexpr int BYTES_EACH = (HELD + 1) * (sizeof(Key) + POSITIONS * sizeof(uint16_t));

    static __device__ Key *keys() {
        extern __shared__ uint64_t memory[];
        return reinterpret_cast<Key *>(memory);
    }
    static __device__ uint16_t *positions() {
        return reinterpret_cast<uint16_t *>(keys() + (HELD + 1) * blockDim.x);
    }
    static __device__ void put(unsigned i, Item<Key, POSITIONS> item) {
        keys()[i + i / HELD] = item.key;
        if (POSITIONS) positions()[i + i / HELD] = uint16_t(item.position);
    }
    static __device__ Item<Key, POSITIONS> get(unsigned i) {
        return {keys()[i + i / HELD], POSITIONS ? positions()[i + i / HELD] : 0U};
    }
};

/* Orders each pair of a thread's items whose numbers differ by the mask. */
template <int MASK, typename Item> __device__ __forceinline__ void order_own(Item (&own)[HELD]) {
#pragma unroll
    for (int i = 0; i < HELD; i++) {
        if ((i ^ MASK) < i) continue;
        const Item a = own[i], b = own[i ^ MASK];
        const bool swaps = b < a;
        own[i] = swaps ? b : a, own[i ^ MASK] = swaps ? a : b;
    }
}

/* The same with the thread whose number differs by the mask. FLIP is 0, or reverses its items. */
template <int FLIP, typename Key, bool POSITIONS>
__device__ __forceinline__ void order_with(Item<Key, POSITIONS> (&own)[HELD], unsigned mask) {
    using Shared = Shelf<Key, POSITIONS>;
    const unsigned other = threadIdx.x ^ mask;
    Item<Key, POSITIONS> theirs[HELD];
    if (mask < WARP) {
#pragma unroll
        for (int i = 0; i < HELD; i++) theirs[i] = own[i ^ FLIP].of_lane(int(mask));
    } else {
        __syncthreads();
#pragma unroll
        for (int i = 0; i < HELD; i++) Shared::put(threadIdx.x * HELD + i, own[i]);
        __syncthreads();
#pragma unroll
        for (int i = 0; i < HELD; i++) theirs[i] = Shared::get(other * HELD + (i ^ FLIP));
    }
#pragma unroll
    for (int i = 0; i < HELD; i++)
        if ((theirs[i] < own[i]) == (threadIdx.x < other)) own[i] = theirs[i];
}

struct Sorting {
    rows out, in;
    int length_bits, row_bits; /* of a row filled up to a power of two, and of a block's rows */
    bool descending;
};

struct Place {
    int64_t row;
    unsigned at, item;
};

/* Neighbouring threads take neighbours in memory. */
__device__ Place place_of(const Sorting &job, const rows &memory, unsigned i) {
    const bool is_across = memory.row_stride < memory.stride;
    const unsigned row = is_across ? i & ((1U << job.row_bits) - 1) : i >> job.length_bits;
    const unsigned at = is_across ? i >> job.row_bits : i & ((1U << job.length_bits) - 1);
    return {(int64_t{blockIdx.x} << job.row_bits) + row, at, row << job.length_bits | at};
}

template <typename Key, bool POSITIONS>
__global__ __launch_bounds__(MOST_THREADS) void sort_rows(const Sorting job) {
    using Shared = Shelf<Key, POSITIONS>;
    const rows &in = job.in, &out = job.out;
    const enum type_class kind = type_class_of(in.type);
    Item<Key, POSITIONS> own[HELD];
#pragma unroll
    for (int i = 0; i < HELD; i++) {
        const Place place = place_of(job, in, i * blockDim.x + threadIdx.x);
        own[i] = {Key(~Key{0}), place.at};
        if (place.row < in.count && place.at < in.length)
            own[i].key =
                encoded(static_cast<const Key *>(in.data)[rows_offset(&in, place.row, place.at)],
                        kind, job.descending);
    }
#pragma unroll
    for (int i = 0; i < HELD; i++)
        Shared::put(place_of(job, in, i * blockDim.x + threadIdx.x).item, own[i]);
    __syncthreads();
#pragma unroll
    for (int i = 0; i < HELD; i++) own[i] = Shared::get(threadIdx.x * HELD + i);

    order_own<1>(own);
    order_own<3>(own), order_own<1>(own);
    order_own<7>(own), order_own<2>(own), order_own<1>(own);
    for (unsigned span = 2; span <= 1U << (job.length_bits - HELD_BITS); span *= 2) {
        order_with<HELD - 1>(own, span - 1);
        for (unsigned mask = span / 4; mask; mask /= 2) order_with<0>(own, mask);
        order_own<4>(own), order_own<2>(own), order_own<1>(own);
    }

    __syncthreads();
#pragma unroll
    for (int i = 0; i < HELD; i++) Shared::put(threadIdx.x * HELD + i, own[i]);
    __syncthreads();
#pragma unroll
    for (int i = 0; i < HELD; i++) {
        const Place place = place_of(job, out, i * blockDim.x + threadIdx.x);
        if (place.row >= out.count || place.at >= out.length) continue;
        const auto item = Shared::get(place.item);
        store_word(out.data, rows_offset(&out, place.row, place.at),
                   POSITIONS ? type_size(out.type) : sizeof(Key),
                   POSITIONS ? item.position : sort_bits_of(item.key, in.type, job.descending));
    }
}

int bits_for(int64_t count) {
    int bits = 0;
    while (int64_t{1} << bits < count) bits++;
    return bits;
}

template <typename Key, bool POSITIONS> void launch_sort(Sorting job, void *stream) {
    job.length_bits = int(most_of(HELD_BITS, bits_for(job.in.length)));
    const auto threads = unsigned(most_of(THREADS, 1 << (job.length_bits - HELD_BITS)));
    job.row_bits = bits_for(threads) + HELD_BITS - job.length_bits;
    launcher(sort_rows<Key, POSITIONS>, unsigned(divide_up(job.in.count, 1 << job.row_bits)),
             threads, threads * Shelf<Key, POSITIONS>::BYTES_EACH, stream)(job);
}

/* ---- Groups. Some lanes share each, and have several loads in flight. */

constexpr int LOAD_BITS = 2, LOADS = 1 << LOAD_BITS, PACK_BYTES = 16;

__device__ int64_t thread_number() { return int64_t{blockIdx.x} * THREADS + threadIdx.x; }

template <typename Key, int SIZE> struct alignas(SIZE * sizeof(Key)) Pack { Key keys[SIZE]; };

/* The rows and the groups count packs of SIZE keys. */
template <typename Key, int SIZE>
__global__ __launch_bounds__(THREADS) void find_leaders(const rows out, const rows in,
                                                        const groups_argument how, int lane_bits) {
    const int lanes = 1 << lane_bits, lane = int(threadIdx.x) & (lanes - 1);
    const int64_t number = thread_number() >> lane_bits;
    const int64_t row = out.count == 1 && number < out.length ? 0 : number / out.length;
    const int64_t group = number - row * out.length;
    const int64_t end = row < out.count ? min(in.length, (group + 1) << how.group_bits) : 0;
    const auto *packs = static_cast<const Pack<Key, SIZE> *>(in.data);
    const enum type_class kind = type_class_of(in.type);
    Key least = ~Key{0};
    for (int64_t first = (group << how.group_bits) + lane; first < end; first += LOADS * lanes) {
        Pack<Key, SIZE> loaded[LOADS];
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            loaded[i] = packs[rows_offset(&in, row, min(first + i * lanes, end - 1))];
#pragma unroll
        for (int i = 0; i < LOADS * SIZE; i++)
            least = min(least, encoded(loaded[i / SIZE].keys[i % SIZE], kind, how.descending));
    }
    for (int mask = 1; mask < lanes; mask *= 2)
        least = min(least, __shfl_xor_sync(~0U, least, mask));
    if (!lane && row < out.count)
        static_cast<Key *>(out.data)[rows_offset(&out, row, group)] =
            Key(sort_bits_of(least, in.type, how.descending));
}

template <typename Key, int SIZE>
void launch_leaders(const rows &out, rows in, groups_argument how, void *stream) {
    in.length /= SIZE, in.row_stride /= SIZE, how.group_bits -= bits_for(SIZE);
    const int lane_bits = int(most_of(0, least_of(bits_for(WARP), how.group_bits - LOAD_BITS)));
    launcher(find_leaders<Key, SIZE>,
             unsigned(divide_up(out.count * out.length << lane_bits, THREADS)), THREADS, 0,
             stream)(out, in, how, lane_bits);
}

__global__ __launch_bounds__(THREADS) void pick(const picking job) {
    const rows &out = job.of[PICK_OUT];
    const int64_t row = thread_number() / out.length;
    if (row < out.count) pick_one(&job, row, thread_number() - row * out.length);
}

} // namespace

pld_status sort_rows_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    const auto *how = static_cast<const sort_rows_argument *>(argument);
    const Sorting job = {rows_of_tile(&tiles[SORT_ROWS_OUT]), rows_of_tile(&tiles[SORT_ROWS_KEYS]),
                         0, 0, how->descending};
    with_word(job.in.type, [&](auto zero) {
        using Key = decltype(zero);
        (how->gives_positions ? launch_sort<Key, true> : launch_sort<Key, false>)(job, stream);
    });
    return launch_status();
}

pld_status group_leaders_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    const auto &how = *static_cast<const groups_argument *>(argument);
    const rows out = rows_of_tile(&tiles[SORT_ROWS_OUT]), in = rows_of_tile(&tiles[SORT_ROWS_KEYS]);
    with_word(in.type, [&](auto zero) {
        using Key = decltype(zero);
        constexpr int SIZE = PACK_BYTES / sizeof(Key);
        const bool has_packs =
            in.stride == 1 && uintptr_t(in.data) % PACK_BYTES == 0 &&
            (in.length | (in.count > 1 ? in.row_stride : 0) | int64_t{1} << how.group_bits) %
                    SIZE ==
                0;
        (has_packs ? launch_leaders<Key, SIZE> : launch_leaders<Key, 1>)(out, in, how, stream);
    });
    return launch_status();
}

pld_status pick_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    launcher(pick, unsigned(divide_up(tiles->rows * tiles->columns, THREADS)), THREADS, 0,
             stream)(picking_of(tiles, argument));
    return launch_status();
}
