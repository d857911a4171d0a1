/* Sorting. */
#ifndef PLEIAD_SORT_H
#define PLEIAD_SORT_H

#include <pleiad/array.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { PLD_ASCENDING = 1, PLD_DESCENDING } pld_order;

/* Sorts a vector, or any view that is one, in place. Ascending order is -inf ... -0, +0 ... +inf,
 * then every NaN; descending is that reversed. Every bit pattern is kept. */
pld_future pld_sort(pld_array keys, pld_order order);

/* Sorts `keys` as pld_sort does, and moves each of `values`, a vector of the same length and any
 * type, with its key. Equal keys keep their order, also when descending. Keys are equal if their
 * bits are: -0 and +0 differ, and so do NaNs of different sign or payload, of which the positive
 * ones come first when ascending. Elements that `keys` and `values` share end up as values. */
pld_future pld_sort_pairs(pld_array keys, pld_array values, pld_order order);

/* The positions of the keys, in the order that pld_sort_pairs would give them; `keys` is only read.
 * `indices` is PLD_I64, or PLD_I32 if every position fits. */
pld_future pld_argsort(pld_array indices, pld_array keys, pld_order order);

/* The same for each line along the axis, by itself: of a matrix, each column for axis 0 and each
 * row for axis 1. `indices` has the keys' shape, and gives positions in the line. */
pld_future pld_sort_along(pld_array keys, int axis, pld_order order);
pld_future pld_argsort_along(pld_array indices, pld_array keys, int axis, pld_order order);

/* The start of what pld_argsort would give, and those keys: as many as `values` has, which is at
 * most all. With more dimensions, for each line along the last axis. */
pld_future pld_top(pld_array values, pld_array indices, pld_array keys, pld_order order);

#ifdef __cplusplus
}
#endif

#endif
