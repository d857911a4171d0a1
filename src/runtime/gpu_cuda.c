#include "runtime/gpu_cuda.h"

#include "codelets/hash.h"
#include "codelets/probe.h"

#include <pthread.h>
#include <starpu.h>
#include <stdio.h>

int gpu_enter(int ordinal) {
    int previous = -1;
    if (ordinal < 0 || gpu_reason(cudaGetDevice(&previous))) return -1;
    gpu_reason(cudaSetDevice(ordinal));
    return previous == ordinal ? -1 : previous;
}

const char *gpu_count(int *count) {
    const cudaError_t error = cudaGetDeviceCount(count);
    if (error != cudaSuccess) *count = 0;
    int driver = 0;
    const char *why = gpu_reason(error);
    if (why && cudaDriverGetVersion(&driver) == cudaSuccess && !driver)
        return "no CUDA driver is installed";
    return why;
}

uint64_t gpu_identity(void) {
    int count;
    gpu_count(&count);
    uint64_t identity = count ? HASH_START : 0;
    for (int ordinal = 0; ordinal < count; ordinal++) {
        struct cudaDeviceProp properties = {0};
        gpu_reason(cudaGetDeviceProperties(&properties, ordinal));
        identity = hash(identity, &properties.uuid, sizeof properties.uuid);
    }
    return identity;
}

const char *gpu_probe(int ordinal) {
    const int previous = gpu_enter(ordinal);
    const char *why = gpu_reason(cudaSetDevice(ordinal));
    if (!why) why = gpu_reason(cudaFree(NULL));
    if (!why && !probe_kernels_fit())
        why = "Pleiad was not built for its architecture; see --with-cuda-arch";
    gpu_enter(previous);
    return why;
}

static int attribute(enum cudaDeviceAttr which, int ordinal) {
    int value = 0;
    gpu_reason(cudaDeviceGetAttribute(&value, which, ordinal));
    return value;
}

void gpu_describe(struct device *device) {
    const int ordinal = device->info.cuda_ordinal;
    struct cudaDeviceProp properties = {0};
    gpu_reason(cudaGetDeviceProperties(&properties, ordinal));
    snprintf(device->info.name, sizeof device->info.name, "%.127s", properties.name);
    device->info.cores = properties.multiProcessorCount;
    device->info.total_bytes = (int64_t)properties.totalGlobalMem;

    const int capability = 10 * properties.major + properties.minor;
    const double lanes = capability == 60 || (capability >= 70 && capability <= 80) ? 64 : 128;
    device->info.peak_gflops =
        2 * lanes * device->info.cores * attribute(cudaDevAttrClockRate, ordinal) * 1e-6;
    const int slower = attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, ordinal);
    device->flops = 1e9 * device->info.peak_gflops / (slower > 0 ? slower : 2);
    device->bandwidth = 2e3 * attribute(cudaDevAttrMemoryClockRate, ordinal) *
                        attribute(cudaDevAttrGlobalMemoryBusWidth, ordinal) / 8;
}

int64_t gpu_free_bytes(int ordinal) {
    size_t unused = 0, total = 0;
    const int previous = gpu_enter(ordinal);
    gpu_reason(cudaMemGetInfo(&unused, &total));
    gpu_enter(previous);
    return (int64_t)unused;
}

void *gpu_stream(void) { return starpu_cuda_get_local_stream(); }

void *gpu_allocate(int ordinal, size_t bytes) {
    void *data = NULL;
    const int previous = gpu_enter(ordinal);
    if (gpu_reason(cudaMalloc(&data, bytes))) data = NULL;
    gpu_enter(previous);
    return data;
}

void gpu_deallocate(int ordinal, void *data) {
    const int previous = gpu_enter(ordinal);
    gpu_reason(cudaFree(data));
    gpu_enter(previous);
}

bool gpu_pin(void *data, size_t bytes) {
    return !gpu_reason(
        cudaHostRegister(data, bytes, cudaHostRegisterPortable | cudaHostRegisterMapped));
}

void gpu_unpin(void *data) { gpu_reason(cudaHostUnregister(data)); }

static struct cudaPointerAttributes attributes_of(const void *data) {
    struct cudaPointerAttributes attributes;
    if (gpu_reason(cudaPointerGetAttributes(&attributes, data)))
        attributes = (struct cudaPointerAttributes){.type = cudaMemoryTypeUnregistered};
    return attributes;
}

bool gpu_is_pinned(const void *data) { return attributes_of(data).type == cudaMemoryTypeHost; }

int gpu_ordinal_of(const void *data) {
    const struct cudaPointerAttributes attributes = attributes_of(data);
    return attributes.type == cudaMemoryTypeDevice ? attributes.device : -1;
}

const char *gpu_zero(void *data, size_t bytes, void *stream) {
    return gpu_reason(cudaMemsetAsync(data, 0, bytes, stream));
}

const char *gpu_finish(void *stream) { return gpu_reason(cudaStreamSynchronize(stream)); }

/* CUDA refuses to wait for a device while one of its streams is being captured. */
static pthread_rwlock_t capture_lock = PTHREAD_RWLOCK_INITIALIZER;

void gpu_settle(int ordinal) {
    const int previous = gpu_enter(ordinal);
    pthread_rwlock_wrlock(&capture_lock);
    gpu_reason(cudaDeviceSynchronize());
    pthread_rwlock_unlock(&capture_lock);
    gpu_enter(previous);
}

bool gpu_capture_begin(void *stream) {
    if (pthread_rwlock_tryrdlock(&capture_lock)) return false;
    if (!gpu_reason(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed))) return true;
    pthread_rwlock_unlock(&capture_lock);
    return false;
}

void *gpu_capture_end(void *stream, bool is_wanted) {
    cudaGraph_t graph = NULL;
    cudaGraphExec_t executable = NULL;
    const bool is_whole = !gpu_reason(cudaStreamEndCapture(stream, &graph));
    pthread_rwlock_unlock(&capture_lock);
    if (is_whole && is_wanted && gpu_reason(cudaGraphInstantiateWithFlags(&executable, graph, 0)))
        executable = NULL;
    if (graph) gpu_reason(cudaGraphDestroy(graph));
    return executable;
}

const char *gpu_graph_launch(void *graph, void *stream) {
    return gpu_reason(cudaGraphLaunch(graph, stream));
}

void gpu_graph_free(void *graph) { gpu_reason(cudaGraphExecDestroy(graph)); }
