#include "tests/bench/bench.h"

const struct job stencils_jobs[] = {{0}};
