/* Which calls wait for a pld_release, directly or through other arrays; see future/loans.h. This
 * goes by whole arrays, so the answer is the same on every rank and for every tiling. */
#ifndef CALL_HOLDUPS_H
#define CALL_HOLDUPS_H

#include "call/call.h"

#define WAITS_FOR_OWN_RELEASE \
    "it would wait forever, for the release of an array that this thread has acquired"

/* Before a call that will wait for the array, and would be refused if that is behind a loan of
 * this thread's: another thread may be about to release it. Ranks must all refuse, so do not wait.
 */
void holdups_await_release(pld_array array, bool writes);

/* The rest need runtime_lock. */

/* At the end of a call that has used call_note_use: later work on its arrays waits for the same
 * loans. */
void holdups_pass_on(const struct call *call);

/* Both at once, for a call that writes this array and uses no other. It is never refused. */
void holdups_note_rewrite(struct call *call, struct array *array);

#endif
