/* Reducing one piece of a dense or sparse matrix. Pieces that share a result form a chain, along
 * which a carry holds one partial result for each. Only the last link writes the output. */
#ifndef CODELETS_REDUCE_REDUCE_H
#define CODELETS_REDUCE_REDUCE_H

#include "codelets/common/kernel.h"

#ifdef __cplusplus
extern "C" {
#endif

enum reduction {
    REDUCE_SUM,
    REDUCE_PRODUCT,
    REDUCE_MIN,
    REDUCE_MAX,
    REDUCE_ARGMIN,
    REDUCE_ARGMAX,
    REDUCE_USERS
};

/* What is reduced. Level-1 BLAS takes the magnitudes of a vector, or the products of two; or the
 * squares, and then the root of their sum. */
enum reduce_terms { OF_ELEMENTS, OF_MAGNITUDES, OF_PRODUCTS, OF_SQUARES };

/* What has one result. Dense kernels are not given REDUCE_COLUMNS: the piece is transposed. */
enum reduce_over { REDUCE_WHOLE, REDUCE_ROWS, REDUCE_COLUMNS };

struct reduce_argument {
    enum reduction reduction;
    enum reduce_terms terms;
    pld_type type;                   /* of the elements */
    const struct pld_reducer *users; /* for REDUCE_USERS */

    /* If there is one, the elements are its values, which are never stored. */
    const struct pld_function *function;
    double flops; /* for each element */

    /* The members below differ from link to link, or follow from the operands. */
    enum reduce_over over;
    int inputs;
    bool first;      /* the carry holds nothing yet, and is not read */
    bool last;       /* results go to the output, and the carry is not written */
    bool with_zeros; /* sparse: the entries not stored count */

    /* The position of element (r, c) of the whole operand, which argmin and argmax give and by
     * which they break ties, is r * row_weight + c * column_weight. */
    int64_t row_weight, column_weight;

    int64_t columns; /* sparse: of the matrix */
};

/* The carry is a contiguous PLD_I64 vector, aligned to 16 bytes, with this many elements for each
 * result. It means the same on every kind of device, and is empty if `first` and `last`. */
int64_t reduce_carry_words(const struct reduce_argument *argument, pld_type out_type);

/* The output is a vector of any stride with one element for each result, and is empty unless
 * `last`. Its type, which every link is given since it decides what the carry holds, is the
 * elements', or for a sum or product PLD_I64 of PLD_I32 or PLD_F64 of any type, or for a position
 * either integer type. An input is a matrix with any strides. A function has one for each of its
 * parameters, as function_walk takes them, of which at least one is an element's. */
enum { REDUCE_OUT, REDUCE_CARRY, REDUCE_INPUT, REDUCE_OPERANDS };
extern const struct kernel reduce_kernel;

/* The operands are the output and the input, each with a row for each slab of a tensor. A slab is a
 * packed matrix with a column for each result. The reduction is built in, and `first` and `last`.
 */
extern const struct kernel reduce_slabs_kernel;

/* The function that gives back its one parameter. A user's reducer of a dense input needs one. */
const struct pld_function *function_same(pld_type type);

/* The input is another chain's carry for the same results, which this link takes in. */
extern const struct kernel reduce_merge_kernel;

/* The input is a band of a sparse matrix; see common/csr.h. With REDUCE_COLUMNS there is a result
 * for every column of the matrix. */
enum { SPARSE_VALUES = REDUCE_INPUT, SPARSE_COLUMNS, SPARSE_STARTS, SPARSE_OPERANDS };
extern const struct kernel reduce_sparse_kernel;

pld_status reduce_cuda(const pld_tile *tiles, const void *untyped, void *stream);
size_t reduce_cuda_scratch(const pld_tile *tiles, const void *untyped);
pld_status reduce_merge_cuda(const pld_tile *tiles, const void *untyped, void *stream);
pld_status reduce_slabs_cuda(const pld_tile *tiles, const void *untyped, void *stream);
pld_status reduce_sparse_cuda(const pld_tile *tiles, const void *untyped, void *stream);
size_t reduce_sparse_cuda_scratch(const pld_tile *tiles, const void *untyped);

#ifdef __cplusplus
}
#endif

#endif
