/* The elements of a PLD_F32 or PLD_F64 tile as doubles, for kernels that are not worth a copy for
 * each type. */
#ifndef CODELETS_COMMON_REALS_H
#define CODELETS_COMMON_REALS_H

#include "codelets/common/kernel.h"

FOLDED double real_in(const pld_tile *tile, int64_t row, int64_t column) {
    const int64_t at = row * tile->row_stride + column * tile->column_stride;
    return tile->type == PLD_F32 ? ((const float *)tile->data)[at]
                                 : ((const double *)tile->data)[at];
}

FOLDED void set_real_in(const pld_tile *tile, int64_t row, int64_t column, double real) {
    const int64_t at = row * tile->row_stride + column * tile->column_stride;
    if (tile->type == PLD_F32)
        ((float *)tile->data)[at] = (float)real;
    else
        ((double *)tile->data)[at] = real;
}

/* Whether the elements of a column lie nearer to each other than those of a row. */
ANY_DEVICE bool tile_is_by_columns(const pld_tile *tile) {
    return tile->columns == 1 || (tile->rows > 1 && tile->row_stride < tile->column_stride);
}

#endif
