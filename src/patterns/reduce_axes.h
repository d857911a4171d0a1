/* Reductions along any axes, of any view and type. */
#ifndef PATTERNS_REDUCE_AXES_H
#define PATTERNS_REDUCE_AXES_H

#include "patterns/fold.h"

/* For a placed call. `out` has x's dimensions, with an extent of 1 along the axes, and may overlap
 * x, which is dense. `flops` are for each element. */
void reduce_axes(struct call *call, struct view out, const pld_reducer *op, double flops,
                 unsigned axes, struct view x);

/* An output that lacks those axes, with them. */
struct view with_reduced_axes(struct view out, unsigned axes, int dimensions);

static inline unsigned all_axes(const struct view *view) { return PLD_AXIS(view->dimensions) - 1; }

#endif
