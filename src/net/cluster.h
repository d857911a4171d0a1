/* Keeping the ranks in step. Each hashes the calls that it makes, and every collective step first
 * compares the hashes, so ranks that differ get an error rather than wait for one another. */
#ifndef NET_CLUSTER_H
#define NET_CLUSTER_H

#include "future/operation.h"
#include "net/ranks.h"

static inline bool in_cluster(void) { return ranks_count() > 1; }

/* Collective; false if any rank has no memory. `abandon` ends the open messages if the ranks
 * differ.
 */
bool cluster_start(void (*abandon)(struct cause *));
void cluster_stop(void);

void cluster_note(const void *data, size_t bytes);
void cluster_note_call(const char *name);
uint64_t cluster_hash(void);

/* Each rank in turn, alike on all. */
int cluster_next_turn(void);

/* Once the ranks have differed, the cause of every later failure; else NULL. */
struct cause *cluster_divergence(void);

/* The rest are collective. */

/* The status of the lowest rank whose `status` is a failure, with that rank's pld_error as this
 * thread's message; or PLD_OK. Outside a cluster it returns `status`. */
pld_status ranks_agree(pld_status status);
/* ranks_agree for a step of pld_init, which fails if any rank is short of `what`. */
pld_status ranks_have_enough(bool has_enough, const char *what);

/* Rank 0's bytes, on every rank. Fails only if the ranks' calls have differed. */
pld_status ranks_broadcast(void *data, size_t bytes);

/* Before a call blocks. On failure, no work of this rank waits for another rank any more. */
pld_status cluster_meet(const char *call);

/* The same for a call that waits, which this rank has found done and without failure, or not. True
 * if all have, so that there is nothing to tell. Otherwise the ranks wait, and then cluster_tell.
 */
bool cluster_meet_if_done(const char *call, bool is_done);

/* Tells every rank of the lowest rank's cause, if any has one. `cause` may be NULL. */
pld_status cluster_tell(struct cause *cause);

/* It grows, on all ranks at once, whenever they agree that something has failed. */
int64_t cluster_failure_count(void);

#endif
