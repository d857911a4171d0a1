#include "patterns/stand_in.h"

struct stand_in {
    struct stand_in *older, *newer;
    struct view original, copy;
    bool is_written;
};

static struct view enlist(struct call *call, const struct view *original, struct view copy,
                          pld_access access) {
    struct stand_in *stand_in = call_scratch(call, 1, sizeof *stand_in);
    if (!stand_in) return copy;
    *stand_in = (struct stand_in){call->stand_ins, NULL, *original, copy, access != PLD_READ};
    call->stand_ins = stand_in;
    if (access != PLD_WRITE) map_copy(call, &copy, original);
    return copy;
}

static void copy_back(struct call *call, const struct stand_in *stand_in) {
    const struct view *to = &stand_in->original, *from = &stand_in->copy;
    if (!type_is_narrow(to->type) || to->type == from->type) {
        map_copy(call, to, from);
        return;
    }
    /* A copy would give the nearest value, and not the low bits. */
    struct map_operand operands[] = {
        {*to, PLD_WRITE, false},
        {*from, PLD_READ, false},
        {constant_as(view_of(pld_int(0)), from->type), PLD_READ, false}};
    view_broadcast(&operands[2].view, to);
    if (call_ok(call)) map_submit(call, add_job, 3, operands);
}

/* One of another type may stand in for one of another shape, and so goes first. Otherwise outputs
 * are written in their order. */
void stand_ins_return(struct call *call, struct stand_in *mark) {
    struct stand_in *oldest = NULL;
    for (; call->stand_ins != mark; call->stand_ins = oldest->older)
        call->stand_ins->newer = oldest, oldest = call->stand_ins;
    for (int keeps_type = 0; keeps_type < 2; keeps_type++)
        for (const struct stand_in *at = oldest; at; at = at->newer) {
            if ((at->original.type == at->copy.type) != keeps_type) continue;
            if (at->is_written) copy_back(call, at);
            call_drop(call, &at->copy);
        }
}

struct view stand_in_at(struct call *call, const struct view *view, pld_access access,
                        const struct device *at) {
    return enlist(call, view, call_temporary(call, view->type, view, at), access);
}

/* Whether writing it in place would come before an earlier output, which is copied back later. */
static bool must_wait(const struct call *call, const struct view *view, pld_access access) {
    for (const struct stand_in *at = call->stand_ins; at && access != PLD_READ; at = at->older)
        if (at->is_written && views_may_overlap(view, &at->original)) return true;
    return false;
}

/* ---- Shapes */

static bool join_in_place(struct view *view, struct joining how) {
    struct view matrix = *view;
    if (!join_for_tiles(&matrix, how.order, how.split)) return false;
    if (how.packs_rows && ((matrix.extent[COLUMNS] > 1 && matrix.stride[COLUMNS] != 1) ||
                           view_is_cut(&matrix, COLUMNS)))
        return false;
    if (how.packs_rows) matrix.layout = PLD_ROW_MAJOR;
    *view = matrix;
    return true;
}

/* What a stand-in has to hold: rows or columns that are all the same are kept once. */
static struct view contents_of(const struct view *view, struct joining how) {
    struct view contents = view_arranged(*view, how.order);
    const struct view distinct = view_distinct(contents);
    const int bounds[] = {0, how.split, view->dimensions};
    for (int side = ROWS; side <= COLUMNS; side++)
        if (extents_between(&distinct, bounds[side], bounds[side + 1]) == 1)
            for (int axis = bounds[side]; axis < bounds[side + 1]; axis++)
                contents.extent[axis] = 1;
    return contents;
}

static struct view join_in_a_copy(struct call *call, const struct map_operand *operand,
                                  struct joining how) {
    const struct view all = view_arranged(operand->view, how.order),
                      contents = contents_of(&operand->view, how);
    const int dimensions = all.dimensions;
    struct view shape = {.layout = PLD_ROW_MAJOR,
                         .dimensions = 2,
                         .extent = {extents_between(&contents, 0, how.split),
                                    extents_between(&contents, how.split, dimensions)}};
    const bool follows = how.split && view_is_distinct(&contents) && may_be_cut_like(&contents) &&
                         contents.array->grid.strips == 1;
    struct view copy = call_temporary(call, all.type, follows ? &contents : &shape, NULL);
    if (!call_ok(call)) return copy;
    view_reshape(&copy, dimensions, contents.extent);
    enlist(call, &contents, copy, operand->access);
    view_join(&copy, how.split);
    shape.extent[ROWS] = extents_between(&all, 0, how.split);
    shape.extent[COLUMNS] = extents_between(&all, how.split, dimensions);
    view_broadcast(&copy, &shape);
    return copy;
}

