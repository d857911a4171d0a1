#include "tests/bench/bench.h"

const struct job vectors_jobs[] = {{0}};
