/* Redistribution: an array gets new tiles, which copy from the old ones. */
#include "patterns/distribute.h"

#include "array/previous_tiles.h"
#include "call/bands.h"
#include "call/failure_group.h"
#include "call/fingerprint.h"
#include "call/holdups.h"
#include "call/parcel.h"
#include "call/placement.h"
#include "patterns/map.h"

#include <stdlib.h>

/* Where a tile lives: one that is free to move counts as where it was last written. */
static const struct device *home_of(const struct tile *tile) {
    return tile->keeper ? tile->keeper : tile->owner ? tile->owner : device_main_host();
}

struct range owned_range(const struct view *given, const struct device *device) {
    const struct view view =
        given->kind == VIEW_SPARSE ? view_of_vector(given->array->sparsity->starts) : *given;
    const struct distribution *distribution = view.array->distribution;
    const int axis = line_axis(&view);
    for (int i = 0; distribution_is_copy(distribution) && i < distribution->count; i++)
        if (distribution->shares[i].device == device) return (struct range){0, view.extent[axis]};

    struct range range = {0, 0};
    for (struct piece piece = {0}; view_next_piece(&view, &piece);) {
        const struct tile *tile = piece_tile(&view, piece);
        if (home_of(tile->keeper ? tile : view.array->tiles[0]) != device) continue;
        if (range.from == range.to) range.from = piece.first[axis];
        range.to = piece.first[axis] + piece.extent[axis];
    }
    return range;
}

static bool keeps_tiles(const struct array *array, const struct array *old) {
    bool keeps = !old->tile_count || array->tile_count == old->tile_count;
    for (int64_t i = 0; i < old->tile_count && keeps; i++)
        keeps =
            array->bounds[i] == old->bounds[i] && tile_may_pass_to(old, i, array->tiles[i]->keeper);
    return keeps;
}

static void move_tiles(struct call *call, struct array *array, struct array *old) {
    for (int64_t i = 0; i < old->tile_count; i++) {
        struct tile *fresh = array->tiles[i], *tile = old->tiles[i];
        tile->keeper = fresh->keeper;
        array->tiles[i] = tile;
        old->tiles[i] = fresh;
        task_bring_to_keeper(call->operation, tile);
    }
}

/* Old and new tiles wrap the same memory, so the new ones only have to wait until it is current. */
static void hand_over(struct call *call, struct array *array, int64_t index, struct array *old) {
    for (int64_t at = array_tile_at(old, array->bounds[index]);
         at < old->tile_count && old->bounds[at] < array->bounds[index + 1]; at++) {
        parcel_publish(call, old, at);
        const struct task_operand both[] = {
            {.tile = old->tiles[at], .access = PLD_READ},
            {.tile = array->tiles[index], .access = PLD_READ_WRITE}};
        task_submit(call->operation, &(struct task_request){
                                         .device = both->tile->home, .count = 2, .operands = both});
    }
    task_bring_to_keeper(call->operation, array->tiles[index]);
}

static void copy_values(struct call *call, struct array *array, struct array *old) {
    for (int64_t i = 0; i < old->tile_count; i++) old->tiles[i]->keeper = home_of(old->tiles[i]);
    for (int64_t i = 0; i < array->tile_count; i++) {
        const struct view to = view_of_tile(array, i);
        struct view from = to;
        from.array = old;
        if (array->wrapping)
            hand_over(call, array, i, old);
        else
            map_copy(call, &to, &from);
    }
}

/* An array that had no tiles is cut at its first use. */
static void cut_anew(struct call *call, struct array *array,
                     const struct previous_tiles *previous) {
    struct sparsity *sparsity = array->sparsity;
    if (sparsity) {
        sparsity->bands = bands_cut(call->operation, array->distribution, sparsity->row_starts);
        sparsity_cut(call->operation, array);
    } else if (previous->parts->tile_count) {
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
        if (distribution_is_copy(distribution)) parcel_publish_all(call, part);
    }
    if (copies)
        keep_until_filled(call, array, group);
    else
        previous_tiles_forget(array);
}

void distribute_for(struct call *call, struct array *array) {
    const struct distribution *distribution = array->distribution;
    const int64_t *row_starts = array->sparsity ? array->sparsity->row_starts : NULL;
    bool is_cut_so = distribution->count == call->allowance.gpu_count;
    for (int i = 0; i < distribution->count && is_cut_so; i++)
        is_cut_so = place_allows(&call->allowance, distribution->shares[i].device);
    if (is_cut_so || distribution->lines < 2 || array->kind != PLD_AUTOMATIC || array->mark ||
        (array->sparsity && !row_starts))
        return;

    const bool is_model = call->model == distribution;
    struct call inner = call_inner(call->operation->call);
    holdups_note_rewrite(&inner, array);
    call->operation->holdup = holdup_join(call->operation->holdup, inner.operation->holdup);
    distribute(&inner, array,
               distribution_automatic(inner.operation, &call->allowance, distribution->lines, 0,
                                      row_starts));
    if (!call_ok(&inner)) call_refuse_as(call, inner.operation->cause);
    call_close(&inner);
    if (is_model || !call->model) call->model = array->distribution;
}
