/* Lays out the complex kernel's operands as lines, for every kind of device. */
#include "codelets/common/walker.h"
#include "codelets/map/complex.h"

static struct complex_operand operand_of(const pld_tile *tile, bool down) {
    const struct walker walker = walker_of(tile, down);
    const struct number constant = tile->data ? (struct number){0} : tile_number(tile);
    return (struct complex_operand){tile->data,
                                    !type_is_complex(tile->type),
                                    {constant.real, constant.imaginary},
                                    walker.line_stride,
                                    walker.step};
}

static bool goes_on(const struct complex_operand *operand, int64_t width) {
    return operand->line_stride == width * operand->step;
}

struct complex_walk complex_walk(const pld_tile *tiles,
                                 const struct elementwise_argument *argument) {
    const struct formula *formula = formula_of(argument->operation);
    const bool down = runs_down(tiles);
    struct complex_walk walk = {argument->operation, type_of_parts(tiles->type) == PLD_F32,
                                down ? tiles->columns : tiles->rows,
                                down ? tiles->rows : tiles->columns,
                                .out = operand_of(tiles, down)};
    for (int i = 0; i < formula->inputs; i++) walk.inputs[i] = operand_of(&tiles[1 + i], down);
    for (int i = 0; i < formula->factors; i++)
        walk.factors[i] = operand_of(&tiles[1 + formula->inputs + i], down);
    if (goes_on(&walk.out, walk.width) && goes_on(&walk.inputs[0], walk.width) &&
        goes_on(&walk.inputs[1], walk.width))
        walk.width *= walk.lines, walk.lines = 1;
    return walk;
}
