/* The threads that run callbacks. They are not workers, so a callback may wait. */
#ifndef RUNTIME_CALLBACKS_H
#define RUNTIME_CALLBACKS_H

#include <stdbool.h>

struct callback {
    void (*run)(struct callback *callback);
    struct callback *next;
};

bool callbacks_start(void);
void callbacks_stop(void);
void callbacks_queue(struct callback *callback);
bool callbacks_on_this_thread(void);

/* Brackets a wait. If this thread runs a callback, another takes its place meanwhile, since what
 * it waits for may be a callback still in the queue. */
void callbacks_wait_begin(void);
void callbacks_wait_end(void);

#endif
