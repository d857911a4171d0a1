/* The kernels on the CPUs. Their scratch begins with a few short lists, and the rest is LAPACK's
 * workspace. Its size follows from LAPACK's manual, since asking would load the library. */
#include "codelets/factor/factor.h"

#include "codelets/factor/lapack.h"
#include "codelets/product/cblas.h"

#include <inttypes.h>
#include <stdio.h>

enum { BLOCK = 64 }; /* the most columns that LAPACK takes in one step */

#define BY_ADDRESS(number) (&(const int){(int)(number)})
#define MATRIX(tile) (tile)->data, BY_ADDRESS(leading_of(tile))

static int64_t order_of(const pld_tile *a) { return least_of(a->rows, a->columns); }

/* Room for pivots, for the reflectors' factors, or for a workspace of integers. */
static size_t list_bytes(const pld_tile *a) { return 64 * (size_t)(order_of(a) + 1); }

static size_t scratch_bytes(const pld_tile *a, int64_t work) {
    return list_bytes(a) + (size_t)work * type_size(a->type);
}

static void *list_in(const pld_tile *extras) { return extras[TILE_SCRATCH].data; }
static void *work_in(const pld_tile *extras, const pld_tile *a) {
    return (char *)list_in(extras) + list_bytes(a);
}

static pld_status finish(const pld_tile *extras, int64_t report) {
    cblas_leave();
    *(int64_t *)extras[TILE_REPORT].data = report;
    return PLD_OK;
}

/* ---- With pivots */

static int64_t first_bad_pivot(const pld_tile *a, int info) {
    for (int64_t column = 0; column < order_of(a); column++)
        if (judge_pivot(a, column, info) != NO_BAD_PIVOT) return judge_pivot(a, column, info);
    return 0;
}

static int64_t column_in(int64_t report, const void *argument) {
    return ((const struct pivot_argument *)argument)->first_column + (report - 1) / 2;
}

static pld_status cholesky_cpu(const pld_tile *a, const void *argument) {
    (void)argument;
    const struct lapack *lapack;
    const pld_status status = lapack_enter(&lapack, a, 0);
    if (status) return status;
    const bool by_columns = tile_is_by_columns(a);
    int info = 0;
    lapack->potrf(by_columns ? "L" : "U", BY_ADDRESS(a->rows), a->data,
                  BY_ADDRESS(by_columns ? leading_of(a) : a->row_stride), &info, 1);
    return finish(a + 1, first_bad_pivot(a, info));
}

static void explain_cholesky(char *text, size_t size, int64_t report, const void *argument) {
    snprintf(text, size,
             "a is not positive definite: the pivot in column %" PRId64 " is not positive",
             column_in(report, argument));
}

static size_t lu_scratch(const pld_tile *tiles, const void *argument, int threads) {
    (void)argument, (void)threads;
    return list_bytes(tiles);
}

static pld_status lu_cpu(const pld_tile *tiles, const void *argument) {
    (void)argument;
    const pld_tile *a = &tiles[LU_A], *extras = tiles + LU_OPERANDS;
    const struct lapack *lapack;
    const pld_status status = lapack_enter(&lapack, a, 0);
    if (status) return status;
    int *pivots = list_in(extras), info = 0;
    lapack->getrf(BY_ADDRESS(a->rows), BY_ADDRESS(a->columns), MATRIX(a), pivots, &info);

    int64_t *order = tiles[LU_ORDER].data;
    for (int64_t i = 0; i < a->rows; i++) order[i] = i;
    for (int64_t i = 0; i < a->columns; i++) {
        const int64_t other = least_of(pivots[i], a->rows) - 1, row = order[other];
        order[other] = order[i];
        order[i] = row;
    }
    return finish(extras, first_bad_pivot(a, info));
}

static void explain_lu(char *text, size_t size, int64_t report, const void *argument) {
    snprintf(text, size,
             report % 2 == PIVOT_IS_TOO_SMALL ? "a is singular: the pivot in column %" PRId64
                                                " is 0"
                                              : "the factors of a overflow in column %" PRId64,
             column_in(report, argument));
}

/* ---- With reflectors. Both kernels have two operands. */

static int64_t reflectors_work(const pld_tile *tiles) {
    return BLOCK * (most_of(tiles[0].columns, tiles[1].columns) + BLOCK + 1);
}

static size_t reflectors_scratch(const pld_tile *tiles, const void *argument, int threads) {
    (void)argument, (void)threads;
    return scratch_bytes(tiles, reflectors_work(tiles));
}

static pld_status find_reflectors(const struct lapack **lapack, const pld_tile *tiles) {
    const pld_tile *a = tiles, *extras = tiles + 2;
    const pld_status status = lapack_enter(lapack, a, reflectors_work(tiles));
    if (!status)
        (*lapack)->geqrf(BY_ADDRESS(a->rows), BY_ADDRESS(a->columns), MATRIX(a), list_in(extras),
                         work_in(extras, a), BY_ADDRESS(reflectors_work(tiles)), &(int){0});
    return status;
}

