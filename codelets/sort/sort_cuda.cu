/* Sorting on a GPU: a radix sort from the lowest byte of the sort key to the highest. CUB's own
 * would leave -0 and +0 mixed and put negative NaNs first, and passes to mend that cost a third
 * more.
 */
#include "codelets/common/launch.cuh"
#include "codelets/common/words.h"
#include "codelets/sort/sort_parts.h"
#include "codelets/sort/sort_sweep.cuh"

#include <cub/block/block_radix_sort.cuh>

namespace {

using namespace radix;

/* Measured on an H100. Each takes less than 64 KiB of shared memory, which every GPU has. */
template <typename Key, typename Value> struct Tuned : Sweep<Key, Value, 256, 26, 2> {};
template <> struct Tuned<uint32_t, uint32_t> : Sweep<uint32_t, uint32_t, 256, 36, 2> {};
template <>
struct Tuned<uint32_t, NoValue> : Sweep<uint32_t, NoValue, 384, 32, blocks_that_fit(384, 3)> {};
template <> struct Tuned<uint64_t, NoValue> : Sweep<uint64_t, NoValue, 256, 26, 3> {};

constexpr int FEW_THREADS = 256, FEW_ITEMS = 8, FEW = FEW_THREADS * FEW_ITEMS, FEW_DIGIT_BITS = 6;
constexpr int COUNT_BLOCKS_PER_MULTIPROCESSOR = 4;

/* One launch. The block is filled up with the largest key, which stays at its end. */
template <typename Key, typename Value>
__global__ __launch_bounds__(FEW_THREADS) void sort_few(Key *keys, Value *values, int count,
                                                        Order order) {
    constexpr bool HAS_VALUES = !std::is_same_v<Value, NoValue>;
    using Carried = std::conditional_t<HAS_VALUES, Value, cub::NullType>;
    using Sort = cub::BlockRadixSort<Key, FEW_THREADS, FEW_ITEMS, Carried, FEW_DIGIT_BITS>;
    __shared__ typename Sort::TempStorage storage;
    Key own_keys[FEW_ITEMS];
    Carried own_values[FEW_ITEMS] = {};
    const int first = threadIdx.x * FEW_ITEMS;
    for (int i = 0; i < FEW_ITEMS; i++) {
        own_keys[i] = first + i < count ? order.key(keys[first + i]) : ~Key{0};
        if constexpr (HAS_VALUES)
            if (first + i < count) own_values[i] = values[first + i];
    }
    Sort(storage).Sort(own_keys, own_values);
    for (int i = 0; i < FEW_ITEMS; i++) {
        if (first + i < count) keys[first + i] = order.bits(own_keys[i]);
        if constexpr (HAS_VALUES)
            if (first + i < count) values[first + i] = own_values[i];
    }
}

/* The scratch holds the spare keys and values, then the tallies, then the notices. */
int64_t spare_bytes(const pld_tile *tiles, int operand) {
    return sort_spare_bytes(tiles[operand].rows, type_size(tiles[operand].type));
}

template <typename S> size_t cleared_bytes(int64_t count) {
    return sizeof(Tallies) + divide_up(count, S::CHUNK) * DIGITS * sizeof(Count);
}

template <typename S> cudaError_t sort(const pld_tile *tiles, Order order, cudaStream_t stream) {
    using Key = typename S::Key;
    using Value = typename S::Value;
    const int64_t count = tiles[SORT_KEYS].rows;
    Key *own_keys = static_cast<Key *>(tiles[SORT_KEYS].data);
    Value *own_values = static_cast<Value *>(tiles[SORT_VALUES].data);
    if (count <= FEW) {
        launcher(sort_few<Key, Value>, 1, FEW_THREADS, 0, stream)(own_keys, own_values, int(count),
                                                                  order);
        return cudaSuccess;
    }

    char *spare_keys = static_cast<char *>(tiles[SORT_OPERANDS + TILE_SCRATCH].data);
    char *spare_values = spare_keys + spare_bytes(tiles, SORT_KEYS);
    auto *tallies = reinterpret_cast<Tallies *>(spare_values + spare_bytes(tiles, SORT_VALUES));
    Key *keys[] = {own_keys, reinterpret_cast<Key *>(spare_keys)};
    Value *values[] = {own_values, reinterpret_cast<Value *>(spare_values)};
    constexpr size_t SHARED = sizeof(typename S::Shared);
    cudaError_t error = launch_fill(tallies, 0, cleared_bytes<S>(count), stream);
    if (error == cudaSuccess)
        error = cudaFuncSetAttribute(sweep<S>, cudaFuncAttributeMaxDynamicSharedMemorySize, SHARED);
    if (error != cudaSuccess) return error;

    const int blocks = least_of(divide_up(count, COUNT_THREADS * COUNT_ITEMS),
                                gpu_multiprocessors() * COUNT_BLOCKS_PER_MULTIPROCESSOR);
    launcher(count_digits<Key>, blocks, COUNT_THREADS, 0, stream)(tallies, own_keys, count, order);
    for (int pass = 0; pass < int{sizeof(Key)}; pass++) {
        const int from = pass % 2;
        launcher(sweep<S>, divide_up(count, S::CHUNK), S::THREADS, SHARED,
                 stream)({keys[!from], keys[from], values[!from], values[from], count, tallies,
                          reinterpret_cast<Count *>(tallies + 1), pass, order});
    }
    return cudaSuccess;
}

/* Calls `function` with the tuning for the operands' widths. */
template <typename Function> auto with_tuning(const pld_tile *tiles, Function function) {
    return with_word(tiles[SORT_KEYS].type, [&](auto key) {
        using Key = decltype(key);
        if (!sort_value_size(tiles)) return function(Tuned<Key, NoValue>{});
        return with_word(tiles[SORT_VALUES].type,
                         [&](auto value) { return function(Tuned<Key, decltype(value)>{}); });
    });
}

} // namespace

size_t sort_cuda_scratch(const pld_tile *tiles, const void *) {
    const int64_t count = tiles[SORT_KEYS].rows;
    if (count <= FEW) return 0;
    return spare_bytes(tiles, SORT_KEYS) + spare_bytes(tiles, SORT_VALUES) +
           with_tuning(tiles, [&](auto tuned) { return cleared_bytes<decltype(tuned)>(count); });
}

pld_status sort_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    const Order order = {type_class_of(tiles[SORT_KEYS].type),
                         static_cast<const sort_argument *>(argument)->descending};
    if (tiles[SORT_KEYS].rows < 2) return PLD_OK;
    return launch_status(with_tuning(tiles, [&](auto tuned) {
        return sort<decltype(tuned)>(tiles, order, static_cast<cudaStream_t>(stream));
    }));
}
