#include "tests/suites.h"

void add_graphs_tests(Suite *suite) { (void)suite; }
