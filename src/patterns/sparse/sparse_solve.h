/* Solving with a sparse triangle. */
#ifndef PATTERNS_SPARSE_SPARSE_SOLVE_H
#define PATTERNS_SPARSE_SPARSE_SOLVE_H

#include "call/call.h"
#include "codelets/product/product.h"

/* x = a^-1 x, for a placed call. Each band needs what those before it have solved, so they take
 * turns, and x travels whole from one's device to the next's. */
void sparse_substitute(struct call *call, const struct view *x, const struct view *a,
                       struct product_argument is);

#endif
