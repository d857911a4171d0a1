/* A row's first k keys lie in the k groups whose own first keys come first. So one pass finds each
 * group's, and only those and the chosen groups are sorted. Each tile does that for its own keys.
 */
#include "call/perform.h"
#include "call/placement.h"
#include "ops/check.h"
#include "ops/sorting/sort.h"
#include "patterns/place.h"
#include "patterns/rows.h"
#include "patterns/sparse/sparse.h"
#include "patterns/stand_in.h"

#include <math.h>
#include <pleiad/sort.h>

enum { VALUES, INDICES, KEYS };

/* All are matrices with a row for each line. */
struct top {
    struct view values, indices, keys;
    struct view positions; /* of the keys; if of no array, they are their own */
    bool descending;
};

static const struct view none = {.type = PLD_I64};

static bool groups_pay(int64_t length, int64_t wanted) {
    return length > SORT_ROWS_LONGEST && wanted <= length / 16;
}

/* Each row's positions, in the order of its keys. */
static struct view order_of(struct call *call, const struct view *keys, bool descending,
                            const struct device *device) {
    const int64_t length = keys->extent[COLUMNS];
    const struct view order =
        rows_new(call, length <= INT32_MAX ? PLD_I32 : PLD_I64, keys->extent[ROWS], length, device);
    sort_rows(call, &order, keys, (struct sort_rows_argument){descending, true});
    return order;
}

static void pick(struct call *call, struct groups_argument how, const struct view *operands) {
    const double flops = 8 * (double)operands->extent[COLUMNS]; /* stands for the wait for each */
    rows_submit(call, (struct job){&pick_kernel, &how, sizeof how, flops}, PICK_OPERANDS, operands);
}

/* Returns a temporary array whose first columns are the chosen groups. They ascend, so that equal
 * keys keep their order. */
static struct view choose_groups(struct call *call, const struct top *top,
                                 struct groups_argument how, const struct device *device) {
    const struct view *keys = &top->keys;
    const int64_t length = keys->extent[COLUMNS];
    const struct view leaders = rows_new(call, keys->type, keys->extent[ROWS],
                                         divide_up(length, (int64_t)1 << how.group_bits), device);
    rows_submit(call, (struct job){&group_leaders_kernel, &how, sizeof how, (double)length},
                SORT_ROWS_OPERANDS, (struct view[]){leaders, *keys});
    const struct view ranked = order_of(call, &leaders, top->descending, device);
    const struct view chosen = columns_between(&ranked, 0, top->values.extent[COLUMNS]);
    sort_rows(call, &chosen, &chosen, (struct sort_rows_argument){0});
    call_drop(call, &leaders);
    return ranked;
}

/* The keys lie in one tile, and the first is number `origin` of its line. */
static void find_in_tile(struct call *call, const struct top *top, int64_t origin) {
    const struct view *keys = &top->keys;
    const struct device *device = call_device_for(call, keys, view_whole(keys));
    const int64_t length = keys->extent[COLUMNS], wanted = top->values.extent[COLUMNS];
    struct groups_argument how = {0, top->descending, origin};
    struct view groups = none, candidates = *keys;
    if (groups_pay(length, wanted)) {
        how.group_bits = (int)(log2((double)length / (double)wanted) / 2);
        groups = choose_groups(call, top, how, device);
        candidates =
            rows_new(call, keys->type, keys->extent[ROWS], wanted << how.group_bits, device);
        pick(call, how, (struct view[]){candidates, *keys, none, groups});
    }
    const struct view order = order_of(call, &candidates, top->descending, device);
    pick(call, how, (struct view[]){top->values, *keys, order, groups});
    pick(call, how, (struct view[]){top->indices, top->positions, order, groups});
    call_drop(call, &order);
    call_drop(call, &groups);
    if (candidates.array != keys->array) call_drop(call, &candidates);
}

static struct view band_of(const struct view *rows, int64_t from, int64_t to) {
    return rows->array ? view_part(*rows, piece_between(view_whole(rows), ROWS, from, to)) : *rows;
}

/* No tile ends within a row of the keys. */
static void find_in_whole_rows(struct call *call, const struct top *top, int64_t origin) {
    for (int64_t from = 0, to; from < top->keys.extent[ROWS] && call_ok(call); from = to) {
        to = view_next_cut(&top->keys, ROWS, from);
        find_in_tile(call,
                     &(struct top){band_of(&top->values, from, to),
                                   band_of(&top->indices, from, to), band_of(&top->keys, from, to),
                                   band_of(&top->positions, from, to), top->descending},
                     origin);
    }
}

