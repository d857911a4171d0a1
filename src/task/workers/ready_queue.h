/* Which worker takes a bundle that has become ready. It is given to one at once if it needs a team
 * or a GPU, or if it is the library's own work and a worker is idle. Any other waits in its host's
 * queue for the first worker that is free, so that none is stuck behind a long codelet. A GPU's
 * queue has only those that must not be prefetched for. The queues are Pleiad's scheduling policy
 * for StarPU. */
#ifndef TASK_WORKERS_READY_QUEUE_H
#define TASK_WORKERS_READY_QUEUE_H

#include "task/task_parts.h"

/* For the StarPU that Pleiad starts. In another, every bundle is given to a worker. */
extern struct starpu_sched_policy ready_queue_policy;

/* A codelet's bundle has chosen its device. From now on it adds to the delay there, so that the
 * next to choose does not count on the same idle core. */
void ready_queue_expect(struct bundle *bundle);

/* Before StarPU queues the bundle's task. */
void ready_queue_admit(struct bundle *bundle);

/* How long a bundle that became ready now would wait on the device, in seconds. */
double ready_queue_delay(const struct device *device);

/* As a worker begins a bundle: wakes others for those that still wait. */
void ready_queue_note_start(const struct bundle *bundle);

/* StarPU's priority for it, by which a worker orders those that it was given. */
int ready_queue_priority(const struct bundle *bundle);

#endif
