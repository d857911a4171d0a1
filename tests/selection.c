#include "tests/suites.h"

void add_selection_tests(Suite *suite) { (void)suite; }
