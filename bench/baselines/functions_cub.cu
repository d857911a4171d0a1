#include "bench/operations/functions.h"

#include <cub/device/device_scan.cuh>

template <typename T>
static cudaError_t scan(void *scratch, size_t &bytes, void *out, const void *x, int count) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, static_cast<const T *>(x),
                                         static_cast<T *>(out), count);
}

void cub_scan(void *scratch, size_t *scratch_bytes, pld_type type, void *out, const void *x,
              int64_t count) {
    const auto run = type == PLD_F32 ? scan<float> : scan<double>;
    require(count <= INT32_MAX && run(scratch, *scratch_bytes, out, x, int(count)) == cudaSuccess,
            "CUB's scan to start");
}

void copy_on_gpu(void *to, const void *from, size_t bytes) {
    require(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice) == cudaSuccess,
            "a copy to start");
}
