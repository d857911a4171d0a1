#include "tests/reference/operation.h"

#include <stdlib.h>

struct model model_of_storage(struct mirror *mirror) {
    return (struct model){.type = mirror->type,
                          .shape = vector_shape(mirror->count),
                          .mirror = mirror,
                          .column_stride = 1};
}

static struct model line_of(struct model parent, pld_array view, int64_t start, int64_t length,
                            int64_t stride) {
    return (struct model){.array = view,
                          .type = parent.type,
                          .shape = vector_shape(length),
                          .mirror = parent.mirror,
                          .offset = parent.offset + start,
                          .column_stride = stride};
}

struct model model_slice(struct model vector, int64_t from, int64_t to) {
    return line_of(vector, pld_slice(vector.array, from, to), from * vector.column_stride,
                   to - from, vector.column_stride);
}

struct model model_strided(struct model vector, int64_t step) {
    return line_of(vector, pld_strided(vector.array, step), 0,
                   (vector.shape.columns + step - 1) / step, vector.column_stride * step);
}

struct model model_at(struct model vector, int64_t index) {
    struct model element =
        line_of(vector, pld_at(vector.array, index), index * vector.column_stride, 1, 0);
    element.shape = scalar_shape();
    return element;
}

struct model model_as_column(struct model vector) {
    vector.array = pld_as_column(vector.array);
    vector.shape = matrix_shape(vector.shape.columns, 1);
    vector.row_stride = vector.column_stride;
    return vector;
}

struct model model_block(struct model matrix, int64_t row, int64_t column, struct shape shape) {
    matrix.array = pld_block(matrix.array, row, row + shape.rows, column, column + shape.columns);
    matrix.offset += row * matrix.row_stride + column * matrix.column_stride;
    matrix.shape = shape;
    return matrix;
}

struct model model_row(struct model matrix, int64_t row) {
    return line_of(matrix, pld_row(matrix.array, row), row * matrix.row_stride,
                   matrix.shape.columns, matrix.column_stride);
}

struct model model_column(struct model matrix, int64_t column) {
    return line_of(matrix, pld_column(matrix.array, column), column * matrix.column_stride,
                   matrix.shape.rows, matrix.row_stride);
}

struct model model_diagonal(struct model matrix) {
    struct shape shape = matrix.shape;
    return line_of(matrix, pld_diagonal(matrix.array), 0,
                   shape.rows < shape.columns ? shape.rows : shape.columns,
                   matrix.row_stride + matrix.column_stride);
}

struct model model_flat(struct model matrix) {
    return line_of(matrix, pld_flat(matrix.array), 0, model_size(&matrix), 1);
}

struct model model_transposed(struct model matrix) {
    struct model view = matrix;
    view.array = pld_transposed(matrix.array);
    view.shape = matrix_shape(matrix.shape.columns, matrix.shape.rows);
    view.layout = matrix.layout == PLD_COLUMN_MAJOR ? PLD_ROW_MAJOR : PLD_COLUMN_MAJOR;
    view.row_stride = matrix.column_stride;
    view.column_stride = matrix.row_stride;
    return view;
}

struct model model_with_zeros(struct model sparse) {
    sparse.array = pld_with_zeros(sparse.array);
    sparse.with_zeros = true;
    return sparse;
}

struct model model_values(struct model sparse) {
    return line_of(sparse, pld_values(sparse.array), 0, sparse.mirror->count, 1);
}

static struct model constant(pld_array array, number value) {
    return (struct model){
        .array = array, .source = MODEL_CONSTANT, .shape = scalar_shape(), .constant = value};
}

struct model model_real(double value) {
    return constant(pld_real(value), value);
}
struct model model_int(int64_t value) {
    return constant(pld_int(value), (number)value);
}

struct model model_index(int dimension, int output_dimensions) {
    return (struct model){.array = pld_index(dimension),
                          .source = dimension == output_dimensions - 1 ? MODEL_COLUMN : MODEL_ROW};
}

int64_t model_size(const struct model *model) { return model->shape.rows * model->shape.columns; }

