/* All that the runtime asks of MPI; ranks_none.c answers in a build without it. Outside a cluster
 * the process is rank 0 of 1, and the collective calls only copy. */
#ifndef NET_RANKS_H
#define NET_RANKS_H

#include <pleiad/status.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `communicator` points to an MPI_Comm, or is NULL for MPI_COMM_WORLD, started if need be. */
pld_status ranks_join(const void *communicator);
void ranks_leave(void);
void ranks_abandon(void); /* in a forked child, which must not touch MPI */

int ranks_own(void);
int ranks_count(void);
bool ranks_are_world(void); /* alone, or all of MPI_COMM_WORLD */

/* Whether MPI says that it can send and receive GPU memory. */
bool ranks_take_gpu_memory(void);

/* Any call of MPI may then move such memory on, for which its thread needs the GPU's context. These
 * are called around each. NULL for none, as when the ranks have just joined. */
void ranks_use_gpu_context(bool (*enter)(void), void (*leave)(bool entered));

/* Collective, and they sleep while they wait. The second stays within this rank's machine, and
 * returns the number of its ranks and this one's index among them. */
void ranks_gather(void *all, const void *data, size_t bytes);
int ranks_gather_nearby(void *all, const void *data, size_t bytes, int *index);
void ranks_send_to_all(void *data, size_t bytes, int from);
/* Rank r is sent the bytes of `out` from starts[r] to starts[r + 1], and likewise for what comes.
 */
void ranks_exchange(void *in, const int64_t *in_starts, const void *out, const int64_t *out_starts);
bool ranks_all(bool condition); /* it needs no memory */

/* Replaces each word by the greatest in its place. It calls `meanwhile` every few milliseconds. */
enum { RANKS_WORDS = 4 };
void ranks_find_greatest(uint64_t words[RANKS_WORDS], void (*meanwhile)(void *), void *argument);

/* For a rank that is stuck, to ask now and then; it never waits. True once every rank has asked
 * twice with no change in its `progress`. */
bool ranks_all_stand_still(int64_t progress);

/* Of this rank, since it joined: the messages of letters and of ranks_find_greatest. */
struct traffic {
    int64_t messages, bytes;
};
struct traffic ranks_traffic(bool is_sent);

#endif
