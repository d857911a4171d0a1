#include "bench/gpu.h"

#include <climits>
#include <cstdio>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>

static void require_cuda(cudaError_t error) {
    if (error != cudaSuccess) fprintf(stderr, "bench: %s\n", cudaGetErrorString(error));
    require(error == cudaSuccess, "the baseline's CUDA call to succeed");
}

void *gpu_allocate(size_t bytes) {
    void *memory;
    require_cuda(cudaMalloc(&memory, bytes));
    return memory;
}

void gpu_free(void *memory) { require_cuda(cudaFree(memory)); }

size_t gpu_free_bytes(void) {
    size_t free_bytes, total_bytes;
    require_cuda(cudaMemGetInfo(&free_bytes, &total_bytes));
    return free_bytes;
}

void gpu_wait(void) { require_cuda(cudaStreamSynchronize(nullptr)); }

void gpu_begin_copy(void *to, const void *from, size_t bytes) {
    require_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice));
}

static __global__ void add(float *y, const float *x, int count) {
    const int i = int(blockIdx.x * blockDim.x + threadIdx.x);
    if (i < count) y[i] += x[i];
}

void gpu_add(float *y, const float *x, int count) {
    add<<<(count + 255) / 256, 256>>>(y, x, count);
}

void gpu_copy(void *to, const void *from, size_t bytes) {
    require_cuda(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
    gpu_wait();
}

static cudaStream_t new_stream() {
    cudaStream_t stream;
    require_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

void gpu_copy_both_ways(void *to_gpu, const void *from_host, void *to_host, const void *from_gpu,
                        size_t bytes) {
    static const cudaStream_t in = new_stream(), out = new_stream();
    require_cuda(cudaMemcpyAsync(to_gpu, from_host, bytes, cudaMemcpyHostToDevice, in));
    require_cuda(cudaMemcpyAsync(to_host, from_gpu, bytes, cudaMemcpyDeviceToHost, out));
    require_cuda(cudaStreamSynchronize(in));
    require_cuda(cudaStreamSynchronize(out));
}

/* The form with two buffers is CUB's fastest, and needs the least memory. */
template <typename Key> static void sort_keys(cub_buffers *b) {
    cub::DoubleBuffer<Key> keys(static_cast<Key *>(b->data), static_cast<Key *>(b->spare));
    require_cuda(cub::DeviceRadixSort::SortKeys(b->scratch, b->scratch_bytes, keys, b->count));
    b->data = keys.Current();
    b->spare = keys.Alternate();
}

void cub_sort(cub_buffers *b) {
    (b->type == PLD_F32   ? sort_keys<float>
     : b->type == PLD_U64 ? sort_keys<uint64_t>
                          : sort_keys<double>)(b);
}

void cub_sum(cub_buffers *b) {
    require_cuda(cub::DeviceReduce::Sum(b->scratch, b->scratch_bytes,
                                        static_cast<const float *>(b->data),
                                        static_cast<float *>(b->spare), b->count));
}

/* With no scratch yet, CUB only says how much it needs. */
static cub_buffers prepare(void (*call)(cub_buffers *), pld_type type, int64_t count,
                           int64_t spare_count) {
    require(count <= INT_MAX, "a size that CUB's fastest form takes");
    size_t size = element_bytes(type);
    cub_buffers b = {
        type, int(count), gpu_allocate(count * size), gpu_allocate(spare_count * size), nullptr, 0};
    call(&b);
    b.scratch = gpu_allocate(b.scratch_bytes);
    return b;
}

cub_buffers cub_prepare_sort(pld_type type, int64_t count) {
    return prepare(cub_sort, type, count, count);
}

cub_buffers cub_prepare_sum(int64_t count) { return prepare(cub_sum, PLD_F32, count, 1); }

void cub_free(const cub_buffers *b) {
    gpu_free(b->data);
    gpu_free(b->spare);
    gpu_free(b->scratch);
}