static pld_status qr_cpu(const pld_tile *tiles, const void *argument) {
    (void)argument;
    const pld_tile *a = &tiles[QR_A], *r = &tiles[QR_R], *extras = tiles + QR_OPERANDS;
    const struct lapack *lapack;
    const pld_status status = find_reflectors(&lapack, tiles);
    if (status) return status;
    const int64_t size = (int64_t)type_size(a->type);
    for (int64_t j = 0; j < r->columns; j++)
        memcpy((char *)r->data + j * leading_of(r) * size,
               (char *)a->data + j * leading_of(a) * size, (size_t)(r->rows * size));
    lapack->orgqr(BY_ADDRESS(a->rows), BY_ADDRESS(r->rows), BY_ADDRESS(r->rows), MATRIX(a),
                  list_in(extras), work_in(extras, a), BY_ADDRESS(reflectors_work(tiles)),
                  &(int){0});
    cblas_leave();
    return PLD_OK;
}

static pld_status reflect_cpu(const pld_tile *tiles, const void *argument) {
    (void)argument;
    const pld_tile *a = &tiles[REFLECT_A], *b = &tiles[REFLECT_B],
                   *extras = tiles + REFLECT_OPERANDS;
    const struct lapack *lapack;
    const pld_status status = find_reflectors(&lapack, tiles);
    if (status) return status;
    lapack->ormqr("L", "T", BY_ADDRESS(b->rows), BY_ADDRESS(b->columns), BY_ADDRESS(order_of(a)),
                  MATRIX(a), list_in(extras), MATRIX(b), work_in(extras, a),
                  BY_ADDRESS(reflectors_work(tiles)), &(int){0}, 1, 1);
    cblas_leave();
    return PLD_OK;
}

/* ---- Iterations */

static bool wants_vectors(const void *argument) {
    return ((const struct spectrum_argument *)argument)->wants_vectors;
}

static int64_t spectrum_work(const pld_tile *a, const void *argument) {
    return 1 + a->rows * (6 + BLOCK + (wants_vectors(argument) ? 2 * a->rows : 0));
}

static size_t spectrum_scratch(const pld_tile *tiles, const void *argument, int threads) {
    (void)threads;
    return scratch_bytes(tiles, spectrum_work(tiles, argument));
}

static pld_status spectrum_cpu(const pld_tile *tiles, const void *argument) {
    const pld_tile *a = &tiles[SPECTRUM_A], *extras = tiles + SPECTRUM_OPERANDS;
    const struct lapack *lapack;
    const pld_status status = lapack_enter(&lapack, a, spectrum_work(a, argument));
    if (status) return status;
    int info = 0;
    lapack->syevd(wants_vectors(argument) ? "V" : "N", "L", BY_ADDRESS(a->rows), MATRIX(a),
                  tiles[SPECTRUM_VALUES].data, work_in(extras, a),
                  BY_ADDRESS(spectrum_work(a, argument)), list_in(extras),
                  BY_ADDRESS(3 + 5 * a->rows), &info, 1, 1);
    return finish(extras, info);
}

static int64_t svd_work(const pld_tile *tiles) {
    const int64_t order = tiles[SVD_A].columns;
    return tiles[SVD_A].rows + 4 * order * (BLOCK + (tiles[SVD_U].rows ? order : 0));
}

static size_t svd_scratch(const pld_tile *tiles, const void *argument, int threads) {
    (void)argument, (void)threads;
    return scratch_bytes(tiles, svd_work(tiles));
}

static pld_status svd_cpu(const pld_tile *tiles, const void *argument) {
    (void)argument;
    const pld_tile *a = &tiles[SVD_A], *u = &tiles[SVD_U], *extras = tiles + SVD_OPERANDS;
    const struct lapack *lapack;
    const pld_status status = lapack_enter(&lapack, a, svd_work(tiles));
    if (status) return status;
    int info = 0;
    lapack->gesdd(u->rows ? "S" : "N", BY_ADDRESS(a->rows), BY_ADDRESS(a->columns), MATRIX(a),
                  tiles[SVD_VALUES].data, MATRIX(u), MATRIX(&tiles[SVD_VT]), work_in(extras, a),
                  BY_ADDRESS(svd_work(tiles)), list_in(extras), &info, 1);
    return finish(extras, info);
}

static void explain_iteration(char *text, size_t size, int64_t report, const void *argument) {
    (void)argument;
    snprintf(text, size, "the iteration did not converge (the library's code is %" PRId64 ")",
             report);
}

/* Some of cuSOLVER's routines wait for the GPU. */
#define FACTOR_KERNEL(stem, title, scratch, explanation)                               \
    const struct kernel stem##_kernel = {.name = (title),                              \
                                         .cpu = stem##_cpu,                            \
                                         .cuda = IF_CUDA(stem##_cuda),                 \
                                         .cpu_scratch = (scratch),                     \
                                         .cuda_scratch = IF_CUDA(stem##_cuda_scratch), \
                                         .explain = (explanation),                     \
                                         .writes_before_reporting = true,              \
                                         .eludes_capture = true}
FACTOR_KERNEL(cholesky, "the Cholesky factorisation", NULL, explain_cholesky);
FACTOR_KERNEL(lu, "the LU factorisation", lu_scratch, explain_lu);
FACTOR_KERNEL(qr, "the QR factorisation", reflectors_scratch, NULL);
FACTOR_KERNEL(reflect, "the QR factorisation", reflectors_scratch, NULL);
FACTOR_KERNEL(spectrum, "the eigenproblem", spectrum_scratch, explain_iteration);
FACTOR_KERNEL(svd, "the SVD", svd_scratch, explain_iteration);
