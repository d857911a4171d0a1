#include "array/sparse.h"

#include "array/create.h"
#include "array/csr.h"
#include "array/files.h"
#include "array/host.h"
#include "array/map.h"
#include "codelets/sparse.h"
#include "runtime/runtime.h"

#include <inttypes.h>
#include <stdlib.h>

static struct view vector_of(struct array *array) {
    return view_of_array(array, 1, array->lines, 1, PLD_ROW_MAJOR);
}

struct view view_stored(const struct view *view) {
    return view->kind == VIEW_SPARSE ? vector_of(view->array) : *view;
}

void sparse_band(struct band *band, struct array *sparse, int64_t index) {
    const struct sparsity *sparsity = sparse->sparsity;
    const struct band_start from = sparsity->bands[index], to = sparsity->bands[index + 1];
    const struct piece entries = {{from.entry, 0}, {to.entry - from.entry, 1}};
    const struct piece rows = {{from.row, 0}, {to.row - from.row, 1}};
    struct array *const parts[BAND_OPERANDS] = {sparse, sparsity->columns, sparsity->starts};
    for (int i = 0; i < BAND_OPERANDS; i++) {
        band->views[i] = vector_of(parts[i]);
        band->operands[i] =
            (struct piece_operand){&band->views[i], i == BAND_STARTS ? rows : entries, PLD_READ};
    }
}

struct view sparse_expand(struct call *call, const struct view *view) {
    if (view->kind != VIEW_SPARSE) return *view;
    const bool is_turned = view->layout == PLD_COLUMN_MAJOR;
    const struct view upright = is_turned ? view_transposed(*view) : *view;
    const struct view dense = call_temporary(call, view->type, &upright, TILED_AS_USUAL);
    const struct sparsity *sparsity = view->array->sparsity;
    for (int64_t i = 0; i < sparsity->band_count && view_size(&dense); i++) {
        struct band band;
        sparse_band(&band, view->array, i);
        const int64_t last = sparsity->bands[i + 1].row;
        for (int64_t row = sparsity->bands[i].row, end; row < last && call_ok(call); row = end) {
            end = least_of(last, view_next_cut(&dense, ROWS, row));
            const struct piece_operand operands[EXPAND_OPERANDS] = {
                {&dense, {{row, 0}, {end - row, dense.extent[COLUMNS]}}, PLD_WRITE},
                band.operands[BAND_VALUES],
                band.operands[BAND_COLUMNS],
                band.operands[BAND_STARTS]};
            piece_submit(call, call->device, &(struct job){.kernel = &expand_kernel},
                         EXPAND_OPERANDS, operands);
        }
    }
    return is_turned ? view_transposed(dense) : dense;
}

pld_future sparse_read_async(int64_t *row_starts, int64_t *column_indices, void *values,
                             pld_array sparse) {
    struct call call = call_begin("pld_save");
    const struct view view = call_input(&call, "the array", sparse);
    if (call_ok(&call)) {
        const struct sparsity *sparsity = view.array->sparsity;
        const struct view stored = vector_of(view.array), starts = vector_of(sparsity->starts);
        const struct view columns = vector_of(sparsity->columns);
        row_starts[sparsity->starts->lines] = view_size(&stored);
        host_read(&call, row_starts, &starts);
        host_read(&call, values, &stored);
        call.device = device_main_host();
        const struct view wide = map_snapshot(&call, &columns, PLD_I64, TILED_AS_USUAL);
        host_read(&call, column_indices, &wide);
    }
    return call_end(&call);
}

/* ---- Making one */

static void check_indices(struct call *call, const char *name, const int64_t *indices,
                          int64_t count, int64_t extent) {
    CALL_REQUIRE(call, indices || !count, "%s is NULL", name);
    for (int64_t i = 0; i < count && indices && call_ok(call); i++)
        CALL_REQUIRE(call, indices[i] >= 0 && indices[i] < extent,
                     "%s[%" PRId64 "] is %" PRId64 ", not in [0, %" PRId64 ")", name, i, indices[i],
                     extent);
}

static void check_starts(struct call *call, struct entries *entries) {
    const int64_t *starts = entries->row_starts;
    CALL_REQUIRE(call, starts, "row_starts is NULL");
    if (!call_ok(call) || !starts) return;
    CALL_REQUIRE(call, starts[0] == 0, "row_starts[0] is %" PRId64 ", not 0", starts[0]);
    for (int64_t i = 1; i <= entries->rows && call_ok(call); i++)
        CALL_REQUIRE(call, starts[i] >= starts[i - 1],
                     "row_starts[%" PRId64 "] is %" PRId64 ", less than the one before", i,
                     starts[i]);
    entries->count = starts[entries->rows];
}

