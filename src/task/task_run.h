/* Running tasks, on the thread that runs their bundle. */
#ifndef TASK_TASK_RUN_H
#define TASK_TASK_RUN_H

#include "task/task_parts.h"

/* Where a unit runs. */
struct site {
    void *stream;    /* NULL on a CPU */
    char *workspace; /* the cheap scratch, then the ticket */
    char *arena;     /* NULL if there was no room for it */
    int64_t *report;
};

/* Gives the task's tiles their memory, calls its kernel unless an input is marked, and settles it
 * unless it may report. */
void task_run(struct task *task, const struct site *site);

/* Acts on any report, and marks or commits the tiles that the task writes. */
void task_settle(struct task *task);

/* Gives memory to the tiles of the tasks from `first` up to `end`, so that they can be launched
 * together. False, with nothing failed, if any would not simply run. `sites` is by lane. */
bool tasks_open(struct task *first, const struct task *end, const struct site *sites);
void tasks_settle_as_run(struct task *first, const struct task *end);

/* For a unit whose tasks are open. */
enum pass_outcome unit_run_pass(struct task *first, const struct site *site);

/* A unit from start to end: as a pass if it can be, and else task by task. */
void unit_run(struct task *first, const struct site *sites);

#endif
