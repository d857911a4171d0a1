#include "tests/suites.h"

void add_stencils_tests(Suite *suite) { (void)suite; }
