/* The routines of BLAS that Pleiad has; see shim.h. */
#include "tests/netlib/shim.h"

static bool done(pld_future work) { return shim_end(work) == PLD_OK; }
static pld_triangle other_triangle(pld_triangle one) {
    return one == PLD_LOWER ? PLD_UPPER : PLD_LOWER;
}
static pld_array transposed_if(bool condition, pld_array a) {
    return condition ? pld_transposed(a) : a;
}

/* With these extents once it is transposed, if the flag says so. */
static pld_array operand(flag transpose, void *a, int rows, int columns, integer leading) {
    return is_flag(transpose, 'N') ? shim_matrix(INPUT, a, rows, columns, *leading)
                                   : pld_transposed(shim_matrix(INPUT, a, columns, rows, *leading));
}

/* ---- Level 1 */

ROUTINE(axpy, (integer n, void *alpha, void *x, integer x_step, void *y, integer y_step),
        (n, alpha, x, x_step, y, y_step)) {
    return done(pld_axpy(shim_vector(OUTPUT, y, *n, *y_step), shim_factor(alpha),
                         shim_vector(INPUT, x, *n, *x_step)));
}

ROUTINE(scal, (integer n, void *alpha, void *x, integer step), (n, alpha, x, step)) {
    return done(pld_scal(shim_vector(OUTPUT, x, *n, *step), shim_factor(alpha)));
}

ROUTINE(copy, (integer n, void *x, integer x_step, void *y, integer y_step),
        (n, x, x_step, y, y_step)) {
    return done(pld_copy(shim_vector(OUTPUT, y, *n, *y_step), shim_vector(INPUT, x, *n, *x_step)));
}

ROUTINE(swap, (integer n, void *x, integer x_step, void *y, integer y_step),
        (n, x, x_step, y, y_step)) {
    return done(pld_swap(shim_vector(OUTPUT, x, *n, *x_step), shim_vector(OUTPUT, y, *n, *y_step)));
}

ROUTINE(rot,
        (integer n, void *x, integer x_step, void *y, integer y_step, void *cosine, void *sine),
        (n, x, x_step, y, y_step, cosine, sine)) {
    return done(pld_rot(shim_vector(OUTPUT, x, *n, *x_step), shim_vector(OUTPUT, y, *n, *y_step),
                        shim_factor(cosine), shim_factor(sine)));
}

/* These return a number. Pleiad's own BLAS is given only levels 2 and 3, and calls none of them. */
static double reduced(pld_future (*reduce)(pld_array, pld_array), pld_type type, pld_array x) {
    const pld_array out = shim_own(pld_scalar(type));
    const pld_future work = reduce(out, x);
    double result = 0;
    pld_read_real(&result, out);
    done(work);
    return result;
}

