/* Running sums, products, minima and maxima, and scans by the user's reducers. */
#ifndef PLEIAD_SCAN_H
#define PLEIAD_SCAN_H

#include <pleiad/reduce.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { PLD_INCLUSIVE = 1, PLD_EXCLUSIVE } pld_scan_kind;

/* out[i] is the reduction of x[0] ... x[i], or if exclusive of x[0] ... x[i - 1], so that out[0] is
 * the identity. Both are vectors of one length, with the types that pld_reduce allows. A reducer of
 * the user's must be associative, and need not be commutative: its first operand comes earlier. */
pld_future pld_scan(pld_array out, const pld_reducer *op, pld_scan_kind kind, pld_array x);

/* The same for each line along the axis, by itself: of a matrix, each column for axis 0 and each
 * row for axis 1. */
pld_future pld_scan_along(pld_array out, const pld_reducer *op, pld_scan_kind kind, int axis,
                          pld_array x);

#ifdef __cplusplus
}
#endif

#endif
