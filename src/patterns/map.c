#include "patterns/map.h"

#include "array/kept.h"
#include "call/broadcast.h"
#include "call/placement.h"
#include "call/scalar.h"

#include "codelets/map/elementwise.h"
#include "patterns/boxes.h"
#include "patterns/own_part.h"
#include "patterns/sparse/sparse.h"

static const struct elementwise_argument addition = {ELEMENTWISE_add};
const struct job add_job = {&elementwise_kernel, &addition, sizeof addition, .flops = 1};

/* The output's lines go first, so that each of its tiles is finished before the next. */
void map_cut(struct cutting *cutting, int count, const struct map_operand *operands) {
    cutting_begin(cutting, &operands->view);
    for (int i = 0; i < count; i++)
        if (!operands[i].whole) cutting_add(cutting, &operands[i].view);
}

const struct view *map_guide(int count, const struct map_operand *operands) {
    const struct view *out = &operands[0].view, *guide = out;
    if (!view_size(out) || out->array->grid.tiles[0]->keeper) return out;
    for (int i = count - 1; i > 0; i--) {
        const struct view *view = &operands[i].view;
        if (operands[i].whole || !view->array || !view->array->grid.tiles[0]->keeper) continue;
        const struct view distinct = view_distinct(*view);
        if (view_size(&distinct) == view_size(out) &&
            !distribution_is_copy(view->array->distribution) && !view->array->temporary)
            guide = view;
    }
    return guide;
}

/* Whether every rank can compute it for itself, and get the same bits. */
static bool is_for_every_rank(const struct call *call, const struct job *job, int count,
                              const struct map_operand *operands) {
    if (job->kernel != &elementwise_kernel || !view_size(&operands->view) ||
        !piece_may_be_everywhere(call, &operands->view) || !elementwise_is_exact(job->argument))
        return false;
    for (int i = 1; i < count; i++) {
        const struct view *view = &operands[i].view;
        const struct tile *tile = piece_tile(view, view_whole(view));
        if (operands[i].access != PLD_READ ||
            (tile && !(tile_is_everywhere(tile) && view_is_in_one_tile(view))))
            return false;
    }
    return true;
}

static void submit_pieces(struct call *call, struct job job, int count,
                          const struct map_operand *operands) {
    const double flops_per_element = job.flops;
    const struct view *guide = map_guide(count, operands);
    struct cutting cutting;
    map_cut(&cutting, count, operands);
    const bool is_everywhere = in_cluster() && is_for_every_rank(call, &job, count, operands);
    if (in_cluster()) {
        share_small_inputs(call, guide, count, operands);
        own_cutting(call, &cutting, count, operands);
    }
    for (struct piece piece = {0}; call_ok(call) && cutting_next(&cutting, &piece);) {
        struct piece_operand parts[PIECE_MOST_OPERANDS];
        for (int i = 0; i < count; i++) parts[i] = map_part(&operands[i], piece);
        job.flops = flops_per_element * (double)(piece.extent[ROWS] * piece.extent[COLUMNS]);
        if (is_everywhere)
            piece_submit_everywhere(call, &job, count, parts);
        else
            piece_submit(call, call_device_for(call, guide, piece), &job, count, parts);
    }
}

struct view index_in_memory(struct call *call, struct view index) {
    const int axis = (int)index.value.i64;
    struct view values = call_temporary_vector(call, PLD_I64, index.extent[axis], NULL);
    if (!call_ok(call)) return values;
    struct map_operand operands[] = {{values, PLD_WRITE, false},
                                     {view_of(pld_index(ROWS)), PLD_READ, false}};
    view_broadcast(&operands[1].view, &values);
    submit_pieces(call, copy_job, 2, operands);
    values.dimensions = index.dimensions;
    for (int i = 0; i < view_axes(&index); i++)
        values.extent[i] = index.extent[i], values.stride[i] = i == axis;
    return values;
}

bool join_for_tiles(struct view *view, struct order order, int split) {
    struct view matrix = view_arranged(*view, order);
    if (!view_join(&matrix, split) || !view_suits_tiles(&matrix)) return false;
    *view = view_upright(matrix);
    return true;
}

