#include "call/piece.h"

#include "array/kept.h"
#include "call/broadcast.h"
#include "call/parcel.h"
#include "call/piece_task.h"
#include "device/counters.h"
#include "task/message.h"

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
        broadcast_tile(call, array, view_tile_of(operand->view, operand->piece));
    return tile_is_everywhere(tile) ? device->info.rank : rank;
}

/* The parcel stands in for the piece: it keeps its place in the operand, and its broadcasting. */
static void stand_in(struct task_operand *to, struct call *call,
                     const struct piece_operand *operand, struct view parcel) {
    const struct view part = view_part(*operand->view, operand->piece);
    to->tile = NULL;
    if (!call_ok(call) || !view_broadcast(&parcel, &part)) return;
    const struct piece_operand whole = whole_operand(&parcel, operand->access);
    piece_describe(to, call, &whole);
    to->part.first_row = operand->piece.first[ROWS];
    to->part.first_column = operand->piece.first[COLUMNS];
}

static struct crossing crossing_of(const struct piece_operand *operand, int from, int to) {
    return (struct crossing){operand->view, operand->piece, from, to};
}

/* What is only read by the caller would push out what tasks read again. */
static bool is_worth_keeping(const struct job *job, const struct piece_operand *operand,
                             struct crossing crossing) {
    const struct array *array = operand->view->array;
    return operand->access == PLD_READ && (!array->temporary || array->is_read_often) &&
           !job->kernel->is_transfer && kept_has_room(crossing);
}

static void send_away(struct call *call, const struct job *job, const struct piece_operand *operand,
                      int rank) {
    const struct crossing crossing = crossing_of(operand, ranks_own(), rank);
    struct array *none;
    if (operand->access == PLD_READ && kept_find(&none, crossing)) return;
    parcel_send(call, operand, rank);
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
        struct view parcel = view_of_shape(kept, &shape);
        parcel.type = shape.type;
        stand_in(to, call, operand, parcel);
        return;
    }
    route->parcel = parcel_for(call, operand, device);
    if (operand->access != PLD_WRITE)
        message_receive(call->operation, parcel_tile(&route->parcel), route->rank);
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
        piece_describe(to, call, operand);
        to->stays = stays;
        return;
    }
    route->parcel = parcel_for(call, operand, device);
    if (operand->access != PLD_WRITE) parcel_ferry(call, *operand, &route->parcel, CUT);
    stand_in(to, call, operand, route->parcel);
}

static void deliver(struct call *call, const struct piece_operand *operand,
                    const struct route *route, const struct device *device) {
    if (!piece_tile(operand->view, operand->piece)) return;
    piece_note_written(operand);
    const bool is_here = route->rank == ranks_own();
    if (route->parcel.array && is_here)
        parcel_ferry(call, *operand, &route->parcel, PASTE);
    else if (route->parcel.array)
        message_send(call->operation, parcel_tile(&route->parcel), route->rank);
    else if (is_here && !device_is_local(device))
        parcel_receive(call, operand, device->info.rank);
}

void piece_submit(struct call *call, const struct device *device, const struct job *job, int count,
                  const struct piece_operand *operands) {
    struct task_operand parts[PIECE_MOST_OPERANDS];
    struct route routes[PIECE_MOST_OPERANDS];
    call_require_unrecorded(call);
    if (!call_ok(call) || count < 1) return;
    if (in_cluster()) counters_add(COUNT_PIECES, 1);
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
    if (rank == own) piece_launch(call, device, job, operands, count, parts);
    for (int i = 0; i < count; i++) {
        if (operands[i].access != PLD_READ) deliver(call, &operands[i], &routes[i], device);
        if (routes[i].parcel.array) call_drop(call, &routes[i].parcel);
        if ((routes[i].rank == own) != (rank == own)) kept_trim(routes[i].rank, rank);
    }
}
