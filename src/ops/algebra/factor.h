/* What the calls share that factorise a matrix. */
#ifndef OPS_ALGEBRA_FACTOR_H
#define OPS_ALGEBRA_FACTOR_H

#include "call/placement.h"

void require_real_matrix(struct call *call, const char *name, const struct view *view);

/* An operand of the matrix's type, and of the shape that follows from it. A vector has -1 columns.
 */
void require_beside(struct call *call, const char *name, const struct view *view, int64_t rows,
                    int64_t columns, const char *matrix_name, const struct view *matrix);

/* What a factorisation takes, for an m x n matrix with k = min(m, n). */
struct effort {
    double rounds;               /* of m n k multiplications at a product's speed */
    double gpu_seconds;          /* for each of k columns, which follow one another */
    const struct kernel *kernel; /* that takes all of the matrix on one device, or NULL */
};

/* The operands begin with the matrix, and are made plain and dense. The caller returns the
 * stand-ins. False if the call is refused, or an operand is empty, so that there is nothing to do.
 */
bool factor_place(struct call *call, struct effort effort, int count, struct operand *operands);

#endif
