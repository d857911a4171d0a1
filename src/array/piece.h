/* Submitting one task on pieces of views, through parcels where that moves less. */
#ifndef ARRAY_PIECE_H
#define ARRAY_PIECE_H

#include "array/call.h"

enum { PIECE_MOST_OPERANDS = 16 };

struct job {
    const struct kernel *kernel;
    const void *argument;
    size_t argument_bytes;
    double flops;
};

extern const struct job copy_job; /* its operands: to, from */

/* The piece lies in one tile. PLD_WRITE promises that the call overwrites all of the view, and
 * reads none of it afterwards that it has not overwritten. */
struct piece_operand {
    const struct view *view;
    struct piece piece;
    pld_access access;
};

void piece_submit(struct call *call, const struct device *device, const struct job *job, int count,
                  const struct piece_operand *operands);

/* The tile that holds the piece; NULL if it has no elements, or is a constant or an index. */
struct tile *piece_tile(const struct view *view, struct piece piece);

#endif
