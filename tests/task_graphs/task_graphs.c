#include "tests/task_graphs/task_graphs.h"

#include "array/view.h"

#include <unistd.h>

pld_future run_on(pld_status (*cpu)(const pld_tile *, const void *), pld_operand operand,
                  int argument) {
    return pld_task(&(pld_codelet){.name = "test", .cpu = cpu}, 1, &operand, &argument,
                    sizeof argument);
}

pld_status add_argument(const pld_tile *tile, const void *argument) {
    for (int64_t r = 0; r < tile->rows; r++)
        for (int64_t c = 0; c < tile->columns; c++) *real_in(tile, r, c) += *(const int *)argument;
    return PLD_OK;
}

pld_status refuse(const pld_tile *tile, const void *argument) {
    (void)tile;
    return pld_fail(PLD_E_VALUE, "pivot %d is 0", *(const int *)argument);
}

double sum_of(pld_array array) {
    const pld_array total = pld_scalar(PLD_F64);
    pld_reduce(total, PLD_SUM, PLD_ALL, array);
    const double sum = value_of(total);
    pld_free(total);
    return sum;
}

pld_array quarter(pld_array matrix, int64_t index) {
    const int64_t row = index / 2 * HALF, column = index % 2 * HALF;
    return pld_block(matrix, row, row + HALF, column, column + HALF);
}

const struct tile *first_tile_of(pld_array array) {
    const struct view view = view_of(array);
    return table_find(view.slot, view.generation)->grid.tiles[0];
}

atomic_int stuck_count;
atomic_bool may_end;

static pld_status stay_stuck(const pld_tile *tiles, const void *argument) {
    (void)tiles, (void)argument;
    stuck_count++;
    while (!may_end) usleep(100);
    return PLD_OK;
}

pld_future get_stuck(pld_operand operand) {
    may_end = false;
    const int before = stuck_count;
    const pld_future future = run_on(stay_stuck, operand, 0);
    while (stuck_count == before) usleep(100);
    return future;
}

bool start_with_cores(const struct setting *setting) {
    if (!start_runtime(setting)) return false;
    if (starpu_cpu_worker_get_count() > 1) return true;
    skip_test("there is one CPU worker");
    return false;
}

void add_task_graph_tests(Suite *suite) {
    add_side_by_side_tests(suite);
    add_lease_tests(suite);
    add_task_failure_tests(suite);
    add_task_order_tests(suite);
    add_task_resource_tests(suite);
}
