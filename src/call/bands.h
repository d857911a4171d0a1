/* Cutting a sparse matrix into bands of whole rows, a tile of each of its three vectors. */
#ifndef CALL_BANDS_H
#define CALL_BANDS_H

#include "array/sparsity.h"
#include "call/local.h"

struct bands bands_cut(struct operation *operation, const struct distribution *distribution,
                       const int64_t *row_starts);

/* Collective, for a distribution from local_distribution. Each rank knows the starts of its own
 * `rows`, which follow `first_row`. */
struct bands bands_cut_together(struct call *call, const struct distribution *distribution,
                                const int64_t *own_starts, int64_t first_row, int64_t rows,
                                struct tally entries);

#endif
