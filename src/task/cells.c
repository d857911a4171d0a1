#include "task/cells.h"

#include "base/regions.h"
#include "task/window/window.h"

#include <stdlib.h>
#include <sys/queue.h>

enum {
    MOST_CELLS = 256, /* that one operand reaches across; more are joined */
    MOST_RECUT = 64,  /* tiles in one task that cuts or joins */
    MOST_BROAD = 32,  /* uses in a row of most of a tile, after which its cells are joined */
    USUAL_OPERANDS = 24,
    RECENT_BITS = 6
};
#define WORTH_A_CORE_SECONDS 30e-6

struct cell {
    struct region region; /* first, so that a region leads to its cell */
    struct tile *tile;
};

struct cells {
    struct tile *whole;
    const struct device *home;
    struct region *set;
    struct region *recent[1 << RECENT_BITS]; /* that searches have found, by their first bytes */
    int broad_count;
    LIST_ENTRY(cells) link;
};

/* A GPU cannot evict a tile whose cells lie there. */
static LIST_HEAD(, cells) on_gpus;
static int64_t fixed_bytes[MOST_DEVICES];

/* ---- Finding cells */

/* With a gap after each line, so that whole lines are still lines. */
static struct region region_for(const struct tile *whole, struct area area) {
    const int64_t pitch = whole->shape.width + 1;
    return (struct region){.start =
                               (uintptr_t)(area.from[AREA_LINES] * pitch + area.from[AREA_BYTES]),
                           .width = area_extent(area, AREA_BYTES),
                           .lines = area_extent(area, AREA_LINES),
                           .pitch = pitch};
}

static struct tile *tile_at(const struct region *region) {
    return ((const struct cell *)region)->tile;
}

/* The list lasts until the next search. */
static int64_t find(struct region **found, const struct tile *whole, struct area area,
                    int64_t most) {
    const struct region wanted = region_for(whole, area);
    const uint64_t spread = wanted.start * UINT64_C(0x9e3779b97f4a7c15);
    struct region **recent = &whole->cells->recent[spread >> (64 - RECENT_BITS)];
    if (*recent && area_bytes(area) && area_contains(tile_at(*recent)->area, area)) {
        *found = *recent;
        (*found)->next_found = NULL;
        return 1;
    }
    const int64_t count = regions_find_overlaps(found, whole->cells->set, &wanted, most);
    if (count) *recent = *found;
    return count;
}

const struct tile *cells_holder(const struct tile *tile, struct area area) {
    struct region *found = NULL;
    if (tile->cells) find(&found, tile, area, 1);
    return found && area_contains(tile_at(found)->area, area) ? tile_at(found) : tile;
}

/* ---- Cutting and joining */

static void begin(struct cells *cells, struct tile *whole, const struct device *home) {
    const bool has_room = fixed_bytes[home->slot] + whole->bytes <= home->capacity / 2;
    *cells =
        (struct cells){whole, .home = home->info.is_gpu && !has_room ? device_main_host() : home};
    whole->cells = cells;
    whole->was_cut = true;
    if (!cells->home->info.is_gpu) return;
    fixed_bytes[home->slot] += whole->bytes;
    LIST_INSERT_HEAD(&on_gpus, cells, link);
}

static void end(struct tile *whole) {
    struct cells *cells = whole->cells;
    if (cells->home->info.is_gpu) {
        fixed_bytes[cells->home->slot] -= whole->bytes;
        LIST_REMOVE(cells, link);
    }
    whole->cells = NULL;
    free(cells);
}

/* Some old tiles, and the new ones that take their place. */
struct recut {
    struct operation *operation;
    struct cells *cells;
    struct region *made; /* the new cells, of earlier tasks too */
    int old_count, new_count;
    struct tile *olds[MOST_RECUT], *news[MOST_RECUT];
};

