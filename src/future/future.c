#include "future/future.h"

#include "base/activity.h"
#include "base/state.h"
#include "future/callbacks.h"
#include "future/operation.h"

#include <math.h>
#include <time.h>

static void (*_Atomic hurrier)(bool waits);

void futures_start(void (*hurry)(bool waits)) { hurrier = hurry; }

void futures_hurry(bool waits) {
    void (*given)(bool) = hurrier;
    if (given && runtime_is_running()) given(waits);
}

static int await(int count, const pld_future *futures, double seconds) {
    int ready = operations_await(count, futures, 0);
    if (ready >= 0) return ready;
    futures_hurry(seconds == INFINITY);
    sequels_want(count, futures);
    if (seconds <= 0) return ready;
    callbacks_wait_begin();
    ready = operations_await(count, futures, seconds);
    callbacks_wait_end();
    return ready;
}

/* Another thread may release what this one has acquired, so a wait for such work is given up only
 * once the runtime has stood still for this long. */
#define RELEASE_PATIENCE_SECONDS 2.0
#define UNRELEASED(call)                                                                        \
    {                                                                                           \
        .status = PLD_E_TIMEOUT, .told = true,                                                  \
        .message = call ": the work waits for an array that this thread has acquired; call "    \
                        "pld_release first, or pld_wait_for if another thread is to release it" \
    }

static bool all_wait_for_own_release(int count, const pld_future *futures) {
    for (int i = 0; i < count; i++)
        if (!holdup_is_own(future_holdup(futures[i]))) return false;
    return true;
}

/* The index of a future that is ready, or -1 if none will be before this thread's release. */
static int await_unless_stuck(int count, const pld_future *futures) {
    struct standstill standstill = {.counts_callbacks = true};
    if (!all_wait_for_own_release(count, futures)) return await(count, futures, INFINITY);
    futures_hurry(false);
    sequels_want(count, futures);
    callbacks_wait_begin();
    int ready = -1;
    while (ready < 0 && (standstill_seconds(&standstill) < RELEASE_PATIENCE_SECONDS ||
                         !all_wait_for_own_release(count, futures)))
        ready = operations_await(count, futures, STANDSTILL_LOOK_SECONDS);
    callbacks_wait_end();
    return ready;
}

void release_await(struct holdup holdup) {
    struct standstill standstill = {.counts_callbacks = true};
    if (!holdup_is_own(holdup) || holdup_was_awaited(holdup)) return;
    callbacks_wait_begin();
    while (holdup_is_own(holdup) && standstill_seconds(&standstill) < RELEASE_PATIENCE_SECONDS)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    callbacks_wait_end();
}

bool future_settle_unless_stuck(pld_future future) { return await_unless_stuck(1, &future) == 0; }

static bool sync_is_stuck(void *standstill) {
    return loans_exist() && holdup_is_own(holdup_of_all_work()) &&
           standstill_seconds(standstill) >= RELEASE_PATIENCE_SECONDS;
}

struct cause *futures_drain(void) {
    static struct cause unreleased = UNRELEASED("pld_sync");
    struct standstill standstill = {.counts_callbacks = true};
    futures_hurry(true);
    return operations_drain(sync_is_stuck, &standstill) ? causes_first_untold() : &unreleased;
}

void future_settle(pld_future future) { await(1, &future, INFINITY); }

bool pld_ready(pld_future future) { return await(1, &future, 0) == 0; }

pld_status future_wait_here(pld_future future) {
    future_settle(future);
    return operation_tell(future);
}

struct cause *future_await_cause(pld_future future) {
    static struct cause unreleased = UNRELEASED("pld_wait");
    return await_unless_stuck(1, &future) ? &unreleased : operation_cause(future);
}

pld_status pld_wait_for(pld_future future, double seconds) {
    if (isnan(seconds)) return error_set(PLD_E_ARGUMENT, "pld_wait_for: seconds is NaN");
    if (await(1, &future, seconds) < 0)
        return error_set(PLD_E_TIMEOUT, "pld_wait_for: not ready after %g seconds", seconds);
    return operation_tell(future);
}

pld_status pld_wait_any(int *which, int count, const pld_future *futures) {
    static struct cause unreleased = UNRELEASED("pld_wait_any");
    if (which) *which = -1;
    if (count < 1)
        return error_set(PLD_E_ARGUMENT, "pld_wait_any: count is %d, and must be 1 or more", count);
    if (!which || !futures)
        return error_set(PLD_E_ARGUMENT, "pld_wait_any: %s is NULL", which ? "futures" : "which");
    *which = await_unless_stuck(count, futures);
    return *which < 0 ? cause_tell(&unreleased) : operation_tell(futures[*which]);
}
