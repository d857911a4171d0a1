/* Making sparse matrices. */
#include "array/csr.h"
#include "array/derive.h"
#include "base/float_state.h"
#include "base/state.h"
#include "call/bands.h"
#include "call/local.h"
#include "future/future.h"
#include "ops/arrays/create.h"
#include "patterns/host.h"

#include <inttypes.h>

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
    create_check(call, &(struct shape){
                           entries->type, 2, entries->rows, entries->columns, PLD_ROW_MAJOR, {0}});
    CALL_REQUIRE(call, type_has_kernels(entries->type),
                 "type is %s, but a sparse matrix has signed integers or real numbers",
                 type_name(entries->type));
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

/* With no rows or entries yet. Whatever is put in it is freed with it. */
static struct array *new_sparse(struct call *call, pld_type type, pld_type column_type) {
    struct array *array = call_ok(call) ? array_new(call->operation, type, 0, 1) : NULL;
    if (array) array->sparsity = call_allocate(call, 1, sizeof *array->sparsity);
    if (!array || !array->sparsity) return array;
    array->sparsity->columns = array_new(call->operation, column_type, 0, 1);
    array->sparsity->starts = array_new(call->operation, PLD_I64, 0, 1);
    return array;
}

/* Where the entries that this rank was given lie in the matrix. */
struct origin {
    int64_t row, entry;
};

static struct origin lay_out_whole(struct call *call, struct array *array,
                                   const struct entries *entries, const struct csr *csr) {
    const int64_t bytes = (csr->count + entries->rows) * (int64_t)sizeof(int64_t);
    array->distribution = distribution_automatic(call->operation, &call->allowance, entries->rows,
                                                 bytes, csr->row_starts);
    if (array->distribution)
        array->sparsity->bands = bands_cut(call->operation, array->distribution, csr->row_starts);
    array->sparsity->longest_row = csr->longest_row;
    host_place_write(call, &(struct view){0}, bytes);
    return (struct origin){0, 0};
}

static struct origin lay_out_parts(struct call *call, struct array *array,
                                   const struct entries *entries, const struct csr *csr) {
    int64_t first_row = 0;
    array->distribution = local_distribution(call, entries->rows, &first_row);
    if (!array->distribution) return (struct origin){0, 0};
    check_positions(call, array->distribution->lines, entries->columns);
    const struct tally stored = local_tally(call, csr->count);
    array->sparsity->longest_row = local_tally(call, csr->longest_row).most;
    array->sparsity->bands = bands_cut_together(call, array->distribution, csr->row_starts,
                                                first_row, entries->rows, stored);
    call->floats = false;
    return (struct origin){first_row, stored.before};
}

static void write_slice(struct call *call, struct array *vector, int64_t first, int64_t count,
                        const void *values) {
    const struct view slice = view_slice(view_of_vector(vector), first, first + count);
    host_write(call, &slice, values);
}

/* Returns the matrix's view. */
static struct view store(struct call *call, struct array *array, const struct entries *entries,
                         struct csr *csr, struct origin origin) {
    sparsity_cut(call->operation, array);
    if (!call_ok(call)) return (struct view){.array = array};
    for (int64_t row = 0; origin.entry && row < entries->rows; row++)
        csr->row_starts[row] += origin.entry;
    write_slice(call, array, origin.entry, csr->count, csr->values);
    write_slice(call, array->sparsity->columns, origin.entry, csr->count, csr->columns);
    write_slice(call, array->sparsity->starts, origin.row, entries->rows, csr->row_starts);
    struct view view =
        view_of_array(array, 2, array->distribution->lines, entries->columns, PLD_ROW_MAJOR);
    view.kind = VIEW_SPARSE;
    view.value.i64 = array->lines;
    return view;
}

enum form { TRIPLETS, ROWS_OF_ALL, ROWS_OF_THIS_RANK };

static pld_array make(const char *name, struct entries entries, enum form form) {
    struct call call = call_begin(name);
    struct csr csr = {0};
    runtime_unlock(); /* other threads may submit during the long part */
    check(&call, &entries, form != TRIPLETS);
    if (call_ok(&call)) build(&call, &csr, &entries);
    runtime_lock();

    const bool is_part = form == ROWS_OF_THIS_RANK;
    struct array *array = new_sparse(&call, entries.type, csr.column_type);
    struct view view = {.array = array};
    if (is_part) local_agree(&call);
    if (array && call_ok(&call))
        view = store(&call, array, &entries, &csr,
                     (is_part ? lay_out_parts : lay_out_whole)(&call, array, &entries, &csr));

    const pld_future stored = call.operation->future;
    const pld_array result = create_end(&call, view);
    future_settle(stored);
    if (array && !array_status(result) && (!is_part || array->distribution->count == 1)) {
        array->sparsity->row_starts = csr.row_starts;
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
