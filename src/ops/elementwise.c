#include "codelets/elementwise.h"

#include "array/map.h"
#include "array/placement.h"
#include "array/sparse.h"
#include "codelets/convert.h"

#include <pleiad/elementwise.h>

struct row {
    const char *name;
    struct elementwise_argument argument;
    bool takes_integers;
    double flops;
};

static const struct row table[] = {
#define ELEMENTWISE(name, inputs, integers, flops, ...) \
    {"pld_" #name, {ELEMENTWISE_##name, inputs}, integers, flops},
#include "codelets/elementwise.def"
#undef ELEMENTWISE
};

static const char *const input_names[] = {"x", "y"};

static void check_input(struct call *call, const struct row *row, const char *name, struct view in,
                        const struct view *out) {
    CALL_REQUIRE(call, in.kind != VIEW_INDEX || in.value.i64 < out->dimensions,
                 "%s is pld_index(%d), but out %s", name, (int)in.value.i64, view_shape(out).text);
    CALL_REQUIRE(call, in.type == out->type || !in.dimensions || row == &table[ELEMENTWISE_copy],
                 "%s is %s, out is %s; pld_copy converts", name, type_name(in.type),
                 type_name(out->type));
    CALL_REQUIRE(call, view_broadcast(&in, out), "%s %s, out %s", name, view_shape(&in).text,
                 view_shape(out).text);
}

/* As the kernel takes it: dense, of the output's shape and, unless it is a copy's, type. */
static struct view prepare(struct call *call, const struct row *row, struct view in,
                           const struct view *out) {
    in = sparse_expand(call, &in);
    if (!in.array) {
        if (in.kind == VIEW_CONSTANT) in.value = convert(out->type, in.type, in.value);
        in.type = out->type;
    }
    if (in.type != out->type && row != &table[ELEMENTWISE_copy])
        in = map_snapshot(call, &in, out->type, IN_ONE_TILE);
    view_broadcast(&in, out);
    return in;
}

static pld_future apply(const struct row *row, pld_array out, const pld_array *inputs) {
    const int count = 1 + row->argument.inputs;
    struct view views[ELEMENTWISE_MOST_OPERANDS];
    struct call call = call_begin(row->name);
    for (int i = 1; i < count; i++) views[i] = call_input(&call, input_names[i - 1], inputs[i - 1]);
    views[0] = call_output(&call, "out", out);
    CALL_REQUIRE(&call, row->takes_integers || type_is_real(views[0].type),
                 "out is %s, and must be PLD_F32 or PLD_F64", type_name(views[0].type));
    for (int i = 1; i < count; i++) check_input(&call, row, input_names[i - 1], views[i], views);
    if (!call_ok(&call)) return call_end(&call);

    struct operand stored[ELEMENTWISE_MOST_OPERANDS];
    struct work work = {.flops = row->flops * (double)view_size(views)};
    for (int i = 0; i < count; i++) {
        stored[i] = (struct operand){view_stored(&views[i]), i ? PLD_READ : PLD_WRITE};
        if (views[i].array) work.bytes += (double)view_bytes(&stored[i].view);
    }
    call_place(&call, work, 0, count, stored);

    struct map_operand operands[ELEMENTWISE_MOST_OPERANDS] = {{views[0], PLD_WRITE, false}};
    for (int i = 1; i < count; i++)
        operands[i] = (struct map_operand){prepare(&call, row, views[i], views), PLD_READ, false};
    map_submit(&call,
               (struct job){&elementwise_kernel, &row->argument, sizeof row->argument, row->flops},
               count, operands);
    return call_end(&call);
}

#define PARAMETERS_1 pld_array x
#define PARAMETERS_2 pld_array x, pld_array y
#define INPUTS_1 x
#define INPUTS_2 x, y
#define ELEMENTWISE(name, inputs, ...)                                                 \
    pld_future pld_##name(pld_array out, PARAMETERS_##inputs) {                        \
        return apply(&table[ELEMENTWISE_##name], out, (pld_array[]){INPUTS_##inputs}); \
    }
#include "codelets/elementwise.def"
