/* Taking dense parts out of a band of a CSR matrix. */
#ifndef CODELETS_SPARSE_SPARSE_H
#define CODELETS_SPARSE_SPARSE_H

#include "codelets/common/csr.h"
#include "codelets/common/words.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Overwrites the output, some whole rows of the matrix, with their entries and zeros. The other
 * operands are a band as csr.h describes it, which holds at least those rows. */
enum { EXPAND_OUT, EXPAND_VALUES, EXPAND_COLUMNS, EXPAND_STARTS, EXPAND_OPERANDS };
extern const struct kernel expand_kernel;

/* The same for an output that is a vector, and gets the diagonal element of each row. */
extern const struct kernel diagonal_kernel;

static inline struct csr expanded_rows(const pld_tile *tiles) {
    return csr_of(&tiles[EXPAND_VALUES], &tiles[EXPAND_COLUMNS], &tiles[EXPAND_STARTS],
                  &tiles[EXPAND_OUT]);
}

/* Writes every `lanes`-th element of one row of the output, from `lane` on. */
ANY_DEVICE void expand_row(const pld_tile *out, const struct csr *x, int64_t row, int64_t lane,
                           int64_t lanes) {
    const size_t size = type_size(out->type);
    const int64_t end = csr_start(x, row + 1);
    for (int64_t column = lane, entry = csr_start(x, row); column < out->columns; column += lanes) {
        while (entry < end && csr_column(x, entry) < column) entry++;
        const bool is_stored = entry < end && csr_column(x, entry) == column;
        store_word(out->data, row * out->row_stride + column * out->column_stride, size,
                   is_stored ? load_word(x->values, entry, size) : 0);
    }
}

ANY_DEVICE void take_diagonal(const pld_tile *out, const struct csr *x, int64_t row) {
    const size_t size = type_size(out->type);
    const int64_t column = out->first_row + row, end = csr_start(x, row + 1);
    const int64_t entry = csr_first_from(x, csr_start(x, row), end, column);
    const bool is_stored = entry < end && csr_column(x, entry) == column;
    store_word(out->data, row * out->row_stride, size,
               is_stored ? load_word(x->values, entry, size) : 0);
}

pld_status expand_cuda(const pld_tile *tiles, const void *argument, void *stream);
pld_status diagonal_cuda(const pld_tile *tiles, const void *argument, void *stream);

#ifdef __cplusplus
}
#endif

#endif
