/* Which tasks are ordered by leases (task/lease.h): users' codelets on the host, once nothing else
 * has used their tiles for a while. StarPU gets such a task, with no data, when its turn has come.
 * All but the last of these need the window's lock. */
#ifndef TASK_WINDOW_LEASING_H
#define TASK_WINDOW_LEASING_H

#include "task/task_parts.h"

/* Leases need a StarPU whose tasks are all Pleiad's. */
void leasing_start(bool is_allowed);

/* Whether the task is of the kind; and if so, opens the leases if that pays, and returns whether it
 * has them all. */
bool leasing_suits(const struct task *task);
bool leasing_prepare(const struct task *task);

/* Calls `ready` with the task's bundle when its turn has come on all its tiles. */
void leasing_claim(struct task *task, void (*ready)(struct bundle *));
void leasing_end(const struct task *task);

#endif
