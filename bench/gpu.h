/* The baselines on the GPU: CUDA and CUB, called directly. A failure ends the job. */
#ifndef BENCH_GPU_H
#define BENCH_GPU_H

#include "bench/bench.h"

#ifdef __cplusplus
extern "C" {
#endif

void *gpu_allocate(size_t bytes);
void gpu_free(void *memory);
size_t gpu_free_bytes(void);
void gpu_copy(void *to, const void *from, size_t bytes); /* in any direction; waits */
void gpu_wait(void);

/* Neither waits. */
void gpu_begin_copy(void *to, const void *from, size_t bytes);
void gpu_add(float *y, const float *x, int count);

/* Copies to and from the GPU at once, on two streams, and waits. */
void gpu_copy_both_ways(void *to_gpu, const void *from_host, void *to_host, const void *from_gpu,
                        size_t bytes);

/* Buffers for sorting or summing `count` elements, which lie at `data`. */
struct cub_buffers {
    pld_type type;
    int count;
    void *data, *spare, *scratch;
    size_t scratch_bytes;
};

struct cub_buffers cub_prepare_sort(pld_type type, int64_t count);
struct cub_buffers cub_prepare_sum(int64_t count);
void cub_free(const struct cub_buffers *buffers);

/* Neither waits. The sorted keys are at `data`, and the sum of floats at `spare`. */
void cub_sort(struct cub_buffers *buffers);
void cub_sum(struct cub_buffers *buffers);

/* Reports a sum of floats beside CUB's. */
void reduce_on_gpu(const struct job *job, const pld_reducer *sum, const char *name);

#ifdef __cplusplus
}
#endif

#endif
