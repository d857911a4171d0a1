#include "tests/bench/bench.h"

const struct job products_jobs[] = {{0}};
