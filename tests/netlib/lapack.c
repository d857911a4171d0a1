/* The routines of LAPACK whose results Pleiad has in the same form; see shim.h. Other shapes and
 * jobs, and questions about the workspace, are left to the real ones. */
#include "tests/netlib/shim.h"

#include <stdlib.h>
#include <string.h>

/* LAPACK names a bad pivot from 1. */
static bool done(pld_future work, int *info) {
    static const char lead[] = "pivot in column ";
    const char *found = pld_wait(work) == PLD_OK ? NULL : strstr(pld_error(), lead);
    const int column = found ? (int)strtol(found + strlen(lead), NULL, 10) : 0;
    *info = shim_end(work) == PLD_OK ? 0 : column + 1;
    return true;
}

ROUTINE(potrf, (flag stored, integer n, void *a, integer lda, int *info, size_t length),
        (stored, n, a, lda, info, length)) {
    (void)length;
    return done(pld_cholesky(shim_matrix(OUTPUT, a, *n, *n, *lda), triangle_of(stored)), info);
}

ROUTINE(potrs,
        (flag stored, integer n, integer sides, void *a, integer lda, void *b, integer ldb,
         int *info, size_t length),
        (stored, n, sides, a, lda, b, ldb, info, length)) {
    (void)length;
    return done(pld_cholesky_solve(shim_matrix(OUTPUT, b, *n, *sides, *ldb),
                                   shim_matrix(INPUT, a, *n, *n, *lda), triangle_of(stored)),
                info);
}

/* ---- LU. LAPACK lists interchanges, and Pleiad the order that they lead to. */

enum { MOST_ROWS = 256 };

static void interchange(int *order, int i, int other) {
    const int row = order[i];
    order[i] = order[other], order[other] = row;
}

ROUTINE(getrf, (integer m, integer n, void *a, integer lda, int *pivots, int *info),
        (m, n, a, lda, pivots, info)) {
    if (*m != *n || *n > MOST_ROWS) return shim_decline();
    const pld_array rows = shim_own(pld_vector(PLD_I32, *n));
    const pld_future work = pld_lu(shim_matrix(OUTPUT, a, *n, *n, *lda), rows);
    int wanted[MOST_ROWS], order[MOST_ROWS];
    const int count = pld_read(wanted, (size_t)*n * sizeof *wanted, rows) == PLD_OK ? *n : 0;
    for (int i = 0; i < count; i++) order[i] = i;
    for (int i = 0; i < count; i++) {
        int other = i;
        while (other + 1 < count && order[other] != wanted[i]) other++;
        interchange(order, i, other);
        pivots[i] = other + 1;
    }
    return done(work, info);
}

ROUTINE(getrs,
        (flag transpose, integer n, integer sides, void *a, integer lda, const int *pivots, void *b,
         integer ldb, int *info, size_t length),
        (transpose, n, sides, a, lda, pivots, b, ldb, info, length)) {
    (void)length;
    const int count = *n;
    if (!is_flag(transpose, 'N') || count > MOST_ROWS) return shim_decline();
    int order[MOST_ROWS];
    for (int i = 0; i < MOST_ROWS; i++) order[i] = i;
    for (int i = 0; i < count; i++) interchange(order, i, pivots[i] - 1);
    const pld_array rows = shim_own(pld_vector(PLD_I32, count));
    pld_write(rows, order, (size_t)count * sizeof *order);
    return done(pld_lu_solve(shim_matrix(OUTPUT, b, count, *sides, *ldb),
                             shim_matrix(INPUT, a, count, count, *lda), rows),
                info);
}

/* ---- Drivers */

ROUTINE(gels,
        (flag transpose, integer m, integer n, integer sides, void *a, integer lda, void *b,
         integer ldb, void *work, integer lwork, int *info, size_t length),
        (transpose, m, n, sides, a, lda, b, ldb, work, lwork, info, length)) {
    (void)work, (void)length;
    const bool is_upright = is_flag(transpose, 'N');
    const int rows = is_upright ? *m : *n, columns = *m + *n - rows;
    if (*lwork < 0 || rows < columns || !columns) return shim_decline();
    const pld_array matrix = shim_matrix(INPUT, a, *m, *n, *lda),
                    given = shim_matrix(INPUT, b, rows, *sides, *ldb);
    return done(pld_solve(shim_matrix(OUTPUT, b, columns, *sides, *ldb),
                          is_upright ? matrix : pld_transposed(matrix), given),
                info);
}

ROUTINE(syevd,
        (flag job, flag stored, integer n, void *a, integer lda, void *w, void *work, integer lwork,
         int *iwork, integer liwork, int *info, size_t job_length, size_t length),
        (job, stored, n, a, lda, w, work, lwork, iwork, liwork, info, job_length, length)) {
    (void)work, (void)iwork, (void)job_length, (void)length;
    if (*lwork < 0 || *liwork < 0) return shim_decline();
    const pld_array matrix = shim_matrix(OUTPUT, a, *n, *n, *lda),
                    values = shim_vector(OUTPUT, w, *n, 1);
    return done(is_flag(job, 'V')
                    ? pld_eigenvectors(values, matrix, matrix, triangle_of(stored), NULL)
                    : pld_eigenvalues(values, matrix, triangle_of(stored), NULL),
                info);
}

ROUTINE(stevd,
        (flag job, integer n, void *d, void *e, void *z, integer ldz, void *work, integer lwork,
         int *iwork, integer liwork, int *info, size_t length),
        (job, n, d, e, z, ldz, work, lwork, iwork, liwork, info, length)) {
    (void)work, (void)iwork, (void)length;
    if (*lwork < 0 || *liwork < 0) return shim_decline();
    const pld_array diagonal = shim_vector(OUTPUT, d, *n, 1),
                    beside = shim_vector(INPUT, e, *n - 1, 1);
    return done(is_flag(job, 'V')
                    ? pld_tridiag_eigenvectors(diagonal, shim_matrix(OUTPUT, z, *n, *n, *ldz),
                                               diagonal, beside, NULL)
                    : pld_tridiag_eigenvalues(diagonal, diagonal, beside, NULL),
                info);
}

/* The tests compare the vectors of one job with another's, up to rounding, so their signs would
 * have to be LAPACK's. Jobs that give all of a square matrix's are the same as Pleiad's. */
ROUTINE(gesdd,
        (flag job, integer m, integer n, void *a, integer lda, void *s, void *u, integer ldu,
         void *vt, integer ldvt, void *work, integer lwork, int *iwork, int *info, size_t length),
        (job, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork, iwork, info, length)) {
    (void)work, (void)iwork, (void)length;
    const int least = *m < *n ? *m : *n;
    if (*lwork < 0 || (*m != *n && !is_flag(job, 'N'))) return shim_decline();
    const pld_array matrix = shim_matrix(INPUT, a, *m, *n, *lda),
                    values = shim_vector(OUTPUT, s, least, 1);
    if (is_flag(job, 'N')) return done(pld_singular_values(values, matrix), info);
    const bool in_place = is_flag(job, 'O');
    return done(pld_svd(shim_matrix(OUTPUT, in_place ? a : u, least, least, in_place ? *lda : *ldu),
                        values, shim_matrix(OUTPUT, vt, least, least, *ldvt), matrix),
                info);
}