/* Whether submit_pieces can take them, perhaps after this has made matrices of them. */
static bool make_matrices(struct view *to, struct view *from) {
    if (!view_is_tensor(to)) return view_suits_tiles(to) && view_suits_tiles(from);
    const struct order order = order_in_memory(to);
    for (int split = 1; split < to->dimensions; split++) {
        struct view joined[] = {*to, *from};
        if (!join_for_tiles(&joined[0], order, split) || !join_for_tiles(&joined[1], order, split))
            continue;
        *to = joined[0], *from = joined[1];
        return true;
    }
    return false;
}

/* Between any views of one shape that do not overlap. */
static void copy_apart(struct call *call, const struct job *job, struct view to, struct view from) {
    if (!call_ok(call) || !view_size(&to)) return;
    if (from.kind == VIEW_INDEX &&
        (view_is_tensor(&to) || !view_suits_tiles(&to) || !type_has_kernels(to.type)))
        from = index_in_memory(call, from);
    if (!call_ok(call)) return;
    if (to.type == from.type && !type_is_narrow(to.type))
        to = view_as_signed(to), from = view_as_signed(from);
    if (make_matrices(&to, &from))
        submit_pieces(call, *job, 2,
                      (struct map_operand[]){{to, PLD_WRITE, false}, {from, PLD_READ, false}});
    else
        boxes_copy(call, job, &to, &from);
}

/* The copy is cut like the view only if it `follows` that. */
static struct view snapshot_of(struct call *call, const struct view *view, pld_type type,
                               const struct device *at, bool follows) {
    const struct view distinct = view->array ? view_distinct(*view) : *view;
    struct view model = distinct;
    if (!follows) model.array = NULL;
    struct view snapshot = call_temporary(call, type, &model, at);
    if (!call_ok(call)) return snapshot;
    copy_apart(call, &copy_job, snapshot, distinct);
    view_broadcast(&snapshot, view);
    return snapshot;
}

struct view map_snapshot(struct call *call, const struct view *view, pld_type type,
                         const struct device *at) {
    return snapshot_of(call, view, type, at, true);
}

struct view map_for_all_ranks(struct call *call, const struct view *view) {
    if (!view->array || !view_size(view) || !call_ok(call) || broadcast_if_small(call, view))
        return *view;
    const struct view packed =
        map_snapshot(call, view, view->type, piece_tile(view, view_whole(view))->keeper);
    if (call_ok(call)) broadcast_tile(call, packed.array, 0);
    return packed;
}

struct view map_in_bands(struct call *call, const struct view *view) {
    return snapshot_of(call, view, view->type, NULL, false);
}

static bool overlaps_any(const struct view *view, int count, const struct map_operand *outputs) {
    for (int i = 0; i < count; i++)
        if (views_may_overlap(view, &outputs[i].view)) return true;
    return false;
}

/* An input may be the very elements of one output. */
static void protect_input(struct call *call, struct map_operand *input, int count,
                          struct map_operand *outputs) {
    if (!overlaps_any(&input->view, count, outputs)) return;
    for (int i = 0; i < count && !input->whole; i++)
        if (views_coincide(&input->view, &outputs[i].view)) {
            outputs[i].access = PLD_READ_WRITE;
            return;
        }
    input->view =
        map_snapshot(call, &input->view, input->view.type, input->whole ? call->device : NULL);
}

void map_submit(struct call *call, struct job job, int count, const struct map_operand *operands) {
    struct map_operand safe[PIECE_MOST_OPERANDS];
    safe[0] = operands[0];
    int outputs = 1;
    for (; outputs < count && operands[outputs].access != PLD_READ && call_ok(call); outputs++) {
        const struct view *view = &operands[outputs].view;
        safe[outputs] = operands[outputs];
        if (!overlaps_any(view, outputs, operands)) continue;
        safe[outputs].view = safe[outputs].access == PLD_WRITE
                                 ? call_temporary(call, view->type, view, NULL)
                                 : map_snapshot(call, view, view->type, NULL);
    }
    for (int i = outputs; i < count && call_ok(call); i++) {
        safe[i] = operands[i];
        protect_input(call, &safe[i], outputs, safe);
    }
    if (call_ok(call)) submit_pieces(call, job, count, safe);
    for (int i = 1; i < outputs && call_ok(call); i++) {
        if (safe[i].view.array == operands[i].view.array) continue;
        const struct map_operand copy[] = {{operands[i].view, PLD_WRITE, false},
                                           {safe[i].view, PLD_READ, false}};
        submit_pieces(call, copy_job, 2, copy);
    }
}

