#include "runtime/callbacks.h"

#include <pthread.h>
#include <stdlib.h>

enum { RUNNING_AT_ONCE = 4 };

struct thread {
    pthread_t id;
    struct thread *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t queued = PTHREAD_COND_INITIALIZER;
static struct callback *queue, **queue_end = &queue;
static struct thread *threads;
static int queue_length, idle, active; /* active: all threads but those in a wait */
static bool stopping;
static _Thread_local bool on_this_thread;

static void *serve(void *unused) {
    on_this_thread = true;
    pthread_mutex_lock(&lock);
    while (queue || !stopping) {
        if (!queue) {
            pthread_cond_wait(&queued, &lock);
            continue;
        }
        struct callback *callback = queue;
        queue = callback->next;
        if (!queue) queue_end = &queue;
        queue_length--, idle--;
        pthread_mutex_unlock(&lock);
        callback->run(callback);
        pthread_mutex_lock(&lock);
        idle++;
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

static bool add_thread(void) {
    struct thread *thread = malloc(sizeof *thread);
    if (!thread || pthread_create(&thread->id, NULL, serve, NULL)) {
        free(thread);
        return false;
    }
    thread->next = threads;
    threads = thread;
    idle++, active++;
    return true;
}

static void staff(void) {
    if (queue_length > idle && active < RUNNING_AT_ONCE) add_thread();
}

bool callbacks_start(void) {
    pthread_mutex_lock(&lock);
    stopping = false;
    idle = active = 0;
    const bool started = add_thread();
    pthread_mutex_unlock(&lock);
    return started;
}

void callbacks_stop(void) {
    pthread_mutex_lock(&lock);
    stopping = true;
    struct thread *all = threads;
    threads = NULL;
    pthread_cond_broadcast(&queued);
    pthread_mutex_unlock(&lock);
    for (struct thread *next; all; all = next) {
        next = all->next;
        pthread_join(all->id, NULL);
        free(all);
    }
}

void callbacks_queue(struct callback *callback) {
    callback->next = NULL;
    pthread_mutex_lock(&lock);
    *queue_end = callback;
    queue_end = &callback->next;
    queue_length++;
    staff();
    pthread_cond_signal(&queued);
    pthread_mutex_unlock(&lock);
}

bool callbacks_on_this_thread(void) { return on_this_thread; }

static void change_active(int change) {
    if (!on_this_thread) return;
    pthread_mutex_lock(&lock);
    active += change;
    staff();
    pthread_mutex_unlock(&lock);
}

void callbacks_wait_begin(void) { change_active(-1); }
void callbacks_wait_end(void) { change_active(1); }
