#include "tests/suites.h"

void add_tasks_tests(Suite *suite) { (void)suite; }
