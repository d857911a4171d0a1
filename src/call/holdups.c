#include "call/holdups.h"

#include "array/wrapping.h"
#include "base/state.h"
#include "call/graph.h"
#include "future/future.h"
#include "net/cluster.h"

static struct array *used; /* by the call in progress */

static bool is_lent_against(const struct array *array, bool writes) {
    const struct wrapping *wrapping = array->wrapping;
    return wrapping && wrapping->holds && (writes || wrapping->is_lent_for_writing);
}

static struct holdup holdup_of_use(struct array *array, bool writes) {
    return holdup_join(writes ? array->writes_wait_for : array->reads_wait_for,
                       is_lent_against(array, writes) ? holdup_by(&array->wrapping->loan)
                                                      : (struct holdup){0});
}

void holdups_await_release(pld_array array, bool writes) {
    if (!loans_exist() || in_cluster() || graph_in_progress()) return;
    const struct view view = view_of(array);
    runtime_lock();
    const struct array *found = table_find(view.slot, view.generation);
    struct holdup holdup = {0};
    if (found && !is_lent_against(found, writes))
        holdup = writes ? found->writes_wait_for : found->reads_wait_for;
    runtime_unlock();
    release_await(holdup);
}

void call_note_use(struct call *call, struct array *array, bool writes) {
    if (!array || !loans_exist() || call_enclosing() || call->graph || !call_ok(call)) return;
    if (array->use == UNUSED) {
        array->next_used = used;
        used = array;
    }
    if (array->use != IS_WRITTEN) array->use = writes ? IS_WRITTEN : IS_READ;

    struct operation *operation = call->operation;
    const struct holdup before = operation->holdup;
    operation->holdup = holdup_join(before, holdup_of_use(array, writes));
    const struct holdup added = {operation->holdup.slots & ~before.slots, operation->holdup.as_of};
    if (!holdup_admits_call(added, HELD_UP_OPERATION))
        operation_refuse(operation, PLD_E_MEMORY, TOO_MANY_HELD_UP);
}

static void pass_on(struct array *array, struct holdup holdup, bool writes) {
    array->writes_wait_for = holdup_join(array->writes_wait_for, holdup);
    if (writes) array->reads_wait_for = holdup_join(array->reads_wait_for, holdup);
}

void holdups_pass_on(const struct call *call) {
    for (; used; used = used->next_used) {
        if (call_ok(call) || call->has_written)
            pass_on(used, call->operation->holdup, used->use == IS_WRITTEN);
        used->use = UNUSED;
    }
}

void holdups_note_rewrite(struct call *call, struct array *array) {
    if (!call_ok(call) || !loans_exist()) return;
    call->operation->holdup = holdup_of_use(array, true);
    pass_on(array, call->operation->holdup, true);
}
