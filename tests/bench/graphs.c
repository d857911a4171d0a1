#include "tests/bench/bench.h"

const struct job graphs_jobs[] = {{0}};
