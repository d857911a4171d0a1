#include "task/window/leasing.h"

/* Opening and closing a lease costs StarPU as much as a few tasks. */
enum { CODELETS_BEFORE_A_LEASE = 2 };

static bool may_lease;

void leasing_start(bool is_allowed) { may_lease = is_allowed; }

/* With several host memories, StarPU might move a tile between a lease's two holds. A trace shows
 * the dependencies that StarPU knows. */
bool leasing_suits(const struct task *task) {
    return may_lease && task_is_codelet(task) && !task->device->info.is_gpu &&
           !task->roaming.choices && local_count() == local_gpu_count() + 1 && !trace_is_on();
}

bool leasing_prepare(const struct task *task) {
    if (!leasing_suits(task) || task->scratch || task->must_fetch) return false;
    EACH_USE(use, task) {
        if (use->tile->codelet_run < CODELETS_BEFORE_A_LEASE) return false;
    }
    EACH_USE(use, task) {
        struct tile *tile = use->tile;
        if (tile->lease && (!use->changes || lease_is_exclusive(tile->lease))) continue;
        if (tile->lease) lease_close(tile->lease);
        tile->lease = lease_open(tile->handle, task->device->node, use->changes);
        if (!tile->lease) return false;
    }
    return true;
}

static void count_grant(void *owner) {
    struct bundle *bundle = owner;
    if (!--bundle->ungranted) bundle->ready(bundle);
}

/* A tile may be several operands, of which the first claims for all. */
void leasing_claim(struct task *task, void (*ready)(struct bundle *)) {
    struct bundle *bundle = &task->bundle;
    int count = 0;
    for (struct use *use = task->uses; use < task->uses + task->use_count; use++) {
        use->claim = (struct claim){.changes = use->changes};
        if (!use->tile) continue;
        int *first = &use->tile->windowed.buffer;
        if (*first < use - task->uses && task->uses[*first].tile == use->tile) {
            task->uses[*first].claim.changes |= use->changes;
            continue;
        }
        *first = (int)(use - task->uses);
        use->claim.granted = count_grant, use->claim.owner = bundle;
        count++;
    }
    bundle->ready = ready;
    bundle->ungranted = count + 1;
    for (struct use *use = task->uses; use < task->uses + task->use_count; use++)
        if (use->claim.owner) lease_claim(use->tile->lease, &use->claim);
    count_grant(bundle);
}

void leasing_end(const struct task *task) {
    for (int i = 0; i < task->use_count && task->bundle.ready; i++)
        if (task->uses[i].claim.owner) claim_end(&task->uses[i].claim);
}
