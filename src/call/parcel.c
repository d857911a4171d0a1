#include "call/parcel.h"

#include "array/axes.h"
#include "net/cluster.h"
#include "task/message.h"

#include <string.h>

enum { PARCELS_FROM_BYTES = 256 << 10 };    /* a smaller tile moves as fast as its parcel */
enum { PARCEL_OVERHEAD_BYTES = 512 << 10 }; /* what could move in the time of a parcel's tasks */

static int64_t distinct_bytes(struct view view) {
    view = view_distinct(view);
    return view_bytes(&view);
}

static bool is_all_of(const struct tile *tile, const struct view *view, struct piece piece) {
    return distinct_bytes(view_part(*view, piece)) == tile->planned_bytes;
}

bool parcel_is_better(const struct call *call, const struct view *view, struct piece piece,
                      const struct device *device) {
    const struct tile *tile = piece_tile(view, piece);
    const struct device *keeper = tile->keeper;
    if (distribution_is_copy(view->array->distribution) || call_batch_device(call)) return false;
    if (keeper && (!call->floats || keeper->info.is_gpu == device->info.is_gpu))
        return !(tile->owner ? tile_is_at(tile, device) : keeper == device) &&
               !is_all_of(tile, view, piece);

    /* A tile that is free to move does so once its parcels have cost as much. */
    return !tile_is_at(tile, device) && tile->bytes >= PARCELS_FROM_BYTES &&
           distinct_bytes(*view) <= tile->bytes / 4 && tile->parcel_bytes < tile->bytes;
}

struct view parcel_for(struct call *call, const struct piece_operand *operand,
                       const struct device *device) {
    const struct view shape = view_distinct(view_part(*operand->view, operand->piece));
    return call_temporary(call, shape.type, &shape, device);
}

void parcel_ferry(struct call *call, struct piece_operand there, const struct view *parcel,
                  enum direction direction) {
    if (!call_ok(call)) return;
    const bool back = direction == PASTE;
    memcpy(there.piece.extent, parcel->extent, sizeof there.piece.extent);
    struct view distinct = *there.view;
    for (int axis = 2; axis < distinct.dimensions; axis++)
        distinct.extent[axis] = parcel->extent[axis];
    there.view = &distinct;
    if (!back) there.access = PLD_READ;
    const struct piece_operand here = {parcel, view_whole(parcel),
                                       .access = back ? PLD_READ : PLD_WRITE};
    struct tile *tile = piece_tile(there.view, there.piece);
    tile->parcel_bytes += view_bytes(parcel) + PARCEL_OVERHEAD_BYTES;

    const struct device *beside = call_batch_device(call) ? call_batch_device(call) : tile->owner;
    if (!beside && tile->keeper && device_is_local(tile->keeper)) beside = tile->keeper;
    if (!beside) beside = parcel_tile(parcel)->keeper;
    const struct piece_operand both[] = {back ? there : here, back ? here : there};
    piece_submit_directly(call, beside, &copy_job, 2, both);
}

/* On the host, unless MPI reaches the piece's own GPU. */
static struct view parcel_for_wire(struct call *call, const struct piece_operand *operand) {
    const struct device *keeper = piece_tile(operand->view, operand->piece)->keeper;
    const struct view parcel =
        parcel_for(call, operand, messages_reach(keeper) ? keeper : device_main_host());
    if (call_ok(call)) parcel_tile(&parcel)->wants_pinning = keeper->info.is_gpu;
    return parcel;
}

struct view parcel_to_send(struct call *call, const struct piece_operand *operand) {
    const struct tile *tile = piece_tile(operand->view, operand->piece);
    if (tile_pitch(tile, device_main_host()) == tile->shape.width &&
        is_all_of(tile, operand->view, operand->piece) && view_ascends(operand->view))
        return view_part(*operand->view, operand->piece);
    const struct view parcel = parcel_for_wire(call, operand);
    parcel_ferry(call, *operand, &parcel, CUT);
    return parcel;
}

void parcel_send(struct call *call, const struct piece_operand *operand, int to) {
    const struct view parcel = parcel_to_send(call, operand);
    message_send(call->operation, parcel_tile(&parcel), to);
    if (parcel.array != operand->view->array) call_drop(call, &parcel);
}

struct view parcel_from(struct call *call, const struct view *like, int from) {
    const struct view parcel = call_temporary(call, like->type, like, device_main_host());
    if (call_ok(call)) parcel_tile(&parcel)->wants_pinning = local_gpu_count() > 0;
    message_receive(call->operation, parcel_tile(&parcel), from);
    return parcel;
}

void parcel_receive(struct call *call, const struct piece_operand *operand, int from) {
    const struct view parcel = parcel_for_wire(call, operand);
    message_receive(call->operation, parcel_tile(&parcel), from);
    parcel_ferry(call, *operand, &parcel, PASTE);
    call_drop(call, &parcel);
}

struct view parcel_of_cutout(struct call *call, const struct device *from, const struct device *to,
                             const struct piece_operand *contents, const struct view *plan) {
    const bool sends = device_is_local(from), receives = device_is_local(to);
    if (!sends && !receives) return (struct view){0};
    const struct view parcel = call_temporary_vector(
        call, contents->view->type, contents->piece.extent[ROWS], sends ? from : to);
    if (call_ok(call)) parcel_tile(&parcel)->is_sized_later = true;
    if (call_ok(call) && !(sends && receives))
        parcel_tile(&parcel)->wants_pinning = (sends ? from : to)->info.is_gpu;
    struct piece_operand operands[] = {whole_operand(&parcel, PLD_WRITE), *contents,
                                       whole_operand(plan, PLD_READ)};
    operands->cutout = (struct cutout){contents->cutout.plan, contents->cutout.count_at, -1};
    if (sends) piece_submit_directly(call, from, &copy_job, 3, operands);
    if (!sends) message_receive(call->operation, parcel_tile(&parcel), from->info.rank);
    if (receives) return parcel;
    message_send(call->operation, parcel_tile(&parcel), to->info.rank);
    call_drop(call, &parcel);
    return (struct view){0};
}
