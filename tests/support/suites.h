/* The suites that main.c runs. Each function adds its tests to an empty suite. */
#ifndef TESTS_SUPPORT_SUITES_H
#define TESTS_SUPPORT_SUITES_H

#include "tests/support/support.h"

void add_start_tests(Suite *suite);
void add_process_tests(Suite *suite);
void add_bound_tests(Suite *suite);
void add_context_tests(Suite *suite);
void add_future_tests(Suite *suite);
void add_array_tests(Suite *suite);
void add_wrap_tests(Suite *suite);
void add_failure_tests(Suite *suite);
void add_placement_tests(Suite *suite);
void add_distribution_tests(Suite *suite);
void add_movement_tests(Suite *suite);
void add_sharing_tests(Suite *suite);
void add_local_tests(Suite *suite);
void add_traffic_tests(Suite *suite);
void add_halo_tests(Suite *suite);
void add_rank_replay_tests(Suite *suite);
void add_cluster_tests(Suite *suite);
void add_type_tests(Suite *suite);
void add_instruction_set_tests(Suite *suite);
void add_harness_tests(Suite *suite);
void add_program_tests(Suite *suite);
void add_edge_case_tests(Suite *suite);
void add_memory_case_tests(Suite *suite);
void add_size_tests(Suite *suite);
void add_functions_tests(Suite *suite);
void add_scans_tests(Suite *suite);
void add_reducers_tests(Suite *suite);
void add_stencils_tests(Suite *suite);
void add_tasks_tests(Suite *suite);
void add_task_graph_tests(Suite *suite);
void add_cyclic_tests(Suite *suite);
void add_selection_tests(Suite *suite);
void add_vectors_tests(Suite *suite);
void add_random_tests(Suite *suite);
void add_products_tests(Suite *suite);
void add_faults_tests(Suite *suite);
void add_graphs_tests(Suite *suite);
void add_window_tests(Suite *suite);
void add_fusion_tests(Suite *suite);
void add_sum_tests(Suite *suite);
void add_tensor_tests(Suite *suite);
void add_tensor_streaming_tests(Suite *suite);
void add_factor_tests(Suite *suite);

#endif
