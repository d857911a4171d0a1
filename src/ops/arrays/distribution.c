/* Giving an array a distribution, and asking about it. */
#include "array/axes.h"
#include "array/sparsity.h"
#include "future/future.h"
#include "ops/arrays/sparse_read.h"
#include "ops/check.h"
#include "ops/user_code/reducer.h"
#include "patterns/distribute.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static int64_t lines_of(const struct view *view) {
    return view->extent[view->kind == VIEW_DENSE ? cut_axis_of(view) : line_axis(view)];
}

static double weight_like(const struct device *device, const void *model) {
    const struct interval range = owned_range(model, device);
    return (double)(range.to - range.from);
}

static void check_weights(struct call *call, const double *weights) {
    bool any = false;
    for (int i = 0; i < devices_count(); i++) {
        CALL_REQUIRE(call, weights[i] >= 0 && isfinite(weights[i]), "weights[%d] is %g", i,
                     weights[i]);
        any = any || weights[i] > 0;
    }
    CALL_REQUIRE(call, any, "all %d weights are 0", devices_count());
}

static void check(struct call *call, const pld_distribution *wanted) {
    const pld_spread kind = wanted->kind;
    const bool has_blocks = kind == PLD_BLOCK || kind == PLD_OVERLAP;
    CALL_REQUIRE(call, (unsigned)kind <= PLD_BLOCK_CYCLIC, "kind is %d, not a pld_spread",
                 (int)kind);
    CALL_REQUIRE(call, RESERVED_IS_ZERO(wanted),
                 "the reserved fields of distribution must be zero");
    CALL_REQUIRE(call, wanted->radius >= 0, "radius is %" PRId64 ", and must not be negative",
                 wanted->radius);
    CALL_REQUIRE(call, !wanted->combine || kind == PLD_COPY,
                 "combine is set, but only PLD_COPY has one");
    CALL_REQUIRE(call, !(has_blocks && wanted->like && wanted->weights),
                 "both like and weights are set");
    CALL_REQUIRE(call, kind != PLD_BLOCK_CYCLIC || !wanted->like,
                 "like is set, but PLD_BLOCK_CYCLIC takes none; pld_like copies a distribution");
    for (int i = 0; i < 2; i++) {
        CALL_REQUIRE(call, wanted->tile[i] >= 0 && wanted->grid[i] >= 0,
                     "tile[%d] is %" PRId64 " and grid[%d] is %" PRId64
                     ", and neither may be negative",
                     i, wanted->tile[i], i, wanted->grid[i]);
        CALL_REQUIRE(call, kind == PLD_BLOCK_CYCLIC || (!wanted->tile[i] && !wanted->grid[i]),
                     "tile or grid is set, but only PLD_BLOCK_CYCLIC has them");
    }
    if (wanted->weights && kind != PLD_SINGLE && kind != PLD_AUTOMATIC)
        check_weights(call, wanted->weights);
    if (kind == PLD_SINGLE && (wanted->device < 0 || wanted->device >= devices_count()))
        operation_refuse(call->operation, PLD_E_DEVICE, "device is %d, but the devices are 0 to %d",
                         wanted->device, devices_count() - 1);
}

