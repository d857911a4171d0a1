/* A call's temporary arrays and host memory; see call.h. */
#include "array/axes.h"
#include "call/call.h"

#include <stdlib.h>

struct scratch {
    struct scratch *next;
    max_align_t bytes[];
};

void *call_scratch(struct call *call, int64_t count, size_t size) {
    struct scratch *scratch = call_allocate(call, 1, sizeof *scratch + (size_t)count * size);
    if (!scratch) return NULL;
    scratch->next = call->scratch;
    call->scratch = scratch;
    return scratch->bytes;
}

static struct array *new_temporary(struct call *call, pld_type type, int64_t lines, int64_t width) {
    struct array *array = call_ok(call) ? array_new(call->operation, type, lines, width) : NULL;
    if (!array) return NULL;
    array->temporary = true, array->in_small_tiles = call->in_small_tiles;
    array->next = call->temporaries;
    if (array->next) array->next->back = &array->next;
    call->temporaries = array;
    return array;
}

static void cut_like(struct call *call, struct array *array, const struct view *model) {
    const struct grid *like = &model->array->grid;
    struct grid *grid = &array->grid;
    const int axis = line_axis(model);
    if (!view_size(model)) return;
    grid->is_dealt = like->is_dealt, grid->has_many_tiles = like->has_many_tiles;
    if (like->strips > 1 && !view_is_tensor(model) && model->stride[!axis] == 1 &&
        view_is_cut(model, !axis)) {
        grid->strip_width = like->strip_width * view_parts(model);
        grid->strip_shift = grid->strip_width - view_next_cut(model, !axis, 0);
        grid->strips = divide_up(array->width + grid->strip_shift, grid->strip_width);
    }
    struct view lines = *model; /* of a tensor, the first element of each */
    if (view_is_tensor(model)) {
        lines.dimensions = 1, lines.extent[COLUMNS] = 1;
        lines.extent[ROWS] = model->extent[axis], lines.stride[ROWS] = model->stride[axis];
    }
    const int down = view_is_tensor(model) ? ROWS : axis;
    for (int64_t line = 0, end; line < array->lines; line = end) {
        end = view_next_cut(&lines, down, line);
        for (int64_t strip = 0; strip < grid->strips && call_ok(call); strip++) {
            struct piece corner = {.extent = {1, 1}};
            corner.first[down] = line;
            corner.first[!down] = most_of(0, strip * grid->strip_width - grid->strip_shift);
            array_add_tile(call->operation, array, piece_tile(&lines, corner)->keeper, end);
        }
    }
}

bool may_be_cut_like(const struct view *model) {
    if (!model->array || model->dimensions < 2 || view_is_in_one_tile(model)) return model->array;
    if (model->array->grid.strips > 1)
        return !view_is_tensor(model) && view_ascends(model) && view_suits_tiles(model);
    return slow_axis(model) == line_axis(model) || !view_is_distinct(model);
}

struct view call_temporary(struct call *call, pld_type type, const struct view *model,
                           const struct device *at) {
    struct array *array =
        new_temporary(call, type, model->extent[line_axis(model)], line_width(model));
    if (!array) return (struct view){.type = (uint8_t)type};
    const struct view view = view_of_shape(array, model);
    array->in_one_tile = at != NULL;
    if (at) array->distribution = distribution_on(call->operation, PLD_AUTOMATIC, array->lines, at);
    if (!at && may_be_cut_like(model))
        cut_like(call, array, model);
    else
        call_settle(call, &view);
    return call_ok(call) ? view : (struct view){.type = (uint8_t)type};
}

struct view call_temporary_vector(struct call *call, pld_type type, int64_t length,
                                  const struct device *at) {
    return call_temporary(call, type, &(struct view){.dimensions = 1, .extent = {length, 1}}, at);
}

struct view call_temporary_spread(struct call *call, pld_type type, const struct view *model,
                                  struct distribution *distribution, bool in_place) {
    struct array *array =
        distribution ? new_temporary(call, type, distribution->lines, line_width(model)) : NULL;
    if (!array) {
        free(distribution);
        return (struct view){.type = (uint8_t)type};
    }
    array->distribution = distribution;
    if (distribution_is_cyclic(distribution)) array->kind = PLD_BLOCK_CYCLIC;
    if (in_place) array->wrapping = model->array->wrapping, array->leading = model->array->leading;
    array_settle(call->operation, array);
    return call_ok(call) ? view_of_shape(array, model) : (struct view){.type = (uint8_t)type};
}

struct view call_temporary_distribution(struct call *call, pld_type type,
                                        struct distribution *distribution) {
    const struct view vector = {.dimensions = 1,
                                .extent = {distribution ? distribution->lines : 0, 1}};
    return call_temporary_spread(call, type, &vector, distribution, false);
}

struct array *call_keep(struct call *call, const struct view *temporary) {
    struct array *array = temporary->array;
    *(array == call->temporaries ? &call->temporaries : array->back) = array->next;
    if (array->next) array->next->back = array->back;
    array->next = NULL;
    return array;
}

void call_drop(struct call *call, const struct view *temporary) {
    if (temporary->array) array_destroy(call_keep(call, temporary), NULL);
}

void call_drop_all(struct call *call) {
    while (call->temporaries) call_drop(call, &(struct view){.array = call->temporaries});
    for (struct scratch *at; (at = call->scratch); free(at)) call->scratch = at->next;
}
