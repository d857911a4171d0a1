#include "task/tile.h"

#include "base/ordering.h"
#include "device/gpu.h"
#include "device/pool.h"
#include "device/transfer.h"
#include "future/throttle.h"
#include "task/lease.h"
#include "trace/record/trace.h"

#include <errno.h>
#include <inttypes.h>
#include <omp.h>
#include <stdlib.h>

enum { STALE = -1, MOST_READS = 16384 /* half a megabyte of notes; see forget_reads */ };

/* What StarPU keeps for each memory node. */
struct interface {
    struct tile *tile;
};

static pthread_mutex_t freeing_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t all_freed = PTHREAD_COND_INITIALIZER;
static int64_t freeing;
static pthread_mutex_t owing_lock = PTHREAD_MUTEX_INITIALIZER; /* taken before a tile's */

static struct tile *tile_in(const void *interface) {
    return ((const struct interface *)interface)->tile;
}

static struct tile *tile_of(starpu_data_handle_t handle) {
    return tile_in(starpu_data_get_interface_on_node(handle, STARPU_MAIN_RAM));
}

/* ---- Copies. All of these run inside the tile's lock. */

static bool is_current(const struct tile *tile, int slot) {
    return tile->copies[slot].data && tile->copies[slot].version == tile->version;
}

static const struct device *current_elsewhere(const struct tile *tile, int slot) {
    for (int other = 0; other < local_count(); other++)
        if (other != slot && is_current(tile, other)) return local_device(other);
    return NULL;
}

static bool give_memory(struct tile *tile, const struct device *device) {
    struct tile_copy *copy = &tile->copies[device->slot];
    if (!copy->data) copy->block = pool_take(device, most_of(tile->bytes, 1));
    if (copy->block) copy->data = copy->block->data;
    if (copy->block && tile->wants_pinning && !device->info.is_gpu) pool_pin(device, copy->block);
    return copy->data != NULL;
}

static void drop(struct tile *tile, int slot) {
    struct tile_copy *copy = &tile->copies[slot];
    if (!copy->block) return;
    pool_give(local_device(slot), copy->block);
    *copy = (struct tile_copy){.version = STALE};
}

static void drop_unclaimed(struct tile *tile) {
    for (int slot = 0; slot < local_count(); slot++)
        if (!tile->copies[slot].claims && !tile->copies[slot].cells &&
            (!tile->version || !is_current(tile, slot) || current_elsewhere(tile, slot)))
            drop(tile, slot);
}

static struct transfer between(const struct tile *tile, const struct device *to,
                               const struct device *from) {
    const bool is_packed = !tile->home; /* and it may have been resized */
    return (struct transfer){.to = tile->copies[to->slot].data,
                             .from = tile->copies[from->slot].data,
                             .to_device = to,
                             .from_device = from,
                             .width = is_packed ? tile->bytes : tile->shape.width,
                             .lines = is_packed ? 1 : tile->shape.lines,
                             .to_pitch = is_packed ? tile->bytes : tile_pitch(tile, to),
                             .from_pitch = is_packed ? tile->bytes : tile_pitch(tile, from)};
}

static const char *run_to_end(struct transfer transfer, void *stream) {
    const char *why = transfer_run(transfer, stream);
    const bool on_gpu = transfer.to_device->info.is_gpu || transfer.from_device->info.is_gpu;
    return why || !on_gpu ? why : gpu_finish(stream);
}

static const char *mend(struct tile *tile, const struct device *device, void *stream) {
    if (!tile->version)
        return transfer_zero(device, tile->copies[device->slot].data, tile->bytes, stream);
    /* A copy counts as current once its transfer has started. */
    for (int i = 0; i < local_gpu_count(); i++) gpu_settle(local_device(i)->info.cuda_ordinal);
    return run_to_end(between(tile, device, current_elsewhere(tile, device->slot)), stream);
}

void tile_fail_for_room(struct operation *operation, const struct device *device, int64_t bytes) {
    operation_fail(operation, PLD_E_MEMORY,
                   "device %d (%s) has no room for %" PRId64 " more bytes; free arrays, or "
                   "run elsewhere",
                   device->index, device->info.name, bytes);
}