static struct tile *new_cell(struct recut *recut, struct area area) {
    struct tile *whole = recut->cells->whole;
    struct cell *cell = malloc(sizeof *cell);
    struct tile *tile = cell ? tile_new_cell(whole, area, recut->cells->home) : NULL;
    if (!operation_needs(recut->operation, tile)) {
        free(cell);
        return NULL;
    }
    *cell = (struct cell){region_for(whole, area), tile};
    cell->region.next_found = recut->made;
    recut->made = &cell->region;
    return tile;
}

static void free_cells(struct region *list, struct operation *freer) {
    for (struct region *next; list; list = next) {
        next = list->next_found;
        tile_free(tile_at(list), freer);
        free(list);
    }
}

/* Readers of the new tiles need not wait for readers of the old, but their writers must. */
static int list_readers(struct task_operand *operands, bool *are_long, const struct recut *recut) {
    int count = 0;
    for (int i = 0; i < recut->new_count; i++) {
        struct area read = {0};
        for (int k = 0; k < recut->old_count; k++)
            read = area_around(read, area_shared(recut->olds[k]->read, recut->news[i]->area));
        if (area_bytes(read))
            operands[count++] =
                (struct task_operand){recut->news[i], .access = PLD_READ, .footing.area = read};
    }
    for (int i = 0; i < recut->old_count; i++) {
        if (!area_bytes(recut->olds[i]->read)) continue;
        operands[count++] = (struct task_operand){recut->olds[i], .access = PLD_WRITE, true};
        *are_long |= recut->olds[i]->is_read_at_length;
    }
    return count;
}

static void launch_recut(const struct recut *recut) {
    struct task_operand tiles[MOST_RECUT], readers[MOST_RECUT];
    struct operation *operation = recut->operation;
    const struct device *home = recut->cells->home;
    const struct tile *whole = recut->cells->whole;
    const bool zeroes = !whole->owner && !home->info.is_gpu;
    const struct work work = {.bytes = zeroes ? (double)whole->bytes : 0};
    const struct task_needs needs = {zeroes ? cost_threads(home, work, 0) : 1, 0,
                                     cost_on(home, work)};
    struct task_request request = {.device = home,
                                   .operands = tiles,
                                   .call = operation->call,
                                   .needs = &needs,
                                   .role = TASK_RECUTS};
    bool are_long = false;
    const int reader_count = list_readers(readers, &are_long, recut);
    for (int i = 0; i < recut->old_count; i++)
        tiles[request.count++] = (struct task_operand){recut->olds[i], .access = PLD_READ};
    for (int i = 0; i < recut->new_count; i++)
        tiles[request.count++] = (struct task_operand){recut->news[i], .access = PLD_WRITE, true};
    task_launch(operation, &request);
    if (!reader_count || operation->refused) return;

    request.operands = readers, request.count = reader_count;
    request.needs = NULL, request.may_be_long = are_long, request.role = TASK_ORDERS;
    if (!task_launch_order(&request)) operation_needs(operation, NULL);
}

static void add_old(struct recut *recut, struct tile *old, struct area hole, bool is_last) {
    struct area rests[AREA_MOST_RESTS];
    const int count = area_without(rests, old->area, hole);
    recut->olds[recut->old_count++] = old;
    for (int i = 0; i < count; i++) recut->news[recut->new_count++] = new_cell(recut, rests[i]);
    if (!is_last && recut->old_count + recut->new_count < MOST_RECUT - AREA_MOST_RESTS) return;
    if (!recut->operation->refused) launch_recut(recut);
    recut->old_count = 0, recut->new_count = 1;
}

/* Makes an area one tile: a cell, or the whole again. `home` is for a tile that is not cut yet. If
 * the operation is refused, the cells stay as they were. */
