/* Making sparse matrices. */
#include "array/csr.h"
#include "array/derive.h"
#include "base/float_state.h"
#include "base/state.h"
#include "call/bands.h"
#include "call/local.h"
#include "future/future.h"
#include "net/ranks.h"
#include "ops/create.h"
#include "patterns/host.h"
#include "patterns/sparse.h"

#include <inttypes.h>
#include <stdlib.h>

static void check_positions(struct call *call, int64_t rows, int64_t columns) {
    CALL_REQUIRE(call, columns <= INT64_MAX / most_of(rows, 1),
                 "%" PRId64 " x %" PRId64 " positions do not fit an int64_t", rows, columns);
}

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
    check_positions(call, entries->rows, entries->columns);
    if (call_ok(call) && entries->rows > device_host_of(0)->capacity / (int64_t)sizeof(int64_t))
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

static void build(struct call *call, struct csr *csr, const struct entries *entries) {
    const struct float_state floats = float_state_enter();
    const pld_status status = csr_build(csr, entries);
    float_state_leave(floats);
    if (status == PLD_E_VALUE)
        operation_refuse(call->operation, status,
                         "the entries at row %" PRId64 ", column %" PRId64
                         " have a sum that %s cannot hold",
                         csr->bad_row, csr->bad_column, type_name(entries->type));
    else if (status)
        operation_refuse(call->operation, status, "the host has no room for %" PRId64 " entries",
                         entries->count);
}

/* How a matrix is cut, and where the entries that this rank was given lie in it. */
struct layout {
    struct distribution *distribution;
    struct bands bands;
    int64_t first_row, first_entry;
    int64_t longest_row;
};

static struct layout lay_out_whole(struct call *call, const struct entries *entries,
                                   const struct csr *csr) {
    const int64_t bytes = (csr->count + entries->rows) * (int64_t)sizeof(int64_t);
    struct layout layout = {.distribution =
                                distribution_automatic(call->operation, &call->allowance,
                                                       entries->rows, bytes, csr->row_starts)};
    if (layout.distribution)
        layout.bands = bands_cut(call->operation, layout.distribution, csr->row_starts);
    layout.longest_row = csr_longest_row(csr->row_starts, entries->rows);
    host_place_write(call, &(struct view){0}, bytes);
    return layout;
}

static struct layout lay_out_parts(struct call *call, const struct entries *entries,
                                   const struct csr *csr) {
    enum { ROW_COUNT, ENTRY_COUNT, LONGEST_ROW, SIZES };
    struct layout layout = {0};
    const int64_t longest = call_ok(call) ? csr_longest_row(csr->row_starts, entries->rows) : 0;
    int64_t *sizes =
                local_gather(call, (int64_t[SIZES]){entries->rows, csr->count, longest}, SIZES),
            total = 0;
    if (sizes) layout.distribution = local_distribution(call, sizes + ROW_COUNT, SIZES);
    if (layout.distribution) {
        for (int rank = 0; rank < ranks_count(); rank++) {
            if (rank == ranks_own()) layout.first_entry = total;
            total += sizes[rank * SIZES + ENTRY_COUNT];
            layout.longest_row = most_of(layout.longest_row, sizes[rank * SIZES + LONGEST_ROW]);
        }
        layout.first_row = layout.distribution->shares[ranks_own()].first;
        check_positions(call, layout.distribution->lines, entries->columns);
        layout.bands = bands_cut_together(call, layout.distribution, csr->row_starts,
                                          layout.first_entry, total);
    }
    free(sizes);
    call->floats = false;
    return layout;
}

