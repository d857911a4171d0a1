/* What every layer may need to know of the runtime as a whole. */
#ifndef BASE_STATE_H
#define BASE_STATE_H

#include <stdbool.h>

bool runtime_is_running(void);

/* Held while an operation is submitted, which puts the operations of all threads in one order.
 * Tasks never need it, so its holder may wait for them. The holder has the default floating-point
 * modes. */
void runtime_lock(void);
void runtime_unlock(void);

/* For pld_init and pld_shutdown; and for a forked child, in which nobody holds the lock. */
void runtime_set_running(bool is_running);
void runtime_abandon(void);

#endif
