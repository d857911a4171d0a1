/* In a cluster, a sparse matrix finds out once which rows of a vector each rank needs from which.
 * See struct sparse_plan. */
#ifndef PATTERNS_SPARSE_SPARSE_PLAN_H
#define PATTERNS_SPARSE_SPARSE_PLAN_H

#include "patterns/sparse/sparse.h"

/* The plan for a vector, or a matrix, with a row for each column of `sparse`. The first use makes
 * it, and waits for the other ranks to do so. Without `insides`, all rows use the border.
 * NULL, on all ranks, if there is to be none or the call is refused. */
const struct sparse_plan *sparse_plan_for(struct call *call, struct array *sparse,
                                          const struct view *vector, bool insides);

/* sparse_band, with the plan's columns. */
void sparse_planned_band(const struct call *call, struct band *band, struct array *sparse,
                         const struct planned_band *planned);

#endif
