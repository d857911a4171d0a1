#include "tests/suites.h"

void add_vectors_tests(Suite *suite) { (void)suite; }
