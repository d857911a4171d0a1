#include "device/cuda/gpu_cuda.h"

#include "base/hash.h"
#include "codelets/common/probe.h"

#include <pthread.h>
#include <starpu.h>
#include <stdio.h>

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
    enum { LEAST_FREE_BYTES = 64 << 20 }; /* for StarPU's streams and the workspace */
    const char *why = gpu_open(ordinal);
    if (why) return why;
    const bool entered = gpu_enter(ordinal);
    why = gpu_reason(cudaFree(NULL));
    if (!why && gpu_free_bytes(ordinal) < LEAST_FREE_BYTES) why = "its memory is full";
    if (!why && !probe_kernels_fit())
        why = "Pleiad was not built for its architecture; see --with-cuda-arch";
    gpu_leave(entered);
    if (why) gpu_close(ordinal);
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
    /* What PCIe 5, 4 and 3 sustain, by the generation of cards that came with each. */
    device->link = capability >= 90 ? 40e9 : capability >= 80 ? 20e9 : 10e9;
}

int64_t gpu_free_bytes(int ordinal) {
    size_t unused = 0, total = 0;
    const bool entered = gpu_enter(ordinal);
    gpu_reason(cudaMemGetInfo(&unused, &total));
    gpu_leave(entered);
    return (int64_t)unused;
}

void *gpu_stream(void) { return starpu_cuda_get_local_stream(); }

void *gpu_allocate(int ordinal, size_t bytes) {
    void *data = NULL;
    const bool entered = gpu_enter(ordinal);
    if (gpu_reason(cudaMalloc(&data, bytes))) data = NULL;
    gpu_leave(entered);
    return data;
}

void gpu_deallocate(int ordinal, void *data) {
    const bool entered = gpu_enter(ordinal);
    gpu_reason(cudaFree(data));
    gpu_leave(entered);
}

bool gpu_pin(void *data, size_t bytes) {
    const bool entered = gpu_enter(gpu_first_open());
    const char *why = gpu_reason(
        cudaHostRegister(data, bytes, cudaHostRegisterPortable | cudaHostRegisterMapped));
    gpu_leave(entered);
    return !why;
}

void gpu_unpin(void *data) { IN_A_CONTEXT(cudaHostUnregister(data)); }

static struct cudaPointerAttributes attributes_of(const void *data) {
    struct cudaPointerAttributes attributes;
    if (IN_A_CONTEXT(cudaPointerGetAttributes(&attributes, data)))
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

const char *gpu_finish(void *stream) { return IN_A_CONTEXT(cudaStreamSynchronize(stream)); }

/* CUDA refuses to wait for a device while one of its streams is being captured. */
static pthread_rwlock_t capture_lock = PTHREAD_RWLOCK_INITIALIZER;

void gpu_settle(int ordinal) {
    const bool entered = gpu_enter(ordinal);
    pthread_rwlock_wrlock(&capture_lock);
    gpu_reason(cudaDeviceSynchronize());
    pthread_rwlock_unlock(&capture_lock);
    gpu_leave(entered);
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

void gpu_graph_free(void *graph) { IN_A_CONTEXT(cudaGraphExecDestroy(graph)); }

/* The thread may be capturing a graph of its own, which forbids it to wait unless it says so. */
static _Thread_local enum cudaStreamCaptureMode visitors_mode;

bool gpu_visit_begin(int ordinal) {
    if (!gpu_enter(ordinal)) return false;
    visitors_mode = cudaStreamCaptureModeRelaxed;
    if (!cudaPeekAtLastError() && !gpu_reason(cudaThreadExchangeStreamCaptureMode(&visitors_mode)))
        return true;
    gpu_leave(true);
    return false;
}

const char *gpu_visit_end(void *stream) {
    const char *why = gpu_reason(cudaStreamSynchronize(stream));
    gpu_reason(cudaThreadExchangeStreamCaptureMode(&visitors_mode));
    gpu_leave(true);
    return why;
}