static void check(struct call *call, struct entries *entries, bool has_starts) {
    create_check(call,
                 &(struct shape){entries->type, 2, entries->rows, entries->columns, PLD_ROW_MAJOR});
    CALL_REQUIRE(call, entries->columns <= INT64_MAX / most_of(entries->rows, 1),
                 "%" PRId64 " x %" PRId64 " positions do not fit an int64_t", entries->rows,
                 entries->columns);
    if (call_ok(call) && entries->rows > device_main_host()->capacity / (int64_t)sizeof(int64_t))
        operation_refuse(call->operation, PLD_E_MEMORY,
                         "the host has no room for the starts of %" PRId64 " rows", entries->rows);
    if (has_starts) check_starts(call, entries);
    CALL_REQUIRE(call, entries->count >= 0, "count is %" PRId64, entries->count);
    if (!has_starts)
        check_indices(call, "row_indices", entries->row_indices, entries->count, entries->rows);
    check_indices(call, "column_indices", entries->column_indices, entries->count,
                  entries->columns);
    CALL_REQUIRE(call, entries->values || !entries->count, "values is NULL");
}

/* Fills in `bands` unless it is NULL, and returns their number. */
static int64_t cut_bands(struct band_start *bands, const int64_t *starts, int64_t rows) {
    const int64_t word = sizeof(int64_t);
    const int64_t most = most_of(1, array_tile_limit(2 * word * (starts[rows] + rows)) / word);
    int64_t count = 0, row = 0;
    do {
        const int64_t first = row;
        if (bands) bands[count] = (struct band_start){row, starts[row]};
        count++;
        row = least_of(rows, row + 1);
        while (row < rows && row - first < most && starts[row + 1] - starts[first] <= most) row++;
    } while (row < rows);
    if (bands) bands[count] = (struct band_start){rows, starts[rows]};
    return count;
}

static void store_part(struct call *call, struct array *part, const struct sparsity *sparsity,
                       const void *values) {
    int64_t *firsts = call_ok(call) ? malloc((size_t)sparsity->band_count * sizeof *firsts) : NULL;
    if (!firsts) operation_refuse(call->operation, PLD_E_MEMORY, "no host memory is left");
    for (int64_t i = 0; firsts && i < sparsity->band_count; i++)
        firsts[i] = part == sparsity->starts ? sparsity->bands[i].row : sparsity->bands[i].entry;
    if (firsts && array_cut(call->operation, part, sparsity->band_count, firsts)) {
        const struct view view = vector_of(part);
        host_write(call, &view, values);
    }
    free(firsts);
}

static struct array *store(struct call *call, const struct entries *entries,
                           const struct csr *csr) {
    struct operation *operation = call->operation;
    const int64_t band_count = cut_bands(NULL, csr->row_starts, entries->rows);
    struct array *array = array_new(operation, entries->type, csr->count, 1);
    struct sparsity *sparsity =
        array ? malloc(sizeof *sparsity + ((size_t)band_count + 1) * sizeof *sparsity->bands)
              : NULL;
    if (!sparsity) {
        operation_refuse(operation, PLD_E_MEMORY, "no host memory is left");
        return array;
    }
    array->sparsity = sparsity;
    sparsity->band_count = cut_bands(sparsity->bands, csr->row_starts, entries->rows);
    sparsity->columns = array_new(operation, csr->column_type, csr->count, 1);
    sparsity->starts = array_new(operation, PLD_I64, entries->rows, 1);

    host_place_write(call, &(struct view){0},
                     (csr->count + entries->rows) * (int64_t)sizeof(int64_t));
    store_part(call, array, sparsity, csr->values);
    store_part(call, sparsity->columns, sparsity, csr->columns);
    store_part(call, sparsity->starts, sparsity, csr->row_starts);
    return array;
}

static pld_array make(const char *name, struct entries entries, bool has_starts) {
    struct call call = call_begin(name);
    struct csr csr = {0};
    runtime_unlock(); /* other threads may submit during the long part */
    check(&call, &entries, has_starts);
    if (call_ok(&call) && !csr_build(&csr, &entries))
        operation_refuse(call.operation, PLD_E_MEMORY,
                         "the host has no room for %" PRId64 " entries", entries.count);
    runtime_lock();

    struct view view = {0};
    struct array *array = call_ok(&call) ? store(&call, &entries, &csr) : NULL;
    if (array) view = view_of_array(array, 2, entries.rows, entries.columns, PLD_ROW_MAJOR);
    view.kind = VIEW_SPARSE;
    view.value.i64 = csr.count;
    const pld_future stored = call.operation->future;
    pld_array result = create_end(&call, view);
    future_settle(stored);
    csr_free(&csr);
    if (!operation_cause(stored) || array_status(result)) return result;
    pld_free(result);
    return view_export((struct view){.kind = VIEW_FAILED, .failure = stored});
}

pld_array pld_sparse(pld_type type, int64_t rows, int64_t columns, const int64_t *row_starts,
                     const int64_t *column_indices, const void *values) {
    return make(__func__,
                (struct entries){type, rows, columns, 0, row_starts, NULL, column_indices, values},
                true);
}

pld_array pld_sparse_from_triplets(pld_type type, int64_t rows, int64_t columns, int64_t count,
                                   const int64_t *row_indices, const int64_t *column_indices,
                                   const void *values) {
    return make(
        __func__,
        (struct entries){type, rows, columns, count, NULL, row_indices, column_indices, values},
        false);
}
