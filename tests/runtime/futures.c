/* Futures, callbacks, threads and the throttle. */
#include "tests/support/helpers.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

static pld_status pass_on(pld_status status, void *calls) {
    if (calls) ++*(atomic_int *)calls;
    return status;
}

static pld_status forgive(pld_status status, void *argument) {
    (void)argument;
    EXPECT(status == PLD_E_ARGUMENT);
    EXPECT_MESSAGE("pld_sort");
    return PLD_OK;
}

static pld_status complain(pld_status status, void *argument) {
    (void)status, (void)argument;
    return PLD_E_VALUE;
}

static pld_future failure(int order) { return pld_sort(pld_vector(PLD_F64, 2), (pld_order)order); }

START_TEST(futures_wait_join_and_follow) {
    start_runtime(setting_named("one-tile"));
    struct gate gate;
    close_gate(&gate);
    atomic_int calls = 0;
    const pld_future late = behind(&gate), early = pld_copy(pld_scalar(PLD_I32), pld_int(1));
    const pld_future both[] = {late, early}, all = pld_all(2, both);
    const pld_future then = pld_then(all, pass_on, &calls);
    int which;
    OK(pld_wait_any(&which, 2, both));
    EXPECT(which == 1 && pld_ready(early) && !pld_ready(late) && !pld_ready(all));
    EXPECT_STATUS(pld_wait_for(then, 0.01), PLD_E_TIMEOUT);
    EXPECT_STATUS(pld_wait_for(late, -1), PLD_E_TIMEOUT);
    EXPECT(calls == 0);
    open_gate(&gate);
    OK(pld_wait_for(then, INFINITY));
    EXPECT(calls == 1 && pld_ready(all) && gate.values[0] == 1 && pld_ready(pld_all(0, NULL)));

    REFUSED((pld_future){0}, "future");
    REFUSED(pld_all(-1, both), "count is -1");
    REFUSED(pld_all(1, NULL), "NULL");
    REFUSED(pld_then(late, NULL, NULL), "NULL");
    EXPECT_STATUS(pld_wait_any(&which, 0, both), PLD_E_ARGUMENT);
    EXPECT_STATUS(pld_wait_for(late, NAN), PLD_E_ARGUMENT);
}
END_TEST

START_TEST(each_cause_is_told_once) {
    start_runtime(setting_named("one-tile"));
    const pld_future failures[] = {failure(7), failure(8), failure(9), failure(10)};
    REFUSED(pld_all(3, failures + 1), "order is 8");
    DONE(pld_then(failures[3], forgive, NULL));
    EXPECT_STATUS(pld_sync(), PLD_E_ARGUMENT);
    EXPECT_MESSAGE("order is 7");
    EXPECT_STATUS(pld_sync(), PLD_E_ARGUMENT);
    EXPECT_MESSAGE("order is 9");
    OK(pld_sync());

    pld_then(pld_all(0, NULL), complain, NULL);
    EXPECT_STATUS(pld_sync(), PLD_E_VALUE);
    EXPECT_MESSAGE("pld_then");
    REFUSED(pld_then(failures[0], pass_on, NULL), "order is 7");

    const pld_array x = pld_scalar(PLD_I32);
    for (int i = 0; i < 20000; i++) pld_add(x, x, pld_int(1));
    EXPECT(value_of(x) == 20000);
    REFUSED(failures[0], "order is 7");
}
END_TEST

static pld_status wait_for_a_deeper_one(pld_status status, void *depth) {
    EXPECT_STATUS(pld_sync(), PLD_E_CONFIG);
    EXPECT_STATUS(pld_shutdown(), PLD_E_CONFIG);
    if (++*(int *)depth == 20) return status;
    return pld_wait(pld_then(pld_all(0, NULL), wait_for_a_deeper_one, depth));
}

static pld_status go_on(pld_status status, void *argument) {
    const pld_array *x = argument;
    if (value_of(*x) < 50) pld_then(pld_add(*x, *x, pld_int(1)), go_on, argument);
    return status;
}

START_TEST(callbacks_may_submit_and_wait) {
    start_runtime(setting_named("one-tile"));
    int depth = 0;
    DONE(pld_then(pld_all(0, NULL), wait_for_a_deeper_one, &depth));
    EXPECT(depth == 20);

    pld_array x = pld_scalar(PLD_I64);
    pld_then(pld_all(0, NULL), go_on, &x);
    OK(pld_sync());
    EXPECT(value_of(x) == 50);
}
END_TEST

/* More than the throttle allows, which must not hold back a caller who holds an array. */
START_TEST(long_chains_need_no_stack) {
    enum { LENGTH = 40000 };
    start_runtime(setting_named("one-tile"));
    struct gate gate;
    close_gate(&gate);
    atomic_int calls = 0;
    pld_future joined = behind(&gate);
    for (int i = 0; i < LENGTH; i++) joined = pld_all(1, &joined);
    for (int i = 0; i < LENGTH; i++) joined = pld_then(joined, pass_on, &calls);
    for (int i = 1; i < LENGTH; i++) behind(&gate);
    open_gate(&gate);
    DONE(joined);
    EXPECT(calls == LENGTH && gate.values[3] == LENGTH);
}
END_TEST

START_TEST(a_program_far_ahead_is_throttled) {
    enum { STEPS = 60000, MOST_AHEAD = 17000 };
    start_runtime(setting_named("one-tile"));
    const pld_array slow = ramp(1 << 22), x = pld_at(slow, 0);
    for (int i = 0; i < 20; i++) pld_sort(slow, i % 2 ? PLD_ASCENDING : PLD_DESCENDING);
    for (int i = 0; i < STEPS; i++) {
        pld_add(x, x, pld_int(1));
        EXPECT(i - own_kernels() < MOST_AHEAD);
    }
    EXPECT(value_of(x) == STEPS);
}
END_TEST

void add_future_tests(Suite *suite) {
    add_test(suite, futures_wait_join_and_follow);
    add_test(suite, each_cause_is_told_once);
    add_test(suite, callbacks_may_submit_and_wait);
    add_test(suite, long_chains_need_no_stack);
    add_test(suite, a_program_far_ahead_is_throttled);
}
