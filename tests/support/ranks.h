/* What tests tell each other across ranks, by MPI itself. In one process there is one rank. */
#ifndef TESTS_SUPPORT_RANKS_H
#define TESTS_SUPPORT_RANKS_H

#include <stdbool.h>
#include <stdint.h>

/* The rank that mpirun gave this process; known before MPI starts. */
int launched_rank(void);

/* Among those of the running cluster. */
bool is_last_rank(void);

/* All ranks call these together. */
int64_t sum_over_ranks(int64_t value);
int64_t most_over_ranks(int64_t value);
bool same_on_all_ranks(const char *text);

#endif
