/* The reduce pattern: the pieces that share a result form a chain, in a fixed order, along which a
 * parcel carries the partial result. One piece is one task. */
#ifndef PATTERNS_FOLD_H
#define PATTERNS_FOLD_H

#include "codelets/reduce/reduce.h"
#include "patterns/map.h"

#include <pleiad/reduce.h>

struct fold {
    struct reduce_argument argument; /* the caller sets the members before `over` */

    /* PLD_ALL; optional. A view of the inputs' shape, whose tiles' owners compute. */
    const struct view *shares;
};

enum { FOLD_MOST_INPUTS = PIECE_MOST_OPERANDS - REDUCE_INPUT };

/* `out` has one element for each result, and may overlap any input. The inputs that are not whole
 * have one shape, and there is at least one; they may be broadcast, constants or indices. A sparse
 * one is alone. For PLD_EACH_COLUMN a dense link sees them transposed, indices included. */
void fold_submit(struct call *call, struct fold fold, pld_over over, const struct view *out,
                 int count, const struct map_operand *inputs);

#endif
