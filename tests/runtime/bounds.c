/* Memory and threads stay bounded, and no thread waits for ever for its own pld_release. */
#include "tests/support/helpers.h"

#include "base/regions.h"
#include "future/loans.h"
#include "tests/support/folder.h"
#include "tests/support/memory_use.h"
#include "tests/support/ranks.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef HAVE_MPI
#include <mpi.h>
#endif

enum { MOST_KEPT_FAILURES = 16384 }; /* as the manual says */

#define WOULD_WAIT(call) (EXPECT_STATUS(call, PLD_E_ARGUMENT), EXPECT_MESSAGE("has acquired"))

/* ---- Acquired arrays */

START_TEST(a_wait_for_ones_own_release_is_refused) {
    if (!start_placed(setting_at(_i))) return;
    const struct folder folder = folder_new(), path = folder_path(&folder, "held.txt");
    struct gate gate;
    close_gate(&gate);
    double value = 0, memory[4] = {0};
    const pld_array total = pld_scalar(PLD_F64), further = pld_scalar(PLD_F64);
    const pld_array beside = ramp(4), zeros = pld_vector(PLD_F64, 4), sum = pld_like(zeros);
    const pld_array wrapped = pld_wrap_vector(PLD_F64, 4, memory);
    pld_add(sum, gate.array, beside);
    pld_add(wrapped, sum, zeros);
    pld_reduce(total, PLD_SUM, PLD_ALL, wrapped);
    pld_graph *graph;
    OK(pld_record_begin());
    pld_add(further, total, total);
    OK(pld_record_end(&graph));
    pld_replay(graph);

    WOULD_WAIT(pld_read_real(&value, total));
    WOULD_WAIT(pld_read_real(&value, further));
    WOULD_WAIT(pld_acquire(wrapped, PLD_READ));
    WOULD_WAIT(pld_recover(sum));
    name_row("what the held-up work only reads");
    EXPECT_RAMP(beside, 0, 1);
    EXPECT_RAMP(zeros, 0, 0);
    WOULD_WAIT(pld_write(zeros, memory, sizeof memory));
    name_row("files and wraps");
    if (pld_rank_count() == 1) {
        pld_save(path.text, total);
        INVALID(pld_load(path.text, NULL), "has acquired");
    }
    pld_free(wrapped);
    if (pld_rank_count() == 1) INVALID(pld_wrap_vector(PLD_F64, 4, memory), "pld_release");

    for (int i = 0; i < COUNT(gate.values); i++) gate.values[i] = 10;
    open_gate(&gate);
    EXPECT(value_of(further) == 2 * (40 + 6));
    OK(pld_recover(zeros));
    OK(pld_sync());
    pld_graph_free(graph);
    folder_remove(&folder);
}
END_TEST

static void *release_soon(void *gate) {
    usleep(300000);
    OK(pld_release(((struct gate *)gate)->array));
    return NULL;
}

START_TEST(a_wait_ends_if_nobody_releases) {
    start_runtime(setting_at(_i));
    struct gate gate;
    close_gate(&gate);
    const pld_future late = pld_all(1, (pld_future[]){behind(&gate)});
    FAILS(late, PLD_E_TIMEOUT, "pld_wait: the work waits for an array that this thread");
    EXPECT_STATUS(pld_sync(), PLD_E_TIMEOUT);
    EXPECT_MESSAGE("pld_release");
    if (pld_rank_count() > 1) {
        OK(pld_release(gate.array));
    } else {
        int which;
        EXPECT_STATUS(pld_wait_any(&which, 1, &late), PLD_E_TIMEOUT);
        pthread_t thread;
        EXPECT(!pthread_create(&thread, NULL, release_soon, &gate));
        DONE(late);
        EXPECT(!pthread_join(thread, NULL));

        name_row("a read, while another thread releases");
        const pld_array copy = pld_like(gate.array);
        OK(pld_acquire(gate.array, PLD_READ_WRITE));
        pld_copy(copy, gate.array);
        EXPECT(!pthread_create(&thread, NULL, release_soon, &gate));
        EXPECT_RAMP(copy, 1, 0);
        EXPECT(!pthread_join(thread, NULL));
    }
    DONE(late);
    EXPECT_RAMP(gate.array, 1, 0);
    DONE(pld_free(gate.array));
}
END_TEST

