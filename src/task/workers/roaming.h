/* A codelet's task that may run on several devices chooses one when it is ready, as StarPU's dmdas
 * does: the one on which it will end first, by the work that waits there, the bytes that must come,
 * and the time that such tasks have taken before. */
#ifndef TASK_WORKERS_ROAMING_H
#define TASK_WORKERS_ROAMING_H

#include <stdint.h>

struct roaming {
    uint32_t choices;        /* a bit for each slot; 0: it stays on its device */
    struct history *history; /* NULL if it is not timed */
    struct level *level;     /* where its time counts for tasks of other priorities, or NULL */
    double started;
};

struct bundle;

/* For a bundle that is a codelet's task. The first may change its device, and its estimate. */
void roaming_choose(struct bundle *bundle);
void roaming_note_start(struct bundle *bundle);
void roaming_note_end(struct bundle *bundle);

void roaming_forget(void);

#endif
