/* Sending a parcel, with its mark, to another rank. A message always flows, whatever has failed, so
 * nobody waits in vain. Both ranks submit it at the same point of the program. */
#ifndef TASK_MESSAGE_H
#define TASK_MESSAGE_H

#include "task/tile.h"

bool messages_start(bool by_starpu); /* as wire_start */
void messages_stop(void);

/* The tile is packed. One that receives has not been used, and takes the size of what arrives. A
 * token carries only the failure of the sender's operation, which the receiver's then shares.
 * These need runtime_lock, and do nothing once the operation is refused. */
void message_send(struct operation *operation, struct tile *tile, int to);
void message_receive(struct operation *operation, struct tile *tile, int from);

/* Collective, for ranks that have submitted different messages: all that are open end, as failures
 * with this cause. */
void messages_abandon(struct cause *cause);

#endif
