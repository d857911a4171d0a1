/* The reduce pattern: the pieces that share a result form a chain, in a fixed order, along which a
 * parcel carries the partial result. One piece is one task. */
#ifndef ARRAY_FOLD_H
#define ARRAY_FOLD_H

#include "array/call.h"
#include "codelets/reduce.h"

#include <pleiad/reduce.h>

/* `x` is dense or sparse, and `out` has one element for each result. They may overlap. */
void fold_submit(struct call *call, enum reduction reduction, pld_over over, const struct view *out,
                 const struct view *x);

#endif
