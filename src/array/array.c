#include "array/array.h"

#include "array/wrapping.h"
#include "codelets/common/kernel.h"
#include "net/cluster.h"
#include "task/window.h"

#include <stdlib.h>

/* Pinned memory moves while a GPU computes, if there are several tiles to take turns. Ranks must
 * cut alike, so they do not ask whether it is pinned. */
enum { PIPELINE_TILE_BYTES = 128 << 20 };

struct array *array_new(struct operation *operation, pld_type type, int64_t lines, int64_t width) {
    struct array *array = operation_needs(operation, malloc(sizeof *array));
    if (array)
        *array = (struct array){.type = type, .lines = lines, .width = width, .leading = width};
    return array;
}

/* Three operands of a quarter each fit a GPU. Larger arrays stream through it in smaller tiles,
 * so that it can hold those of the next tasks too. */
int64_t array_tile_limit(int64_t bytes) {
    int64_t limit = devices_tile_bytes();
    for (int i = 0; i < devices_gpu_count(); i++)
        if (bytes > device_at(i)->capacity / 4)
            limit = least_of(limit, device_at(i)->capacity / 16);
    return limit;
}

static struct tile *new_tile(const struct array *array, const struct device *keeper, int64_t first,
                             int64_t lines) {
    const int64_t size = (int64_t)type_size(array->type), width = array->width * size;
    const struct tile_shape packed = {lines * width, 1, lines * width};
    const struct tile_shape spaced = {width, lines, array->leading * size};
    const struct wrapping *wrapping = array->wrapping;
    struct tile *tile =
        tile_new(array->leading == array->width ? packed : spaced, wrapping ? wrapping->home : NULL,
                 wrapping ? wrapping->data + first * spaced.pitch : NULL);
    if (!tile) return NULL;
    tile->temporary = array->temporary;
    tile->keeper = keeper;
    tile->is_everywhere = wrapping || distribution_is_copy(array->distribution);
    return tile;
}

void array_drop_tiles(struct array *array, struct operation *freer) {
    for (int64_t i = 0; i < array->tile_count; i++) tile_free(array->tiles[i], freer);
    free(array->tiles);
    free(array->bounds);
    array->tiles = NULL;
    array->bounds = NULL;
    array->tile_count = 0;
}

/* The lists double when the count is a power of two. */
static bool make_room(struct array *array) {
    const size_t count = (size_t)array->tile_count, room = 2 * count + 2;
    if (count & (count - 1)) return true;
    struct tile **tiles = realloc(array->tiles, room * sizeof(struct tile *));
    if (tiles) array->tiles = tiles;
    int64_t *bounds = realloc(array->bounds, room * sizeof *bounds);
    if (bounds) array->bounds = bounds;
    return tiles && bounds;
}

void array_add_tile(struct operation *operation, struct array *array, const struct device *keeper,
                    int64_t end) {
    const int64_t count = array->tile_count,
                  first = count ? array->bounds[count] / array->leading : 0;
    if (operation->refused || first == end) return;
    struct tile *tile = make_room(array) ? new_tile(array, keeper, first, end - first) : NULL;
    if (!operation_needs(operation, tile)) {
        array_drop_tiles(array, NULL);
        return;
    }
    array->tiles[array->tile_count++] = tile;
    array->bounds[count] = first * array->leading;
    array->bounds[count + 1] = end * array->leading;
    array->cut_count++;
}

void array_settle(struct operation *operation, struct array *array) {
    if (operation->refused || array->tile_count || !array->lines || !array->width) return;
    const struct distribution *distribution = array->distribution;
    const int64_t line_bytes = array->leading * (int64_t)type_size(array->type);
    for (int part = 0; part < distribution_parts(distribution); part++) {
        const int64_t from = distribution->shares[part].first,
                      to = distribution_end(distribution, part);
        int64_t limit = array->in_one_tile ? INT64_MAX : array_tile_limit((to - from) * line_bytes);
        if (array->wrapping && array->wrapping->is_pinned && !in_cluster())
            limit = least_of(limit, PIPELINE_TILE_BYTES);
        const int64_t lines = most_of(1, least_of(to - from, limit / line_bytes));
        for (int64_t first = from; first < to && !operation->refused; first += lines)
            array_add_tile(operation, array, distribution->shares[part].device,
                           least_of(to, first + lines));
    }
}

int64_t array_tile_at(const struct array *array, int64_t offset) {
    int64_t low = 0, high = array->tile_count;
    while (high - low > 1) {
        const int64_t middle = low + (high - low) / 2;
        *(array->bounds[middle] <= offset ? &low : &high) = middle;
    }
    return low;
}
