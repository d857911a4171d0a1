#include "patterns/terms.h"

#include "codelets/reduce/reducer.h"

PLD_REDUCER(least_u32, uint32_t, UINT32_MAX, (a, b), { return a < b ? a : b; })
PLD_REDUCER(least_u64, uint64_t, UINT64_MAX, (a, b), { return a < b ? a : b; })
PLD_REDUCER(greatest_u32, uint32_t, 0, (a, b), { return a > b ? a : b; })
PLD_REDUCER(greatest_u64, uint64_t, 0, (a, b), { return a > b ? a : b; })

const pld_reducer *reducer_held(const pld_reducer *op, pld_type type) {
    if (type == PLD_U32) return op == PLD_MIN ? &least_u32 : op == PLD_MAX ? &greatest_u32 : op;
    if (type == PLD_U64) return op == PLD_MIN ? &least_u64 : op == PLD_MAX ? &greatest_u64 : op;
    return op;
}

struct view as_terms(struct call *call, const struct view *x, pld_type out) {
    if (!terms_must_widen(x->type, out)) return as_held(call, x, PLD_READ);
    return as_converted(call, x, x->type == PLD_U32 ? PLD_I64 : PLD_F64, PLD_READ);
}

struct view identity_of(const pld_reducer *op, pld_type type) {
    if (reducer_is_built_in(op) && !type_has_kernels(type))
        return constant_as(view_of(pld_real(reducer_identity(op, PLD_F64).f64)), type);
    struct view constant = view_of(pld_int(0));
    constant.type = (uint8_t)type, constant.value = reducer_identity(op, type_as_signed(type));
    return constant;
}
