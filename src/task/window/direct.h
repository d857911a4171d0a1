/* Between ranks, a message through StarPU passes three threads, which takes many times as long as
 * the message itself. So while StarPU has nothing under way, the thread that empties a window of
 * brief tasks and small messages runs them itself, in order. All ranks have submitted their
 * messages in one order, so that cannot deadlock; and what is kept waiting goes to StarPU after
 * all. */
#ifndef TASK_WINDOW_DIRECT_H
#define TASK_WINDOW_DIRECT_H

#include "task/task_parts.h"

bool direct_suits(const struct task *task);

/* Needs the window's lock. Runs the first of the tasks, perhaps none, and returns their number.
 * Only if it `may_wait` does it wait at all, and then a millisecond at most for any one step. An
 * errand that it has begun and cannot finish goes to `hand_over`. */
int direct_run(struct task *const *tasks, int count, bool may_wait,
               void (*hand_over)(struct errand *));

#endif
