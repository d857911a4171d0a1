/* The rules of a cluster: what ranks share, what blocks, and how failures spread. */
#include "tests/support/helpers.h"

#ifdef HAVE_MPI
#include "base/fault.h"
#include "tests/support/ranks.h"

#include <math.h>
#include <pleiad/mpi.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { LENGTH = 3000 };

static pld_array ramp_in_blocks(void) {
    const pld_array x = ramp(LENGTH);
    IN_BLOCKS(x, NULL);
    return x;
}

static void expect_ranks_to_work(void) {
    const pld_array x = ramp_in_blocks();
    pld_sort(x, PLD_DESCENDING);
    EXPECT_RAMP(x, LENGTH - 1, -1);
}

START_TEST(ranks_share_out_the_node) {
    const struct setting *setting = setting_at(_i);
    cpu_set_t allowed, afterwards;
    EXPECT(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    if (!start_runtime(setting)) return;
    const int ranks = pld_rank_count(), gpus = pld_gpu_count();
    EXPECT(pld_rank() == launched_rank() && ranks == sum_over_ranks(1));
    EXPECT(pld_device_count() == gpus + ranks);

    int cores = 0;
    for (int device = 0; device < pld_device_count(); device++) {
        const pld_device info = device_info(device);
        char text[256];
        snprintf(text, sizeof text, "%s %d %d %a", info.name, info.rank, info.cores,
                 info.peak_gflops);
        EXPECT(same_on_all_ranks(text));
        EXPECT(info.is_gpu == (device < gpus) && info.cores >= 1);
        if (info.is_gpu) continue;
        EXPECT(info.rank == device - gpus);
        if (setting->unlike_ranks) EXPECT(info.cores == info.rank + 1);
        cores += info.cores;
    }
    const int all = CPU_COUNT(&allowed);
    if (!setting->unlike_ranks)
        EXPECT(all <= ranks ? cores == ranks : cores <= all && cores > all - ranks);
    /* The script shows the ranks one GPU, and only one may take it. */
    if (setting->gpu) EXPECT(gpus == 1 && device_info(0).rank == 0);
    EXPECT(sched_getaffinity(0, sizeof afterwards, &afterwards) == 0);
    EXPECT(CPU_EQUAL(&allowed, &afterwards));

    name_row("a large array, left to the library");
    if (setting->gpu) return;
    const pld_array x = ramp(100000);
    for (int64_t rank = 0, before = 1; rank < ranks; rank++) {
        const struct range range = owned_by(x, (int)rank);
        /* No rank is much slower than the one before. */
        EXPECT(2 * (range.to - range.from) >= before);
        before = range.to - range.from;
    }
}
END_TEST

START_TEST(the_runtime_starts_again) {
    for (int i = 0; i < 3; i++) {
        if (!start_runtime(setting_at(_i))) return;
        expect_ranks_to_work();
        pld_sort(ramp_in_blocks(), PLD_DESCENDING); /* still under way at the shutdown */
        stop_runtime();
        EXPECT(pld_rank_count() == 1);
    }
}
END_TEST

/* Each rank submits only once the one before it has. */
START_TEST(operations_block_nobody) {
    if (!start_runtime(setting_at(_i))) return;
    const pld_array x = ramp_in_blocks(), total = pld_scalar(PLD_F64);
    const int rank = pld_rank();
    if (rank > 0) MPI_Recv(NULL, 0, MPI_INT, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    const pld_future sum = pld_reduce(total, PLD_SUM, PLD_ALL, x);
    const pld_future shifted = pld_add(x, x, total);
    pld_sort(x, PLD_DESCENDING);
    pld_distribute(x, &(pld_distribution){.kind = PLD_COPY});
    if (rank == 0) {
        EXPECT(!pld_ready(shifted));
        EXPECT_STATUS(pld_wait_for(shifted, 0.02), PLD_E_TIMEOUT);
    }
    if (!is_last_rank()) MPI_Send(NULL, 0, MPI_INT, rank + 1, 0, MPI_COMM_WORLD);
    DONE(sum);
    EXPECT_RAMP(x, (LENGTH - 1.0) * LENGTH / 2 + LENGTH - 1, -1);
}
END_TEST

/* Failures. Each of these spoils `out`, on one rank only. */

static pld_future fail_a_launch(pld_array out, pld_array x, int rank) {
    if (pld_rank() == rank) fault_arm(FAULT_LAUNCH, 0, 1);
    return pld_negate(out, x);
}

static pld_future fail_in_a_sort(pld_array out, pld_array x, int rank) {
    DONE(pld_negate(out, x));
    if (pld_rank() == rank) fault_arm(FAULT_LAUNCH, 1, 1);
    return pld_sort(out, PLD_ASCENDING);
}

static pld_future fail_to_allocate(pld_array out, pld_array x, int rank) {
    if (pld_rank() == rank) fault_arm(FAULT_ALLOCATION, 0, INT64_MAX); /* one would be retried */
    const pld_future future = pld_negate(out, x);
    while (!pld_ready(future)) sched_yield(); /* a wait would be told the cause */
    fault_arm(FAULT_ALLOCATION, 0, 0);
    return future;
}

static pld_future meet_nan(pld_array out, pld_array x, int rank) {
    pld_copy(pld_at(x, owned_by(x, peer_at(rank)).from), pld_real(NAN));
    return pld_tridiag_eigenvalues(out, x, pld_slice(x, 1, LENGTH), NULL);
}

static const struct failure {
    pld_future (*spoil)(pld_array out, pld_array x, int rank);
    pld_status status;
    const char *cause;
} failures[] = {{fail_a_launch, PLD_E_EXECUTION, "pld_negate"},
                {fail_in_a_sort, PLD_E_EXECUTION, "pld_sort"},
                {fail_to_allocate, PLD_E_MEMORY, "pld_negate"},
                {meet_nan, PLD_E_VALUE, "NaN"}};

enum listener { WAIT, READ, READ_A_SUM, SYNC, LISTENERS };

static pld_status hear(enum listener listener, pld_future future, pld_array out) {
    double values[LENGTH];
    if (listener == WAIT) return pld_wait(future);
    if (listener == READ) return pld_read(values, sizeof values, out);
    if (listener == SYNC) return pld_sync();
    const pld_array total = pld_scalar(PLD_F64);
    pld_reduce(total, PLD_SUM, PLD_ALL, out);
    return pld_read_real(values, total);
}

static void fail_on_one_rank(const struct failure *failure, int rank, enum listener listener) {
    const pld_array x = ramp_in_blocks(), unrelated = ramp_in_blocks(), out = pld_like(x);
    OK(pld_sync());
    EXPECT_STATUS(hear(listener, failure->spoil(out, x, rank), out), failure->status);
    EXPECT_MESSAGE(failure->cause);
    EXPECT(same_on_all_ranks(pld_error()));
    OK(pld_sync()); /* all have been told */
    pld_add(out, unrelated, unrelated);
    EXPECT_RAMP(out, 0, 2);
}

START_TEST(a_failure_reaches_all_once) {
    if (!start_runtime(setting_at(_i))) return;
    for (int i = 0; i < COUNT(failures); i++)
        for (int rank = 0; rank < pld_rank_count(); rank++)
            for (enum listener listener = WAIT; listener < LISTENERS; listener++) {
                /* The library tries for a second before it gives up on memory. */
                if (failures[i].spoil == fail_to_allocate &&
                    (int)listener != (rank + SYNC) % LISTENERS)
                    continue;
                if (begin_row("failure %d on rank %d, listener %d", i, rank, listener))
                    fail_on_one_rank(&failures[i], rank, listener);
            }

    name_row("a cause that only the shutdown tells");
    const pld_array x = ramp_in_blocks();
    fail_a_launch(x, x, pld_rank_count() - 1);
    EXPECT_STATUS(stop_runtime_unchecked(), PLD_E_EXECUTION);
    EXPECT(same_on_all_ranks(pld_error()));
}
END_TEST

/* Ranks that disagree. One is odd, and the work needs messages from all. */

enum difference {
    EXTRA_CALL,
    MISSING_CALL,
    OTHER_SHAPE,
    OTHER_VIEW,
    OTHER_WAIT,
    LEAVES,
    OTHER_RADIUS,
    OTHER_CODELET,
    OTHER_ACCESS,
    DIFFERENCES
};

static pld_status do_nothing(const pld_tile *tiles, const void *argument) {
    (void)tiles, (void)argument;
    return PLD_OK;
}

static void disagree(enum difference difference, bool odd) {
    const pld_array x = ramp_in_blocks(), total = pld_scalar(PLD_F64);
    if (difference == LEAVES && odd) {
        EXPECT_STATUS(stop_runtime_unchecked(), PLD_E_ARGUMENT);
        EXPECT_MESSAGE("different");
        return;
    }
    const pld_array y = pld_vector(PLD_F64, difference == OTHER_SHAPE && odd ? 20000 : 30000);
    pld_sort(y, PLD_ASCENDING);
    const int64_t radius = difference == OTHER_RADIUS && odd ? 2 : 1;
    pld_distribute(y, &(pld_distribution){.kind = PLD_OVERLAP, .radius = radius});
    const pld_codelet codelet = {difference == OTHER_CODELET && odd ? "odd" : "even",
                                 .cpu = do_nothing};
    const pld_operand operand = {total, .access = difference == OTHER_ACCESS && odd ? PLD_READ_WRITE
                                                                                    : PLD_READ};
    pld_task(&codelet, 1, &operand, NULL, 0);
    if (difference == EXTRA_CALL && odd) pld_sort(x, PLD_DESCENDING);
    if (difference != MISSING_CALL || !odd) pld_sort(x, PLD_ASCENDING);
    pld_reduce(total, PLD_SUM, PLD_ALL,
               pld_slice(x, 0, difference == OTHER_VIEW && odd ? 9 : LENGTH));

    double value;
    EXPECT_STATUS(difference == OTHER_WAIT && odd ? pld_sync() : pld_read_real(&value, total),
                  PLD_E_ARGUMENT);
    EXPECT_MESSAGE("different");
    REFUSED(pld_negate(x, x), "different");
    EXPECT_STATUS(pld_sync(), PLD_E_ARGUMENT);
    stop_runtime_unchecked();
}

START_TEST(different_graphs_are_an_error) {
    for (enum difference difference = EXTRA_CALL; difference < DIFFERENCES; difference++) {
        if (!start_runtime(setting_at(_i))) return;
        const int odd_rank = (int)(difference + 1) % pld_rank_count();
        name_row("difference %d on rank %d", difference, odd_rank);
        disagree(difference, pld_rank() == odd_rank);
    }
    name_row("a new start");
    if (start_runtime(setting_at(_i))) expect_ranks_to_work();
}
END_TEST

/* Tests that take a job of their own. */

/* Rank 0 is left alone, and the others join in reverse order. */
// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): a failed check ends the job, requests and all
START_TEST(own_communicator) {
    int provided, rank, size, place, count;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm part;
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, size - rank, &part);
    MPI_Comm_rank(part, &place);
    MPI_Comm_size(part, &count);

    const MPI_Comm listened[] = {part, MPI_COMM_WORLD};
    MPI_Request requests[2];
    int received[2] = {-1, -1}, arrived;
    for (int i = 0; i < 2; i++)
        MPI_Irecv(&received[i], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, listened[i], &requests[i]);

    const pld_config config = {.gpus = PLD_NONE};
    EXPECT(pld_init_mpi(&config, MPI_COMM_NULL) != PLD_OK);
    EXPECT_MESSAGE("pld_init_mpi");
    for (int i = 0; i < 2; i++) {
        OK(pld_init_mpi(&config, part));
        EXPECT(pld_rank() == place && pld_rank_count() == count);
        expect_ranks_to_work();
        OK(pld_shutdown());
    }

    int which;
    MPI_Testany(2, requests, &which, &arrived, MPI_STATUS_IGNORE);
    EXPECT(!arrived);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Send(&place, 1, MPI_INT, (place + 1) % count, 0, part);
    MPI_Send(&rank, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    EXPECT(received[0] == (place + count - 1) % count && received[1] == (rank + size - 1) % size);
    MPI_Comm_free(&part);
    MPI_Finalize();
}
END_TEST
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

/* As under a launcher that this MPI does not know, which leaves each process a world of its own. */
START_TEST(a_foreign_launcher) {
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    setenv("OMPI_COMM_WORLD_SIZE", "5", 1);
    setenv("OMPI_COMM_WORLD_RANK", "0", 0);
    EXPECT_STATUS(pld_init(&(pld_config){.gpus = PLD_NONE, .cluster = 1}), PLD_E_CONFIG);
    EXPECT_MESSAGE("5 tasks were started, but MPI finds 3");
    OK(pld_init_mpi(&(pld_config){.gpus = PLD_NONE}, MPI_COMM_WORLD));
    OK(pld_shutdown());
    MPI_Finalize();
}
END_TEST

static void shut_down(void) {
    if (pld_shutdown()) _exit(EXIT_FAILURE);
}

static void expect_mpi_finalised(void) {
    int is_finalised;
    MPI_Finalized(&is_finalised);
    puts(is_finalised ? "MPI is finalised" : "MPI is not finalised");
    fflush(stdout);
    if (!is_finalised) _exit(EXIT_FAILURE);
}

/* As the destructor of a global object would be. MPICH 4.2 cannot be finalised that late. */
#ifdef MPICH_VERSION
enum { HANDLER_IS_OLDER_THAN_MPI = false };
#else
enum { HANDLER_IS_OLDER_THAN_MPI = true };
#endif

START_TEST(shutdown_in_an_exit_handler) {
    atexit(expect_mpi_finalised);
    if (HANDLER_IS_OLDER_THAN_MPI) atexit(shut_down);
    if (start_runtime(setting_named("ranks"))) expect_ranks_to_work();
    if (!HANDLER_IS_OLDER_THAN_MPI) atexit(shut_down);
    exit(EXIT_SUCCESS);
}
END_TEST

static void say_farewell(void) {
    if (is_last_rank()) fputs("The last rank leaves", stdout); /* left in the buffer */
}

/* Only the last rank returns. The script looks for its farewell, and for how the job ends. */
static void lose_the_last_rank(void) {
    atexit(say_farewell);
    if (!start_runtime(setting_named("ranks"))) _exit(EXIT_FAILURE);
    const pld_array x = ramp_in_blocks();
    if (is_last_rank()) return;
    pld_wait(pld_sort(x, PLD_DESCENDING));
    for (;;) pause(); /* so that it is not the test that ends the job */
}

START_TEST(a_rank_exits) {
    lose_the_last_rank();
    exit(EXIT_SUCCESS);
}
END_TEST

START_TEST(a_rank_fails) {
    lose_the_last_rank();
    exit(3);
}
END_TEST

START_TEST(a_rank_is_killed) {
    lose_the_last_rank();
    say_farewell();
    fflush(stdout);
    raise(SIGKILL);
}
END_TEST

void add_cluster_tests(Suite *suite) {
    add_test_in(suite, ranks_share_out_the_node, "ranks unlike-ranks gpu-ranks");
    add_test_in(suite, the_runtime_starts_again, "ranks gpu-ranks");
    add_test_in(suite, operations_block_nobody, "ranks gpu-ranks");
    add_test_in(suite, a_failure_reaches_all_once, "ranks gpu-ranks");
    add_test_in(suite, different_graphs_are_an_error, "ranks");
    add_test_on(suite, own_communicator, OWN_JOB);
    add_test_on(suite, a_foreign_launcher, OWN_JOB);
    add_test_on(suite, shutdown_in_an_exit_handler, OWN_JOB);
    add_test_on(suite, a_rank_exits, OWN_JOB);
    add_test_on(suite, a_rank_fails, OWN_JOB);
    add_test_on(suite, a_rank_is_killed, OWN_JOB);
}
#endif