#define REDUCTIONS(T, letter, type)                                                            \
    T letter##dot_(integer n, void *x, integer x_step, void *y, integer y_step);               \
    T letter##dot_(integer n, void *x, integer x_step, void *y, integer y_step) {              \
        T result = 0;                                                                          \
        shim_begin(#letter "dot", type);                                                       \
        done(pld_dot(pld_at(shim_vector(OUTPUT, &result, 1, 1), 0),                            \
                     shim_vector(INPUT, x, *n, *x_step), shim_vector(INPUT, y, *n, *y_step))); \
        return result;                                                                         \
    }                                                                                          \
    REDUCTION(T, letter##nrm2, type, pld_nrm2, type, 0)                                        \
    REDUCTION(T, letter##asum, type, pld_asum, type, 0)                                        \
    REDUCTION(int, i##letter##amax, type, pld_iamax, PLD_I64, 1)
#define REDUCTION(T, name, type, reduce, out_type, offset)                                  \
    T name##_(integer n, void *x, integer step);                                            \
    T name##_(integer n, void *x, integer step) {                                           \
        shim_begin(#name, type);                                                            \
        return (T)(reduced(reduce, out_type, shim_vector(INPUT, x, *n, *step)) + (offset)); \
    }
REDUCTIONS(float, s, PLD_F32)
REDUCTIONS(double, d, PLD_F64)

/* ---- Level 2 */

/* BLAS leaves y alone if the matrix is empty, and Pleiad scales it. */
ROUTINE(gemv,
        (flag transpose, integer m, integer n, void *alpha, void *a, integer lda, void *x,
         integer x_step, void *beta, void *y, integer y_step),
        (transpose, m, n, alpha, a, lda, x, x_step, beta, y, y_step)) {
    const int rows = is_flag(transpose, 'N') ? *m : *n, columns = *m + *n - rows;
    return done(pld_gemv(shim_vector(columns ? OUTPUT : INPUT, y, rows, *y_step),
                         shim_factor(alpha), operand(transpose, a, rows, columns, lda),
                         shim_vector(INPUT, x, columns, *x_step), shim_factor(beta)));
}

ROUTINE(symv,
        (flag stored, integer n, void *alpha, void *a, integer lda, void *x, integer x_step,
         void *beta, void *y, integer y_step),
        (stored, n, alpha, a, lda, x, x_step, beta, y, y_step)) {
    return done(pld_symv(shim_vector(OUTPUT, y, *n, *y_step), shim_factor(alpha),
                         shim_matrix(INPUT, a, *n, *n, *lda), triangle_of(stored),
                         shim_vector(INPUT, x, *n, *x_step), shim_factor(beta)));
}

ROUTINE(ger,
        (integer m, integer n, void *alpha, void *x, integer x_step, void *y, integer y_step,
         void *a, integer lda),
        (m, n, alpha, x, x_step, y, y_step, a, lda)) {
    return done(pld_ger(shim_matrix(OUTPUT, a, *m, *n, *lda), shim_factor(alpha),
                        shim_vector(INPUT, x, *m, *x_step), shim_vector(INPUT, y, *n, *y_step)));
}

static bool solve(pld_array b, pld_array alpha, pld_array a, flag stored, bool is_transposed,
                  flag diagonal) {
    return done(pld_trsm(b, alpha, transposed_if(is_transposed, a),
                         is_transposed ? other_triangle(triangle_of(stored)) : triangle_of(stored),
                         is_flag(diagonal, 'U')));
}

ROUTINE(trsv,
        (flag stored, flag transpose, flag diagonal, integer n, void *a, integer lda, void *x,
         integer step),
        (stored, transpose, diagonal, n, a, lda, x, step)) {
    return solve(shim_vector(OUTPUT, x, *n, *step), pld_int(1), shim_matrix(INPUT, a, *n, *n, *lda),
                 stored, !is_flag(transpose, 'N'), diagonal);
}

/* ---- Level 3. A matrix on the right is the same problem, transposed. */

ROUTINE(gemm,
        (flag transpose_a, flag transpose_b, integer m, integer n, integer k, void *alpha, void *a,
         integer lda, void *b, integer ldb, void *beta, void *c, integer ldc),
        (transpose_a, transpose_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)) {
    return done(pld_gemm(shim_matrix(OUTPUT, c, *m, *n, *ldc), shim_factor(alpha),
                         operand(transpose_a, a, *m, *k, lda), operand(transpose_b, b, *k, *n, ldb),
                         shim_factor(beta)));
}

ROUTINE(symm,
        (flag side, flag stored, integer m, integer n, void *alpha, void *a, integer lda, void *b,
         integer ldb, void *beta, void *c, integer ldc),
        (side, stored, m, n, alpha, a, lda, b, ldb, beta, c, ldc)) {
    const bool on_right = is_flag(side, 'R');
    const int order = on_right ? *n : *m;
    return done(
        pld_symm(transposed_if(on_right, shim_matrix(OUTPUT, c, *m, *n, *ldc)), shim_factor(alpha),
                 shim_matrix(INPUT, a, order, order, *lda), triangle_of(stored),
                 transposed_if(on_right, shim_matrix(INPUT, b, *m, *n, *ldb)), shim_factor(beta)));
}

ROUTINE(syrk,
        (flag stored, flag transpose, integer n, integer k, void *alpha, void *a, integer lda,
         void *beta, void *c, integer ldc),
        (stored, transpose, n, k, alpha, a, lda, beta, c, ldc)) {
    return done(pld_syrk(shim_matrix(OUTPUT, c, *n, *n, *ldc), triangle_of(stored),
                         shim_factor(alpha), operand(transpose, a, *n, *k, lda),
                         shim_factor(beta)));
}

ROUTINE(trsm,
        (flag side, flag stored, flag transpose, flag diagonal, integer m, integer n, void *alpha,
         void *a, integer lda, void *b, integer ldb),
        (side, stored, transpose, diagonal, m, n, alpha, a, lda, b, ldb)) {
    const bool on_right = is_flag(side, 'R');
    const int order = on_right ? *n : *m;
    return solve(transposed_if(on_right, shim_matrix(OUTPUT, b, *m, *n, *ldb)), shim_factor(alpha),
                 shim_matrix(INPUT, a, order, order, *lda), stored,
                 is_flag(transpose, 'N') == on_right, diagonal);
}
