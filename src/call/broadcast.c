#include "call/broadcast.h"

#include "array/kept.h"
#include "call/parcel.h"
#include "task/message.h"

/* Ranks are counted from the root here. */
struct broadcast {
    struct view lines; /* of the tile */
    int root, own, count;
};

static int rank_at(const struct broadcast *job, int place) {
    return (job->root + place) % job->count;
}

static struct view take(struct call *call, const struct broadcast *job,
                        const struct piece_operand *part, int from) {
    if (!job->own) return parcel_to_send(call, part);
    const struct view shape = view_part(job->lines, part->piece);
    return parcel_from(call, &shape, rank_at(job, from));
}

static void finish(struct call *call, const struct broadcast *job, const struct piece_operand *part,
                   const struct view *parcel) {
    if (job->own) parcel_ferry(call, *part, parcel, PASTE);
    if (parcel->array != job->lines.array) call_drop(call, parcel);
}

/* A rank hears from the one whose number lacks its lowest bit. */
static void send_down_a_tree(struct call *call, const struct broadcast *job) {
    const struct piece_operand whole = whole_operand(&job->lines, PLD_WRITE);
    int reach = 1;
    while (reach < job->count && !(job->own & reach)) reach *= 2;
    const struct view parcel = take(call, job, &whole, job->own - reach);
    while (reach /= 2)
        if (job->own + reach < job->count)
            message_send(call->operation, parcel_tile(&parcel), rank_at(job, job->own + reach));
    finish(call, job, &whole, &parcel);
}

static struct piece_operand slice_for(const struct broadcast *job, int place) {
    struct piece_operand slice = whole_operand(&job->lines, PLD_WRITE);
    const int axis = job->lines.extent[ROWS] >= job->count ? ROWS : COLUMNS;
    const int64_t extent = job->lines.extent[axis], slices = job->count - 1;
    slice.piece =
        piece_between(slice.piece, axis, extent * (place - 1) / slices, extent * place / slices);
    return slice;
}

/* Each other rank is sent a slice, which it passes to the rest. So none sends more than the tile.
 */
static void send_in_slices(struct call *call, const struct broadcast *job) {
    const int others = job->count - 1;
    for (int step = 0; step < others && call_ok(call); step++) {
        const int place = job->own ? 1 + (job->own - 1 + others - step) % others : 1 + step;
        const struct piece_operand slice = slice_for(job, place);
        const struct view parcel = take(call, job, &slice, step ? place : 0);
        if (!job->own) message_send(call->operation, parcel_tile(&parcel), rank_at(job, place));
        for (int ahead = 1; place == job->own && ahead < others; ahead++)
            message_send(call->operation, parcel_tile(&parcel),
                         rank_at(job, 1 + (place - 1 + ahead) % others));
        finish(call, job, &slice, &parcel);
    }
}

/* The trees of an array that is spread have different roots, and so share the work evenly. */
static void send_to_all(struct call *call, struct array *array, int64_t index) {
    struct tile *tile = array->grid.tiles[index];
    const int count = ranks_count(), root = tile->keeper->info.rank;
    const struct broadcast job = {view_of_tile(array, index), root,
                                  (ranks_own() + count - root) % count, count};
    const struct view all = view_of_lines(array);
    kept_drop(tile, tile->area);
    const bool is_sliced = tile->planned_bytes > BROADCAST_SMALL_BYTES && count > 2 &&
                           most_of(job.lines.extent[ROWS], job.lines.extent[COLUMNS]) >= count &&
                           !view_spans_ranks(&all);
    (is_sliced ? send_in_slices : send_down_a_tree)(call, &job);
}

void broadcast_tile(struct call *call, struct array *array, int64_t index) {
    struct tile *tile = array->grid.tiles[index];
    if (!in_cluster() || tile->is_everywhere || cluster_divergence()) return;
    send_to_all(call, array, index);
    tile->is_everywhere = array->grid.is_shared = true;
}

void broadcast_array(struct call *call, struct array *array) {
    for (int64_t i = 0; i < array->grid.count; i++) {
        broadcast_tile(call, array, i);
        for (int j = 0; distribution_is_copy(array->distribution) && j < array->distribution->count;
             j++) {
            const struct device *device = array->distribution->shares[j].device;
            if (!tile_is_at(array->grid.tiles[i], device))
                task_bring(call->operation, array->grid.tiles[i], device, PLD_READ);
        }
    }
}

bool broadcast_if_small(struct call *call, const struct view *view) {
    if (!in_cluster() || !call_ok(call) || view->kind != VIEW_DENSE) return false;
    struct tile *tile = piece_tile(view, view_whole(view));
    if (!tile || !view_is_in_one_tile(view)) return false;
    if (tile_is_everywhere(tile)) return true;
    const struct view distinct = view_distinct(*view);
    if (tile->home ||
        tile->planned_bytes > least_of(view_bytes(&distinct), BROADCAST_SMALL_BYTES) ||
        distribution_is_copy(view->array->distribution))
        return false;
    send_to_all(call, view->array, view_tile_of(view, view_whole(view)));
    kept_add_everywhere(view->array, tile);
    return true;
}
