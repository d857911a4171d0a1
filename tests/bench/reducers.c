#include "tests/bench/bench.h"

const struct job reducers_jobs[] = {{0}};
