#include "tests/tensors/specimen.h"

#include "tests/reference/spread.h"

#include <math.h>
#include <stdlib.h>

int64_t size_of(struct shape shape) {
    return shape.extent[0] * shape.extent[1] * shape.extent[2] * shape.extent[3];
}

struct point point_at(struct shape shape, int64_t position) {
    struct point point = {{0}};
    for (int axis = shape.dimensions - 1; axis >= 0; position /= shape.extent[axis--])
        point.at[axis] = position % shape.extent[axis];
    return point;
}

int64_t position_in(struct shape shape, int dimensions, struct point point) {
    int64_t position = 0;
    for (int axis = 0; axis < shape.dimensions; axis++)
        position = position * shape.extent[axis] +
                   (shape.extent[axis] == 1 ? 0 : point.at[axis + dimensions - shape.dimensions]);
    return position;
}

/* Where a point lies in memory that is packed in the layout. */
static int64_t place_in(struct shape shape, pld_layout layout, struct point point) {
    int64_t place = 0;
    for (int i = 0; i < shape.dimensions; i++) {
        const int axis = layout == PLD_ROW_MAJOR ? i : shape.dimensions - 1 - i;
        place = place * shape.extent[axis] + point.at[axis];
    }
    return place;
}

/* ---- Rows */

enum { MOST_SPECIMENS = 8, MOST_BLOCKS = 64 };

static struct {
    uint64_t random;
    bool is_large, is_recorded;
    int specimen_count, block_count;
    struct specimen specimens[MOST_SPECIMENS];
    void *blocks[MOST_BLOCKS];
} row;

int64_t draw(int64_t limit) { return random_below(&row.random, limit); }
bool is_large_row(void) { return row.is_large; }

static void *block_new(int64_t count, size_t size) {
    EXPECT(row.block_count < MOST_BLOCKS);
    return row.blocks[row.block_count++] = allocate(count, size);
}

value *values_new(int64_t count) { return block_new(count, sizeof(value)); }

value *values_copy(const struct specimen *specimen) {
    const int64_t count = size_of(specimen->shape);
    return memcpy(values_new(count), specimen->values, (size_t)count * sizeof(value));
}

struct shape draw_shape(int least_dimensions, int most_dimensions) {
    struct shape shape = {least_dimensions + (int)draw(most_dimensions - least_dimensions + 1),
                          {1, 1, 1, 1}};
    if (shape.dimensions < most_dimensions && chance(2)) shape.dimensions++;
    const double side =
        pow(row.is_large ? 60000 : 400, 1.0 / (shape.dimensions ? shape.dimensions : 1));
    for (int axis = 0; axis < shape.dimensions; axis++)
        shape.extent[axis] = chance(row.is_large ? 16 : 7) ? 1
                             : chance(60)                  ? 0
                                          : (int64_t)(side / 2) + draw((int64_t)side + 1);
    return shape;
}

struct shape draw_broadcast(struct shape shape) {
    if (chance(2)) return shape;
    struct shape result = {shape.dimensions - (chance(3) ? (int)draw(shape.dimensions + 1) : 0),
                           {1, 1, 1, 1}};
    for (int axis = 0; axis < result.dimensions; axis++)
        if (!chance(3))
            result.extent[axis] = shape.extent[axis + shape.dimensions - result.dimensions];
    return result;
}

void run_begin(void) {
    const struct placement placement = placement_at(chance(3) ? (int)draw(placement_count()) : 0);
    pld_use(placement.place);
    row.is_recorded = chance(4);
    annotate_row("%s%s", placement.name, row.is_recorded ? ", replayed" : "");
    if (row.is_recorded) OK(pld_record_begin());
}

void run_end(void) {
    if (row.is_recorded) {
        pld_graph *graph;
        OK(pld_record_end(&graph));
        pld_replay(graph);
        pld_graph_free(graph);
    }
    pld_use(placement_at(0).place);
}

void rows_run(const struct family *families) {
    const int64_t tile_bytes = current_setting()->tile_bytes,
                  times = test_option("PLEIAD_TEST_FULL") ? 10 : 1;
    for (const struct family *family = families; family->name; family++)
        for (int i = 0; i < family->rows * times; i++) {
            if (!begin_row("%s %d.", family->name, i)) continue;
            row.random = row_seed();
            row.is_large = (!tile_bytes || tile_bytes > 100000) && i % 8 == 7;
            family->run();
            while (row.specimen_count) DONE(pld_free(row.specimens[--row.specimen_count].array));
            while (row.block_count) free(row.blocks[--row.block_count]);
        }
}

