/* Working on the bands of a sparse matrix. */
#ifndef PATTERNS_SPARSE_SPARSE_H
#define PATTERNS_SPARSE_SPARSE_H

#include "array/sparsity.h"
#include "call/piece.h"

/* One band as operands to read. They point into the struct. */
enum { BAND_VALUES, BAND_COLUMNS, BAND_STARTS, BAND_OPERANDS };
struct band {
    struct view views[BAND_OPERANDS];
    struct piece_operand operands[BAND_OPERANDS];
    struct piece rows;
    const struct device *device; /* where the call works on it */
};
void sparse_band(const struct call *call, struct band *band, struct array *sparse, int64_t index);

/* The view itself if it is not sparse, else its values with the zeros in a temporary array. */
struct view sparse_expand(struct call *call, const struct view *view);

/* `out` does not overlap the values. */
void sparse_diagonal(struct call *call, const struct view *out, const struct view *view);

#endif
