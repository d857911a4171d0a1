/* Reductions and scans along axes, positions, and scatters. */
#include "tests/tensors/specimen.h"

#include <math.h>

struct reducing {
    const pld_reducer *op;
    pld_type type, out_type;
    enum filling filling;
};

/* With values for which the result is exact. */
static struct reducing draw_reducing(pld_type type) {
    const pld_reducer *op =
        type_is_complex(type)
            ? ONE_AMONG(const pld_reducer *, PLD_SUM, PLD_PRODUCT)
            : ONE_AMONG(const pld_reducer *, PLD_SUM, PLD_SUM, PLD_PRODUCT, PLD_MIN, PLD_MAX);
    struct reducing how = {op, type, type, ANY};
    if (op == PLD_MIN || op == PLD_MAX) return how;
    if (chance(2))
        how.out_type = type_is_complex(type)    ? PLD_C128
                       : type_is_unsigned(type) ? ONE_OF(PLD_U64, PLD_I64, PLD_F64)
                       : type == PLD_I32        ? PLD_I64
                                                : PLD_F64;
    if (!type_is_integer(how.out_type)) how.filling = op == PLD_SUM ? SMALL : UNITS;
    annotate_row("%s", op == PLD_SUM ? "sum" : "product");
    return how;
}

static void reduce_by_hand(struct specimen *out, struct reducing how, struct shape kept,
                           const struct specimen *x) {
    for (int64_t i = 0; i < size_of(kept); i++) out->values[i] = identity_in(how.op, how.out_type);
    for (int64_t i = 0; i < size_of(x->shape); i++) {
        value *result = &out->values[position_in(kept, kept.dimensions, point_at(x->shape, i))];
        *result = combined(how.op, how.out_type, *result, x->values[i]);
    }
}

static void reduce_along(struct shape shape, unsigned axes, pld_type type) {
    const struct reducing how = draw_reducing(type);
    struct shape kept = shape, lacking = {0, {1, 1, 1, 1}};
    for (int axis = 0; axis < shape.dimensions; axis++) {
        if (axes & PLD_AXIS(axis))
            kept.extent[axis] = 1;
        else
            lacking.extent[lacking.dimensions++] = shape.extent[axis];
    }
    annotate_row("axes %u", axes);
    const struct specimen *x = specimen_new(how.type, shape, how.filling);
    struct specimen *out = specimen_new(how.out_type, chance(2) ? kept : lacking, ANY);
    const bool is_plain = out->shape.dimensions < shape.dimensions &&
                          (!lacking.dimensions || shape.dimensions == 2) &&
                          !out->shape.dimensions == !lacking.dimensions && chance(2);
    RUN(!is_plain ? pld_reduce_along(out->view, how.op, axes, x->view)
                  : pld_reduce(out->view, how.op,
                               !lacking.dimensions ? PLD_ALL
                               : axes == 1         ? PLD_EACH_COLUMN
                                                   : PLD_EACH_ROW,
                               x->view));
    reduce_by_hand(out, how, kept, x);
    specimen_expect(out, 0);
}

static void along_axes(void) {
    const struct shape shape = draw_shape(1, AXES);
    reduce_along(shape, (unsigned)draw(PLD_AXIS(shape.dimensions)),
                 ONE_OF(ORDERED_TYPES, COMPLEX_ONES));
}

/* With results enough for the kernel that does it in one pass. */
static void along_the_middle(void) {
    const int64_t tile_bytes = current_setting()->tile_bytes;
    if (!tile_bytes || tile_bytes > 100000)
        reduce_along((struct shape){3, {64 + draw(4), ONE_OF(3, 35), 64 + draw(3), 1}}, PLD_AXIS(1),
                     ONE_OF(REAL_TYPES, SIGNED_TYPES));
}

static void scans(void) {
    const struct shape shape = draw_shape(1, AXES);
    const struct reducing how = draw_reducing(ONE_OF(ORDERED_TYPES, COMPLEX_ONES));
    const int axis = (int)draw(shape.dimensions);
    const pld_scan_kind kind = ONE_OF(PLD_INCLUSIVE, PLD_EXCLUSIVE);
    struct specimen *x = specimen_new(how.type, shape, how.filling);
    struct specimen *out =
        how.type == how.out_type && chance(3) ? x : specimen_new(how.out_type, shape, ANY);
    const value *terms = values_copy(x);
    annotate_row("axis %d, kind %d", axis, kind);
    RUN(pld_scan_along(out->view, how.op, kind, axis, x->view));
    for (int64_t i = 0; i < size_of(shape); i++) {
        struct point point = point_at(shape, i);
        const bool is_first = point.at[axis]-- == 0;
        const int64_t previous = position_in(shape, shape.dimensions, point);
        const value before = is_first ? identity_in(how.op, how.out_type) : out->values[previous];
        out->values[i] = is_first && kind == PLD_EXCLUSIVE
                             ? before
                             : combined(how.op, how.out_type, before,
                                        terms[kind == PLD_EXCLUSIVE ? previous : i]);
    }
    specimen_expect(out, 0);
}