void as_matrices(struct call *call, struct joining how, int count, struct map_operand *operands) {
    bool is_first[PIECE_MOST_OPERANDS] = {false};
    const pld_access given = operands->access;
    for (int i = 1; i < count && given != PLD_READ; i++) {
        is_first[i] = !operands[i].whole && operands[i].access == PLD_READ &&
                      operands[i].view.type == operands->view.type &&
                      views_coincide(&operands[i].view, &operands->view);
        if (is_first[i]) operands->access = PLD_READ_WRITE;
    }
    for (int i = 0; i < count && call_ok(call); i++) {
        struct view *view = &operands[i].view;
        if (operands[i].whole) continue;
        if (view->kind == VIEW_INDEX && view_is_tensor(view)) {
            const pld_type type = view->type;
            *view = index_in_memory(call, *view);
            if (type != PLD_I64) *view = map_snapshot(call, view, type, NULL);
        }
        if (is_first[i])
            *view = operands->view;
        else if (call_ok(call) &&
                 (must_wait(call, view, operands[i].access) || !join_in_place(view, how)))
            *view = join_in_a_copy(call, &operands[i], how);
    }
    operands->access = given;
}

static int64_t bytes_to_copy(struct joining how, int count, const struct map_operand *operands) {
    int64_t bytes = 0;
    for (int i = 0; i < count; i++) {
        struct view view = operands[i].view;
        if (view.kind == VIEW_INDEX)
            for (int axis = 0; axis < view.dimensions; axis++)
                view.stride[axis] = axis == view.value.i64;
        if (operands[i].whole || join_in_place(&view, how)) continue;
        view = contents_of(&view, how);
        bytes += view_bytes(&view);
    }
    return bytes;
}

void as_elements(struct call *call, const struct order *order, int count,
                 struct map_operand *operands) {
    const struct map_operand *lead = operands;
    while (lead + 1 < operands + count && (lead->whole || !lead->view.array)) lead++;
    bool all_suit = !view_is_tensor(&lead->view);
    for (int i = 0; i < count && all_suit && call_ok(call); i++)
        all_suit = operands[i].whole || view_suits_tiles(&operands[i].view);
    if (all_suit || !call_ok(call)) return;
    struct joining how = {order                         ? *order
                          : view_is_tensor(&lead->view) ? order_in_memory(&lead->view)
                                                        : NATURAL_ORDER,
                          1, false};
    for (struct joining other = how; ++other.split < lead->view.dimensions;)
        if (bytes_to_copy(other, count, operands) < bytes_to_copy(how, count, operands))
            how = other;
    as_matrices(call, how, count, operands);
}

void as_rows(struct call *call, int axis, int count, struct map_operand *operands) {
    const struct view *longest = &operands->view;
    for (int i = 1; i < count; i++)
        if (operands[i].view.extent[axis] > longest->extent[axis]) longest = &operands[i].view;
    const int dimensions = longest->dimensions;
    if (!call_ok(call)) return;
    as_matrices(
        call,
        (struct joining){order_ending_in(order_in_memory(longest), dimensions, PLD_AXIS(axis)),
                         dimensions - 1, false},
        count, operands);
}

bool view_is_plain(const struct view *view) {
    if (view->dimensions < 2 || view->kind != VIEW_DENSE) return true;
    if (view_is_tensor(view)) return false;
    const int slow = line_axis(view);
    const bool has_lines =
        view->extent[ROWS] > 1 && view->extent[COLUMNS] > 1 && view_is_distinct(view);
    return (!has_lines ||
            (view->stride[!slow] == 1 && view->stride[slow] >= view->extent[!slow])) &&
           view_suits_tiles(view);
}

struct view as_plain(struct call *call, const struct view *view, pld_access access) {
    if (!call_ok(call) || (view_is_plain(view) && !must_wait(call, view, access))) return *view;
    const struct view upright = view_upright(*view);
    return view_is_plain(&upright) && !must_wait(call, view, access)
               ? upright
               : stand_in_for(call, view, access);
}

bool view_flatten(struct view *view) {
    if (!view_is_tensor(view)) return view_is_plain(view);
    for (int split = 1; split < view->dimensions; split++) {
        struct view matrix = view_arranged(*view, order_in_layout(view));
        if (!view_join(&matrix, split)) continue;
        if (matrix.extent[ROWS] == 1) matrix = view_upright(matrix);
        if (!view_is_plain(&matrix)) continue;
        *view = matrix;
        return true;
    }
    return false;
}

/* ---- Types */

struct view as_converted(struct call *call, const struct view *view, pld_type type,
                         pld_access access) {
    const struct view distinct = view_distinct(*view);
    struct view copy = enlist(call, &distinct, call_temporary(call, type, &distinct, NULL), access);
    view_broadcast(&copy, view);
    return copy;
}

struct view as_held(struct call *call, const struct view *view, pld_access access) {
    if (!type_is_unsigned(view->type) || !call_ok(call)) return *view;
    if (view->kind == VIEW_INDEX && view->type == PLD_U32 &&
        view->extent[view->value.i64] > INT32_MAX)
        return view_as_signed(map_snapshot(call, view, PLD_U32, NULL));
    return view->array && type_is_narrow(view->type) ? as_converted(call, view, PLD_I32, access)
                                                     : view_as_signed(*view);
}

struct view as_positions(struct call *call, const struct view *view, pld_access access,
                         int64_t largest) {
    const bool is_too_narrow = view->type == PLD_U32 && largest > INT32_MAX && call_ok(call);
    return is_too_narrow ? as_converted(call, view, PLD_I64, access) : as_held(call, view, access);
}
