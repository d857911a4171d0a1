#include "codelets/common/launch.h"

#include "codelets/common/gpu_traits.h"

static _Thread_local struct recording *present;

void launch_record_into(struct recording *recording) { present = recording; }
bool launch_is_recorded(void) { return present != NULL; }

cudaError_t launch_kernel(const void *kernel, dim3 blocks, dim3 threads, void **arguments,
                          size_t shared_bytes, void *stream) {
    if (!present) return cudaLaunchKernel(kernel, blocks, threads, arguments, shared_bytes, stream);
    const struct cudaKernelNodeParams node = {(void *)kernel,         blocks,    threads,
                                              (unsigned)shared_bytes, arguments, NULL};
    cudaGraphNode_t before = *present->last;
    return cudaGraphAddKernelNode(present->last, present->graph, &before, before != NULL, &node);
}

cudaError_t launch_fill(void *data, int byte, size_t bytes, void *stream) {
    if (!present) return cudaMemsetAsync(data, byte, bytes, stream);
    if (!bytes) return cudaSuccess;
    const struct cudaMemsetParams node = {
        .dst = data, .value = (unsigned)byte, .elementSize = 1, .width = bytes, .height = 1};
    cudaGraphNode_t before = *present->last;
    return cudaGraphAddMemsetNode(present->last, present->graph, &before, before != NULL, &node);
}

/* It is always given all there is, since another thread may be launching the same kernel. */
bool launch_allow_shared(const void *kernel, size_t bytes) {
    enum { UNASKED_BYTES = 32 << 10, STATIC_BYTES = 4 << 10 };
    if (bytes <= UNASKED_BYTES) return true;
    const int most = gpu_shared_bytes() - STATIC_BYTES;
    if (bytes > (size_t)most) return false;
    const cudaError_t error =
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most);
    if (error) cudaGetLastError();
    return !error;
}
