#include "tests/reference/spread.h"

#include <stdlib.h>

static const struct {
    const char *name;
    pld_spread kind;
} spreads[SPREADS] = {
    [NO_SPREAD] = {"", PLD_AUTOMATIC},
    [SPREAD_AUTOMATIC] = {"automatic", PLD_AUTOMATIC},
    [SPREAD_SINGLE] = {"single", PLD_SINGLE},
    [SPREAD_BY_SPEED] = {"by speed", PLD_BLOCK},
    [SPREAD_BY_WEIGHTS] = {"by weights", PLD_BLOCK},
    [SPREAD_LIKE] = {"like another", PLD_BLOCK},
    [SPREAD_COPY] = {"copy", PLD_COPY},
    [SPREAD_COMBINED] = {"combined", PLD_COPY},
    [SPREAD_OVERLAP] = {"overlap", PLD_OVERLAP},
};

const char *spread_name(enum spread spread) { return spreads[spread].name; }

enum spread random_spread(uint64_t *random) {
    return (enum spread)(1 + random_below(random, SPREADS - 1));
}

/* Some are 0, and some so small that a short array leaves the device nothing. */
static double *random_weights(uint64_t *random) {
    const double choices[] = {0, 0, 0.01, 1, 1, 1, 2.5, 7};
    double *weights = allocate(pld_device_count(), sizeof *weights);
    for (int i = 0; i < pld_device_count(); i++)
        weights[i] = choices[random_below(random, COUNT(choices))];
    weights[random_below(random, pld_device_count())] = 1;
    return weights;
}

static void distribute_like_another(pld_array array, pld_distribution distribution) {
    const bool by_columns = pld_dimensions(array) == 2 && pld_layout_of(array) == PLD_COLUMN_MAJOR;
    const pld_array other = pld_vector(PLD_I32, pld_extent(array, by_columns));
    pld_distribute(other, &(pld_distribution){.kind = PLD_BLOCK, .weights = distribution.weights});
    distribution.weights = NULL;
    distribution.like = &other;
    pld_distribute(array, &distribution);
    pld_free(other);
}

void spread_apply(pld_array array, enum spread spread, const pld_reducer *combine,
                  uint64_t *random) {
    const pld_reducer *const reducers[] = {PLD_SUM, PLD_PRODUCT, PLD_MIN, PLD_MAX};
    const bool cuts = spreads[spread].kind == PLD_BLOCK || spreads[spread].kind == PLD_OVERLAP;
    if (cuts && pld_dimensions(array) == 0) spread = SPREAD_SINGLE;

    pld_distribution distribution = {.kind = spreads[spread].kind};
    double *weights = random_weights(random);
    const bool weighed = spread >= SPREAD_COPY && random_below(random, 3);
    if (weighed || spread == SPREAD_BY_WEIGHTS || spread == SPREAD_LIKE)
        distribution.weights = weights;
    if (spread == SPREAD_SINGLE)
        distribution.device = (int)random_below(random, pld_device_count());
    if (spread == SPREAD_COMBINED)
        distribution.combine = combine ? combine : reducers[random_below(random, COUNT(reducers))];
    if (spread == SPREAD_OVERLAP)
        distribution.radius = 1 + random_below(random, random_below(random, 4) ? 3 : 500);

    if (spread == SPREAD_LIKE || (spread == SPREAD_OVERLAP && weighed && random_below(random, 2)))
        distribute_like_another(array, distribution);
    else
        pld_distribute(array, &distribution);
    free(weights);
    if (pld_spread_of(array) == distribution.kind) return;
    OK(pld_sync()); /* which tells a refusal's cause */
    FAIL("the array is of kind %d after '%s'", pld_spread_of(array), spread_name(spread));
}
