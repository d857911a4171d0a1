#include "ops/create.h"

#include "call/fingerprint.h"
#include "future/future.h"

#include <inttypes.h>

/* The ranks compare the rows only at the end, since each may give its own. */
void create_check(struct call *call, const struct shape *shape) {
    fingerprint_word(call, shape->type);
    fingerprint_word(call, shape->columns);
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
    const double bytes =
        (double)shape->rows * (double)shape->columns * (double)type_size(shape->type);
    if (bytes > memory)
        operation_refuse(call->operation, PLD_E_MEMORY,
                         "%" PRId64 " x %" PRId64 " elements take %.0f bytes, but all devices "
                         "together have %.0f",
                         shape->rows, shape->columns, bytes, memory);
}

struct view create_dense(struct call *call, const struct shape *shape) {
    create_check_room(call, shape);
    if (!call_ok(call)) return (struct view){0};
    const bool by_rows = shape->layout == PLD_ROW_MAJOR;
    struct array *array =
        array_new(call->operation, shape->type, by_rows ? shape->rows : shape->columns,
                  by_rows ? shape->columns : shape->rows);
    if (!array) return (struct view){0};
    return view_of_array(array, shape->dimensions, shape->rows, shape->columns, shape->layout);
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
    return create(__func__, (struct shape){type, 0, 1, 1, PLD_ROW_MAJOR});
}

pld_array pld_vector(pld_type type, int64_t length) {
    return create(__func__, (struct shape){type, 1, length, 1, PLD_ROW_MAJOR});
}

pld_array pld_matrix(pld_type type, int64_t rows, int64_t columns, pld_layout layout) {
    return create(__func__, (struct shape){type, 2, rows, columns, layout});
}

static pld_array like(const char *name, pld_array model, pld_type type) {
    struct call call = call_begin(name);
    const struct view view = call_peek(&call, "model", model);
    const struct distribution *distribution = view.array ? view.array->distribution : NULL;
    const struct shape shape = {type, view.dimensions, view.extent[ROWS], view.extent[COLUMNS],
                                view.layout};
    const struct view made = create_dense(&call, &shape);
    /* A view with fewer lines is not cut as its array is. One that is free to move has no cut. */
    if (made.array && distribution && distribution->lines == made.array->lines &&
        distribution->shares->device)
        made.array->distribution = distribution_clone(call.operation, distribution);
    return create_end(&call, made);
}

pld_array pld_like(pld_array model) { return like(__func__, model, view_of(model).type); }
pld_array pld_like_as(pld_array model, pld_type type) { return like(__func__, model, type); }
