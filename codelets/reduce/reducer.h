/* What the library reads of a pld_reducer. */
#ifndef CODELETS_REDUCE_REDUCER_H
#define CODELETS_REDUCE_REDUCER_H

#include "codelets/jit/function.h"
#include "codelets/reduce/reduce.h"

#include <pleiad/reducer.h>

#ifdef __cplusplus
extern "C" {
#endif

static inline bool reducer_is_built_in(const pld_reducer *op) { return op->pld_built_in != 0; }

static inline enum reduction reducer_reduction(const pld_reducer *op) {
    return reducer_is_built_in(op) ? (enum reduction)(op->pld_built_in - 1) : REDUCE_USERS;
}

/* Of the user's. */
static inline const pld_internal_code *reducer_code(const pld_reducer *op) {
    return &op->pld_combine.pld_code;
}
static inline pld_type reducer_own_type(const pld_reducer *op) {
    return parameter_own_type(&reducer_code(op)->result);
}
static inline pld_type reducer_type(const pld_reducer *op) {
    return parameter_type(&reducer_code(op)->result);
}

static inline const char *reducer_name(const pld_reducer *op) {
    return reducer_code(op)->result.name;
}

/* Bytes past the type's are 0. That of a built-in real sum is -0, which changes no element. */
union element reducer_identity(const pld_reducer *op, pld_type type);

/* Of the user's, on words: an element's bits, as a signed integer of their width. */
int64_t reducer_empty(const pld_reducer *op);
int64_t reducer_combine(const pld_reducer *op, int64_t a, int64_t b);

/* By content: each file that includes a definition has a copy of its own. Either may be NULL. */
bool reducers_are_equal(const pld_reducer *a, const pld_reducer *b);

#ifdef __cplusplus
}
#endif

#endif
