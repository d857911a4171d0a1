/* Ordering a task by its data takes StarPU several times as long as running a task that has none.
 * A lease is one hold on a handle, within which many tasks take their turns in the same order:
 * each waits for the claims made before its own, except that readers go together. */
#ifndef TASK_LEASE_H
#define TASK_LEASE_H

#include <starpu.h>
#include <stdbool.h>

struct claim {
    void (*granted)(void *owner); /* on any thread, perhaps within lease_claim */
    void *owner;
    bool changes;
    struct lease *lease; /* the rest is the module's own */
    struct claim *next;
};

/* Of the data on a memory node. Claims may change it only if `is_exclusive`. NULL without memory.
 */
struct lease *lease_open(starpu_data_handle_t handle, unsigned node, bool is_exclusive);
bool lease_is_exclusive(const struct lease *lease);

void lease_claim(struct lease *lease, struct claim *claim);
void claim_end(const struct claim *claim);

/* What StarPU is given next for the handle waits for the claims as it would for their tasks. */
void lease_close(struct lease *lease);

#endif
