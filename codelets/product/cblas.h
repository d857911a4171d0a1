/* The CBLAS that configure chose. It is loaded at first use, because OpenBLAS starts a spinning
 * thread for each core as it loads, which a program with no product should not pay for. */
#ifndef CODELETS_PRODUCT_CBLAS_H
#define CODELETS_PRODUCT_CBLAS_H

#include "codelets/product/product_terms.h"

/* Extents and strides must be below the first. OpenBLAS has buffers for so many callers at once. */
enum { CBLAS_EXTENT_LIMIT = 1 << 30, CBLAS_MOST_THREADS = 64 };

/* Between these two, calls run on their caller's thread alone. The first fails as a kernel does,
 * and may lower omp_get_max_threads(). */
pld_status cblas_enter(void);
void cblas_leave(void);

/* In place of cblas_enter, for a routine that a team cannot cut up. OpenBLAS then uses as many
 * threads of its own. That number is the whole process's, so other tasks are kept out. */
pld_status cblas_enter_with_threads(void);

/* For a real type. A solution takes no factors. */
void cblas_run(pld_type type, const struct terms *terms, union element alpha, union element beta);

#endif
