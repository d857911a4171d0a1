#include "io/contents.h"

#include "base/cgroup.h"
#include "codelets/common/kernel.h"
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

contents contents_like(pld_array array) {
    int dimensions = pld_dimensions(array);
    contents data =
        contents_dense(pld_type_of(array), dimensions, dimensions > 0 ? pld_extent(array, 0) : 1,
                       dimensions > 1 ? pld_extent(array, 1) : 1);
    if (dimensions == 2) data.layout = pld_layout_of(array);
    return data;
}

pld_array contents_new_array(const contents *data) {
    if (contents_is_sparse(data))
        return pld_sparse_from_triplets(data->type, data->rows, data->columns, data->count,
                                        data->row_indices, data->column_indices, data->values);
    if (data->dimensions == 0) return pld_scalar(data->type);
    if (data->dimensions == 1) return pld_vector(data->type, data->rows);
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

static number_status store_real(void *to, pld_type type, double x) {
    if (type == PLD_F64) {
        *(double *)to = x;
        return NUMBER_OK;
    }
    if (type == PLD_F32) {
        *(float *)to = (float)x;
        return isinf(*(float *)to) && !isinf(x) ? NUMBER_RANGE : NUMBER_OK;
    }
    double limit = type == PLD_I32 ? 0x1p31 : 0x1p63;
    if (!(x >= -limit && x < limit)) return NUMBER_RANGE;
    if (x != trunc(x)) return NUMBER_FRACTION;
    if (type == PLD_I32)
        *(int32_t *)to = (int32_t)x;
    else
        *(int64_t *)to = (int64_t)x;
    return NUMBER_OK;
}

/* From i64 to another type. */
static number_status store_integer(void *to, pld_type type, int64_t x) {
    double nearest = type == PLD_F32 ? (float)x : (double)x;
    if (type_is_real(type) && (nearest >= 0x1p63 || (int64_t)nearest != x)) return NUMBER_ROUNDED;
    return store_real(to, type, nearest);
}

static number_status convert(void *to, pld_type type, const void *from, pld_type from_type) {
    return type_is_real(from_type) ? store_real(to, type, real_at(from_type, from, 0))
                                   : store_integer(to, type, integer_at(from_type, from, 0));
}

static bool fail_element(const contents *data, int64_t index, complaint why, io_report *report) {
    char value[NUMBER_BYTES];
    *number_print(value, data->type, contents_value(data, index), false) = '\0';
    int64_t row, column;
    contents_locate(&row, &column, data, index);
    if (data->dimensions < 2)
        return io_fail(report, "element %" PRId64 ": %s %s", row, value, why.text);
    return io_fail(report, "row %" PRId64 ", column %" PRId64 ": %s %s", row, column, value,
                   why.text);
}

bool contents_convert(contents *data, pld_type type, io_report *report) {
    if (type == data->type) return true;
    contents converted = {.type = type, .count = data->count};
    if (!contents_allocate_beside(&converted, false, contents_bytes(data), report)) return false;
    char *values = converted.values;
    for (int64_t i = 0; i < data->count; i++) {
        number_status status =
            convert(values + i * type_size(type), type, contents_value(data, i), data->type);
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
