/* Copies, arithmetic, comparisons and random numbers. */
#include "tests/tensors/specimen.h"

#include <math.h>

/* An input that broadcasts: an array, a constant, or an index. */
struct input {
    pld_array array;
    const struct specimen *specimen;
    value constant;
    int axis; /* of an index, or -1 */
};

static struct input draw_input(pld_type type, struct shape shape, enum filling filling) {
    const int axis = shape.dimensions ? (int)draw(shape.dimensions) : -1;
    if (axis >= 0 && shape.extent[axis] < 128 && chance(8))
        return (struct input){pld_index(axis), .axis = axis};
    if (type_is_complex(type) && chance(12))
        return (struct input){pld_complex(2, -3), NULL, CMPLXL(2, -3), -1};
    if (chance(8))
        return (struct input){ONE_AMONG(pld_array, pld_int(3), pld_uint(3), pld_real(3)), NULL, 3,
                              -1};
    const struct specimen *specimen = specimen_new(type, draw_broadcast(shape), filling);
    return (struct input){specimen->view, specimen, .axis = -1};
}

static value input_at(const struct input *input, struct shape shape, int64_t position) {
    const struct point point = point_at(shape, position);
    if (input->specimen)
        return input->specimen
            ->values[position_in(input->specimen->shape, shape.dimensions, point)];
    return input->axis < 0 ? input->constant : (long double)point.at[input->axis];
}

static void reads_and_writes(void) {
    struct specimen *x =
        specimen_new(ONE_OF(ORDERED_TYPES, COMPLEX_ONES), draw_shape(0, AXES), ANY);
    const value *first = values_copy(x);
    const int64_t count = size_of(x->shape);
    specimen_read(x);
    for (int64_t i = 0; i < count; i++) EXPECT(x->values[i] == first[i]);
    for (int64_t i = 0; i < count; i++) x->values[i] = first[count - 1 - i];
    specimen_write(x);
    specimen_expect(x, 0);
}

static void copies(void) {
    const struct shape shape = draw_shape(0, AXES);
    const pld_type from = ONE_OF(ORDERED_TYPES, COMPLEX_ONES);
    const pld_type to = chance(2)               ? from
                        : type_is_complex(from) ? ONE_OF(COMPLEX_ONES)
                                                : ONE_OF(ORDERED_TYPES, COMPLEX_ONES);
    const struct input x = draw_input(from, shape, ANY);
    struct specimen *out = specimen_new(to, shape, ANY);
    RUN(pld_copy(out->view, x.array));
    for (int64_t i = 0; i < size_of(shape); i++) out->values[i] = input_at(&x, shape, i);
    specimen_expect(out, 0);
}

/* The input is the output with two axes exchanged. */
static void overlaps(void) {
    struct shape shape = draw_shape(2, AXES);
    const int first = (int)draw(shape.dimensions - 1), second = shape.dimensions - 1;
    int axes[AXES] = {0, 1, 2, 3};
    shape.extent[first] = shape.extent[second], axes[first] = second, axes[second] = first;
    struct specimen *x = specimen_new(ONE_OF(ORDERED_TYPES, COMPLEX_ONES), shape, SMALL);
    const value *before = values_copy(x);
    const bool adds = chance(2);
    const pld_array turned = pld_permuted(x->view, axes);
    RUN(adds ? pld_add(x->view, x->view, turned) : pld_copy(x->view, turned));
    for (int64_t i = 0; i < size_of(shape); i++) {
        const struct point own = point_at(shape, i);
        struct point other = own;
        other.at[first] = own.at[second], other.at[second] = own.at[first];
        x->values[i] = before[position_in(shape, shape.dimensions, other)] + (adds ? before[i] : 0);
    }
    specimen_expect(x, 0);
}

enum binary { ADD, SUBTRACT, MULTIPLY, DIVIDE, MINIMUM, MAXIMUM };

static value quotient(pld_type type, value a, value b) {
    if (!type_is_integer(type)) return a / b;
    if (b == 0 || b == -1) return wrapped_product(type, a, b);
    return (creall(a) - fmodl(creall(a), creall(b))) / creall(b);
}

static void arithmetic(void) {
    pld_future (*const calls[])(pld_array, pld_array, pld_array) = {
        pld_add, pld_subtract, pld_multiply, pld_divide, pld_minimum, pld_maximum};
    const struct shape shape = draw_shape(0, AXES);
    const pld_type type = ONE_OF(ORDERED_TYPES, COMPLEX_ONES, COMPLEX_ONES);
    const enum binary op = (enum binary)draw(type_is_complex(type) ? MINIMUM : COUNT(calls));
    struct specimen *out = specimen_new(type, shape, ANY);
    const struct input x = chance(4)
                               ? (struct input){out->view, out, .axis = -1}
                               : draw_input(chance(3) ? type_of_parts(type) : type, shape, ANY);
    struct input y = draw_input(chance(3) ? type_of_parts(type) : type, shape, ANY);
    if (op == DIVIDE && y.axis >= 0) y = (struct input){pld_int(2), NULL, 2, -1};
    annotate_row("operation %d", op);
    RUN(calls[op](out->view, x.array, y.array));
    double largest = 1;
    for (int64_t i = 0; i < size_of(shape); i++) {
        const value a = input_at(&x, shape, i), b = input_at(&y, shape, i);
        out->values[i] = op == DIVIDE     ? quotient(type, a, b)
                         : op == SUBTRACT ? wrapped_sum(type, a, wrapped_product(type, b, -1))
                                          : combined(op == ADD        ? PLD_SUM
                                                     : op == MULTIPLY ? PLD_PRODUCT
                                                     : op == MINIMUM  ? PLD_MIN
                                                                      : PLD_MAX,
                                                     type, a, b);
        largest = fmax(largest, (double)cabsl(out->values[i]));
    }
    specimen_expect(out, type_is_integer(type) ? 0 : 4 * epsilon_of(type) * largest);
}

