#include "call/piece.h"

#include "array/kept.h"
#include "call/parcel.h"
#include "codelets/map/elementwise.h"
#include "net/cluster.h"
#include "task/cells.h"
#include "task/message.h"

#include <stdlib.h>
#include <string.h>

static const struct elementwise_argument copy = {ELEMENTWISE_copy};
const struct job copy_job = {&elementwise_kernel, &copy, sizeof copy, 0};

static enum tile_source source_of(const struct view *view) {
    if (view->kind == VIEW_INDEX)
        return view->value.i64 == ROWS ? TILE_ROW_INDEX : TILE_COLUMN_INDEX;
    return view->kind == VIEW_CONSTANT ? TILE_CONSTANT : TILE_MEMORY;
}

/* In place and member by member, since every call of the library comes here. */
static void describe(struct task_operand *to, struct call *call,
                     const struct piece_operand *operand) {
    const struct view *view = operand->view;
    const struct piece *piece = &operand->piece;
    struct tile *tile = to->tile = piece_tile(view, *piece);
    to->access = operand->access, to->cutout = operand->cutout;
    to->renews = to->stays = false;
    pld_tile *part = &to->part;
    part->data = NULL, part->type = view->type;
    part->rows = piece->extent[ROWS], part->columns = piece->extent[COLUMNS];
    part->row_stride = view->stride[ROWS], part->column_stride = view->stride[COLUMNS];
    part->first_row = piece->first[ROWS], part->first_column = piece->first[COLUMNS];
    memset(part->reserved, 0, sizeof part->reserved);
    part->reserved[TILE_SOURCE_WORD] = source_of(view);
    part->reserved[TILE_CONSTANT_WORD] = view->value.i64;
    if (!tile) return;

    const int64_t size = (int64_t)type_size(view->type);
    const bool is_all = part->rows * part->columns * size == tile->planned_bytes &&
                        part->row_stride && part->column_stride;
    if (is_all)
        to->footing = (struct footing){tile->area, {0, 0}, view->array->leading * size, true};
    else
        to->footing = piece_footing(view, *piece);
    if (operand->cutout.plan) to->footing.area = tile->area, to->footing.fills = false;

    /* Of several pieces that together overwrite a tile, the first renews it. */
    if (operand->access == PLD_WRITE &&
        (is_all || view_covers_tile(view, view_tile_of(view, *piece)))) {
        to->renews = tile->overwriter != call->serial;
        tile->overwriter = call->serial;
    }
}

/* `out` is the first operand, as it was given. */
static void submit(struct call *call, const struct device *device, const struct job *job,
                   const struct piece_operand *out, int count,
                   const struct task_operand *operands) {
    const struct array *array = out->view->array;
    task_submit(
        call->operation,
        &(struct task_request){
            job->kernel, job->argument, job->argument_bytes, device, call->allowance.threads,
            job->flops, count, operands, .call = call->name,
            .purpose = job->argument == &copy ? "internal copy" : NULL,
            .is_one_of_many = array && array->grid.has_many_tiles && out->access != PLD_READ,
            .may_be_long = call->has_codelet || call->operation->holdup.slots,
            .choices = call->choices});
    for (int i = 0; i < count && call_ok(call); i++)
        if (operands[i].tile && !operands[i].tile->temporary && operands[i].access != PLD_READ)
            call->has_written = true;
}

/* On every rank: what the others have of the piece is out of date. */
static void note_written(const struct piece_operand *operand) {
    struct tile *tile = piece_tile(operand->view, operand->piece);
    if (!tile) return;
    tile->is_everywhere = false;
    if (tile->kept) kept_drop(tile, piece_footing(operand->view, operand->piece).area);
}

