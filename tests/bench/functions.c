#include "tests/bench/bench.h"

const struct job functions_jobs[] = {{0}};
