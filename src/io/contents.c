#include "io/contents.h"

#include "base/cgroup.h"
#include "codelets/common/number.h"
#include "io/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

int64_t io_memory_bytes(void) {
    /* Linux does not enforce RLIMIT_RSS, but batch systems state a job's memory in it. */
    static const int resources[] = {RLIMIT_AS, RLIMIT_DATA, RLIMIT_RSS};
    int64_t least =
        least_of(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), cgroup_memory_limit());
    struct rlimit limit;
    for (size_t i = 0; i < sizeof resources / sizeof *resources; i++)
        if (getrlimit(resources[i], &limit) == 0 && limit.rlim_cur < (rlim_t)least)
            least = (int64_t)limit.rlim_cur;
    return least;
}

void *io_allocate(int64_t count, size_t item_bytes) {
    enum { HUGE_PAGE = 2 << 20 };
    if (count / 2 < HUGE_PAGE / (int64_t)item_bytes) return malloc(count * item_bytes + 1);
    if (count > least_of(io_memory_bytes(), cgroup_memory_left()) / (int64_t)item_bytes)
        return NULL;
    /* Faulting small pages in costs as much as parsing what goes into them. */
    void *block = NULL;
    if (posix_memalign(&block, HUGE_PAGE, count * item_bytes) != 0) return NULL;
    madvise(block, count * item_bytes, MADV_HUGEPAGE);
    return block;
}

contents contents_dense(pld_type type, int dimensions, int64_t rows, int64_t columns) {
    contents data = {.type = type,
                     .layout = PLD_ROW_MAJOR,
                     .dimensions = dimensions,
                     .rows = rows,
                     .columns = columns};
    if (__builtin_mul_overflow(rows, columns, &data.count)) data.count = INT64_MAX;
    return data;
}

contents contents_shaped(pld_type type, int dimensions, const int64_t *extents, pld_layout layout) {
    const int split = dimensions > 2 && layout == PLD_COLUMN_MAJOR ? dimensions - 1 : 1;
    int64_t sides[] = {1, 1};
    for (int axis = 0; axis < dimensions; axis++) {
        int64_t *side = &sides[axis >= split];
        if (__builtin_mul_overflow(*side, extents[axis], side)) *side = INT64_MAX;
    }
    contents data = contents_dense(type, dimensions, sides[0], sides[1]);
    for (int axis = 0; axis < dimensions && dimensions > 2; axis++)
        data.extents[axis] = extents[axis];
    if (dimensions > 1) data.layout = layout;
    return data;
}

contents contents_like(pld_array array) {
    const int dimensions = pld_dimensions(array);
    int64_t extents[PLD_MOST_DIMENSIONS] = {0};
    for (int axis = 0; axis < dimensions; axis++) extents[axis] = pld_extent(array, axis);
    return contents_shaped(pld_type_of(array), dimensions, extents, pld_layout_of(array));
}

pld_array contents_new_array(const contents *data) {
    if (contents_is_sparse(data))
        return pld_sparse_from_triplets(data->type, data->rows, data->columns, data->count,
                                        data->row_indices, data->column_indices, data->values);
    if (data->dimensions == 0) return pld_scalar(data->type);
    if (data->dimensions == 1) return pld_vector(data->type, data->rows);
    if (data->dimensions > 2)
        return pld_tensor(data->type, data->dimensions, data->extents, data->layout);
    return pld_matrix(data->type, data->rows, data->columns, data->layout);
}

contents contents_part(const contents *dense, int64_t from, int64_t to) {
    bool by_rows = dense->layout == PLD_ROW_MAJOR;
    contents part =
        contents_dense(dense->type, dense->dimensions, by_rows ? to - from : dense->rows,
                       by_rows ? dense->columns : to - from);
    part.layout = dense->layout;
    part.first_line = from;
    return part;
}

bool contents_allocate(contents *data, bool sparse, io_report *report) {
    data->values = data->block = io_allocate(data->count, type_size(data->type));
    if (sparse) {
        data->row_indices = io_allocate(data->count, sizeof(int64_t));
        data->column_indices = io_allocate(data->count, sizeof(int64_t));
    }
    if (data->block && (!sparse || (data->row_indices && data->column_indices))) return true;
    contents_free(data);
    io_fail_memory(report);
    return false;
}

bool contents_allocate_beside(contents *data, bool sparse, size_t held, io_report *report) {
    enum { ALWAYS_FITS = 1 << 16 }; /* values, which are read faster than the limit is found */
    int64_t each = (int64_t)(type_size(data->type) + (sparse ? 2 * sizeof(int64_t) : 0));
    if (data->count > ALWAYS_FITS && data->count > (io_memory_bytes() - (int64_t)held) / each) {
        io_fail_memory(report);
        return false;
    }
    return contents_allocate(data, sparse, report);
}

