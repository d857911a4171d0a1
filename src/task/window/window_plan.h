/* Joins tasks into passes, and those into bundles. It needs the window's lock. */
#ifndef TASK_WINDOW_WINDOW_PLAN_H
#define TASK_WINDOW_WINDOW_PLAN_H

#include "task/task_parts.h"

struct window_plan {
    int count;
    struct bundle *bundles[WINDOW_MOST_TASKS]; /* in an order that their dependencies allow */
    struct tile *freed; /* that have had their last task, and are not local to a bundle */
};

/* The tasks leave the window. They are in the order submitted. */
void window_plan(struct window_plan *plan, struct task *const *tasks, int count);
void window_plan_stop(void);

#endif
