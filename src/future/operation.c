#include "future/operation.h"

#include "base/clock.h"
#include "base/pause.h"
#include "base/recycler.h"
#include "future/old_failures.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EPOCH, SEQUENCE }; /* the words of a future */
enum { FIRST_BUCKETS = 1024 };

/* The sequences of futures that have epoch 0, since they cannot be stored. */
enum { NO_FUTURE, NO_MEMORY, FIXED_FAILURES };
static struct cause no_future = {.status = PLD_E_ARGUMENT,
                                 .told = true,
                                 .message = "the future was not returned by any operation"};
static struct cause bygone = {.status = PLD_E_CONFIG,
                              .told = true,
                              .message = "the future's outcome was forgotten at pld_shutdown"};
static struct operation no_memory = {
    .call = "", .future = {{0, NO_MEMORY}}, .cause = &cause_of_no_memory, .refused = true};

/* Without a runtime, each call has a failure of its own, so that the message can name it. Their
 * sequences follow the fixed ones'. There is room for every call in the interface. */
enum { MOST_UNSERVED = 256 };
static struct unserved {
    struct operation operation;
    struct cause cause;
    char message[48 + sizeof NOT_RUNNING];
} unserved[MOST_UNSERVED];
static size_t unserved_count;

struct drain {
    uint64_t last_ticket;
    int64_t left;
    struct drain *next;
};

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static struct recycler recycler = {.bytes =
                                       sizeof(struct operation)}; /* taken from inside the lock */
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static _Atomic uint64_t wake_count; /* changes with each broadcast, for threads that poll */
static uint64_t last_epoch;
static struct operation *first_buckets[FIRST_BUCKETS];
static struct store {
    uint64_t epoch, last_sequence; /* the epoch is 0 while stopped */
    struct operation **buckets;
    size_t bucket_count, stored;
    int64_t unfinished;
    double poll_seconds;
    bool yields;
    struct drain *drains;

    struct operation *failed, **failed_end; /* those that have ended and are stored, oldest first */
    int64_t failed_count;
} store;
static _Thread_local uint64_t parent_ticket;

static struct operation **place_of(uint64_t sequence) {
    struct operation **place = &store.buckets[sequence & (store.bucket_count - 1)];
    while (*place && (*place)->future.opaque[SEQUENCE] != sequence) place = &(*place)->next;
    return place;
}

static void put(struct operation *operation) {
    struct operation **bucket =
        &store.buckets[operation->future.opaque[SEQUENCE] & (store.bucket_count - 1)];
    operation->next = *bucket;
    *bucket = operation;
}

/* Without the memory for it, the chains just grow longer. */
static void grow(void) {
    struct operation **old = store.buckets;
    const size_t old_count = store.bucket_count;
    struct operation **buckets = calloc(4 * old_count, sizeof(struct operation *));
    if (!buckets) return;
    store.buckets = buckets;
    store.bucket_count *= 4;
    for (size_t i = 0; i < old_count; i++)
        for (struct operation *at = old[i], *next; at; at = next) {
            next = at->next;
            put(at);
        }
    if (old != first_buckets) free(old);
}

static bool is_current(pld_future future) {
    return store.epoch && future.opaque[EPOCH] == store.epoch && future.opaque[SEQUENCE] &&
           future.opaque[SEQUENCE] <= store.last_sequence;
}

void operations_lock(void) { pthread_mutex_lock(&lock); }
void operations_unlock(void) { pthread_mutex_unlock(&lock); }

struct operation *operation_unfinished(pld_future future) {
    struct operation *operation = is_current(future) ? *place_of(future.opaque[SEQUENCE]) : NULL;
    return operation && !operation->ended ? operation : NULL;
}

void operations_start(double poll_seconds, bool yields) {
    pthread_mutex_lock(&lock);
    memset(first_buckets, 0, sizeof first_buckets);
    store = (struct store){.epoch = ++last_epoch,
                           .poll_seconds = poll_seconds,
                           .yields = yields,
                           .buckets = first_buckets,
                           .bucket_count = FIRST_BUCKETS,
                           .failed_end = &store.failed};
    pthread_mutex_unlock(&lock);
}

