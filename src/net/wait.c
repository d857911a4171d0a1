#include "future/callbacks.h"
#include "future/future.h"
#include "net/cluster.h"

pld_status pld_wait(pld_future future) {
    const bool is_collective = in_cluster() && !callbacks_on_this_thread();
    if (is_collective) futures_hurry(false); /* the others may be long in coming */
    pld_status status = is_collective ? cluster_meet(__func__) : PLD_OK;
    struct cause *cause = future_await_cause(future);
    if (!status) status = (is_collective ? cluster_tell : cause_tell)(cause);
    cause_drop(cause);
    return status;
}
