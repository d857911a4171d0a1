/* Operations. A future is an epoch and a sequence number. Only unfinished and failed operations are
 * stored, so one that is absent succeeded. Of older failures only the status is stored. */
#ifndef FUTURE_OPERATION_H
#define FUTURE_OPERATION_H

#include "future/cause.h"
#include "future/loans.h"

#include <pleiad/future.h>
#include <stdarg.h>
#include <stdatomic.h>

/* Asks to be told when an operation ends. `ended` runs inside the store's lock. It returns an
 * operation whose last hold it gives up, or NULL. */
struct watcher {
    struct operation *(*ended)(struct watcher *watcher);
    struct watcher *next;
};

/* Is told of an operation's tasks that write no tile, so that no hold on a tile can wait for them:
 * `begun` when one is submitted, and `over` once its outcome is known. */
struct task_observer {
    void (*begun)(struct task_observer *observer);
    void (*over)(struct task_observer *observer);
};

struct operation {
    const char *call; /* the public function's name */
    pld_future future;
    uint64_t identity;              /* in a cluster, the same on every rank; else 0 */
    _Atomic(struct cause *) cause;  /* the first */
    atomic_bool wrote;              /* some task has changed an array of the caller's */
    bool refused;                   /* it failed at submission, and submits nothing more */
    struct batch *batch;            /* if not NULL, it takes the operation's tasks, and none runs */
    struct batch *script;           /* if not NULL, it is told of the tasks and messages */
    struct task_observer *observer; /* of the tasks submitted from now on, or NULL */
    struct holdup holdup;           /* the loans that it waits for */
    struct sequel *sequel;          /* if it follows other futures; freed when it ends */

    /* The store's own. */
    atomic_int holds;
    _Atomic int64_t keeps; /* the store's, and the marks that point to it */
    uint64_t ticket;       /* its sequence number, or that of the callback that submitted it */
    bool ended, awaited;
    struct watcher *watchers;
    struct operation *next, *next_failed;
};

/* A thread that waits stays awake for so long, and perhaps yields its core meanwhile. */
void operations_start(double poll_seconds, bool yields);
void operations_stop(void);

/* Never NULL: without a runtime or memory, the operation has been refused already. It ends when
 * this hold and all later ones are released. */
struct operation *operation_begin(const char *call);
void operation_hold(struct operation *operation);
pld_future operation_release(struct operation *operation);
void operations_release(int count, struct operation *const *operations);

/* A failure mark points to the operation, and keeps it in memory. This sets one; NULL lifts it. */
void operation_mark(struct operation **mark, struct operation *failed);

/* Only an operation's first cause counts. A new one is prefixed with the call's name. */
void operation_fail(struct operation *operation, pld_status status, const char *format, ...)
    PRINTF_LIKE(3);
void operation_fail_with(struct operation *operation, pld_status status, const char *format,
                         va_list values) __attribute__((format(printf, 3, 0)));
void operation_fail_as(struct operation *operation, pld_status status, const char *message,
                       uint64_t identity); /* another rank's */
void operation_fail_on(struct operation *operation, pld_status status, const char *kernel,
                       int device, const char *device_name, const char *why);
/* For data that has no answer. `reporter` is a call within the operation, or NULL. */
void operation_fail_for_values(struct operation *operation, const char *reporter, const char *why);
void operation_inherit(struct operation *operation, struct cause *cause);

/* Fails it at submission. */
void operation_refuse(struct operation *operation, pld_status status, const char *format, ...)
    PRINTF_LIKE(3);

/* Returns the memory, and refuses the operation if that is NULL. */
static inline void *operation_needs(struct operation *operation, void *memory) {
    if (!memory) operation_refuse(operation, PLD_E_MEMORY, "no host memory is left");
    return memory;
}

/* What this thread submits from now on belongs, for pld_sync, to `parent`; NULL ends that. */
void operation_act_for(const struct operation *parent);

/* Returns false, and will not call the watcher, if the future is ready. */
bool operation_watch(pld_future future, struct watcher *watcher);

/* The cause of a ready future, or NULL. The caller drops it. */
struct cause *operation_cause(pld_future future);

/* cause_tell of that. */
pld_status operation_tell(pld_future future);

/* Inside the store's lock, as watchers are: the same cause, not kept; and the operation if it is
 * unfinished, or else NULL. */
void operations_lock(void);
void operations_unlock(void);
struct cause *operation_cause_locked(pld_future future);
struct operation *operation_unfinished(pld_future future);

/* The index of a future that is ready, or -1 once `seconds` have passed. */
int operations_await(int count, const pld_future *futures, double seconds);

/* Waits for all operations so far, and those that their callbacks submit. It asks `gives_up`, if
 * that is not NULL, now and then, and returns whether they have ended. */
bool operations_drain(bool (*gives_up)(void *), void *argument);

bool operations_are_over(void);

/* In a child process, which has none of the threads: the store is stopped, and not freed. */
void operations_abandon(void);

#endif