/* Each stretch between two cuts puts up its own first keys, which are then searched in turn. */
static void find_in_stretches(struct call *call, const struct top *top) {
    const struct view *keys = &top->keys;
    const int64_t length = keys->extent[COLUMNS], wanted = top->values.extent[COLUMNS];
    int64_t count = 0;
    for (int64_t from = 0, to; from < length; from = to) {
        to = view_next_cut(keys, COLUMNS, from);
        count += least_of(wanted, to - from);
    }
    struct top final = *top;
    final.keys = rows_new(call, keys->type, keys->extent[ROWS], count, NULL);
    final.positions = rows_new(call, top->indices.type, keys->extent[ROWS], count, NULL);
    for (int64_t from = 0, to, at = 0; from < length && call_ok(call); from = to) {
        to = view_next_cut(keys, COLUMNS, from);
        const int64_t end = at + least_of(wanted, to - from);
        find_in_whole_rows(call,
                           &(struct top){columns_between(&final.keys, at, end),
                                         columns_between(&final.positions, at, end),
                                         columns_between(keys, from, to), none, top->descending},
                           from);
        at = end;
    }
    if (call_ok(call)) find_in_whole_rows(call, &final, 0);
}

/* For much of long lines, which the sorts can stream through a GPU or share among devices. */
static void find_by_sorting(struct call *call, const struct top *top) {
    const struct view sorted = map_snapshot(call, &top->keys, top->keys.type, NULL);
    const struct view order = call_temporary(call, top->indices.type, &top->keys, NULL);
    sort_rows(call, &order, &sorted, (struct sort_rows_argument){top->descending, true});
    sort_rows(call, &sorted, &sorted, (struct sort_rows_argument){top->descending, false});
    const int64_t wanted = top->values.extent[COLUMNS];
    const struct view values = columns_between(&sorted, 0, wanted),
                      indices = columns_between(&order, 0, wanted);
    if (call_ok(call)) map_copy(call, &top->values, &values);
    if (call_ok(call)) map_copy(call, &top->indices, &indices);
}

static void check(struct call *call, const struct operation_value *value, struct view *views) {
    const struct view *keys = &views[KEYS], *values = &views[VALUES];
    call->takes = TAKES_TENSORS | TAKES_UNSIGNED;
    views[KEYS] = call_input(call, "keys", value->arrays[KEYS]);
    views[VALUES] = call_output(call, "values", value->arrays[VALUES]);
    views[INDICES] = call_output(call, "indices", value->arrays[INDICES]);
    require_axes(call, "keys", keys);
    require_same_type(call, "values", values, "keys", keys);
    require_same_shape(call, "values", values, "indices", &views[INDICES]);
    require_order(call, value->options[0]);
    if (!call_ok(call)) return;
    const int axis = keys->dimensions - 1;
    struct view shape = *keys;
    shape.extent[axis] = least_of(values->extent[axis], keys->extent[axis]);
    CALL_REQUIRE(call, views_have_one_shape(values, &shape), "keys %s, values %s",
                 view_shape(keys).text, view_shape(values).text);
    require_integer(call, "indices", &views[INDICES], keys->extent[axis] - 1);
}

static void submit(struct call *call, const struct operation_value *value, struct view *views) {
    const int axis = views[KEYS].dimensions - 1;
    const int64_t length = views[KEYS].extent[axis], wanted = views[VALUES].extent[axis];
    const struct operand operands[] = {{view_stored(&views[KEYS]), PLD_READ},
                                       {views[VALUES], PLD_WRITE},
                                       {views[INDICES], PLD_WRITE}};
    const struct work one_pass = {.bytes = (double)view_bytes(&views[KEYS]), .gpu_seconds = 100e-6};
    call_place(call, groups_pay(length, wanted) ? one_pass : sort_work(&views[KEYS], length), 0, 3,
               operands);
    if (!call_ok(call) || !view_size(&views[VALUES])) return;

    struct map_operand rows[] = {{views[VALUES], PLD_WRITE, false},
                                 {views[INDICES], PLD_WRITE, false},
                                 {sparse_expand(call, &views[KEYS]), PLD_READ, false}};
    as_rows(call, axis, 3, rows);
    const struct view values = as_keys(call, &rows[VALUES].view, PLD_WRITE);
    const struct view indices = as_positions(call, &rows[INDICES].view, PLD_WRITE, length);
    struct top top = {values, indices, as_keys(call, &rows[KEYS].view, PLD_READ), none,
                      value->options[0] == PLD_DESCENDING};
    if (views_may_overlap(&top.keys, &top.values) || views_may_overlap(&top.keys, &indices))
        top.keys = map_snapshot(call, &top.keys, top.keys.type, NULL);
    if (views_may_overlap(&top.values, &indices))
        top.indices = call_temporary(call, indices.type, &indices, NULL);
    if (!call_ok(call)) return;
    if (length > SORT_ROWS_LONGEST && !groups_pay(length, wanted))
        find_by_sorting(call, &top);
    else if (view_is_cut(&top.keys, COLUMNS))
        find_in_stretches(call, &top);
    else
        find_in_whole_rows(call, &top, 0);
    if (call_ok(call) && top.indices.array != indices.array) map_copy(call, &indices, &top.indices);
    stand_ins_return(call, NULL);
}

pld_future pld_top(pld_array values, pld_array indices, pld_array keys, pld_order order) {
    static const struct operation_class class = {__func__, check, submit, 0};
    return PERFORM(class, .arrays = {values, indices, keys}, .options = {order});
}
