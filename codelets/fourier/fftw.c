#include "codelets/fourier/fftw.h"

#include <dlfcn.h>
#include <stddef.h>
#include <stdio.h>

enum { IS_SINGLE, KIND, LENGTH }; /* a plan's key */

/* A plan that is estimated takes no time, and is the same in every run. */
enum { ESTIMATE = 1 << 6 };

struct dimension {
    ptrdiff_t length, from_stride, to_stride;
};

typedef void *complex_planner(int, const struct dimension *, int, const struct dimension *, void *,
                              void *, int sign, unsigned flags);
typedef void *real_planner(int, const struct dimension *, int, const struct dimension *, void *,
                           void *, unsigned flags);
typedef void executor(void *plan, void *from, void *to);

/* For double and for single precision. The plans' lock guards the loading. */
static struct library {
    complex_planner *plan_complex;
    real_planner *plan_from_real, *plan_to_real;
    executor *execute_complex, *execute_from_real, *execute_to_real;
    void (*destroy)(void *plan);
    bool is_loaded;
} libraries[2];

/* ISO C has no cast from an object's pointer to a function's. */
static bool find(void *function, void *library, bool is_single, const char *routine) {
    char name[64];
    snprintf(name, sizeof name, "fftw%s_%s", is_single ? "f" : "", routine);
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

/* The program may make plans of its own meanwhile, so FFTW is told to lock its planner. */
static pld_status load(bool is_single) {
    static _Thread_local char why[256];
    struct library *own = &libraries[is_single];
    if (own->is_loaded) return PLD_OK;
    void *library = dlopen(is_single ? FFTWF_LIBRARY : FFTW_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    own->is_loaded = library && find(&own->plan_complex, library, is_single, "plan_guru64_dft") &&
                     find(&own->plan_from_real, library, is_single, "plan_guru64_dft_r2c") &&
                     find(&own->plan_to_real, library, is_single, "plan_guru64_dft_c2r") &&
                     find(&own->execute_complex, library, is_single, "execute_dft") &&
                     find(&own->execute_from_real, library, is_single, "execute_dft_r2c") &&
                     find(&own->execute_to_real, library, is_single, "execute_dft_c2r") &&
                     find(&own->destroy, library, is_single, "destroy_plan");
    if (!own->is_loaded) {
        snprintf(why, sizeof why, "FFTW cannot be loaded: %s", dlerror());
        return kernel_fail(PLD_E_CONFIG, why);
    }
    void (*lock_planner)(void);
    if (find(&lock_planner, library, is_single, "make_planner_thread_safe")) lock_planner();
    return PLD_OK;
}

static void destroy(const struct plan *plan) {
    libraries[plan->key[IS_SINGLE]].destroy(plan->handle);
}

static pld_status make(struct plan *plan, const void *context) {
    void *const *buffers = context;
    const pld_status status = load(plan->key[IS_SINGLE]);
    if (status) return status;
    const struct library *own = &libraries[plan->key[IS_SINGLE]];
    const struct dimension line = {plan->key[LENGTH], 1, 1};
    const int64_t kind = plan->key[KIND];
    plan->destroy = destroy;
    plan->handle = kind < FFT_FROM_REAL
                       ? own->plan_complex(1, &line, 0, NULL, buffers[0], buffers[1],
                                           kind == FFT_FORWARD ? -1 : 1, ESTIMATE)
                       : (kind == FFT_FROM_REAL ? own->plan_from_real : own->plan_to_real)(
                             1, &line, 0, NULL, buffers[0], buffers[1], ESTIMATE);
    return plan->handle ? PLD_OK : kernel_fail(PLD_E_EXECUTION, "FFTW has no plan for this length");
}

pld_status fftw_borrow(struct plan **plan, bool is_single, enum fft_kind kind, int64_t length,
                       void *from, void *to) {
    return plan_borrow(plan, &(struct plan){PLAN_OF_CPUS, .key = {is_single, kind, length}}, make,
                       (void *[]){from, to});
}

void fftw_run(const struct plan *plan, const void *from, void *to) {
    const struct library *own = &libraries[plan->key[IS_SINGLE]];
    const int64_t kind = plan->key[KIND];
    (kind < FFT_FROM_REAL    ? own->execute_complex
     : kind == FFT_FROM_REAL ? own->execute_from_real
                             : own->execute_to_real)(plan->handle, (void *)from, to);
}
