#include "ops/user_code/function.h"

#include "call/scalar.h"
#include "codelets/map/map.h"
#include "patterns/place.h"
#include "patterns/sparse/sparse.h"
#include "patterns/stand_in.h"

#include <ctype.h>

void function_check_code(struct call *call, const char *name, const pld_internal_code *code) {
    CALL_REQUIRE(call, code, "%s is NULL", name);
    if (!code) return;
    CALL_REQUIRE(call, code->version >> 8 == PLD_INTERNAL_VERSION >> 8,
                 "%s was not made by PLD_FUNCTION or PLD_REDUCER", name);
    CALL_REQUIRE(
        call, code->version <= PLD_INTERNAL_VERSION,
        "%s has version %d, and this library reads up to version %d; compile the program with "
        "this library's headers",
        name, code->version & 0xff, PLD_INTERNAL_VERSION & 0xff);
}

static struct view input_for(struct call *call, const pld_internal_code *code, int k,
                             pld_array operand, bool takes_near) {
    const pld_internal_parameter *parameter = &code->parameters[k];
    const char *name = parameter->name, *function = code->result.name;
    const int kind = parameter_kind(parameter);
    const struct view view = call_input(call, name, operand);
    CALL_REQUIRE(call, kind != PLD_INTERNAL_NEAR || takes_near,
                 "%s takes %s as a neighbourhood, which only pld_stencil gives", function, name);
    CALL_REQUIRE(call, kind == PLD_INTERNAL_ELEMENT || view.array,
                 "%s is a constant or an index, and %s takes it as a %s", name, function,
                 kind == PLD_INTERNAL_NEAR ? "neighbourhood" : "pointer to an array");
    CALL_REQUIRE(call,
                 view.type == parameter_own_type(parameter) ||
                     (!view.dimensions && kind == PLD_INTERNAL_ELEMENT),
                 "%s is %s, and %s takes %s; pld_copy converts", name, type_name(view.type),
                 function, type_name(parameter_own_type(parameter)));
    return view;
}

void function_inputs(struct call *call, const struct operation_value *value, bool takes_near,
                     struct view *views) {
    const pld_function *f = value->function;
    const pld_array *operands = value->attached[0].data;
    const int count = (int)value->options[OPERAND_COUNT];
    function_check_code(call, "f", f ? &f->pld_code : NULL);
    if (!f || !call_ok(call)) return;
    const pld_internal_code *code = &f->pld_code;
    CALL_REQUIRE(call, count == code->count, "%s has %d parameter%s, and is given %d operand%s",
                 code->result.name, code->count, code->count == 1 ? "" : "s", count,
                 count == 1 ? "" : "s");
    CALL_REQUIRE(call, operands, "operands is NULL");
    for (int k = 0; k < count && operands && call_ok(call); k++)
        views[k] = input_for(call, code, k, operands[k], takes_near);
}

void function_check_output(struct call *call, const pld_function *f, const struct view *out) {
    const pld_internal_parameter *result = &f->pld_code.result;
    CALL_REQUIRE(call, out->type == parameter_own_type(result), "out is %s, and %s gives %s",
                 type_name(out->type), result->name, type_name(parameter_own_type(result)));
}

void function_check_shapes(struct call *call, const pld_function *f, const struct view *views,
                           const char *shape_name, const struct view *shape) {
    for (int k = 0; call_ok(call) && k < f->pld_code.count; k++) {
        const pld_internal_parameter *parameter = &f->pld_code.parameters[k];
        struct view typed = *shape;
        typed.type = (uint8_t)parameter_own_type(parameter);
        if (parameter_kind(parameter) != PLD_INTERNAL_POINTER)
            map_check_input(call, parameter->name, views[k], shape_name, &typed, false);
    }
}

enum { CALL_FLOPS = 16, FEWEST_TURNS = 16, MOST_TURNS = 4096 };

static bool starts_with_any(const char *word, const char *const *starts) {
    while (*starts && strncmp(word, *starts, strlen(*starts)) != 0) starts++;
    return *starts != NULL;
}

