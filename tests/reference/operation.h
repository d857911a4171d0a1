/* Every operation of the library, beside its serial reference. The harness and the random programs
 * know operations only through this. */
#ifndef TESTS_REFERENCE_OPERATION_H
#define TESTS_REFERENCE_OPERATION_H

#include "tests/reference/model.h"

enum use {
    USE_OUTPUT,   /* dense, and of exactly this shape */
    USE_DENSE,    /* the same, but only read */
    USE_REDUCED,  /* may also be sparse */
    USE_BROADCAST /* may also be smaller, a scalar of any type, a constant or an index */
};

/* What an operand must be. */
struct need {
    enum use use;
    pld_type type;
    struct shape shape;
    enum data data;
    bool must_be_finite;
    int64_t index_limit;        /* if not 0, the elements must be indices below it */
    const pld_reducer *combine; /* the one under which copies of the output are added into */
};

enum { MOST_OPERANDS = 6 };

struct call {
    const struct operation *operation;
    int count; /* of operands; the first is an output */
    struct need needs[MOST_OPERANDS];
    struct model operands[MOST_OPERANDS];
    bool is_idle; /* it has nothing to do, although its output has elements */
    bool rounds;  /* the first operand may be left with slack */
    pld_eigen_options options;
    double low, high;
};

/* Whether the output itself could serve as the operand. */
static inline bool is_like_output(const struct call *call, int operand) {
    const struct need *out = &call->needs[0], *need = &call->needs[operand];
    return need->type == out->type && need->shape.rows == out->shape.rows &&
           need->shape.columns == out->shape.columns;
}

/* The start of each row in a family's table. */
struct operation {
    const char *name;
    bool real_only;
};

struct family {
    const struct operation *(*operation)(int index); /* NULL past the last */

    /* Fills in the needs and parameters of a call whose main operand has about this shape, or
     * returns false if it cannot have. */
    bool (*plan)(struct call *call, pld_type type, struct shape shape, uint64_t *random);

    pld_future (*submit)(const struct call *call);

    /* Does the same to the mirrors. Returns false if it had to accept any result. */
    bool (*compute)(const struct call *call);
};

extern const struct family elementwise_family, reduce_family, sort_family, eigen_family,
    scatter_family, map_family, scan_family, map_reduce_family, stencil_family, select_family,
    blas1_family, product_family;

#define ALL_FAMILIES                                                                    \
    &elementwise_family, &reduce_family, &sort_family, &eigen_family, &scatter_family,  \
        &map_family, &scan_family, &map_reduce_family, &stencil_family, &select_family, \
        &blas1_family, &product_family

/* What a reducer makes of `count` values, in any order. */
struct estimate reduce_values(const pld_reducer *op, pld_type type, const struct estimate *values,
                              int64_t count);

/* Values for `size` elements whose result is tightly bounded. */
enum data data_to_reduce(const pld_reducer *op, pld_type type, int64_t size, uint64_t *random);

#endif
