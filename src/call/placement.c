/* A greedy choice would keep a long chain on the CPUs, because no single step pays for the
 * transfer. So data stays where it is until the time lost by staying equals the cost of moving,
 * which is never worse than twice the best choice. */
#include "call/placement.h"

#include "array/kept.h"
#include "call/parcel.h"
#include "net/cluster.h"
#include "task/cells.h"

#include <math.h>

#define WORTH_SHARING_SECONDS 3e-3

/* One of the GPUs allowed, of this rank if it has any, by a tile's position in its array. */
static const struct device *deal(const struct allowance *allowance, int rank, double position) {
    const int allowed = allowance->gpu_count ? allowance->gpu_count : devices_gpu_count();
    int first = 0, count = 0;
    for (int i = allowed - 1; i >= 0; i--)
        if (device_at(i)->info.rank == rank) first = i, count++;
    return device_at(first + (int)(position * (count ? count : allowed)));
}

static bool may_leave(const struct call *call, const struct array *array) {
    return call->floats && (!array->distribution || array->distribution->kind == PLD_AUTOMATIC);
}

const struct device *call_device_for(const struct call *call, const struct view *view,
                                     struct piece piece) {
    const struct allowance *allowance = &call->allowance;
    const struct tile *tile = piece_tile(view, piece);
    if (!tile || allowance->only || allowance->gpu_count == 1) return call->device;
    const struct device *keeper = tile->keeper;
    const bool must_split = allowance->gpu_count > 1;
    if (!must_split && (!keeper || (may_leave(call, view->array) &&
                                    keeper->info.is_gpu != call->device->info.is_gpu)))
        return call->device;
    if (keeper && place_allows(allowance, keeper)) return keeper;
    if (keeper && allowance->cpus) return device_host_of(keeper->info.rank);

    const struct array *array = view->array;
    if (array->grid.count == 1 && !in_cluster()) return call->device;
    const struct area area = array_area_of(array, view_tile_of(view, piece));
    const double middle = (double)(area.from[AREA_LINES] + area.to[AREA_LINES]) / 2;
    return deal(allowance, keeper ? keeper->info.rank : 0, middle / (double)array->lines);
}

bool call_keeps_to_ranks(const struct call *call) {
    const struct allowance *allowance = &call->allowance;
    int with_gpus = 0; /* the table has them in the order of their ranks */
    for (int i = 0; i < devices_gpu_count() && !allowance->cpus; i++)
        with_gpus += device_at(i)->info.rank == with_gpus;
    return !allowance->only && !allowance->gpu_count &&
           (allowance->cpus || with_gpus == ranks_count());
}

const struct device *device_for_reading(const struct tile *tile, int rank) {
    if (rank != ranks_own()) return device_host_of(rank);
    for (int slot = local_gpu_count(); slot < local_count(); slot++)
        if (tile->owner && tile_is_at(tile, local_device(slot))) return local_device(slot);
    const bool is_here = tile_is_on_rank_of(tile, device_main_host());
    if (tile->owner && (is_here || tile_is_everywhere(tile))) return tile->owner;
    return is_here && tile->keeper ? tile->keeper : device_main_host();
}

/* The other ranks' tiles of a PLD_COPY hold memory, which would have to go. */
bool tile_may_pass_to(const struct array *array, int64_t tile, const struct device *keeper) {
    return tile_is_on_rank_of(array->grid.tiles[tile], keeper) &&
           !(in_cluster() && distribution_is_copy(array->distribution) && !array->wrapping);
}

static bool is_stored(const struct view *view) { return view->array && view->kind == VIEW_DENSE; }

int64_t largest_tile_bytes(const struct view *view) {
    int64_t bytes = 0;
    if (is_stored(view) && view_size(view) && view->array->grid.count == 1)
        return view->array->grid.tiles[0]->planned_bytes;
    for (struct piece piece = {0}; is_stored(view) && view_next_piece(view, &piece);)
        bytes = most_of(bytes, view->array->grid.tiles[view_tile_of(view, piece)]->planned_bytes);
    return bytes;
}

/* To the devices that the call, as now placed, would use. */
static double moving_seconds(const struct call *call, const struct operand *operand,
                             int64_t *tasks) {
    const struct view *view = &operand->view;
    double seconds = 0;
    int64_t pieces = 0;
    for (struct piece piece = {0}; is_stored(view) && view_next_piece(view, &piece); pieces++) {
        const int64_t index = view_tile_of(view, piece);
        const struct tile *tile = view->array->grid.tiles[index];
        const struct device *device = call_device_for(call, view, piece);
        if (tile->cells) tile = cells_holder(tile, piece_footing(view, piece).area);
        if (tile_is_at(tile, device)) continue;
        if (operand->access == PLD_WRITE && view_covers_tile(view, index)) continue;
        const struct view needed = view_distinct(view_part(*view, piece));
        seconds += cost_of_moving(parcel_is_better(call, view, piece, device) ? view_bytes(&needed)
                                                                              : tile->planned_bytes,
                                  tile->owner, device);
    }
    *tasks = most_of(*tasks, pieces);
    return seconds;
}

struct option {
    const struct device *device;
    double running, moving;
};

static struct option weigh(struct call *call, const struct device *device, struct work work,
                           int count, const struct operand *operands) {
    struct option option = {.device = device};
    int64_t tasks = 1;
    call->device = device;
    for (int i = 0; i < count; i++) {
        bool is_repeat = false;
        for (int j = 0; j < i; j++)
            is_repeat = is_repeat || (operands[j].access != PLD_WRITE &&
                                      views_coincide(&operands[j].view, &operands[i].view));
        if (!is_repeat) option.moving += moving_seconds(call, &operands[i], &tasks);
    }
    option.running = cost_on(device, work) + (double)(tasks - 1) * cost_of_a_task(device);
    return option;
}

