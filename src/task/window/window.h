/* Tasks wait briefly in the window, so that they can be fused and bundled. It is emptied when
 * anyone waits or asks, when it is full, before a tile is held, and when nothing has entered it for
 * some tens of microseconds. It has a lock of its own, since a thread that waits has no other. */
#ifndef TASK_WINDOW_WINDOW_H
#define TASK_WINDOW_WINDOW_H

#include "task/task_parts.h"

/* If it is not `on`, each task is submitted at once. A thread that waits runs tasks itself only if
 * Pleiad is StarPU's only user. False if the thread that watches the window cannot be made. */
bool window_start(bool is_on, bool has_starpu_alone);
void window_stop(void);
bool window_is_on(void);

/* For tests that must not depend on timing: while this is set, silence does not empty it. */
extern atomic_bool window_ignores_silence;

/* Needs runtime_lock, and may wait for the throttle. */
void window_add(struct task *task);

/* For a thread that asks about a future that is not ready, or that `waits` until it is. */
void window_hurry(bool waits);

/* Frees a tile after the work on it. `freer`, if not NULL, ends only then, and repeats its mark. */
void tile_free(struct tile *tile, struct operation *freer);

/* Empties it before a hold on the tile, which hold_set_end ends. Needs runtime_lock. */
void window_note_hold(struct tile *tile, bool changes);

#endif
