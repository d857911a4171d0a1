#include "runtime/throttle.h"

#include "runtime/clock.h"
#include "runtime/cluster.h"

#include <pthread.h>
#include <stdatomic.h>

/* A pending task takes about 2 KB. A few tasks are let in however large their parcels are, so that
 * a short program never waits. */
enum { MOST_PENDING = 16384, ALWAYS_ALLOWED = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t eased = PTHREAD_COND_INITIALIZER;
static _Atomic int64_t amounts[THROTTLE_KINDS];
static atomic_int waiting[THROTTLE_KINDS];
static int64_t most_freed_bytes, credit;

void throttle_start(int64_t freed_bytes_limit) {
    most_freed_bytes = freed_bytes_limit;
    credit = 0;
}

bool throttle_is_off(void) { return amounts[THROTTLE_HOLDS] != 0; }

/* A thread stops at 4 quarters of a limit and goes on at 3, so that it wakes seldom. */
static bool is_over(enum throttled kind, int quarters) {
    if (throttle_is_off()) return false;
    if (amounts[kind] > (int64_t)MOST_PENDING / 4 * quarters) return true;
    return kind == THROTTLE_TASKS && amounts[kind] > ALWAYS_ALLOWED &&
           amounts[THROTTLE_FREED_BYTES] > most_freed_bytes / 4 * quarters;
}

void throttle_add(enum throttled kind, int64_t change) {
    amounts[kind] += change;
    for (enum throttled gate = THROTTLE_TASKS; gate <= THROTTLE_CALLBACKS; gate++) {
        if (!waiting[gate] || is_over(gate, 3)) continue;
        pthread_mutex_lock(&lock);
        pthread_cond_broadcast(&eased);
        pthread_mutex_unlock(&lock);
    }
}

/* A rank may be waiting for messages that another, gone astray, will never send. It must reach its
 * next collective call to find that out, so a second without progress lets it go a stretch further.
 */
static bool has_stalled(enum throttled kind) {
    const int64_t before = amounts[kind];
    const struct timespec until = clock_moment(clock_now() + 1);
    return pthread_cond_clockwait(&eased, &lock, CLOCK_MONOTONIC, &until) && in_cluster() &&
           amounts[kind] == before;
}

void throttle_wait(enum throttled kind) {
    if (!is_over(kind, 4)) return;
    pthread_mutex_lock(&lock);
    waiting[kind]++;
    while (!credit && is_over(kind, 3))
        if (has_stalled(kind)) credit = MOST_PENDING;
    if (credit) credit--;
    waiting[kind]--;
    pthread_mutex_unlock(&lock);
}
