/* A reducer of the user's for each type. For reals it is a sum. For integers it also counts 1 for
 * each element but the first, so that a zero or an identity too many or too few shows. */
#ifndef TESTS_REFERENCE_TALLY_H
#define TESTS_REFERENCE_TALLY_H

#include <pleiad.h>

const pld_reducer *tally_of(pld_type type);

#endif
