#include "tests/reference/spread.h"
#include "array/derive.h"
#include "base/types.h"

#include <stdlib.h>
#include <string.h>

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
    [SPREAD_CYCLIC] = {"cyclic", PLD_BLOCK_CYCLIC},
    [SPREAD_CELLS] = {"in cells", PLD_AUTOMATIC},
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

static int slowest_axis(pld_array array) {
    return pld_dimensions(array) > 1 && pld_layout_of(array) == PLD_COLUMN_MAJOR
               ? pld_dimensions(array) - 1
               : 0;
}

/* A tensor is dealt as a matrix with a line for each index of its slowest axis. */
static int64_t dealt_extent(pld_array array, int axis) {
    if (pld_dimensions(array) <= 2) return pld_extent(array, axis);
    const int64_t lines = pld_extent(array, slowest_axis(array));
    return axis == (slowest_axis(array) > 0) || !lines ? lines : pld_size(array) / lines;
}

static void distribute_like_another(pld_array array, pld_distribution distribution) {
    const pld_array other = pld_vector(PLD_I32, pld_extent(array, slowest_axis(array)));
    pld_distribute(other, &(pld_distribution){.kind = PLD_BLOCK, .weights = distribution.weights});
    distribution.weights = NULL;
    distribution.like = &other;
    pld_distribute(array, &distribution);
    pld_free(other);
}

/* Tiles are small and uneven, but not so many that a row takes long. */
static void choose_tiles(pld_distribution *cyclic, pld_array array, uint64_t *random) {
    int devices = 0;
    for (int i = 0; cyclic->weights && i < pld_device_count(); i++)
        devices += cyclic->weights[i] > 0;
    if (devices && random_below(random, 2))
        cyclic->grid[random_below(random, 2)] = 1 + random_below(random, devices);
    for (int axis = 0; axis < pld_dimensions(array) && axis < 2; axis++) {
        const int64_t extent = dealt_extent(array, axis);
        cyclic->tile[axis] = 1 + extent / 6 + random_below(random, 1 + extent / 2);
    }
    if (pld_size(array) < 2000 && !random_below(random, 8)) cyclic->tile[0] = 0;
}

static pld_status spoil(const pld_tile *tile, const void *unused) {
    (void)unused;
    const size_t size = type_size(tile->type);
    for (int64_t r = 0; r < tile->rows; r++)
        for (int64_t c = 0; c < tile->columns; c++)
            for (int64_t k = 0; k < tile->more_extents[0]; k++)
                for (int64_t l = 0; l < tile->more_extents[1]; l++) {
                    const int64_t at = r * tile->row_stride + c * tile->column_stride +
                                       k * tile->more_strides[0] + l * tile->more_strides[1];
                    memset((char *)tile->data + (size_t)at * size, 0x55, size);
                }
    return PLD_OK;
}

static pld_array random_block(pld_array array, uint64_t *random) {
    for (int axis = 0; axis < pld_dimensions(array); axis++) {
        const int64_t extent = pld_extent(array, axis), from = random_below(random, extent);
        array = pld_range(array, axis, from, from + 1 + random_below(random, extent - from), 1);
    }
    return array;
}

static void use_any_place(uint64_t *random) {
    pld_use(placement_at((int)random_below(random, placement_count())).place);
}

/* Each block is saved, spoiled by a codelet and restored, so that a stale cell would show. */
static void cut_into_cells(pld_array array, uint64_t *random) {
    const pld_place place = pld_use(pld_anywhere());
    if (array_is_sparse(array)) array = pld_values(array);
    for (int64_t i = random_below(random, 4);
         i >= 0 && pld_dimensions(array) > 0 && pld_size(array); i--) {
        const pld_array block = random_block(array, random), saved = pld_like(block);
        use_any_place(random);
        pld_copy(saved, block);
        const int host =
            pld_gpu_count() + (int)random_below(random, pld_device_count() - pld_gpu_count());
        pld_use(random_below(random, 2) ? pld_anywhere() : pld_on_device(host));
        const pld_operand operand = {block, random_below(random, 2) ? PLD_WRITE : PLD_READ_WRITE,
                                     .whole = random_below(random, 2)};
        pld_task(&(pld_codelet){.name = "spoil", .cpu = spoil}, 1, &operand, NULL, 0);
        use_any_place(random);
        pld_copy(block, saved);
        pld_free(saved);
    }
    pld_use(place);
}

void spread_apply(pld_array array, enum spread spread, const pld_reducer *combine,
                  uint64_t *random) {
    const pld_reducer *const reducers[] = {PLD_SUM, PLD_PRODUCT, PLD_MIN, PLD_MAX};
    const bool cuts = spreads[spread].kind == PLD_BLOCK || spreads[spread].kind == PLD_OVERLAP;
    if (cuts && pld_dimensions(array) == 0) spread = SPREAD_SINGLE;
    if (spread == SPREAD_CYCLIC && array_is_sparse(array)) spread = SPREAD_BY_SPEED;
    if (spread == SPREAD_CELLS) {
        cut_into_cells(array, random);
        return;
    }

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
    if (spread == SPREAD_CYCLIC) choose_tiles(&distribution, array, random);

    if (spread == SPREAD_LIKE || (spread == SPREAD_OVERLAP && weighed && random_below(random, 2)))
        distribute_like_another(array, distribution);
    else
        pld_distribute(array, &distribution);
    free(weights);
    if (pld_spread_of(array) == distribution.kind) return;
    OK(pld_sync()); /* which tells a refusal's cause */
    FAIL("the array is of kind %d after '%s'", pld_spread_of(array), spread_name(spread));
}
