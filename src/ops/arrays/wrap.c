#include "ops/arrays/wrap.h"

#include "base/ordering.h"
#include "base/state.h"
#include "call/broadcast.h"
#include "call/holdups.h"
#include "device/gpu.h"
#include "future/future.h"
#include "ops/arrays/create.h"

#include <inttypes.h>
#include <stdlib.h>

/* Inside runtime_lock. */
static struct region *regions;
static TAILQ_HEAD(, wrapping) freed = TAILQ_HEAD_INITIALIZER(freed);

/* ---- Wrapping */

static void forget(struct wrapping *wrapping) {
    TAILQ_REMOVE(&freed, wrapping, in_freed);
    regions_remove(&regions, &wrapping->region);
    free(wrapping);
}

// NOLINTBEGIN(clang-analyzer-unix.Malloc): it cannot follow TAILQ_REMOVE to the list's head
/* Each wrap looks at two whose arrays were freed, so these do not pile up. */
static void forget_some(void) {
    struct wrapping *oldest;
    for (int i = 0; i < 2 && (oldest = TAILQ_FIRST(&freed)); i++) {
        if (pld_ready(oldest->freed)) {
            forget(oldest);
        } else {
            TAILQ_REMOVE(&freed, oldest, in_freed);
            TAILQ_INSERT_TAIL(&freed, oldest, in_freed);
        }
    }
}

void wraps_clear(void) {
    while (!TAILQ_EMPTY(&freed)) forget(TAILQ_FIRST(&freed));
}
// NOLINTEND(clang-analyzer-unix.Malloc)

/* Waits for a pld_free in progress, so that the answer does not depend on timing. */
static void require_unwrapped(struct call *call, const struct wrapping *wanted) {
    struct wrapping *other;
    bool is_stuck = false;
    forget_some();
    while ((other = (struct wrapping *)regions_find_overlap(regions, &wanted->region)) &&
           other->is_freed && !is_stuck) {
        const pld_future future = other->freed;
        if (pld_ready(future)) {
            forget(other);
            continue;
        }
        runtime_unlock();
        is_stuck = !future_settle_unless_stuck(future);
        runtime_lock();
    }
    CALL_REQUIRE(call, !other, "the memory at %p overlaps that of an array wrapped at %p%s",
                 (void *)wanted->data, (void *)other->data,
                 other->is_freed ? ", whose pld_free waits for this thread's pld_release" : "");
}

static void locate(struct call *call, struct wrapping *wrapping) {
    const bool has_gpus = local_gpu_count() > 0;
    const int ordinal = has_gpus && wrapping->data ? gpu_ordinal_of(wrapping->data) : -1;
    wrapping->home = ordinal < 0 ? device_main_host() : device_of_ordinal(ordinal);
    wrapping->is_pinned = has_gpus && wrapping->data && gpu_is_pinned(wrapping->data);
    if (!wrapping->home)
        operation_refuse(call->operation, PLD_E_DEVICE,
                         "data is in the memory of GPU %d, which the runtime does not use",
                         ordinal);
}

static void attach(struct call *call, struct array *array, int64_t leading, void *data) {
    const int64_t size = (int64_t)type_size(array->type);
    if (!leading) leading = array->width;
    CALL_REQUIRE(call, leading >= array->width,
                 "leading is %" PRId64 ", but a line has %" PRId64 " elements", leading,
                 array->width);
    CALL_REQUIRE(call, leading <= INT64_MAX / size / most_of(array->lines, 1),
                 "leading is %" PRId64 ", too large for any memory", leading);
    CALL_REQUIRE(call, data || !array->lines || !array->width, "data is NULL");
    const bool is_on_gpu =
        type_is_complex(array->type) && local_gpu_count() && data && gpu_ordinal_of(data) >= 0;
    const size_t alignment = type_size(is_on_gpu ? array->type : type_of_parts(array->type));
    CALL_REQUIRE(call, (uintptr_t)data % alignment == 0,
                 "data, at %p, is not aligned to its %zu-byte elements", data, alignment);
    if (!call_ok(call)) return;

    array->leading = leading;
    const int64_t width = array->width * size;
    struct wrapping wanted = {.region = region_of(data, width, array->lines, leading * size),
                              .data = data};
    locate(call, &wanted);
    require_unwrapped(call, &wanted);
    array->wrapping = call_allocate(call, 1, sizeof wanted);
    if (!array->wrapping) return;
    *array->wrapping = wanted;
    regions_add(&regions, &array->wrapping->region);
}

/* Ends the call. */
static pld_array wrap(struct call *call, struct shape shape, int64_t leading, void *data) {
    const struct view packed = create_dense(call, &shape);
    struct array *array = packed.array;
    if (!array) return create_end(call, packed);
    attach(call, array, leading, data);
    if (array->wrapping && !table_add(call->operation, array)) wrap_end(call, array);
    return create_end(call, view_of_shape(array, &packed));
}

pld_array pld_wrap_vector(pld_type type, int64_t length, void *data) {
    struct call call = call_begin(__func__);
    return wrap(&call, (struct shape){type, 1, length, 1, PLD_ROW_MAJOR, {0}}, 0, data);
}

pld_array pld_wrap_matrix(pld_type type, int64_t rows, int64_t columns, pld_layout layout,
                          int64_t leading, void *data) {
    struct call call = call_begin(__func__);
    return wrap(&call, (struct shape){type, 2, rows, columns, layout, {0}}, leading, data);
}

