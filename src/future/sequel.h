/* Operations that follow other futures: pld_then, pld_all, and the library's own steps. */
#ifndef FUTURE_SEQUEL_H
#define FUTURE_SEQUEL_H

#include "future/cause.h"
#include "future/loans.h"

#include <pleiad/future.h>

/* After each callback, `drop` discards what its thread is recording, and says whether it was. */
void sequels_start(bool (*drop)(void));

/* A future that has failed. The message starts with `call`. */
pld_future future_failure(const char *call, pld_status status, const char *format, ...)
    PRINTF_LIKE(3);

/* Calls `step` on a callback thread once `future` and `also` (if not NULL) are ready, with the
 * status of `future`. Unlike pld_then, this tells nobody of a failure: the result keeps that
 * cause. Otherwise it has what `step` returns, with the message that `step` gave error_set. `step`
 * is called exactly once, at once if the runtime is not running. */
pld_future future_after(const char *call, pld_future future, const pld_future *also,
                        pld_status (*step)(pld_status, void *), void *argument);

/* Whether it is unfinished, and follows other futures or a callback. */
bool future_has_sequel(pld_future future);

/* The loans that it waits for. */
struct holdup future_holdup(pld_future future);

/* Finds the callbacks that the futures depend on, which must get a thread however many wait. */
void sequels_want(int count, const pld_future *futures);

#endif
