/* What the files that call MPI share. */
#ifndef NET_RANKS_MPI_H
#define NET_RANKS_MPI_H

#include "net/wire.h"

#include <mpi.h>
#include <stdlib.h>
#include <time.h>

/* It is for the wire alone, since that receives from any source. */
MPI_Comm ranks_wire_communicator(void);

/* Adds one of MPI's messages to ranks_traffic. */
void ranks_count_message(bool is_sent, int64_t bytes);

/* Declares that the rest of its block calls MPI; see ranks_use_gpu_context. */
#define CALLS_MPI \
    __attribute__((cleanup(ranks_leave_context), unused)) const bool entered = ranks_enter_context()
bool ranks_enter_context(void);
void ranks_leave_context(const bool *entered);

#define SPIN_SECONDS 3e-6 /* for which a thread that waits for another rank does not yield */
enum { CHUNK_BYTES = 256 << 20 }; /* the most in one message */

/* The two ways to carry letters; see wire.h. What is thrown away goes to `sink`, a chunk's worth.
 */
struct carrier {
    int64_t enclosed_bytes;
    bool (*start)(char *sink);
    void (*stop)(void);
    void (*send)(struct letter *letter, const char *bytes);
    void (*receive)(struct letter *letter);
    bool (*receive_within)(struct letter *letter, double seconds); /* optional */
};
extern const struct carrier plain_carrier, starpu_carrier;

/* A letter that is lost would leave another rank waiting for ever, so this waits for memory. */
static inline void *allocate_patiently(size_t bytes) {
    void *memory;
    while (!(memory = malloc(bytes))) nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    return memory;
}

static inline void letter_end_step(struct letter *letter) {
    if (!--letter->steps) letter->done(letter);
} // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): the caller's requests end by MPI_Test

#endif
