

#include "call/perform.h"
#include "ops/user_code/function.h"

enum { OUT, INPUTS };

static void check(struct call *call, const struct operation_value *value, struct view *views) {
    call->takes = TAKES_TENSORS | TAKES_UNSIGNED;
    function_inputs(call, value, false, views + INPUTS);
    views[OUT] = call_output(call, "out", value->arrays[OUT]);
    if (!call_ok(call)) return;
    function_check_output(call, value->function, &views[OUT]);
    function_check_shapes(call, value->function, views + INPUTS, "out", &views[OUT]);
}

static void submit(struct call *call, const struct operation_value *value, struct view *views) {
    const pld_function *f = value->function;
    const struct view *out = &views[OUT];
    struct map_operand all[1 + FUNCTION_MOST_OPERANDS];
    const struct work work =
        function_place(call, f, (struct operand){*out, PLD_WRITE}, views + INPUTS, out, all);
    function_map(call, f, work.flops / (double)most_of(1, view_size(out)), all);
}

pld_future pld_map_n(pld_array out, const pld_function *f, int count, const pld_array *operands) {
    static const struct operation_class class = {"pld_map", check, submit, 0};
    return PERFORM(class, .arrays = {out}, .function = f, .options = {count},
                   .attached = {attach_operands(count, operands)});
}
