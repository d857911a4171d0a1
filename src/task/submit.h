/* How the layers above submit a task. */
#ifndef TASK_SUBMIT_H
#define TASK_SUBMIT_H

#include "task/task.h"

/* cells_launch; or batch_add, if the operation's tasks are being collected into a batch. */
void task_submit(struct operation *operation, const struct task_request *request);

/* A task that only brings a tile to a device: to read it, to write it, or (PLD_WRITE) to lift its
 * mark, since the caller will overwrite it. Only the device's rank submits one. */
void task_bring(struct operation *operation, struct tile *tile, const struct device *device,
                pld_access access);

/* Brings a tile to its keeper, which then counts as where it was last written. */
void task_bring_to_keeper(struct operation *operation, struct tile *tile);

#endif
