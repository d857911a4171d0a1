/* Operations and the causes of their failures. A future is an epoch and a sequence number. Only
 * unfinished and failed operations are stored, so one that is absent succeeded; a failed one stays
 * until shutdown, which lets a failure mark be a plain pointer to it. */
#ifndef RUNTIME_OPERATION_H
#define RUNTIME_OPERATION_H

#include "runtime/error.h"

#include <pleiad/future.h>
#include <stdarg.h>
#include <stdatomic.h>

struct cause {
    pld_status status;
    atomic_bool told;
    struct cause *next; /* in the order of failure */
    const char *message;
    bool is_copy; /* of another rank's, which answers for telling it */
};

/* Asks to be told when an operation ends. `ended` runs inside the store's lock. It returns an
 * operation whose last hold it gives up, or NULL. */
struct watcher {
    struct operation *(*ended)(struct watcher *watcher);
    struct watcher *next;
};

/* Is told of an operation's tasks that write no tile, so that no hold on a tile can wait for them:
 * `begun` when one is submitted, and `over` once its outcome is known. */
struct onlooker {
    void (*begun)(struct onlooker *onlooker);
    void (*over)(struct onlooker *onlooker);
};

struct operation {
    const char *call; /* the public function's name */
    pld_future future;
    _Atomic(struct cause *) cause; /* the first */
    atomic_bool wrote;             /* some task has changed an array of the caller's */
    bool refused;                  /* it failed at submission, and submits nothing more */
    struct batch *batch;           /* if not NULL, it takes the operation's tasks, and none runs */
    struct onlooker *onlooker;     /* of the tasks submitted from now on, or NULL */

    /* The store's own. */
    atomic_int holds;
    uint64_t ticket; /* its sequence number, or that of the callback that submitted it */
    bool ended, awaited;
    struct watcher *watchers;
    struct operation *next;
};

void operations_start(double poll_seconds); /* for which a thread that waits stays awake */
void operations_stop(void);

/* Never NULL: without a runtime or memory, the operation has been refused already. It ends when
 * this hold and all later ones are released. */
struct operation *operation_begin(const char *call);
void operation_hold(struct operation *operation);
pld_future operation_release(struct operation *operation);

/* Only an operation's first cause counts. A new one is prefixed with the call's name. */
void operation_fail(struct operation *operation, pld_status status, const char *format, ...)
    PRINTF_LIKE(3);
void operation_fail_with(struct operation *operation, pld_status status, const char *format,
                         va_list values) __attribute__((format(printf, 3, 0)));
void operation_fail_as(struct operation *operation, pld_status status,
                       const char *message); /* another rank's */
void operation_inherit(struct operation *operation, struct cause *cause);

/* Fails it at submission. */
void operation_refuse(struct operation *operation, pld_status status, const char *format, ...)
    PRINTF_LIKE(3);

/* What this thread submits from now on belongs, for pld_sync, to `parent`; NULL ends that. */
void operation_act_for(const struct operation *parent);

/* Returns false, and will not call the watcher, if the future is ready. */
bool operation_watch(pld_future future, struct watcher *watcher);

/* The cause of a ready future, or NULL. The second is for watchers. */
struct cause *operation_cause(pld_future future);
struct cause *operation_cause_locked(pld_future future);

/* The index of a future that is ready, or -1 once `seconds` have passed. */
int operations_await(int count, const pld_future *futures, double seconds);

/* Waits for all operations so far, and those that their callbacks submit. */
void operations_drain(void);
struct cause *operations_first_untold(void);

/* The first cause with this message that was untold now counts as told. */
void operations_tell_of(const char *message);

/* Makes the cause this thread's message and returns its status; PLD_OK for NULL. */
pld_status cause_tell(struct cause *cause);

#endif
