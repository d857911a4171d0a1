/* One band's turn in solving with a triangle of a CSR matrix, or of its transpose. */
#ifndef CODELETS_SPARSE_SPARSE_SOLVE_H
#define CODELETS_SPARSE_SPARSE_SOLVE_H

#include "codelets/common/csr.h"

#ifdef __cplusplus
extern "C" {
#endif

struct sparse_solve_argument {
    bool is_lower; /* after any transposing */
    bool has_unit_diagonal, is_transposed;
    int64_t longest_row; /* as it is stored */
};

/* x is whole, with contiguous columns, and the bands before this one have had their turns. This
 * solves for the band's rows of x. A transposed band also takes those out of the rows to come. */
enum { SOLVE_X, SOLVE_VALUES, SOLVE_COLUMNS, SOLVE_STARTS, SOLVE_OPERANDS };
extern const struct kernel sparse_solve_kernel;

static inline struct csr band_to_solve(const pld_tile *tiles) {
    return csr_of(&tiles[SOLVE_VALUES], &tiles[SOLVE_COLUMNS], &tiles[SOLVE_STARTS],
                  &tiles[SOLVE_STARTS]);
}

pld_status sparse_solve_cuda(const pld_tile *tiles, const void *argument, void *stream);
size_t sparse_solve_cuda_scratch(const pld_tile *tiles, const void *argument);

#ifdef __cplusplus
}
#endif
#endif
