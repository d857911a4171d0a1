/* Carries letters between ranks. The letters from one rank to another are numbered from 0, and each
 * is sent once and received once, in any order. */
#ifndef NET_WIRE_H
#define NET_WIRE_H

#include <stdbool.h>
#include <stdint.h>

/* So many bytes travel with a letter's head, as one message. */
enum { WIRE_ENCLOSED_BYTES = 16 << 10 };

struct letter_head {
    uint64_t hash; /* of the sender's calls so far */
    int64_t status, bytes;
    uint64_t identity; /* of a failure; see cause.h. The bytes are then its text. */
};

/* Its functions may be called on any thread, and before the call that posts it has returned. */
struct letter {
    int peer;
    int64_t number;
    struct letter_head head; /* the receiver's is filled in */
    bool awaits_receive;     /* a send that is not done until the other end has asked for it */

    /* For a receive, once the head has come. The bytes are `enclosed`; or if that is NULL, this
     * returns where they are to go, or NULL to throw them away. */
    char *(*open)(struct letter *letter, const char *enclosed);
    void (*done)(struct letter *letter);

    _Atomic int steps; /* the wire's own, like the next */
    struct letter *next;
};

/* StarPU-MPI is for a trace, in which StarPU then shows the messages. Else it is plain MPI, which
 * is several times as quick, and leaves StarPU-MPI to the program. False without memory or a
 * thread. Stopping waits for all letters. */
bool wire_start(bool by_starpu);
void wire_stop(void);

/* These return at once. Bytes that wire_encloses are no longer needed then. */
void wire_send(struct letter *letter, const char *bytes);
void wire_receive(struct letter *letter);
bool wire_encloses(int64_t bytes);

/* Receives a letter whose bytes are enclosed, on this thread, if it comes within so many seconds.
 * Otherwise it returns false, and has done nothing. */
bool wire_receive_within(struct letter *letter, double seconds);

/* Calls `done` on the wire's own thread, and does nothing else. Not with StarPU-MPI. */
void wire_call(struct letter *letter);

/* The tag of its head in StarPU's trace, which is the same at both ends. */
int64_t wire_tag(int from, int to, int64_t number);

#endif
