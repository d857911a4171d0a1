/* What the suites of the runtime and the arrays share. Their vectors are PLD_F64. */
#ifndef TESTS_RUNTIME_H
#define TESTS_RUNTIME_H

#include "tests/suites.h"

#define FAILS(future, status, text) (EXPECT_STATUS(pld_wait(future), status), EXPECT_MESSAGE(text))
#define REFUSED(future, text) FAILS(future, PLD_E_ARGUMENT, text)
#define INVALID(array, text) (EXPECT_STATUS(pld_check(array), PLD_E_ARGUMENT), EXPECT_MESSAGE(text))

/* A vector whose element i is i, and a check that it is first + step * i. */
pld_array ramp(int64_t length);
#define EXPECT_RAMP(vector, first, step) expect_ramp_at(__FILE__, __LINE__, vector, first, step)
void expect_ramp_at(const char *file, int line, pld_array vector, double first, double step);

double value_of(pld_array scalar);

/* What the counters have gained since the last call. */
pld_counters counted(void);

/* Work on `array` cannot start until the gate is opened. */
struct gate {
    pld_array array;
    double values[4];
};
void close_gate(struct gate *gate);
pld_future behind(const struct gate *gate);
void open_gate(struct gate *gate);

#endif