static struct array *store_part(struct call *call, const struct layout *layout, pld_type type,
                                const struct share *cuts, int64_t first, int64_t count,
                                const void *values) {
    const int64_t bands = layout->bands.count;
    if (!cuts) return NULL;
    struct array *part =
        call_ok(call) ? array_new(call->operation, type, cuts[bands].first, 1) : NULL;
    if (part) part->distribution = distribution_clone(call->operation, layout->distribution);
    if (part && part->distribution && array_cut(call->operation, part, bands, cuts)) {
        const struct view own = view_slice(view_of_vector(part), first, first + count);
        host_write(call, &own, values);
    }
    return part;
}

static struct array *store(struct call *call, const struct entries *entries, struct csr *csr,
                           struct layout layout) {
    struct sparsity *sparsity = calloc(1, sizeof *sparsity);
    if (!sparsity) operation_refuse(call->operation, PLD_E_MEMORY, "no host memory is left");
    const struct bands *bands = &layout.bands;
    struct array *array = store_part(call, &layout, entries->type, bands->entries,
                                     layout.first_entry, csr->count, csr->values);
    if (array && sparsity) {
        for (int64_t row = 0; layout.first_entry && row < entries->rows; row++)
            csr->row_starts[row] += layout.first_entry;
        array->sparsity = sparsity;
        sparsity->bands = layout.bands;
        sparsity->longest_row = layout.longest_row;
        sparsity->columns = store_part(call, &layout, csr->column_type, bands->entries,
                                       layout.first_entry, csr->count, csr->columns);
        sparsity->starts = store_part(call, &layout, PLD_I64, bands->rows, layout.first_row,
                                      entries->rows, csr->row_starts);
    } else {
        bands_free(&layout.bands);
        free(sparsity);
    }
    free(layout.distribution);
    return array;
}

enum form { TRIPLETS, ROWS_OF_ALL, ROWS_OF_THIS_RANK };

static pld_array make(const char *name, struct entries entries, enum form form) {
    struct call call = call_begin(name);
    struct csr csr = {0};
    runtime_unlock(); /* other threads may submit during the long part */
    check(&call, &entries, form != TRIPLETS);
    if (call_ok(&call)) build(&call, &csr, &entries);
    runtime_lock();

    struct layout layout = {0};
    if (form == ROWS_OF_THIS_RANK)
        layout = lay_out_parts(&call, &entries, &csr);
    else if (call_ok(&call))
        layout = lay_out_whole(&call, &entries, &csr);
    struct view view = {.array = store(&call, &entries, &csr, layout)};
    if (call_ok(&call) && view.array) {
        view = view_of_array(view.array, 2, view.array->distribution->lines, entries.columns,
                             PLD_ROW_MAJOR);
        view.kind = VIEW_SPARSE;
        view.value.i64 = view.array->lines;
    }

    const pld_future stored = call.operation->future;
    const pld_array result = create_end(&call, view);
    future_settle(stored);
    if (view.array && !array_status(result) && (form != ROWS_OF_THIS_RANK || ranks_count() == 1)) {
        view.array->sparsity->row_starts = csr.row_starts;
        csr.row_starts = NULL;
    }
    csr_free(&csr);
    return result;
}

pld_array pld_sparse(pld_type type, int64_t rows, int64_t columns, const int64_t *row_starts,
                     const int64_t *column_indices, const void *values) {
    return make(__func__,
                (struct entries){type, rows, columns, 0, row_starts, NULL, column_indices, values},
                ROWS_OF_ALL);
}

pld_array pld_sparse_from_local(pld_type type, int64_t rows, int64_t columns,
                                const int64_t *row_starts, const int64_t *column_indices,
                                const void *values) {
    return make(__func__,
                (struct entries){type, rows, columns, 0, row_starts, NULL, column_indices, values},
                ROWS_OF_THIS_RANK);
}

pld_array pld_sparse_from_triplets(pld_type type, int64_t rows, int64_t columns, int64_t count,
                                   const int64_t *row_indices, const int64_t *column_indices,
                                   const void *values) {
    return make(
        __func__,
        (struct entries){type, rows, columns, count, NULL, row_indices, column_indices, values},
        TRIPLETS);
}
