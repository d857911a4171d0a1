#include "future/callbacks.h"

#include "base/activity.h"
#include "base/clock.h"
#include "base/threads.h"

#include <pthread.h>
#include <stdlib.h>

enum { RUNNING_AT_ONCE = 4, BEGUN_AT_ONCE = 32 };

/* The callbacks that wait may need a pld_release that only a later one makes, and no future shows
 * that. So whenever nothing has happened for this long, one more begins. */
#define STANDSTILL_SECONDS 1.0

struct thread {
    pthread_t id;
    struct thread *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static TAILQ_HEAD(, callback) queue = TAILQ_HEAD_INITIALIZER(queue),
                              wanted = TAILQ_HEAD_INITIALIZER(wanted);
static struct thread *threads;
static int idle, running, waiting; /* threads */
static bool stopping;
static _Thread_local bool on_this_thread;

static struct callback *next_to_begin(bool is_at_standstill) {
    if (running >= RUNNING_AT_ONCE) return NULL;
    const bool has_room = running + waiting < BEGUN_AT_ONCE || is_at_standstill;
    return has_room ? TAILQ_FIRST(&queue) : TAILQ_FIRST(&wanted);
}

static void count_running(int change) {
    running += change;
    (change > 0 ? activity_begin : activity_end)(ACTIVITY_CALLBACKS);
}

static void *serve(void *unused);

static bool add_thread(void) {
    struct thread *thread = malloc(sizeof *thread);
    if (!thread || pthread_create(&thread->id, NULL, serve, NULL)) {
        free(thread);
        return false;
    }
    thread->next = threads;
    threads = thread;
    idle++;
    return true;
}

/* Sees to it that an idle thread looks at the queue. */
static void staff(void) {
    if (!next_to_begin(true)) return;
    if (idle)
        pthread_cond_signal(&changed);
    else
        add_thread();
}

static void run(struct callback *callback) {
    TAILQ_REMOVE(&queue, callback, in_queue);
    if (callback->is_wanted) TAILQ_REMOVE(&wanted, callback, in_wanted);
    callback->is_queued = false;
    idle--;
    count_running(1);
    staff();
    pthread_mutex_unlock(&lock);
    callback->run(callback);
    pthread_mutex_lock(&lock);
    count_running(-1);
    idle++;
}

static void *serve(void *unused) {
    thread_prepare();
    on_this_thread = true;
    struct standstill standstill = {.counts_callbacks = true};
    pthread_mutex_lock(&lock);
    while (!TAILQ_EMPTY(&queue) || !stopping) {
        struct callback *callback =
            next_to_begin(waiting && standstill_seconds(&standstill) > STANDSTILL_SECONDS);
        if (callback) {
            run(callback);
        } else if (TAILQ_EMPTY(&queue)) {
            pthread_cond_wait(&changed, &lock);
        } else {
            wait_until(&changed, &lock, clock_now() + STANDSTILL_SECONDS / 4);
        }
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

bool callbacks_start(void) {
    pthread_mutex_lock(&lock);
    stopping = false;
    idle = 0;
    const bool started = add_thread();
    pthread_mutex_unlock(&lock);
    return started;
}

void callbacks_stop(void) {
    pthread_mutex_lock(&lock);
    stopping = true;
    struct thread *all = threads;
    threads = NULL;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    for (struct thread *next; all; all = next) {
        next = all->next;
        pthread_join(all->id, NULL);
        free(all);
    }
}

void callbacks_queue(struct callback *callback) {
    pthread_mutex_lock(&lock);
    callback->is_queued = true;
    TAILQ_INSERT_TAIL(&queue, callback, in_queue);
    if (callback->is_wanted) TAILQ_INSERT_TAIL(&wanted, callback, in_wanted);
    staff();
    pthread_mutex_unlock(&lock);
}

void callbacks_want(struct callback *callback) {
    pthread_mutex_lock(&lock);
    if (callback->is_queued && !callback->is_wanted) {
        TAILQ_INSERT_TAIL(&wanted, callback, in_wanted);
        staff();
    }
    callback->is_wanted = true;
    pthread_mutex_unlock(&lock);
}

bool callbacks_on_this_thread(void) { return on_this_thread; }

static void count_waiting(int change) {
    if (!on_this_thread) return;
    pthread_mutex_lock(&lock);
    waiting += change;
    count_running(-change);
    staff();
    pthread_mutex_unlock(&lock);
}

void callbacks_wait_begin(void) { count_waiting(1); }
void callbacks_wait_end(void) { count_waiting(-1); }