/* ---- Opening */

static char *open_copy(struct tile *tile, const struct device *device, bool filled, void *stream,
                       struct operation *operation) {
    struct tile_copy *copy = &tile->copies[device->slot];
    pthread_mutex_lock(&tile->lock);
    const bool has_memory = give_memory(tile, device);
    const char *why = NULL;
    if (has_memory && filled && !is_current(tile, device->slot)) {
        why = mend(tile, device, stream);
        if (!why) copy->version = tile->version;
    }
    char *data = why ? NULL : copy->data;
    pthread_mutex_unlock(&tile->lock);

    if (!has_memory && operation) tile_fail_for_room(operation, device, tile->bytes);
    if (why && operation)
        operation_fail(operation, PLD_E_TRANSFER,
                       "copying %" PRId64 " bytes to device %d (%s) failed: %s", tile->bytes,
                       device->index, device->info.name, why);
    return data;
}

/* The same, from a thread that may be another device's. */
static char *open_from_afar(struct tile *tile, const struct device *device,
                            struct operation *operation) {
    char *data = tile_current(tile, device);
    if (data) return data;
    const bool entered = device->info.is_gpu && gpu_enter(device->info.cuda_ordinal);
    data = open_copy(tile, device, true, NULL, operation);
    if (device->info.is_gpu) gpu_finish(NULL);
    if (device->info.is_gpu) gpu_leave(entered);
    return data;
}

/* Gives a cell its part of its whole's memory. That exists, unless there was no room for it. */
static bool attach(struct tile *cell, struct operation *operation) {
    struct tile_copy *copy = &cell->copies[cell->home->slot];
    pthread_mutex_lock(&cell->lock);
    char *all = copy->data ? NULL : open_from_afar(cell->whole, cell->home, operation);
    if (all)
        copy->data =
            all + cell->area.from[AREA_LINES] * cell->shape.pitch + cell->area.from[AREA_BYTES];
    const bool is_attached = copy->data != NULL;
    pthread_mutex_unlock(&cell->lock);
    return is_attached;
}

static void finish(struct tile *tile);

static bool collect_debts(struct tile *whole, struct operation *operation) {
    pthread_mutex_lock(&owing_lock);
    for (struct tile *cell; (cell = whole->owing) && open_from_afar(cell, cell->home, operation);) {
        whole->owing = cell->next_owing;
        cell->is_owing = false;
        if (cell->is_given_up) finish(cell);
    }
    const bool is_collected = !whole->owing;
    pthread_mutex_unlock(&owing_lock);
    return is_collected;
}

char *tile_open(struct tile *tile, const struct device *device, bool filled, void *stream,
                struct operation *operation) {
    if (tile->whole->owing && !collect_debts(tile->whole, operation)) return NULL;
    if (tile->whole != tile && !attach(tile, operation)) return NULL;
    return open_copy(tile, device, filled, stream, operation);
}

void tile_retire_cell(struct tile *cell, void *stream) {
    if (!tile_changes(cell) || open_copy(cell, cell->home, true, stream, NULL)) return;
    pthread_mutex_lock(&owing_lock);
    if (!cell->is_owing) cell->next_owing = cell->whole->owing, cell->whole->owing = cell;
    cell->is_owing = true;
    pthread_mutex_unlock(&owing_lock);
}

bool tile_is_settled_at(struct tile *tile, const struct device *device, bool writes) {
    pthread_mutex_lock(&tile->lock);
    const bool is_settled = tile->copies[device->slot].claims && is_current(tile, device->slot) &&
                            !(writes && current_elsewhere(tile, device->slot));
    pthread_mutex_unlock(&tile->lock);
    return is_settled;
}

const struct device *tile_source_for(struct tile *tile, const struct device *wanted) {
    pthread_mutex_lock(&tile->lock);
    const struct device *source = !tile->version ? NULL
                                  : is_current(tile, wanted->slot)
                                      ? wanted
                                      : current_elsewhere(tile, wanted->slot);
    pthread_mutex_unlock(&tile->lock);
    return source ? source : tile->home;
}

