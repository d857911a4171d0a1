/* For calls in which each rank speaks of its own part. */
#ifndef CALL_LOCAL_H
#define CALL_LOCAL_H

#include "call/call.h"

/* Collective. If any rank has refused the call, all have afterwards, with one cause. */
void local_agree(struct call *call);

/* Collective: every rank's `count` numbers, one rank after another, as scratch. NULL
 * once the call is refused, on any rank. */
int64_t *local_gather(struct call *call, const int64_t *own, int count);

/* Collective, in a cluster: rank r is sent the words from starts[r] to starts[r + 1]. Returns those
 * that come, as scratch, and replaces `starts` by theirs. NULL once the call is refused. */
int64_t *local_exchange(struct call *call, const int64_t *words, int64_t *starts);

/* Collective: the sum of the lower ranks' numbers, that of all, and the greatest; 0 once the call
 * is refused. */
struct tally {
    int64_t before, total, most;
};
struct tally local_tally(struct call *call, int64_t own);

/* Collective: a block for each rank, of its own number of lines, on its fastest device that the
 * placement allows, or else on its host. `first` receives where this rank's starts. */
struct distribution *local_distribution(struct call *call, int64_t lines, int64_t *first);

#endif
