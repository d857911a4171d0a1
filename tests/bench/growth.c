#include "tests/bench/bench.h"

const struct job growth_jobs[] = {{0}};
