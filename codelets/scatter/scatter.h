/* Combining the rows of x into the rows of an output that indices name. */
#ifndef CODELETS_SCATTER_SCATTER_H
#define CODELETS_SCATTER_SCATTER_H

#include "codelets/reduce/reducer.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The output, read and written, is a piece of a matrix with any strides; rows outside it are other
 * tasks' work. The indices are a vector of either integer type and any stride. x has the output's
 * type and columns, and a row for each index; it is memory with any strides, or TILE_CONSTANT.
 * For PLD_SUM of PLD_F32, the output may be PLD_F64. An index outside [0, rows) is reported before
 * anything is written. */
enum { SCATTER_OUT, SCATTER_INDICES, SCATTER_X, SCATTER_OPERANDS };

/* A sum of floats or a product of reals takes at most this much scratch for each element of the
 * output, and at most three times as much for each of x. It is enough for fewer indices too. */
enum { SCATTER_BIN_BYTES = 16 };

struct scatter_argument {
    const pld_reducer *op;
    int64_t rows; /* of the whole output */
};

extern const struct kernel scatter_kernel;

#ifdef __cplusplus
}
#endif

#endif
