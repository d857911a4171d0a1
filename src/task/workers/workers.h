/* StarPU's workers: which one takes a task, and their sleep. Left alone they spin when idle, which
 * takes every core and slows an OpenMP team fivefold. Pleiad picks the worker itself, because only
 * then does it know whom to wake. */
#ifndef TASK_WORKERS_WORKERS_H
#define TASK_WORKERS_WORKERS_H

#include "device/device.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>

enum { WORKER_ARENA_BYTES = 1 << 20 };

struct worker {
    int id;
    const struct device *device; /* NULL if Pleiad does not use it */
    char *workspace; /* on its device: the cheap scratch, the ticket, and a small arena */
    void *stream;    /* NULL on a CPU */

    /* A GPU's, made when they are first needed. */
    struct gpu_lanes *lanes;
    struct repeats *repeats;

    /* The module's own. */
    _Alignas(
        64) _Atomic int64_t load; /* nanoseconds of tasks that it was given and has not finished */
    atomic_bool asleep, is_alerted;
    atomic_bool is_busy; /* it may be inside another library; see pause.h */
    atomic_bool runs_users_code;
    sem_t bell;
    double idle_since;
    int64_t *reports;
    unsigned report_count;
    pthread_t thread;
    cpu_set_t own_cores;
};

/* In a StarPU that the program started, workers never sleep: they have its tasks to run. */
pld_status workers_start(bool may_sleep);

/* Before and after StarPU stops. */
void workers_rouse(void);
void workers_stop(void);

/* Each device has a leader, which runs its tasks that need a team. */
struct worker *worker_leading(const struct device *device);
struct worker *worker_least_loaded(const struct device *device, int among); /* 0: among all */

/* For a task that has become ready; and for the same task when it has run. */
void worker_assign(struct worker *worker, double seconds);
void worker_discharge(struct worker *worker, double seconds);

/* Bundles that wait for any worker of a host. The leader is the last to be woken for one, and to
 * take one, so that it stays free for tasks that need its team. The second gives the calling worker
 * if there is one for it, and else NULL. */
void workers_note_queued(const struct device *host, int change);
struct worker *worker_that_may_take(void);

/* Until one of the device's workers is free, if so many bundles of so many seconds are queued. */
double workers_delay(const struct device *device, int queued_count, double queued_seconds);

/* The caller has done work in its place. It stays awake as it would have, for the work to come. */
void worker_alert(struct worker *worker);

/* On the worker, around a task that has a team of so many threads. */
void worker_begin_task(struct worker *worker, int threads, bool may_run_users_code);
void worker_end_task(struct worker *worker);

/* For the thread that exits: whether it may be running a task itself; and to wait, once the pause
 * is on, until the other workers have noticed. */
bool workers_include_this_thread(void);
void workers_await_pause(void);

/* While a task waits for data, all leaders stay awake: any of them may have to move it. */
void workers_note_fetching(int change);

char *worker_arena(const struct worker *worker);

/* A zeroed word for the report of the task that this worker is starting. */
int64_t *worker_next_report(struct worker *worker);

#endif