static void unary(void) {
    enum { NEGATE, CONJUGATE, ABS, SQRT, EXP };
    pld_future (*const calls[])(pld_array, pld_array) = {pld_negate, pld_conjugate, pld_abs,
                                                         pld_sqrt, pld_exp};
    const struct shape shape = draw_shape(0, AXES);
    const pld_type type = chance(3) ? ONE_OF(UNSIGNED_ONES, PLD_F32) : ONE_OF(COMPLEX_ONES);
    const int64_t op = draw(type_is_complex(type) ? COUNT(calls) : SQRT);
    const struct specimen *x = specimen_new(type, draw_broadcast(shape), ANY);
    struct specimen *out = specimen_new(op == ABS ? type_of_parts(type) : type, shape, ANY);
    annotate_row("operation %ld", op);
    RUN(calls[op](out->view, x->view));
    for (int64_t i = 0; i < size_of(shape); i++) {
        const value a = x->values[position_in(x->shape, shape.dimensions, point_at(shape, i))];
        out->values[i] = op == NEGATE      ? wrapped_product(type, a, -1)
                         : op == CONJUGATE ? conjl(a)
                         : op == ABS       ? cabsl(a)
                         : op == SQRT      ? csqrtl(a)
                                           : cexpl(a);
    }
    specimen_expect(out, op < ABS || type_is_integer(type)
                             ? 0
                             : 4 * epsilon_of(type) * (op == EXP ? exp(4) : 6));
}

static void comparisons(void) {
    pld_future (*const calls[])(pld_array, pld_array, pld_array) = {pld_less, pld_less_equal,
                                                                    pld_equal};
    const struct shape shape = draw_shape(1, AXES);
    const pld_type type = ONE_OF(ORDERED_TYPES, UNSIGNED_ONES);
    const enum filling filling = chance(2) ? ANY : SMALL;
    const struct specimen *x = specimen_new(type, shape, filling);
    const struct input y = draw_input(type, shape, filling);
    struct specimen *truths = specimen_new(ONE_OF(ORDERED_TYPES), shape, ANY),
                    *chosen = specimen_new(type, shape, ANY);
    const int64_t op = draw(COUNT(calls));
    RUN(calls[op](truths->view, x->view, y.array),
        pld_where(chosen->view, truths->view, x->view, y.array));
    for (int64_t i = 0; i < size_of(shape); i++) {
        const long double a = creall(x->values[i]), b = creall(input_at(&y, shape, i));
        const bool holds = op == 0 ? a < b : op == 1 ? a <= b : a == b;
        truths->values[i] = holds, chosen->values[i] = holds ? a : b;
    }
    specimen_expect(truths, 0);
    specimen_expect(chosen, 0);
}

static void updates(void) {
    const struct shape shape = draw_shape(1, AXES);
    const pld_type type = ONE_OF(COMPLEX_ONES, COMPLEX_ONES, PLD_F32, PLD_I64);
    struct specimen *x = specimen_new(type, shape, SMALL), *y = specimen_new(type, shape, SMALL);
    const struct shape scalar = {0, {1, 1, 1, 1}};
    const struct input alpha = draw_input(chance(3) ? PLD_U8 : type, scalar, SMALL);
    const value a = input_at(&alpha, scalar, 0);
    const int64_t op = draw(3);
    RUN(op == 0   ? pld_scal(y->view, alpha.array)
        : op == 1 ? pld_axpy(y->view, alpha.array, x->view)
                  : pld_geam(y->view, alpha.array, x->view, pld_int(-2), y->view));
    for (int64_t i = 0; i < size_of(shape); i++)
        y->values[i] =
            op == 0 ? a * y->values[i] : a * x->values[i] + (op == 1 ? 1 : -2) * y->values[i];
    specimen_expect(y, 0);
}

/* They are those of a vector, in row-major order. */
static void random_numbers(void) {
    const struct shape shape = draw_shape(1, AXES), flat = {1, {size_of(shape), 1, 1, 1}};
    const pld_type type = ONE_OF(ORDERED_TYPES);
    struct specimen *out = specimen_new(type, shape, ANY),
                    *line = specimen_new(type_as_signed(type), flat, ANY);
    const bool counts = chance(2);
    const struct specimen *mean =
        specimen_new(ONE_OF(PLD_F32, PLD_U8, PLD_U64), draw_broadcast(shape), SMALL);
    struct specimen *means = specimen_new(PLD_F64, flat, SMALL);
    for (int64_t i = 0; i < size_of(shape); i++)
        means->values[i] =
            cabsl(mean->values[position_in(mean->shape, shape.dimensions, point_at(shape, i))]);
    specimen_write(means);
    pld_abs(mean->view, mean->view);
    pld_use(pld_cpus(0));
    counts ? pld_random_poisson(line->view, means->view, 7) : pld_random_uniform(line->view, 7);
    RUN(counts ? pld_random_poisson(out->view, mean->view, 7) : pld_random_uniform(out->view, 7));
    specimen_read(line);
    for (int64_t i = 0; i < size_of(shape); i++)
        out->values[i] = wrapped_sum(type, line->values[i], 0);
    specimen_expect(out, 0);
}

const struct family elementwise_families[] = {{"read and write", reads_and_writes, 16},
                                              {"copy", copies, 40},
                                              {"overlap", overlaps, 8},
                                              {"arithmetic", arithmetic, 40},
                                              {"unary", unary, 16},
                                              {"comparison", comparisons, 16},
                                              {"update", updates, 8},
                                              {"random", random_numbers, 8},
                                              {0}};
