/* Reading the parts of a sparse matrix into host memory. */
#ifndef OPS_ARRAYS_SPARSE_READ_H
#define OPS_ARRAYS_SPARSE_READ_H

#include <pleiad/array.h>

/* Reads a sparse matrix as CSR. A transposed view, whose layout is PLD_COLUMN_MAJOR, gives the CSR
 * of the matrix beneath it. There are pld_size(pld_values(sparse)) entries. */
pld_future sparse_read_async(int64_t *row_starts, int64_t *column_indices, void *values,
                             pld_array sparse);

/* Collective if the array is a sparse matrix that lacks its row_starts; else it does nothing. */
void sparse_learn_starts(pld_array array);

#endif
