/* What the tests of halos and of traffic share. */
#ifndef TESTS_CLUSTER_GRIDS_H
#define TESTS_CLUSTER_GRIDS_H

#include "tests/support/helpers.h"

#include <stdlib.h>

#define SPREAD(array) DONE(pld_distribute(array, &(pld_distribution){.kind = PLD_BLOCK}))

/* The five-point Laplacian of a square grid, in blocks. */
static inline pld_array laplacian(int64_t side) {
    const int64_t order = side * side;
    int64_t *starts = allocate(order + 1, sizeof *starts),
            *columns = allocate(5 * order, sizeof *columns), at = 0;
    double *values = allocate(5 * order, sizeof *values);
    starts[0] = 0;
    for (int64_t i = 0; i < order; starts[++i] = at) {
        const int64_t near[] = {i - side, i % side ? i - 1 : -1, i, (i + 1) % side ? i + 1 : -1,
                                i + side};
        for (int k = 0; k < COUNT(near); k++)
            if (near[k] >= 0 && near[k] < order)
                columns[at] = near[k], values[at++] = k == 2 ? 4 : -1;
    }
    const pld_array matrix = pld_sparse(PLD_F64, order, order, starts, columns, values);
    free(starts), free(columns), free(values);
    SPREAD(matrix);
    return matrix;
}

/* Ones, cut like the matrix's rows. */
static inline pld_array ones_beside(pld_array matrix) {
    const pld_array vector = pld_vector(PLD_F64, pld_extent(matrix, 0));
    pld_distribute(vector, &(pld_distribution){.kind = PLD_BLOCK, .like = &matrix});
    pld_copy(vector, pld_int(1));
    return vector;
}

#endif
