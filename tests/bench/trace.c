#include "tests/bench/bench.h"

const struct job trace_jobs[] = {{0}};
