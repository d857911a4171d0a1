#include "patterns/factor/tiling.h"

#include "array/wrapping.h"
#include "call/placement.h"
#include "net/cluster.h"
#include "patterns/map.h"

#include <math.h>
#include <time.h>

/* On one device, below which other devices would cost more than they save. */
#define WORTH_SHARING_ON_CPUS 1e-3
#define WORTH_SHARING_ON_GPUS 20e-3
enum { LEAST_ORDER_FOR_CORES = 512 };

/* ---- Choosing */

const struct device *fastest_owner(const struct call *call, const struct view *view) {
    const struct device *fastest = NULL;
    for (struct piece piece = {0}; view_next_piece(view, &piece);) {
        const struct device *owner = call_device_for(call, view, piece);
        if (!fastest || owner->flops > fastest->flops) fastest = owner;
    }
    return fastest ? fastest : call->device;
}

/* The matrix's owners, and for one that may move, the other host memories too. Tiles are dealt
 * evenly, so much slower devices are left out, unless their memory is needed. */
static void list_devices(struct call *call, struct tiling *tiling, const struct view *a) {
    bool *is_listed = call_scratch(call, devices_count(), sizeof *is_listed);
    tiling->devices = call_scratch(call, devices_count(), sizeof(struct device *));
    if (!call_ok(call)) return;
    for (struct piece piece = {0}; view_next_piece(a, &piece);)
        is_listed[call_device_for(call, a, piece)->index] = true;
    const bool takes_all_hosts =
        call->floats && !in_cluster() && !call->device->info.is_gpu && !call->allowance.threads;
    for (int i = devices_gpu_count(); i < devices_count() && takes_all_hosts; i++)
        is_listed[i] |= place_allows(&call->allowance, device_at(i));

    for (int takes_slow = 0; takes_slow < 2; takes_slow++) {
        double room = 0;
        tiling->count = 0;
        for (int i = 0; i < devices_count(); i++) {
            const struct device *device = device_at(i);
            if (!is_listed[i] || (!takes_slow && device->flops < call->device->flops / 4)) continue;
            tiling->devices[tiling->count++] = device;
            room += (double)device_host_of(device->info.rank)->capacity;
        }
        if (room > 3 * (double)view_bytes(a)) return;
    }
}

static int64_t cores_in(const struct call *call, const struct tiling *tiling) {
    int64_t cores = 0;
    for (int i = 0; i < tiling->count; i++)
        cores += least_of(tiling->devices[i]->info.cores,
                          call->allowance.threads ? call->allowance.threads : INT64_MAX);
    return cores;
}

static bool one_task_is_faster(const struct call *call, const struct tiling *tiling,
                               const struct view *a, double flops) {
    const struct device *device = call->device;
    if (view_is_dealt(a) || view_bytes(a) > devices_tile_bytes()) return false;
    if (tiling->count > 1)
        return call->floats && !call->allowance.gpu_count &&
               view_bytes(a) <= device->capacity / 4 &&
               cost_on(device, (struct work){.flops = flops}) <
                   (device->info.is_gpu ? WORTH_SHARING_ON_GPUS : WORTH_SHARING_ON_CPUS);
    if (device->info.is_gpu) return view_is_in_one_tile(a);
    return a->extent[ROWS] < LEAST_ORDER_FOR_CORES || cores_in(call, tiling) == 1;
}

/* Enough tiles to keep all workers busy, but large enough for a product to run at full speed. A GPU
 * must have room for some columns of them. */
static int64_t side_for(const struct call *call, const struct tiling *tiling,
                        const struct view *a) {
    enum { MOST_IN_A_ROW = 64, LEAST_ON_A_GPU = 64 };
    const bool on_gpus = call->device->info.is_gpu;
    const int64_t order = a->extent[ROWS], size = (int64_t)type_size(a->type),
                  unit = on_gpus ? 256 : 32;
    const double in_a_row =
        on_gpus ? 8 * sqrt(tiling->count) : 6 * sqrt((double)cores_in(call, tiling));
    int64_t side = divide_up((int64_t)((double)order / in_a_row), unit) * unit;
    side = on_gpus ? most_of(1024, least_of(side, 4096)) : most_of(order < 4096 ? 128 : 256, side);
    side = least_of(side, divide_up(order, 2 * squarest_grid(tiling->count) + 2));
    side = least_of(side, (int64_t)sqrt((double)devices_tile_bytes() / (double)size));
    side = most_of(side, divide_up(order, MOST_IN_A_ROW));
    for (int i = 0; i < tiling->count; i++) {
        const int64_t most =
            (int64_t)sqrt((double)tiling->devices[i]->capacity / LEAST_ON_A_GPU / (double)size);
        if (tiling->devices[i]->info.is_gpu)
            side = least_of(side, most > unit ? most / unit * unit : most);
    }
    return most_of(side, 1);
}

struct tiling tiling_for(struct call *call, const struct view *a, double flops) {
    struct tiling tiling = {0};
    if (!call_ok(call)) return tiling;
    call->device = fastest_owner(call, a);
    list_devices(call, &tiling, a);
    if (!call_ok(call) || one_task_is_faster(call, &tiling, a, flops)) return (struct tiling){0};
    tiling.side = side_for(call, &tiling, a);
    return tiling;
}

/* ---- Arrays */

struct view column_major_tile(struct call *call, pld_type type, int64_t rows, int64_t columns,
                              const struct device *device) {
    const struct view shape = {
        .layout = PLD_COLUMN_MAJOR, .dimensions = 2, .extent = {rows, columns}};
    return call_temporary(call, type, &shape, device);
}

