#include "call/call.h"

#include "base/state.h"
#include "call/fingerprint.h"
#include "call/graph.h"
#include "call/holdups.h"
#include "future/callbacks.h"
#include "net/cluster.h"
#include "task/replay/batch.h"

#include <stdlib.h>

static _Thread_local struct call *enclosing;

void call_refuse_as(struct call *call, struct cause *cause) {
    if (!call_ok(call)) return;
    operation_inherit(call->operation, cause);
    call->operation->refused = true;
}

static struct call new_call(const char *name, struct operation *operation) {
    static uint64_t last_serial; /* inside runtime_lock */
    return (struct call){.name = name,
                         .serial = ++last_serial,
                         .operation = operation,
                         .allowance = {.cpus = true, .gpus = true},
                         .takes = TAKES_ALL};
}

struct call call_inner(const char *name) {
    return new_call(name, operation_begin(name));
}

void call_enclose(struct call *whole) { enclosing = whole; }
struct call *call_enclosing(void) {
    return enclosing;
}

const struct device *call_batch_device(const struct call *call) {
    return call->operation->batch ? batch_device(call->operation->batch) : NULL;
}

void call_require_unrecorded(struct call *call) {
    CALL_REQUIRE(call, !call->graph, NOT_RECORDABLE);
}

void call_require_may_wait(struct call *call) {
    call_require_unrecorded(call);
    CALL_REQUIRE(call, !holdup_is_own(call->operation->holdup), WAITS_FOR_OWN_RELEASE);
}

struct call call_begin_alone(const char *name) {
    if (enclosing)
        operation_hold(enclosing->operation);
    else
        runtime_lock();
    struct call call = new_call(name, enclosing ? enclosing->operation : operation_begin(name));
    call.graph = graph_in_progress();
    call.allowance = place_allowance(NULL);
    call.floats = !in_cluster();
    call.is_alone = true;
    call.is_enclosed = enclosing != NULL;
    return call;
}

struct call call_begin_regardless(const char *name) {
    struct call call = call_begin_alone(name);
    call.is_alone = call.is_astray = in_cluster() && callbacks_on_this_thread();
    CALL_REQUIRE(&call, !call.is_astray,
                 "in a cluster a callback may not call it, since all ranks must make their calls "
                 "in one order");
    fingerprint_begin(&call);
    if (in_cluster() && !enclosing && call_ok(&call)) call.operation->identity = cluster_hash();
    return call;
}

struct call call_begin(const char *name) {
    struct call call = call_begin_regardless(name);
    if (cluster_divergence()) call_refuse_as(&call, cluster_divergence());
    call.is_astray = call.is_astray || cluster_divergence();
    return call;
}

void *call_allocate(struct call *call, int64_t count, size_t size) {
    if (!call_ok(call)) return NULL;
    return operation_needs(call->operation, calloc((size_t)most_of(count, 1), size));
}

void call_mark(const struct call *call, struct array *output, bool is_renewed) {
    output->write_count++;
    if (!call_ok(call)) {
        operation_mark(&output->mark, call->operation);
        output->damaged = output->damaged || call->has_written;
    } else if (is_renewed) {
        operation_mark(&output->mark, NULL);
        output->damaged = false;
    }
}

/* An array first used beside one that is split is split alike, so that nothing has to move. */
void call_settle(struct call *call, const struct view *view) {
    struct array *array = view->array;
    if (!call_ok(call) || !array) return;
    if (!array->distribution && call->model && call->model->lines == array->lines) {
        array->distribution = distribution_clone(call->operation, call->model);
        if (array->distribution) array->distribution->kind = PLD_AUTOMATIC;
    } else if (!array->distribution) {
        const int64_t bytes = array->lines * array->width * (int64_t)type_size(array->type);
        array->distribution =
            distribution_automatic(call->operation, &call->allowance, array->lines, bytes, NULL);
    }
    array_settle(call->operation, array);
    if (!call_ok(call)) return;
    if (!call->takes_local && !array->temporary)
        fingerprint_distribution(call, array->distribution);
    if (!call->model && !array->temporary && array->distribution->count > 1 &&
        !distribution_is_copy(array->distribution) && !distribution_is_cyclic(array->distribution))
        call->model = array->distribution;
}
