#ifndef RUNTIME_GPU_CUDA_H
#define RUNTIME_GPU_CUDA_H

#include "runtime/gpu.h"

#include <cuda_runtime_api.h>

/* The error's text, or NULL. Clears it too, lest the thread's next launch be blamed. */
static inline const char *gpu_reason(cudaError_t error) {
    if (error == cudaSuccess) return NULL;
    cudaGetLastError();
    return cudaGetErrorString(error);
}

#endif
