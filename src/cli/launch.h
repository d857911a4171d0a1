/* How the command's ranks reach each other, through the public interface alone. */
#ifndef CLI_LAUNCH_H
#define CLI_LAUNCH_H

#include "io/peers.h"

/* Collective: gives every rank the bytes of the lowest rank that `offers` them. If none does, they
 * stay as they are. */
pld_status launch_share(void *data, size_t bytes, bool offers);

extern const peers command_peers;

#endif
