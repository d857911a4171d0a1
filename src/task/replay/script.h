/* A script is one rank's part of a replay in a cluster: a batch of brief steps, some of which are
 * messages. It runs as an errand (task.h), on whichever thread finds that it can go on. */
#ifndef TASK_REPLAY_SCRIPT_H
#define TASK_REPLAY_SCRIPT_H

#include "task/replay/batch.h"

/* batch_close and batch_submit for such a batch. */
bool script_close(struct batch *batch);
void script_submit(struct operation *operation, struct batch *batch);

#endif
