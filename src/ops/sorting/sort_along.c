/* Sorting each line along an axis. */
#include "call/perform.h"
#include "ops/check.h"
#include "ops/sorting/sort.h"
#include "patterns/place.h"
#include "patterns/rows.h"
#include "patterns/sparse/sparse.h"
#include "patterns/stand_in.h"

#include <pleiad/sort.h>

static void sort_long_row(struct call *call, const struct view *out, const struct view *keys,
                          const void *how) {
    sort_vector(call, out, keys, *(const struct sort_rows_argument *)how);
}

void sort_rows(struct call *call, const struct view *out, const struct view *keys,
               struct sort_rows_argument how) {
    if (!call_ok(call) || !view_size(keys)) return;
    const int64_t length = keys->extent[COLUMNS];
    const double flops = sort_work(keys, length).flops / (double)keys->extent[ROWS];
    if (length > SORT_ROWS_LONGEST)
        rows_one_by_one(call, out, keys, sort_long_row, &how);
    else
        rows_submit(call, (struct job){&sort_rows_kernel, &how, sizeof how, flops},
                    SORT_ROWS_OPERANDS, (struct view[]){*out, *keys});
}

enum { OUT, KEYS };
enum { ORDER, AXIS };
enum variant { OF_KEYS, OF_POSITIONS };

static void check(struct call *call, const struct operation_value *value, struct view *views) {
    const bool gives_positions = value->class->variant == OF_POSITIONS;
    const int64_t axis = value->options[AXIS];
    call->takes = TAKES_TENSORS | TAKES_UNSIGNED;
    views[KEYS] = (gives_positions ? call_input : call_update)(call, "keys", value->arrays[KEYS]);
    views[OUT] = gives_positions ? call_output(call, "indices", value->arrays[OUT]) : views[KEYS];
    require_axis(call, axis, "keys", &views[KEYS]);
    require_same_shape(call, "keys", &views[KEYS], "indices", &views[OUT]);
    if (gives_positions && call_ok(call))
        require_integer(call, "indices", &views[OUT], views[KEYS].extent[axis] - 1);
    require_order(call, value->options[ORDER]);
}

static void submit(struct call *call, const struct operation_value *value, struct view *views) {
    const struct sort_rows_argument how = {value->options[ORDER] == PLD_DESCENDING,
                                           value->class->variant == OF_POSITIONS};
    const int axis = (int)value->options[AXIS];
    const int64_t length = views[KEYS].extent[axis];
    const struct operand operands[] = {
        {view_stored(&views[KEYS]), how.gives_positions ? PLD_READ : PLD_READ_WRITE},
        {views[OUT], PLD_WRITE}};
    const int64_t workspace = 2 * length * (int64_t)(type_size(views[KEYS].type) + sizeof(int32_t));
    call_place(call, sort_work(&views[KEYS], length), workspace, 1 + how.gives_positions, operands);
    struct map_operand rows[] = {{views[OUT], PLD_WRITE, false},
                                 {sparse_expand(call, &views[KEYS]), PLD_READ, false}};
    as_rows(call, axis, 2, rows);
    const struct view keys = as_keys(call, &rows[KEYS].view, operands->access);
    const struct view out =
        how.gives_positions ? as_positions(call, &rows[OUT].view, PLD_WRITE, length) : keys;
    sort_rows(call, &out, &keys, how);
    stand_ins_return(call, NULL);
}

pld_future pld_sort_along(pld_array keys, int axis, pld_order order) {
    static const struct operation_class class = {__func__, check, submit, OF_KEYS};
    return PERFORM(class, .arrays = {[KEYS] = keys}, .options = {order, axis});
}

pld_future pld_argsort_along(pld_array indices, pld_array keys, int axis, pld_order order) {
    static const struct operation_class class = {__func__, check, submit, OF_POSITIONS};
    return PERFORM(class, .arrays = {indices, keys}, .options = {order, axis});
}