void map_copy_by(struct call *call, const struct job *job, const struct view *to,
                 const struct view *from) {
    if (!call_ok(call)) return;
    struct map_operand operands[] = {{*to, PLD_WRITE, false}, {*from, PLD_READ, false}};
    if (!views_may_overlap(to, from))
        copy_apart(call, job, *to, *from);
    else if (make_matrices(&operands[0].view, &operands[1].view))
        map_submit(call, *job, 2, operands);
    else
        copy_apart(call, job, *to, map_snapshot(call, from, from->type, NULL));
}

void map_copy(struct call *call, const struct view *to, const struct view *from) {
    map_copy_by(call, &copy_job, to, from);
}

void map_paste(struct call *call, const struct view *to, int64_t first, const struct view *from) {
    for (int64_t at = 0, end; at < view_size(from) && call_ok(call); at = end) {
        end = least_of(view_size(from), view_next_cut(to, ROWS, first + at) - first);
        const struct piece_operand operands[] = {
            {to, {{first + at, 0}, {end - at, 1}}, .access = PLD_WRITE},
            {from, {{at, 0}, {end - at, 1}}, .access = PLD_READ}};
        piece_submit(call, call_device_for(call, to, operands->piece), &copy_job, 2, operands);
    }
}

struct view map_gather(struct call *call, const struct view *view) {
    if (!view_size(view) || (view->array && view_is_in_one_tile(view))) return *view;
    return map_snapshot(call, view, view->type, call->device);
}

void map_check_input(struct call *call, const char *name, struct view input, const char *shape_name,
                     const struct view *shape, bool converts) {
    CALL_REQUIRE(call, input.kind != VIEW_INDEX || input.value.i64 < shape->dimensions,
                 "%s is pld_index(%d), but %s %s", name, (int)input.value.i64, shape_name,
                 view_shape(shape).text);
    CALL_REQUIRE(call, input.type == shape->type || !input.dimensions || converts,
                 "%s is %s, out is %s; pld_copy converts", name, type_name(input.type),
                 type_name(shape->type));
    CALL_REQUIRE(call, view_broadcast(&input, shape), "%s %s, %s %s", name, view_shape(&input).text,
                 shape_name, view_shape(shape).text);
    if (!converts || type_is_complex(input.type)) scalar_check(call, name, input, shape->type);
}

struct view map_prepare_input(struct call *call, struct view input, const struct view *shape,
                              bool converts) {
    input = sparse_expand(call, &input);
    if (!input.array) {
        if (input.kind == VIEW_CONSTANT) input = constant_as(input, shape->type);
        input.type = shape->type;
    }
    if (input.type != shape->type && !converts)
        input = map_snapshot(call, &input, shape->type, NULL);
    view_broadcast(&input, shape);
    return input;
}

struct view scalar_narrow(struct call *call, const char *name, struct view view, pld_type type) {
    if (!call_ok(call) || !view.array || view.dimensions) return view;
    if (type_holds_all(type, view.type))
        return type_has_kernels(view.type) || view.type == type
                   ? view
                   : map_snapshot(call, &view, type, NULL);
    const struct view narrowed = call_temporary(call, type, &view, NULL);
    const struct map_operand operands[NARROW_OPERANDS] = {{narrowed, PLD_WRITE, false},
                                                          {view, PLD_READ, false}};
    const struct narrow_argument argument = {name};
    if (call_ok(call))
        map_submit(call, (struct job){&narrow_kernel, &argument, sizeof argument, 0},
                   NARROW_OPERANDS, operands);
    return narrowed;
}