/* An operator is a flop, and a call of <math.h> several. A body with a loop runs `turns` times. */
static double guess_flops(const pld_internal_code *code, int64_t turns) {
    static const char *const loops[] = {"for", "while", NULL};
    static const char *const cheap[] = {"_", "pld_", "if", "return", "fabs", "fma", "fmin", NULL};
    double flops = 1;
    bool has_loop = false;
    for (const char *at = code->body; *at; at++) {
        if (strchr("+-*/?", *at)) flops++;
        if (!isalpha((unsigned char)*at) && *at != '_') continue;
        const char *word = at;
        while (isalnum((unsigned char)at[1]) || at[1] == '_') at++;
        if (at[1] != '(' && (at[1] != ' ' || at[2] != '(')) continue;
        if (starts_with_any(word, loops))
            has_loop = true;
        else if (!starts_with_any(word, cheap))
            flops += CALL_FLOPS;
    }
    return has_loop ? flops * (double)turns : flops;
}

double function_flops(const pld_internal_code *code) { return guess_flops(code, FEWEST_TURNS); }

static struct map_operand prepare(struct call *call, const pld_function *f, int k, struct view view,
                                  const struct view *shape) {
    const pld_internal_parameter *parameter = &f->pld_code.parameters[k];
    if (parameter_kind(parameter) != PLD_INTERNAL_POINTER) {
        struct view typed = *shape;
        typed.type = (uint8_t)parameter_own_type(parameter);
        view = scalar_narrow(call, parameter->name, view, typed.type);
        return (struct map_operand){map_prepare_input(call, view, &typed, false), PLD_READ, false};
    }
    view = sparse_expand(call, &view);
    if (call_ok(call))
        view = view_is_packed(&view) ? map_gather(call, &view)
                                     : map_snapshot(call, &view, view.type, call->device);
    if (view_is_tensor(&view)) view_reshape(&view, 1, &(int64_t){view_size(&view)});
    return (struct map_operand){view, PLD_READ, true};
}

void function_hold(struct call *call, int count, struct map_operand *operands) {
    for (int i = 0; i < count; i++)
        if (!operands[i].whole && type_is_unsigned(operands[i].view.type))
            operands[i].view = as_held(call, &operands[i].view, operands[i].access);
}

/* A loop is taken to run over a pointer's operand: too many threads cost less than too few. */
struct work function_place(struct call *call, const pld_function *f, struct operand out,
                           const struct view *views, const struct view *shape,
                           struct map_operand *prepared) {
    const pld_internal_code *code = &f->pld_code;
    struct operand stored[1 + FUNCTION_MOST_OPERANDS] = {out};
    struct work work = {.bytes = (double)view_bytes(&out.view)};
    int64_t turns = FEWEST_TURNS;
    for (int k = 0; k < code->count; k++) {
        stored[1 + k] = (struct operand){view_stored(&views[k]), PLD_READ};
        if (views[k].array) work.bytes += (double)view_bytes(&stored[1 + k].view);
        if (parameter_kind(&code->parameters[k]) == PLD_INTERNAL_POINTER)
            turns = most_of(turns, least_of(MOST_TURNS, view_size(&views[k])));
    }
    work.flops = guess_flops(code, turns) * (double)view_size(shape);
    call_place(call, work, 0, 1 + code->count, stored);

    prepared[0] = (struct map_operand){out.view, out.access, false};
    for (int k = 0; k < code->count; k++) prepared[1 + k] = prepare(call, f, k, views[k], shape);
    return work;
}

void function_map(struct call *call, const pld_function *f, double flops,
                  struct map_operand *prepared) {
    const struct map_argument argument = {f};
    const int count = 1 + f->pld_code.count;
    struct stand_in *mark = call->stand_ins;
    as_elements(call, NULL, count, prepared);
    function_hold(call, count, prepared);
    if (call_ok(call))
        map_submit(call, (struct job){&map_kernel, &argument, sizeof argument, flops}, count,
                   prepared);
    stand_ins_return(call, mark);
}
