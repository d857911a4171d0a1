/* The public views and constants, and questions about any pld_array. None of them takes
 * runtime_lock. */
#include "array/derive.h"

#include "array/axes.h"
#include "array/derive_steps.h"
#include "array/view.h"
#include "future/sequel.h"

#include <inttypes.h>
#include <pleiad/view.h>

pld_array failed_view(struct view view, pld_future failure) {
    view.kind = VIEW_FAILED;
    view.is_derived = true;
    view.failure = failure;
    return view_export(view);
}

pld_array array_failure(const char *call, pld_status status, const char *format, ...) {
    struct operation *operation = operation_begin(call);
    va_list values;
    va_start(values, format);
    operation_fail_with(operation, status, format, values);
    va_end(values);
    return failed_view((struct view){0}, operation_release(operation));
}

pld_array refuse_kind(struct view view, const char *call, const char *wanted) {
    if (view.kind == VIEW_FAILED) return view_export(view); /* with its first cause */
    if (view.kind == VIEW_SPARSE)
        return REFUSE_VIEW(view, call,
                           "it takes %s, but the array is sparse; pld_copy makes it dense", wanted);
    if (view.kind == VIEW_NOTHING || view.kind > VIEW_FAILED)
        return REFUSE_VIEW(view, call, "it takes %s, but the array is zeroed or uninitialised",
                           wanted);
    return REFUSE_VIEW(view, call, "it takes %s, but the array %s%s", wanted,
                       view.kind == VIEW_DENSE ? "is dense and " : "", view_shape(&view).text);
}

static bool is_dense(struct view view, int dimensions) {
    return view.kind == VIEW_DENSE && view.dimensions == dimensions;
}

static bool is_range(int64_t from, int64_t to, int64_t extent) {
    return from >= 0 && from <= to && to <= extent;
}

pld_array derived(struct view view) {
    view.is_derived = true;
    return view_export(view);
}

static pld_array vector_in(struct view view, int64_t length, int64_t stride) {
    view.dimensions = 1;
    view.layout = PLD_ROW_MAJOR;
    view.extent[ROWS] = length;
    view.extent[COLUMNS] = view.stride[COLUMNS] = 1;
    view.stride[ROWS] = length > 1 ? stride : 1;
    return derived(view);
}

pld_array pld_slice(pld_array vector, int64_t from, int64_t to) {
    const struct view view = view_of(vector);
    if (!is_dense(view, 1)) return refuse_kind(view, __func__, "a vector");
    if (!is_range(from, to, view.extent[ROWS]))
        return REFUSE_VIEW(view, __func__,
                           "the range is [%" PRId64 ", %" PRId64 "), but the vector %s", from, to,
                           view_shape(&view).text);
    return derived(view_slice(view, from, to));
}

pld_array pld_strided(pld_array vector, int64_t step) {
    const struct view view = view_of(vector);
    if (!is_dense(view, 1)) return refuse_kind(view, __func__, "a vector");
    if (step < 1)
        return REFUSE_VIEW(view, __func__, "step is %" PRId64 ", and must be 1 or more", step);
    const int64_t length = divide_up(view.extent[ROWS], step);
    return vector_in(view, length, length > 1 ? view.stride[ROWS] * step : 1);
}

pld_array pld_at(pld_array vector, int64_t index) {
    struct view view = view_of(vector);
    if (!is_dense(view, 1)) return refuse_kind(view, __func__, "a vector");
    if (index < 0 || index >= view.extent[ROWS])
        return REFUSE_VIEW(view, __func__, "index is %" PRId64 ", but the vector %s", index,
                           view_shape(&view).text);
    view = view_slice(view, index, index + 1);
    view.dimensions = 0;
    return derived(view);
}

pld_array pld_as_column(pld_array vector) {
    struct view view = view_of(vector);
    if (!is_dense(view, 1)) return refuse_kind(view, __func__, "a vector");
    view.dimensions = 2;
    return derived(view);
}

pld_array pld_block(pld_array matrix, int64_t from_row, int64_t to_row, int64_t from_column,
                    int64_t to_column) {
    const struct view view = view_of(matrix);
    if (!is_dense(view, 2)) return refuse_kind(view, __func__, "a dense matrix");
    if (!is_range(from_row, to_row, view.extent[ROWS]) ||
        !is_range(from_column, to_column, view.extent[COLUMNS]))
        return REFUSE_VIEW(view, __func__,
                           "the rows are [%" PRId64 ", %" PRId64 ") and the columns [%" PRId64
                           ", %" PRId64 "), but the matrix %s",
                           from_row, to_row, from_column, to_column, view_shape(&view).text);
    return derived(view_part(view, (struct piece){{from_row, from_column},
                                                  {to_row - from_row, to_column - from_column}}));
}

static pld_array line_of(pld_array matrix, const char *call, int axis, int64_t index) {
    const struct view view = view_of(matrix);
    if (!is_dense(view, 2)) return refuse_kind(view, call, "a dense matrix");
    if (index < 0 || index >= view.extent[axis])
        return REFUSE_VIEW(view, call, "%s is %" PRId64 ", but the matrix %s",
                           axis == ROWS ? "row" : "column", index, view_shape(&view).text);
    struct piece piece = view_whole(&view);
    piece.first[axis] = index;
    piece.extent[axis] = 1;
    return vector_in(view_part(view, piece), view.extent[!axis], view.stride[!axis]);
}

