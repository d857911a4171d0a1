/* What the tests of users' task graphs share. The arrays are PLD_F64. */
#ifndef TESTS_TASK_GRAPHS_TASK_GRAPHS_H
#define TESTS_TASK_GRAPHS_TASK_GRAPHS_H

#include "task/tile.h"
#include "tests/ops/codelets.h"
#include "tests/support/helpers.h"

#include <stdatomic.h>

#define TILINGS "one-tile uneven-tiles"
#define EVERYWHERE TILINGS " three-memories gpu-one-tile gpus ranks"
#define READS(view) ((pld_operand){view, PLD_READ, .whole = true})
#define UPDATES(view) ((pld_operand){view, PLD_READ_WRITE, .whole = true})

enum { SIDE = 40, HALF = SIDE / 2 };

void add_side_by_side_tests(Suite *suite);
void add_lease_tests(Suite *suite);
void add_task_failure_tests(Suite *suite);
void add_task_order_tests(Suite *suite);
void add_task_resource_tests(Suite *suite);

/* Skips the test, and returns false, if there is only one CPU worker. */
bool start_with_cores(const struct setting *setting);

/* Submits a codelet of one operand, such as the two below. */
pld_future run_on(pld_status (*cpu)(const pld_tile *, const void *), pld_operand operand,
                  int argument);
pld_status add_argument(const pld_tile *tile, const void *argument);
pld_status refuse(const pld_tile *tile, const void *argument);

/* Returns once a task on the operand is running, which ends only when `may_end` is set. So a test
 * of what must pass that task fails by hanging. */
pld_future get_stuck(pld_operand operand);
extern atomic_int stuck_count;
extern atomic_bool may_end;

double sum_of(pld_array array);
pld_array quarter(pld_array matrix, int64_t index); /* of a square of SIDE */
const struct tile *first_tile_of(pld_array array);

#endif
