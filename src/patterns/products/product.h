/* Products of matrices, wherever their tiles are. */
#ifndef PATTERNS_PRODUCTS_PRODUCT_H
#define PATTERNS_PRODUCTS_PRODUCT_H

#include "call/piece.h"
#include "codelets/product/product.h"

/* The operands of codelets/product/product.h, with extents that fit. A vector counts as one column.
 * Inputs may overlap c, and be sparse. */
struct product_views {
    struct product_argument is;
    struct view c, a, b, alpha, beta;
    pld_access access; /* to c: PLD_WRITE if all of it is overwritten */
};

/* Places the call too; the second is for a call that is placed. */
void product_submit(struct call *call, struct product_views product);
void product_submit_placed(struct call *call, struct product_views product);

#endif