/* ---- Values */

static long double greatest_of(pld_type type) {
    return ldexpl(1, 8 * (int)type_size(type) - !type_is_unsigned(type)) - 1;
}

value converted(pld_type type, value x) {
    if (type_of_parts(type) == PLD_F32) return CMPLXL((float)creall(x), (float)cimagl(x));
    if (!type_is_integer(type)) return CMPLXL((double)creall(x), (double)cimagl(x));
    const long double greatest = greatest_of(type);
    return isnan(creall(x)) ? 0
                            : fmaxl(type_is_unsigned(type) ? 0 : -greatest - 1,
                                    fminl(greatest, truncl(creall(x))));
}

static uint64_t bits_of_whole(value x) {
    return creall(x) < 0 ? (uint64_t)(int64_t)creall(x) : (uint64_t)creall(x);
}

static value whole_of_bits(pld_type type, uint64_t bits) {
    const int width = 8 * (int)type_size(type);
    const long double x = (long double)(bits << (64 - width) >> (64 - width));
    return x > greatest_of(type) ? x - ldexpl(1, width) : x;
}

value wrapped_sum(pld_type type, value a, value b) {
    return type_is_integer(type) ? whole_of_bits(type, bits_of_whole(a) + bits_of_whole(b)) : a + b;
}

value wrapped_product(pld_type type, value a, value b) {
    return type_is_integer(type) ? whole_of_bits(type, bits_of_whole(a) * bits_of_whole(b)) : a * b;
}

value identity_in(const pld_reducer *op, pld_type type) {
    return converted(type, op == PLD_SUM       ? 0
                           : op == PLD_PRODUCT ? 1
                           : op == PLD_MIN     ? INFINITY
                                               : -INFINITY);
}

value combined(const pld_reducer *op, pld_type type, value a, value b) {
    if (op == PLD_MIN || op == PLD_MAX) return (creall(a) < creall(b)) == (op == PLD_MIN) ? a : b;
    return (op == PLD_SUM ? wrapped_sum : wrapped_product)(type, a, b);
}

static value draw_value(pld_type type, enum filling filling, int64_t count) {
    const bool is_signed = !type_is_unsigned(type);
    if (filling == UNITS)
        return draw(count) < 8                      ? 2
               : type_is_complex(type) && chance(3) ? CMPLXL(0, 1)
               : is_signed && chance(2)             ? -1
                                                    : 1;
    if (filling == ANY && type_is_integer(type))
        return whole_of_bits(type, random_bits(&row.random) >> (chance(2) ? 0 : draw(64)));
    long double parts[2] = {0, 0};
    for (int i = 0; i <= type_is_complex(type); i++)
        parts[i] = filling == ANY ? random_between(&row.random, -4, 4)
                                  : (long double)(draw(9) - 4L * is_signed);
    return converted(type, CMPLXL(parts[0], parts[1]));
}

static void put(pld_type type, void *memory, int64_t at, value x) {
    const uint64_t bits = type_is_integer(type) ? bits_of_whole(x) : 0;
    const float singles[] = {(float)creall(x), (float)cimagl(x)};
    const double doubles[] = {(double)creall(x), (double)cimagl(x)};
    memcpy((char *)memory + (size_t)at * type_size(type),
           type_is_integer(type)            ? (const void *)&bits
           : type_of_parts(type) == PLD_F32 ? (const void *)singles
                                            : doubles,
           type_size(type));
}

static value get(pld_type type, const void *memory, int64_t at) {
    union {
        uint64_t bits;
        float singles[2];
        double doubles[2];
    } x = {.doubles = {0, 0}};
    memcpy(&x, (const char *)memory + (size_t)at * type_size(type), type_size(type));
    if (type_is_integer(type)) return whole_of_bits(type, x.bits);
    return type_of_parts(type) == PLD_F32 ? CMPLXL(x.singles[0], x.singles[1])
                                          : CMPLXL(x.doubles[0], x.doubles[1]);
}

/* ---- Specimens */

/* How a view is made of its array, in this order: reshaped, a range along each axis, one index
 * picked, permuted, and a part taken. */
