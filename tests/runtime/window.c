/* What must not change when tasks wait in the window, and share a StarPU task. */
#include "task/window/window.h"
#include "base/fault.h"
#include "device/counters.h"
#include "tests/ops/cases.h"
#include "tests/support/helpers.h"

#include <fenv.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#define BOTH_KINDS "one-tile gpu-one-tile"
enum { FUSED = 20000, SMALL = 100, TRIES = 200 };

START_TEST(work_starts_with_no_further_call) {
    if (!start_placed(setting_at(_i))) return;
    const pld_array x = ramp(SMALL);
    for (int pause = 0; pause < 3; pause++) {
        OK(pld_sync());
        usleep((useconds_t)pause * 20000); /* the keeper falls asleep */
        const int64_t before = own_tasks();
        pld_add(x, x, pld_int(1));
        while (own_tasks() == before) usleep(100);
    }
    EXPECT_RAMP(x, 3, 1);
}
END_TEST

START_TEST(small_calls_share_tasks) {
    if (!start_placed(setting_at(_i))) return;
    const pld_array x = ramp(SMALL);
    OK(pld_sync());
    window_ignores_silence = true;
    const int64_t before = own_tasks();
    for (int i = 0; i < 2000; i++) pld_add(x, x, pld_int(1));
    EXPECT_RAMP(x, 2000, 1);
    EXPECT(own_tasks() - before <= 20);
}
END_TEST

/* The marked array is an input of the second step of three, and the overwritten values of the first
 * are needed after all. */
START_TEST(a_mark_stops_only_the_steps_that_read_it) {
    if (!start_placed(setting_at(_i))) return;
    const pld_array x = ramp(FUSED), bad = pld_like(x), t = pld_like(x), good = pld_like(x);
    const pld_array indices = pld_like_as(x, PLD_I64);
    pld_copy(indices, pld_int(FUSED));
    const pld_future cause = pld_gather(bad, x, indices), first = pld_add(t, x, x);
    const pld_future second = pld_add(t, t, bad), third = pld_multiply(good, x, pld_int(3));
    FAILS(second, PLD_E_VALUE, "pld_gather");
    FAILS(cause, PLD_E_VALUE, "out of range");
    DONE(first), DONE(third);
    OK(pld_recover(t));
    EXPECT_RAMP(t, 0, 2);
    EXPECT_RAMP(good, 0, 3);
}
END_TEST

START_TEST(a_step_that_fails_marks_only_what_follows_from_it) {
    if (!start_placed(setting_at(_i))) return;
    const pld_array x = ramp(FUSED), out = pld_like(x), other = pld_like(x);
    for (int failing = 0; failing < 3; failing++) {
        name_row("step %d", failing);
        OK(pld_sync());
        fault_arm(FAULT_LAUNCH, failing, 1);
        const pld_array t = pld_like(x);
        const pld_future steps[] = {pld_add(t, x, x), pld_add(out, t, x), pld_negate(other, x)};
        const pld_future freed = pld_free(t);
        pld_status got[COUNT(steps)];
        for (int i = 0; i < COUNT(steps); i++) got[i] = pld_wait(steps[i]);
        EXPECT(fault_disarm(FAULT_LAUNCH));
        EXPECT(pld_wait(freed) == got[0]);
        EXPECT(!got[0] || got[1]);
        EXPECT(!got[1] != !got[2]);
        if (got[1]) EXPECT_RAMP(other, 0, -1);
        if (got[2]) EXPECT_RAMP(out, 0, 3);
    }
}
END_TEST

static atomic_bool may_return;

static pld_status wait_for_leave(const pld_tile *tiles, const void *argument) {
    (void)tiles, (void)argument;
    while (!may_return) usleep(100);
    return PLD_OK;
}

/* The codelet takes a core, so it is tried beside a GPU. */
START_TEST(a_step_behind_a_codelet_or_an_acquire_holds_up_no_other) {
    if (!start_placed(setting_at(_i))) return;
    static const pld_codelet slow = {.name = "slow", .cpu = wait_for_leave};
    const pld_array held = ramp(4), shared = ramp(4), out = pld_like(held), other = pld_like(held);
    struct gate gate;
    close_gate(&gate);
    pld_add(out, gate.array, shared);
    DONE(pld_add(other, shared, shared));
    open_gate(&gate);
    OK(pld_sync());

    if (current_setting()->gpu) {
        const pld_place place = pld_use(pld_cpus(0));
        pld_task(&slow, 1, &(pld_operand){held, .access = PLD_READ_WRITE}, NULL, 0);
        pld_use(place);
        pld_add(out, held, shared);
        DONE(pld_add(other, other, shared));
        may_return = true;
        EXPECT_RAMP(out, 0, 2);
    }
}
END_TEST

START_TEST(a_step_behind_a_message_holds_up_no_other) {
    if (!start_placed(setting_at(_i))) return;
    const pld_array far = ramp(SMALL), near = ramp(SMALL), out = pld_like(near),
                    other = pld_like(near);
    ON_DEVICE(far, peer_at(1));
    ON_DEVICE(near, peer_at(0));
    ON_DEVICE(out, peer_at(0));
    ON_DEVICE(other, peer_at(0));
    pld_use(pld_anywhere());
    const double late = 1;
    if (pld_rank() == 1) usleep((useconds_t)(late * 1e6));
    const pld_future waits = pld_add(out, near, far), goes_on = pld_add(other, near, near);
    if (pld_rank() == 0) {
        OK(pld_wait_for(goes_on, 100));
        EXPECT(!pld_ready(waits));
    }
    EXPECT_RAMP(out, 0, 2);
}
END_TEST

