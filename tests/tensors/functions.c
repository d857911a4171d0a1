/* The user's functions, reducers, stencils and codelets. */
#include "tests/tensors/label.h"
#include "tests/tensors/specimen.h"

#include <math.h>

PLD_FUNCTION(weigh, double, (double, x, double, y, int32_t, i), { return 2 * x - y + i; })
PLD_FUNCTION(mix_bytes, uint8_t, (uint8_t, x, uint16_t, y, const uint8_t *, table),
             { return (uint8_t)(x * 3 + y / 256 + table[x % 4]); })
PLD_FUNCTION(halve_gap, uint32_t, (uint32_t, x, uint64_t, y, uint32_t, k),
             { return (x > y ? x - (uint32_t)y : (uint32_t)(y >> 40)) / 2 + k; })

static value at_point(const struct specimen *x, struct shape shape, int64_t position) {
    return x->values[position_in(x->shape, shape.dimensions, point_at(shape, position))];
}

/* The function's values are stored, or reduced. */
static void maps(void) {
    const struct shape shape = draw_shape(1, AXES);
    const int64_t which = draw(3);
    const int axis = (int)draw(shape.dimensions);
    const pld_function *f = (const pld_function *[]){&weigh, &mix_bytes, &halve_gap}[which];
    const pld_type type = (pld_type[]){PLD_F64, PLD_U8, PLD_U32}[which];
    const struct specimen *x = specimen_new(type, shape, which ? ANY : SMALL);
    const struct specimen *y = specimen_new((pld_type[]){PLD_F64, PLD_U16, PLD_U64}[which],
                                            draw_broadcast(shape), which ? ANY : SMALL);
    const struct specimen *table = specimen_new(PLD_U8, (struct shape){1, {4, 1, 1, 1}}, ANY);
    const pld_array third = which == 0   ? pld_index(axis)
                            : which == 1 ? table->view
                                         : pld_uint(UINT32_MAX / 2 + 1);
    const pld_reducer *op = chance(2) ? NULL : ONE_AMONG(const pld_reducer *, PLD_SUM, PLD_MAX);
    struct specimen *out = specimen_new(op == PLD_SUM && which && chance(2) ? PLD_U64 : type,
                                        op ? draw_shape(0, 0) : shape, ANY);
    RUN(op ? pld_map_reduce(out->view, op, PLD_ALL, f, x->view, y->view, third)
           : pld_map(out->view, f, x->view, y->view, third));
    if (op) *out->values = identity_in(op, out->type);
    for (int64_t i = 0; i < size_of(shape); i++) {
        const long double a = creall(x->values[i]), b = creall(at_point(y, shape, i));
        const value result =
            which == 0   ? 2 * a - b + point_at(shape, i).at[axis]
            : which == 1 ? wrapped_sum(type, 3 * a + floorl(b / 256), table->values[(int)a % 4])
                         : floorl((a > b ? a - b : floorl(b / 0x1p40)) / 2) + 0x1p31;
        out->values[op ? 0 : i] = op ? combined(op, out->type, *out->values, result) : result;
    }
    specimen_expect(out, 0);
}

PLD_REDUCER(differ, uint16_t, 0, (a, b), { return (uint16_t)(a ^ b); })

static void own_reducers(void) {
    const struct shape shape = draw_shape(1, AXES);
    const int axis = (int)draw(shape.dimensions);
    struct shape kept = shape;
    kept.extent[axis] = 1;
    const struct specimen *x = specimen_new(PLD_U16, shape, ANY);
    struct specimen *out = specimen_new(PLD_U16, kept, ANY),
                    *running = specimen_new(PLD_U16, shape, ANY);
    RUN(pld_reduce_along(out->view, &differ, PLD_AXIS(axis), x->view),
        pld_scan_along(running->view, &differ, PLD_INCLUSIVE, axis, x->view));
    memset(out->values, 0, (size_t)size_of(kept) * sizeof(value));
    for (int64_t i = 0; i < size_of(shape); i++) {
        value *result = &out->values[position_in(kept, shape.dimensions, point_at(shape, i))];
        running->values[i] = *result = (int)creall(*result) ^ (int)creall(x->values[i]);
    }
    specimen_expect(out, 0);
    specimen_expect(running, 0);
}

/* ---- Stencils. Each neighbour has a weight of its own. */

PLD_FUNCTION(in_2d, uint8_t, (pld_near_u8, u, uint8_t, w), {
    return (uint8_t)(w + PLD_AT(u, 0, 0) + 2 * PLD_AT(u, -1, 0) + 3 * PLD_AT(u, 1, 2));
})
PLD_FUNCTION(in_3d, float, (pld_near_f32, u, float, w),
             { return w + PLD_AT(u, 0, 0, 0) + 2 * PLD_AT(u, -1, 0, 1) + 3 * PLD_AT(u, 1, 2, -1); })
PLD_FUNCTION(in_4d, uint64_t, (pld_near_u64, u, uint64_t, w), {
    return w + PLD_AT(u, 0, 0, 0, 0) + 2 * PLD_AT(u, -1, 0, 1, 0) + 3 * PLD_AT(u, 1, 2, -1, 0);
})

