#include "array/array.h"

#include "array/wrapping.h"
#include "base/hash.h"
#include "codelets/common/kernel.h"
#include "net/cluster.h"
#include "task/cells.h"

#include <stdlib.h>

/* Pinned memory moves while a GPU computes, if there are several tiles to take turns. Ranks must
 * cut alike, so they do not ask whether it is pinned. */
enum { PIPELINE_TILE_BYTES = 128 << 20 };

struct array *array_new(struct operation *operation, pld_type type, int64_t lines, int64_t width) {
    struct array *array = operation_needs(operation, malloc(sizeof *array));
    if (array)
        *array = (struct array){
            .type = type, .lines = lines, .width = width, .leading = width, .grid.strips = 1};
    return array;
}

/* Three operands of a quarter each fit a GPU. Larger arrays stream through it in smaller tiles,
 * so that it can hold those of the next tasks too. */
int64_t array_tile_limit(int64_t bytes) {
    const int64_t capacity = devices_least_gpu_bytes();
    return least_of(devices_tile_bytes(), bytes > capacity / 4 ? capacity / 16 : INT64_MAX);
}

struct area array_area_of(const struct array *array, int64_t tile) {
    const struct grid *grid = &array->grid;
    const int64_t size = (int64_t)type_size(array->type);
    if (grid->strips == 1)
        return (struct area){{grid->bounds[tile], 0},
                             {grid->bounds[tile + 1], array->width * size}};
    const int64_t *bounds = &grid->bounds[tile / grid->strips];
    const int64_t first = tile % grid->strips * grid->strip_width - grid->strip_shift;
    return (struct area){{bounds[0], most_of(first, 0) * size},
                         {bounds[1], least_of(first + grid->strip_width, array->width) * size}};
}

static struct tile *new_tile(const struct array *array, const struct device *keeper,
                             struct area area) {
    const struct wrapping *wrapping = array->wrapping;
    const int64_t width = area_extent(area, AREA_BYTES);
    const int64_t pitch = wrapping ? array->leading * (int64_t)type_size(array->type) : width;
    struct tile *tile = tile_new(
        (struct tile_shape){width, area_extent(area, AREA_LINES), pitch},
        wrapping ? wrapping->home : NULL,
        wrapping ? wrapping->data + area.from[AREA_LINES] * pitch + area.from[AREA_BYTES] : NULL);
    if (!tile) return NULL;
    tile->temporary = array->temporary;
    tile->keeper = keeper;
    tile->is_everywhere = wrapping || distribution_is_copy(array->distribution);
    return tile;
}

void array_drop_tiles(struct array *array, struct operation *freer) {
    for (int64_t i = 0; i < array->grid.count; i++) {
        struct tile *tile = array->grid.tiles[i];
        cells_free(tile, freer && (tile->home || tile_counts_here(tile)) ? freer : NULL);
    }
    free(array->grid.tiles);
    free(array->grid.bounds);
    array->grid = (struct grid){.strips = 1};
}

void array_destroy_bare(struct array *array, struct operation *freer) {
    if (!array) return;
    array_drop_tiles(array, freer);
    operation_mark(&array->mark, NULL);
    free(array->distribution);
    free(array);
}

/* The lists double when the count is a power of two. */
static bool make_room(struct grid *grid) {
    const size_t count = (size_t)grid->count, room = 2 * count + 2;
    if (count & (count - 1)) return true;
    struct tile **tiles = realloc(grid->tiles, room * sizeof(struct tile *));
    if (tiles) grid->tiles = tiles;
    int64_t *bounds = realloc(grid->bounds, room * sizeof *bounds);
    if (bounds) grid->bounds = bounds;
    return tiles && bounds;
}

