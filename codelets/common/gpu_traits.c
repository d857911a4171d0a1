#include "codelets/common/gpu_traits.h"

#include "codelets/common/kernel.h"

#include <cuda_runtime_api.h>
#include <stdatomic.h>

enum { MOST_GPUS = 64 };
enum { MAJOR, MINOR, MULTIPROCESSORS, SHARED_BYTES, ATTRIBUTES };

static int attribute(int which) {
    static const enum cudaDeviceAttr names[] = {
        cudaDevAttrComputeCapabilityMajor, cudaDevAttrComputeCapabilityMinor,
        cudaDevAttrMultiProcessorCount, cudaDevAttrMaxSharedMemoryPerBlockOptin};
    static atomic_int known[MOST_GPUS][ATTRIBUTES]; /* the value plus 1 */
    int device = 0, value = 0;
    cudaGetDevice(&device);
    if (device < MOST_GPUS && known[device][which]) return known[device][which] - 1;
    if (!cudaDeviceGetAttribute(&value, names[which], device) && device < MOST_GPUS)
        known[device][which] = value + 1;
    return value;
}

int gpu_multiprocessors(void) { return (int)most_of(1, attribute(MULTIPROCESSORS)); }

int gpu_architecture(void) { return 10 * attribute(MAJOR) + attribute(MINOR); }

int gpu_shared_bytes(void) { return attribute(SHARED_BYTES); }