char *tile_current(struct tile *tile, const struct device *device) {
    pthread_mutex_lock(&tile->lock);
    char *data = is_current(tile, device->slot) ? tile->copies[device->slot].data : NULL;
    pthread_mutex_unlock(&tile->lock);
    return data;
}

void tile_resize(struct tile *tile, int64_t bytes) { tile->bytes = bytes; }

void tile_commit(struct tile *tile, const struct device *device) {
    pthread_mutex_lock(&tile->lock);
    tile->copies[device->slot].version = ++tile->version;
    drop_unclaimed(tile);
    pthread_mutex_unlock(&tile->lock);
}

int64_t tile_changes(struct tile *tile) {
    pthread_mutex_lock(&tile->lock);
    const int64_t changes = tile->version - (tile->home != NULL);
    pthread_mutex_unlock(&tile->lock);
    return changes;
}

/* ---- The data interface */

static void register_handle(starpu_data_handle_t handle, int home_node, void *interface) {
    (void)home_node;
    for (unsigned node = 0; node < STARPU_MAXNODES; node++)
        *(struct interface *)starpu_data_get_interface_on_node(handle, node) =
            *(struct interface *)interface;
}

static void finish(struct tile *tile) {
    struct tile *whole = tile->whole;
    for (int slot = 0; slot < local_count(); slot++) drop(tile, slot);
    if (whole != tile) {
        pthread_mutex_lock(&whole->lock);
        whole->copies[tile->home->slot].cells--;
        drop_unclaimed(whole);
        pthread_mutex_unlock(&whole->lock);
    }
    const struct operation *failed = tile->has_left_marks ? NULL : marks_latest(&tile->marks);
    if (tile->freer && failed) operation_inherit(tile->freer, failed->cause);
    marks_clear(&tile->marks);
    if (tile->freer) operation_release(tile->freer);
    pthread_mutex_destroy(&tile->lock);
    free(tile);
}

void tile_destroy(struct tile *tile) {
    struct tile *whole = tile->whole;
    if (whole != tile) {
        pthread_mutex_lock(&owing_lock);
        const bool is_owing = tile->is_owing;
        tile->is_given_up = true;
        pthread_mutex_unlock(&owing_lock);
        if (!is_owing) finish(tile);
    }
    if (--whole->holders) return;
    for (struct tile *cell = whole->owing, *next; cell; cell = next) {
        next = cell->next_owing;
        finish(cell);
    }
    finish(whole);
}

static void count_freeing(const struct tile *tile, int change) {
    if (!tile->home) throttle_add(THROTTLE_FREED_BYTES, change * tile->planned_bytes);
}

static void unregister_handle(starpu_data_handle_t handle) {
    ordering_note_start();
    count_freeing(tile_of(handle), -1);
    tile_destroy(tile_of(handle));
    pthread_mutex_lock(&freeing_lock);
    if (!--freeing) pthread_cond_signal(&all_freed);
    pthread_mutex_unlock(&freeing_lock);
}

static starpu_ssize_t allocate_on_node(void *interface, unsigned node) {
    struct tile *tile = tile_in(interface);
    const struct device *device = device_of_node(node);
    /* A stop on the way between two of ours stays empty. */
    if (!device) return most_of(tile->bytes, 1);
    pthread_mutex_lock(&tile->lock);
    const bool claimed =
        give_memory(tile, device) || tile->bytes > device->capacity || pool_is_exhausted(device);
    tile->copies[device->slot].claims += claimed;
    pthread_mutex_unlock(&tile->lock);
    return claimed ? most_of(tile->bytes, 1) : -ENOMEM;
}

static void free_on_node(void *interface, unsigned node) {
    struct tile *tile = tile_in(interface);
    const struct device *device = device_of_node(node);
    if (!device) return;
    pthread_mutex_lock(&tile->lock);
    tile->copies[device->slot].claims--;
    drop_unclaimed(tile);
    pthread_mutex_unlock(&tile->lock);
}