/* More loans than have a slot each. */
START_TEST(each_of_many_loans_is_known) {
    enum { LOANS = 100 };
    start_runtime(setting_named("one-tile"));
    static struct gate gates[LOANS];
    pld_array copies[LOANS];
    double value;
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < LOANS; i++) {
            close_gate(&gates[i]);
            if (!round) copies[i] = pld_like(gates[i].array);
            pld_add(copies[i], gates[i].array, pld_int(i));
        }
        for (int i = 0; i < LOANS; i++) {
            if (i == (round ? LOANS - 1 : 40))
                WOULD_WAIT(pld_read_real(&value, pld_at(copies[i], 0)));
            open_gate(&gates[i]);
            if (i < 50) EXPECT_RAMP(copies[i], i, 0);
        }
        for (int i = 0; i < LOANS; i++) EXPECT_RAMP(copies[i], i, 0);
    }
}
END_TEST

START_TEST(an_acquire_leaves_other_work_throttled) {
    enum { STEPS = 40000, MOST_AHEAD = 17000 };
    start_runtime(setting_named("one-tile"));
    struct gate gate;
    close_gate(&gate);
    behind(&gate);
    const pld_array slow = ramp(1 << 22), x = pld_at(slow, 0);
    const int64_t before = own_kernels();
    for (int i = 0; i < 20; i++) pld_sort(slow, i % 2 ? PLD_ASCENDING : PLD_DESCENDING);
    for (int i = 0; i < STEPS; i++) {
        pld_add(x, x, pld_int(1));
        EXPECT(i - (own_kernels() - before) < MOST_AHEAD);
    }
    EXPECT(value_of(x) == STEPS);
    open_gate(&gate);
}
END_TEST

START_TEST(calls_behind_an_acquire_are_bounded) {
    start_runtime(setting_named("one-tile"));
    struct gate gate;
    close_gate(&gate);
    pld_future last;
    for (int i = 0; i < MOST_HELD_UP_CALLS; i++) last = pld_all(1, (pld_future[]){behind(&gate)});
    FAILS(pld_all(1, &last), PLD_E_MEMORY, "pld_all: 100000 calls already wait");
    FAILS(behind(&gate), PLD_E_MEMORY, "pld_add: 100000 calls already wait");
    OK(pld_release(gate.array));
    OK(pld_recover(gate.array));
    EXPECT_RAMP(gate.array, MOST_HELD_UP_CALLS, 0);
    DONE(pld_free(gate.array));
}
END_TEST

/* ---- Failures */

static void fail_often(pld_array x, int count) {
    for (int i = 0; i < count; i++) EXPECT_STATUS(pld_check(pld_slice(x, 0, 11)), PLD_E_ARGUMENT);
}

START_TEST(old_failures_keep_only_their_status) {
    start_runtime(setting_named("one-tile"));
    const pld_array x = ramp(10), marked = ramp(10), beyond = pld_vector(PLD_I64, 10);
    pld_copy(beyond, pld_int(10));
    const pld_future good = pld_negate(x, x), bad = pld_gather(marked, x, beyond);
    const pld_array invalid = pld_at(x, 10);
    FAILS(bad, PLD_E_VALUE, "pld_gather");
    fail_often(x, 2 * MOST_KEPT_FAILURES);
    const int64_t before = allocated_bytes();
    fail_often(x, 4 * MOST_KEPT_FAILURES);
    EXPECT(allocated_bytes() - before < 100000);

    DONE(good);
    FAILS(bad, PLD_E_VALUE, "message was not kept");
    FAILS(pld_copy(x, marked), PLD_E_VALUE, "pld_gather");
    EXPECT_STATUS(pld_sync(), PLD_E_ARGUMENT); /* nobody had been told of this one */
    EXPECT_MESSAGE("pld_at");
    OK(pld_sync());
    EXPECT_STATUS(pld_check(invalid), PLD_E_ARGUMENT);
    if (!all_rows_run()) return;

    name_row("a failure never turns into a success");
    fail_often(x, 1 << 20);
    FAILS(bad, PLD_E_CONFIG, "forgotten");
}
END_TEST