void piece_submit_directly(struct call *call, const struct device *device, const struct job *job,
                           int count, const struct piece_operand *operands) {
    call_require_unrecorded(call);
    for (int i = 0; i < count && call_ok(call); i++)
        if (operands[i].access != PLD_READ) note_written(&operands[i]);
    struct task_operand *parts =
        device_is_local(device) ? call_allocate(call, count, sizeof *parts) : NULL;
    if (!parts) return;
    for (int i = 0; i < count; i++) describe(&parts[i], call, &operands[i]);
    submit(call, device, job, operands, count, parts);
    free(parts);
}

/* ---- Parcels */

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

/* A cell moves as little as a parcel, and then stays. But a GPU copies short runs very slowly. */
static bool cell_will_do(const struct call *call, const struct piece_operand *operand) {
    enum { SHORT_RUN_BYTES = 128 };
    const struct tile *tile = piece_tile(operand->view, operand->piece);
    const struct footing footing = piece_footing(operand->view, operand->piece);
    const struct area area = footing.area;
    const int64_t run = area_extent(area, AREA_BYTES);
    return (tile->cells || (call->has_codelet && !tile->temporary)) && footing.fills &&
           !loans_exist() &&
           (run >= SHORT_RUN_BYTES || run == tile->shape.width ||
            area_extent(area, AREA_LINES) == 1);
}

/* An empty parcel for the piece, at a device of this rank. */
static struct view parcel_for(struct call *call, const struct piece_operand *operand,
                              const struct device *device) {
    const struct view shape = view_distinct(view_part(*operand->view, operand->piece));
    return call_temporary(call, shape.type, &shape, device);
}

static struct tile *tile_of(const struct view *parcel) {
    return piece_tile(parcel, view_whole(parcel));
}

enum direction { CUT, PASTE };

/* Copies the piece into the parcel, or back. The task runs beside the piece's tile. */
static void ferry(struct call *call, struct piece_operand there, const struct view *parcel,
                  enum direction direction) {
    if (!call_ok(call)) return;
    const bool back = direction == PASTE;
    memcpy(there.piece.extent, parcel->extent, sizeof parcel->extent);
    if (!back) there.access = PLD_READ;
    const struct piece_operand here = {parcel, view_whole(parcel),
                                       .access = back ? PLD_READ : PLD_WRITE};
    struct tile *tile = piece_tile(there.view, there.piece);
    tile->parcel_bytes += view_bytes(parcel) + PARCEL_OVERHEAD_BYTES;

    const struct device *beside = call_batch_device(call) ? call_batch_device(call) : tile->owner;
    if (!beside && tile->keeper && device_is_local(tile->keeper)) beside = tile->keeper;
    if (!beside) beside = tile_of(parcel)->keeper;
    const struct piece_operand both[] = {back ? there : here, back ? here : there};
    piece_submit_directly(call, beside, &copy_job, 2, both);
}

/* On the rank that has the piece: sends it to some ranks, or overwrites it with what one sends. */
static void parcel_send(struct call *call, const struct piece_operand *operand, int first_rank,
                        int end_rank) {
    struct tile *tile = piece_tile(operand->view, operand->piece);
    struct view parcel = {0};
    if (tile_pitch(tile, device_main_host()) != tile->shape.width ||
        !is_all_of(tile, operand->view, operand->piece)) {
        parcel = parcel_for(call, operand, device_main_host());
        ferry(call, *operand, &parcel, CUT);
        tile = tile_of(&parcel);
    }
    for (int rank = first_rank; rank < end_rank; rank++)
        if (rank != ranks_own()) message_send(call->operation, tile, rank);
    call_drop(call, &parcel);
}

static void parcel_receive(struct call *call, const struct piece_operand *operand, int from) {
    const struct view parcel = parcel_for(call, operand, device_main_host());
    message_receive(call->operation, tile_of(&parcel), from);
    ferry(call, *operand, &parcel, PASTE);
    call_drop(call, &parcel);
}