pld_array pld_row(pld_array matrix, int64_t row) { return line_of(matrix, __func__, ROWS, row); }

pld_array pld_column(pld_array matrix, int64_t column) {
    return line_of(matrix, __func__, COLUMNS, column);
}

pld_array pld_diagonal(pld_array matrix) {
    const struct view view = view_of(matrix);
    if (!is_dense(view, 2)) return refuse_kind(view, __func__, "a dense matrix");
    return vector_in(view, least_of(view.extent[ROWS], view.extent[COLUMNS]),
                     view.stride[ROWS] + view.stride[COLUMNS]);
}

pld_array pld_flat(pld_array matrix) {
    struct view view = view_of(matrix);
    if (view.kind != VIEW_DENSE || view.dimensions < 2)
        return refuse_kind(view, __func__, "a dense matrix");
    if (view_reshape(&view, 1, &(int64_t){view_size(&view)})) return derived(view);
    if (view_is_tensor(&view))
        return REFUSE_VIEW(view, __func__, "the tensor is not packed; pld_copy packs it");
    return REFUSE_VIEW(view, __func__,
                       "the matrix is not packed: its lines have %" PRId64
                       " elements, but lie %" PRId64 " apart",
                       line_width(&view), view.stride[line_axis(&view)]);
}

pld_array pld_transposed(pld_array matrix) {
    const struct view view = view_of(matrix);
    if (!is_dense(view, 2) && view.kind != VIEW_SPARSE)
        return refuse_kind(view, __func__, "a matrix");
    return derived(view_transposed(view));
}

pld_array pld_with_zeros(pld_array sparse) {
    struct view view = view_of(sparse);
    if (view.kind != VIEW_SPARSE) return refuse_kind(view, __func__, "a sparse matrix");
    view.with_zeros = true;
    return derived(view);
}

pld_array pld_values(pld_array sparse) {
    struct view view = view_of(sparse);
    if (view.kind != VIEW_SPARSE) return refuse_kind(view, __func__, "a sparse matrix");
    view.kind = VIEW_DENSE;
    return vector_in(view, view.value.i64, 1);
}

static pld_array unstored(enum view_kind kind, pld_type type, union element value) {
    return derived((struct view){.kind = (uint8_t)kind,
                                 .type = (uint8_t)type,
                                 .layout = PLD_ROW_MAJOR,
                                 .extent = {1, 1},
                                 .value = value});
}

pld_array pld_real(double value) {
    return unstored(VIEW_CONSTANT, PLD_F64, (union element){.f64 = value});
}

pld_array pld_int(int64_t value) {
    return unstored(VIEW_CONSTANT, PLD_I64, (union element){.i64 = value});
}

pld_array pld_uint(uint64_t value) {
    return unstored(VIEW_CONSTANT, PLD_U64, (union element){.i64 = (int64_t)value});
}

pld_array pld_complex(double real, double imaginary) {
    struct view constant = view_of(pld_real(real));
    constant.type = PLD_C128, constant.imaginary = imaginary;
    return view_export(constant);
}

pld_array pld_index(int dimension) {
    if (dimension < 0 || dimension >= MOST_AXES)
        return array_failure(__func__, PLD_E_ARGUMENT, "dimension is %d, not from 0 to 3",
                             dimension);
    return unstored(VIEW_INDEX, PLD_I64, (union element){.i64 = dimension});
}

pld_status array_status(pld_array array) {
    const struct view view = view_of(array);
    struct cause *cause;
    const pld_status status = view_fault(&view, &cause) ? PLD_E_ARGUMENT
                              : cause                   ? cause->status
                                                        : PLD_OK;
    cause_drop(cause);
    return status;
}

pld_status pld_check(pld_array array) {
    const struct view view = view_of(array);
    if (view.kind == VIEW_FAILED) return operation_tell(view.failure);
    struct cause *none;
    const char *fault = view_fault(&view, &none);
    return fault ? error_set(PLD_E_ARGUMENT, "pld_check: the array %s", fault) : PLD_OK;
}

bool array_is_sparse(pld_array array) { return view_of(array).kind == VIEW_SPARSE; }

bool array_is_cut_by_lines(pld_array array) {
    struct view view = view_of(array);
    view.array = table_find(view.slot, view.generation);
    if (!view.array || view.dimensions < 2 || !view_size(&view)) return true;
    const int axis = line_axis(&view);
    const struct view line = view_between(view, axis, 0, 1);
    const int64_t leading = view_leading(&view);
    return (view.extent[axis] == 1 || view.stride[axis] % leading == 0) &&
           view.offset / leading == last_offset(&line) / leading;
}

pld_type pld_type_of(pld_array array) {
    return (pld_type)(array_status(array) ? 0 : view_of(array).type);
}

pld_layout pld_layout_of(pld_array array) {
    return (pld_layout)(array_status(array) ? 0 : view_of(array).layout);
}

int pld_dimensions(pld_array array) { return array_status(array) ? -1 : view_of(array).dimensions; }

int64_t pld_extent(pld_array array, int dimension) {
    if (dimension < 0 || dimension >= pld_dimensions(array)) return -1;
    return view_of(array).extent[dimension];
}

int64_t pld_size(pld_array array) {
    const struct view view = view_of(array);
    return array_status(array) ? -1 : view_size(&view);
}
