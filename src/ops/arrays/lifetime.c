/* Freeing arrays, and recovering them from failures. */
#include "ops/arrays/lifetime.h"

#include "array/kept.h"
#include "array/previous_tiles.h"
#include "base/state.h"
#include "call/graph.h"
#include "call/holdups.h"
#include "future/future.h"
#include "net/cluster.h"
#include "ops/arrays/wrap.h"
#include "task/cells.h"

#include <stdlib.h>

static void free_array(struct call *call, struct array *array) {
    wrap_release(array);
    if (array->wrapping) array_merge_copies(array);
    holdups_note_rewrite(call, array);
    if (array->mark) operation_inherit(call->operation, array->mark->cause);
    if (array->wrapping) wrap_end(call, array);
    table_remove(array);
    array_destroy(array, call->operation);
}

pld_future pld_free(pld_array array) {
    struct call call = call_begin_regardless(__func__);
    call_require_unrecorded(&call);
    const struct view view = call_peek(&call, "the array", array);
    CALL_REQUIRE(&call, !view.is_derived, "views and constants are never freed; free the array");
    if (call_ok(&call)) free_array(&call, view.array);
    return call_end(&call);
}

static void free_at_shutdown(struct array *array) {
    struct call call = call_inner("pld_shutdown");
    free_array(&call, array);
    call_close(&call);
}

void arrays_release_all(void) {
    runtime_lock();
    table_each(wrap_release);
    runtime_unlock();
}

void arrays_free_all(void) {
    runtime_lock();
    graphs_unplan();
    table_each(free_at_shutdown);
    table_clear();
    wraps_clear();
    kept_stop();
    runtime_unlock();
}

static bool is_acquired(const struct array *array) {
    return array->wrapping && array->wrapping->holds;
}

/* The tiles' marks can be seen only between their tasks. An acquired array's tiles have none, and
 * waiting for them would never end. */
static struct tile_hold *hold_tiles(struct call *call, const struct array *array, int64_t *count) {
    if (!array->grid.count || is_acquired(array)) return NULL;
    struct tile_hold *holds = call_allocate(call, array->grid.count, sizeof *holds);
    for (int64_t i = 0; holds && i < array->grid.count; i++) {
        if (!array->grid.tiles[i]->is_used || !cells_join(call->operation, array->grid.tiles[i]))
            continue;
        holds[*count] = (struct tile_hold){array->grid.tiles[i], NULL};
        tile_lend(holds[(*count)++], PLD_READ_WRITE, call->operation);
    }
    return holds;
}

/* The failure that has left other values than those before it, if there is one. A rank knows what
 * an operation wrote only if it failed there, so one with no mark may hold new values. */
static struct operation *find_damage(const struct tile_hold *holds, int64_t count) {
    struct operation *mark = NULL, *damage = NULL;
    bool has_tiles = false;
    for (int64_t i = 0; i < count; i++) {
        if (!tile_counts_here(holds[i].tile)) continue;
        has_tiles = true;
        if (!mark) mark = marks_latest(&holds[i].tile->marks);
        if (!damage) damage = marks_damage(&holds[i].tile->marks);
    }
    const bool some_went_on = ranks_agree(has_tiles && !mark ? PLD_E_VALUE : PLD_OK);
    return damage ? damage : some_went_on ? mark : NULL;
}

/* If the last redistribution has failed, and nothing has written the array since. `history` tells
 * whether another thread has changed it meanwhile. */
static bool undo_redistribution(const struct view *view, uint64_t history) {
    runtime_lock();
    struct array *array = table_find(view->slot, view->generation);
    bool undoes = array && array->write_count + array->cut_count == history &&
                  previous_tiles_has_failed(array);
    if (undoes) {
        undoes = !ranks_agree(previous_tiles_is_current(array) ? PLD_OK : PLD_E_VALUE);
        (undoes ? previous_tiles_restore : previous_tiles_drop)(array);
    }
    runtime_unlock();
    return undoes;
}

static pld_status recover(pld_array array, bool *goes_on) {
    struct call call = call_begin("pld_recover");
    call_require_unrecorded(&call);
    const struct view view = call_lookup(&call, "the array", array);
    if (view.array && !is_acquired(view.array)) call_note_use(&call, view.array, true);
    call_require_may_wait(&call);
    struct operation *refusal = NULL, *damage = NULL;
    struct tile_hold *holds = NULL;
    int64_t count = 0;
    uint64_t history = 0;
    pld_future moved = {{0}};
    bool has_moved = false;
    if (call_ok(&call) && view.array) {
        history = view.array->write_count + view.array->cut_count;
        has_moved = !is_acquired(view.array) && view.array->previous;
        if (has_moved) moved = view.array->previous->future;
        operation_mark(&refusal, view.array->mark);
        damage = view.array->damaged ? refusal : NULL;
        kept_drop_all(view.array);
        holds = hold_tiles(&call, view.array, &count);
    }
    pld_status status = pld_wait(call_end(&call));

    if (!status && has_moved) future_settle(moved);
    *goes_on = !status && has_moved && undo_redistribution(&view, history);
    const bool has_waited = !status && !*goes_on;
    if (has_waited) {
        struct operation *in_tiles = find_damage(holds, count);
        if (!damage) damage = in_tiles;
        status = cluster_tell(damage ? damage->cause : NULL);
    }
    runtime_lock();
    struct array *same = table_find(view.slot, view.generation);
    if (has_waited && !status && same && same->mark == refusal) operation_mark(&same->mark, NULL);
    /* What failed was to give the other ranks its values, and they may not have those from before.
     */
    for (int64_t i = 0; same && !same->wrapping && !status && i < same->grid.count; i++)
        same->grid.tiles[i]->is_everywhere = false;
    runtime_unlock();
    operation_mark(&refusal, NULL);
    for (int64_t i = 0; i < count; i++) {
        if (has_waited && !status) marks_clear(&holds[i].tile->marks);
        tile_let_go(holds[i]);
    }
    free(holds);
    if (!has_waited || !status) return status;
    return error_set(status, "pld_recover: the array was partly overwritten when this happened: %s",
                     pld_error());
}

/* The previous tiles may have marks of their own. */
pld_status pld_recover(pld_array array) {
    pld_status status = PLD_OK;
    holdups_await_release(array, true);
    for (bool goes_on = true; goes_on;) status = recover(array, &goes_on);
    return status;
}
