/* gpu.h in a build without CUDA. With no GPU among the devices, most of it is never called. */
#include "device/gpu.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

static const char absent[] = "Pleiad was built without CUDA";

const char *gpu_count(int *count) {
    *count = 0;
    return absent;
}

uint64_t gpu_identity(void) { return 0; }
const char *gpu_probe(int ordinal) { return absent; }
void gpu_describe(struct device *device) {}
int64_t gpu_free_bytes(int ordinal) { return 0; }
bool gpu_enter(int ordinal) { return false; }
void gpu_leave(bool entered) {}
void *gpu_stream(void) { return NULL; }
void *gpu_allocate(int ordinal, size_t bytes) { return NULL; }
void gpu_deallocate(int ordinal, void *data) {}
bool gpu_pin(void *data, size_t bytes) { return false; }
void gpu_unpin(void *data) {}
bool gpu_is_pinned(const void *data) { return false; }
int gpu_ordinal_of(const void *data) { return -1; }
const char *gpu_zero(void *data, size_t bytes, void *stream) { return absent; }
const char *gpu_copy(const struct transfer *transfer, void *stream) { return absent; }
const char *gpu_finish(void *stream) { return absent; }
void gpu_settle(int ordinal) {}
void *gpu_stamp(void *stream) { return NULL; }
bool gpu_stamp_is_reached(void *stamp, bool waits) { return true; }
double gpu_stamp_seconds(void *from, void *to) { return 0; }
void gpu_stamp_free(void *stamp) {}
bool gpu_capture_begin(void *stream) { return false; }
void *gpu_capture_end(void *stream, bool is_wanted) { return NULL; }
const char *gpu_graph_launch(void *graph, void *stream) { return absent; }
void gpu_graph_free(void *graph) {}
bool gpu_record_begin(void) { return false; }
void gpu_record_in_lane(int lane) {}
void *gpu_record_end(bool is_wanted) { return NULL; }
struct gpu_lanes *gpu_lanes_new(size_t bytes, size_t zeroed_bytes) {
    return NULL;
}
const char *gpu_lanes_fork(const struct gpu_lanes *lanes, int count, void *stream) {
    return absent;
}
void gpu_lanes_join(const struct gpu_lanes *lanes, int count, void *stream) {}
void gpu_lanes_free(struct gpu_lanes *lanes) {}
bool gpu_visit_begin(int ordinal) { return false; }
const char *gpu_visit_end(void *stream) { return absent; }
void gpu_copy_start(const struct device *gpu) {}
void gpu_copy_stop(void) {}

// NOLINTEND(misc-unused-parameters)