struct form {
    pld_layout layout;
    struct shape whole; /* after the reshaping */
    int reshaped_from;  /* a number of dimensions, or 0 */
    int64_t from[AXES], step[AXES];
    int picked;        /* an axis of the whole, or -1 */
    int axis_of[AXES]; /* for each of the view's, that among the unpicked */
};

static int whole_axis(const struct form *form, int axis) {
    return form->axis_of[axis] + (form->picked >= 0 && form->axis_of[axis] >= form->picked);
}

static struct form draw_form(struct shape shape) {
    const bool is_plain = chance(3), has_margins = !is_plain && chance(2);
    struct form form = {chance(3) ? PLD_COLUMN_MAJOR : PLD_ROW_MAJOR,
                        {shape.dimensions, {1, 1, 1, 1}},
                        .picked = -1,
                        .axis_of = {0, 1, 2, 3}};
    for (int axis = !is_plain && chance(2) ? shape.dimensions - 1 : 0; axis > 0; axis--) {
        const int other = (int)draw(axis + 1), kept = form.axis_of[axis];
        form.axis_of[axis] = form.axis_of[other], form.axis_of[other] = kept;
    }
    if (!is_plain && shape.dimensions < AXES && chance(4)) {
        form.picked = (int)draw(++form.whole.dimensions);
        form.whole.extent[form.picked] = 2, form.from[form.picked] = draw(2);
    }
    for (int axis = 0; axis < shape.dimensions; axis++) {
        const int own = whole_axis(&form, axis);
        form.from[own] = has_margins && chance(2) ? draw(3) : 0;
        form.step[own] = has_margins && chance(row.is_large ? 10 : 4) ? 2 : 1;
        form.whole.extent[own] =
            form.from[own] + shape.extent[axis] * form.step[own] + (has_margins && chance(3));
    }
    if (form.whole.dimensions < 2) form.layout = PLD_ROW_MAJOR;
    if (!is_plain && form.whole.dimensions && chance(4))
        form.reshaped_from = form.layout == PLD_ROW_MAJOR ? 1 + (int)draw(2) : 2;
    return form;
}

static struct shape stored_shape(const struct form *form) {
    if (!form->reshaped_from) return form->whole;
    const int64_t size = size_of(form->whole), last = form->reshaped_from == 1 ? 1
                                                      : size % 3 == 0          ? 3
                                                      : size % 2 == 0          ? 2
                                                                               : 1;
    return (struct shape){form->reshaped_from, {size / last, last, 1, 1}};
}

static pld_array view_in(pld_array array, const struct form *form, struct shape shape) {
    if (form->reshaped_from)
        array = pld_reshaped(array, form->whole.dimensions, form->whole.extent);
    for (int axis = 0; axis < shape.dimensions; axis++) {
        const int own = whole_axis(form, axis);
        array = pld_range(array, own, form->from[own],
                          form->from[own] + shape.extent[axis] * form->step[own], form->step[own]);
    }
    if (form->picked >= 0) array = pld_pick(array, form->picked, form->from[form->picked]);
    return pld_permuted(array, form->axis_of);
}

static int64_t place_of(const struct form *form, struct shape shape, int64_t position) {
    const struct point own = point_at(shape, position);
    struct point whole = {{0}};
    if (form->picked >= 0) whole.at[form->picked] = form->from[form->picked];
    for (int axis = 0; axis < shape.dimensions; axis++) {
        const int at = whole_axis(form, axis);
        whole.at[at] = form->from[at] + own.at[axis] * form->step[at];
    }
    return place_in(form->whole, form->layout, whole);
}

static void make_array(struct specimen *s, pld_type type, pld_layout layout, enum filling filling) {
    const int64_t count = size_of(s->stored);
    void *memory = block_new(count, type_size(type));
    s->stored_values = values_new(count);
    for (int64_t i = 0; i < count; i++)
        put(type, memory, i, s->stored_values[i] = draw_value(type, filling, count));
    const enum spread spread = chance(3) ? NO_SPREAD : random_spread(&row.random);
    if (chance(6)) s->wrapped = memory;
    annotate_row("%s", s->wrapped ? "wrapped" : spread_name(spread));
    s->array = s->wrapped
                   ? pld_wrap_tensor(type, s->stored.dimensions, s->stored.extent, layout, memory)
                   : pld_tensor(type, s->stored.dimensions, s->stored.extent, layout);
    if (!s->wrapped) OK(pld_write(s->array, memory, (size_t)count * type_size(type)));
    if (spread != NO_SPREAD)
        spread_apply(s->array, spread, type_is_complex(type) ? PLD_SUM : NULL, &row.random);
}