/* Adds a loss to the arrays that would have to move, and returns the greatest staying cost among
 * them. A negative loss clears their staying cost. */
static double staying_cost(const struct call *call, double loss, int count,
                           const struct operand *operands) {
    double total = 0;
    int64_t tasks = 0;
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < count; i++) {
            if (!moving_seconds(call, &operands[i], &tasks)) continue;
            struct array *array = operands[i].view.array;
            if (pass == 0) total = fmax(total, array->staying_cost + loss);
            if (pass == 1) array->staying_cost = loss < 0 ? 0 : total;
        }
    return total;
}

static void choose(struct call *call, struct work work, int64_t room, int count,
                   const struct operand *operands) {
    const struct device *roomiest = call->device;
    struct option fastest = {0}, cheapest = {0};
    for (int i = 0; i < devices_count(); i++) {
        const struct device *device = device_at(i);
        if (!place_allows(&call->allowance, device) || room + room / 32 > device->capacity)
            continue;
        const struct option option = weigh(call, device, work, count, operands);
        if (!fastest.device || option.running < fastest.running ||
            (option.running == fastest.running && option.moving < fastest.moving))
            fastest = option;
        if (!cheapest.device || option.running + option.moving < cheapest.running + cheapest.moving)
            cheapest = option;
    }
    call->device = fastest.device ? fastest.device : roomiest;
    const double loss = cheapest.running - fastest.running;
    if (loss > 0 && staying_cost(call, loss, count, operands) < fastest.moving - cheapest.moving)
        call->device = cheapest.device;
    else if (fastest.moving)
        staying_cost(call, -1, count, operands);
}

/* Ranks do not know where one another's tiles are at present, so they go by owners alone. */
static void choose_in_cluster(struct call *call, int count, const struct operand *operands) {
    const struct allowance *allowance = &call->allowance;
    call->device = allowance->cpus ? device_host_of(0) : device_at(0);
    for (int i = count - 1; i >= 0; i--) {
        const struct tile *tile = piece_tile(&operands[i].view, view_whole(&operands[i].view));
        if (tile && place_allows(allowance, tile->keeper)) call->device = tile->keeper;
    }
}

void call_choose_device(struct call *call, struct work work, int64_t workspace, int count,
                        const struct operand *operands) {
    int allowed = 0;
    for (int i = 0; i < devices_count() && (allowed < 2 || !in_cluster()); i++) {
        if (!place_allows(&call->allowance, device_at(i))) continue;
        if (!allowed++ || device_at(i)->capacity > call->device->capacity)
            call->device = device_at(i);
    }
    if (allowed < 2 || !call_ok(call)) return;
    if (in_cluster()) {
        choose_in_cluster(call, count, operands);
        return;
    }
    int64_t room = workspace / (call->model ? call->model->count : 1);
    for (int i = 0; i < count; i++) room += largest_tile_bytes(&operands[i].view);
    choose(call, work, room, count, operands);
}

static double weight_by_flops(const struct device *device, const void *allowance) {
    return weight_by_speed(device, allowance) > 0 ? device->flops : 0;
}

struct view call_share_out(struct call *call, const struct view *out, struct work work) {
    if (!call_ok(call) || !view_size(out)) return *out;
    const struct allowance *allowance = &call->allowance;
    const pld_spread kind = out->array->kind;
    int devices = 0;
    double seconds = INFINITY;
    for (int i = 0; i < devices_count(); i++) {
        if (!weight_by_flops(device_at(i), allowance)) continue;
        devices++;
        seconds = fmin(seconds, cost_on(device_at(i), (struct work){.flops = work.flops}));
    }
    if (devices < 2 || (kind != PLD_AUTOMATIC && kind != PLD_COPY) ||
        (allowance->threads == 1 && !in_cluster()) ||
        (seconds < WORTH_SHARING_SECONDS && allowance->gpu_count < 2))
        return *out;
    const struct weighting weighting = {weight_by_flops, allowance, NULL};
    return call_temporary_distribution(
        call, out->type, distribution_by(call->operation, PLD_BLOCK, view_size(out), weighting));
}

#define CODELET_SECONDS 100e-6 /* the least that a user's codelet is taken to run */

/* Whether its operands keep a task on the device: an output that is there, or inputs that would
 * take longer to move than the task to run. */
static bool is_tied_to(const struct device *device, const struct device *other, struct work work,
                       int count, const struct operand *operands) {
    int64_t bytes = 0;
    for (int i = 0; i < count; i++) {
        const struct view *view = &operands[i].view;
        const struct tile *tile = piece_tile(view, view_whole(view));
        if (!tile || !tile->owner || tile->owner->info.is_gpu != device->info.is_gpu) continue;
        if (operands[i].access != PLD_READ) return true;
        if (!tile_is_at(tile, other)) bytes += view_bytes(view);
    }
    return bytes &&
           cost_of_moving(bytes, device, other) > fmax(cost_on(device, work), CODELET_SECONDS);
}

void call_take_turns(struct call *call, struct work work, int count,
                     const struct operand *operands) {
    static int last;
    const struct device *chosen = call->device;
    if (!call_ok(call) || !call->floats) return;
    for (int i = 1; i <= devices_count(); i++) {
        const struct device *next = device_at((last + i) % devices_count());
        if (next->info.is_gpu != chosen->info.is_gpu || !place_allows(&call->allowance, next) ||
            next->capacity < chosen->capacity / 10 * 9)
            continue;
        if (is_tied_to(chosen, next, work, count, operands)) return;
        call->device = next;
        last = next->index;
        return;
    }
}
