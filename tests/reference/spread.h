/* The ways to distribute an array. None changes a value, so the reference needs no more of them. */
#ifndef TESTS_REFERENCE_SPREAD_H
#define TESTS_REFERENCE_SPREAD_H

#include "tests/support/support.h"

enum spread {
    NO_SPREAD, /* pld_distribute is not called */
    SPREAD_AUTOMATIC,
    SPREAD_SINGLE,
    SPREAD_BY_SPEED,
    SPREAD_BY_WEIGHTS,
    SPREAD_LIKE,
    SPREAD_COPY,
    SPREAD_COMBINED,
    SPREAD_OVERLAP,
    SPREAD_CYCLIC,
    SPREAD_CELLS, /* it keeps its distribution, and tasks use blocks of it */
    SPREADS
};

const char *spread_name(enum spread spread);
enum spread random_spread(uint64_t *random); /* never NO_SPREAD */

/* Submits pld_distribute with random devices, weights and radius, and does not wait. `combine` is
 * for SPREAD_COMBINED; NULL takes any reducer. */
void spread_apply(pld_array array, enum spread spread, const pld_reducer *combine,
                  uint64_t *random);

#endif