/* Whatever goes wrong leaves the copy stale. With no stream, it is over on return. */
static int copy_on_stream(void *interface, unsigned from_node, unsigned to_node, void *stream) {
    struct tile *tile = tile_in(interface);
    const struct device *from = device_of_node(from_node), *to = device_of_node(to_node);
    if (!from || !to) return 0;
    pthread_mutex_lock(&tile->lock);
    const int64_t version = tile->version;
    const struct transfer transfer = between(tile, to, from);
    const bool needed = version && transfer.to && is_current(tile, from->slot) &&
                        !is_current(tile, to->slot) && !tile->whole->owing;
    pthread_mutex_unlock(&tile->lock);
    if (!needed) return 0;

    const int threads = omp_get_max_threads();
    omp_set_num_threads(1); /* any worker may be here, and only leaders have a team */
    trace_moving(tile->traced);
    const char *why = stream ? transfer_run(transfer, stream) : run_to_end(transfer, NULL);
    omp_set_num_threads(threads);
    pool_note_transfer(to, tile->bytes);
    pthread_mutex_lock(&tile->lock);
    if (!why) tile->copies[to->slot].version = version;
    pthread_mutex_unlock(&tile->lock);
    return 0;
}

static int copy_now(void *from, unsigned from_node, void *to, unsigned to_node) {
    (void)to;
    return copy_on_stream(from, from_node, to_node, NULL);
}

#if defined HAVE_CUDA && defined STARPU_USE_CUDA
static int copy_later(void *from, unsigned from_node, void *to, unsigned to_node,
                      cudaStream_t stream) {
    (void)to;
    copy_on_stream(from, from_node, to_node, stream);
    return -EAGAIN;
}
#endif

static const struct starpu_data_copy_methods copy_methods = {
    .ram_to_ram = copy_now,
    .ram_to_cuda = copy_now,
    .cuda_to_ram = copy_now,
    .cuda_to_cuda = copy_now,
#if defined HAVE_CUDA && defined STARPU_USE_CUDA
    .ram_to_cuda_async = copy_later,
    .cuda_to_ram_async = copy_later,
    .cuda_to_cuda_async = copy_later,
#endif
};

static size_t size_of(starpu_data_handle_t handle) {
    return (size_t)most_of(tile_of(handle)->bytes, 1);
}

static uint32_t footprint_of(starpu_data_handle_t handle) { return (uint32_t)size_of(handle); }

static starpu_ssize_t describe(void *interface, char *text, size_t size) {
    return snprintf(text, size, "T%" PRId64, tile_in(interface)->bytes);
}

static struct starpu_data_interface_ops interface_ops = {
    .name = "pleiad_tile",
    /* Taken once for the process: StarPU overruns its table if each start takes another. */
    .interfaceid = STARPU_UNKNOWN_INTERFACE_ID,
    .interface_size = sizeof(struct interface),
    .dontcache = 1, /* the pool does */
    .register_data_handle = register_handle,
    .unregister_data_handle = unregister_handle,
    .allocate_data_on_node = allocate_on_node,
    .free_data_on_node = free_on_node,
    .copy_methods = &copy_methods,
    .get_size = size_of,
    .footprint = footprint_of,
    .describe = describe};

/* ---- Life */

void tiles_stop(void) {
    pthread_mutex_lock(&freeing_lock);
    while (freeing) pthread_cond_wait(&all_freed, &freeing_lock);
    pthread_mutex_unlock(&freeing_lock);
}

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

/* StarPU takes values that it has not seen written only as those of a home. */
starpu_data_handle_t tile_handle(struct tile *tile) {
    end_codelet_run(tile);
    if (tile->handle) return tile->handle;
    const struct device *home = tile->was_used_directly ? device_main_host() : tile->home;
    if (home) tile->copies[home->slot].claims = 1;
    starpu_data_register(&tile->handle, home ? (int)home->node : -1, &(struct interface){tile},
                         &interface_ops);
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
    count_freeing(tile, 1);
    pthread_mutex_lock(&freeing_lock);
    freeing++;
    pthread_mutex_unlock(&freeing_lock);
    ordering_note_end();
    starpu_data_unregister_submit(tile->handle);
}
