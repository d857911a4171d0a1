#include "base/threads.h"

#include "base/float_state.h"

#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>

static cpu_set_t runtime_cores;

static bool openmp_binds(void) { return omp_get_proc_bind() != omp_proc_bind_false; }

void team_unbind(int threads) {
    static _Thread_local bool is_unbound;
    cpu_set_t cores;
    if (!openmp_binds() || sched_getaffinity(0, sizeof cores, &cores)) return;
#pragma omp parallel num_threads(threads)
    if (!is_unbound) is_unbound = !sched_setaffinity(0, sizeof cores, &cores);
}

/* OpenMP's places are all that is left of the affinity that the process started with. It is GCC's
 * OpenMP that binds as it is loaded, and StarPU brings that even to a build with LLVM's. */
static void take_all_places(void) {
    void *library = dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD);
#define FROM_GCCS(function) \
    (library ? __extension__(__typeof__(&(function))) dlsym(library, #function) : &(function))
    const bool binds = FROM_GCCS(omp_get_proc_bind)() != omp_proc_bind_false;
    cpu_set_t cores;
    CPU_ZERO(&cores);
    for (int place = 0; binds && place < FROM_GCCS(omp_get_num_places)(); place++) {
        int numbers[CPU_SETSIZE];
        const int count = FROM_GCCS(omp_get_place_num_procs)(place);
        if (count > CPU_SETSIZE) continue;
        FROM_GCCS(omp_get_place_proc_ids)(place, numbers);
        for (int i = 0; i < count; i++) CPU_SET((size_t)numbers[i], &cores);
    }
    if (CPU_COUNT(&cores)) sched_setaffinity(0, sizeof cores, &cores);
    if (library) dlclose(library);
}

struct work {
    void (*function)(void *);
    void *argument;
};

static void *do_work(void *argument) {
    const struct work *work = argument;
    const struct float_state state = float_state_enter();
    take_all_places();
    work->function(work->argument);
    float_state_leave(state);
    return NULL;
}

bool thread_try_apart(void (*function)(void *), void *argument) {
    pthread_t thread;
    struct work work = {function, argument};
    return !pthread_create(&thread, NULL, do_work, &work) && !pthread_join(thread, NULL);
}

void thread_run_apart(void (*function)(void *), void *argument) {
    if (thread_try_apart(function, argument)) return;
    cpu_set_t cores;
    const bool is_known = !sched_getaffinity(0, sizeof cores, &cores);
    do_work(&(struct work){function, argument});
    if (is_known) sched_setaffinity(0, sizeof cores, &cores);
}

void threads_note_cores(void) { sched_getaffinity(0, sizeof runtime_cores, &runtime_cores); }

void thread_prepare(void) {
    float_state_enter();
    sched_setaffinity(0, sizeof runtime_cores, &runtime_cores);
    team_unbind(1);
}

bool thread_may_run_kernels(void) {
    enum { KERNEL_STACK_BYTES = 1 << 20 };
    static _Thread_local bool is_known;
    static _Thread_local void *stack;
    static _Thread_local size_t bytes;
    pthread_attr_t about;
    if (!is_known && !pthread_getattr_np(pthread_self(), &about)) {
        pthread_attr_getstack(&about, &stack, &bytes);
        pthread_attr_destroy(&about);
    }
    is_known = true;
    const uintptr_t room = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack;
    return room >= KERNEL_STACK_BYTES && room < bytes && !openmp_binds();
}
