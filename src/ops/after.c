/* pld_after: an order between tasks that their data does not give. */
#include "call/failure_group.h"
#include "future/sequel.h"
#include "net/cluster.h"

#include <pleiad/task.h>
#include <stdlib.h>

struct awaiting {
    pld_future future;
    struct failure_group *group;
    struct loan loan;
    bool is_loan;
};

static pld_status go_on(pld_status status, void *argument) {
    struct awaiting *awaiting = argument;
    struct cause *cause = operation_cause(awaiting->future);
    if (awaiting->is_loan) loan_end(&awaiting->loan);
    failure_group_go_on(awaiting->group, cause);
    cause_drop(cause);
    free(awaiting);
    return status;
}

/* A callback may have calls to make before the future is ready. The throttle would keep it out, and
 * wait for the work behind the future, unless that counts as held up. In a cluster it makes none.
 */
static void hold_up(struct call *call, struct awaiting *awaiting) {
    struct holdup *holdup = &call->operation->holdup;
    *holdup = future_holdup(awaiting->future);
    awaiting->is_loan = !in_cluster() && future_has_sequel(awaiting->future);
    if (!awaiting->is_loan) return;
    loan_begin(&awaiting->loan);
    awaiting->loan.borrower = (pthread_t){0};
    *holdup = holdup_join(*holdup, holdup_by(&awaiting->loan));
}

pld_future pld_after(pld_array array, pld_future future) {
    struct call call = call_begin(__func__);
    call_require_unrecorded(&call);
    struct awaiting *awaiting = call_allocate(&call, 1, sizeof *awaiting);
    if (awaiting) awaiting->future = future, hold_up(&call, awaiting);
    struct view view = call_lookup(&call, "the array", array);
    CALL_REQUIRE(&call, view.array, "a constant has no later work");
    call_note_use(&call, view.array, true);
    call_settle(&call, &view);
    struct failure_group *group = failure_group_new(&call);
    if (!group || !awaiting) {
        if (awaiting && awaiting->is_loan) loan_end(&awaiting->loan);
        if (view.array && !call.graph && !call.is_astray) call_mark(&call, view.array, false);
        free(awaiting);
        return call_end(&call);
    }

    view = view_stored(&view);
    awaiting->group = group;
    failure_group_delay(group);
    failure_group_add_view(&call, group, &view);
    failure_group_close(&call, group, NULL, NULL);
    if (!call_ok(&call)) call_mark(&call, view.array, false);
    const pld_future result = call_end(&call);
    const pld_future step = future_after(__func__, future, NULL, go_on, awaiting);
    sequels_want(1, &step);
    return result;
}
