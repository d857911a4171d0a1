/* The jobs of sorting and selecting, and their baselines on the GPU. */
#ifndef BENCH_SELECTION_H
#define BENCH_SELECTION_H

#include "bench/gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

void sort_on_gpu(const struct job *job);
void sort_round_trip(const struct job *job);
void sort_pinned_round_trip(const struct job *job);
void sort_on_cpus(const struct job *job);
void sort_pairs(const struct job *job);

/* None of these waits. With no scratch yet, those that need any only say how much. */

/* The values are as wide as the keys, and have no scratch of their own. */
void cub_sort_pairs(struct cub_buffers *keys, struct cub_buffers *values);

struct gpu_selection {
    float *out;
    const float *x;
    const int32_t *choice; /* flags or indices */
    int64_t count, columns;
    int64_t *found;
    void *scratch;
    size_t scratch_bytes;
};

void cub_select_flagged(struct gpu_selection *selection);
void gather_by_hand(struct gpu_selection *selection); /* with a thread for each element */

#ifdef __cplusplus
}
#endif

#endif
