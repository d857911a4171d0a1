#ifndef BENCH_COMMAND_H
#define BENCH_COMMAND_H

#include "tests/bench/bench.h"

void command_start(const struct job *job);
void command_sort(const struct job *job);

#endif
