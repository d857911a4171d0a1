#include "ops/arrays/create.h"

#include "array/axes.h"
#include "call/fingerprint.h"
#include "future/future.h"

#include <inttypes.h>

static struct shape shape_like(pld_type type, const struct view *view) {
    const bool is_tensor = view_is_tensor(view);
    return (struct shape){
        type,
        view->dimensions,
        view->extent[ROWS],
        view->extent[COLUMNS],
        view->layout,
        {is_tensor ? view->extent[2] : 0, view->dimensions > 3 ? view->extent[3] : 0}};
}

static struct view view_with(const struct shape *shape) {
    return (struct view){
        .layout = (uint8_t)shape->layout,
        .dimensions = (uint8_t)shape->dimensions,
        .extent = {shape->rows, shape->columns, shape->further[0], shape->further[1]}};
}

struct shape shape_given(struct call *call, pld_type type, int dimensions, const int64_t *extents,
                         pld_layout layout) {
    const struct phrase fault = extents_fault(dimensions, extents);
    CALL_REQUIRE(call, !*fault.text, "%s", fault.text);
    const struct view view = shape_of_extents(*fault.text ? 0 : dimensions, extents, layout);
    struct shape shape = shape_like(type, &view);
    if (layout != PLD_COLUMN_MAJOR) shape.layout = layout; /* which may be none */
    return shape;
}

/* The ranks compare the rows only at the end, since each may give its own. */
void create_check(struct call *call, const struct shape *shape) {
    fingerprint_word(call, shape->type);
    fingerprint_word(call, shape->columns);
    for (int axis = 2; axis < shape->dimensions; axis++)
        fingerprint_word(call, shape->further[axis - 2]);
    CALL_REQUIRE(call, type_is_valid(shape->type), "type is %d, not a pld_type", (int)shape->type);
    CALL_REQUIRE(call, shape->layout == PLD_ROW_MAJOR || shape->layout == PLD_COLUMN_MAJOR,
                 "layout is %d, not a pld_layout", (int)shape->layout);
    CALL_REQUIRE(call, shape->rows >= 0, "%s is %" PRId64 ", and must not be negative",
                 shape->dimensions == 1 ? "length" : "rows", shape->rows);
    CALL_REQUIRE(call, shape->columns >= 0, "columns is %" PRId64 ", and must not be negative",
                 shape->columns);
}

void create_check_room(struct call *call, const struct shape *shape) {
    create_check(call, shape);
    if (!call_ok(call)) return;
    double memory = 0;
    for (int i = 0; i < devices_count(); i++) memory += (double)device_at(i)->capacity;
    const struct view view = view_with(shape);
    const double bytes = (double)shape->rows * (double)shape->columns * (double)view_depth(&view) *
                         (double)type_size(shape->type);
    if (bytes > memory)
        operation_refuse(call->operation, PLD_E_MEMORY,
                         "%" PRId64 " x %" PRId64 " elements take %.0f bytes, but all devices "
                         "together have %.0f",
                         shape->rows, shape->columns * view_depth(&view), bytes, memory);
}

struct view create_dense(struct call *call, const struct shape *shape) {
    create_check_room(call, shape);
    if (!call_ok(call)) return (struct view){0};
    const struct view view = view_with(shape);
    struct array *array =
        array_new(call->operation, shape->type, view.extent[line_axis(&view)], line_width(&view));
    return array ? view_of_shape(array, &view) : (struct view){0};
}

pld_array create_end(struct call *call, struct view view) {
    if (call_ok(call) && view.array &&
        (view.array->generation || table_add(call->operation, view.array))) {
        if (view.array->distribution) view.array->kind = view.array->distribution->kind;
        fingerprint_word(call, view.extent[ROWS]);
        view.slot = view.array->slot;
        view.generation = view.array->generation;
        call_end(call);
        return view_export(view);
    }
    if (view.array) array_destroy(view.array, NULL);
    const pld_future failure = call_end(call);
    future_settle(failure);
    return view_export((struct view){.kind = VIEW_FAILED, .failure = failure});
}

static pld_array create(const char *name, struct shape shape) {
    struct call call = call_begin(name);
    return create_end(&call, create_dense(&call, &shape));
}

pld_array pld_scalar(pld_type type) {
    return create(__func__, (struct shape){type, 0, 1, 1, PLD_ROW_MAJOR, {0}});
}

pld_array pld_vector(pld_type type, int64_t length) {
    return create(__func__, (struct shape){type, 1, length, 1, PLD_ROW_MAJOR, {0}});
}

pld_array pld_matrix(pld_type type, int64_t rows, int64_t columns, pld_layout layout) {
    return create(__func__, (struct shape){type, 2, rows, columns, layout, {0}});
}

pld_array pld_tensor(pld_type type, int dimensions, const int64_t *extents, pld_layout layout) {
    struct call call = call_begin(__func__);
    const struct shape shape = shape_given(&call, type, dimensions, extents, layout);
    return create_end(&call, create_dense(&call, &shape));
}

static pld_array like(const char *name, pld_array model, pld_type type) {
    struct call call = call_begin(name);
    const struct view view = call_peek(&call, "model", model);
    const struct distribution *distribution = view.array ? view.array->distribution : NULL;
    const struct shape shape = shape_like(type, &view);
    const struct view made = create_dense(&call, &shape);
    /* A view with fewer lines is not cut as its array is. One that is free to move has no cut. */
    if (made.array && distribution && distribution->lines == made.array->lines &&
        distribution->shares->device)
        made.array->distribution = distribution_clone(call.operation, distribution);
    return create_end(&call, made);
}

pld_array pld_like(pld_array model) { return like(__func__, model, view_of(model).type); }
pld_array pld_like_as(pld_array model, pld_type type) { return like(__func__, model, type); }
