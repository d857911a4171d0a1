/* Views and constants. They cost nothing and are never freed. */
#ifndef PLEIAD_VIEW_H
#define PLEIAD_VIEW_H

#include <pleiad/array.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Of a vector: elements [from, to); every step-th element (step >= 1); one element, a scalar. */
pld_array pld_slice(pld_array vector, int64_t from, int64_t to);
pld_array pld_strided(pld_array vector, int64_t step);
pld_array pld_at(pld_array vector, int64_t index);

/* A vector as a length x 1 matrix, to broadcast across columns. */
pld_array pld_as_column(pld_array vector);

/* Of a dense matrix: a smaller matrix, and three vectors. */
pld_array pld_block(pld_array matrix, int64_t from_row, int64_t to_row, int64_t from_column,
                    int64_t to_column);
pld_array pld_row(pld_array matrix, int64_t row);
pld_array pld_column(pld_array matrix, int64_t column);
pld_array pld_diagonal(pld_array matrix);

/* A packed dense matrix as a vector, in its layout. */
pld_array pld_flat(pld_array matrix);

/* Of a dense or sparse matrix. The view has the other layout. */
pld_array pld_transposed(pld_array matrix);

/* Of any dense array. In turn: the indices from, from + step ... below `to` along an axis; one
 * index, and so one dimension less; a new axis of extent 1; and axis k is the old axes[k]. A view
 * keeps the layout, but reversing all axes gives the other one, and any other permutation
 * row-major. */
pld_array pld_range(pld_array array, int axis, int64_t from, int64_t to, int64_t step);
pld_array pld_pick(pld_array array, int axis, int64_t index);
pld_array pld_new_axis(pld_array array, int axis);
pld_array pld_permuted(pld_array array, const int *axes);

/* A packed array's elements, in its layout, under other extents. */
pld_array pld_reshaped(pld_array array, int dimensions, const int64_t *extents);

/* Views of the real type, which may also be written. */
pld_array pld_real_part(pld_array complex_array);
pld_array pld_imaginary_part(pld_array complex_array);

/* A sparse matrix whose reductions count the entries not stored. */
pld_array pld_with_zeros(pld_array sparse);

/* The stored entries, row by row, as a vector that may be written. */
pld_array pld_values(pld_array sparse);

/* Scalar constants. They convert to the operation's type. If that is an integer type that cannot
 * hold the value exactly, every call but pld_copy fails with PLD_E_VALUE. */
pld_array pld_real(double value);
pld_array pld_int(int64_t value);
pld_array pld_uint(uint64_t value);
pld_array pld_complex(double real, double imaginary);

/* Each element's own index along a dimension of the operation's shape. */
pld_array pld_index(int dimension);

#ifdef __cplusplus
}
#endif

#endif
