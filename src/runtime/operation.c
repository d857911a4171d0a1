#include "runtime/operation.h"

#include "runtime/clock.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EPOCH, SEQUENCE }; /* the words of a future */
enum { FIRST_BUCKETS = 1024 };

/* Failures that cannot be stored. Their futures have epoch 0, and their index as sequence. */
enum { NO_FUTURE, NO_MEMORY, BYGONE, FIXED_FAILURES };
static struct cause fixed_causes[FIXED_FAILURES] = {
    {.status = PLD_E_ARGUMENT,
     .told = true,
     .message = "the future was not returned by any operation"},
    {.status = PLD_E_MEMORY,
     .told = true,
     .message = "no host memory is left to keep track of an operation"},
    {.status = PLD_E_CONFIG,
     .told = true,
     .message = "the future's outcome was forgotten at pld_shutdown"}};
static struct operation no_memory = {
    .call = "", .future = {{0, NO_MEMORY}}, .cause = &fixed_causes[NO_MEMORY], .refused = true};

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

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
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
    struct drain *drains;
    struct cause *causes, **causes_end, **untold; /* all before `untold` have been told */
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

static struct operation *unfinished(pld_future future) {
    struct operation *operation = is_current(future) ? *place_of(future.opaque[SEQUENCE]) : NULL;
    return operation && !operation->ended ? operation : NULL;
}

void operations_start(double poll_seconds) {
    pthread_mutex_lock(&lock);
    memset(first_buckets, 0, sizeof first_buckets);
    store = (struct store){.epoch = ++last_epoch,
                           .poll_seconds = poll_seconds,
                           .buckets = first_buckets,
                           .bucket_count = FIRST_BUCKETS,
                           .causes_end = &store.causes,
                           .untold = &store.causes};
    pthread_mutex_unlock(&lock);
}

void operations_stop(void) {
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < store.bucket_count; i++)
        for (struct operation *at = store.buckets[i], *next; at; at = next) {
            next = at->next;
            free(at);
        }
    if (store.buckets != first_buckets) free(store.buckets);
    for (struct cause *at = store.causes, *next; at; at = next) {
        next = at->next;
        free(at);
    }
    store = (struct store){0};
    pthread_mutex_unlock(&lock);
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
    struct operation *operation = malloc(sizeof *operation);
    if (!operation) {
        fixed_causes[NO_MEMORY].told = false;
        return &no_memory;
    }
    pthread_mutex_lock(&lock);
    struct operation *refused = store.epoch ? NULL : unserved_operation(call);
    if (!refused) {
        const uint64_t sequence = ++store.last_sequence;
        *operation = (struct operation){.call = call,
                                        .future = {{store.epoch, sequence}},
                                        .holds = 1,
                                        .ticket = parent_ticket ? parent_ticket : sequence};
        if (++store.stored > 2 * store.bucket_count) grow();
        put(operation);
        count_unfinished(operation, 1);
    }
    pthread_mutex_unlock(&lock);
    if (!refused) return operation;
    free(operation);
    return refused;
}

void operation_act_for(const struct operation *parent) {
    parent_ticket = parent ? parent->ticket : 0;
}

void operation_hold(struct operation *operation) { operation->holds++; }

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
    if (!operation->cause) {
        *place_of(operation->future.opaque[SEQUENCE]) = operation->next;
        store.stored--;
        free(operation);
    }
    return watchers;
}

pld_future operation_release(struct operation *operation) {
    const pld_future future = operation->future;
    if (!future.opaque[EPOCH] || --operation->holds) return future;
    pthread_mutex_lock(&lock);
    /* A list, not recursion: futures may be joined to any depth. */
    for (struct watcher *watchers = end(operation, NULL); watchers;) {
        struct watcher *watcher = watchers;
        watchers = watcher->next;
        struct operation *follower = watcher->ended(watcher);
        if (follower) watchers = end(follower, watchers);
    }
    pthread_mutex_unlock(&lock);
    return future;
}

void operation_inherit(struct operation *operation, struct cause *cause) {
    struct cause *none = NULL;
    atomic_compare_exchange_strong(&operation->cause, &none, cause);
}

