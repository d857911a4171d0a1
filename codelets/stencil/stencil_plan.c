/* Lays out a stencil's piece and its neighbourhoods as lines, for every kind of device. */
#include "codelets/common/number.h"
#include "codelets/stencil/stencil.h"

static void as_lines(int64_t *pair, bool down, int64_t of_rows, int64_t of_columns) {
    pair[LINE] = down ? of_columns : of_rows;
    pair[ALONG] = down ? of_rows : of_columns;
}

/* The parameter's type holds it. */
static union element padding_of(const struct stencil_argument *argument, int parameter) {
    const pld_type type = parameter_own_type(&argument->function->pld_code.parameters[parameter]);
    const struct number padding = number_of_parts(TYPE_REAL, argument->padding, 0);
    return type_is_unsigned(type)
               ? (union element){.i64 = (int64_t)number_as_unsigned(padding, UINT64_MAX)}
               : number_as_element(type, padding);
}

static struct tensor_shape tensor_shape_of(const pld_tile *out,
                                           const struct stencil_argument *argument) {
    struct tensor_shape shape = {.axis = {-1, -1}, .extent = {1, 1}, .to = {1, 1}};
    for (int i = 0; i < argument->dimensions; i++) {
        const int place = i ? i + TENSOR_AXES - argument->dimensions : 0, axis = argument->order[i];
        shape.axis[place] = axis;
        shape.extent[place] = i ? argument->extent[axis] : out->rows;
        shape.reach[place] = argument->reach[axis], shape.radius[place] = argument->radii[axis];
        shape.from[place] = i && argument->keeps_rims ? argument->radii[axis] : 0;
        shape.to[place] = shape.extent[place] - shape.from[place];
    }
    return shape;
}

static void add_surroundings(struct stencil_plan *plan, const pld_tile *out, const pld_tile *middle,
                             const pld_tile *sides, const struct stencil_argument *argument) {
    const int axis =
        argument->is_cut_between_columns[plan->near_count] == plan->down ? LINE : ALONG;
    struct surroundings *near = &plan->nears[plan->near_count++];
    *near = (struct surroundings){.axis = axis,
                                  .reach = {plan->reach[LINE], plan->reach[ALONG]},
                                  .rule = argument->rule,
                                  .padding =
                                      padding_of(argument, plan->parameters[plan->near_count - 1])};
    as_lines(near->radii, plan->down, argument->radii[0], argument->radii[1]);
    const pld_tile *const tiles[BANDS] = {&sides[0], middle, &sides[1]};
    for (int i = 0; i < BANDS; i++) {
        struct near_band *band = &near->bands[i];
        int64_t extent[2];
        band->data = tiles[i]->data;
        band->first[axis] = near->extent[axis];
        as_lines(band->stride, plan->down, tiles[i]->row_stride, tiles[i]->column_stride);
        as_lines(extent, plan->down, tiles[i]->rows, tiles[i]->columns);
        near->extent[axis] += extent[axis];
        if (i == MIDDLE) near->extent[!axis] = extent[!axis];
    }

    int64_t skip[2], extent[2];
    as_lines(skip, plan->down, out->first_row - middle->first_row,
             out->first_column - middle->first_column);
    as_lines(extent, plan->down, middle->rows, middle->columns);
    struct stencil_piece *piece = &plan->piece;
    for (int i = LINE; i <= ALONG; i++) {
        near->origin[i] = near->bands[MIDDLE].first[i] + skip[i];
        piece->inner_from[i] = most_of(piece->inner_from[i], plan->reach[i] - skip[i]);
        piece->inner_to[i] = least_of(piece->inner_to[i], extent[i] - plan->reach[i] - skip[i]);
    }
}

void stencil_plan(struct stencil_plan *plan, const pld_tile *tiles,
                  const struct stencil_argument *argument, int64_t least_width) {
    const pld_tile *out = tiles;
    bool down = out->columns == 1 || (out->rows > 1 && out->row_stride < out->column_stride);
    if ((down ? out->rows : out->columns) < least_width) down = out->rows >= out->columns;
    const bool is_tensor = argument->dimensions > 2;
    plan->down = down = down && !is_tensor;
    plan->piece = (struct stencil_piece){.out = out->data};
    as_lines(plan->piece.stride, down, out->row_stride, out->column_stride);
    as_lines(plan->piece.extent, down, out->rows, out->columns);
    as_lines(plan->piece.inner_to, down, out->rows, out->columns);
    as_lines(plan->reach, down, argument->reach[0], argument->reach[1]);
    if (is_tensor) {
        plan->tensor = tensor_shape_of(out, argument);
        as_lines(plan->reach, down, plan->tensor.reach[0], 0);
    }
    function_walk(&plan->walk, argument->function, tiles + 1, out->rows, out->columns, down, false);

    const pld_internal_code *code = &argument->function->pld_code;
    const pld_tile *sides = tiles + 1 + code->count;
    plan->near_count = 0;
    for (int k = 0; k < code->count; k++) {
        if (parameter_kind(&code->parameters[k]) != PLD_INTERNAL_NEAR) continue;
        plan->parameters[plan->near_count] = k;
        add_surroundings(plan, out, &tiles[1 + k], sides, argument);
        sides += 2;
    }
    plan->extras = sides;
}
