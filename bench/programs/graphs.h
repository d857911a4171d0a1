/* The baselines of graphs.c, which use StarPU, CUDA graphs and cuBLAS directly. */
#ifndef BENCH_GRAPHS_H
#define BENCH_GRAPHS_H

#include <stdbool.h>

enum { CHAIN_LENGTH = 100, CHAIN_ELEMENTS = 1000 };

/* The whole chain. It starts StarPU, so Pleiad must not be running. */
double time_starpu_chain(void);

double time_cuda_graph_chain(void);

#define OPTICS_GAIN (-0.5F)

struct optics {
    int command_count, slope_count;
    float *matrix;            /* row-major */
    float *slopes, *commands; /* pinned */
};

/* A frame copies the slopes in, adds the gain times the product to the commands, copies those out,
 * and waits. */
void *cublas_frames_begin(const struct optics *optics, bool as_graph);
void cublas_frame(void *frames);
void cublas_frames_end(void *frames);

#endif
