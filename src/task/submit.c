#include "task/submit.h"

#include "task/cells.h"
#include "task/replay/batch.h"

void task_submit(struct operation *operation, const struct task_request *request) {
    if (operation->script && !operation->refused) batch_note_task(operation->script, request);
    if (!operation->refused) (operation->batch ? batch_add : cells_launch)(operation, request);
}

void task_bring(struct operation *operation, struct tile *tile, const struct device *device,
                pld_access access) {
    if (!device_is_local(device)) return;
    const struct task_operand operand = {.tile = tile,
                                         .access = access == PLD_WRITE ? PLD_READ : access,
                                         .renews = access == PLD_WRITE};
    task_submit(operation,
                &(struct task_request){.device = device, .count = 1, .operands = &operand});
}

void task_bring_to_keeper(struct operation *operation, struct tile *tile) {
    if (!device_is_local(tile->keeper) || !tile->owner) return;
    if (tile->cells || !tile_is_at(tile, tile->keeper))
        task_bring(operation, tile, tile->keeper, PLD_READ);
    if (!operation->refused) tile->owner = tile->keeper;
}