static void fail(struct operation *operation, pld_status status, const char *message,
                 bool is_copy) {
    const size_t bytes = strlen(message) + 1;
    struct cause *cause = malloc(sizeof *cause + bytes), *none = NULL;
    if (!cause) {
        fixed_causes[NO_MEMORY].told = false;
        operation_inherit(operation, &fixed_causes[NO_MEMORY]);
        return;
    }
    *cause = (struct cause){status, is_copy, NULL, memcpy(cause + 1, message, bytes), is_copy};
    if (!atomic_compare_exchange_strong(&operation->cause, &none, cause)) {
        free(cause);
        return;
    }
    pthread_mutex_lock(&lock);
    *store.causes_end = cause;
    store.causes_end = &cause->next;
    pthread_mutex_unlock(&lock);
}

void operation_fail_as(struct operation *operation, pld_status status, const char *message) {
    if (!operation->cause) fail(operation, status, message, true);
}

void operation_fail_with(struct operation *operation, pld_status status, const char *format,
                         va_list values) {
    if (operation->cause) return;
    char text[ERROR_BYTES];
    const int prefix = snprintf(text, sizeof text, "%s: ", operation->call);
    vsnprintf(text + prefix, sizeof text - (size_t)prefix, format, values);
    fail(operation, status, text, false);
}

void operation_fail(struct operation *operation, pld_status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    operation_fail_with(operation, status, format, values);
    va_end(values);
}

void operation_refuse(struct operation *operation, pld_status status, const char *format, ...) {
    if (operation->refused) return;
    operation->refused = true;
    va_list values;
    va_start(values, format);
    operation_fail_with(operation, status, format, values);
    va_end(values);
}

bool operation_watch(pld_future future, struct watcher *watcher) {
    pthread_mutex_lock(&lock);
    struct operation *operation = unfinished(future);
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
        return operation ? operation->cause : NULL;
    }
    if (!epoch && sequence < BYGONE) return &fixed_causes[sequence];
    if (!epoch && sequence - FIXED_FAILURES < unserved_count)
        return &unserved[sequence - FIXED_FAILURES].cause;
    return &fixed_causes[epoch && epoch <= last_epoch && epoch != store.epoch ? BYGONE : NO_FUTURE];
}

struct cause *operation_cause(pld_future future) {
    pthread_mutex_lock(&lock);
    struct cause *cause = operation_cause_locked(future);
    pthread_mutex_unlock(&lock);
    return cause;
}

/* Gives up the lock until the next wake(), or until the deadline. */
static void pause_until(double deadline) {
    const uint64_t seen = wake_count;
    const double polled = fmin(deadline, clock_now() + store.poll_seconds);
    pthread_mutex_unlock(&lock);
    while (wake_count == seen && clock_now() < polled) continue;
    pthread_mutex_lock(&lock);
    if (wake_count != seen) return;
    const struct timespec moment = clock_moment(fmin(deadline, polled + 3600));
    pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC, &moment);
}

int operations_await(int count, const pld_future *futures, double seconds) {
    const double deadline = clock_now() + seconds;
    int ready = -1;
    pthread_mutex_lock(&lock);
    for (;;) {
        for (int i = 0; i < count && ready < 0; i++) {
            struct operation *operation = unfinished(futures[i]);
            if (!operation) ready = i;
            if (operation && seconds > 0) operation->awaited = true;
        }
        if (ready >= 0 || clock_now() >= deadline) break;
        pause_until(deadline);
    }
    pthread_mutex_unlock(&lock);
    return ready;
}

void operations_drain(void) {
    pthread_mutex_lock(&lock);
    struct drain drain = {store.last_sequence, store.unfinished, store.drains};
    store.drains = &drain;
    while (drain.left) pause_until(INFINITY);
    struct drain **place = &store.drains;
    while (*place != &drain) place = &(*place)->next;
    *place = drain.next;
    pthread_mutex_unlock(&lock);
}

struct cause *operations_first_untold(void) {
    pthread_mutex_lock(&lock);
    while (*store.untold && (*store.untold)->told) store.untold = &(*store.untold)->next;
    struct cause *cause = *store.untold;
    pthread_mutex_unlock(&lock);
    return cause || fixed_causes[NO_MEMORY].told ? cause : &fixed_causes[NO_MEMORY];
}

void operations_tell_of(const char *message) {
    pthread_mutex_lock(&lock);
    struct cause *cause = *store.untold;
    while (cause && (cause->told || strcmp(cause->message, message) != 0)) cause = cause->next;
    if (cause) cause->told = true;
    pthread_mutex_unlock(&lock);
}

pld_status cause_tell(struct cause *cause) {
    if (!cause) return PLD_OK;
    cause->told = true;
    return error_set(cause->status, "%s", cause->message);
}
