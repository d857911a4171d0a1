/* A general product whose `a` is a band of a sparse matrix, or that transposed. */
#ifndef CODELETS_PRODUCT_PRODUCT_SPARSE_H
#define CODELETS_PRODUCT_PRODUCT_SPARSE_H

#include "codelets/common/csr.h"
#include "codelets/product/product.h"

#ifdef __cplusplus
extern "C" {
#endif

/* PRODUCT_A is the band's values. Of its rows, the task takes those that c has, or if it is
 * transposed those that b has. The other of the two has a row for each column of the matrix. */
enum { PRODUCT_COLUMNS = PRODUCT_OPERANDS, PRODUCT_STARTS, SPARSE_PRODUCT_OPERANDS };

struct sparse_product_argument {
    bool is_transposed;
    int64_t longest_row; /* of the whole matrix, in entries */
};

extern const struct kernel sparse_product_kernel;

static inline struct csr sparse_rows_of(const pld_tile *tiles, bool is_transposed) {
    return csr_of(&tiles[PRODUCT_A], &tiles[PRODUCT_COLUMNS], &tiles[PRODUCT_STARTS],
                  &tiles[is_transposed ? PRODUCT_B : PRODUCT_C]);
}

/* A transposed product may add a term to an element of c for each of its rows. If they are many,
 * floats are summed as doubles in the scratch. */
static inline bool sparse_sums_widen(pld_type type, int64_t rows) {
    return type == PLD_F32 && rows > FLOAT_RUN;
}

pld_status sparse_product_cuda(const pld_tile *tiles, const void *argument, void *stream);
size_t sparse_product_cuda_scratch(const pld_tile *tiles, const void *argument);

#ifdef __cplusplus
}
#endif

#endif
