/* Launches that go side by side: on streams, or as the branches of a graph. */
#include "device/cuda/gpu_cuda.h"

#include "codelets/common/launch.h"

#include <stdlib.h>

static _Thread_local struct recording recording;
static _Thread_local cudaGraphNode_t last_nodes[GPU_LANES];

bool gpu_record_begin(void) {
    if (gpu_reason(cudaGraphCreate(&recording.graph, 0))) return false;
    for (int lane = 0; lane < GPU_LANES; lane++) last_nodes[lane] = NULL;
    gpu_record_in_lane(0);
    launch_record_into(&recording);
    return true;
}

void gpu_record_in_lane(int lane) { recording.last = &last_nodes[lane]; }

void *gpu_record_end(bool is_wanted) {
    cudaGraphExec_t executable = NULL;
    launch_record_into(NULL);
    if (is_wanted && gpu_reason(cudaGraphInstantiateWithFlags(&executable, recording.graph, 0)))
        executable = NULL;
    gpu_reason(cudaGraphDestroy(recording.graph));
    return executable;
}

void gpu_lanes_free(struct gpu_lanes *lanes) {
    const bool entered = gpu_enter(lanes->ordinal);
    for (int lane = 1; lane < GPU_LANES; lane++)
        if (lanes->streams[lane]) gpu_reason(cudaStreamDestroy(lanes->streams[lane]));
    if (lanes->event) gpu_reason(cudaEventDestroy(lanes->event));
    gpu_reason(cudaFree(lanes->workspaces[1]));
    gpu_leave(entered);
    free(lanes);
}

struct gpu_lanes *gpu_lanes_new(size_t bytes, size_t zeroed_bytes) {
    struct gpu_lanes *lanes = calloc(1, sizeof *lanes);
    if (!lanes) return NULL;
    const size_t each = bytes + zeroed_bytes;
    void *memory = NULL;
    cudaEvent_t event = NULL;
    cudaError_t error = cudaGetDevice(&lanes->ordinal);
    if (!error) error = cudaMalloc(&memory, (GPU_LANES - 1) * each);
    if (!error) error = cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    lanes->workspaces[1] = memory, lanes->event = event;
    for (int lane = 1; lane < GPU_LANES && !error; lane++) {
        cudaStream_t stream = NULL;
        lanes->workspaces[lane] = (char *)memory + (size_t)(lane - 1) * each;
        error = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
        lanes->streams[lane] = stream;
        if (!error)
            error = cudaMemsetAsync(lanes->workspaces[lane] + bytes, 0, zeroed_bytes, stream);
        if (!error) error = cudaStreamSynchronize(stream);
    }
    if (!gpu_reason(error)) return lanes;
    gpu_lanes_free(lanes);
    return NULL;
}

const char *gpu_lanes_fork(const struct gpu_lanes *lanes, int count, void *stream) {
    cudaError_t error = cudaEventRecord(lanes->event, stream);
    for (int lane = 1; lane < count && !error; lane++)
        error = cudaStreamWaitEvent(lanes->streams[lane], lanes->event, 0);
    return gpu_reason(error);
}

void gpu_lanes_join(const struct gpu_lanes *lanes, int count, void *stream) {
    for (int lane = 1; lane < count; lane++)
        if (gpu_reason(cudaEventRecord(lanes->event, lanes->streams[lane])) ||
            gpu_reason(cudaStreamWaitEvent(stream, lanes->event, 0)))
            gpu_finish(lanes->streams[lane]);
}
