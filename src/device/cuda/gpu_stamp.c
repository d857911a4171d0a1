/* Stamps: CUDA events that time a stream's work. */
#include "device/cuda/gpu_cuda.h"

#include <math.h>

void *gpu_stamp(void *stream) {
    enum cudaStreamCaptureStatus capture;
    cudaEvent_t event;
    if (gpu_reason(cudaStreamIsCapturing(stream, &capture)) ||
        capture != cudaStreamCaptureStatusNone || gpu_reason(cudaEventCreate(&event)))
        return NULL;
    if (!gpu_reason(cudaEventRecord(event, stream))) return event;
    gpu_stamp_free(event);
    return NULL;
}

bool gpu_stamp_is_reached(void *stamp, bool waits) {
    cudaError_t error;
    IN_A_CONTEXT(error = waits ? cudaEventSynchronize(stamp) : cudaEventQuery(stamp));
    return error != cudaErrorNotReady;
}

double gpu_stamp_seconds(void *from, void *to) {
    float milliseconds;
    return IN_A_CONTEXT(cudaEventElapsedTime(&milliseconds, from, to)) ? NAN : 1e-3 * milliseconds;
}

void gpu_stamp_free(void *stamp) { IN_A_CONTEXT(cudaEventDestroy(stamp)); }
