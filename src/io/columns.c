/* Columns that are chosen by their number. */
#include "io/codecs.h"
#include "io/number.h"

#include <inttypes.h>

int64_t column_position(const char *name) {
    int64_t position;
    return parse_count(&position, span_trim(span_of(name))) ? position : -1;
}

bool column_find(int64_t *position, int64_t columns, const char *name, io_report *report) {
    *position = column_position(name);
    if (*position >= 0 && *position < columns) return true;
    return io_fail(report, "there is no column %s; it has %" PRId64 ", unnamed and numbered from 0",
                   excerpt_of(span_of(name)).text, columns);
}

bool columns_exist(const contents *data, const char *name, io_report *report) {
    return (!contents_is_sparse(data) && data->dimensions <= 2) ||
           io_fail(report, "column %s cannot be taken from a %s", excerpt_of(span_of(name)).text,
                   contents_is_sparse(data) ? "sparse matrix" : "tensor");
}
