/* A batch is a sequence of tasks for one device that is submitted as one, any number of times. On a
 * GPU it is also launched as one, from a CUDA graph. All of this needs runtime_lock. */
#ifndef TASK_REPLAY_BATCH_H
#define TASK_REPLAY_BATCH_H

#include "task/task.h"

/* NULL without memory. */
struct batch *batch_new(const struct device *device);
const struct device *batch_device(const struct batch *batch);

/* Takes the place of task_submit for an operation that has a batch. Refuses the operation if the
 * task cannot be part of it. The batch has memory of its own for temporary tiles. */
void batch_add(struct operation *operation, const struct task_request *request);

/* For a batch that is to be a script (script.h), and only listens while its tasks are submitted. A
 * message's tile is NULL if it is not small. What a script cannot hold spoils the batch. */
void batch_note_task(struct batch *batch, const struct task_request *request);
void batch_note_message(struct batch *batch, struct tile *tile, int peer, bool is_receive);

/* After the last task. False if the batch is spoiled, or too large to be worth having. */
bool batch_close(struct batch *batch);

/* The estimated time of one run, with its tiles on its device. */
double batch_seconds(const struct batch *batch);

/* Whether it has long steps, which the window may fuse if they are submitted by themselves. */
bool batch_loses_to_window(const struct batch *batch);

/* The tiles that were not temporary must still exist. If it fails, it marks all that it writes. */
void batch_submit(struct operation *operation, struct batch *batch);

/* Frees it after the work on it. NULL is allowed. */
void batch_free(struct batch *batch);

#endif
