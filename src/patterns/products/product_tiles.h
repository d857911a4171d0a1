/* gemm, syrk and trsm where tiles are dealt out: a task for each tile and step, beside the tile
 * that it would cost most to move. Nothing is gathered. The operands are dense and overlap nothing.
 */
#ifndef PATTERNS_PRODUCTS_PRODUCT_TILES_H
#define PATTERNS_PRODUCTS_PRODUCT_TILES_H

#include "patterns/products/product.h"

/* For a general product whose `a` is not smaller than b. False, with nothing submitted, if neither
 * c nor a much larger `a` is dealt. */
bool product_by_tiles(struct call *call, const struct product_views *p);

/* Whether it is a Gram product or a solve with dealt operands; and its tasks. */
bool product_has_tiles(const struct product_views *p);
void product_triangle_by_tiles(struct call *call, struct product_views p);

#endif
