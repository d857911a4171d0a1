/* Lays out an elementwise task's operands as lines, for every kind of device. */
#include "codelets/map/elementwise.h"

const struct formula elementwise_formulas[] = {
#define FORMULA(name, outputs, inputs, factors, integers, flops, ...) \
    {outputs, inputs, factors, integers, flops},
#include "codelets/map/elementwise.def"
};

struct walk elementwise_walk(const pld_tile *tiles, const struct elementwise_argument *argument) {
    const struct formula *formula = &elementwise_formulas[argument->operation];
    const pld_tile *out = tiles;
    const bool down = runs_down(out);
    struct walk walk = {
        .operation = argument->operation,
        .output_count = formula->outputs,
        .type = type_as_signed(tiles[elementwise_compares(argument->operation) ? 1 : 0].type),
        .input_count = (int)least_of(formula->inputs, ELEMENTWISE_MOST_EACH),
        .lines = down ? out->columns : out->rows,
        .width = down ? out->rows : out->columns};
    const pld_tile *inputs = tiles + formula->outputs, *factors = inputs + formula->inputs;
    const struct walker zero = {.type = walk.type};
    walk.condition = formula->inputs > ELEMENTWISE_CONDITION
                         ? walker_of(&inputs[ELEMENTWISE_CONDITION], down)
                         : zero;
    for (int i = 0; i < ELEMENTWISE_MOST_EACH; i++) {
        walk.outputs[i] = i < formula->outputs ? walker_of(&tiles[i], down) : zero;
        walk.inputs[i] = i < formula->inputs ? walker_of(&inputs[i], down) : zero;
        walk.factors[i] = i < formula->factors ? walker_of(&factors[i], down) : zero;
    }
    if (walkers_join(walk.outputs, formula->outputs, walk.width) &&
        walkers_join(walk.inputs, walk.input_count, walk.width) &&
        walkers_join(&walk.condition, 1, walk.width)) {
        walk.width *= walk.lines;
        walk.lines = 1;
    }
    return walk;
}
