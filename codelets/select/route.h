/* Grouping indices by the run that holds their rows, on the CPUs. */
#ifndef CODELETS_SELECT_ROUTE_H
#define CODELETS_SELECT_ROUTE_H

#include "codelets/select/join.h"

/* The plan, for one sender (join.h), says where each run's indices lie among the grouped ones.
 * Those of the sender's own run, and those outside all runs, are left out. The links are of either
 * integer type. For a gather they give each index's place among the grouped, or -1, and repeats may
 * share a place. For a scatter they give each grouped index's position among all. */
enum { ROUTE_PLAN, ROUTE_GROUPED, ROUTE_LINKS, ROUTE_INDICES, ROUTE_OPERANDS };

struct route_argument {
    bool is_for_scatter; /* then an index outside all runs is reported */
    int64_t first_position, own_run, runs;
    int64_t ends[];
};

extern const struct kernel route_kernel;

#endif
