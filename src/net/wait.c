/* pld_wait, in which the ranks agree on the outcome. */
#include "future/callbacks.h"
#include "future/future.h"
#include "net/cluster.h"

static bool has_succeeded(pld_future future) {
    futures_hurry(true);
    if (!pld_ready(future)) return false;
    struct cause *cause = operation_cause(future);
    cause_drop(cause);
    return !cause;
}

pld_status pld_wait(pld_future future) {
    const bool is_collective = in_cluster() && !callbacks_on_this_thread();
    if (is_collective && cluster_meet_if_done(__func__, has_succeeded(future))) return PLD_OK;
    struct cause *cause = future_await_cause(future);
    const pld_status status = (is_collective ? cluster_tell : cause_tell)(cause);
    cause_drop(cause);
    return status;
}
