/* Products of matrices: c = alpha a b + beta c, and its kin. A vector is a matrix of one column. */
#ifndef CODELETS_PRODUCT_PRODUCT_H
#define CODELETS_PRODUCT_PRODUCT_H

#include "codelets/common/convert.h"

#ifdef __cplusplus
extern "C" {
#endif

/* No input overlaps the output. alpha and beta are constants, or scalars of any type. */
enum { PRODUCT_C, PRODUCT_A, PRODUCT_B, PRODUCT_ALPHA, PRODUCT_BETA, PRODUCT_OPERANDS };

enum product_form {
    PRODUCT_GENERAL,
    PRODUCT_SYMMETRIC, /* `a` is read in one triangle, and b has c's layout */
    PRODUCT_GRAM,      /* b is `a` transposed, and c is written in one triangle */
    PRODUCT_SOLVE      /* c = a^-1 (beta c) for a triangular `a`; alpha is 1, and b is c itself */
};

struct product_argument {
    enum product_form form;
    bool is_lower, has_unit_diagonal;
};

extern const struct kernel product_kernel;

/* General products of the matrices along the first axis of three. The inner extent is at most
 * FLOAT_RUN, and the factors are constants. It reads no argument. */
extern const struct kernel product_batch_kernel;

/* One of its strides is 1, unless one of its extents is. */
struct matrix {
    void *data;
    int64_t rows, columns, row_stride, column_stride;
};

struct factor {
    const void *data; /* NULL for a constant */
    pld_type type;
    union element constant;
};

struct product {
    struct product_argument is;
    pld_type type;
    struct matrix c, a, b;
    struct factor alpha, beta;
};

struct product product_of(const pld_tile *tiles, struct product_argument argument);

/* One of a batch, simplified. */
struct product product_in_batch(const pld_tile *tiles, int64_t index);

ANY_DEVICE struct factor factor_of_int(int32_t value) {
    struct factor factor = {NULL, PLD_I32, {0}};
    factor.constant.i32 = value;
    return factor;
}

/* Only the device that has the scalar may ask. */
ANY_DEVICE union element factor_as(struct factor factor, pld_type type) {
    union element value = factor.constant;
    if (factor.data && type_size(factor.type) == 4) value.i32 = *(const int32_t *)factor.data;
    if (factor.data && type_size(factor.type) == 8) value.i64 = *(const int64_t *)factor.data;
    return convert(type, factor.type, value);
}

/* Whether it is a constant that converts to this whole number. */
static inline bool factor_is(struct factor factor, pld_type type, int value) {
    return !factor.data && convert(PLD_F64, type, factor_as(factor, type)).f64 == value;
}

static inline struct matrix matrix_transposed(struct matrix x) {
    const struct matrix result = {x.data, x.columns, x.rows, x.column_stride, x.row_stride};
    return result;
}

static inline struct matrix matrix_block(struct matrix x, pld_type type, int64_t from_row,
                                         int64_t to_row, int64_t from_column, int64_t to_column) {
    x.rows = to_row - from_row;
    x.columns = to_column - from_column;
    if (x.rows && x.columns)
        x.data = (char *)x.data + (from_row * x.row_stride + from_column * x.column_stride) *
                                      (int64_t)type_size(type);
    return x;
}

/* A general or a Gram product, as c^T = b^T a^T. */
static inline struct product product_transposed(struct product product) {
    const struct matrix a = product.a;
    product.c = matrix_transposed(product.c);
    product.a = matrix_transposed(product.b);
    product.b = matrix_transposed(a);
    product.is.is_lower = !product.is.is_lower;
    return product;
}

/* c = beta c. */
static inline struct product product_without_term(struct product p) {
    p.a.columns = p.b.rows = 0;
    return p;
}

/* With an inner extent of 0 if the constants say that `a` is not to be read, and general if there
 * is then nothing else to it. */
static inline struct product product_simplified(struct product p) {
    if (factor_is(p.is.form == PRODUCT_SOLVE ? p.beta : p.alpha, p.type, 0))
        p = product_without_term(p);
    if (p.is.form != PRODUCT_GRAM && p.a.columns <= (p.is.form == PRODUCT_SYMMETRIC ? 1 : 0))
        p.is.form = PRODUCT_GENERAL;
    return p;
}

/* Adding n equal terms in turn to a float can lose n x 2.3e-8 of their sum, and it stalls at 2^24
 * of them. So a longer sum than this is taken in parts, whose own sums are then added. */
enum { FLOAT_RUN = 4096 };

/* The longest inner extent that a CBLAS is given at once. For a large matrix it sums a few hundred
 * terms at a time in registers, and only those sums in turn. */
enum { SMALL_OUTPUT = 128 * 128 };
static inline int64_t cblas_float_run(int64_t rows, int64_t columns) {
    return rows > 1 && columns > 1 && rows * columns > SMALL_OUTPUT ? 64 * FLOAT_RUN : FLOAT_RUN;
}

/* Whether the element is one of c's that the product writes. */
ANY_DEVICE bool product_writes(struct product_argument is, int64_t row, int64_t column) {
    return is.form != PRODUCT_GRAM || (is.is_lower ? row >= column : row <= column);
}

/* For kernels on a CPU: the product with its factors read; c = beta c; and to += from. */
struct product product_on_host(struct product product);
void product_scale(const struct product *product);
void matrix_add(pld_type type, struct matrix to, struct matrix from);

pld_status product_cuda(const pld_tile *tiles, const void *argument, void *stream);
size_t product_cuda_scratch(const pld_tile *tiles, const void *argument);
pld_status product_batch_cuda(const pld_tile *tiles, const void *argument, void *stream);

/* Frees what cuBLAS holds, once no task is left. It changes the calling thread's device. */
void product_cuda_stop(void);

#ifdef __cplusplus
}
#endif

#endif
