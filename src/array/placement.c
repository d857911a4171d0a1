/* A greedy choice would keep a long chain on the CPUs, because no single step pays for the
 * transfer. So data stays where it is until the time lost by staying equals the cost of moving,
 * which is never worse than twice the best choice. */
#include "array/placement.h"

#include "runtime/place.h"

#include <math.h>

enum { PARCELS_FROM_BYTES = 256 << 10 }; /* a smaller tile moves as fast as its parcel */

static int64_t needed_bytes(const struct view *view) {
    const struct view distinct = view_distinct(*view);
    return view_bytes(&distinct);
}

/* The same rule again: once its parcels have cost as much as the tile, the tile moves. */
bool prefers_parcel(const struct view *view, const struct tile *tile, const struct device *device) {
    return !tile_is_at(tile, device) && tile->bytes >= PARCELS_FROM_BYTES &&
           needed_bytes(view) <= tile->bytes / 4 && tile->parcel_bytes < tile->bytes;
}

static bool is_stored(const struct view *view) { return view->array && view->kind == VIEW_DENSE; }

int64_t largest_tile_bytes(const struct view *view) {
    int64_t bytes = 0;
    for (struct piece piece = {0}; is_stored(view) && view_next_piece(view, &piece);)
        bytes = most_of(bytes, view->array->tiles[view_tile_of(view, piece)]->bytes);
    return bytes;
}

static double moving_seconds(const struct operand *operand, const struct device *device,
                             int64_t *tasks) {
    const struct view *view = &operand->view;
    double seconds = 0;
    int64_t pieces = 0;
    for (struct piece piece = {0}; is_stored(view) && view_next_piece(view, &piece); pieces++) {
        const int64_t index = view_tile_of(view, piece);
        const struct tile *tile = view->array->tiles[index];
        if (tile_is_at(tile, device)) continue;
        if (operand->access == PLD_WRITE && view_covers_tile(view, index)) continue;
        seconds +=
            cost_of_moving(prefers_parcel(view, tile, device) ? needed_bytes(view) : tile->bytes,
                           tile->owner, device);
    }
    *tasks = most_of(*tasks, pieces);
    return seconds;
}

struct option {
    const struct device *device;
    double running, moving;
};

static struct option weigh(const struct device *device, struct work work, int count,
                           const struct operand *operands) {
    struct option option = {.device = device};
    int64_t tasks = 1;
    for (int i = 0; i < count; i++) {
        bool is_repeat = false;
        for (int j = 0; j < i; j++)
            is_repeat = is_repeat || (operands[j].access != PLD_WRITE &&
                                      views_coincide(&operands[j].view, &operands[i].view));
        if (!is_repeat) option.moving += moving_seconds(&operands[i], device, &tasks);
    }
    option.running =
        cost_on(device, work) + (double)(tasks - 1) * cost_on(device, (struct work){0});
    return option;
}

/* Adds a loss to the arrays that would have to move, and returns the greatest regret among them.
 * A negative loss clears their regret. */
static double regret(double loss, const struct device *fastest, int count,
                     const struct operand *operands) {
    double total = 0;
    int64_t tasks = 0;
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < count; i++) {
            if (!moving_seconds(&operands[i], fastest, &tasks)) continue;
            struct array *array = operands[i].view.array;
            if (pass == 0) total = fmax(total, array->regret + loss);
            if (pass == 1) array->regret = loss < 0 ? 0 : total;
        }
    return total;
}

static bool is_allowed(const struct allowance *allowance, const struct device *device) {
    return allowance->only ? device == allowance->only
                           : (device->info.is_gpu ? allowance->gpus : allowance->cpus);
}

void call_place(struct call *call, struct work work, int64_t workspace, int count,
                const struct operand *operands) {
    if (!call_ok(call)) return;
    const struct allowance allowance = place_allowance(call->operation);
    call->threads = allowance.threads;
    int allowed = 0;
    for (int i = 0; i < devices_count(); i++) {
        if (!is_allowed(&allowance, device_at(i))) continue;
        allowed++;
        if (!call->device || device_at(i)->capacity > call->device->capacity)
            call->device = device_at(i);
    }
    if (allowed < 2) return;

    /* If it fits none, the roomiest device refuses it, and says how much is missing. */
    int64_t room = workspace;
    for (int i = 0; i < count; i++) room += largest_tile_bytes(&operands[i].view);
    struct option fastest = {0}, cheapest = {0};
    for (int i = 0; i < devices_count(); i++) {
        if (!is_allowed(&allowance, device_at(i)) || room + room / 32 > device_at(i)->capacity)
            continue;
        const struct option option = weigh(device_at(i), work, count, operands);
        if (!fastest.device || option.running < fastest.running ||
            (option.running == fastest.running && option.moving < fastest.moving))
            fastest = option;
        if (!cheapest.device || option.running + option.moving < cheapest.running + cheapest.moving)
            cheapest = option;
    }
    if (!fastest.device) return;
    const double loss = cheapest.running - fastest.running;
    const bool stays = loss > 0 && regret(loss, fastest.device, count, operands) <
                                       fastest.moving - cheapest.moving;
    if (!stays && fastest.moving) regret(-1, fastest.device, count, operands);
    call->device = stays ? cheapest.device : fastest.device;
}
