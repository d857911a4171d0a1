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

/* Collective, and they sleep while they wait. The second stays within this rank's machine, and
 * returns the number of its ranks and this one's index among them. */
void ranks_gather(void *all, const void *data, size_t bytes);
int ranks_gather_nearby(void *all, const void *data, size_t bytes, int *index);
void ranks_send_to_all(void *data, size_t bytes, int from);
bool ranks_all(bool condition); /* it needs no memory */

/* ranks_gather, which also calls `meanwhile` every few milliseconds. */
void ranks_gather_while(void *all, const void *data, size_t bytes, void (*meanwhile)(void *),
                        void *argument);

/* For a rank that is stuck, to ask now and then; it never waits. True once every rank has asked
 * twice with no change in its `progress`. */
bool ranks_all_stand_still(int64_t progress);

/* StarPU-MPI, which needs StarPU to be running; or a thread of the library's own, if that StarPU is
 * the program's.
 */
bool wire_start(void);
void wire_stop(void);

/* A send or a receive. A tag is used once between two ranks. */
struct request {
    bool is_send;
    void *data;
    int bytes, peer;
    int64_t tag;
    void (*done)(void *); /* called on another thread */
    void *argument;
    bool awaits_receive; /* a send that needs no buffer at the other end */
};
void wire_post(struct request request); /* it returns at once */

#endif