static void drop(struct operation *operation) {
    if (!operation || !operation->future.opaque[EPOCH] || --operation->keeps) return;
    cause_drop(operation->cause);
    recycler_give(&recycler, 1, (void *[]){operation});
}

void operation_mark(struct operation **mark, struct operation *failed) {
    if (*mark == failed) return;
    if (failed) failed->keeps++;
    drop(*mark);
    *mark = failed;
}

void operations_stop(void) {
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < store.bucket_count; i++)
        for (struct operation *at = store.buckets[i], *next; at; at = next) {
            next = at->next;
            drop(at);
        }
    if (store.buckets != first_buckets) free(store.buckets);
    old_failures_clear();
    recycler_clear(&recycler);
    store = (struct store){0};
    pthread_mutex_unlock(&lock);
    causes_stop();
}

void operations_abandon(void) {
    pthread_mutex_init(&lock, NULL);
    store = (struct store){0};
}

static void wake(void) {
    wake_count++;
    pthread_cond_broadcast(&changed);
}

static void count_unfinished(const struct operation *operation, int change) {
    store.unfinished += change;
    for (struct drain *drain = store.drains; drain; drain = drain->next) {
        if (operation->ticket > drain->last_ticket) continue;
        drain->left += change;
        if (!drain->left) wake();
    }
}

static struct operation *unserved_operation(const char *call) {
    size_t i = 0;
    while (i < unserved_count && i < MOST_UNSERVED - 1 &&
           strcmp(unserved[i].operation.call, call) != 0)
        i++;
    struct unserved *entry = &unserved[i];
    if (i < unserved_count) return &entry->operation;
    unserved_count++;
    snprintf(entry->message, sizeof entry->message, "%s: " NOT_RUNNING, call);
    entry->cause = (struct cause){.status = PLD_E_CONFIG, .told = true, .message = entry->message};
    entry->operation = (struct operation){
        .call = call, .future = {{0, FIXED_FAILURES + i}}, .cause = &entry->cause, .refused = true};
    return &entry->operation;
}

struct operation *operation_begin(const char *call) {
    pthread_mutex_lock(&lock);
    struct operation *operation =
        store.epoch ? recycler_take(&recycler, recycler.bytes) : unserved_operation(call);
    if (store.epoch && operation) {
        const uint64_t sequence = ++store.last_sequence;
        *operation = (struct operation){.call = call,
                                        .future = {{store.epoch, sequence}},
                                        .holds = 1,
                                        .keeps = 1,
                                        .ticket = parent_ticket ? parent_ticket : sequence};
        if (++store.stored > 2 * store.bucket_count) grow();
        put(operation);
        count_unfinished(operation, 1);
    }
    pthread_mutex_unlock(&lock);
    if (operation) return operation;
    cause_of_no_memory.told = false;
    return &no_memory;
}

void operation_act_for(const struct operation *parent) {
    parent_ticket = parent ? parent->ticket : 0;
}

void operation_hold(struct operation *operation) { operation->holds++; }

static void unstore(struct operation *operation) {
    *place_of(operation->future.opaque[SEQUENCE]) = operation->next;
    store.stored--;
    drop(operation);
}

static void keep_failed(struct operation *operation) {
    *store.failed_end = operation;
    store.failed_end = &operation->next_failed;
    if (store.failed_count++ < MOST_KEPT_FAILURES) return;
    struct operation *oldest = store.failed;
    store.failed = oldest->next_failed;
    store.failed_count--;
    old_failures_add(oldest->future.opaque[SEQUENCE], oldest->cause->status);
    unstore(oldest);
}

/* Adds the operation's watchers to `watchers`, and returns that list. */
static struct watcher *end(struct operation *operation, struct watcher *watchers) {
    for (struct watcher *at = operation->watchers, *next; at; at = next) {
        next = at->next;
        at->next = watchers;
        watchers = at;
    }
    operation->ended = true;
    count_unfinished(operation, -1);
    if (operation->awaited) wake();
    free(operation->sequel);
    (operation->cause ? keep_failed : unstore)(operation);
    return watchers;
}

