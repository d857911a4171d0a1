#include "array/wrap.h"

#include "array/create.h"
#include "array/parcel.h"
#include "runtime/cluster.h"
#include "runtime/future.h"
#include "runtime/gpu.h"
#include "runtime/runtime.h"

#include <inttypes.h>
#include <stdlib.h>

static struct wrapping *wrappings; /* inside runtime_lock */

/* ---- Wrapping */

static int64_t span_of(struct tile_shape shape) {
    return shape.lines && shape.width ? (shape.lines - 1) * shape.pitch + shape.width : 0;
}

/* Blocks that lie side by side in one matrix interleave, but share no byte. */
static bool overlap(const struct wrapping *a, const struct wrapping *b) {
    const bool in_order = (uintptr_t)a->data <= (uintptr_t)b->data;
    const struct wrapping *low = in_order ? a : b, *high = in_order ? b : a;
    const uintptr_t gap = (uintptr_t)high->data - (uintptr_t)low->data;
    if (gap >= (uintptr_t)span_of(low->shape) || !span_of(high->shape)) return false;
    const int64_t pitch = low->shape.pitch, within = (int64_t)gap % pitch;
    if (high->shape.lines > 1 && high->shape.pitch != pitch) return true;
    return within < low->shape.width || within + high->shape.width > pitch;
}

/* Also forgets those whose memory is the caller's again. */
static struct wrapping *find_overlap(const struct wrapping *wanted) {
    for (struct wrapping **place = &wrappings, *at; (at = *place);) {
        if (at->is_freed && pld_ready(at->freed)) {
            *place = at->next;
            free(at);
        } else if (overlap(at, wanted)) {
            return at;
        } else {
            place = &at->next;
        }
    }
    return NULL;
}

void wraps_clear(void) {
    for (struct wrapping *next; wrappings; wrappings = next) {
        next = wrappings->next;
        free(wrappings);
    }
}

/* Waits for a pld_free in progress, so that the answer does not depend on timing. */
static void require_unwrapped(struct call *call, const struct wrapping *wanted) {
    const struct wrapping *other;
    while ((other = find_overlap(wanted)) && other->is_freed) {
        const pld_future freed = other->freed;
        runtime_unlock();
        future_settle(freed);
        runtime_lock();
    }
    CALL_REQUIRE(call, !other, "the memory at %p overlaps that of an array wrapped at %p",
                 (void *)wanted->data, (void *)other->data);
}

static void locate(struct call *call, struct wrapping *wrapping) {
    const bool has_gpus = local_gpu_count() > 0;
    const int ordinal = has_gpus && wrapping->data ? gpu_ordinal_of(wrapping->data) : -1;
    wrapping->home = ordinal < 0 ? device_main_host() : device_of_ordinal(ordinal);
    /* It decides the tiling, which all ranks must agree on. */
    wrapping->is_pinned =
        has_gpus && !in_cluster() && wrapping->data && gpu_is_pinned(wrapping->data);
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
    CALL_REQUIRE(call, (uintptr_t)data % (size_t)size == 0,
                 "data, at %p, is not aligned to its %" PRId64 "-byte elements", data, size);
    if (!call_ok(call)) return;

    array->leading = leading;
    const int64_t width = array->width * size;
    struct wrapping wanted = {.data = data, .shape = {width, array->lines, leading * size}};
    if (leading == array->width)
        wanted.shape = (struct tile_shape){width * array->lines, 1, width * array->lines};
    locate(call, &wanted);
    require_unwrapped(call, &wanted);
    if (!call_ok(call)) return;
    array->wrapping = malloc(sizeof wanted);
    if (!array->wrapping) {
        operation_refuse(call->operation, PLD_E_MEMORY, "no host memory is left for an array");
        return;
    }
    *array->wrapping = wanted;
    array->wrapping->next = wrappings;
    wrappings = array->wrapping;
}

static pld_array wrap(const char *name, struct shape shape, int64_t leading, void *data) {
    struct call call = call_begin(name);
    struct array *array = create_storage(&call, &shape);
    if (!array) return create_end(&call, (struct view){0});
    attach(&call, array, leading, data);
    return create_end(
        &call, view_of_array(array, shape.dimensions, shape.rows, shape.columns, shape.layout));
}

pld_array pld_wrap_vector(pld_type type, int64_t length, void *data) {
    return wrap(__func__, (struct shape){type, 1, length, 1, PLD_ROW_MAJOR}, 0, data);
}

pld_array pld_wrap_matrix(pld_type type, int64_t rows, int64_t columns, pld_layout layout,
                          int64_t leading, void *data) {
    return wrap(__func__, (struct shape){type, 2, rows, columns, layout}, leading, data);
}

/* ---- Lending */

static void lend(struct call *call, struct array *array, pld_access access) {
    struct wrapping *wrapping = array->wrapping;
    for (int64_t i = 0; i < array->tile_count; i++) {
        parcel_publish(call, array, i);
        task_bring(call->operation, array->tiles[i], wrapping->home,
                   access == PLD_WRITE ? PLD_WRITE : PLD_READ);
    }
    wrapping->holds = call_allocate(call, array->tile_count, sizeof *wrapping->holds);
    if (!wrapping->holds) return;
    wrapping->hold_count = array->tile_count;
    wrapping->is_lent_for_writing = access != PLD_READ;
    wrapping->borrower = pthread_self();
    for (int64_t i = 0; i < array->tile_count; i++) {
        wrapping->holds[i] = (struct tile_hold){array->tiles[i], wrapping->home};
        tile_lend(wrapping->holds[i], access, call->operation);
    }
    if (access == PLD_READ) return;
    array->regret = 0; /* the other devices lose their copies */
    array->mark = NULL;
    array->damaged = false;
}

static void take_back(struct wrapping *wrapping) {
    for (int64_t i = 0; i < wrapping->hold_count; i++) {
        if (wrapping->is_granted && wrapping->is_lent_for_writing)
            tile_commit(wrapping->holds[i].tile, wrapping->home);
        tile_take_back(wrapping->holds[i]);
    }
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
    struct call call = call_begin(__func__);
    call_require_unrecorded(&call);
    const struct view view =
        (access == PLD_WRITE ? call_lookup : call_input)(&call, "the array", wrapped);
    struct wrapping *wrapping = wrapping_of(&call, &view);
    CALL_REQUIRE(&call, access >= PLD_READ && access <= PLD_READ_WRITE,
                 "access is %d, not PLD_READ, PLD_WRITE or PLD_READ_WRITE", (int)access);
    CALL_REQUIRE(&call, wrapping && !wrapping->holds, "the array is acquired already");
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
    wrap_release(array);
    for (int64_t i = 0; i < array->tile_count; i++) {
        struct tile *tile = array->tiles[i];
        parcel_publish(call, array, i);
        if (tile->has_left_home) task_bring(call->operation, tile, tile->home, PLD_READ);
    }
    array->wrapping->is_freed = true;
    array->wrapping->freed = call->operation->future;
}

bool wrap_blocks_this_thread(const struct array *array, bool writes) {
    const struct wrapping *wrapping = array ? array->wrapping : NULL;
    return wrapping && wrapping->is_granted && pthread_equal(wrapping->borrower, pthread_self()) &&
           (writes || wrapping->is_lent_for_writing);
}