pld_array pld_wrap_tensor(pld_type type, int dimensions, const int64_t *extents, pld_layout layout,
                          void *data) {
    struct call call = call_begin(__func__);
    return wrap(&call, shape_given(&call, type, dimensions, extents, layout), 0, data);
}

/* ---- Lending */

static void let_go_at_once(void *tile) {
    ordering_note_start();
    tile_let_go((struct tile_hold){tile, ((struct tile *)tile)->home});
}

/* While a tile is held for writing in one memory, StarPU evicts no copy of it, not even a stale
 * one. That could fill a GPU. So a large tile is held there only until its other copies count as
 * stale. */
static struct tile_hold hold_for(struct tile *tile, pld_access access) {
    enum { LARGE_BYTES = 128 << 10 };
    const struct tile_hold at_home = {tile, tile->home};
    if (access == PLD_READ || !local_gpu_count() || tile->bytes < LARGE_BYTES) return at_home;
    tile_hold(at_home, access, let_go_at_once, tile);
    return (struct tile_hold){tile, NULL};
}

static void lend(struct call *call, struct array *array, pld_access access) {
    struct wrapping *wrapping = array->wrapping;
    for (int64_t i = 0; i < array->grid.count; i++) {
        broadcast_tile(call, array, i);
        task_bring(call->operation, array->grid.tiles[i], wrapping->home,
                   access == PLD_WRITE ? PLD_WRITE : PLD_READ);
    }
    wrapping->holds = call_allocate(call, array->grid.count, sizeof *wrapping->holds);
    if (!wrapping->holds) return;
    wrapping->hold_count = array->grid.count;
    wrapping->is_lent_for_writing = access != PLD_READ;
    loan_begin(&wrapping->loan);
    for (int64_t i = 0; i < array->grid.count; i++) {
        wrapping->holds[i] = hold_for(array->grid.tiles[i], access);
        tile_lend(wrapping->holds[i], access, call->operation);
    }
    if (access == PLD_READ) return;
    array->staying_cost = 0; /* the other devices lose their copies */
    operation_mark(&array->mark, NULL);
    array->damaged = false;
}

static void take_back(struct wrapping *wrapping) {
    for (int64_t i = 0; i < wrapping->hold_count; i++) {
        if (wrapping->is_granted && wrapping->is_lent_for_writing)
            tile_commit(wrapping->holds[i].tile, wrapping->home);
        tile_let_go(wrapping->holds[i]);
    }
    if (wrapping->holds) loan_end(&wrapping->loan);
    free(wrapping->holds);
    wrapping->holds = NULL;
    wrapping->hold_count = 0;
    wrapping->is_granted = false;
}

/* NULL once the call is refused. */
static struct wrapping *wrapping_of(struct call *call, const struct view *view) {
    CALL_REQUIRE(call, view->array && view->array->wrapping, "the array is not wrapped memory");
    CALL_REQUIRE(call, !view->is_derived, "it takes the wrapped array itself, not a view of it");
    return call_ok(call) && view->array ? view->array->wrapping : NULL;
}

pld_status pld_acquire(pld_array wrapped, pld_access access) {
    holdups_await_release(wrapped, access != PLD_READ);
    struct call call = call_begin(__func__);
    call_require_unrecorded(&call);
    const struct view view =
        (access == PLD_WRITE ? call_lookup : call_input)(&call, "the array", wrapped);
    struct wrapping *wrapping = wrapping_of(&call, &view);
    CALL_REQUIRE(&call, access >= PLD_READ && access <= PLD_READ_WRITE,
                 "access is %d, not PLD_READ, PLD_WRITE or PLD_READ_WRITE", (int)access);
    CALL_REQUIRE(&call, wrapping && !wrapping->holds, "the array is acquired already");
    call_note_use(&call, view.array, access != PLD_READ);
    call_require_may_wait(&call);
    call_settle(&call, &view);
    if (call_ok(&call)) lend(&call, view.array, access);
    const bool is_held = call_ok(&call) && wrapping;
    const pld_status status = pld_wait(call_end(&call));
    if (!is_held) return status;

    runtime_lock();
    const bool is_freed = !table_find(view.slot, view.generation);
    wrapping->is_granted = !status && !is_freed;
    if (!wrapping->is_granted) take_back(wrapping);
    runtime_unlock();
    return is_freed ? error_set(PLD_E_ARGUMENT, "pld_acquire: the array was freed meanwhile")
                    : status;
}

void wrap_release(struct array *array) {
    if (array->wrapping && array->wrapping->is_granted) take_back(array->wrapping);
}

pld_status pld_release(pld_array wrapped) {
    struct call call = call_begin_regardless(__func__);
    const struct view view = call_peek(&call, "the array", wrapped);
    const struct wrapping *wrapping = wrapping_of(&call, &view);
    CALL_REQUIRE(&call, wrapping && wrapping->is_granted, "the array is not acquired");
    if (call_ok(&call)) wrap_release(view.array);
    return future_wait_here(call_end(&call));
}

void wrap_end(struct call *call, struct array *array) {
    for (int64_t i = 0; i < array->grid.count; i++) {
        struct tile *tile = array->grid.tiles[i];
        broadcast_tile(call, array, i);
        if (tile->has_left_home || tile->was_cut)
            task_bring(call->operation, tile, tile->home, PLD_READ);
    }
    array->wrapping->is_freed = true;
    array->wrapping->freed = call->operation->future;
    TAILQ_INSERT_TAIL(&freed, array->wrapping, in_freed);
}
