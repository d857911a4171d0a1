/* The map pattern turned round: pieces of the input decide the tasks, and any may touch any row of
 * the output. */
#ifndef PATTERNS_MOVING_SCATTER_H
#define PATTERNS_MOVING_SCATTER_H

#include "call/call.h"

/* x has a row for each index and the output's columns. Neither input overlaps the output. With
 * `defers`, the output is all of a copy, and keeps each device's private copy for later. */
void scatter_submit(struct call *call, const pld_reducer *op, const struct view *out,
                    const struct view *indices, const struct view *x, bool defers);

#endif
