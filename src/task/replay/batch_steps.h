/* What building a batch (batch.c) and running it (batch_run.c) share. */
#ifndef TASK_REPLAY_BATCH_STEPS_H
#define TASK_REPLAY_BATCH_STEPS_H

#include "task/replay/batch.h"

/* The first buffer is the arena, which holds the temporary tiles and then the scratch. Every run
 * writes it, so no two runs overlap, and a run may change the batch. */
enum { BATCH_ARENA, BATCH_MOST_BUFFERS = 256 };

struct spot {
    int buffer; /* -1: no memory */
    int64_t offset;
};

/* One allocation holds this, then the spots, the kernel's tiles and its argument. */
struct step {
    const struct kernel *kernel;
    const char *call;
    int count, threads;
    bool has_scratch;                     /* in the arena */
    int64_t bytes_to_gpu, bytes_from_gpu; /* the caller's */
    struct spot *spots;
    pld_tile *tiles;
    void *argument;
    struct step *next;
    int peer; /* of a message, whose one tile has a row for each byte */

    /* The CUDA graph of the steps from this one up to `graph_end`. */
    void *graph;
    struct step *graph_end;
    int failed_captures;
};

/* The steps that one task runs. Only the host can act on a report, so a segment ends with any step
 * that may make one. */
struct segment {
    struct kernel kernel;
    struct step *first, *last, *end;
    struct task_needs needs;
    void **addresses; /* of the buffers and the cheap scratch, in the last run */
};

struct batch {
    const struct device *device;
    atomic_int holds;
    struct step *steps, **steps_end;
    int step_count, serial_count, fusable_count, segment_count, buffer_count;
    struct segment *segments;
    int64_t temporary_bytes, scratch_bytes;
    double seconds;
    bool is_spoiled;
    char reason[ERROR_BYTES];
    struct task_operand buffers[BATCH_MOST_BUFFERS];
};

/* A segment's kernel takes this, and has the batch's buffers as its operands. */
struct segment_argument {
    struct batch *batch;
    struct segment *segment;
};

/* These only stand for a script's messages. */
extern const struct kernel batch_send_kernel, batch_receive_kernel;

/* `buffers` are followed by a task's extra tiles. */
pld_status batch_run_step(struct batch *batch, struct step *step, const pld_tile *buffers,
                          void *stream);
void batch_let_go(struct batch *batch);

pld_status segment_run_on_cpu(const pld_tile *buffers, const void *argument);
pld_status segment_run_on_gpu(const pld_tile *buffers, const void *argument, void *stream);

#endif
