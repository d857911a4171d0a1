/* Sorting on a GPU: CUB's radix sort, then a repair of the two ways in which its order of floats
 * differs from sort_key.h's. It leaves -0 and +0 mixed, and puts negative NaNs beyond -inf. The
 * repair's kernels return at once where the keys have neither. */
#include "codelets/launch.cuh"
#include "codelets/sort_parts.h"

#include <cub/device/device_radix_sort.cuh>
#include <type_traits>

namespace {

constexpr int THREADS = 256, BLOCKS_PER_MULTIPROCESSOR = 8;
constexpr size_t ALIGNMENT = 256;

/* Positions in the keys as CUB left them. */
struct Flaws {
    int64_t zeros_start, zeros_end;
    int64_t nan_edge; /* between the negative NaNs and the rest: the key that belongs first */
    unsigned long long negative_zeros;
};

/* The scratch holds the flaws, a second buffer for the keys, and CUB's own storage. */
size_t spare_bytes(const pld_tile &keys) {
    return divide_up(keys.rows * type_size(keys.type), ALIGNMENT) * ALIGNMENT;
}

/* CUB's classes of key, in its ascending order. */
enum Class { NEGATIVE_NAN, NEGATIVE, ZERO, POSITIVE };

template <typename T> __device__ Class class_of(T key) {
    if (key == 0) return ZERO;
    if (!signbit(key)) return POSITIVE;
    return isnan(key) ? NEGATIVE_NAN : NEGATIVE;
}

/* Thread c finds the edge between class c and the classes above it. */
template <typename T>
__global__ void find_flaws(Flaws *flaws, const T *keys, int64_t count, bool descending) {
    const int lower_class = threadIdx.x;
    int64_t low = 0, high = count;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if ((class_of(keys[middle]) <= lower_class) != descending)
            low = middle + 1;
        else
            high = middle;
    }
    if (lower_class == NEGATIVE_NAN) {
        flaws->nan_edge = low % count;
        flaws->negative_zeros = 0;
    } else if ((lower_class == NEGATIVE) != descending) {
        flaws->zeros_start = low;
    } else {
        flaws->zeros_end = low;
    }
}

__device__ int64_t thread_index() { return int64_t{blockIdx.x} * THREADS + threadIdx.x; }
__device__ int64_t thread_count() { return int64_t{gridDim.x} * THREADS; }

template <typename T> __global__ void count_negative_zeros(Flaws *flaws, const T *keys) {
    const int64_t end = flaws->zeros_end, step = thread_count();
    unsigned long long found = 0;
#pragma unroll 4
    for (int64_t i = flaws->zeros_start + thread_index(); i < end; i += step)
        found += signbit(keys[i]);
    for (int distance = warpSize / 2; distance > 0; distance /= 2)
        found += __shfl_down_sync(~0U, found, distance);
    if (threadIdx.x % warpSize == 0 && found) atomicAdd(&flaws->negative_zeros, found);
}

template <typename T> __global__ void order_zeros(T *keys, const Flaws *flaws, bool descending) {
    const int64_t start = flaws->zeros_start, end = flaws->zeros_end;
    const int64_t negative = flaws->negative_zeros;
    if (negative == 0 || negative == end - start) return;
    const int64_t edge = descending ? end - negative : start + negative;
    for (int64_t i = start + thread_index(); i < end; i += thread_count())
        keys[i] = (i < edge) != descending ? -T{0} : T{0};
}

/* Where there are negative NaNs, copies the keys; with `rotate`, so that the NaNs change ends. */
template <typename T>
__global__ void move_nans(T *__restrict__ to, const T *__restrict__ from, int64_t count,
                          const Flaws *flaws, bool rotate) {
    if (flaws->nan_edge == 0) return;
    const int64_t offset = rotate ? flaws->nan_edge : 0, step = thread_count();
#pragma unroll 4
    for (int64_t i = thread_index(); i < count; i += step)
        to[i] = from[i + offset < count ? i + offset : i + offset - count];
}

template <typename T>
void repair(T *keys, T *spare, int64_t count, Flaws *flaws, bool descending, cudaStream_t stream) {
    const int blocks =
        least_of(divide_up(count, THREADS), multiprocessor_count() * BLOCKS_PER_MULTIPROCESSOR);
    find_flaws<<<1, POSITIVE, 0, stream>>>(flaws, keys, count, descending);
    count_negative_zeros<<<blocks, THREADS, 0, stream>>>(flaws, keys);
    order_zeros<<<blocks, THREADS, 0, stream>>>(keys, flaws, descending);
    move_nans<<<blocks, THREADS, 0, stream>>>(spare, keys, count, flaws, true);
    move_nans<<<blocks, THREADS, 0, stream>>>(keys, spare, count, flaws, false);
}

/* With no storage, only says how much it needs. */
template <typename T>
cudaError_t radix_sort(void *storage, size_t &bytes, cub::DoubleBuffer<T> &keys, int64_t count,
                       bool descending, cudaStream_t stream) {
    constexpr int BITS = 8 * sizeof(T);
    using cub::DeviceRadixSort;
    return descending
               ? DeviceRadixSort::SortKeysDescending(storage, bytes, keys, count, 0, BITS, stream)
               : DeviceRadixSort::SortKeys(storage, bytes, keys, count, 0, BITS, stream);
}

template <typename T> size_t storage_bytes(int64_t count, bool descending) {
    cub::DoubleBuffer<T> none;
    size_t bytes = 0;
    radix_sort(nullptr, bytes, none, count, descending, nullptr);
    return bytes;
}

template <typename T>
cudaError_t sort(const pld_tile &tile, char *scratch, bool descending, cudaStream_t stream) {
    T *keys = static_cast<T *>(tile.data), *spare = reinterpret_cast<T *>(scratch + ALIGNMENT);
    cub::DoubleBuffer<T> buffers(keys, spare);
    size_t bytes = storage_bytes<T>(tile.rows, descending);
    cudaError_t error = radix_sort(scratch + ALIGNMENT + spare_bytes(tile), bytes, buffers,
                                   tile.rows, descending, stream);
    if (error == cudaSuccess && buffers.Current() != keys)
        error =
            cudaMemcpyAsync(keys, spare, tile.rows * sizeof(T), cudaMemcpyDeviceToDevice, stream);
    if constexpr (std::is_floating_point_v<T>)
        if (error == cudaSuccess)
            repair(keys, spare, tile.rows, reinterpret_cast<Flaws *>(scratch), descending, stream);
    return error;
}

} // namespace

size_t sort_cuda_scratch(const pld_tile *tiles, const void *argument) {
    const pld_tile &keys = tiles[SORT_KEYS];
    const bool descending = static_cast<const sort_argument *>(argument)->descending;
    if (keys.rows < 2) return 0;
    return ALIGNMENT + spare_bytes(keys) + with_type(keys.type, [&](auto zero) {
               return storage_bytes<decltype(zero)>(keys.rows, descending);
           });
}

pld_status sort_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    const pld_tile &keys = tiles[SORT_KEYS];
    const bool descending = static_cast<const sort_argument *>(argument)->descending;
    char *scratch = static_cast<char *>(tiles[SORT_OPERANDS + TILE_SCRATCH].data);
    if (keys.rows < 2) return PLD_OK;
    return launch_status(with_type(keys.type, [&](auto zero) {
        return sort<decltype(zero)>(keys, scratch, descending, static_cast<cudaStream_t>(stream));
    }));
}
