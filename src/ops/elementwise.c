#include "codelets/elementwise.h"

#include "array/map.h"
#include "array/placement.h"
#include "array/sparse.h"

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

static pld_future apply(const struct row *row, pld_array out, const pld_array *inputs) {
    const int count = (int)least_of(1 + row->argument.inputs, ELEMENTWISE_MOST_OPERANDS);
    const bool converts = row == &table[ELEMENTWISE_copy];
    struct view views[ELEMENTWISE_MOST_OPERANDS];
    struct call call = call_begin(row->name);
    for (int i = 1; i < count; i++) views[i] = call_input(&call, input_names[i - 1], inputs[i - 1]);
    views[0] = call_output(&call, "out", out);
    CALL_REQUIRE(&call, row->takes_integers || type_is_real(views[0].type),
                 "out is %s, and must be PLD_F32 or PLD_F64", type_name(views[0].type));
    for (int i = 1; i < count; i++)
        map_check_input(&call, input_names[i - 1], views[i], "out", views, converts);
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
        operands[i] = (struct map_operand){map_prepare_input(&call, views[i], views, converts),
                                           PLD_READ, false};
    map_submit(&call,
               (struct job){&elementwise_kernel, &row->argument, sizeof row->argument, row->flops},
               count, operands);
    return call_end(&call);
}

#define PARAMETERS_1 pld_array x
#define PARAMETERS_2 pld_array x, pld_array y
#define INPUTS_1 x
#define INPUTS_2 x, y
#define ELEMENTWISE(name, inputs, ...)                                                  \
    pld_future pld_##name(pld_array out, PARAMETERS_##inputs) {                         \
        return apply(&table[ELEMENTWISE_##name], out, (pld_array[2]){INPUTS_##inputs}); \
    }
#include "codelets/elementwise.def"