static void *sum_and_read(void *x) {
    const pld_array total = pld_scalar(PLD_F64);
    pld_use(placement_at(0).place);
    for (int i = 0; i < TRIES; i++) {
        pld_divide(total, pld_int(1), pld_int(0));
        pld_add(*(pld_array *)x, *(pld_array *)x, pld_int(0));
        pld_reduce(total, PLD_SUM, PLD_ALL, *(pld_array *)x);
        EXPECT(value_of(total) == SMALL * (SMALL - 1) / 2.0);
    }
    return NULL;
}

START_TEST(a_thread_that_waits_runs_small_steps_and_is_left_as_it_was) {
    if (!start_placed(setting_at(_i))) return;
    pld_array x = ramp(SMALL);
    window_ignores_silence = true;
    omp_set_num_threads(5);
    const int traps = feenableexcept(FE_DIVBYZERO) < 0 ? 0 : FE_DIVBYZERO; /* Arm may have none */
    sum_and_read(&x);
    EXPECT(fegetexcept() == traps && !fetestexcept(FE_DIVBYZERO));
    fedisableexcept(FE_DIVBYZERO);
    EXPECT(omp_get_max_threads() == 5 && counter_value(COUNT_RUN_BY_CALLERS) > 0);

    name_row("a small stack");
    const int64_t before = counter_value(COUNT_RUN_BY_CALLERS);
    pthread_attr_t small;
    pthread_t thread;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 768 << 10);
    EXPECT(!pthread_create(&thread, &small, sum_and_read, &x) && !pthread_join(thread, NULL));
    pthread_attr_destroy(&small);
    EXPECT(counter_value(COUNT_RUN_BY_CALLERS) == before);
}
END_TEST

/* The constant changes once, which a graph from before must not hide. */
START_TEST(independent_steps_that_repeat_are_replayed) {
    if (!start_placed(setting_at(_i))) return;
    enum { ARRAYS = 20, LENGTH = 30000, ROUNDS = 24 };
    pld_array keys[ARRAYS];
    window_ignores_silence = true;
    const pld_array source = ramp(LENGTH);
    for (int i = 0; i < ARRAYS; i++) keys[i] = pld_like(source);
    for (int round = 0; round < ROUNDS; round++) {
        const int64_t top = LENGTH - 1 + round / (ROUNDS / 2);
        for (int i = 0; i < ARRAYS; i++) {
            const pld_array t = pld_like(source), total = pld_scalar(PLD_F64);
            pld_subtract(t, pld_int(top + i), source);
            pld_sort(t, PLD_ASCENDING);
            pld_reduce(total, PLD_SUM, PLD_ALL, t);
            pld_add(keys[i], t, total);
            pld_free(t), pld_free(total);
        }
        OK(pld_sync());
        for (int i = round % 4; i < ARRAYS; i += 4) {
            const double first = (double)(top + i - LENGTH + 1);
            EXPECT_RAMP(keys[i], first + LENGTH * (first + (LENGTH - 1) / 2.0), 1);
        }
    }
    EXPECT(counter_value(COUNT_REPEATS) > 0);
}
END_TEST

START_TEST(a_replay_of_long_steps_is_fused) {
    enum { LONG = 1 << 24 };
    if (!start_placed(setting_at(_i))) return;
    const pld_array x = pld_vector(PLD_F64, LONG);
    pld_graph *graph;
    DONE(pld_copy(x, pld_index(0)));
    OK(pld_record_begin());
    pld_add(x, x, pld_int(1)), pld_negate(x, x);
    OK(pld_record_end(&graph));
    const int64_t before = counter_value(COUNT_PASSES);
    window_ignores_silence = true;
    DONE(pld_replay(graph));
    EXPECT(counter_value(COUNT_PASSES) > before);
    EXPECT_RAMP(pld_slice(x, 0, SMALL), -1, -1);
    pld_graph_free(graph);
}
END_TEST

void add_window_tests(Suite *suite) {
    add_test_in(suite, work_starts_with_no_further_call, BOTH_KINDS);
    add_test_in(suite, small_calls_share_tasks, BOTH_KINDS " ranks");
    add_test_in(suite, a_mark_stops_only_the_steps_that_read_it, BOTH_KINDS);
    add_test_in(suite, a_step_that_fails_marks_only_what_follows_from_it, BOTH_KINDS);
    add_test_in(suite, a_step_behind_a_codelet_or_an_acquire_holds_up_no_other, BOTH_KINDS);
    add_test_in(suite, a_step_behind_a_message_holds_up_no_other, "ranks");
    add_test_in(suite, a_thread_that_waits_runs_small_steps_and_is_left_as_it_was, BOTH_KINDS);
    add_test_in(suite, a_replay_of_long_steps_is_fused, BOTH_KINDS);
    add_test_in(suite, independent_steps_that_repeat_are_replayed, "gpu-one-tile");
}