static void positions(void) {
    const struct shape shape = draw_shape(1, AXES);
    const struct specimen *x = specimen_new(ONE_OF(ORDERED_TYPES, UNSIGNED_ONES), shape, ANY);
    struct specimen *out = specimen_new(
        size_of(shape) ? ONE_OF(SIGNED_TYPES, PLD_U32, PLD_U64) : PLD_I64, draw_shape(0, 0), ANY);
    const bool finds_least = chance(2);
    RUN((finds_least ? pld_argmin : pld_argmax)(out->view, PLD_ALL, x->view));
    int64_t best = size_of(shape) ? 0 : -1;
    for (int64_t i = 1; i < size_of(shape); i++)
        if (finds_least ? creall(x->values[i]) < creall(x->values[best])
                        : creall(x->values[i]) > creall(x->values[best]))
            best = i;
    *out->values = best;
    specimen_expect(out, 0);
}

static void scatters(void) {
    struct shape shape = draw_shape(1, 2), named = shape;
    shape.extent[0] = 1 + draw(100);
    struct reducing how = draw_reducing(ONE_OF(UNSIGNED_ONES, PLD_F64, PLD_I32));
    if (how.type == PLD_F64 && how.op == PLD_PRODUCT) how.op = PLD_SUM;
    struct specimen *out = specimen_new(how.type, shape, how.filling);
    struct specimen *indices = specimen_new(ONE_OF(UNSIGNED_ONES, PLD_I32),
                                            (struct shape){1, {named.extent[0], 1, 1, 1}}, SMALL);
    const struct specimen *x = specimen_new(how.type, draw_broadcast(named), how.filling);
    for (int64_t i = 0; i < named.extent[0]; i++) indices->values[i] = draw(shape.extent[0]);
    specimen_write(indices);
    RUN(pld_scatter(out->view, how.op, indices->view, x->view));
    for (int64_t i = 0; i < size_of(named); i++) {
        const struct point point = point_at(named, i);
        value *to = &out->values[(int64_t)creall(indices->values[point.at[0]]) * shape.extent[1] +
                                 point.at[1]];
        *to = combined(how.op, how.type, *to,
                       x->values[position_in(x->shape, named.dimensions, point)]);
    }
    specimen_expect(out, 0);
}

static void by_key(void) {
    const struct shape shape = draw_shape(1, 1);
    struct reducing how = draw_reducing(ONE_OF(ORDERED_TYPES));
    struct specimen *keys = specimen_new(ONE_OF(ORDERED_TYPES), shape, ANY);
    const int64_t length = size_of(shape), kinds = 1 + draw(40);
    for (int64_t i = kinds; i < length; i++) keys->values[i] = keys->values[draw(kinds)];
    specimen_write(keys);
    const struct specimen *x = specimen_new(how.type, shape, how.filling);
    const struct shape room = {1, {draw(50), 1, 1, 1}};
    struct specimen *distinct = specimen_new(keys->type, room, ANY),
                    *out = specimen_new(how.out_type, room, ANY);
    struct specimen *count = specimen_new(ONE_OF(SIGNED_TYPES, PLD_U32), draw_shape(0, 0), ANY);
    RUN(pld_reduce_by_key(distinct->view, out->view, count->view, how.op, keys->view, x->view));
    int64_t found = 0;
    for (long double last = -INFINITY;; found++) {
        long double next = INFINITY;
        for (int64_t i = 0; i < length; i++)
            if (creall(keys->values[i]) > last) next = fminl(next, creall(keys->values[i]));
        if (isinf(last = next)) break;
        if (found >= size_of(room)) continue;
        distinct->values[found] = last, out->values[found] = identity_in(how.op, how.out_type);
        for (int64_t i = 0; i < length; i++)
            if (keys->values[i] == last)
                out->values[found] =
                    combined(how.op, how.out_type, out->values[found], x->values[i]);
    }
    *count->values = found;
    specimen_expect(count, 0);
    specimen_expect(distinct, 0);
    specimen_expect(out, 0);
}

const struct family reduction_families[] = {{"reduce", along_axes, 48},
                                            {"reduce the middle", along_the_middle, 3},
                                            {"scan", scans, 32},
                                            {"position", positions, 8},
                                            {"scatter", scatters, 12},
                                            {"reduce by key", by_key, 12},
                                            {0}};
