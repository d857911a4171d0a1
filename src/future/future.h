/* Waiting for futures on this rank. pld_wait, in which the ranks wait together, is in net/. */
#ifndef FUTURE_FUTURE_H
#define FUTURE_FUTURE_H

#include "future/sequel.h"

/* `hurry` is told when a thread asks about work that is not over, or `waits` until it is. */
void futures_start(void (*hurry)(bool waits));
void futures_hurry(bool waits);

/* Waits until the future is ready, and tells nobody of a failure. */
void future_settle(pld_future future);

/* The same, but false if it waits for a pld_release of this thread's that no other thread makes. */
bool future_settle_unless_stuck(pld_future future);

/* Gives other threads time to end those of the loans that are this thread's, once for each loan. */
void release_await(struct holdup holdup);

/* This rank's parts of pld_wait and pld_sync. They return the cause to tell and then drop. */
struct cause *future_await_cause(pld_future future);
struct cause *futures_drain(void);

/* pld_wait for this rank's share alone. */
pld_status future_wait_here(pld_future future);

#endif
