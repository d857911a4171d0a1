#include "codelets/cblas.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

enum { BY_COLUMNS = 102, UPRIGHT = 111, TRANSPOSED, UPPER = 121, LOWER };
enum { NON_UNIT = 131, UNIT, LEFT = 141, RIGHT };

static int turn_of(struct stored x) { return x.is_transposed ? TRANSPOSED : UPRIGHT; }

/* ISO C has no cast from an object's pointer to a function's. */
static bool find_named(void *function, void *library, const char *name) {
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static bool find(void *function, void *library, char letter, const char *routine) {
    char name[sizeof "cblas_sgemm"];
    snprintf(name, sizeof name, "cblas_%c%s", letter, routine);
    return find_named(function, library, name);
}

#define TEMPLATE "codelets/cblas_typed.h"
#include "codelets/each_type.h"

static char why_not_loaded[256];
static int (*get_threads)(void); /* OpenBLAS's own two, or NULL */
static void (*set_threads)(int);

/* OpenBLAS starts a thread for each further core that the loading thread may use. If the program
 * has not loaded it already, it is thus made to start none, with no change to the environment. */
static void *open_on_one_core(void) {
    cpu_set_t all, one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    const bool is_narrowed =
        !sched_getaffinity(0, sizeof all, &all) && !sched_setaffinity(0, sizeof one, &one);
    void *library = dlopen(CBLAS_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (is_narrowed) sched_setaffinity(0, sizeof all, &all);
    return library;
}

static void load(void) {
    void *library = open_on_one_core();
    if (!library || !find_all_f32(library, 's') || !find_all_f64(library, 'd')) {
        snprintf(why_not_loaded, sizeof why_not_loaded, "the CBLAS cannot be loaded: %s",
                 dlerror());
        return;
    }
    if (find_named(&get_threads, library, "openblas_get_num_threads"))
        find_named(&set_threads, library, "openblas_set_num_threads");
}

/* OpenBLAS's number of threads is the whole process's, so it is 1 only while a task is inside. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int inside, programs_threads;

pld_status cblas_enter(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (*why_not_loaded) return kernel_fail(PLD_E_CONFIG, why_not_loaded);
    pthread_mutex_lock(&lock);
    if (!inside++ && set_threads) {
        programs_threads = get_threads();
        if (programs_threads > 1) set_threads(1);
    }
    pthread_mutex_unlock(&lock);
    return PLD_OK;
}

void cblas_leave(void) {
    pthread_mutex_lock(&lock);
    if (!--inside && programs_threads > 1 && get_threads() == 1) set_threads(programs_threads);
    pthread_mutex_unlock(&lock);
}

void cblas_run(pld_type type, const struct terms *terms, union element alpha, union element beta) {
    if (type == PLD_F32)
        run_f32(terms, alpha.f32, beta.f32);
    else
        run_f64(terms, alpha.f64, beta.f64);
}
