#include "tests/suites.h"

void add_reducers_tests(Suite *suite) { (void)suite; }
