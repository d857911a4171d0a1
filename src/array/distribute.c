/* Redistribution: an array gets new tiles, which copy from the old ones. */
#include "array/distribute.h"

#include "array/map.h"
#include "array/parcel.h"
#include "array/sparse.h"
#include "runtime/cluster.h"

#include <stdlib.h>

/* Where a tile lives: one that is free to move counts as where it was last written. */
static const struct device *home_of(const struct tile *tile) {
    return tile->keeper ? tile->keeper : tile->owner ? tile->owner : device_main_host();
}

struct range owned_range(const struct view *given, const struct device *device) {
    const struct view view =
        given->kind == VIEW_SPARSE ? view_of_vector(given->array->sparsity->starts) : *given;
    const struct spread *spread = view.array->spread;
    const int axis = line_axis(&view);
    for (int i = 0; spread_is_copy(spread) && i < spread->count; i++)
        if (spread->shares[i].device == device) return (struct range){0, view.extent[axis]};

    struct range range = {0, 0};
    for (struct piece piece = {0}; view_next_piece(&view, &piece);) {
        const struct tile *tile = piece_tile(&view, piece);
        if (home_of(tile->keeper ? tile : view.array->tiles[0]) != device) continue;
        if (range.from == range.to) range.from = piece.first[axis];
        range.to = piece.first[axis] + piece.extent[axis];
    }
    return range;
}

/* A tile that keeps its lines and its rank stays, and only moves. Other ranks' copies must go. */
static bool reuse(struct array *array, int64_t index, struct array *old) {
    const int64_t at = array_tile_at(old, array->bounds[index]);
    struct tile *fresh = array->tiles[index], *tile = old->tiles[at];
    if (old->bounds[at] != array->bounds[index] ||
        old->bounds[at + 1] != array->bounds[index + 1] ||
        tile->keeper->info.rank != fresh->keeper->info.rank ||
        (in_cluster() && spread_is_copy(old->spread) && !array->wrapping))
        return false;
    tile->keeper = fresh->keeper;
    array->tiles[index] = tile;
    old->tiles[at] = fresh;
    return true;
}

/* Old and new tiles wrap the same memory, so the new ones only have to wait until it is current. */
static void hand_over(struct call *call, struct array *array, int64_t index, struct array *old) {
    for (int64_t at = array_tile_at(old, array->bounds[index]);
         at < old->tile_count && old->bounds[at] < array->bounds[index + 1]; at++) {
        parcel_publish(call, old, at);
        const struct task_operand both[] = {
            {.tile = old->tiles[at], .access = PLD_READ_WRITE},
            {.tile = array->tiles[index], .access = PLD_READ_WRITE}};
        task_submit(call->operation, &(struct task_request){
                                         .device = both->tile->home, .count = 2, .operands = both});
    }
}

static void move_values(struct call *call, struct array *array, struct array *old) {
    for (int64_t i = 0; i < old->tile_count; i++) old->tiles[i]->keeper = home_of(old->tiles[i]);
    for (int64_t i = 0; i < array->tile_count; i++) {
        const bool is_reused = reuse(array, i, old);
        if (!is_reused && array->wrapping) hand_over(call, array, i, old);
        struct tile *tile = array->tiles[i];
        if (is_reused || array->wrapping) {
            if (!device_is_local(tile->keeper) || !tile->owner) continue;
            if (!tile_is_at(tile, tile->keeper))
                task_bring(call->operation, tile, tile->keeper, PLD_READ);
            if (call_ok(call)) tile->owner = tile->keeper;
            continue;
        }
        const struct view to = view_of_tile(array, i);
        struct view from = to;
        from.array = old;
        map_copy(call, &to, &from);
    }
}

/* With `cuts` NULL, the array is cut by its spread. */
static void retile(struct call *call, struct array *array, struct spread *spread, int64_t count,
                   const struct share *cuts) {
    struct array old = *array;
    array->spread = spread;
    array->tiles = NULL, array->bounds = NULL, array->tile_count = 0;
    const bool is_cut = spread && (cuts ? array_cut(call->operation, array, count, cuts)
                                        : !old.bounds || array_settle(call->operation, array));
    if (!is_cut) {
        *array = old;
        free(spread);
        return;
    }
    move_values(call, array, &old);
    if (spread_is_copy(spread)) parcel_publish_all(call, array);
    array_drop_tiles(&old, NULL);
    free(old.spread);
    if (!call_ok(call)) array->mark = call->operation, array->damaged = true;
}

static void retile_sparse(struct call *call, struct array *array, struct spread *spread) {
    struct sparsity *sparsity = array->sparsity;
    struct bands bands = bands_cut(call->operation, spread, sparsity->row_starts);
    if (!bands.count) {
        free(spread);
        return;
    }
    retile(call, sparsity->starts, spread_clone(call->operation, spread), bands.count, bands.rows);
    retile(call, sparsity->columns, spread_clone(call->operation, spread), bands.count,
           bands.entries);
    retile(call, array, spread, bands.count, bands.entries);
    bands_free(&sparsity->bands);
    sparsity->bands = bands;
    if (!call_ok(call)) array->mark = call->operation, array->damaged = true;
}

void distribute(struct call *call, struct array *array, struct spread *spread) {
    if (!spread) return;
    call->allowance = (struct allowance){.cpus = true, .gpus = true};
    call->floats = false;
    call->device = spread->shares->device;
    call->operation->wrote = true; /* a new tile that is not filled has no older values */
    if (array->sparsity)
        retile_sparse(call, array, spread);
    else
        retile(call, array, spread, 0, NULL);
}

void distribute_for(struct call *call, struct array *array) {
    const struct spread *spread = array->spread;
    const int64_t *row_starts = array->sparsity ? array->sparsity->row_starts : NULL;
    bool is_cut_so = spread->count == call->allowance.gpu_count;
    for (int i = 0; i < spread->count && is_cut_so; i++)
        is_cut_so = place_allows(&call->allowance, spread->shares[i].device);
    if (is_cut_so || spread->lines < 2 || array->kind != PLD_AUTOMATIC || array->mark ||
        (array->sparsity && !row_starts))
        return;

    const bool is_model = call->model == spread;
    struct call inner = call_inner(call->operation->call);
    distribute(&inner, array,
               spread_automatic(inner.operation, &call->allowance, spread->lines, 0, row_starts));
    call_close(&inner);
    if (is_model || !call->model) call->model = array->spread;
    call_require_unmarked(call, &(struct view){.array = array});
}
