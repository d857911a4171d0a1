#include "tests/suites.h"

void add_scans_tests(Suite *suite) { (void)suite; }
