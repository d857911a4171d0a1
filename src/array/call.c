#include "array/call.h"

#include "runtime/runtime.h"

struct call call_begin(const char *name) {
    runtime_lock();
    return (struct call){.operation = operation_begin(name)};
}

pld_future call_end(struct call *call) {
    for (int i = 0; i < call->output_count; i++) {
        struct array *array = call->outputs[i].array;
        if (!call_ok(call)) {
            array->mark = call->operation;
            array->damaged = array->damaged || call->has_written;
        } else if (call->outputs[i].is_renewed) {
            array->mark = NULL;
            array->damaged = false;
        }
    }
    while (call->temporaries) call_drop(call, &(struct view){.array = call->temporaries});
    runtime_unlock();
    return operation_release(call->operation);
}

static void refuse_as(struct call *call, struct cause *cause) {
    if (!call_ok(call)) return;
    operation_inherit(call->operation, cause);
    call->operation->refused = true;
}

struct view call_lookup(struct call *call, const char *name, pld_array array) {
    struct view view = view_of(array);
    view.array = view.generation ? table_find(view.slot, view.generation) : NULL;
    if (view.array && view.kind != VIEW_FAILED) return view;
    struct cause *cause;
    const char *fault = view_fault(&view, &cause);
    if (cause) refuse_as(call, cause);
    CALL_REQUIRE(call, !fault, "%s %s", name, fault);
    return view;
}

static void settle(struct call *call, const struct view *view) {
    if (call_ok(call) && view->array) array_settle(call->operation, view->array);
}

struct view call_input(struct call *call, const char *name, pld_array array) {
    const struct view view = call_lookup(call, name, array);
    if (view.array && view.array->mark) refuse_as(call, view.array->mark->cause);
    settle(call, &view);
    return view;
}

static struct view written(struct call *call, const char *name, struct view view, bool is_read) {
    CALL_REQUIRE(call, view.kind != VIEW_SPARSE,
                 "%s is a sparse matrix, of which only pld_values can be written", name);
    CALL_REQUIRE(call, view.kind == VIEW_DENSE, "%s is a constant, and cannot be written", name);
    if (view.array)
        call->outputs[call->output_count++] =
            (struct call_output){view.array, call_ok(call) && !is_read && view_covers_array(&view)};
    settle(call, &view);
    return view;
}

struct view call_output(struct call *call, const char *name, pld_array array) {
    return written(call, name, call_lookup(call, name, array), false);
}

struct view call_update(struct call *call, const char *name, pld_array array) {
    return written(call, name, call_input(call, name, array), true);
}

void call_require_dimensions(struct call *call, const char *name, const struct view *view,
                             int dimensions) {
    static const char *const kinds[] = {"scalar", "vector", "matrix"};
    CALL_REQUIRE(call, view->dimensions == dimensions, "%s must be a %s, but %s", name,
                 kinds[dimensions], view_shape(view).text);
}

struct view call_temporary(struct call *call, pld_type type, const struct view *model,
                           enum tiling tiling) {
    const int64_t rows = model->extent[ROWS], columns = model->extent[COLUMNS];
    const bool by_rows = model->layout != PLD_COLUMN_MAJOR;
    struct array *array = call_ok(call) ? array_new(call->operation, type, by_rows ? rows : columns,
                                                    by_rows ? columns : rows)
                                        : NULL;
    if (!array) return (struct view){.type = (uint8_t)type};
    array->temporary = true;
    array->in_one_tile = tiling == IN_ONE_TILE;
    array->next_temporary = call->temporaries;
    call->temporaries = array;
    array_settle(call->operation, array);
    return view_of_array(array, model->dimensions, rows, columns,
                         by_rows ? PLD_ROW_MAJOR : PLD_COLUMN_MAJOR);
}

struct view call_temporary_vector(struct call *call, pld_type type, int64_t length,
                                  enum tiling tiling) {
    return call_temporary(call, type, &(struct view){.dimensions = 1, .extent = {length, 1}},
                          tiling);
}

void call_drop(struct call *call, const struct view *temporary) {
    struct array **place = &call->temporaries;
    while (*place && *place != temporary->array) place = &(*place)->next_temporary;
    if (!*place) return;
    *place = temporary->array->next_temporary;
    array_destroy(temporary->array, NULL);
}
