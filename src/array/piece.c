#include "array/piece.h"

#include "array/placement.h"
#include "codelets/elementwise.h"
#include "runtime/task.h"

#include <string.h>

enum { PARCEL_OVERHEAD_BYTES = 512 << 10 }; /* what could move in the time of a parcel's tasks */

static const struct elementwise_argument copy = {ELEMENTWISE_copy, 1};
const struct job copy_job = {&elementwise_kernel, &copy, sizeof copy, 0};

struct tile *piece_tile(const struct view *view, struct piece piece) {
    if (!view->array || !piece.extent[ROWS] || !piece.extent[COLUMNS]) return NULL;
    return view->array->tiles[view_tile_of(view, piece)];
}

static enum tile_source source_of(const struct view *view) {
    if (view->kind == VIEW_INDEX)
        return view->value.i64 == ROWS ? TILE_ROW_INDEX : TILE_COLUMN_INDEX;
    return view->kind == VIEW_CONSTANT ? TILE_CONSTANT : TILE_MEMORY;
}

static struct task_operand operand_for(struct call *call, const struct piece_operand *operand) {
    const struct view *view = operand->view;
    const struct piece piece = operand->piece;
    struct task_operand result = {.tile = piece_tile(view, piece),
                                  .access = operand->access,
                                  .part = {.type = view->type,
                                           .rows = piece.extent[ROWS],
                                           .columns = piece.extent[COLUMNS],
                                           .row_stride = view->stride[ROWS],
                                           .column_stride = view->stride[COLUMNS],
                                           .first_row = piece.first[ROWS],
                                           .first_column = piece.first[COLUMNS],
                                           .source = source_of(view),
                                           .constant = view->value}};
    if (!result.tile) return result;
    const int64_t index = view_tile_of(view, piece);
    result.offset = (view_part(*view, piece).offset - view->array->bounds[index]) *
                    (int64_t)type_size(view->type);

    /* Of several pieces that together overwrite a tile, the first renews it. */
    const pld_future *future = &call->operation->future;
    if (operand->access == PLD_WRITE && view_covers_tile(view, index)) {
        result.renews = memcmp(&result.tile->overwriter, future, sizeof *future) != 0;
        result.tile->overwriter = *future;
    }
    return result;
}

static void submit(struct call *call, const struct device *device, const struct job *job, int count,
                   const struct task_operand *operands) {
    task_submit(call->operation,
                &(struct task_request){job->kernel, job->argument, job->argument_bytes, device,
                                       call->threads, job->flops, count, operands});
    for (int i = 0; i < count && call_ok(call); i++)
        if (operands[i].tile && !operands[i].tile->temporary && operands[i].access != PLD_READ)
            call->has_written = true;
}

/* Copies a piece into a parcel or back, on the device that has the piece's tile. */
static void ferry(struct call *call, const struct piece_operand *operand, const struct view *parcel,
                  bool back) {
    if (!call_ok(call)) return;
    struct piece_operand there = {operand->view, operand->piece, back ? PLD_WRITE : PLD_READ};
    memcpy(there.piece.extent, parcel->extent, sizeof parcel->extent);
    const struct piece_operand here = {parcel, view_whole(parcel), back ? PLD_READ : PLD_WRITE};
    struct tile *tile = piece_tile(there.view, there.piece);
    tile->parcel_bytes += view_bytes(parcel) + PARCEL_OVERHEAD_BYTES;
    if (operand->access == PLD_READ_WRITE && back) there.access = PLD_READ_WRITE;
    const struct task_operand both[] = {operand_for(call, back ? &there : &here),
                                        operand_for(call, back ? &here : &there)};
    submit(call, tile->owner, &copy_job, 2, both);
}

/* The parcel stands in for the piece: it keeps its place in the operand, and its broadcasting. */
static struct task_operand through_parcel(struct call *call, const struct piece_operand *operand,
                                          struct view *parcel) {
    const struct view part = view_part(*operand->view, operand->piece);
    const struct view distinct = view_distinct(part);
    *parcel = call_temporary(call, part.type, &distinct, IN_ONE_TILE);
    if (operand->access != PLD_WRITE) ferry(call, operand, parcel, false);
    struct view stand_in = *parcel;
    if (!call_ok(call) || !view_broadcast(&stand_in, &part)) return (struct task_operand){0};
    struct task_operand result = operand_for(
        call, &(struct piece_operand){&stand_in, view_whole(&stand_in), operand->access});
    result.part.first_row = operand->piece.first[ROWS];
    result.part.first_column = operand->piece.first[COLUMNS];
    return result;
}

void piece_submit(struct call *call, const struct device *device, const struct job *job, int count,
                  const struct piece_operand *operands) {
    struct task_operand parts[PIECE_MOST_OPERANDS];
    struct view parcels[PIECE_MOST_OPERANDS];
    if (!call_ok(call) || count < 1) return;
    for (int i = 0; i < count; i++) {
        const struct tile *tile = piece_tile(operands[i].view, operands[i].piece);
        parcels[i].array = NULL;
        parts[i] = tile && prefers_parcel(operands[i].view, tile, device)
                       ? through_parcel(call, &operands[i], &parcels[i])
                       : operand_for(call, &operands[i]);
    }
    submit(call, device, job, count, parts);
    for (int i = 0; i < count; i++) {
        if (!parcels[i].array) continue;
        if (operands[i].access != PLD_READ) ferry(call, &operands[i], &parcels[i], true);
        call_drop(call, &parcels[i]);
    }
}
