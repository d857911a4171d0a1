#include "tests/bench/bench.h"

const struct job selection_jobs[] = {{0}};
