/* Runs the library's suites. The environment chooses what runs:
 *
 *   CK_RUN_SUITE=NAME          one suite of the list below
 *   CK_RUN_CASE=NAME           one setting (see support.c), or one test that has none
 *   CK_INCLUDE_TAGS=gpu        only what needs a GPU; CK_EXCLUDE_TAGS=gpu leaves that out
 *   CK_FORK=no                 one process, for a debugger or compute-sanitizer; no time limits
 *   PLEIAD_TEST_MACHINE=NAME   the settings that ranks.sh or gpus.sh has prepared a machine for
 *   PLEIAD_TEST_NAME=TEXT      only the tests whose name contains TEXT
 *   PLEIAD_TEST_ROW=TEXT       only the rows whose name contains TEXT
 *   PLEIAD_TEST_THIN=N         about one row in N
 *   PLEIAD_TEST_FULL=1         every small row of the harness, and many more large ones; slow
 *   PLEIAD_TEST_PRINT=1        the traffic suite prints its counts
 *   PLEIAD_TEST_SEED=N         other random data, views and programs
 *   PLEIAD_TEST_LARGE=1        also arrays past 2^31 elements, if 10 to 18 GiB are free; a full GPU
 *   CK_INCLUDE_TAGS=large      only the tests of such arrays
 *   PLEIAD_TEST_REQUIRE_GPU=1  a missing GPU is a failure, not a reason to skip
 */
#include "tests/support/ranks.h"
#include "tests/support/suites.h"

#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *name;
    void (*add_tests)(Suite *);
} suites[] = {
    {"start", add_start_tests},
    {"process", add_process_tests},
#ifdef HAVE_CUDA
    {"contexts", add_context_tests},
#endif
    {"bounds", add_bound_tests},
    {"futures", add_future_tests},
    {"arrays", add_array_tests},
    {"wraps", add_wrap_tests},
    {"failures", add_failure_tests},
    {"placement", add_placement_tests},
    {"distributions", add_distribution_tests},
    {"movement", add_movement_tests},
    {"sharing", add_sharing_tests},
    {"local", add_local_tests},
    {"traffic", add_traffic_tests},
    {"halos", add_halo_tests},
    {"rank-replays", add_rank_replay_tests},
#ifdef HAVE_MPI
    {"cluster", add_cluster_tests},
#endif
    {"types", add_type_tests},
    {"instructions", add_instruction_set_tests},
    {"cases", add_edge_case_tests},
    {"memory-cases", add_memory_case_tests},
    {"sizes", add_size_tests},
    {"functions", add_functions_tests},
    {"scans", add_scans_tests},
    {"reducers", add_reducers_tests},
    {"stencils", add_stencils_tests},
    {"tasks", add_tasks_tests},
    {"task-graphs", add_task_graph_tests},
    {"cyclic", add_cyclic_tests},
    {"selection", add_selection_tests},
    {"vectors", add_vectors_tests},
    {"random", add_random_tests},
    {"products", add_products_tests},
    {"faults", add_faults_tests},
    {"graphs", add_graphs_tests},
    {"window", add_window_tests},
    {"fusion", add_fusion_tests},
    {"sums", add_sum_tests},
    {"tensors", add_tensor_tests},
    {"tensor-streaming", add_tensor_streaming_tests},
    {"factors", add_factor_tests},
    {"harness", add_harness_tests},
    {"programs", add_program_tests},
};

int main(void) {
    SRunner *runner = srunner_create(NULL);
    for (int i = 0; i < COUNT(suites); i++) {
        Suite *suite = suite_create(suites[i].name);
        suites[i].add_tests(suite);
        srunner_add_suite(runner, suite);
    }

    open_journal();
    if (runs_on_ranks()) srunner_set_fork_status(runner, CK_NOFORK);
    srunner_run_all(runner, launched_rank() == 0 ? CK_ENV : CK_SILENT);
    int skipped = close_journal();
    int run = srunner_ntests_run(runner), failed = srunner_ntests_failed(runner);
    srunner_free(runner);

    if (run == 0) puts("No test matches the selection");
    if (launched_rank() == 0)
        printf("%d passed, %d failed, %d skipped\n", run - failed - skipped, failed, skipped);
    return run > 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
