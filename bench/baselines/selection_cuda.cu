#include "bench/operations/selection.h"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>

template <typename T> static cub::DoubleBuffer<T> both_of(const cub_buffers *b) {
    return {static_cast<T *>(b->data), static_cast<T *>(b->spare)};
}

template <typename Key, typename Value> static void sort(cub_buffers *k, cub_buffers *v) {
    auto keys = both_of<Key>(k);
    auto values = both_of<Value>(v);
    require(cub::DeviceRadixSort::SortPairs(k->scratch, k->scratch_bytes, keys, values, k->count) ==
                cudaSuccess,
            "CUB's SortPairs to succeed");
    if (keys.selector) std::swap(k->data, k->spare);
    if (values.selector) std::swap(v->data, v->spare);
}

void cub_sort_pairs(cub_buffers *keys, cub_buffers *values) {
    (keys->type == PLD_F32 ? sort<float, int32_t> : sort<double, int64_t>)(keys, values);
}

void cub_select_flagged(gpu_selection *s) {
    require(cub::DeviceSelect::Flagged(s->scratch, s->scratch_bytes, s->x, s->choice, s->out,
                                       s->found, int(s->count)) == cudaSuccess,
            "CUB's Flagged to succeed");
}

static __global__ void gather(const gpu_selection s) {
    const unsigned at = blockIdx.x * blockDim.x + threadIdx.x, columns = s.columns;
    if (at < s.count * columns) s.out[at] = s.x[s.choice[at / columns] * columns + at % columns];
}

void gather_by_hand(gpu_selection *s) {
    constexpr int THREADS = 256;
    gather<<<(s->count * s->columns + THREADS - 1) / THREADS, THREADS>>>(*s);
}