struct view parcel_of_cutout(struct call *call, const struct device *from, const struct device *to,
                             const struct piece_operand *contents, const struct view *plan) {
    const bool sends = device_is_local(from), receives = device_is_local(to);
    if (!sends && !receives) return (struct view){0};
    const struct view parcel = call_temporary_vector(
        call, contents->view->type, contents->piece.extent[ROWS], sends ? from : to);
    struct piece_operand operands[] = {whole_operand(&parcel, PLD_WRITE), *contents,
                                       whole_operand(plan, PLD_READ)};
    operands->cutout = (struct cutout){contents->cutout.plan, contents->cutout.count_at, -1};
    if (sends) piece_submit_directly(call, from, &copy_job, 3, operands);
    if (!sends) message_receive(call->operation, tile_of(&parcel), from->info.rank);
    if (receives) return parcel;
    message_send(call->operation, tile_of(&parcel), to->info.rank);
    call_drop(call, &parcel);
    return (struct view){0};
}

void parcel_publish(struct call *call, struct array *array, int64_t index) {
    struct tile *tile = array->grid.tiles[index];
    if (!in_cluster() || tile->is_everywhere || cluster_divergence()) return;
    kept_drop(tile, tile->area);
    const struct view lines = view_of_tile(array, index);
    const struct piece_operand whole = {&lines, view_whole(&lines), .access = PLD_WRITE};
    if (device_is_local(tile->keeper))
        parcel_send(call, &whole, 0, ranks_count());
    else
        parcel_receive(call, &whole, tile->keeper->info.rank);
    tile->is_everywhere = true;
}

void parcel_publish_all(struct call *call, struct array *array) {
    for (int64_t i = 0; i < array->grid.count; i++) {
        parcel_publish(call, array, i);
        for (int j = 0; distribution_is_copy(array->distribution) && j < array->distribution->count;
             j++) {
            const struct device *device = array->distribution->shares[j].device;
            if (!tile_is_at(array->grid.tiles[i], device))
                task_bring(call->operation, array->grid.tiles[i], device, PLD_READ);
        }
    }
}

/* ---- Routing */

/* How an operand reaches its task. */
struct route {
    int rank; /* whose tile is used */
    struct view parcel;
};

static int rank_for(struct call *call, const struct piece_operand *operand,
                    const struct device *device) {
    struct tile *tile = piece_tile(operand->view, operand->piece);
    if (!tile || !tile->keeper) return device->info.rank;
    const int rank = tile->keeper->info.rank;
    if (operand->access != PLD_READ) return rank;
    struct array *array = operand->view->array;
    if (rank != device->info.rank && distribution_is_copy(array->distribution))
        parcel_publish(call, array, view_tile_of(operand->view, operand->piece));
    return tile->is_everywhere ? device->info.rank : rank;
}

/* The parcel stands in for the piece: it keeps its place in the operand, and its broadcasting. */
static void stand_in(struct task_operand *to, struct call *call,
                     const struct piece_operand *operand, struct view parcel) {
    const struct view part = view_part(*operand->view, operand->piece);
    to->tile = NULL;
    if (!call_ok(call) || !view_broadcast(&parcel, &part)) return;
    const struct piece_operand whole = whole_operand(&parcel, operand->access);
    describe(to, call, &whole);
    to->part.first_row = operand->piece.first[ROWS];
    to->part.first_column = operand->piece.first[COLUMNS];
}

static struct crossing crossing_of(const struct piece_operand *operand, int from, int to) {
    return (struct crossing){operand->view, operand->piece, from, to};
}

/* What is only read by the caller would push out what tasks read again. */
static bool is_worth_keeping(const struct job *job, const struct piece_operand *operand,
                             struct crossing crossing) {
    return operand->access == PLD_READ && !operand->view->array->temporary &&
           !job->kernel->is_transfer && kept_has_room(crossing);
}

static void send_away(struct call *call, const struct job *job, const struct piece_operand *operand,
                      int rank) {
    const struct crossing crossing = crossing_of(operand, ranks_own(), rank);
    struct array *none;
    if (operand->access == PLD_READ && kept_find(&none, crossing)) return;
    parcel_send(call, operand, rank, rank + 1);
    if (call_ok(call) && is_worth_keeping(job, operand, crossing))
        kept_add(call->operation, crossing, NULL);
}

