#include "codelets/factor/lapack.h"

#include "codelets/product/cblas.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>

#define WORTH_THREADS 1e8 /* multiplications */

static struct lapack of_floats, of_doubles;

/* ISO C has no cast from an object's pointer to a function's. */
static bool find_all(struct lapack *routines, void *library, char letter) {
    const struct {
        const char *name;
        void *function;
    } wanted[] = {{"potrf", &routines->potrf}, {"getrf", &routines->getrf},
                  {"geqrf", &routines->geqrf}, {"orgqr", &routines->orgqr},
                  {"ormqr", &routines->ormqr}, {"syevd", &routines->syevd},
                  {"gesdd", &routines->gesdd}};
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++) {
        char name[sizeof "dpotrf_"];
        snprintf(name, sizeof name, "%c%s_", letter, wanted[i].name);
        void *address = dlsym(library, name);
        if (!address) return false;
        memcpy(wanted[i].function, &address, sizeof address);
    }
    return true;
}

static pld_status load(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool is_loaded;
    static _Thread_local char why[256];
    pthread_mutex_lock(&lock);
    if (!is_loaded) {
        void *library = dlopen(LAPACK_LIBRARY, RTLD_NOW | RTLD_LOCAL);
        is_loaded =
            library && find_all(&of_floats, library, 's') && find_all(&of_doubles, library, 'd');
    }
    const bool has_failed = !is_loaded;
    pthread_mutex_unlock(&lock);
    if (!has_failed) return PLD_OK;
    snprintf(why, sizeof why, "LAPACK cannot be loaded (see configure's --with-lapack): %s",
             dlerror());
    return kernel_fail(PLD_E_CONFIG, why);
}

pld_status lapack_enter(const struct lapack **routines, const pld_tile *matrix, int64_t work) {
    const int64_t rows = matrix->rows, columns = matrix->columns;
    const int64_t stride =
        most_of(rows > 1 ? matrix->row_stride : 0, columns > 1 ? matrix->column_stride : 0);
    if (most_of(most_of(rows, columns), most_of(stride, work)) > INT_MAX)
        return kernel_fail(PLD_E_ARGUMENT, "the matrix is too large for LAPACK's 32-bit integers");
    const bool is_large =
        (double)(rows * columns) * (double)least_of(rows, columns) > WORTH_THREADS;
    pld_status status = is_large ? cblas_enter_with_threads() : cblas_enter();
    if (status) return status;
    status = load();
    if (status) cblas_leave();
    *routines = matrix->type == PLD_F32 ? &of_floats : &of_doubles;
    return status;
}