static struct tile *carve(struct operation *operation, struct tile *whole, struct area area,
                          const struct device *home) {
    const bool is_first = !whole->cells, joins = area_contains(area, whole->area);
    if (operation->refused || (is_first && joins)) return operation->refused ? NULL : whole;
    struct region *olds = NULL;
    if (is_first) {
        struct cells *cells = operation_needs(operation, malloc(sizeof *cells));
        if (!cells) return NULL;
        begin(cells, whole, home);
    } else if (find(&olds, whole, area, INT64_MAX) == 1 &&
               area_contains(area, tile_at(olds)->area)) {
        return tile_at(olds);
    }

    struct cells *cells = whole->cells;
    struct recut recut = {operation, cells, .new_count = 1};
    struct tile *carved = recut.news[0] = joins ? whole : new_cell(&recut, area);
    if (is_first) add_old(&recut, whole, area, true);
    for (const struct region *old = olds; old; old = old->next_found)
        add_old(&recut, tile_at(old), area, !old->next_found);
    if (operation->refused) {
        free_cells(recut.made, NULL);
        if (is_first) end(whole);
        return NULL;
    }

    for (const struct region *old = olds; old && !joins; old = old->next_found)
        regions_remove(&cells->set, old);
    memset(cells->recent, 0, sizeof cells->recent);
    for (struct region *made = recut.made; made; made = made->next_found)
        regions_add(&cells->set, made);
    free_cells(olds, NULL);
    if (is_first) tile_plan_use(whole, cells->home, area, true);
    if (joins) end(whole);
    return carved;
}

static const struct device *whereabouts(const struct tile *tile, const struct device *otherwise) {
    if (tile->owner) return tile->owner;
    return tile->keeper && device_is_local(tile->keeper) ? tile->keeper : otherwise;
}

struct tile *cells_isolate(struct operation *operation, struct tile *tile, struct area area) {
    return carve(operation, tile, area, whereabouts(tile, device_main_host()));
}

void cells_free(struct tile *tile, struct operation *freer) {
    if (tile->cells) {
        struct region *all;
        find(&all, tile, tile->area, INT64_MAX);
        free_cells(all, freer);
        end(tile);
        tile->has_left_marks = true;
    }
    tile_free(tile, freer);
}

/* ---- What a task wants */

static struct area area_of(const struct task_operand *operand) {
    return operand->footing.area.to[AREA_LINES] ? operand->footing.area : operand->tile->area;
}

static double bytes_of(const struct task_request *request) {
    double bytes = 0;
    for (int i = 0; i < request->count; i++)
        if (request->operands[i].tile) bytes += (double)area_bytes(area_of(&request->operands[i]));
    return bytes;
}

static bool is_small_part(const struct task_operand *operand) {
    return area_bytes(area_of(operand)) <= operand->tile->planned_bytes / 2;
}

/* A team keeps all cores busy by itself, and so does a GPU. */
static bool is_worth_a_core(const struct task_request *request) {
    const struct device *device = request->device;
    const struct work work = {bytes_of(request), request->flops, 0};
    return !device->info.is_gpu && cost_on(device, work) > WORTH_A_CORE_SECONDS &&
           (request->is_one_of_many || cost_threads(device, work, 0) == 1);
}

/* Whether the operand should be cut out of a tile or cell that holds more. A reader that waited for
 * a loan would hold up the join, and with it other readers. */
static bool wants_own_cell(const struct task_request *request, const struct task_operand *operand,
                           const struct tile *holder) {
    const struct area area = area_of(operand);
    if (operand->access == PLD_READ) return (operand->stays || request->choices) && !loans_exist();
    if (request->may_be_long || operand->stays) return true;
    if (holder->is_read_at_length && !areas_overlap(holder->read, area)) return true;
    return is_small_part(operand) && is_worth_a_core(request);
}

static bool is_away(const struct task_request *request, const struct tile *tile) {
    return request->choices || request->device != tile->cells->home;
}

static void suit_uncut(struct operation *operation, const struct task_request *request,
                       const struct task_operand *operand) {
    struct tile *tile = operand->tile;
    const struct area area = area_of(operand);
    if (area_contains(area, tile->area) || tile->temporary ||
        !wants_own_cell(request, operand, tile))
        return;
    const bool stays = operand->stays || request->choices;
    carve(operation, tile, area, stays ? whereabouts(tile, request->device) : request->device);
}

/* Cells that are not needed any more are joined, but not so soon that a loop would cut them again.
 */
