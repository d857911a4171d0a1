/* The problems, and Pleiad's side of each. A result is checked by what it does to a random vector.
 */
#include "bench/factors/factors.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

const char *method_name(enum method method) {
    return (const char *[]){"Cholesky", "LU", "QR", "eigenvectors", "SVD"}[method];
}

int64_t order_that_fits(const struct job *job, int host_copies, int gpu_copies) {
    int64_t order = job->size;
    while (order * order >
           most_elements(PLD_F64, host_copies, gpu_copies) / (machine.quick ? 4 : 1))
        order /= 2;
    return order;
}

struct factoring factoring_new(enum method method, int64_t order, pld_layout layout,
                               const pld_distribution *distribution) {
    const pld_array a = pld_matrix(PLD_F64, order, order, layout);
    if (distribution) pld_distribute(a, distribution);
    const struct factoring f = {method,
                                order,
                                a,
                                pld_like(a),
                                pld_like(a),
                                pld_vector(PLD_F64, order),
                                pld_vector(PLD_I64, order)};
    pld_random_uniform(f.left, 1);
    pld_subtract(f.left, f.left, pld_real(0.5));
    if (method == CHOLESKY || method == EIGENVECTORS)
        pld_add(a, f.left, pld_transposed(f.left));
    else
        pld_copy(a, f.left);
    if (method == CHOLESKY) pld_copy(pld_diagonal(a), pld_real(2 * sqrt((double)order)));
    require_ok(pld_sync());
    return f;
}

static void restore(void *state) {
    const struct factoring *f = state;
    pld_copy(f->left, f->method <= LU ? f->a : pld_real(NAN));
    require_ok(pld_sync());
}

static void run(void *state) {
    const struct factoring *f = state;
    require_ok(pld_wait(f->method == CHOLESKY ? pld_cholesky(f->left, PLD_LOWER)
                        : f->method == LU     ? pld_lu(f->left, f->rows)
                        : f->method == QR     ? pld_qr(f->left, f->right, f->a)
                        : f->method == SVD
                            ? pld_svd(f->left, f->values, f->right, f->a)
                            : pld_eigenvectors(f->values, f->left, f->a, PLD_LOWER, NULL)));
}

static double norm_of(pld_array x) {
    const pld_array norm = pld_scalar(PLD_F64);
    double value;
    pld_nrm2(norm, x);
    require_ok(pld_read_real(&value, norm));
    pld_free(norm);
    return value;
}

static void multiply(pld_array y, pld_array a, pld_array x) {
    pld_gemv(y, pld_int(1), a, x, pld_int(0));
}

/* It makes a y for which a x = y. */
static void check(void *state) {
    const struct factoring *f = state;
    const pld_array x = pld_like(f->values), y = pld_like(x);
    pld_random_normal(x, 2);
    if (f->method <= LU) {
        pld_copy(y, x);
        f->method == LU ? pld_lu_solve(x, f->left, f->rows)
                        : pld_cholesky_solve(x, f->left, PLD_LOWER);
    } else {
        multiply(y, f->method == EIGENVECTORS ? pld_transposed(f->left) : f->right, x);
        if (f->method != QR) pld_multiply(y, y, f->values);
        const double before = norm_of(y);
        multiply(y, f->left, y);
        require(fabs(norm_of(y) - before) <= 1e-12 * before, "orthonormal columns");
    }
    pld_gemv(y, pld_int(-1), f->a, x, pld_int(1));
    const double order = (double)f->order;
    require(norm_of(y) <= 16 * DBL_EPSILON * order * sqrt(order) * norm_of(x), "a small residual");
    pld_free(x), pld_free(y);
}

const struct trial factoring_trial = {restore, run, check};

/* ---- Sparse triangles */

struct triangle triangle_new(int dimensions, bool is_transposed) {
    const int side = dimensions == 2 ? (machine.quick ? 100 : 1000) : (machine.quick ? 20 : 100);
    const int order = (int)lround(pow(side, dimensions));
    const size_t most = (size_t)order * (size_t)(dimensions + 1),
                 bytes = (size_t)order * sizeof(double);
    struct triangle t = {order,
                         0,
                         touched_memory((size_t)(order + 1) * sizeof(int)),
                         touched_memory(most * sizeof(int)),
                         touched_memory(most * sizeof(double)),
                         touched_memory(bytes),
                         touched_memory(bytes),
                         .is_transposed = is_transposed};
    int64_t *starts = touched_memory((size_t)(order + 1) * sizeof *starts),
            *columns = touched_memory(most * sizeof *columns);
    memset(t.b, 0, bytes);
    starts[0] = t.starts[0] = 0;
    for (int row = 0; row < order; row++) {
        for (int axis = dimensions - 1, step = order / side; axis >= -1; axis--, step /= side) {
            if (step && row / step % side == 0) continue;
            columns[t.entries] = t.columns[t.entries] = row - step;
            t.b[is_transposed ? row - step : row] += t.values[t.entries++] =
                step ? -1 : 2 * dimensions;
        }
        starts[row + 1] = t.starts[row + 1] = t.entries;
    }
    t.matrix = pld_sparse(PLD_F64, order, order, starts, columns, t.values);
    t.given = pld_vector(PLD_F64, order), t.solved = pld_like(t.given);
    require_ok(pld_write(t.given, t.b, bytes));
    snprintf(t.name, sizeof t.name, "sparse triangular solve, a mesh of %d^%d%s", side, dimensions,
             is_transposed ? ", transposed" : "");
    return t;
}

void triangle_check(void *triangle) {
    const struct triangle *t = triangle;
    for (int i = 0; i < t->order; i++) require(t->x[i] == 1, "the exact solution");
    memset(t->x, 0, (size_t)t->order * sizeof *t->x);
}

static void restore_sides(void *state) {
    const struct triangle *t = state;
    require_ok(pld_wait(pld_copy(t->solved, t->given)));
}

static void run_solve(void *state) {
    const struct triangle *t = state;
    require_ok(pld_wait(pld_trsm(t->solved, pld_int(1),
                                 t->is_transposed ? pld_transposed(t->matrix) : t->matrix,
                                 t->is_transposed ? PLD_UPPER : PLD_LOWER, false)));
}

static void check_solve(void *state) {
    const struct triangle *t = state;
    require_ok(pld_read(t->x, (size_t)t->order * sizeof *t->x, t->solved));
    triangle_check(state);
}

const struct trial triangle_trial = {restore_sides, run_solve, check_solve};
