/* A tile as the submitting side sees it: making it, planning its uses, and releasing it. */
#include "task/tile.h"

#include "task/lease.h"
#include "task/tile_copies.h"
#include "task/tile_interface.h"

#include <stdlib.h>

enum { MOST_READS = 16384 }; /* half a megabyte of notes; see forget_reads */

struct tile *tile_new(struct tile_shape shape, const struct device *home, void *data) {
    struct tile *tile = malloc(sizeof *tile + (size_t)local_count() * sizeof(struct tile_copy));
    if (!tile) return NULL;
    *tile = (struct tile){.shape = shape,
                          .bytes = shape.lines * shape.width,
                          .home = home,
                          .whole = tile,
                          .area = {.to = {shape.lines, shape.width}},
                          .holders = 1,
                          .owner = home,
                          .present = home ? 1U << home->slot : 0,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .version = home != NULL};
    tile->planned_bytes = tile->bytes;
    for (int slot = 0; slot < local_count(); slot++)
        tile->copies[slot] = (struct tile_copy){.version = STALE};
    if (home)
        tile->copies[home->slot] = (struct tile_copy){.data = data, .version = 1, .claims = 1};
    return tile;
}

struct tile *tile_new_cell(struct tile *whole, struct area area, const struct device *home) {
    const struct tile_shape shape = {area_extent(area, AREA_BYTES), area_extent(area, AREA_LINES),
                                     tile_pitch(whole, home)};
    struct tile *cell = tile_new(shape, home, NULL);
    if (!cell) return NULL;
    cell->whole = whole, cell->area = area;
    whole->holders++;
    pthread_mutex_lock(&whole->lock);
    whole->copies[home->slot].cells++;
    pthread_mutex_unlock(&whole->lock);
    return cell;
}

static void end_codelet_run(struct tile *tile) {
    if (tile->lease) lease_close(tile->lease);
    tile->lease = NULL;
    tile->codelet_run = 0;
}

/* Values that StarPU has not seen written count for it only if they lie at the handle's home. */
starpu_data_handle_t tile_handle(struct tile *tile) {
    end_codelet_run(tile);
    if (!tile->handle)
        tile_register(tile, tile->was_used_directly ? device_main_host() : tile->home);
    return tile->handle;
}

static void release_at_once(void *handle) {
    starpu_data_release_on_node(handle, STARPU_ACQUIRE_NO_NODE);
}

#if defined STARPU_USE_FXT && !defined STARPU_FORGETS_READS
enum { KEEPS_READS = true };
#else
enum { KEEPS_READS = false };
#endif

/* A StarPU with FxT that patch-starpu has not mended keeps a note of each task that has read a
 * handle until the next writes it, even when it records nothing. So now and then we feign a write,
 * which moves no data. Later readers then wait for earlier ones, and those might be waiting for
 * something that the caller holds. */
static void forget_reads(struct tile *tile) {
    if (!KEEPS_READS || loans_exist()) return;
    starpu_data_acquire_on_node_cb(tile_handle(tile), STARPU_ACQUIRE_NO_NODE, STARPU_W,
                                   release_at_once, tile->handle);
    tile->reads = 0;
}

void tile_plan_use(struct tile *tile, const struct device *device, struct area area, bool writes) {
    if (!tile_is_at(tile, device)) tile->parcel_bytes = 0;
    if (writes)
        tile->read = (struct area){0}, tile->is_read_at_length = false;
    else if (!area_contains(tile->read, tile->area)) /* a transfer reads all of it */
        tile->read = device == tile->owner ? area_around(tile->read, area) : tile->area;
    if (writes) tile->owner = device, tile->present = 0;
    tile->has_left_home |= tile->owner != tile->home;
    tile->present |= 1U << device->slot;
    tile->is_used = true;
}

void tile_note_task(struct tile *tile, bool writes) {
    if (writes) tile->reads = 0;
    if (!writes && ++tile->reads > MOST_READS) forget_reads(tile);
}

void tile_release(struct tile *tile) {
    if (!tile->handle) {
        tile_destroy(tile);
        return;
    }
    end_codelet_run(tile);
    tile_unregister(tile);
}
