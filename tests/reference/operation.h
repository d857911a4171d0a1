/* Every operation of the library, beside its serial reference. The harness and the random programs
 * know operations only through this. */
#ifndef TESTS_REFERENCE_OPERATION_H
#define TESTS_REFERENCE_OPERATION_H

#include "tests/reference/model.h"

enum use {
    USE_OUTPUT,   /* written or updated: dense, and of exactly this shape */
    USE_DENSE,    /* the same, but only read */
    USE_REDUCED,  /* may also be sparse */
    USE_BROADCAST /* may also be smaller, a scalar of any type, a constant or an index */
};

struct call;

/* What an operand must be. */
struct need {
    enum use use;
    pld_type type;
    struct shape shape;
    enum data data;
    bool must_be_finite;
    bool takes_any_value;       /* it converts as in pld_copy */
    int64_t index_limit;        /* if not 0, the elements must be indices below it */
    const pld_reducer *combine; /* the one under which copies of the output are added into */

    /* If given, chooses the elements of a USE_OUTPUT or USE_DENSE operand just before the call. */
    number (*element)(const struct call *call, int64_t row, int64_t column, uint64_t *random);
};

enum { MOST_OPERANDS = 8 };

struct call {
    const struct operation *operation;
    int count; /* of operands; the first is an output, and any other may be */
    struct need needs[MOST_OPERANDS];
    struct model operands[MOST_OPERANDS];
    bool is_idle;             /* it has nothing to do, although its first output has elements */
    bool rounds;              /* the outputs may be left with slack */
    bool outputs_may_overlap; /* else no two share an element */
    pld_eigen_options options;
    double low, high;
    int64_t choices[6]; /* for the family's own parameters */
    double reals[2];
};

/* A factor such as alpha: a constant, or a scalar of any type. It is sometimes 0. */
static inline struct need factor_need(pld_type type) {
    return (struct need){
        .use = USE_BROADCAST, .type = type, .shape = scalar_shape(), .data = DATA_WHOLE};
}

static inline number factor_value(const struct call *call, int operand) {
    return number_convert(call->needs[operand].type, model_get(&call->operands[operand], 0, 0));
}

/* Whether it refuses a constant or a scalar that its type does not hold exactly. */
static inline bool need_is_strict(const struct need *need) {
    return !need->takes_any_value && !element_types[need->type].is_real;
}

/* The operand, unless it is a constant or a scalar that the need's integer type cannot hold. Then a
 * constant that it can. */
static inline struct model fitted_to(const struct need *need, struct model operand) {
    const bool is_scalar =
        operand.source == MODEL_CONSTANT || (operand.mirror && !operand.shape.dimensions);
    if (!is_scalar || !need_is_strict(need)) return operand;
    const number value = model_get(&operand, 0, 0), held = number_convert(need->type, value);
    if (held == value) return operand;
    return fabsl(held) < 0x1p53 ? model_real((double)held) : model_int((int64_t)held);
}

/* Whether the need says more of the elements than its `data` does. */
static inline bool need_is_special(const struct need *need) {
    return need->index_limit || need->element;
}

/* Elements for such an operand, packed in its layout; to be freed. */
void *special_elements(const struct call *call, int operand, uint64_t *random);

/* Whether the first output itself could serve as the operand. */
static inline bool is_like_output(const struct call *call, int operand) {
    const struct need *out = &call->needs[0], *need = &call->needs[operand];
    return operand > 0 && (need->use != USE_OUTPUT || call->outputs_may_overlap) &&
           need->type == out->type && need->shape.dimensions == out->shape.dimensions &&
           need->shape.rows == out->shape.rows && need->shape.columns == out->shape.columns &&
           !need_is_special(need);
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
    blas1_family, random_family, product_family;

#define ALL_FAMILIES                                                                    \
    &elementwise_family, &reduce_family, &sort_family, &eigen_family, &scatter_family,  \
        &map_family, &scan_family, &map_reduce_family, &stencil_family, &select_family, \
        &blas1_family, &random_family, &product_family

/* Scatters, and transposed sparse products, may differ in their last bits from run to run. */
static inline bool family_adds_in_any_order(const struct family *family) {
    return family == &scatter_family || family == &product_family;
}

/* What a reducer makes of `count` values, in any order. */
struct estimate reduce_values(const pld_reducer *op, pld_type type, const struct estimate *values,
                              int64_t count);

/* Values for `size` elements whose result is tightly bounded. */
enum data data_to_reduce(const pld_reducer *op, pld_type type, int64_t size, uint64_t *random);

#endif