/* The same, with offsets that only the run shows. */
PLD_FUNCTION(looping_3d, float, (pld_near_f32, u, float, w), {
    for (int k = 0; k < 3; k++)
        w += (float)(k + 1) * PLD_AT(u, k == 1 ? -1 : k / 2, k - k % 2, k == 2 ? -1 : k);
    return w;
})

static value neighbour(const value *values, struct shape shape, const pld_window *window,
                       struct point point, const int *offsets) {
    for (int axis = 0; axis < shape.dimensions; axis++) {
        const int64_t extent = shape.extent[axis], wanted = point.at[axis] + offsets[axis];
        if (window->edge == PLD_PADDED && (wanted < 0 || wanted >= extent)) return window->padding;
        point.at[axis] = window->edge == PLD_CYCLIC ? (wanted + 2 * extent) % extent
                                                    : most_of(0, least_of(extent - 1, wanted));
    }
    return values[position_in(shape, shape.dimensions, point)];
}

static void stencils(void) {
    static const int offsets[3][AXES] = {{0, 0, 0, 0}, {-1, 0, 1, 0}, {1, 2, -1, 0}};
    const struct shape shape = draw_shape(2, AXES);
    const pld_function *f = (const pld_function *[]){&in_2d, chance(3) ? &looping_3d : &in_3d,
                                                     &in_4d}[shape.dimensions - 2];
    const pld_type type = (pld_type[]){PLD_U8, PLD_F32, PLD_U64}[shape.dimensions - 2];
    const pld_window window = {chance(3) ? 2 : 0,
                               ONE_OF(PLD_NEAREST, PLD_CYCLIC, PLD_PADDED, PLD_UNTOUCHED),
                               type == PLD_U64 ? 0x1p63 : 200,
                               {1, 2, 1, 0}};
    struct specimen *u = specimen_new(type, shape, type == PLD_F32 ? SMALL : ANY),
                    *out = chance(4) ? u : specimen_new(type, shape, SMALL);
    const struct specimen *w = specimen_new(type, draw_broadcast(shape), SMALL);
    const value *before = values_copy(u);
    annotate_row("%s, radius %ld, edge %d", f->pld_code.result.name, window.radius, window.edge);
    RUN(pld_stencil(out->view, f, &window, u->view, w->view));
    for (int64_t i = 0; i < size_of(shape); i++) {
        const struct point point = point_at(shape, i);
        bool is_at_rim = false;
        for (int axis = 0; axis < shape.dimensions; axis++)
            is_at_rim |= least_of(point.at[axis], shape.extent[axis] - 1 - point.at[axis]) <
                         (window.radius ? window.radius : window.radii[axis]);
        if (is_at_rim && window.edge == PLD_UNTOUCHED) continue;
        out->values[i] = at_point(w, shape, i);
        for (int k = 0; k < 3; k++)
            out->values[i] = wrapped_sum(
                type, out->values[i],
                wrapped_product(type, k + 1, neighbour(before, shape, &window, point, offsets[k])));
    }
    specimen_expect(out, 0);
}

/* ---- Codelets */

static pld_status label_cpu(const pld_tile *tiles, const void *unused) {
    (void)unused;
    for (int64_t i = 0; i < label_count(tiles); i++) label_element(tiles, i);
    return PLD_OK;
}

static void codelets(void) {
    const pld_codelet codelet = {.name = "label", .cpu = label_cpu, .cuda = IF_CUDA(label_cuda)};
    const struct shape shape = draw_shape(1, AXES);
    struct shape other = draw_shape(0, AXES);
    for (int axis = 0; axis < AXES; axis++)
        other.extent[axis] = most_of(1, least_of(other.extent[axis], 5));
    const bool is_whole = chance(4);
    struct specimen *out = specimen_new(PLD_F64, shape, SMALL);
    const struct specimen *x = specimen_new(PLD_F64, is_whole ? shape : draw_broadcast(shape),
                                            SMALL),
                          *whole = specimen_new(PLD_F64, other, SMALL);
    const pld_operand operands[] = {{out->view, PLD_READ_WRITE, .whole = is_whole},
                                    {x->view, PLD_READ, .whole = is_whole},
                                    {whole->view, PLD_READ, .whole = true}};
    RUN(pld_task(&codelet, COUNT(operands), operands, NULL, 0));
    for (int64_t i = 0; i < size_of(shape); i++) {

        const struct point point = point_at(shape, i);
        int64_t label = 0;
        for (int axis = 0; axis < AXES; axis++) label = 1000 * label + point.at[axis];
        out->values[i] += at_point(x, shape, i) + whole->values[size_of(other) - 1] + label;
    }
    specimen_expect(out, 0);
}

const struct family function_families[] = {{"map", maps, 24},
                                           {"own reducer", own_reducers, 8},
                                           {"stencil", stencils, 32},
                                           {"codelet", codelets, 16},
                                           {0}};
