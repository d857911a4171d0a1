/* Products and column sums of a sparse matrix that is spread over ranks, by its plan. Only the rows
 * of the border cross, and the inside is multiplied while they do. Each rank submits only its own
 * tasks. These return false, with nothing submitted, if there is no plan. */
#ifndef PATTERNS_SPARSE_SPARSE_PLANNED_H
#define PATTERNS_SPARSE_SPARSE_PLANNED_H

#include "codelets/reduce/reduce.h"
#include "patterns/products/product.h"

/* A general product, whose inputs overlap nothing. */
bool planned_product(struct call *call, struct product_views p);

bool planned_column_sums(struct call *call, struct reduce_argument argument, const struct view *out,
                         struct array *sparse);

#endif
