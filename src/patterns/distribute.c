/* Redistribution: an array gets new tiles, which copy from the old ones. */
#include "patterns/distribute.h"

#include "array/kept.h"
#include "array/previous_tiles.h"
#include "array/wrapping.h"
#include "call/bands.h"
#include "call/broadcast.h"
#include "call/failure_group.h"
#include "call/fingerprint.h"
#include "call/holdups.h"
#include "call/placement.h"
#include "net/cluster.h"
#include "patterns/map.h"

#include <stdlib.h>

/* Where a tile lives: one that is free to move counts as where it was last written. */
static const struct device *home_of(const struct tile *tile) {
    return tile->keeper ? tile->keeper : tile->owner ? tile->owner : device_main_host();
}

struct interval owned_range(const struct view *given, const struct device *device) {
    struct view view =
        given->kind == VIEW_SPARSE ? view_of_vector(given->array->sparsity->starts) : *given;
    view_as_slabs(&view);
    const struct distribution *distribution = view.array->distribution;
    for (int i = 0; distribution_is_copy(distribution) && i < distribution->count; i++)
        if (distribution->shares[i].device == device)
            return (struct interval){0, view.extent[ROWS]};

    struct interval range = {0, 0};
    for (struct piece piece = {0}; view_next_piece(&view, &piece);) {
        const struct tile *tile = piece_tile(&view, piece);
        if (home_of(tile->keeper ? tile : view.array->grid.tiles[0]) != device) continue;
        if (range.from == range.to) range.from = piece.first[ROWS];
        range.to = piece.first[ROWS] + piece.extent[ROWS];
    }
    return range;
}

static bool keeps_tiles(const struct array *array, const struct array *old) {
    bool keeps = !old->grid.count || array->grid.count == old->grid.count;
    for (int64_t i = 0; i < old->grid.count && keeps; i++)
        keeps = area_contains(array_area_of(array, i), array_area_of(old, i)) &&
                tile_may_pass_to(old, i, array->grid.tiles[i]->keeper);
    return keeps;
}

static void move_tiles(struct call *call, struct array *array, struct array *old) {
    for (int64_t i = 0; i < old->grid.count; i++) {
        struct tile *fresh = array->grid.tiles[i], *tile = old->grid.tiles[i];
        tile->keeper = fresh->keeper;
        array->grid.tiles[i] = tile;
        array->grid.is_shared |= tile->is_everywhere;
        old->grid.tiles[i] = fresh;
        task_bring_to_keeper(call->operation, tile);
    }
}

/* Old and new tiles wrap the same memory, so the new ones only have to wait until it is current. */
static void hand_over(struct call *call, struct array *array, int64_t index,
                      const struct view *from) {
    struct array *old = from->array;
    for (struct piece piece = {0}; view_next_piece(from, &piece);) {
        const int64_t at = view_tile_of(from, piece);
        broadcast_tile(call, old, at);
        const struct task_operand both[] = {
            {.tile = old->grid.tiles[at], .access = PLD_READ},
            {.tile = array->grid.tiles[index], .access = PLD_READ_WRITE}};
        task_submit(call->operation, &(struct task_request){
                                         .device = both->tile->home, .count = 2, .operands = both});
    }
    task_bring_to_keeper(call->operation, array->grid.tiles[index]);
}

static void copy_values(struct call *call, struct array *array, struct array *old) {
    for (int64_t i = 0; i < old->grid.count; i++)
        old->grid.tiles[i]->keeper = home_of(old->grid.tiles[i]);
    for (int64_t i = 0; i < array->grid.count; i++) {
        const struct view to = view_of_tile(array, i);
        struct view from = to;
        from.array = old;
        if (array->wrapping)
            hand_over(call, array, i, &from);
        else
            map_copy(call, &to, &from);
    }
    for (int64_t i = 0; i < old->grid.count; i++) {
        struct tile *tile = old->grid.tiles[i];
        kept_drop(tile, tile->area);
    }
}

/* An array that had no tiles is cut at its first use. */
static void cut_anew(struct call *call, struct array *array,
                     const struct previous_tiles *previous) {
    struct sparsity *sparsity = array->sparsity;
    if (sparsity) {
        sparsity->bands = bands_cut(call->operation, array->distribution, sparsity->row_starts);
        sparsity_cut(call->operation, array);
    } else if (previous->parts->grid.count) {
        array_settle(call->operation, array);
    }
}

/* After the tasks that fill the new tiles. */
static void keep_until_filled(struct call *call, struct array *array, struct failure_group *group) {
    struct previous_tiles *previous = array->previous;
    for (int i = 0; i < previous->part_count; i++)
        failure_group_add(call, group, array_part(array, i), MARKS);
    /* New tiles that wrap the same memory must not be written while the old ones are read. */
    if (array->wrapping) failure_group_add(call, group, previous->parts, AWAITS);
    if (group) previous_tiles_hold(previous);
    failure_group_close(call, group, previous_tiles_conclude, previous);
    if (!call_ok(call)) previous_tiles_restore(array);
}

