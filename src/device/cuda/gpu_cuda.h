/* What the files that implement gpu.h with CUDA share. */
#ifndef DEVICE_CUDA_GPU_CUDA_H
#define DEVICE_CUDA_GPU_CUDA_H

#include "device/gpu.h"

#include <cuda_runtime_api.h>

/* The error's text, or NULL. Clears it too, lest the thread's next launch be blamed. */
static inline const char *gpu_reason(cudaError_t error) {
    if (error == cudaSuccess) return NULL;
    cudaGetLastError();
    return cudaGetErrorString(error);
}

/* Makes sure that a GPU has its context, and gives up one that turns out to be of no use. */
const char *gpu_open(int ordinal);
void gpu_close(int ordinal);
int gpu_first_open(void); /* -1: none */

/* On a thread that has no context, most of CUDA's calls open one on GPU 0, whoever owns that. This
 * makes such a call in the context of an open GPU instead, and gives gpu_reason of its result. */
#define IN_A_CONTEXT(call) (gpu_borrow_context(), gpu_return_context(call))
void gpu_borrow_context(void);
const char *gpu_return_context(cudaError_t error);

#endif