size_t model_bytes(const struct model *model) {
    return (size_t)model_size(model) * element_types[model->type].size;
}

static int64_t locate(const struct model *model, int64_t row, int64_t column) {
    int64_t at = model->offset + (model->shape.rows == 1 ? 0 : row * model->row_stride) +
                 (model->shape.columns == 1 ? 0 : column * model->column_stride);
    return model->source == MODEL_SPARSE ? model->mirror->slots[at] : at;
}

number model_get(const struct model *model, int64_t row, int64_t column) {
    if (model->source == MODEL_CONSTANT) return model->constant;
    if (model->source == MODEL_ROW) return (number)row;
    if (model->source == MODEL_COLUMN) return (number)column;
    int64_t at = locate(model, row, column);
    return at < 0 ? 0 : number_load(model->type, model->mirror->values, at);
}

bool model_counts(const struct model *model, int64_t row, int64_t column) {
    return model->source != MODEL_SPARSE || model->with_zeros || locate(model, row, column) >= 0;
}

void model_set(const struct model *model, int64_t row, int64_t column, struct estimate result) {
    struct mirror *mirror = model->mirror;
    int64_t at = locate(model, row, column);
    number_store(model->type, mirror->values, at, result.value);
    if (!mirror->slack && result.slack != 0)
        mirror->slack = allocate(mirror->count, sizeof(number));
    if (mirror->slack) mirror->slack[at] = result.slack;
}

bool models_overlap(const struct model *a, const struct model *b) {
    if (a->mirror != b->mirror) return false;
    bool *taken = allocate(a->mirror->count, sizeof *taken), found = false;
    for (int64_t i = 0; i < model_size(a); i++)
        taken[locate(a, i / a->shape.columns, i % a->shape.columns)] = true;
    for (int64_t i = 0; i < model_size(b) && !found; i++)
        found = taken[locate(b, i / b->shape.columns, i % b->shape.columns)];
    free(taken);
    return found;
}

static int64_t packed_index(const struct model *model, int64_t row, int64_t column) {
    return model->layout == PLD_COLUMN_MAJOR ? column * model->shape.rows + row
                                             : row * model->shape.columns + column;
}

static number load_packed(const struct model *model, const void *packed, int64_t row,
                          int64_t column) {
    return number_load(model->type, packed, packed_index(model, row, column));
}

void *special_elements(const struct call *call, int operand, uint64_t *random) {
    const struct need *need = &call->needs[operand];
    const struct model *view = &call->operands[operand];
    if (!need->element)
        return random_indices(view->type, model_size(view), need->index_limit, random);
    void *packed = allocate(model_size(view), element_types[view->type].size);
    for (int64_t r = 0; r < view->shape.rows; r++)
        for (int64_t c = 0; c < view->shape.columns; c++)
            number_store(view->type, packed, packed_index(view, r, c),
                         need->element(call, r, c, random));
    return packed;
}

void model_write(const struct model *model, const void *packed) {
    for (int64_t r = 0; r < model->shape.rows; r++)
        for (int64_t c = 0; c < model->shape.columns; c++)
            model_set(model, r, c, (struct estimate){load_packed(model, packed, r, c), 0});
}

void model_expect(const struct model *model, const void *packed) {
    const number *slack = model->mirror->slack;
    note_elements(model->type, packed, model_size(model));
    for (int64_t r = 0; r < model->shape.rows; r++)
        for (int64_t c = 0; c < model->shape.columns; c++) {
            int64_t at = locate(model, r, c);
            struct estimate wanted = {model_get(model, r, c), slack && at >= 0 ? slack[at] : 0};
            number got = load_packed(model, packed, r, c);
            if (!number_matches(got, wanted))
                FAIL("stored element %lld of %lld (%s) is %.21Lg, not %.21Lg within %.3Lg",
                     (long long)at, (long long)model->mirror->count,
                     element_types[model->type].name, got, wanted.value, wanted.slack);
            if (wanted.slack != 0) model_set(model, r, c, (struct estimate){got, 0});
        }
}
