/* The statuses of the latest million failed operations that have left the store of operations.
 * All of this runs inside that store's lock. */
#ifndef FUTURE_OLD_FAILURES_H
#define FUTURE_OLD_FAILURES_H

#include "future/cause.h"

void old_failures_add(uint64_t sequence, pld_status status);

/* A static cause; or NULL if the operation did not fail. */
struct cause *old_failures_find(uint64_t sequence);

void old_failures_clear(void);

#endif
