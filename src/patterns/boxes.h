/* Cutting views of any strides into boxes that each lie in one tile. */
#ifndef PATTERNS_BOXES_H
#define PATTERNS_BOXES_H

#include "array/axes.h"
#include "call/piece.h"

/* Calls `visit` with the same box of two views that have one shape, for boxes that together are all
 * of it. Only the first `cutting` of the two decide the cuts. */
typedef void box_visitor(struct call *call, const struct view boxes[2], const void *context);
void boxes_visit(struct call *call, struct view first, struct view second, int cutting,
                 box_visitor *visit, const void *context);

/* Runs a job whose operands are `to` and `from`, which do not overlap, where `to` lives. */
void boxes_copy(struct call *call, const struct job *job, const struct view *to,
                const struct view *from);

#endif
