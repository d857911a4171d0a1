#include "device/transfer.h"

#include "base/fault.h"
#include "codelets/common/kernel.h"
#include "device/counters.h"
#include "device/gpu.h"

#include <string.h>

enum { HOST_CHUNK_BYTES = 2 << 20 }; /* a huge page, so that one thread faults it in */

static _Atomic(const struct transfer_observer *) observer;

void transfers_observe(const struct transfer_observer *given) { observer = given; }

const char *transfer_run(struct transfer transfer, void *stream) {
    const int64_t bytes = transfer.width * transfer.lines;
    if (!bytes) return NULL;
    if (fault_strikes(FAULT_TRANSFER)) return "a fault was injected";
    if (transfer.to_pitch == transfer.width && transfer.from_pitch == transfer.width) {
        transfer.width = bytes;
        transfer.lines = 1;
    }

    const bool to_gpu = transfer.to_device->info.is_gpu;
    const bool from_gpu = transfer.from_device->info.is_gpu;
    const char *why = NULL;
    const struct transfer_observer *told = observer;
    if (told) told->begins(&transfer, stream);
    if (to_gpu || from_gpu) {
        why = gpu_copy(&transfer, stream);
    } else if (bytes <= HOST_CHUNK_BYTES) { /* even a team of one takes longer than a scalar */
        transfer_on_host(&transfer);
    } else {
        const int64_t count = transfer_chunk_count(&transfer, HOST_CHUNK_BYTES);
#pragma omp parallel for
        for (int64_t i = 0; i < count; i++) {
            const struct transfer chunk = transfer_chunk(&transfer, HOST_CHUNK_BYTES, i);
            transfer_on_host(&chunk);
        }
    }
    if (told) told->ends(!why);
    if (why) return why;

    if (to_gpu != from_gpu)
        counters_add(to_gpu ? COUNT_BYTES_TO_GPUS : COUNT_BYTES_FROM_GPUS, bytes);
    else if (transfer.to_device != transfer.from_device)
        counters_add(COUNT_BYTES_BETWEEN_DEVICES, bytes);
    return NULL;
}

const char *transfer_zero(const struct device *device, char *data, int64_t bytes, void *stream) {
    if (device->info.is_gpu) return gpu_zero(data, (size_t)bytes, stream);
#pragma omp parallel for if (bytes > HOST_CHUNK_BYTES)
    for (int64_t at = 0; at < bytes; at += HOST_CHUNK_BYTES)
        memset(data + at, 0, (size_t)least_of(HOST_CHUNK_BYTES, bytes - at));
    return NULL;
}