static void suit_cut(struct operation *operation, const struct task_request *request,
                     const struct task_operand *operand) {
    struct tile *tile = operand->tile;
    const struct area area = area_of(operand);
    struct region *found;
    const int64_t count = find(&found, tile, area, MOST_CELLS + 1);
    const bool is_broad = !is_small_part(operand) && !(request->kernel && request->may_be_long);
    tile->cells->broad_count = is_broad ? tile->cells->broad_count + 1 : 0;
    if (is_broad && (!request->kernel || is_away(request, tile) || count > MOST_CELLS ||
                     tile->cells->broad_count > MOST_BROAD)) {
        cells_join(operation, tile);
        return;
    }
    if (count == 1 && area_contains(area, tile_at(found)->area)) return;
    bool carves = count > MOST_CELLS || is_away(request, tile);
    for (; found && !carves; found = found->next_found)
        carves = !area_contains(area, tile_at(found)->area) &&
                 wants_own_cell(request, operand, tile_at(found));
    if (carves) carve(operation, tile, area, NULL);
}

/* A task may need several times its operands, with its workspace and the tasks beside it. */
static void make_room(struct operation *operation, const struct task_request *request) {
    const struct device *device = request->device;
    if (!fixed_bytes[device->slot]) return;
    const double room = (double)device->capacity - 4 * bytes_of(request);
    for (struct cells *cells = LIST_FIRST(&on_gpus), *next;
         cells && (double)fixed_bytes[device->slot] > room; cells = next) {
        next = LIST_NEXT(cells, link);
        if (cells->home == device) cells_join(operation, cells->whole);
    }
}

/* Returns how many more cells the operands reach into. One may have spoiled another's cell. */
static int count_unseen(struct operation *operation, const struct task_request *request) {
    int count = 0;
    for (int i = 0; i < request->count; i++) {
        struct tile *tile = request->operands[i].tile;
        struct region *found;
        if (!tile || !tile->cells) continue;
        const int64_t cells = find(&found, tile, area_of(&request->operands[i]), INT64_MAX);
        if (cells > 1 && is_away(request, tile)) cells_join(operation, tile);
        count += (int)cells - 1;
    }
    return count;
}

static struct task_operand in_cell(struct task_operand operand, struct tile *cell) {
    if (!operand.footing.pitch)
        operand.footing =
            (struct footing){operand.tile->area, {0, 0}, cell->shape.pitch, operand.renews};
    operand.tile = cell;
    operand.renews = operand.access == PLD_WRITE && operand.footing.fills &&
                     area_contains(operand.footing.area, cell->area);
    return operand;
}

static void launch_on_cells(struct operation *operation, struct task_request request) {
    struct task_operand usual[USUAL_OPERANDS];
    const int most = request.count + count_unseen(operation, &request);
    struct task_operand *operands =
        most <= USUAL_OPERANDS ? usual : malloc((size_t)most * sizeof *operands);
    if (!operation_needs(operation, operands)) return;
    for (int i = 0; i < request.count && !operation->refused; i++) {
        const struct task_operand *given = &request.operands[i];
        struct region *found = NULL;
        if (given->tile && given->tile->cells) find(&found, given->tile, area_of(given), INT64_MAX);
        operands[i] = found ? in_cell(*given, tile_at(found)) : *given;
        while (found && (found = found->next_found))
            operands[request.count + request.unseen_count++] = in_cell(*given, tile_at(found));
    }
    request.operands = operands;
    task_launch(operation, &request);
    if (operands != usual) free(operands);
}

void cells_launch(struct operation *operation, const struct task_request *request) {
    bool has_cells = false;
    make_room(operation, request);
    for (int i = 0; i < request->count && !operation->refused; i++) {
        const struct task_operand *operand = &request->operands[i];
        if (!operand->tile) continue;
        (operand->tile->cells ? suit_cut : suit_uncut)(operation, request, operand);
        has_cells |= operand->tile->cells != NULL;
    }
    if (has_cells && !operation->refused)
        launch_on_cells(operation, *request);
    else
        task_launch(operation, request);
}
