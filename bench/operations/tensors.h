/* The jobs on tensors that need a GPU. */
#ifndef BENCH_OPERATIONS_TENSORS_H
#define BENCH_OPERATIONS_TENSORS_H

#include "bench/bench.h"

void transform_on_gpu(const struct job *job);
void frame_on_gpu(const struct job *job);
void cube_stencil_on_gpu(const struct job *job);
void permute_on_gpu(const struct job *job);
void axis_sums_on_gpu(const struct job *job);
void row_sorts_on_gpu(const struct job *job);
void row_scans_on_gpu(const struct job *job);
void top_on_gpu(const struct job *job);
void unsigned_sort_on_gpu(const struct job *job);
void batch_gemm_on_gpu(const struct job *job);

/* The shapes of transform_on_gpu, which a job has as its `columns`. */
enum { FFT_CUBE, FFT_SQUARE, FFT_BATCH, FFT_LINE };

#endif
