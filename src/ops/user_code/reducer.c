#include "ops/user_code/reducer.h"

#include "call/scalar.h"
#include "ops/user_code/function.h"

/* An unsigned constant such as 0xffffffff stands for its bits. Code of version 1 has 0 here. */
static void check_identity(struct call *call, const char *name, const pld_reducer *op) {
    const pld_type type = reducer_own_type(op);
    const union element identity = reducer_identity(op, reducer_type(op));
    const double written = op->pld_written_identity;
    const double as_unsigned =
        type_size(type) <= 4 ? (double)(uint32_t)identity.i32 : (double)(uint64_t)identity.i64;
    if (type_is_real(type) || written == 0 || written == as_unsigned ||
        written == convert(PLD_F64, reducer_type(op), identity).f64)
        return;
    operation_refuse(call->operation, PLD_E_VALUE,
                     "%s is %s, whose identity is %s, which %s cannot hold", name, reducer_name(op),
                     digits_of(written).text, type_name(type));
}

const pld_reducer *reducer_check(struct call *call, const char *name, const pld_reducer *op) {
    if (op == PLD_SUM || op == PLD_PRODUCT || op == PLD_MIN || op == PLD_MAX) return op;
    function_check_code(call, name, op ? reducer_code(op) : NULL);
    if (!op || !call_ok(call)) return PLD_SUM;
    CALL_REQUIRE(call, !reducer_is_built_in(op) && op->pld_identity,
                 "%s was not made by PLD_REDUCER", name);
    if (!call_ok(call)) return PLD_SUM;
    check_identity(call, name, op);
    return op;
}

void reducer_check_type(struct call *call, const char *name, const pld_reducer *op,
                        const char *operand_name, pld_type type) {
    CALL_REQUIRE(call, !type_is_complex(type) || !reducer_is_built_in(op) || reducer_may_widen(op),
                 "%s is %s, but %s is %s, and complex numbers have no order", operand_name,
                 type_name(type), name, reducer_name(op));
    CALL_REQUIRE(call, reducer_is_built_in(op) || reducer_own_type(op) == type,
                 "%s is %s, but %s is %s, a reducer of %s", operand_name, type_name(type), name,
                 reducer_name(op), type_name(reducer_own_type(op)));
}

double reducer_flops(const pld_reducer *op) {
    return reducer_is_built_in(op) ? 1 : function_flops(reducer_code(op));
}

void reducer_check_output(struct call *call, bool widens, pld_type out, const char *name,
                          pld_type type) {
    const bool is_wider = type_is_complex(type)
                              ? out == PLD_C128
                              : out == PLD_F64 || (out == PLD_I64 && type_is_integer(type)) ||
                                    (out == PLD_U64 && type_is_unsigned(type));
    CALL_REQUIRE(call, out == type || (widens && is_wider), "out is %s, %s is %s%s", type_name(out),
                 name, type_name(type), widens ? "; only a wider output may differ" : "");
}
