/* All that the runtime asks of CUDA; gpu_none.c answers in a build without it. A function that can
 * fail returns the reason, or NULL. None leaves the calling thread with another context, and none
 * opens a GPU that has not been probed. */
#ifndef DEVICE_GPU_H
#define DEVICE_GPU_H

#include "device/device.h"
#include "device/transfer.h"

const char *gpu_count(int *count);

/* The same for two processes that see the same GPUs; 0 with none. */
uint64_t gpu_identity(void);

/* Whether the GPU is free and can run this build's kernels. StarPU ends the process otherwise. */
const char *gpu_probe(int ordinal);

/* Fills in the name, the cores, the memory and the speeds. */
void gpu_describe(struct device *device);
int64_t gpu_free_bytes(int ordinal);

/* Between these, a GPU that has been probed is this thread's device. */
bool gpu_enter(int ordinal);
void gpu_leave(bool entered);

/* The calling worker's stream. */
void *gpu_stream(void);

void *gpu_allocate(int ordinal, size_t bytes);
void gpu_deallocate(int ordinal, void *data);

/* Pinned host memory has the same address on every GPU. */
bool gpu_pin(void *data, size_t bytes);
void gpu_unpin(void *data);
bool gpu_is_pinned(const void *data);

/* The GPU whose memory this is, or -1. */
int gpu_ordinal_of(const void *data);

const char *gpu_zero(void *data, size_t bytes, void *stream);

/* A copy from or to a GPU, which is over when the stream has reached this point. */
const char *gpu_copy(const struct transfer *transfer, void *stream);

/* Waits for the stream, or for all that a GPU is doing. */
const char *gpu_finish(void *stream);
void gpu_settle(int ordinal);

/* A stamp takes the GPU's time when the stream, which is of this thread's device, reaches it. NULL
 * if that fails, or during a capture. The time between stamps is NaN if they cannot be compared. */
void *gpu_stamp(void *stream);
bool gpu_stamp_is_reached(void *stamp, bool waits);
double gpu_stamp_seconds(void *from, void *to);
void gpu_stamp_free(void *stamp);

/* Collects what this thread launches on the stream into a CUDA graph, rather than running it. The
 * second gives NULL if that failed, or the graph is not wanted. */
bool gpu_capture_begin(void *stream);
void *gpu_capture_end(void *stream, bool is_wanted);
const char *gpu_graph_launch(void *graph, void *stream);
void gpu_graph_free(void *graph);

/* The same for the launches of codelets/common/launch.h, and without disturbing other threads.
 * Those of one lane follow each other. */
enum { GPU_LANES = 16 };
bool gpu_record_begin(void);
void gpu_record_in_lane(int lane);
void *gpu_record_end(bool is_wanted);

/* Streams of this thread's GPU beside a worker's own, which is lane 0. Each has a workspace that
 * ends in zeros. After the fork they follow what that stream holds so far, and after the join it
 * follows them. */
struct gpu_lanes {
    void *streams[GPU_LANES], *event;
    char *workspaces[GPU_LANES];
    int ordinal;
};
struct gpu_lanes *gpu_lanes_new(size_t bytes, size_t zeroed_bytes); /* NULL if that fails */
const char *gpu_lanes_fork(const struct gpu_lanes *lanes, int count, void *stream);
void gpu_lanes_join(const struct gpu_lanes *lanes, int count, void *stream);
void gpu_lanes_free(struct gpu_lanes *lanes);

/* Around launches by one of the program's threads. The first is false if they might take or change
 * that thread's own CUDA error. The second waits for the stream. */
bool gpu_visit_begin(int ordinal);
const char *gpu_visit_end(void *stream);

/* Makes and frees the buffers that gpu_copy stages through, which is too slow for a first copy. */
void gpu_copy_start(const struct device *gpu);
void gpu_copy_stop(void);

#endif
