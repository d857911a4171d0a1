#include "tests/suites.h"

void add_functions_tests(Suite *suite) { (void)suite; }
