#include "tests/suites.h"

START_TEST(new_arrays_read_as_zero) {
    if (!start_runtime(setting_at(_i))) return;
    double value = 1;
    OK(pld_read_real(&value, pld_at(pld_vector(PLD_F64, 100), 99)));
    EXPECT(value == 0);
}
END_TEST

void add_harness_tests(Suite *suite) {
    add_test_in(suite, new_arrays_read_as_zero, "one-tile many-tiles two-memories gpu-one-tile");
}
