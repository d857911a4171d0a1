/* What a file holds, in host memory. */
#ifndef IO_CONTENTS_H
#define IO_CONTENTS_H

#include "base/types.h"
#include "io/report.h"

typedef struct {
    pld_type type;
    pld_layout layout;
    int dimensions;
    int64_t rows, columns; /* a vector is one column, and a scalar is 1 x 1 */
    /* A tensor's. It counts as the matrix that has a line for each index of its slowest axis. */
    int64_t extents[PLD_MOST_DIMENSIONS];
    int64_t count;      /* of values: all elements, or a sparse matrix's entries */
    int64_t first_line; /* of a part: how many lines of the whole come before it */
    void *values;
    int64_t *row_indices, *column_indices; /* of each entry; NULL when dense */
    bool declared_symmetric;
    bool has_words; /* the file also has a header or comments */
    void *block;    /* the allocation that holds the values */
} contents;

/* The machine's memory, or the less that a container or ulimit allows. It bounds what is read. */
int64_t io_memory_bytes(void);

/* Room for `count` items, to be freed with free. NULL only on failure, also for no items. */
void *io_allocate(int64_t count, size_t item_bytes);

/* A dense row-major description, with no values yet. */
contents contents_dense(pld_type type, int dimensions, int64_t rows, int64_t columns);

/* The same for any extents and layout; and the reverse. */
contents contents_shaped(pld_type type, int dimensions, const int64_t *extents, pld_layout layout);

static inline int64_t contents_extent(const contents *data, int axis) {
    return data->dimensions > 2 ? data->extents[axis] : axis ? data->columns : data->rows;
}

/* An array's shape, with no values yet. */
contents contents_like(pld_array array);

/* A new array of their shape and type. Only a sparse one is given their values. */
pld_array contents_new_array(const contents *data);

static inline int64_t contents_width(const contents *dense) {
    return dense->layout == PLD_ROW_MAJOR ? dense->columns : dense->rows;
}

/* The description of lines [from, to), with no values yet. */
contents contents_part(const contents *dense, int64_t from, int64_t to);

/* Makes room for `count` values and, if `sparse`, their indices. */
bool contents_allocate(contents *data, bool sparse, io_report *report);

/* The same, if they fit in the memory together with the `held` bytes that they are made from. */
bool contents_allocate_beside(contents *data, bool sparse, size_t held, io_report *report);
void contents_free(contents *data);

static inline bool contents_is_sparse(const contents *data) { return data->row_indices; }
static inline size_t contents_bytes(const contents *data) {
    return (size_t)data->count * type_size(data->type);
}
static inline void *contents_value(const contents *data, int64_t index) {
    return (char *)data->values + (size_t)index * type_size(data->type);
}
static inline void *contents_at(const contents *dense, int64_t row, int64_t column) {
    return contents_value(dense, dense->layout == PLD_ROW_MAJOR ? row * dense->columns + column
                                                                : column * dense->rows + row);
}

/* The row and the column, in the whole, of the value at `index`. */
void contents_locate(int64_t *row, int64_t *column, const contents *data, int64_t index);

/* Changes the type. It fails, naming the element, rather than change an integer, drop a fraction or
 * an imaginary part, or overflow. */
bool contents_convert(contents *data, pld_type type, io_report *report);

/* Reduces dense contents to one of their columns, as a vector. */
bool contents_keep_column(contents *dense, int64_t column, io_report *report);

/* Of real or complex entries. Repeated ones are added. */
bool contents_make_dense(contents *sparse, io_report *report);

#endif
