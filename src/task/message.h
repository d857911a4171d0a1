/* Sending a parcel, with its mark, to another rank. A message always flows, whatever has failed, so
 * nobody waits in vain. Both ranks submit it at the same point of the program. */
#ifndef TASK_MESSAGE_H
#define TASK_MESSAGE_H

#include "task/tile.h"

bool messages_start(bool by_starpu, int64_t gpu_messages);
/* the second is pld_config's */ /* as wire_start */
void messages_stop(void);

/* Whether it is a GPU whose memory MPI is given. */
bool messages_reach(const struct device *device);

/* The tile is packed. One that receives has not been used, and takes the size of what arrives. A
 * token carries only the failure of the sender's operation, which the receiver's then shares.
 * These need runtime_lock, and do nothing once the operation is refused. */
void message_send(struct operation *operation, struct tile *tile, int to);
void message_receive(struct operation *operation, struct tile *tile, int from);

/* ---- For a script, whose messages have no tiles, and are so small that the wire encloses them. */

/* The next to or from a rank; NULL, and the operation refused, without memory. The second takes
 * back the latest. */
struct message *message_new(struct operation *operation, int peer, bool is_receive);
void message_cancel(struct message *message);

/* For one that may have to wait, so that messages_abandon finds it. */
void message_enlist(struct message *message);

/* Any thread may call these, and each ends the message. The first sends the operation's failure
 * instead, if it has one. The second is as wire_receive_within. The third calls `then`. */
void message_send_bytes(struct message *message, const void *bytes, int64_t count);
bool message_receive_within(struct message *message, void *to, double seconds);
void message_receive_then(struct message *message, void *to, void (*then)(void *), void *argument);

/* Collective, for ranks that have submitted different messages: all that are open end, as failures
 * with this cause. */
void messages_abandon(struct cause *cause);

#endif
