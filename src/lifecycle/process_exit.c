#include "lifecycle/process_exit.h"

#include "base/pause.h"
#include "base/state.h"
#include "codelets/jit/jit.h"
#include "net/cluster.h"
#include "ops/arrays/wrap.h"
#include "task/workers/workers.h"

#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_bool is_guarding;
static void (*_Atomic finish_saves)(void);

static void before_exit(void) {
#ifdef HAVE_CUDA
    jit_stop_background();
#endif
    if (!is_guarding || pause_is_on()) return;
    void (*finish)(void) = finish_saves;
    if (finish && !workers_include_this_thread()) finish();
    pause_begin();
    workers_await_pause();
}

void exit_guard(bool is_on) {
    is_guarding = is_on;
    if (is_on) pause_at_exit(before_exit);
}

void exit_finish_with(void (*finish)(void)) { finish_saves = finish; }

static struct holdup awaited_at_exit;

static void release_if_awaited(struct array *array) {
    if (!array->wrapping || !array->wrapping->is_granted) return;
    struct loan *loan = &array->wrapping->loan;
    if (pthread_equal(loan->borrower, pthread_self()) &&
        holdup_by(loan).slots & awaited_at_exit.slots)
        wrap_release(array);
}

void exit_release(struct holdup awaited) {
    /* The other ranks may not be exiting, and the save would wait for them for ever. */
    if (!holdup_is_own(awaited) || in_cluster()) return;
    runtime_lock();
    awaited_at_exit = awaited;
    table_each(release_if_awaited);
    runtime_unlock();
}

/* A task may be in the middle of a first use of cuBLAS or NVRTC, whose exit handlers are then
 * newest. Destructors of the exiting thread's own variables come before all handlers, so the main
 * thread gets one, by the call that C++ uses for them. */
// NOLINTBEGIN(bugprone-reserved-identifier)
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);
// NOLINTEND(bugprone-reserved-identifier)

static void main_thread_ends(void *unused) {
    (void)unused;
    before_exit();
}

__attribute__((constructor)) static void watch_main_thread(void) {
    if (syscall(SYS_gettid) == getpid())
        __cxa_thread_atexit_impl(main_thread_ends, NULL, &is_guarding);
}