static struct view dealt_array(struct call *call, const struct tiling *tiling,
                               const struct view *shape, const int64_t *tile, bool in_place) {
    const int64_t square[] = {tiling->side, tiling->side}, rows = squarest_grid(tiling->count);
    struct distribution *distribution =
        call_ok(call) ? distribution_new(call->operation, PLD_BLOCK_CYCLIC,
                                         shape->extent[line_axis(shape)], tiling->count)
                      : NULL;
    for (int i = 0; distribution && i < tiling->count; i++)
        distribution->shares[i] = (struct share){tiling->devices[i], 0};
    if (distribution)
        distribution_deal(distribution, tile ? tile : square,
                          (int64_t[]){rows, tiling->count / rows}, line_axis(shape));
    const struct view view =
        call_temporary_spread(call, shape->type, shape, distribution, in_place);
    if (view.array) view.array->is_read_often = view.array->grid.has_many_tiles = true;
    return view;
}

struct view tiling_array(struct call *call, const struct tiling *tiling, const struct view *shape,
                         const int64_t *tile) {
    if (tiling->count) return dealt_array(call, tiling, shape, tile, false);
    if (shape->dimensions == 1)
        return call_temporary_vector(call, shape->type, shape->extent[ROWS], call->device);
    return column_major_tile(call, shape->type, shape->extent[ROWS], shape->extent[COLUMNS],
                             call->device);
}

/* In the order of the caller's lines, so that each of its bands is needed only for a while. */
static void copy_tiles(struct call *call, const struct view *to, const struct view *from,
                       const struct view *tiled, enum coverage which) {
    if (!call_ok(call)) return;
    struct cutting cutting;
    cutting_begin(&cutting, to == tiled ? from : to);
    cutting_add(&cutting, tiled);
    call->has_many_tasks = tiled->array->grid.has_many_tiles;
    for (struct piece piece = {0}; call_ok(call) && cutting_next(&cutting, &piece);) {
        const struct view to_part = view_part(*to, piece), from_part = view_part(*from, piece);
        if (which == ALL_TILES || piece.first[COLUMNS] < piece_end(piece, ROWS))
            map_copy(call, &to_part, &from_part);
    }
    call->has_many_tasks = false;
}

void tiles_load(struct call *call, const struct view *tiled, const struct view *a,
                enum coverage which) {
    copy_tiles(call, tiled, a, tiled, which);
}

void tiles_store(struct call *call, const struct view *a, const struct view *tiled,
                 enum coverage which) {
    copy_tiles(call, a, tiled, tiled, which);
}

/* ---- The caller's own memory is cut anew where it lies. Tiles then go straight from there to a
 * GPU, while it computes on others, and back. */

static bool may_borrow(const struct call *call, const struct view *a) {
    const struct array *array = a->array;
    bool may = array->wrapping && !array->wrapping->home->info.is_gpu && a->type == array->type &&
               view_covers_array(a) && a->extent[line_axis(a)] == array->lines && !in_cluster() &&
               !call_enclosing();
    for (int64_t i = 0; may && i < array->grid.count; i++)
        may = tile_is_at(array->grid.tiles[i], array->wrapping->home);
    return may && call_ok(call);
}

/* Two views lie in the same memory. The tiles of one wait until those of the other are at home. */
static void hand_over(struct operation *operation, const struct view *to, const struct view *from) {
    struct cutting cutting;
    cutting_begin(&cutting, to);
    cutting_add(&cutting, to), cutting_add(&cutting, from);
    for (struct piece piece = {0}; !operation->refused && cutting_next(&cutting, &piece);) {
        const struct task_operand both[] = {
            {.tile = piece_tile(from, piece), .access = PLD_READ},
            {.tile = piece_tile(to, piece), .access = PLD_READ_WRITE}};
        if (both->tile)
            task_submit(operation, &(struct task_request){
                                       .device = both->tile->home, .count = 2, .operands = both});
    }
}

static struct view borrow(struct call *call, const struct tiling *tiling, const struct view *a,
                          const int64_t *tile) {
    const struct view tiled = dealt_array(call, tiling, a, tile, true);
    if (!call_ok(call)) return tiled;
    const struct grid *grid = &a->array->grid;
    for (int64_t i = 0; i < grid->count; i++)
        task_bring(call->operation, grid->tiles[i], grid->tiles[i]->home, PLD_READ_WRITE);
    hand_over(call->operation, &tiled, a);
    call->operation->wrote = call->has_written = true;
    return tiled;
}

/* Nothing else keeps later calls off the memory while the tasks use it. So if there was no memory
 * for this, it is tried again as those tasks end and free theirs. */
static void give_back(struct call *call, const struct view *a, const struct view *tiled) {
    hand_over(call->operation, a, tiled);
    for (bool is_back = call_ok(call); !is_back;) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        struct call again = call_inner(call->operation->call);
        again.operation->holdup = call->operation->holdup;
        hand_over(again.operation, a, tiled);
        is_back = call_ok(&again);
        if (again.operation->cause) again.operation->cause->told = true;
        call_close(&again);
    }
}

struct view tiles_open(struct call *call, const struct tiling *tiling, const struct view *a,
                       const struct view *shape, const int64_t *tile, enum coverage which) {
    if (view_is_dealt(a)) return *a;
    if (may_borrow(call, a)) return borrow(call, tiling, a, tile);
    const struct view tiled = dealt_array(call, tiling, shape, tile, false);
    tiles_load(call, &tiled, a, which);
    return tiled;
}

void tiles_close(struct call *call, const struct view *a, const struct view *tiled,
                 enum coverage which) {
    if (!tiled->array || tiled->array == a->array) return;
    if (tiled->array->wrapping)
        give_back(call, a, tiled);
    else
        tiles_store(call, a, tiled, which);
    call_drop(call, tiled);
}
