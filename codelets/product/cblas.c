#include "codelets/product/cblas.h"

#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { BY_COLUMNS = 102, UPRIGHT = 111, TRANSPOSED, UPPER = 121, LOWER };
enum { NON_UNIT = 131, UNIT, LEFT = 141, RIGHT };

static int transpose_of(struct stored x) { return x.is_transposed ? TRANSPOSED : UPRIGHT; }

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

#define TEMPLATE "codelets/product/cblas_typed.h"
#include "codelets/common/each_type.h"

/* OpenBLAS's own, or NULL. */
static int (*get_threads)(void);
static void (*set_threads)(int);
static void *(*take_buffer)(int);
static void (*return_buffer)(void *);

enum { BUFFER_BYTES = 132 << 20 };

/* OpenBLAS maps a buffer for each thread that is inside it, and keeps them. If mmap fails, as under
 * `ulimit -v`, it tries for ever. So where that can happen, it is made to take them beforehand. */
static bool address_space_is_limited(void) {
    struct rlimit all, data;
    return getrlimit(RLIMIT_AS, &all) || getrlimit(RLIMIT_DATA, &data) ||
           all.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY;
}

static bool can_map(size_t bytes) {
    void *trial = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return trial != MAP_FAILED && !munmap(trial, bytes); // NOLINT(performance-no-int-to-ptr)
}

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

/* It is tried again by the next product, since a lack of memory may pass. */
static pld_status load(void) {
    static bool is_loaded;
    static _Thread_local char why[256];
    if (is_loaded) return PLD_OK;
    /* A recent OpenBLAS takes a buffer as it loads, and its own code is smaller than another. */
    if (address_space_is_limited() && !can_map(2 * (size_t)BUFFER_BYTES) &&
        !dlopen(CBLAS_LIBRARY, RTLD_NOW | RTLD_NOLOAD))
        return kernel_fail(PLD_E_MEMORY,
                           "loading the CBLAS needs 264 MiB of address space; see ulimit -v");
    void *library = open_on_one_core();
    if (!library || !find_all_f32(library, 's') || !find_all_f64(library, 'd')) {
        snprintf(why, sizeof why, "the CBLAS cannot be loaded: %s", dlerror());
        return kernel_fail(PLD_E_CONFIG, why);
    }
    if (find_named(&get_threads, library, "openblas_get_num_threads"))
        find_named(&set_threads, library, "openblas_set_num_threads");
    if (find_named(&return_buffer, library, "blas_memory_free"))
        find_named(&take_buffer, library, "blas_memory_alloc");
    is_loaded = true;
    return PLD_OK;
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t one_has_left = PTHREAD_COND_INITIALIZER;
static int inside, buffers; /* threads; and how many OpenBLAS is known to have */
static int programs_threads;
static _Thread_local int own_threads;
static bool is_reserved; /* for a task with OpenBLAS's threads */
static _Thread_local bool has_reserved;

/* While no thread is inside. A second buffer only saves time, so it must leave room for arrays. */
static void add_buffers(int wanted) {
    void *taken[CBLAS_MOST_THREADS];
    int count = 0;
    while (count < wanted && (count < buffers || can_map((size_t)BUFFER_BYTES * (count ? 4 : 1))))
        taken[count++] = take_buffer(0);
    if (count > buffers) buffers = count;
    while (count) return_buffer(taken[--count]);
}

/* How many of the threads can have a buffer, after waiting for others to leave if need be. */
static int threads_with_buffers(int threads) {
    const int wanted = (int)least_of(inside + threads, CBLAS_MOST_THREADS);
    if (!take_buffer || inside + threads <= buffers || !address_space_is_limited()) return threads;
    while (inside && inside + threads > buffers) pthread_cond_wait(&one_has_left, &lock);
    if (!inside) add_buffers(wanted);
    return (int)least_of(threads, buffers);
}

/* OpenBLAS's number of threads is the whole process's, so it is 1 only while a task is inside. */
pld_status cblas_enter(void) {
    const int team = (int)least_of(omp_get_max_threads(), CBLAS_MOST_THREADS);
    pthread_mutex_lock(&lock);
    while (is_reserved && !has_reserved) pthread_cond_wait(&one_has_left, &lock);
    const pld_status status = load();
    own_threads = status ? 0 : threads_with_buffers(team);
    if (own_threads && !inside && set_threads) {
        programs_threads = get_threads();
        if (programs_threads > 1) set_threads(1);
    }
    inside += own_threads;
    pthread_mutex_unlock(&lock);
    if (status) return status;
    if (!own_threads)
        return kernel_fail(PLD_E_MEMORY, "the CBLAS needs 132 MiB of address space; see ulimit -v");
    if (own_threads < team) omp_set_num_threads(own_threads);
    return PLD_OK;
}

static void end_reservation(void) {
    if (has_reserved) is_reserved = has_reserved = false;
    pthread_cond_broadcast(&one_has_left);
}

/* OpenBLAS's threads take their own buffers, which could not be made sure of. */
pld_status cblas_enter_with_threads(void) {
    if (omp_get_max_threads() == 1 || address_space_is_limited()) return cblas_enter();
    pthread_mutex_lock(&lock);
    while (is_reserved) pthread_cond_wait(&one_has_left, &lock);
    is_reserved = has_reserved = true;
    while (inside) pthread_cond_wait(&one_has_left, &lock);
    pthread_mutex_unlock(&lock);

    const pld_status status = cblas_enter();
    pthread_mutex_lock(&lock);
    if (status)
        end_reservation();
    else if (set_threads)
        set_threads(own_threads);
    pthread_mutex_unlock(&lock);
    return status;
}

void cblas_leave(void) {
    pthread_mutex_lock(&lock);
    inside -= own_threads;
    if (!inside && set_threads && (has_reserved || (programs_threads > 1 && get_threads() == 1)))
        set_threads(programs_threads);
    end_reservation();
    pthread_mutex_unlock(&lock);
}

void cblas_run(pld_type type, const struct terms *terms, union element alpha, union element beta) {
    if (type == PLD_F32)
        run_f32(terms, alpha.f32, beta.f32);
    else
        run_f64(terms, alpha.f64, beta.f64);
}
