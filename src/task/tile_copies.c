/* A tile's memory on each device, and which of those copies are current. */
#include "task/tile_copies.h"

#include "device/gpu.h"
#include "device/pool.h"
#include "device/transfer.h"
#include "trace/record/trace.h"

#include <inttypes.h>
#include <omp.h>
#include <stdlib.h>

static pthread_mutex_t owing_lock = PTHREAD_MUTEX_INITIALIZER; /* taken before a tile's */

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

/* ---- StarPU's requests */

bool tile_claim(struct tile *tile, const struct device *device) {
    pthread_mutex_lock(&tile->lock);
    const bool claimed =
        give_memory(tile, device) || tile->bytes > device->capacity || pool_is_exhausted(device);
    tile->copies[device->slot].claims += claimed;
    pthread_mutex_unlock(&tile->lock);
    return claimed;
}

void tile_unclaim(struct tile *tile, const struct device *device) {
    pthread_mutex_lock(&tile->lock);
    tile->copies[device->slot].claims--;
    drop_unclaimed(tile);
    pthread_mutex_unlock(&tile->lock);
}

void tile_transfer(struct tile *tile, const struct device *to, const struct device *from,
                   void *stream) {
    pthread_mutex_lock(&tile->lock);
    const int64_t version = tile->version;
    const struct transfer transfer = between(tile, to, from);
    const bool needed = version && transfer.to && is_current(tile, from->slot) &&
                        !is_current(tile, to->slot) && !tile->whole->owing;
    pthread_mutex_unlock(&tile->lock);
    if (!needed) return;

    const int threads = omp_get_max_threads();
    omp_set_num_threads(1); /* any worker may be here, and only leaders have a team */
    trace_moving(tile->traced);
    const char *why = stream ? transfer_run(transfer, stream) : run_to_end(transfer, NULL);
    omp_set_num_threads(threads);
    pool_note_transfer(to, tile->bytes);
    pthread_mutex_lock(&tile->lock);
    if (!why) tile->copies[to->slot].version = version;
    pthread_mutex_unlock(&tile->lock);
}
