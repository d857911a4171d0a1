/* A mirror is an array of the library's, beside the values that it ought to have. A model is a view
 * or constant of the library's, beside a plain description of it. */
#ifndef TESTS_REFERENCE_MODEL_H
#define TESTS_REFERENCE_MODEL_H

#include "tests/reference/number.h"
#include "tests/reference/spread.h"

/* A vector is one row, so that NumPy's broadcasting needs no special case. */
struct shape {
    int dimensions;
    int64_t rows, columns;
};

static inline struct shape scalar_shape(void) { return (struct shape){0, 1, 1}; }
static inline struct shape vector_shape(int64_t length) { return (struct shape){1, 1, length}; }
static inline struct shape matrix_shape(int64_t rows, int64_t columns) {
    return (struct shape){2, rows, columns};
}

/* A matrix's rows, or a vector's elements: what an index names. */
static inline int64_t lines_of(struct shape shape) {
    return shape.dimensions == 2 ? shape.rows : shape.columns;
}

static inline struct shape with_lines(struct shape shape, int64_t lines) {
    return shape.dimensions == 2 ? matrix_shape(lines, shape.columns) : vector_shape(lines);
}

struct mirror {
    pld_array array;
    pld_type type;
    int64_t count;  /* of the elements in `values` */
    void *values;   /* wrapped: with the padding; sparse: the stored entries */
    number *slack;  /* for each of them; NULL while all is exact */
    void *memory;   /* wrapped: what the library was given, laid out as `values` */
    int64_t *slots; /* sparse: each element's index in `values`, or -1 */
    bool freed;
    struct mirror *next;
};

enum model_source { MODEL_DENSE, MODEL_SPARSE, MODEL_CONSTANT, MODEL_ROW, MODEL_COLUMN };

struct model {
    pld_array array;
    enum model_source source;
    pld_type type;
    struct shape shape;
    pld_layout layout;
    struct mirror *mirror;
    int64_t offset, row_stride, column_stride; /* in the mirror's values, or in its slots */
    bool with_zeros;
    number constant;
};

enum storage { STORAGE_OWNED, STORAGE_UNWRITTEN, STORAGE_WRAPPED, STORAGE_SPARSE };

struct recipe {
    pld_type type;
    struct shape shape;
    pld_layout layout; /* of a dense matrix */
    enum storage storage;
    int64_t entries; /* of a sparse matrix */
    enum data data;
    enum spread spread;
    const pld_reducer *combine; /* as for spread_apply */
};

/* Makes every array that is compared with the reference, and fills it with random values. */
struct model mirror_create(const struct recipe *recipe, uint64_t *random);

/* Compares all of every mirror with its array, padding included, and frees both. */
void mirror_finish_all(void);

/* All of a mirror's values, as a vector that has no view in the library. */
struct model model_of_storage(struct mirror *mirror);

struct model model_slice(struct model vector, int64_t from, int64_t to);
struct model model_strided(struct model vector, int64_t step);
struct model model_at(struct model vector, int64_t index);
struct model model_as_column(struct model vector);
struct model model_block(struct model matrix, int64_t row, int64_t column, struct shape shape);
struct model model_row(struct model matrix, int64_t row);
struct model model_column(struct model matrix, int64_t column);
struct model model_diagonal(struct model matrix);
struct model model_flat(struct model matrix);
struct model model_transposed(struct model matrix);
struct model model_with_zeros(struct model sparse);
struct model model_values(struct model sparse);
struct model model_real(double value);
struct model model_int(int64_t value);
struct model model_index(int dimension, int output_dimensions);

int64_t model_size(const struct model *model);
size_t model_bytes(const struct model *model);
bool models_overlap(const struct model *a, const struct model *b); /* both dense */

/* An extent of 1 broadcasts. An entry that is not stored reads as 0, and reductions pass it over
 * unless it counts. */
number model_get(const struct model *model, int64_t row, int64_t column);
bool model_counts(const struct model *model, int64_t row, int64_t column);
void model_set(const struct model *model, int64_t row, int64_t column, struct estimate result);

/* The reference's side of pld_write, and the check of what pld_read gave. A value within its slack
 * replaces the reference's own, so that rounding does not add up along a chain. */
void model_write(const struct model *model, const void *packed);
void model_expect(const struct model *model, const void *packed);

#endif