static struct distribution *distribution_for(struct call *call, const struct view *view,
                                             const pld_distribution *wanted) {
    const int64_t lines = lines_of(view);
    const int64_t *starts = view->array->sparsity ? view->array->sparsity->row_starts : NULL;
    if (wanted->kind == PLD_SINGLE)
        return distribution_on(call->operation, PLD_SINGLE, lines, device_at(wanted->device));
    if (wanted->kind == PLD_AUTOMATIC) {
        struct distribution *bands = distribution_automatic(call->operation, &call->allowance,
                                                            lines, view_bytes(view), NULL);
        if (bands && !bands->shares->device) bands->shares->device = device_main_host();
        return bands;
    }

    struct weighting weighting = {weight_from_table, wanted->weights, starts};
    struct view model = {0};
    if (wanted->like && wanted->kind != PLD_COPY) {
        model = call_peek(call, "like", *wanted->like);
        CALL_REQUIRE(call, model.array && !distribution_is_copy(model.array->distribution),
                     "like is a constant or a PLD_COPY, and has no blocks");
        CALL_REQUIRE(call, !distribution_is_cyclic(model.array->distribution),
                     "like is PLD_BLOCK_CYCLIC, and has no blocks");
        if (model.kind == VIEW_SPARSE && model.layout == PLD_COLUMN_MAJOR)
            model = view_transposed(model);
        CALL_REQUIRE(call, lines_of(&model) == lines,
                     "the array has %" PRId64 " lines to cut, like has %" PRId64, lines,
                     lines_of(&model));
        call_settle(call, &model);
    }
    if (model.array && (view_size(&model) || (model.kind == VIEW_SPARSE && lines))) {
        weighting = (struct weighting){weight_like, &model, NULL};
    } else if (!wanted->weights) {
        call->allowance = place_allowance(call->operation);
        weighting = (struct weighting){weight_by_speed, &call->allowance, starts};
    }
    return call_ok(call) ? distribution_by(call->operation, wanted->kind, lines, weighting) : NULL;
}

static void choose_grid(struct call *call, int64_t grid[2], int64_t devices, bool is_column) {
    if (!grid[ROWS] && !grid[COLUMNS]) grid[ROWS] = is_column ? devices : squarest_grid(devices);
    for (int axis = ROWS; axis <= COLUMNS; axis++)
        if (!grid[axis]) grid[axis] = most_of(1, devices / most_of(1, grid[!axis]));
    CALL_REQUIRE(
        call, grid[ROWS] <= devices / grid[COLUMNS],
        "the grid is %" PRId64 " x %" PRId64 ", but there %s %" PRId64 " device%s to fill it",
        grid[ROWS], grid[COLUMNS], devices == 1 ? "is" : "are", devices, devices == 1 ? "" : "s");
}

/* Large enough for a product to run at full speed, if that leaves each device several. */
static int64_t usual_side(const struct view *view, const struct distribution *cyclic,
                          int64_t places) {
    enum { ON_CPUS = 512, ON_GPUS = 2048, LEAST = 64, EACH = 4 };
    const bool is_column = view->extent[COLUMNS] == 1;
    const int64_t most = array_tile_limit(view_bytes(view)) / (int64_t)type_size(view->type);
    const int64_t longest = most_of(view->extent[ROWS], view->extent[COLUMNS]);
    int64_t side = cyclic->shares->device->info.is_gpu ? ON_GPUS : ON_CPUS;
    if (is_column) side *= side;
    while (side > 1 && ((is_column ? side : side * side) > most ||
                        (side > LEAST && side * places * EACH > longest)))
        side /= 2;
    return side;
}

static void lay_out_grid(struct call *call, struct distribution *cyclic, const struct view *view,
                         const pld_distribution *wanted) {
    int64_t grid[] = {wanted->grid[ROWS], wanted->grid[COLUMNS]};
    CALL_REQUIRE(call, view->kind != VIEW_SPARSE,
                 "a sparse matrix is cut only between rows, and cannot be PLD_BLOCK_CYCLIC");
    choose_grid(call, grid, cyclic->count, view->extent[COLUMNS] == 1);
    if (!call_ok(call)) return;

    const int64_t side = usual_side(view, cyclic, most_of(grid[ROWS], grid[COLUMNS]));
    const int64_t tile[] = {wanted->tile[ROWS] ? wanted->tile[ROWS] : side,
                            wanted->tile[COLUMNS] ? wanted->tile[COLUMNS] : side};
    distribution_deal(cyclic, tile, grid, line_axis(view));
}

