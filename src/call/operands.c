/* Finding a call's operands; see call.h. */
#include "call/call.h"

#include "call/fingerprint.h"
#include "call/graph.h"
#include "codelets/reduce/reducer.h"

/* Unsigned constants and scalars convert, wherever others do. */
static void require_taken(struct call *call, const char *name, const struct view *view) {
    CALL_REQUIRE(call, !view_is_tensor(view) || call->takes & TAKES_TENSORS,
                 "%s %s, but the call takes at most two dimensions; see pld_pick and pld_reshaped",
                 name, view_shape(view).text);
    CALL_REQUIRE(call, !type_is_complex(view->type) || call->takes & TAKES_COMPLEX,
                 "%s is %s, but the call takes no complex numbers; see pld_real_part", name,
                 type_name(view->type));
    CALL_REQUIRE(call,
                 !type_is_unsigned(view->type) || !view->dimensions || call->takes & TAKES_UNSIGNED,
                 "%s is %s, but the call takes no unsigned integers; pld_copy converts", name,
                 type_name(view->type));
}

/* Either layout describes a single row or column. The patterns expect its lines to be within those
 * of its array, so unless it is a piece of one, each element counts as a line. */
static struct view with_short_lines(struct view view) {
    const int slow = line_axis(&view);
    const int64_t width = view.extent[!slow], leading = view_leading(&view);
    if (view.extent[slow] != 1 || width <= 1 ||
        (view.stride[!slow] == 1 && view.stride[slow] == leading &&
         view.offset % leading + width <= leading))
        return view;
    view.layout = slow == ROWS ? PLD_COLUMN_MAJOR : PLD_ROW_MAJOR;
    view.stride[slow] = 1;
    return view;
}

struct view call_peek(struct call *call, const char *name, pld_array array) {
    struct view view = view_of(array);
    view.array = view.generation ? table_find(view.slot, view.generation) : NULL;
    CALL_REQUIRE(call, !view.is_local || call->takes_local || call->is_alone,
                 "%s comes from pld_local, which is only for pld_write_local and pld_read_local",
                 name);
    fingerprint_view(call, &view);
    if (view.array && view.array->kind != PLD_AUTOMATIC) call->floats = false;
    if ((view_is_tensor(&view) || !type_has_kernels(view.type)) &&
        (view.kind == VIEW_CONSTANT || (view.kind == VIEW_DENSE && view.array)))
        require_taken(call, name, &view);
    if (view.array && view.kind != VIEW_FAILED) return view;
    struct cause *cause;
    const char *fault = view_fault(&view, &cause);
    if (cause) call_refuse_as(call, cause);
    cause_drop(cause);
    CALL_REQUIRE(call, !fault, "%s %s", name, fault);
    return view;
}

struct view call_lookup(struct call *call, const char *name, pld_array array) {
    const struct view view = call_peek(call, name, array);
    if (view.array && !call->is_alone) array_merge_copies(view.array);
    return view.array && view.kind == VIEW_DENSE && view.dimensions == 2 ? with_short_lines(view)
                                                                         : view;
}

void call_require_unmarked(struct call *call, const struct view *view) {
    if (!view->array || call->operation->batch) return;
    call_note_use(call, view->array, false);
    if (call->graph)
        graph_note_input(call, view->array);
    else if (view->array->mark)
        call_refuse_as(call, view->array->mark->cause);
}

struct view call_input(struct call *call, const char *name, pld_array array) {
    const struct view view = call_lookup(call, name, array);
    call_require_unmarked(call, &view);
    call_settle(call, &view);
    return view;
}

static struct view written(struct call *call, const char *name, struct view view, bool is_read) {
    if (is_read) call_require_unmarked(call, &view);
    CALL_REQUIRE(call, view.kind != VIEW_SPARSE,
                 "%s is a sparse matrix, of which only pld_values can be written", name);
    CALL_REQUIRE(call, view.kind == VIEW_DENSE, "%s is a constant, and cannot be written", name);
    CALL_REQUIRE(call, !type_is_unsigned(view.type) || call->takes & TAKES_UNSIGNED,
                 "%s is %s, but the call takes no unsigned integers; pld_copy converts", name,
                 type_name(view.type));
    call_note_use(call, view.array, true);
    if (view.array)
        call->outputs[call->output_count++] = (struct call_output){
            view.array, call_ok(call) && !is_read && view_covers_array(&view),
            call_ok(call) && view_size(&view) >= view.array->lines * view.array->width / 4};
    call_settle(call, &view);
    return view;
}

struct view call_output(struct call *call, const char *name, pld_array array) {
    return written(call, name, call_lookup(call, name, array), false);
}

struct view call_update(struct call *call, const char *name, pld_array array) {
    return written(call, name, call_lookup(call, name, array), true);
}

bool defers_merging(const struct view *view, const pld_reducer *op) {
    const struct distribution *distribution = view->array ? view->array->distribution : NULL;
    return distribution && distribution->combine && !view->is_derived && !view_is_tensor(view) &&
           type_has_kernels(view->type) && (!op || reducers_are_equal(op, distribution->combine));
}

struct view call_accumulate(struct call *call, const char *name, pld_array array,
                            const pld_reducer *op) {
    const struct view view = call_peek(call, name, array);
    return written(call, name, defers_merging(&view, op) ? view : call_lookup(call, name, array),
                   true);
}

void call_require_dimensions(struct call *call, const char *name, const struct view *view,
                             int dimensions) {
    static const char *const kinds[] = {"scalar", "vector", "matrix"};
    CALL_REQUIRE(call, view->kind != VIEW_INDEX || !dimensions,
                 "%s must be a %s, but pld_index has no shape of its own", name, kinds[dimensions]);
    CALL_REQUIRE(call, view->dimensions == dimensions, "%s must be a %s, but %s", name,
                 kinds[dimensions], view_shape(view).text);
}
