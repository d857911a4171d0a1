#include "future/sequel.h"

#include "base/place.h"
#include "base/state.h"
#include "future/callbacks.h"
#include "future/operation.h"
#include "future/throttle.h"

#include <math.h>
#include <pleiad/task.h>
#include <stdlib.h>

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
    int priority;
    bool is_throttled, is_wanted;
    struct sequel *next_wanted;
    int waiting, count;
    struct link {
        struct watcher watcher;
        struct sequel *sequel;
        pld_future future;
    } links[];
};

static bool (*drop_recording)(void);

void sequels_start(bool (*drop)(void)) { drop_recording = drop; }

struct holdup future_holdup(pld_future future) {
    if (!loans_exist()) return (struct holdup){0};
    operations_lock();
    const struct operation *operation = operation_unfinished(future);
    const struct holdup holdup = operation ? operation->holdup : (struct holdup){0};
    operations_unlock();
    return holdup;
}

bool future_has_sequel(pld_future future) {
    operations_lock();
    const struct operation *operation = operation_unfinished(future);
    const bool has_sequel = operation && operation->sequel;
    operations_unlock();
    return has_sequel;
}

static void push_unwanted(struct sequel **stack, pld_future future) {
    const struct operation *operation = operation_unfinished(future);
    struct sequel *sequel = operation ? operation->sequel : NULL;
    if (!sequel || sequel->is_wanted) return;
    sequel->is_wanted = true;
    sequel->next_wanted = *stack;
    *stack = sequel;
}

void sequels_want(int count, const pld_future *futures) {
    struct sequel *stack = NULL;
    operations_lock();
    for (int i = 0; i < count; i++) push_unwanted(&stack, futures[i]);
    for (struct sequel *sequel; (sequel = stack);) {
        stack = sequel->next_wanted;
        if (sequel->step.function) callbacks_want(&sequel->callback);
        for (int i = 0; i < sequel->count; i++) push_unwanted(&stack, sequel->links[i].future);
    }
    operations_unlock();
}

pld_future future_failure(const char *call, pld_status status, const char *format, ...) {
    struct operation *operation = operation_begin(call);
    va_list values;
    va_start(values, format);
    operation_fail_with(operation, status, format, values);
    va_end(values);
    return operation_release(operation);
}

static void run_step(struct callback *callback) {
    struct sequel *sequel = (struct sequel *)callback;
    struct operation *operation = sequel->operation;
    const struct step step = sequel->step;
    struct cause *cause = operation_cause(sequel->links[0].future);
    const pld_status before = cause ? cause->status : PLD_OK;
    pld_use(sequel->place);
    pld_use_priority(sequel->priority);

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
    if (drop_recording())
        operation_fail(operation, PLD_E_ARGUMENT,
                       "the callback returned while recording; call pld_record_end first");
    cause_drop(cause);
    if (sequel->is_throttled) throttle_add(THROTTLE_CALLBACKS, -1);
    operation_release(operation);
}

/* Inside the store's lock. Returns the operation if it has nothing left to do. */
static struct operation *count_down(struct sequel *sequel, int ready) {
    if (sequel->waiting -= ready) return NULL;
    if (sequel->step.function) {
        callbacks_queue(&sequel->callback);
        return NULL;
    }
    struct operation *operation = sequel->operation;
    for (int i = 0; i < sequel->count; i++)
        operation_inherit(operation, operation_cause_locked(sequel->links[i].future));
    return operation;
}

static struct operation *link_ended(struct watcher *watcher) {
    return count_down(((struct link *)watcher)->sequel, 1);
}

static pld_future follow(const char *call, int count, const pld_future *futures, struct step step) {
    struct holdup holdup = {0};
    for (int i = 0; i < count; i++) holdup = holdup_join(holdup, future_holdup(futures[i]));
    const bool is_throttled = step.function && !holdup.slots;
    if (is_throttled && runtime_is_running() && !callbacks_on_this_thread())
        throttle_wait(THROTTLE_CALLBACKS);
    struct operation *operation = operation_begin(call);
    /* The library's own steps must run, and are bounded by their callers. */
    if ((!step.function || step.is_callers) && !holdup_admits_call(holdup, HELD_UP_FOLLOWER))
        operation_refuse(operation, PLD_E_MEMORY, TOO_MANY_HELD_UP);
    struct sequel *sequel =
        operation->refused ? NULL : malloc(sizeof *sequel + (size_t)count * sizeof(struct link));
    if (!operation_needs(operation, sequel)) {
        if (step.function && !step.is_callers) {
            for (int i = 0; i < count; i++) operations_await(1, &futures[i], INFINITY);
            step.function(operation->cause->status, step.argument);
        }
        return operation_release(operation);
    }
    const pld_future result = operation->future;
    *sequel = (struct sequel){.callback.run = run_step,
                              .operation = operation,
                              .step = step,
                              .place = place_present(),
                              .priority = priority_present(),
                              .is_throttled = is_throttled,
                              .waiting = count + 1,
                              .count = count};
    operation->sequel = sequel;
    operation->holdup = holdup;
    if (is_throttled) throttle_add(THROTTLE_CALLBACKS, 1);

    int ready = 1; /* the extra one keeps the sequel alive during this loop */
    for (int i = 0; i < count; i++) {
        sequel->links[i] = (struct link){{.ended = link_ended}, sequel, futures[i]};
        ready += !operation_watch(futures[i], &sequel->links[i].watcher);
    }
    operations_lock();
    const bool has_ended = count_down(sequel, ready);
    operations_unlock();
    return has_ended ? operation_release(operation) : result;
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
