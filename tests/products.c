#include "tests/suites.h"

void add_products_tests(Suite *suite) { (void)suite; }
