/* The order of tasks, apart from their data. */
#include "tests/task_graphs/task_graphs.h"

#include <limits.h>
#include <unistd.h>

/* ---- Priorities */

static int order[8], order_count;

static pld_status note_order(const pld_tile *tile, const void *argument) {
    (void)tile;
    order[order_count++] = *(const int *)argument;
    return PLD_OK;
}

START_TEST(ready_tasks_go_by_priority_and_then_by_age) {
    static const int priorities[] = {0, INT_MIN, 3, -1, INT_MAX, 0, 3, 1};
    static const int expected[] = {4, 2, 6, 7, 0, 5, 3, 1};
    OK(pld_init(&(pld_config){.cpus = 1, .gpus = PLD_NONE}));
    for (int threads = 0; threads < 2; threads++) {
        name_row("pld_cpus(%d)", threads);
        pld_use(pld_cpus(threads));
        order_count = 0;
        get_stuck(UPDATES(pld_scalar(PLD_F64)));
        for (int i = 0; i < COUNT(priorities); i++) {
            EXPECT(pld_use_priority(priorities[i]) == (i ? priorities[i - 1] : 0));
            run_on(note_order, UPDATES(pld_scalar(PLD_F64)), i);
        }
        pld_use_priority(0);
        may_end = true;
        OK(pld_sync());
        EXPECT(order_count == COUNT(expected) && !memcmp(order, expected, sizeof expected));
    }
    OK(pld_shutdown());
}
END_TEST

/* ---- pld_after */

START_TEST(work_after_a_future_waits_for_it) {
    if (!start_runtime(setting_at(_i))) return;
    const pld_array x = ramp(300), unused = pld_vector(PLD_F64, 4);
    struct gate gate;
    close_gate(&gate);
    const pld_future first = behind(&gate), after = pld_after(pld_slice(x, 0, 100), first);
    pld_after(unused, first);
    const pld_future waits = pld_all(2, (pld_future[]){pld_negate(unused, unused), after});
    const pld_future reads = pld_add(pld_at(x, 299), pld_at(x, 299), pld_at(x, 0));
    OK(pld_wait_for(pld_add(pld_at(x, 100), pld_at(x, 100), pld_int(0)), 200));
    if (pld_rank() == 0) {
        EXPECT_STATUS(pld_wait_for(waits, 0.02), PLD_E_TIMEOUT);
        EXPECT(!pld_ready(reads));
    }
    open_gate(&gate);
    DONE(waits);
    EXPECT_RAMP(x, 0, 1);
    DONE(pld_after(x, first));
    REFUSED(pld_after(pld_int(1), first), "constant");
}
END_TEST

START_TEST(work_after_a_failure_fails_with_its_cause) {
    if (!start_runtime(setting_at(_i))) return;
    const pld_array x = ramp(300), bad = ramp(1), out = pld_like(x);
    ON_DEVICE(bad, pld_device_count() - 1);
    ON_DEVICE(out, 0);
    IN_BLOCKS(x, NULL);
    DONE(pld_copy(out, x));
    const pld_future after = pld_after(x, run_on(refuse, UPDATES(bad), 3));
    FAILS(pld_copy(out, x), PLD_E_VALUE, "pivot 3");
    FAILS(pld_negate(pld_at(out, 0), pld_at(x, 0)), PLD_E_VALUE, "pivot 3");
    FAILS(after, PLD_E_VALUE, "pivot 3");
    OK(pld_recover(x));
    EXPECT_RAMP(x, 0, 1);
}
END_TEST

static pld_status submit_late(pld_status status, void *array) {
    while (!may_end) usleep(100);
    return status ? status : pld_wait(pld_copy(*(pld_array *)array, pld_int(2)));
}

/* So many would be held back by the throttle, which would then keep the callback's call out. */
START_TEST(a_callback_can_submit_while_much_waits_for_it) {
    enum { MANY = 30000 };
    if (!start_runtime(setting_at(_i))) return;
    pld_array x = ramp(1), other = ramp(1);
    pld_after(x, pld_then(pld_all(0, NULL), submit_late, &other));
    for (int i = 0; i < MANY; i++) run_on(add_argument, UPDATES(x), 1);
    may_end = true;
    EXPECT_RAMP(x, MANY, 0);
    EXPECT_RAMP(other, 2, 0);
}
END_TEST

void add_task_order_tests(Suite *suite) {
    add_test(suite, ready_tasks_go_by_priority_and_then_by_age);
    add_test_in(suite, work_after_a_future_waits_for_it, EVERYWHERE);
    add_test_in(suite, work_after_a_failure_fails_with_its_cause, EVERYWHERE);
    add_test_in(suite, a_callback_can_submit_while_much_waits_for_it, "one-tile");
}