void operations_release(int count, struct operation *const *operations) {
    bool is_locked = false;
    for (int i = 0; i < count; i++) {
        if (!operations[i]->future.opaque[EPOCH] || --operations[i]->holds) continue;
        if (!is_locked) pthread_mutex_lock(&lock);
        is_locked = true;
        /* A list, not recursion: futures may be joined to any depth. */
        for (struct watcher *watchers = end(operations[i], NULL); watchers;) {
            struct watcher *watcher = watchers;
            watchers = watcher->next;
            struct operation *follower = watcher->ended(watcher);
            if (follower) watchers = end(follower, watchers);
        }
    }
    if (is_locked) pthread_mutex_unlock(&lock);
}

pld_future operation_release(struct operation *operation) {
    const pld_future future = operation->future;
    operations_release(1, &operation);
    return future;
}

bool operation_watch(pld_future future, struct watcher *watcher) {
    pthread_mutex_lock(&lock);
    struct operation *operation = operation_unfinished(future);
    if (operation) {
        watcher->next = operation->watchers;
        operation->watchers = watcher;
    }
    pthread_mutex_unlock(&lock);
    return operation != NULL;
}

struct cause *operation_cause_locked(pld_future future) {
    const uint64_t epoch = future.opaque[EPOCH], sequence = future.opaque[SEQUENCE];
    if (is_current(future)) {
        const struct operation *operation = *place_of(sequence);
        return operation ? operation->cause : old_failures_find(sequence);
    }
    if (!epoch && sequence == NO_MEMORY) return &cause_of_no_memory;
    if (!epoch && sequence - FIXED_FAILURES < unserved_count)
        return &unserved[sequence - FIXED_FAILURES].cause;
    return epoch && epoch <= last_epoch && epoch != store.epoch ? &bygone : &no_future;
}

struct cause *operation_cause(pld_future future) {
    pthread_mutex_lock(&lock);
    struct cause *cause = cause_keep(operation_cause_locked(future));
    pthread_mutex_unlock(&lock);
    return cause;
}

pld_status operation_tell(pld_future future) {
    struct cause *cause = operation_cause(future);
    const pld_status status = cause_tell(cause);
    cause_drop(cause);
    return status;
}

/* Gives up the lock until the next wake() or the deadline, and at most for half a second. */
static void sleep_until(double deadline) {
    const uint64_t seen = wake_count;
    const double polled = fmin(deadline, clock_now() + store.poll_seconds);
    pthread_mutex_unlock(&lock);
    pause_end_for_caller();
    while (wake_count == seen && clock_now() < polled)
        if (store.yields) sched_yield();
    pthread_mutex_lock(&lock);
    if (wake_count != seen) return;
    wait_until(&changed, &lock, fmin(deadline, polled + 0.5));
}

int operations_await(int count, const pld_future *futures, double seconds) {
    double deadline = 0; /* the clock is read only if there is a need to wait */
    int ready = -1;
    pause_end_for_caller();
    pthread_mutex_lock(&lock);
    for (;;) {
        for (int i = 0; i < count && ready < 0; i++) {
            struct operation *operation = operation_unfinished(futures[i]);
            if (!operation) ready = i;
            if (operation && seconds > 0) operation->awaited = true;
        }
        if (ready >= 0 || seconds <= 0) break;
        const double now = clock_now();
        if (!deadline) deadline = now + seconds;
        if (now >= deadline) break;
        sleep_until(deadline);
    }
    pthread_mutex_unlock(&lock);
    return ready;
}

bool operations_are_over(void) {
    pthread_mutex_lock(&lock);
    const bool are_over = !store.unfinished;
    pthread_mutex_unlock(&lock);
    return are_over;
}

bool operations_drain(bool (*gives_up)(void *), void *argument) {
    pthread_mutex_lock(&lock);
    struct drain drain = {store.last_sequence, store.unfinished, store.drains};
    store.drains = &drain;
    while (drain.left && !(gives_up && gives_up(argument))) sleep_until(INFINITY);
    struct drain **place = &store.drains;
    while (*place != &drain) place = &(*place)->next;
    *place = drain.next;
    pthread_mutex_unlock(&lock);
    return !drain.left;
}
