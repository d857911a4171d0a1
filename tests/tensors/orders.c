/* Sorts along an axis, the first of each line, and selections. */
#include "tests/tensors/specimen.h"

#include <stdlib.h>

struct entry {
    long double key;
    int64_t index;
};

static int by_key(const void *first, const void *second) {
    const struct entry *a = first, *b = second;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->index > b->index) - (a->index < b->index);
}

/* Either output may be NULL. Their lines may be shorter than the keys'. */
static void sort_by_hand(struct specimen *sorted, struct specimen *indices,
                         const struct specimen *keys, int axis, pld_order order) {
    struct shape lines = keys->shape;
    const struct shape out = (sorted ? sorted : indices)->shape;
    const int64_t length = lines.extent[axis], sign = order == PLD_ASCENDING ? 1 : -1;
    struct entry *entries = allocate(length, sizeof *entries);
    lines.extent[axis] = 1;
    for (int64_t line = 0; line < size_of(lines); line++) {
        struct point point = point_at(lines, line);
        int64_t *at = &point.at[axis];
        for (*at = 0; *at < length; ++*at)
            entries[*at] = (struct entry){
                sign * creall(keys->values[position_in(keys->shape, out.dimensions, point)]), *at};
        qsort(entries, (size_t)length, sizeof *entries, by_key);
        for (*at = 0; *at < out.extent[axis]; ++*at) {
            if (sorted)
                sorted->values[position_in(out, out.dimensions, point)] = sign * entries[*at].key;
            if (indices)
                indices->values[position_in(out, out.dimensions, point)] = entries[*at].index;
        }
    }
    free(entries);
}

static pld_type draw_index_type(int64_t length) {
    return length <= 256 && chance(4)     ? PLD_U8
           : length <= 65536 && chance(4) ? PLD_U16
                                          : ONE_OF(SIGNED_TYPES, PLD_U32, PLD_U64);
}

static struct specimen *draw_keys(struct shape shape) {
    return specimen_new(ONE_OF(ORDERED_TYPES), shape, chance(3) ? SMALL : ANY);
}

/* Some have a few long lines. */
static struct shape draw_lines(int *axis, bool is_last) {
    struct shape shape = draw_shape(1, AXES);
    *axis = is_last ? shape.dimensions - 1 : (int)draw(shape.dimensions);
    if (!is_large_row() || chance(2)) return shape;
    for (int i = 0; i < shape.dimensions; i++)
        shape.extent[i] = i == *axis ? ONE_OF(60, 250, 1500, 9000, 20000) + draw(9) : 1 + draw(2);
    return shape;
}

static void sorts(void) {
    int axis;
    const struct shape shape = draw_lines(&axis, false);
    struct specimen *keys = draw_keys(shape),
                    *indices = specimen_new(draw_index_type(shape.extent[axis]), shape, ANY);
    const pld_order order = ONE_OF(PLD_ASCENDING, PLD_DESCENDING);
    annotate_row("axis %d, order %d", axis, order);
    RUN(pld_argsort_along(indices->view, keys->view, axis, order),
        pld_sort_along(keys->view, axis, order));
    sort_by_hand(keys, indices, keys, axis, order);
    specimen_expect(indices, 0);
    specimen_expect(keys, 0);
}

static void pairs(void) {
    const struct shape shape = draw_shape(1, 1);
    struct specimen *keys = specimen_new(ONE_OF(UNSIGNED_ONES), shape, ANY),
                    *values = specimen_new(ONE_OF(ORDERED_TYPES), shape, ANY);
    struct specimen *indices = specimen_new(draw_index_type(size_of(shape)), shape, ANY);
    const value *before = values_copy(values);
    const pld_order order = ONE_OF(PLD_ASCENDING, PLD_DESCENDING);
    const bool moves_values = chance(2);
    RUN(pld_argsort(indices->view, keys->view, order),
        moves_values ? pld_sort_pairs(keys->view, values->view, order)
                     : pld_sort(keys->view, order));
    sort_by_hand(keys, indices, keys, 0, order);
    for (int64_t i = 0; i < size_of(shape) && moves_values; i++)
        values->values[i] = before[(int64_t)creall(indices->values[i])];
    specimen_expect(indices, 0);
    specimen_expect(keys, 0);
    specimen_expect(values, 0);
}

static void tops(void) {
    int axis;
    const struct shape shape = draw_lines(&axis, true);
    struct shape first = shape;
    first.extent[axis] = draw(1 + shape.extent[axis] / ONE_OF(1, 40));
    const struct specimen *keys = draw_keys(shape);
    struct specimen *values = specimen_new(keys->type, first, ANY),
                    *indices = specimen_new(draw_index_type(shape.extent[axis]), first, ANY);
    const pld_order order = ONE_OF(PLD_ASCENDING, PLD_DESCENDING);
    RUN(pld_top(values->view, indices->view, keys->view, order));
    sort_by_hand(values, indices, keys, axis, order);
    specimen_expect(indices, 0);
    specimen_expect(values, 0);
}

static void gathers(void) {
    const struct shape shape = draw_shape(1, 2);
    struct shape source = shape;
    source.extent[0] = 1 + draw(200);
    const struct specimen *x =
        specimen_new(ONE_OF(UNSIGNED_ONES, COMPLEX_ONES, COMPLEX_ONES, REAL_TYPES), source, ANY);
    struct specimen *indices = specimen_new(draw_index_type(source.extent[0]),
                                            (struct shape){1, {shape.extent[0], 1, 1, 1}}, ANY);
    struct specimen *out = specimen_new(x->type, shape, ANY);
    const int64_t width = shape.extent[1];
    for (int64_t i = 0; i < shape.extent[0]; i++) indices->values[i] = draw(source.extent[0]);
    specimen_write(indices);
    RUN(pld_gather(out->view, x->view, indices->view));
    for (int64_t i = 0; i < size_of(shape); i++)
        out->values[i] = x->values[(int64_t)creall(indices->values[i / width]) * width + i % width];
    specimen_expect(out, 0);
}

static void compactions(void) {
    const struct shape shape = draw_shape(1, 2);
    const struct specimen *x = specimen_new(ONE_OF(UNSIGNED_ONES, REAL_TYPES), shape, ANY);
    const struct specimen *keep =
        specimen_new(ONE_OF(UNSIGNED_ONES), (struct shape){1, {shape.extent[0], 1, 1, 1}}, SMALL);
    struct specimen *out = specimen_new(x->type, shape, ANY),
                    *count =
                        specimen_new(draw_index_type(shape.extent[0] + 1), draw_shape(0, 0), ANY);
    RUN(pld_compact(out->view, count->view, x->view, keep->view));
    int64_t kept = 0;
    for (int64_t i = 0, width = shape.extent[1]; i < shape.extent[0]; i++)
        if (keep->values[i] != 0)
            memcpy(&out->values[kept++ * width], &x->values[i * width],
                   (size_t)width * sizeof(value));
    *count->values = kept;
    specimen_expect(out, 0);
    specimen_expect(count, 0);
}

const struct family order_families[] = {{"sort", sorts, 32},         {"sort pairs", pairs, 8},
                                        {"top", tops, 24},           {"gather", gathers, 12},
                                        {"compact", compactions, 8}, {0}};
