/* A sparse matrix is three vectors, cut alike into bands of whole rows: its values, which are the
 * array itself, their columns, and where each row starts. */
#ifndef ARRAY_SPARSE_H
#define ARRAY_SPARSE_H

#include "array/piece.h"

struct sparsity {
    struct array *columns, *starts;
    int64_t band_count; /* at least 1 */
    struct band_start {
        int64_t row, entry;
    } bands[]; /* and one more, for the end */
};

/* One band as operands to read. They point into the struct. */
enum { BAND_VALUES, BAND_COLUMNS, BAND_STARTS, BAND_OPERANDS };
struct band {
    struct view views[BAND_OPERANDS];
    struct piece_operand operands[BAND_OPERANDS];
};
void sparse_band(struct band *band, struct array *sparse, int64_t index);

/* The view itself if it is not sparse, else its values with the zeros in a temporary array. */
struct view sparse_expand(struct call *call, const struct view *view);

/* What the view stores, as a dense view: for a sparse one, its values. */
struct view view_stored(const struct view *view);

#endif
