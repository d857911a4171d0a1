/* The one place that makes a StarPU task. */
#ifndef TASK_WINDOW_BUNDLE_H
#define TASK_WINDOW_BUNDLE_H

#include "base/recycler.h"
#include "task/task_parts.h"

/* Tasks that fit its blocks come from here, inside runtime_lock. */
extern struct recycler task_recycler;

/* All four need the window's lock. A bundle of several tasks is submitted one by one if there is no
 * host memory for it. */
void bundle_submit(struct bundle *bundle);
void bundle_submit_alone(struct task *task); /* which needs no plan */

/* If StarPU has nothing under way and the bundle is short, runs it on this thread, which spares
 * waking a worker and being woken. A thread that is not waiting takes only tasks
 * that are over sooner than they could be handed to another core. */
bool bundle_run_here(struct bundle *bundle, bool waits);

/* Runs tasks that are chained by `next` on this thread, each by itself; see direct.h. */
void bundle_run_in_turn(struct task *first);

#define BRIEF_SECONDS 30e-6 /* for each step */

/* Whether StarPU has any; whether it has one whose steps may not be brief; and how many it has run.
 */
bool bundles_are_pending(void);
bool bundles_are_long(void);
int64_t bundles_ended(void);

#endif
