#include "tests/suites.h"

void add_faults_tests(Suite *suite) { (void)suite; }
