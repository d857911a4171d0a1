#include "tests/suites.h"

void add_random_tests(Suite *suite) { (void)suite; }
