/* A tile is a StarPU handle with our own data interface: 64-bit sizes, pooled memory, failure
 * marks.
 *
 * StarPU cannot be told that an allocation or a transfer has failed, nor that a task wrote nothing.
 * So each copy of a tile carries a version, and a copy that StarPU believes valid may be stale or
 * have no memory. The last current copy is never dropped, and a task mends its own copy from it or
 * fails. A failure thus costs an operation, and never the data. */
#ifndef TASK_TILE_H
#define TASK_TILE_H

#include "device/device.h"
#include "future/operation.h"
#include "task/marks.h"
#include "task/window/hold_set.h"

#include <pleiad/array.h>
#include <pthread.h>
#include <starpu.h>

/* `lines` runs of `width` bytes. At the tile's home they are `pitch` apart, and what lies between
 * them is never touched. Elsewhere they are packed. */
struct tile_shape {
    int64_t width, lines, pitch;
};

/* What one round of planning notes. The numbers are those of units or bundles, or -1. */
struct tile_round {
    uint64_t number;
    int last_change, last_use, latest; /* the last is where the latest task went */
    bool is_shared;                    /* between bundles, or with what came before */
};

/* Inside the window's lock. */
struct tile_in_window {
    int uses;      /* by tasks in the window */
    bool is_freed; /* once those have been submitted */
    bool is_local; /* see struct bundle */
    int64_t arena_at;
    int buffer; /* in the last StarPU task that had it */
    struct tile *next;
    struct hold_set changer_holds, reader_holds; /* that its last tasks wait for */
    struct tile_round round;
};

struct tile {
    struct tile_shape shape;
    int64_t bytes, planned_bytes; /* only the second is known at submission; see tile_resize */
    const struct device *home;    /* of wrapped memory or a cell, or NULL */
    struct tile *whole; /* of a cell (see cells.h), the tile that it lies in; else itself */
    struct area area;   /* in that */
    bool temporary, is_sized_later;
    atomic_bool wants_pinning; /* its host copy is a stop between a GPU and another rank */
    /* It never has memory: a message of it says only whether the sender's operation has failed. */
    bool is_token;

    /* The same on every rank. */
    const struct device *keeper; /* where it lives; NULL, outside a cluster: wherever it is used */
    bool is_everywhere;          /* the other ranks' tiles in its place have its values too */
    int64_t copied_at;           /* see tile_is_everywhere in array/kept.h */
    struct kept *kept;           /* see array/kept.h; each is known to two ranks */

    /* As of the last task submitted on this rank. */
    bool is_used;               /* by any task or hold */
    const struct device *owner; /* where it was last written, or NULL: it is all zeros */
    uint32_t present;           /* a bit for the slot of each device that has it */
    bool has_left_home;         /* it has been written elsewhere */
    int64_t parcel_bytes;       /* that have moved in its stead since it last moved */
    uint64_t overwriter;        /* the last call that overwrote all of it */
    struct area read;           /* around all that has been read since it was last written */
    bool was_cut;               /* into cells, at any time */
    bool is_read_at_length;     /* some of that by a task that may take long */
    struct cells *cells;        /* NULL unless it is cut into them */
    int64_t batch_end;          /* a temporary one's, in the memory of the batch that uses it */

    /* As of the last task that has left the window. */
    struct tile_in_window windowed;
    starpu_data_handle_t handle; /* NULL until the first */
    bool was_used_directly;      /* without one, on the main host; see direct.h */
    struct lease *lease;         /* see leasing.h; or NULL */
    int codelet_run;             /* its last uses in a row that a lease could have served */
    int64_t reads;               /* by tasks, since StarPU last saw it written */
    int32_t traced;              /* its number in a trace, or 0 */

    /* As of the last task run; StarPU's dependencies order all access. */
    struct marks marks;
    bool has_left_marks; /* to its cells, with which it was freed */
    uint64_t opening;    /* see tasks_open */
    struct operation *freer;

    _Atomic double staying_seconds; /* see roaming.c */

    /* A tile lasts as long as its cells. Those that owe it their values last as long as that. */
    atomic_int holders;
    _Atomic(struct tile *) owing;
    struct tile *next_owing;
    bool is_owing, is_given_up;

    pthread_mutex_t lock; /* for the rest */
    int64_t version;      /* 0: all zeros */
    struct tile_copy {
        char *data;
        struct block *block; /* NULL at a home */
        int64_t version;
        int claims; /* StarPU's allocations of it */
        int cells;  /* that lie in it, so that it must stay */
    } copies[];     /* by slot */
};

/* Waits until every tile that was freed is gone. */
void tiles_stop(void);

