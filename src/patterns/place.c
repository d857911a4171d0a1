#include "patterns/place.h"

#include "patterns/distribute.h"

/* An operation is split over GPUs by splitting the arrays that it mainly works on. */
static void split_over_gpus(struct call *call, int count, const struct operand *operands) {
    int64_t largest = 0;
    for (int i = 0; i < count; i++) largest = most_of(largest, view_size(&operands[i].view));
    for (int i = 0; i < count && largest && call_ok(call); i++) {
        const struct view *view = &operands[i].view;
        if (view->array && view->kind == VIEW_DENSE && view_size(view) == largest &&
            largest >= view->array->lines * view->array->width / 2)
            distribute_for(call, view->array);
    }
}

/* It is the tiles around a tensor, or around a matrix that does not suit them, that would move. */
static bool has_pieces(const struct view *view) {
    return !view->array || !view_size(view) || (!view_is_tensor(view) && view_suits_tiles(view));
}

static const struct operand *in_pieces(struct call *call, int count,
                                       const struct operand *operands) {
    bool all_have = true;
    for (int i = 0; i < count; i++) all_have = all_have && has_pieces(&operands[i].view);
    struct operand *around = all_have ? NULL : call_scratch(call, count, sizeof *around);
    for (int i = 0; around && i < count; i++) {
        around[i] = operands[i];
        if (!has_pieces(&around[i].view)) around[i].view = view_around(&around[i].view);
    }
    return around ? around : operands;
}

void call_place(struct call *call, struct work work, int64_t workspace, int count,
                const struct operand *operands) {
    call_require_unrecorded(call);
    if (!call_ok(call)) return;
    call->allowance = place_allowance(call->operation);
    if (call->allowance.gpu_count > 1) split_over_gpus(call, count, operands);
    call_choose_device(call, work, workspace, count, in_pieces(call, count, operands));
}

void call_place_copy(struct call *call, const struct view *view, pld_access access) {
    call_place(call, (struct work){.bytes = 2 * (double)view_bytes(view)}, 0, 1,
               &(struct operand){*view, access});
}
