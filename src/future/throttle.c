#include "future/throttle.h"

#include "base/activity.h"
#include "base/clock.h"
#include "base/pause.h"

#include <pthread.h>
#include <stdatomic.h>

/* A pending task takes about 2 KB. A few tasks are let in however large their parcels are, so that
 * a short program never waits. */
enum { MOST_PENDING = 16384, ALWAYS_ALLOWED = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t eased = PTHREAD_COND_INITIALIZER;
static _Atomic int64_t amounts[THROTTLE_KINDS];
static atomic_int waiting[THROTTLE_KINDS];
static _Atomic int64_t credit[THROTTLE_KINDS]; /* how many more may pass regardless */
static int64_t most_freed_bytes;
static bool (*all_ranks_stand_still)(int64_t progress);

void throttle_start(int64_t freed_bytes_limit, bool (*all_stand_still)(int64_t progress)) {
    most_freed_bytes = freed_bytes_limit;
    all_ranks_stand_still = all_stand_still;
}

/* A thread stops at 4 quarters of a limit and goes on at 3, so that it wakes seldom. */
static bool is_over(enum throttled kind, int quarters) {
    if (amounts[kind] > (int64_t)MOST_PENDING / 4 * quarters) return true;
    return kind == THROTTLE_TASKS && amounts[kind] > ALWAYS_ALLOWED &&
           amounts[THROTTLE_FREED_BYTES] > most_freed_bytes / 4 * quarters;
}

void throttle_add(enum throttled kind, int64_t change) {
    amounts[kind] += change;
    if (change > 0 && kind != THROTTLE_FREED_BYTES && credit[kind] > 0) credit[kind] -= change;
    for (enum throttled gate = THROTTLE_TASKS; gate <= THROTTLE_CALLBACKS; gate++) {
        if (!waiting[gate] || is_over(gate, 3)) continue;
        pthread_mutex_lock(&lock);
        pthread_cond_broadcast(&eased);
        pthread_mutex_unlock(&lock);
    }
}

/* Waiting is in vain once all ranks stand still. Either they have made different calls, and must
 * reach their next collective call to find that out, or the work waits for this very thread. A rank
 * that is only slow, or busy with other things, is waited for as long as it takes. */
static bool is_in_vain(struct standstill *standstill) {
    if (wait_until(&eased, &lock, clock_now() + STANDSTILL_LOOK_SECONDS)) return false;
    pause_end_for_caller();
    return standstill_seconds(standstill) > STANDSTILL_LOOK_SECONDS &&
           all_ranks_stand_still(activity_count(ACTIVITY_WORK));
}

bool throttle_is_over(enum throttled kind) {
    const bool over = is_over(kind, 4);
    if (!over && credit[kind]) credit[kind] = 0;
    return over;
}

void throttle_wait(enum throttled kind) {
    if (!throttle_is_over(kind)) return;
    struct standstill standstill = {.counts_callbacks = kind == THROTTLE_CALLBACKS};
    pthread_mutex_lock(&lock);
    waiting[kind]++;
    while (credit[kind] <= 0 && is_over(kind, 3))
        if (is_in_vain(&standstill)) credit[kind] = MOST_PENDING;
    waiting[kind]--;
    pthread_mutex_unlock(&lock);
}
