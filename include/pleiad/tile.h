/* What a codelet sees of an operand. */
#ifndef PLEIAD_TILE_H
#define PLEIAD_TILE_H

#include <pleiad/array.h>

/* Element (r, c) is data[r * row_stride + c * column_stride], aligned only to its own size. A
 * stride is 0 where the operand is broadcast, and means nothing where the extent is 1. With no
 * elements, `data` may be NULL. */
typedef struct {
    void *data;
    pld_type type;
    int64_t rows, columns; /* a vector has one column */
    int64_t row_stride, column_stride;
    int64_t first_row, first_column; /* where this piece lies in its operand */

    /* The same for a third and a fourth axis. Those that the operand lacks have an extent of 1. */
    int64_t more_extents[2], more_strides[2], more_firsts[2];
    int64_t reserved[2];
} pld_tile;

#endif
