/* Products of any views, of batches of matrices, and of complex numbers. */
#ifndef PATTERNS_PRODUCTS_PRODUCT_ANY_H
#define PATTERNS_PRODUCTS_PRODUCT_ANY_H

#include "patterns/products/product.h"

/* product_submit for real and integer views with any strides. If c has three dimensions, the
 * product is general, and `a` and `b` are dense, and have as many matrices or one. */
void product_of_views(struct call *call, struct product_views product);

/* The same for a general product of complex numbers, by one real product. */
void product_of_complex(struct call *call, struct product_views product);

/* Places a call for the general product, in any of those cases. */
void product_place(struct call *call, const struct product_views *product);

#endif
