/* How an array's lines are shared out among devices. */
#ifndef ARRAY_DISTRIBUTION_H
#define ARRAY_DISTRIBUTION_H

#include "device/allowance.h"

#include <pleiad/distribution.h>

/* The lines from `first` to the next share's. */
struct share {
    const struct device *device; /* NULL, outside a cluster: wherever they are used */
    int64_t first;
};

struct distribution {
    pld_spread kind;
    const pld_reducer *combine; /* a copy's, or NULL */
    int64_t radius;
    int64_t lines; /* of a sparse matrix: rows */

    /* PLD_BLOCK_CYCLIC, for lines and for the elements of a line: a tile's extent, the grid's, and
     * how many shares apart its places are. */
    int64_t tile[2], grid[2], steps[2];

    uint64_t hash; /* of the shares and the grid, once the ranks have compared them; else 0 */

    /* In rank order. Each share of a copy is whole, and the first is the one that is written. */
    int count;
    struct share shares[];
};

struct weighting {
    double (*weight)(const struct device *device, const void *context); /* some are above 0 */
    const void *context;
    const int64_t *row_starts; /* if not NULL, weights count entries rather than lines */
};

/* These refuse the operation and return NULL if there is no memory. */
struct distribution *distribution_new(struct operation *operation, pld_spread kind, int64_t lines,
                                      int count); /* with room for so many shares */
struct distribution *distribution_by(struct operation *operation, pld_spread kind, int64_t lines,
                                     struct weighting weighting);
struct distribution *distribution_on(struct operation *operation, pld_spread kind, int64_t lines,
                                     const struct device *device);
struct distribution *distribution_clone(struct operation *operation,
                                        const struct distribution *model);

/* Makes its shares PLD_BLOCK_CYCLIC. A tile and the grid have rows and columns; `line_axis` says
 * which of those are the array's lines. */
void distribution_deal(struct distribution *distribution, const int64_t tile[2],
                       const int64_t grid[2], int line_axis);

/* The rows of the grid that is most nearly square, and not tall. */
int64_t squarest_grid(int64_t places);

/* The library's own choice, for an array of this size first used under this placement. */
struct distribution *distribution_automatic(struct operation *operation,
                                            const struct allowance *allowance, int64_t lines,
                                            int64_t bytes, const int64_t *row_starts);

/* Weights: the speed of each device that an allowance permits, and a table by device. */
double weight_by_speed(const struct device *device, const void *context);
double weight_from_table(const struct device *device, const void *weights);

static inline bool distribution_is_copy(const struct distribution *distribution) {
    return distribution && distribution->kind == PLD_COPY;
}

static inline bool distribution_is_cyclic(const struct distribution *distribution) {
    return distribution && distribution->kind == PLD_BLOCK_CYCLIC;
}

static inline const struct device *distribution_owner(const struct distribution *cyclic,
                                                      int64_t band, int64_t strip) {
    return cyclic
        ->shares[band % cyclic->grid[0] * cyclic->steps[0] +
                 strip % cyclic->grid[1] * cyclic->steps[1]]
        .device;
}

/* The shares that hold different lines, and where one of them ends. */
static inline int distribution_parts(const struct distribution *distribution) {
    return distribution_is_copy(distribution) ? 1 : distribution->count;
}
static inline int64_t distribution_end(const struct distribution *distribution, int part) {
    return part + 1 < distribution_parts(distribution) ? distribution->shares[part + 1].first
                                                       : distribution->lines;
}

#endif
