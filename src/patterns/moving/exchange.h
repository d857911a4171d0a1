/* The exchange pattern: every run sends every run a parcel. The graph is static, but the parcels
 * are sized at run time, by a plan that tasks compute (codelets/select/join.h). */
#ifndef PATTERNS_MOVING_EXCHANGE_H
#define PATTERNS_MOVING_EXCHANGE_H

#include "patterns/moving/runs.h"

struct exchange {
    const struct runs *senders, *receivers;
    struct view plan;        /* in one tile */
    bool is_for_own_senders; /* each rank has a plan, with only its own senders' moves */
    int64_t first_sender;    /* in the plan */
    int vectors;             /* so many of each sender's held vectors move, all by the same plan */

    /* What the senders hold stays as it is until the call ends, so a receiver on the same device
     * needs no parcel. */
    bool lends;
};

void exchange_send(struct call *call, const struct exchange *exchange);

/* Submits a task for one receiver. Its operands are one output for each vector, which the run must
 * reach; each vector's parcels in the order of their senders; and the plan. */
void exchange_join(struct call *call, const struct exchange *exchange, int64_t receiver,
                   const struct job *job, const struct piece_operand *outputs);

/* After a receiver's last task. */
void exchange_drop(struct call *call, const struct exchange *exchange, int64_t receiver);

#endif
