/* What pld_reduce and pld_map_reduce share. */
#ifndef OPS_REDUCE_H
#define OPS_REDUCE_H

#include "patterns/fold.h"

/* Refuses an output that does not suit the reduction of `x`, of which only the shape and the type
 * are read. */
void reduce_check(struct call *call, const struct view *out, const pld_reducer *op, pld_over over,
                  const char *name, const struct view *x);

/* The reduction of elements of a type, which are no function's values as yet. */
struct fold reduce_fold_for(const pld_reducer *op, pld_type type);

/* pld_reduce, for a placed call. */
void reduce_over(struct call *call, const struct view *out, const pld_reducer *op, pld_over over,
                 const struct view *x);

#endif
