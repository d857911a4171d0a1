#include "task/hold.h"

#include "base/ordering.h"
#include "task/window/window.h"

static int node_of(struct tile_hold hold) {
    return hold.device ? (int)hold.device->node : STARPU_ACQUIRE_NO_NODE;
}

void tile_hold_in_window(struct tile_hold hold, pld_access access, void (*granted)(void *),
                         void *argument) {
    const enum starpu_data_access_mode writing = hold.device ? STARPU_RW : STARPU_W;
    ordering_note_end();
    starpu_data_acquire_on_node_cb(tile_handle(hold.tile), node_of(hold),
                                   access == PLD_READ ? STARPU_R : writing, granted, argument);
}

void tile_hold(struct tile_hold hold, pld_access access, void (*granted)(void *), void *argument) {
    if (hold.device && access != PLD_READ) {
        hold.tile->owner = hold.device;
        hold.tile->present = 1U << hold.device->slot;
    }
    hold.tile->is_used = true;
    if (access == PLD_READ) hold.tile->read = hold.tile->area;
    window_note_hold(hold.tile, access != PLD_READ);
    tile_hold_in_window(hold, access, granted, argument);
}

void tile_let_go(struct tile_hold hold) {
    ordering_note_end();
    starpu_data_release_on_node(hold.tile->handle, node_of(hold));
    hold_set_end();
}

static void release_operation(void *operation) {
    ordering_note_start();
    operation_release(operation);
}

void tile_lend(struct tile_hold hold, pld_access access, struct operation *operation) {
    operation_hold(operation);
    tile_hold(hold, access, release_operation, operation);
}