/* NULL without memory. A tile wraps `data` if it has a home. */
struct tile *tile_new(struct tile_shape shape, const struct device *home, void *data);

/* A cell of a tile, which shares that tile's memory on `home`. NULL without memory. */
struct tile *tile_new_cell(struct tile *whole, struct area area, const struct device *home);

/* For a running task: brings the values of a cell that is to be used no more to its home. If that
 * fails, the next task to open its whole, or any cell of that, tries again or fails too. */
void tile_retire_cell(struct tile *cell, void *stream);

static inline int64_t tile_pitch(const struct tile *tile, const struct device *device) {
    return device == tile->home ? tile->shape.pitch : tile->shape.width;
}

/* Fits a part's strides to the tile's memory on a device. Returns its offset there, in bytes. */
static inline int64_t footing_fit(struct footing *footing, pld_tile *part, const struct tile *tile,
                                  const struct device *device) {
    const int64_t before = footing->pitch, pitch = tile_pitch(tile, device);
    if (!before) return 0;
    if (before != pitch) {
        const int64_t size = (int64_t)type_size(part->type), gain = (pitch - before) / size;
        if (part->rows > 1) part->row_stride += part->row_stride * size / before * gain;
        if (part->columns > 1) part->column_stride += part->column_stride * size / before * gain;
        for (int i = 0; i < 2; i++)
            if (part->more_extents[i] > 1)
                part->more_strides[i] += part->more_strides[i] * size / before * gain;
    }
    footing->pitch = pitch;
    return (footing->first[AREA_LINES] - tile->area.from[AREA_LINES]) * pitch +
           footing->first[AREA_BYTES] - tile->area.from[AREA_BYTES];
}

/* For tile_free (window.h). The first frees it after the tasks that StarPU has; the second is for a
 * tile that has no handle. */
void tile_release(struct tile *tile);
void tile_destroy(struct tile *tile);

/* Ends one of its uses in the window. If it is then to be released, it joins a list for the next.
 */
static inline void tile_leave_window(struct tile *tile, struct tile **freed) {
    struct tile_in_window *state = &tile->windowed;
    if (!--state->uses && state->is_freed) state->next = *freed, *freed = tile;
}

static inline void tiles_release(struct tile *list) {
    for (struct tile *next; list; list = next) {
        next = list->windowed.next;
        tile_release(list);
    }
}

static inline struct tile_round *tile_round(struct tile *tile, uint64_t number) {
    struct tile_round *round = &tile->windowed.round;
    if (round->number != number) *round = (struct tile_round){number, -1, -1, -1, false};
    return round;
}

/* The handle, for a task or a hold: registered now if need be, and with its lease closed. */
starpu_data_handle_t tile_handle(struct tile *tile);

/* Before a task that uses it on that device enters the window; and before StarPU is given one. */
void tile_plan_use(struct tile *tile, const struct device *device, struct area area, bool writes);
void tile_note_task(struct tile *tile, bool writes);

static inline bool tile_is_at(const struct tile *tile, const struct device *device) {
    return !tile->owner || tile->present >> device->slot & 1;
}

static inline bool tile_is_on_rank_of(const struct tile *tile, const struct device *device) {
    return !tile->keeper || tile->keeper->info.rank == device->info.rank;
}

/* Otherwise this rank's tile in its place is at most a copy, whose marks are not the array's. */
static inline bool tile_counts_here(const struct tile *tile) {
    return tile->is_everywhere || tile_is_on_rank_of(tile, device_main_host());
}

/* For a running task: the tile's memory on its device, with the current values if `filled`. On
 * failure it fails the operation, if that is not NULL, and returns NULL. */
char *tile_open(struct tile *tile, const struct device *device, bool filled, void *stream,
                struct operation *operation);

void tile_fail_for_room(struct operation *operation, const struct device *device, int64_t bytes);

/* Whether StarPU would have nothing to do before such a task. */
bool tile_is_settled_at(struct tile *tile, const struct device *device, bool writes);

/* A device that has its values; NULL if they are all zeros. `wanted` is preferred. */
const struct device *tile_source_for(struct tile *tile, const struct device *wanted);

/* The device's copy if it is current, else NULL. */
char *tile_current(struct tile *tile, const struct device *device);

/* Gives a packed tile that has no memory yet its true size, which may be 0. */
void tile_resize(struct tile *tile, int64_t bytes);

/* The device's copy has been written, and is now the only current one. */
void tile_commit(struct tile *tile, const struct device *device);

/* How often it has been written. */
int64_t tile_changes(struct tile *tile);

#endif