static void add_to_hashes(struct grid *grid, const struct device *keeper, int64_t first,
                          int64_t end) {
    const int64_t of_tile[] = {keeper->index, end}, of_rank[] = {keeper->info.rank, first, 1};
    grid->hash = hash_words(grid->hash, of_tile, sizeof of_tile);
    if (!grid->count || !tile_is_on_rank_of(grid->tiles[grid->count - 1], keeper))
        grid->rank_hash = hash_words(grid->rank_hash, of_rank, sizeof of_rank);
}

void array_add_tile(struct operation *operation, struct array *array, const struct device *keeper,
                    int64_t end) {
    struct grid *grid = &array->grid;
    const int64_t band = grid->count / grid->strips, first = band ? grid->bounds[band] : 0;
    if (operation->refused || first == end) return;
    struct tile *tile = NULL;
    if (make_room(grid)) {
        grid->bounds[band] = first, grid->bounds[band + 1] = end;
        tile = new_tile(array, keeper, array_area_of(array, grid->count));
    }
    if (!operation_needs(operation, tile)) {
        array_drop_tiles(array, NULL);
        return;
    }
    if (in_cluster()) add_to_hashes(grid, keeper, first, end);
    grid->is_shared |= tile->is_everywhere;
    grid->tiles[grid->count++] = tile;
    array->cut_count++;
}

static void deal_tiles(struct operation *operation, struct array *array) {
    const struct distribution *distribution = array->distribution;
    const int64_t lines = distribution->tile[AREA_LINES], width = distribution->tile[AREA_BYTES];
    const int64_t bands = divide_up(array->lines, lines), strips = divide_up(array->width, width);
    int64_t cores = 0;
    for (int i = 0; i < distribution->count; i++)
        if (!distribution->shares[i].device->info.is_gpu)
            cores += distribution->shares[i].device->info.cores;
    array->grid = (struct grid){.strips = strips,
                                .strip_width = width,
                                .is_dealt = true,
                                .has_many_tiles = bands * strips >= 2 * cores};
    for (int64_t band = 0; band < bands; band++)
        for (int64_t strip = 0; strip < strips && !operation->refused; strip++)
            array_add_tile(operation, array, distribution_owner(distribution, band, strip),
                           least_of(array->lines, (band + 1) * lines));
}

void array_settle(struct operation *operation, struct array *array) {
    if (operation->refused || array->grid.count || !array->lines || !array->width) return;
    const struct distribution *distribution = array->distribution;
    if (distribution_is_cyclic(distribution)) {
        deal_tiles(operation, array);
        return;
    }
    const int64_t line_bytes = array->leading * (int64_t)type_size(array->type);
    for (int part = 0; part < distribution_parts(distribution); part++) {
        const int64_t from = distribution->shares[part].first,
                      to = distribution_end(distribution, part);
        const int64_t bytes = array->in_small_tiles ? INT64_MAX : (to - from) * line_bytes;
        int64_t limit = array->in_one_tile ? INT64_MAX : array_tile_limit(bytes);
        if (array->wrapping && array->wrapping->is_pinned && !in_cluster())
            limit = least_of(limit, PIPELINE_TILE_BYTES);
        const int64_t lines = most_of(1, least_of(to - from, limit / line_bytes));
        for (int64_t first = from; first < to && !operation->refused; first += lines)
            array_add_tile(operation, array, distribution->shares[part].device,
                           least_of(to, first + lines));
    }
}

int64_t array_band_at(const struct array *array, int64_t line) {
    const struct grid *grid = &array->grid;
    int64_t low = 0, high = grid->strips == 1 ? grid->count : grid->count / grid->strips;
    while (high - low > 1) {
        const int64_t middle = low + (high - low) / 2;
        *(grid->bounds[middle] <= line ? &low : &high) = middle;
    }
    return low;
}

int64_t array_tile_at(const struct array *array, int64_t offset) {
    const struct grid *grid = &array->grid;
    if (grid->count <= 1) return 0;
    const int64_t band = array_band_at(array, offset / array->leading);
    if (grid->strips == 1) return band;
    return band * grid->strips + (offset % array->leading + grid->strip_shift) / grid->strip_width;
}
