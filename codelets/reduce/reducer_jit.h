/* The GPU kernels that hold a user's reducer, or a user's function beside any reducer. Each source
 * has only what one task needs, since the first use waits for the compiler. */
#ifndef CODELETS_REDUCE_REDUCER_JIT_H
#define CODELETS_REDUCE_REDUCER_JIT_H

#include "codelets/jit/jit.h"
#include "codelets/reduce/reduce_values.h"
#include "codelets/reduce/reducer.h"

#ifdef __cplusplus
extern "C" {
#endif

enum reducer_source {
    SOURCE_ALONG,         /* reducer_jit.cuh, with the function */
    SOURCE_ACROSS,        /* the same */
    SOURCE_FOLD,          /* the same with none; from here on the reducer is a user's */
    SOURCE_ROWS,          /* reducer_rows.cuh */
    SOURCE_SCATTER_SMALL, /* scatter_users.cuh */
    SOURCE_SCATTER_LARGE, /* the same */
    REDUCER_SOURCES
};

/* It has no padding. */
struct reducer_variant {
    int32_t source;

    /* With a function: whether there is one result, whether lines are long, the elements in a pack,
     * the packs in flight, and a bit for each operand that is the same in all lines. */
    int32_t is_whole, is_long, pack, loads, repeated;
    uint8_t modes[FUNCTION_MOST_OPERANDS];

    /* reducer_request fills in the rest. */
    int32_t method, type, flip;
    int64_t identity; /* a user's reducer's */
};

static inline struct reducer_variant reducer_variant_of(enum reducer_source source) {
    struct reducer_variant variant;
    memset(&variant, 0, sizeof variant);
    variant.source = source;
    return variant;
}

struct reducer_variant reducer_variant_for(const struct values *values);

/* The request points to the variant. `function` may be NULL. */
struct jit_request reducer_request(struct reducer_variant *variant, struct rule rule,
                                   const pld_function *function);

/* jit_launch of such a request. */
pld_status reducer_launch(struct reducer_variant variant, struct rule rule,
                          const pld_function *function, const char *name, struct jit_grid grid,
                          void **arguments, void *stream);

#ifdef __cplusplus
}
#endif

#endif
