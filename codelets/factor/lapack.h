/* The LAPACK that configure chose, which is loaded at first use. Fortran takes every argument by
 * its address, so one prototype serves both precisions. The length of each string follows the rest.
 */
#ifndef CODELETS_FACTOR_LAPACK_H
#define CODELETS_FACTOR_LAPACK_H

#include "codelets/common/kernel.h"

struct lapack {
    void (*potrf)(const char *triangle, const int *n, void *a, const int *lda, int *info, size_t);
    void (*getrf)(const int *m, const int *n, void *a, const int *lda, int *pivots, int *info);
    void (*geqrf)(const int *m, const int *n, void *a, const int *lda, void *tau, void *work,
                  const int *lwork, int *info);
    void (*orgqr)(const int *m, const int *n, const int *k, void *a, const int *lda,
                  const void *tau, void *work, const int *lwork, int *info);
    void (*ormqr)(const char *side, const char *transpose, const int *m, const int *n, const int *k,
                  void *a, const int *lda, const void *tau, void *c, const int *ldc, void *work,
                  const int *lwork, int *info, size_t, size_t);
    void (*syevd)(const char *job, const char *triangle, const int *n, void *a, const int *lda,
                  void *values, void *work, const int *lwork, int *iwork, const int *liwork,
                  int *info, size_t, size_t);
    void (*gesdd)(const char *job, const int *m, const int *n, void *a, const int *lda,
                  void *values, void *u, const int *ldu, void *vt, const int *ldvt, void *work,
                  const int *lwork, int *iwork, int *info, size_t);
};

/* Gives the routines for the matrix's type, which may be called until cblas_leave. They use the
 * task's threads if the matrix is large enough. It fails as a kernel does, also if the matrix or
 * `work`, a number of elements, is beyond LAPACK's integers. */
pld_status lapack_enter(const struct lapack **routines, const pld_tile *matrix, int64_t work);

#endif