/* A GPU's share may stream through it, but a host memory's has nowhere else to be. */
static void check_room(struct call *call, const struct view *view,
                       const struct distribution *distribution) {
    const struct view stored = view_stored(view);
    for (int i = 0; i < distribution->count; i++) {
        const struct device *device = distribution->shares[i].device;
        const int64_t lines =
            distribution_is_copy(distribution) ? distribution->lines
            : distribution_is_cyclic(distribution)
                ? distribution->lines / distribution->count
                : distribution_end(distribution, i) - distribution->shares[i].first;
        const double bytes =
            (double)view_bytes(&stored) * (double)lines / (double)most_of(distribution->lines, 1);
        if (!device->info.is_gpu && bytes > (double)device->capacity)
            operation_refuse(call->operation, PLD_E_MEMORY,
                             "device %d (%s) would hold %.0f bytes, but has %" PRId64,
                             device->index, device->info.name, bytes, device->capacity);
    }
}

/* The tiles stay where they are, and are free to move from now on. */
static void set_free(struct array *array) {
    if (!array->distribution) return;
    array->distribution->count = distribution_parts(array->distribution);
    array->distribution->kind = PLD_AUTOMATIC;
    array->distribution->combine = NULL;
    array->cut_count++;
}

static void apply(struct call *call, const struct view *view, const pld_distribution *wanted) {
    struct array *array = view->array;
    if (wanted->kind == PLD_AUTOMATIC && array->kind != PLD_BLOCK_CYCLIC) {
        for (int i = 0; i < array_part_count(array); i++) set_free(array_part(array, i));
        array->kind = PLD_AUTOMATIC;
        return;
    }
    const pld_reducer *combine =
        wanted->combine ? reducer_check(call, "combine", wanted->combine) : NULL;
    if (combine) reducer_check_type(call, "combine", combine, "the array", view->type);
    struct distribution *distribution = distribution_for(call, view, wanted);
    if (distribution_is_cyclic(distribution)) lay_out_grid(call, distribution, view, wanted);
    if (distribution) check_room(call, view, distribution);
    if (!distribution || !call_ok(call)) {
        free(distribution);
        return;
    }
    distribution->combine = combine;
    distribution->radius = wanted->kind == PLD_OVERLAP ? wanted->radius : 0;
    distribute(call, array, distribution);
    if (array->distribution) array->kind = array->distribution->kind;
}

pld_future pld_distribute(pld_array array, const pld_distribution *distribution) {
    sparse_learn_starts(array);
    struct call call = call_begin(__func__);
    call_require_unrecorded(&call);
    const struct view view = call_peek(&call, "the array", array);
    if (view.array && !call.is_alone) array_merge_copies(view.array);
    call_require_unmarked(&call, &view);
    call_note_use(&call, view.array, true);
    CALL_REQUIRE(&call, !view.is_derived, "it takes an array, not a view or a constant");
    CALL_REQUIRE(&call, distribution, "distribution is NULL");
    if (view.array && view.array->sparsity && !view.array->sparsity->row_starts)
        operation_refuse(call.operation, PLD_E_MEMORY,
                         "the starts of all rows could not be gathered");
    if (distribution) check(&call, distribution);
    struct view matrix = view;
    if (call_ok(&call) && view_is_tensor(&view))
        matrix = view.layout == PLD_ROW_MAJOR ? view_of_lines(view.array)
                                              : view_transposed(view_of_lines(view.array));
    if (distribution && matrix.array && call_ok(&call)) apply(&call, &matrix, distribution);
    return call_end(&call);
}

pld_spread pld_spread_of(pld_array array) {
    const struct view view = view_of(array);
    return table_distribution_of(view.slot, view.generation);
}

pld_status pld_owned_range(int64_t *from, int64_t *to, pld_array array, int device) {
    struct call call = call_begin_alone(__func__);
    const struct view view = call_peek(&call, "the array", array);
    CALL_REQUIRE(&call, from && to, "%s is NULL", from ? "to" : "from");
    CALL_REQUIRE(&call, view.array, "a constant has no owner");
    if (device < 0 || device >= devices_count())
        operation_refuse(call.operation, PLD_E_DEVICE, "there is no device %d, only 0 to %d",
                         device, devices_count() - 1);
    call_settle(&call, &view);
    require_contiguous_parts(&call, &view);
    if (call_ok(&call) && from && to) {
        const struct interval range = owned_range(&view, device_at(device));
        *from = range.from;
        *to = range.to;
    }
    return future_wait_here(call_end(&call));
}
