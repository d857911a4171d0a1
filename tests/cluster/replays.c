/* Loops of brief steps on ranks, as calls and as scripts, also when a rank is late or fails. */
#include "base/fault.h"
#include "device/counters.h"
#include "tests/cluster/grids.h"
#include "tests/support/ranks.h"

#include <unistd.h>

enum { SIDE = 32, STEPS = 40 };

struct solver {
    pld_array a, x, r, p, q, squares, old, factor;
};

static struct solver new_solver(pld_array a) {
    const pld_array r = ones_beside(a), squares = pld_scalar(PLD_F64);
    pld_dot(squares, r, r);
    return (struct solver){a,
                           pld_like(r),
                           r,
                           ones_beside(a),
                           pld_like(r),
                           squares,
                           pld_like(squares),
                           pld_like(squares)};
}

/* Of conjugate gradients. */
static void iterate(const struct solver *s) {
    pld_gemv(s->q, pld_int(1), s->a, s->p, pld_int(0));
    pld_dot(s->factor, s->p, s->q);
    pld_divide(s->factor, s->squares, s->factor);
    pld_axpy(s->x, s->factor, s->p);
    pld_negate(s->factor, s->factor);
    pld_axpy(s->r, s->factor, s->q);
    pld_copy(s->old, s->squares);
    pld_dot(s->squares, s->r, s->r);
    pld_divide(s->factor, s->squares, s->old);
    pld_geam(s->p, pld_int(1), s->r, s->factor, s->p);
}

static pld_graph *recorded(const struct solver *s) {
    pld_graph *graph;
    OK(pld_record_begin());
    iterate(s);
    OK(pld_record_end(&graph));
    return graph;
}

/* A rank that is late makes the others give up waiting for it, at a different step each time. */
START_TEST(scripts_give_the_bits_of_the_calls) {
    if (!start_runtime(setting_at(_i))) return;
    const pld_array a = laplacian(SIDE);
    const struct solver called = new_solver(a), replayed = new_solver(a);
    pld_graph *graph = recorded(&replayed);
    for (int step = 0; step < STEPS; step++) {
        name_row("step %d", step);
        const bool is_late = step % 5 == 4 && pld_rank() == step % pld_rank_count();
        if (is_late) usleep(5000);
        iterate(&called);
        const double squares = value_of(called.squares);
        if (is_late) usleep(5000);
        if (step == STEPS / 2) IN_BLOCKS(replayed.x, NULL);
        pld_replay(graph);
        if (step % 7 == 3) OK(pld_write(replayed.squares, &squares, sizeof squares));
        if (step % 3 == 0) EXPECT(value_of(replayed.squares) == squares);
    }
    EXPECT(value_of(replayed.squares) == value_of(called.squares));
    EXPECT(value_of(called.squares) < 1e-3);
    EXPECT(counter_value(COUNT_SCRIPTS) >= STEPS / 4);
    pld_graph_free(graph);
}
END_TEST

/* The value changes between replays, and so does who has it. */
START_TEST(a_script_sees_what_is_written_between_replays) {
    if (!start_runtime(setting_at(_i))) return;
    const pld_array x = ramp(600), step = pld_scalar(PLD_F64);
    SPREAD(x);
    pld_graph *graph;
    OK(pld_record_begin());
    pld_add(x, x, step);
    OK(pld_record_end(&graph));
    for (int i = 1; i <= 3000; i++) {
        if (i <= 10) OK(pld_write(step, &(double){i}, sizeof(double)));
        pld_replay(graph);
    }
    EXPECT_RAMP(x, 55 + 2990 * 10, 1);
    EXPECT(counter_value(COUNT_SCRIPTS) > 2990);
    pld_graph_free(graph);
}
END_TEST

START_TEST(a_failure_in_one_ranks_script_marks_all_outputs) {
    if (!start_runtime(setting_at(_i))) return;
    const pld_array a = laplacian(SIDE);
    for (int spared = 0; spared < 16; spared += 3) {
        name_row("launch %d", spared);
        const struct solver s = new_solver(a);
        pld_graph *graph = recorded(&s);
        for (int i = 0; i < 3; i++) DONE(pld_replay(graph));
        const int64_t scripts = counter_value(COUNT_SCRIPTS);
        if (is_last_rank()) fault_arm(FAULT_LAUNCH, spared, 1);
        FAILS(pld_replay(graph), PLD_E_EXECUTION, "injected");
        fault_disarm(FAULT_LAUNCH);
        EXPECT(counter_value(COUNT_SCRIPTS) == scripts + 1);
        double value;
        EXPECT_STATUS(pld_read_real(&value, pld_at(s.q, 0)), PLD_E_EXECUTION);
        EXPECT_STATUS(pld_read_real(&value, s.old), PLD_E_EXECUTION);
        FAILS(pld_replay(graph), PLD_E_EXECUTION, "injected");
        pld_graph_free(graph);
    }
}
END_TEST

START_TEST(ranks_that_replay_different_graphs_are_told) {
    if (!start_runtime(setting_at(_i))) return;
    const pld_array a = laplacian(SIDE);
    const struct solver one = new_solver(a), other = new_solver(a);
    pld_graph *graphs[] = {recorded(&one), recorded(&other)};
    for (int i = 0; i < 6; i++) DONE(pld_replay(graphs[i % 2]));
    if (is_last_rank()) pld_replay(graphs[0]);
    REFUSED(pld_replay(graphs[1]), "different calls");
    pld_graph_free(graphs[0]), pld_graph_free(graphs[1]);
    EXPECT_STATUS(stop_runtime_unchecked(), PLD_E_ARGUMENT);
}
END_TEST

void add_rank_replay_tests(Suite *suite) {
    add_test_in(suite, scripts_give_the_bits_of_the_calls, "ranks");
    add_test_in(suite, a_script_sees_what_is_written_between_replays, "ranks");
    add_test_in(suite, a_failure_in_one_ranks_script_marks_all_outputs, "ranks");
    add_test_in(suite, ranks_that_replay_different_graphs_are_told, "ranks");
}
