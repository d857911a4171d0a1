/* Waiting for futures, and making futures that follow others. */
#include "runtime/future.h"

#include "runtime/callbacks.h"
#include "runtime/cluster.h"
#include "runtime/place.h"
#include "runtime/runtime.h"
#include "runtime/throttle.h"

#include <math.h>
#include <pleiad/device.h>
#include <stdlib.h>

static int await(int count, const pld_future *futures, double seconds) {
    int ready = operations_await(count, futures, 0);
    if (ready >= 0 || seconds <= 0) return ready;
    callbacks_wait_begin();
    ready = operations_await(count, futures, seconds);
    callbacks_wait_end();
    return ready;
}

void future_settle(pld_future future) { await(1, &future, INFINITY); }

bool pld_ready(pld_future future) { return await(1, &future, 0) == 0; }

pld_status future_wait_here(pld_future future) {
    future_settle(future);
    return cause_tell(operation_cause(future));
}

pld_status pld_wait(pld_future future) {
    if (!in_cluster() || callbacks_on_this_thread()) return future_wait_here(future);
    const pld_status status = cluster_meet(__func__);
    future_settle(future);
    return status ? status : cluster_tell(operation_cause(future));
}

pld_status pld_wait_for(pld_future future, double seconds) {
    if (isnan(seconds)) return error_set(PLD_E_ARGUMENT, "pld_wait_for: seconds is NaN");
    if (await(1, &future, seconds) < 0)
        return error_set(PLD_E_TIMEOUT, "pld_wait_for: not ready after %g seconds", seconds);
    return cause_tell(operation_cause(future));
}

pld_status pld_wait_any(int *which, int count, const pld_future *futures) {
    if (which) *which = -1;
    if (count < 1)
        return error_set(PLD_E_ARGUMENT, "pld_wait_any: count is %d, and must be 1 or more", count);
    if (!which || !futures)
        return error_set(PLD_E_ARGUMENT, "pld_wait_any: %s is NULL", which ? "futures" : "which");
    *which = await(count, futures, INFINITY);
    return cause_tell(operation_cause(futures[*which]));
}

pld_future future_failure(const char *call, pld_status status, const char *format, ...) {
    struct operation *operation = operation_begin(call);
    va_list values;
    va_start(values, format);
    operation_fail_with(operation, status, format, values);
    va_end(values);
    return operation_release(operation);
}

struct step {
    pld_status (*function)(pld_status, void *); /* NULL: the futures are only joined */
    void *argument;
    bool is_callers; /* it is told of a failure, and decides the result */
};

/* An operation that goes on when some futures are ready. */
struct sequel {
    struct callback callback;
    struct operation *operation;
    struct step step;
    pld_place place;
    atomic_int waiting;
    int count;
    struct link {
        struct watcher watcher;
        struct sequel *sequel;
        pld_future future;
    } links[];
};

static void run_step(struct callback *callback) {
    struct sequel *sequel = (struct sequel *)callback;
    struct operation *operation = sequel->operation;
    const struct step step = sequel->step;
    struct cause *cause = operation_cause(sequel->links[0].future);
    const pld_status before = cause ? cause->status : PLD_OK;
    pld_use(sequel->place);
    free(sequel);

    error_clear();
    if (step.is_callers) cause_tell(cause);
    operation_act_for(operation);
    const pld_status status = step.function(before, step.argument);
    operation_act_for(NULL);

    if (cause && (status == before || !step.is_callers))
        operation_inherit(operation, cause);
    else if (status && step.is_callers)
        operation_fail(operation, status, "the callback returned %s%s%s", pld_status_name(status),
                       *pld_error() ? " after " : "", pld_error());
    else if (status)
        operation_fail(operation, status, "%s", pld_error());
    /* The next callback on this thread would have its operations recorded, and never run. */
    if (runtime_drop_recording())
        operation_fail(operation, PLD_E_ARGUMENT,
                       "the callback returned while recording; call pld_record_end first");
    throttle_add(THROTTLE_CALLBACKS, -1);
    operation_release(operation);
}

/* Returns the operation if it has nothing left to do. */
static struct operation *count_down(struct sequel *sequel, int ready,
                                    struct cause *(*cause_of)(pld_future)) {
    if (atomic_fetch_sub(&sequel->waiting, ready) > ready) return NULL;
    if (sequel->step.function) {
        callbacks_queue(&sequel->callback);
        return NULL;
    }
    struct operation *operation = sequel->operation;
    for (int i = 0; i < sequel->count; i++)
        operation_inherit(operation, cause_of(sequel->links[i].future));
    free(sequel);
    return operation;
}

static struct operation *link_ended(struct watcher *watcher) {
    return count_down(((struct link *)watcher)->sequel, 1, operation_cause_locked);
}

static pld_future follow(const char *call, int count, const pld_future *futures, struct step step) {
    if (step.function && !callbacks_on_this_thread()) throttle_wait(THROTTLE_CALLBACKS);
    struct operation *operation = operation_begin(call);
    struct sequel *sequel =
        operation->refused ? NULL : malloc(sizeof *sequel + (size_t)count * sizeof(struct link));
    if (!sequel) {
        operation_refuse(operation, PLD_E_MEMORY, "no host memory is left");
        if (step.function && !step.is_callers) {
            for (int i = 0; i < count; i++) future_settle(futures[i]);
            step.function(operation->cause->status, step.argument);
        }
        return operation_release(operation);
    }
    const pld_future result = operation->future;
    *sequel = (struct sequel){.callback.run = run_step,
                              .operation = operation,
                              .step = step,
                              .place = place_present(),
                              .waiting = count + 1,
                              .count = count};
    if (step.function) throttle_add(THROTTLE_CALLBACKS, 1);

    int ready = 1; /* the extra one keeps the sequel alive during this loop */
    for (int i = 0; i < count; i++) {
        sequel->links[i] = (struct link){{.ended = link_ended}, sequel, futures[i]};
        ready += !operation_watch(futures[i], &sequel->links[i].watcher);
    }
    if (count_down(sequel, ready, operation_cause)) operation_release(operation);
    return result; // NOLINT(clang-analyzer-unix.Malloc): the watchers own the sequel
}

pld_future future_after(const char *call, pld_future future, const pld_future *also,
                        pld_status (*step)(pld_status, void *), void *argument) {
    const pld_future both[] = {future, also ? *also : future};
    return follow(call, 2, both, (struct step){step, argument, false});
}

pld_future pld_then(pld_future future, pld_status (*callback)(pld_status, void *), void *argument) {
    if (!callback) return future_failure("pld_then", PLD_E_ARGUMENT, "callback is NULL");
    return follow("pld_then", 1, &future, (struct step){callback, argument, true});
}

pld_future pld_all(int count, const pld_future *futures) {
    if (count < 0) return future_failure("pld_all", PLD_E_ARGUMENT, "count is %d", count);
    if (count && !futures) return future_failure("pld_all", PLD_E_ARGUMENT, "futures is NULL");
    return follow("pld_all", count, futures, (struct step){0});
}
