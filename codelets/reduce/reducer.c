#include "codelets/reduce/reducer.h"

#include "codelets/common/convert.h"

#include <math.h>

static const pld_reducer built_in[] = {
#define BUILT_IN(REDUCTION)                                                             \
    [REDUCE_##REDUCTION] = {.pld_combine.pld_code = {.version = PLD_INTERNAL_VERSION,   \
                                                     .result.name = "PLD_" #REDUCTION}, \
                            .pld_built_in = 1 + REDUCE_##REDUCTION}
    BUILT_IN(SUM), BUILT_IN(PRODUCT), BUILT_IN(MIN), BUILT_IN(MAX)};

const pld_reducer *const PLD_SUM = &built_in[REDUCE_SUM];
const pld_reducer *const PLD_PRODUCT = &built_in[REDUCE_PRODUCT];
const pld_reducer *const PLD_MIN = &built_in[REDUCE_MIN];
const pld_reducer *const PLD_MAX = &built_in[REDUCE_MAX];

union element reducer_identity(const pld_reducer *op, pld_type type) {
    /* Infinities convert to an integer type's extremes. */
    static const union element identities[] = {[REDUCE_SUM] = {.f64 = -0.0},
                                               [REDUCE_PRODUCT] = {.f64 = 1},
                                               [REDUCE_MIN] = {.f64 = INFINITY},
                                               [REDUCE_MAX] = {.f64 = -INFINITY}};
    union element identity = {.i64 = 0}, converted;
    if (reducer_is_built_in(op))
        converted = convert(type, PLD_F64, identities[reducer_reduction(op)]);
    memcpy(&identity, reducer_is_built_in(op) ? &converted : op->pld_identity, type_size(type));
    return identity;
}

static int64_t as_word(const pld_reducer *op, union element element) {
    return type_size(reducer_type(op)) == 4 ? element.i32 : element.i64;
}

int64_t reducer_empty(const pld_reducer *op) {
    return as_word(op, reducer_identity(op, reducer_type(op)));
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a narrow element must begin its word");

int64_t reducer_combine(const pld_reducer *op, int64_t a, int64_t b) {
    union element state = {.i64 = a};
    op->pld_fold(&state, &(union element){.i64 = b}, 1);
    return as_word(op, state);
}

bool reducers_are_equal(const pld_reducer *a, const pld_reducer *b) {
    if (a == b) return true;
    if (!a || !b || reducer_is_built_in(a) || reducer_is_built_in(b)) return false;
    const pld_internal_code *first = reducer_code(a), *second = reducer_code(b);
    return reducer_own_type(a) == reducer_own_type(b) &&
           memcmp(a->pld_identity, b->pld_identity, type_size(reducer_type(a))) == 0 &&
           strcmp(first->parameters[0].name, second->parameters[0].name) == 0 &&
           strcmp(first->parameters[1].name, second->parameters[1].name) == 0 &&
           strcmp(first->body, second->body) == 0;
}