START_TEST(untold_failures_are_bounded_and_not_lost) {
    start_runtime(setting_named("one-tile"));
    const pld_array x = ramp(10);
    for (int i = 0; i < 5 * MOST_KEPT_FAILURES; i++) pld_at(x, 10 + i);
    int told = 0;
    bool knows_of_others = false;
    for (; pld_sync() != PLD_OK; told++) {
        if (!told) EXPECT_MESSAGE("10,");
        knows_of_others = knows_of_others || strstr(pld_error(), "not kept");
    }
    EXPECT(told == 2 * MOST_KEPT_FAILURES + 1 && knows_of_others);
}
END_TEST

/* ---- Callbacks */

enum { CALLBACKS = 600, MOST_THREADS = 48 };

struct crowd {
    pld_future awaited;
    atomic_int begun, ended, most_threads;
};

static pld_status pass_on(pld_status status, void *unused) {
    (void)unused;
    return status;
}

static pld_status wait_in_crowd(pld_status status, void *argument) {
    struct crowd *crowd = argument;
    crowd->begun++;
    const int threads = folder_count("/proc/self/task");
    if (threads > crowd->most_threads) crowd->most_threads = threads;
    /* The second wait is for a callback that is queued behind all the others. */
    if (!status) status = pld_wait(crowd->awaited);
    const pld_future inner = pld_then(pld_all(0, NULL), pass_on, NULL);
    if (!status) status = pld_wait(pld_all(1, &inner));
    crowd->ended++;
    return status;
}

static pld_status release_gate(pld_status status, void *gate) {
    return status ? status : pld_release(((struct gate *)gate)->array);
}

START_TEST(callbacks_that_wait_share_threads) {
    start_runtime(setting_named("one-tile"));
    struct gate gate;
    close_gate(&gate);
    struct crowd crowd = {.awaited = behind(&gate)};
    const int before = folder_count("/proc/self/task");
    for (int i = 0; i < CALLBACKS; i++) pld_then(pld_all(0, NULL), wait_in_crowd, &crowd);
    DONE(pld_then(pld_all(0, NULL), pass_on, NULL));
    EXPECT(crowd.ended == 0 && crowd.begun < MOST_THREADS);
    OK(pld_release(gate.array));
    OK(pld_sync());
    EXPECT(crowd.ended == CALLBACKS && crowd.most_threads - before < MOST_THREADS);

    name_row("the release comes from a callback behind those that wait");
    OK(pld_acquire(gate.array, PLD_READ_WRITE));
    crowd.awaited = behind(&gate);
    for (int i = 0; i < 32; i++) pld_then(pld_all(0, NULL), wait_in_crowd, &crowd);
    pld_then(pld_all(0, NULL), release_gate, &gate);
    OK(pld_sync());
    EXPECT(crowd.ended == CALLBACKS + 32);
    DONE(pld_free(gate.array));
}
END_TEST

/* ---- Saves, wraps and ranks */

START_TEST(saves_do_not_pile_up) {
    enum { SAVES = 6, LENGTH = 4 << 20 };
    start_runtime(setting_at(_i));
    const int ahead = pld_rank_count() > 1 ? 0 : 2;
    const pld_array x = ramp(LENGTH);
    pld_future saves[SAVES];
    for (int i = 0; i < SAVES; i++) {
        saves[i] = pld_save("/dev/null", x);
        EXPECT(i < ahead || pld_ready(saves[i - ahead]));
    }
    DONE(pld_all(SAVES, saves));
}
END_TEST

static bool share_a_byte(const struct region *a, const struct region *b) {
    for (int64_t i = 0; i < a->lines; i++)
        for (int64_t j = 0; j < b->lines; j++) {
            const uintptr_t x = a->start + (uintptr_t)(i * a->pitch);
            const uintptr_t y = b->start + (uintptr_t)(j * b->pitch);
            if (x < y + (uintptr_t)b->width && y < x + (uintptr_t)a->width) return true;
        }
    return false;
}

static int depth_of(const struct region *tree) { // NOLINT(misc-no-recursion)
    if (!tree) return 0;
    const int below = depth_of(tree->below), above = depth_of(tree->above);
    return 1 + (below > above ? below : above);
}