static void fetch_from_afar(struct task_operand *to, struct call *call, const struct job *job,
                            const struct piece_operand *operand, struct route *route,
                            const struct device *device) {
    const struct crossing crossing = crossing_of(operand, route->rank, ranks_own());
    struct array *kept;
    if (operand->access == PLD_READ && kept_find(&kept, crossing)) {
        const struct view shape = view_distinct(view_part(*operand->view, operand->piece));
        const pld_layout layout = line_axis(&shape) == ROWS ? PLD_ROW_MAJOR : PLD_COLUMN_MAJOR;
        stand_in(to, call, operand,
                 view_of_array(kept, shape.dimensions, shape.extent[ROWS], shape.extent[COLUMNS],
                               layout));
        return;
    }
    route->parcel = parcel_for(call, operand, device);
    if (operand->access != PLD_WRITE)
        message_receive(call->operation, tile_of(&route->parcel), route->rank);
    stand_in(to, call, operand, route->parcel);
    if (call_ok(call) && is_worth_keeping(job, operand, crossing)) {
        kept_add(call->operation, crossing, call_keep(call, &route->parcel));
        route->parcel.array = NULL;
    }
}

static void fetch(struct task_operand *to, struct call *call, const struct piece_operand *operand,
                  struct route *route, const struct device *device) {
    const struct view *view = operand->view;
    const struct tile *tile = piece_tile(view, operand->piece);
    const bool stays = tile && !call->choices && !(tile->owner && tile_is_at(tile, device)) &&
                       parcel_is_better(call, view, operand->piece, device);
    if (!tile || (!operand->needs_packing && (!stays || cell_will_do(call, operand)))) {
        describe(to, call, operand);
        to->stays = stays;
        return;
    }
    route->parcel = parcel_for(call, operand, device);
    if (operand->access != PLD_WRITE) ferry(call, *operand, &route->parcel, CUT);
    stand_in(to, call, operand, route->parcel);
}

static void deliver(struct call *call, const struct piece_operand *operand,
                    const struct route *route, const struct device *device) {
    if (!piece_tile(operand->view, operand->piece)) return;
    note_written(operand);
    const bool is_here = route->rank == ranks_own();
    if (route->parcel.array && is_here)
        ferry(call, *operand, &route->parcel, PASTE);
    else if (route->parcel.array)
        message_send(call->operation, tile_of(&route->parcel), route->rank);
    else if (is_here && !device_is_local(device))
        parcel_receive(call, operand, device->info.rank);
}

void piece_submit(struct call *call, const struct device *device, const struct job *job, int count,
                  const struct piece_operand *operands) {
    struct task_operand parts[PIECE_MOST_OPERANDS];
    struct route routes[PIECE_MOST_OPERANDS];
    call_require_unrecorded(call);
    if (!call_ok(call) || count < 1) return;
    const int rank = device->info.rank, own = ranks_own();
    for (int i = 0; i < count; i++) {
        routes[i].rank = rank_for(call, &operands[i], device);
        routes[i].parcel.array = NULL;
        if (rank == own && routes[i].rank == own)
            fetch(&parts[i], call, &operands[i], &routes[i], device);
        else if (rank == own)
            fetch_from_afar(&parts[i], call, job, &operands[i], &routes[i], device);
        else if (routes[i].rank == own && operands[i].access != PLD_WRITE)
            send_away(call, job, &operands[i], rank);
    }
    if (rank == own) submit(call, device, job, operands, count, parts);
    for (int i = 0; i < count; i++) {
        if (operands[i].access != PLD_READ) deliver(call, &operands[i], &routes[i], device);
        if (routes[i].parcel.array) call_drop(call, &routes[i].parcel);
        if ((routes[i].rank == own) != (rank == own)) kept_trim(routes[i].rank, rank);
    }
}