void contents_free(contents *data) {
    free(data->block);
    free(data->row_indices);
    free(data->column_indices);
    data->values = data->block = data->row_indices = data->column_indices = NULL;
}

void contents_locate(int64_t *row, int64_t *column, const contents *data, int64_t index) {
    if (contents_is_sparse(data)) {
        *row = data->row_indices[index];
        *column = data->column_indices[index];
    } else {
        int64_t width = contents_width(data), line = data->first_line + index / width;
        *row = data->layout == PLD_ROW_MAJOR ? line : index % width;
        *column = data->layout == PLD_ROW_MAJOR ? index % width : line;
    }
}

static number_status convert_exactly(void *to, pld_type type, const void *from,
                                     pld_type from_type) {
    struct number x = number_at(from_type, from, 0);
    if (x.kind == TYPE_COMPLEX && !type_is_complex(type)) {
        if (x.imaginary != 0) return NUMBER_IMAGINARY;
        x.kind = TYPE_REAL;
    }
    number_put(type, to, 0, x);
    if (type_is_integer(type)) {
        if (number_fits(type, x)) return NUMBER_OK;
        return number_fits(type, number_of_parts(TYPE_REAL, floor(x.real), 0)) &&
                       !number_is_whole(x)
                   ? NUMBER_FRACTION
                   : NUMBER_RANGE;
    }
    struct number stored = number_at(type, to, 0);
    if (!number_is_whole(x))
        return (isinf(stored.real) && !isinf(x.real)) ||
                       (isinf(stored.imaginary) && !isinf(x.imaginary))
                   ? NUMBER_RANGE
                   : NUMBER_OK;
    stored.kind = TYPE_REAL;
    const bool is_unsigned = x.kind == TYPE_UNSIGNED;
    const int64_t back =
        is_unsigned ? (int64_t)number_as_unsigned(stored, UINT64_MAX) : number_as_signed(stored);
    return number_fits(is_unsigned ? PLD_U64 : PLD_I64, stored) && back == x.integer
               ? NUMBER_OK
               : NUMBER_ROUNDED;
}

static bool fail_element(const contents *data, int64_t index, complaint why, io_report *report) {
    char value[2 * NUMBER_BYTES];
    *number_print(value, data->type, contents_value(data, index), false) = '\0';
    int64_t row, column;
    contents_locate(&row, &column, data, index);
    if (data->dimensions != 2)
        return io_fail(report, "element %" PRId64 ": %s %s",
                       data->first_line * contents_width(data) + index, value, why.text);
    return io_fail(report, "row %" PRId64 ", column %" PRId64 ": %s %s", row, column, value,
                   why.text);
}

bool contents_convert(contents *data, pld_type type, io_report *report) {
    if (type == data->type) return true;
    contents converted = {.type = type, .count = data->count};
    if (!contents_allocate_beside(&converted, false, contents_bytes(data), report)) return false;
    char *values = converted.values;
    for (int64_t i = 0; i < data->count; i++) {
        number_status status = convert_exactly(values + i * type_size(type), type,
                                               contents_value(data, i), data->type);
        if (status != NUMBER_OK) {
            free(values);
            return fail_element(data, i, number_complaint(status, type), report);
        }
    }
    free(data->block);
    data->values = data->block = values;
    data->type = type;
    return true;
}

bool contents_keep_column(contents *dense, int64_t column, io_report *report) {
    contents kept = contents_dense(dense->type, 1, dense->rows, 1);
    kept.first_line = dense->first_line;
    if (!contents_allocate(&kept, false, report)) return false;
    for (int64_t row = 0; row < dense->rows; row++)
        memcpy(contents_value(&kept, row), contents_at(dense, row, column), type_size(dense->type));
    contents_free(dense);
    *dense = kept;
    return true;
}

bool contents_make_dense(contents *sparse, io_report *report) {
    contents dense = contents_dense(sparse->type, 2, sparse->rows, sparse->columns);
    dense.has_words = sparse->has_words;
    if (!contents_allocate_beside(&dense, false, contents_bytes(sparse), report)) return false;
    memset(dense.values, 0, contents_bytes(&dense));
    for (int64_t i = 0; i < sparse->count; i++) {
        void *to = contents_at(&dense, sparse->row_indices[i], sparse->column_indices[i]);
        const struct number sum = number_at(dense.type, to, 0),
                            term = number_at(dense.type, sparse->values, i);
        number_put(
            dense.type, to, 0,
            number_of_parts(TYPE_COMPLEX, sum.real + term.real, sum.imaginary + term.imaginary));
    }
    contents_free(sparse);
    *sparse = dense;
    return true;
}