START_TEST(overlaps_are_found_in_a_shallow_tree) {
    enum { PITCH = 200, SLOTS = 300, MANY = 40000 };
    static char memory[PITCH * 100];
    static struct region regions[MANY];
    bool is_in[SLOTS] = {0};
    struct region *set = NULL;
    uint64_t seed = 1;
    for (int step = 0; step < 30000; step++) {
        const int64_t at = random_below(&seed, SLOTS);
        if (is_in[at]) regions_remove(&set, &regions[at]);
        is_in[at] = false;
        regions[at] = region_of(memory + random_below(&seed, PITCH * 80L),
                                1 + random_below(&seed, 20), 1 + random_below(&seed, 9), PITCH);
        bool overlaps = false;
        for (int i = 0; i < SLOTS; i++)
            overlaps = overlaps || (is_in[i] && share_a_byte(&regions[i], &regions[at]));
        EXPECT(overlaps == (regions_find_overlap(set, &regions[at]) != NULL));
        if (!overlaps) regions_add(&set, &regions[at]);
        is_in[at] = !overlaps;
    }

    set = NULL;
    for (int i = 0; i < MANY; i++) {
        regions[i] = (struct region){.start = 4096 + 8U * i, .width = 8, .lines = 1, .pitch = 8};
        regions_add(&set, &regions[i]);
    }
    EXPECT(depth_of(set) < 80);
}
END_TEST

/* The last rank sleeps, and then says that it is awake. The first, which only sends or only
 * receives, must not get to the end of its calls before that. */
START_TEST(a_rank_waits_for_one_that_pauses) {
#ifdef HAVE_MPI
    enum { STEPS = 20000 };
    start_runtime(setting_at(_i));
    const int last = pld_rank_count() - 1;
    const pld_array first_ranks = ramp(4), last_ranks = ramp(4);
    ON_DEVICE(first_ranks, peer_at(0));
    ON_DEVICE(last_ranks, peer_at(last));
    for (int sends = 0; sends < 2; sends++) {
        name_row(sends ? "the first rank sends" : "the first rank receives");
        OK(pld_sync());
        int is_awake = 1;
        if (is_last_rank()) {
            sleep(3);
            MPI_Send(&is_awake, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        }
        const pld_array from = sends ? first_ranks : last_ranks;
        for (int i = 0; i < STEPS; i++) {
            pld_copy(from, pld_index(0)); /* so that it must cross again */
            pld_copy(sends ? last_ranks : first_ranks, from);
        }
        if (pld_rank() > 0) continue;
        MPI_Iprobe(last, 0, MPI_COMM_WORLD, &is_awake, MPI_STATUS_IGNORE);
        EXPECT(is_awake);
        MPI_Recv(&is_awake, 1, MPI_INT, last, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    EXPECT_RAMP(last_ranks, 0, 1);
#endif
}
END_TEST

/* The first rank's throttle stops it at messages that the others will never send. */
START_TEST(a_rank_far_astray_is_found_out) {
    start_runtime(setting_at(_i));
    const pld_array first_ranks = ramp(4), last_ranks = ramp(4);
    ON_DEVICE(first_ranks, peer_at(0));
    ON_DEVICE(last_ranks, peer_at(pld_rank_count() - 1));
    for (int i = 0; i < 7000 && pld_rank() == 0; i++) pld_copy(first_ranks, last_ranks);
    EXPECT_STATUS(pld_sync(), PLD_E_ARGUMENT);
    EXPECT_MESSAGE("different calls");
    stop_runtime_unchecked();
}
END_TEST

void add_bound_tests(Suite *suite) {
    add_test_in(suite, a_wait_for_ones_own_release_is_refused,
                "one-tile two-memories gpu-one-tile ranks");
    add_test_in(suite, a_wait_ends_if_nobody_releases, "one-tile ranks");
    add_test(suite, each_of_many_loans_is_known);
    add_test(suite, an_acquire_leaves_other_work_throttled);
    add_test(suite, calls_behind_an_acquire_are_bounded);
    add_test(suite, old_failures_keep_only_their_status);
    add_test(suite, untold_failures_are_bounded_and_not_lost);
    add_test(suite, callbacks_that_wait_share_threads);
    add_test_in(suite, saves_do_not_pile_up, "one-tile ranks");
    add_test(suite, overlaps_are_found_in_a_shallow_tree);
    add_test_in(suite, a_rank_waits_for_one_that_pauses, "ranks");
    add_test_in(suite, a_rank_far_astray_is_found_out, "ranks");
}
