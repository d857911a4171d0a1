/* A loan lasts from pld_acquire to pld_release. Work that conflicts with it waits for its end, and
 * so does work that depends on that. Such work is "held up". It must not count for the throttle,
 * which would wait for it to drain, and the borrower must not wait for it. */
#ifndef FUTURE_LOANS_H
#define FUTURE_LOANS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

struct loan {
    pthread_t borrower;
    int slot; /* the module's own */
};

/* A set of loans that something waits for. Those that end leave it by themselves. Zero is empty. */
struct holdup {
    uint64_t slots, as_of;
};

/* The calling thread is the borrower. */
void loan_begin(struct loan *loan);
void loan_end(struct loan *loan);
bool loans_exist(void);

struct holdup holdup_by(struct loan *loan);
struct holdup holdup_of_all_work(void);
struct holdup holdup_join(struct holdup a, struct holdup b);

/* Whether it has a loan of the calling thread's. */
bool holdup_is_own(struct holdup holdup);

/* Whether this has been asked before of all of its loans. */
bool holdup_was_awaited(struct holdup holdup);

/* Counts one more call that waits for these loans. False, if too many do already. Calls that only
 * follow futures may differ from rank to rank, so they are counted apart. */
enum held_up { HELD_UP_OPERATION, HELD_UP_FOLLOWER, HELD_UP_KINDS };
enum { MOST_HELD_UP_CALLS = 100000 };
#define TOO_MANY_HELD_UP                                                                         \
    "100000 calls already wait for an acquired array, or behind pld_after for a callback; call " \
    "pld_release, or wait"
bool holdup_admits_call(struct holdup holdup, enum held_up kind);

#endif
