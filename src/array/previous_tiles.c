#include "array/previous_tiles.h"
#include "array/kept.h"
#include "task/cells.h"

#include <stdlib.h>

static void swap_tiling(struct array *array, struct previous_tiles *previous) {
    kept_drop_all(array);
    for (int i = 0; i < previous->part_count; i++) {
        struct array *part = array_part(array, i), *kept = &previous->parts[i];
        const struct array was = *part;
        part->grid = kept->grid, part->distribution = kept->distribution;
        part->cut_count++;
        *kept = was;
    }
    if (!array->sparsity) return;
    const struct bands bands = array->sparsity->bands;
    array->sparsity->bands = previous->bands;
    previous->bands = bands;
}

static void drop_tiles(struct previous_tiles *previous) {
    for (int i = 0; i < previous->part_count; i++) array_drop_tiles(&previous->parts[i], NULL);
}

static void let_go(struct previous_tiles *previous) {
    if (--previous->holds) return;
    drop_tiles(previous);
    for (int i = 0; i < previous->part_count; i++) free(previous->parts[i].distribution);
    free(previous->bands.rows);
    free(previous);
}

static void drop_from(struct previous_tiles **link) {
    for (struct previous_tiles *previous; (previous = *link); let_go(previous))
        *link = previous->older;
}

void previous_tiles_drop(struct array *array) { drop_from(&array->previous); }

/* There is no way back past one that has succeeded. */
static void prune(struct array *array) {
    struct previous_tiles **link = &array->previous;
    while (*link && !(*link)->has_succeeded) link = &(*link)->older;
    drop_from(link);
}

struct previous_tiles *previous_tiles_take(struct operation *operation, struct array *array) {
    prune(array);
    for (int64_t i = 0; i < array->grid.count; i++) /* since any thread may come to drop them */
        cells_join(operation, array->grid.tiles[i]);
    struct previous_tiles *previous = operation->refused ? NULL : calloc(1, sizeof *previous);
    if (!operation_needs(operation, previous)) return NULL;
    previous->part_count = array_part_count(array);
    for (int i = 0; i < previous->part_count; i++) previous->parts[i].grid.strips = 1;
    previous->future = operation->future;
    previous->holds = 1;
    previous->older = array->previous;
    array->previous = previous;
    swap_tiling(array, previous);
    return previous;
}

void previous_tiles_restore(struct array *array) {
    swap_tiling(array, array->previous);
    previous_tiles_forget(array);
    for (int i = 0; i < array_part_count(array); i++) {
        const struct array *part = array_part(array, i);
        for (int64_t t = 0; t < part->grid.count && !part->distribution->shares->device; t++)
            part->grid.tiles[t]->keeper = NULL; /* free to move again */
    }
    array->kind = array->distribution ? array->distribution->kind : PLD_AUTOMATIC;
}

void previous_tiles_hold(struct previous_tiles *previous) { previous->holds++; }

void previous_tiles_conclude(void *argument, bool has_failed, int64_t versions) {
    struct previous_tiles *previous = argument;
    previous->versions = versions;
    if (!has_failed) drop_tiles(previous);
    previous->has_succeeded = !has_failed;
    let_go(previous);
}

void previous_tiles_forget(struct array *array) {
    struct previous_tiles *previous = array->previous;
    array->previous = previous->older;
    let_go(previous);
}

bool previous_tiles_has_failed(struct array *array) {
    prune(array);
    return array->previous != NULL;
}

bool previous_tiles_is_current(struct array *array) {
    int64_t versions = 0;
    for (int i = 0; i < array->previous->part_count; i++) {
        const struct array *part = array_part(array, i);
        for (int64_t t = 0; t < part->grid.count; t++)
            versions += tile_changes(part->grid.tiles[t]);
    }
    return versions == array->previous->versions;
}