struct specimen *specimen_new(pld_type type, struct shape shape, enum filling filling) {
    EXPECT(row.specimen_count < MOST_SPECIMENS);
    struct specimen *s = &row.specimens[row.specimen_count++];
    const struct form form = draw_form(shape);
    const int64_t count = size_of(shape), *extent = shape.extent;
    *s = (struct specimen){.type = type,
                           .shape = shape,
                           .values = values_new(count),
                           .stored = stored_shape(&form),
                           .places = block_new(count, sizeof(int64_t))};
    if (type_is_real(type) && chance(5)) s->part = chance(2) ? REAL_PART : IMAGINARY_PART;
    annotate_row("%s %dD %ldx%ldx%ldx%ld", type_short_name(type), shape.dimensions, extent[0],
                 extent[1], extent[2], extent[3]);
    make_array(s, s->part ? type_as_complex(type) : type, form.layout, filling);
    s->view = view_in(s->array, &form, shape);
    if (s->part) s->view = (s->part == REAL_PART ? pld_real_part : pld_imaginary_part)(s->view);
    OK(pld_check(s->view));
    for (int64_t i = 0; i < count; i++) {
        const value x = s->stored_values[s->places[i] = place_of(&form, shape, i)];
        s->values[i] = !s->part ? x : s->part == REAL_PART ? creall(x) : cimagl(x);
    }
    if (s->part && filling == UNITS) { /* a part may be 0 */
        for (int64_t i = 0; i < count; i++) s->values[i] = draw_value(type, filling, count);
        specimen_write(s);
    }
    return s;
}

static int64_t place_in_view(const struct specimen *s, int64_t position) {
    return place_in(s->shape, pld_layout_of(s->view), point_at(s->shape, position));
}

void specimen_write(struct specimen *s) {
    const int64_t count = size_of(s->shape);
    void *memory = block_new(count, type_size(s->type));
    for (int64_t i = 0; i < count; i++) put(s->type, memory, place_in_view(s, i), s->values[i]);
    OK(pld_write(s->view, memory, (size_t)count * type_size(s->type)));
}

void specimen_read(struct specimen *s) {
    const int64_t count = size_of(s->shape);
    void *memory = block_new(count, type_size(s->type));
    OK(pld_read(memory, (size_t)count * type_size(s->type), s->view));
    for (int64_t i = 0; i < count; i++) s->values[i] = get(s->type, memory, place_in_view(s, i));
}

static bool is_near(long double got, long double wanted, double tolerance) {
    return got == wanted || fabsl(got - wanted) <= tolerance || (isnan(got) && isnan(wanted));
}

void specimen_expect(const struct specimen *s, double tolerance) {
    const pld_type type = pld_type_of(s->array);
    const int64_t count = size_of(s->stored);
    value *wanted =
        memcpy(allocate(count, sizeof(value)), s->stored_values, (size_t)count * sizeof(value));
    int64_t *positions = allocate(count, sizeof *positions); /* from 1 */
    for (int64_t i = 0; i < size_of(s->shape); i++) {
        value *x = &wanted[s->places[i]];
        const value own = converted(s->type, s->values[i]);
        *x = !s->part               ? own
             : s->part == REAL_PART ? CMPLXL(creall(own), cimagl(*x))
                                    : CMPLXL(creall(*x), creall(own));
        positions[s->places[i]] = i + 1;
    }
    void *memory = allocate(count, type_size(type));
    OK(pld_read(memory, (size_t)count * type_size(type), s->array));
    note_bits(memory, (size_t)count * type_size(type));
    for (int64_t i = 0; i < count; i++) {
        const value got = get(type, memory, i);
        const double allowed = positions[i] ? tolerance : 0;
        if (!is_near(creall(got), creall(wanted[i]), allowed) ||
            !is_near(cimagl(got), cimagl(wanted[i]), allowed))
            FAIL(
                "position %ld of operand %d (-1: outside the view) is %.20Lg%+Lgi, not %.20Lg%+Lgi",
                positions[i] - 1, (int)(s - row.specimens), creall(got), cimagl(got),
                creall(wanted[i]), cimagl(wanted[i]));
    }
    free(wanted), free(positions), free(memory);
}