void distribute(struct call *call, struct array *array, struct distribution *distribution) {
    struct previous_tiles *previous =
        distribution ? previous_tiles_take(call->operation, array) : NULL;
    if (!previous) {
        free(distribution);
        return;
    }
    fingerprint_distribution(call, distribution);
    call->allowance = (struct allowance){.cpus = true, .gpus = true};
    call->floats = false;
    call->device = distribution->shares->device;
    array->distribution = distribution;
    cut_anew(call, array, previous);
    if (!call_ok(call)) {
        previous_tiles_restore(array);
        return;
    }

    bool copies = false;
    for (int i = 0; i < previous->part_count; i++)
        copies = copies || !keeps_tiles(array_part(array, i), &previous->parts[i]);
    struct failure_group *group = copies ? failure_group_new(call) : NULL;
    call->operation->wrote = copies; /* a new tile that is not filled has no older values */
    for (int i = 0; i < previous->part_count; i++) {
        struct array *part = array_part(array, i);
        (copies ? copy_values : move_tiles)(call, part, &previous->parts[i]);
        if (distribution_is_copy(distribution)) broadcast_array(call, part);
    }
    if (copies)
        keep_until_filled(call, array, group);
    else
        previous_tiles_forget(array);
}

/* As an operation of its own, for which the call waits. */
static void distribute_first(struct call *call, struct array *array,
                             struct distribution *distribution) {
    if (!distribution) return;
    const bool is_model = call->model == array->distribution;
    struct call inner = call_inner(call->operation->call);
    holdups_note_rewrite(&inner, array);
    call->operation->holdup = holdup_join(call->operation->holdup, inner.operation->holdup);
    distribute(&inner, array, distribution);
    if (!call_ok(&inner)) call_refuse_as(call, inner.operation->cause);
    call_close(&inner);
    if (is_model) call->model = array->distribution;
}

/* With no device, it is as a first use. */
static void distribute_automatically(struct call *call, struct array *array,
                                     const struct device *device) {
    const int64_t lines = array->distribution->lines;
    if (device && call->model == array->distribution) call->model = NULL;
    distribute_first(
        call, array,
        device ? distribution_on(call->operation, PLD_AUTOMATIC, lines, device)
               : distribution_automatic(call->operation, &call->allowance, lines, 0,
                                        array->sparsity ? array->sparsity->row_starts : NULL));
    if (!device && !call->model) call->model = array->distribution;
}

void distribute_in_small_tiles(struct call *call, struct array *array) {
    if (array->in_small_tiles || !array->distribution || array->temporary || array->sparsity ||
        array->mark || distribution_is_cyclic(array->distribution))
        return;
    int64_t largest = 0;
    for (int64_t i = 0; i < array->grid.count; i++)
        largest = most_of(largest, array->grid.tiles[i]->planned_bytes);
    array->in_small_tiles = true;
    if (largest > array_tile_limit(INT64_MAX)) {
        struct distribution *same = distribution_clone(call->operation, array->distribution);
        if (same && !same->shares->device)
            same->shares->device = array->wrapping ? array->wrapping->home : device_main_host();
        distribute_first(call, array, same);
    }
    array->in_small_tiles = call_ok(call);
}

void distribute_for(struct call *call, struct array *array) {
    const struct distribution *distribution = array->distribution;
    if (!distribution) return; /* a temporary array that follows the tiles of another */
    bool is_cut_so = distribution->count == call->allowance.gpu_count;
    for (int i = 0; i < distribution->count && is_cut_so; i++)
        is_cut_so = place_allows(&call->allowance, distribution->shares[i].device);
    if (!is_cut_so && distribution->lines > 1 && array->kind == PLD_AUTOMATIC && !array->mark &&
        (!array->sparsity || array->sparsity->row_starts))
        distribute_automatically(call, array, NULL);
}

/* The rank's first GPU if the call may use it, else its host if it may use that, else NULL. */
static const struct device *device_of_rank(const struct call *call, int rank) {
    for (int i = 0; i < devices_count(); i++)
        if (device_at(i)->info.rank == rank && place_allows(&call->allowance, device_at(i)))
            return device_at(i);
    return NULL;
}

void distribute_for_task(struct call *call, const struct view *out, const struct view *input) {
    struct array *array = out->array;
    const bool is_repeat = array->last_task == array->write_count;
    array->last_task = array->write_count + 1;
    if (array->kind != PLD_AUTOMATIC || array->is_in_place || array->sparsity || array->mark ||
        !view_size(out) || !view_covers_array(out) || call->allowance.only ||
        (array->distribution->count > 1 && !is_repeat))
        return;
    const bool follows = input && view_bytes(input) > 4 * view_bytes(out) &&
                         !distribution_is_copy(input->array->distribution);
    const struct device *device = follows ? call_device_for(call, input, view_whole(input)) : NULL;
    for (int i = 0; i < ranks_count() && !device; i++)
        device = device_of_rank(call, cluster_next_turn());
    array->is_in_place = true;
    if (device && view_bytes(out) <= device->capacity / 4)
        distribute_automatically(call, array, device);
}
