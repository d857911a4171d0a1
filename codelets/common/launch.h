/* Launches that can be recorded as a CUDA graph. The graph is built node by node: capturing a
 * stream would make cudaDeviceSynchronize fail in the program's own threads. Only in a build with
 * CUDA. */
#ifndef CODELETS_COMMON_LAUNCH_H
#define CODELETS_COMMON_LAUNCH_H

#include <cuda_runtime_api.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* As cudaLaunchKernel and cudaMemsetAsync. The error is also left for cudaGetLastError. */
cudaError_t launch_kernel(const void *kernel, dim3 blocks, dim3 threads, void **arguments,
                          size_t shared_bytes, void *stream);
cudaError_t launch_fill(void *data, int byte, size_t bytes, void *stream);

/* Whether the kernel may now be given so much shared memory on this GPU. */
bool launch_allow_shared(const void *kernel, size_t bytes);

/* While a thread has one, its launches become nodes of the graph, each after the last. */
struct recording {
    cudaGraph_t graph;
    cudaGraphNode_t *last; /* which holds NULL before the first */
};

void launch_record_into(struct recording *recording); /* NULL ends that */
bool launch_is_recorded(void);

#ifdef __cplusplus
}
#endif

#endif
