#include "patterns/place.h"

#include "net/cluster.h"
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

static bool is_first_of_its_array(const struct operand *operands, int index) {
    for (int i = 0; i < index; i++)
        if (operands[i].view.array == operands[index].view.array) return false;
    return operands[index].view.array != NULL;
}

static bool may_use_a_gpu(const struct call *call) {
    return call->device->info.is_gpu || (call->allowance.gpus && (!call->floats || in_cluster()));
}

/* It goes by the arrays' sizes, since a rank has no time to look at all the others' tiles. */
void call_make_room(struct call *call, int spare_tiles, int count, const struct operand *operands) {
    if (!call_ok(call) || !devices_gpu_count() || !may_use_a_gpu(call) || call_batch_device(call))
        return;
    const int64_t capacity = devices_least_gpu_bytes(), largest_tile = capacity / 4;
    int64_t room = spare_tiles * least_of(view_bytes(&operands->view), largest_tile);
    for (int i = 0; i < count; i++) {
        const struct array *array = operands[i].view.array;
        if (is_first_of_its_array(operands, i))
            room += least_of(array->lines * array->width * (int64_t)type_size(array->type),
                             largest_tile);
    }
    if (room + room / 32 <= capacity) return;
    call->in_small_tiles = true;
    for (int i = 0; i < count && call_ok(call); i++)
        if (operands[i].view.array) distribute_in_small_tiles(call, operands[i].view.array);
}

void call_place(struct call *call, struct work work, int64_t workspace, int count,
                const struct operand *operands) {
    call_require_unrecorded(call);
    if (!call_ok(call)) return;
    call->allowance = place_allowance(call->operation);
    if (call->allowance.gpu_count > 1) split_over_gpus(call, count, operands);
    call_choose_device(call, work, workspace, count, in_pieces(call, count, operands));
    /* Three tiles always fit. A codelet takes the parts that it names, however they are cut. */
    if (count > 3 && !call->has_codelet) call_make_room(call, 0, count, operands);
}

void call_place_copy(struct call *call, const struct view *view, pld_access access) {
    call_place(call, (struct work){.bytes = 2 * (double)view_bytes(view)}, 0, 1,
               &(struct operand){*view, access});
}
