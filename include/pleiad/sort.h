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

#ifdef __cplusplus
}
#endif

#endif
