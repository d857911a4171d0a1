#include "task/lease.h"

#include "base/ordering.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct lease {
    starpu_data_handle_t handle;
    int node;
    bool is_exclusive;

    pthread_mutex_t lock;
    int holders;                /* claims that are granted and have not ended */
    bool is_changing;           /* by the one holder */
    struct claim *first, *last; /* that wait */

    struct claim after_changes, after_all; /* see lease_close */
    atomic_int closing_steps;
};

static void leave(struct lease *lease) {
    struct claim *granted = NULL;
    pthread_mutex_lock(&lease->lock);
    if (!--lease->holders && lease->first) {
        struct claim *end = granted = lease->first;
        lease->is_changing = granted->changes;
        for (lease->holders = 1; !end->changes && end->next && !end->next->changes; end = end->next)
            lease->holders++;
        lease->first = end->next;
        end->next = NULL;
    }
    pthread_mutex_unlock(&lease->lock);
    for (struct claim *next; granted; granted = next) {
        next = granted->next;
        granted->granted(granted->owner);
    }
}

void claim_end(const struct claim *claim) { leave(claim->lease); }

void lease_claim(struct lease *lease, struct claim *claim) {
    claim->lease = lease, claim->next = NULL;
    pthread_mutex_lock(&lease->lock);
    const bool is_granted =
        !lease->holders || (!lease->first && !lease->is_changing && !claim->changes);
    if (is_granted) {
        lease->holders++;
        lease->is_changing = claim->changes;
    } else {
        *(lease->first ? &lease->last->next : &lease->first) = claim;
        lease->last = claim;
    }
    pthread_mutex_unlock(&lease->lock);
    if (is_granted) claim->granted(claim->owner);
}

/* ---- With StarPU, which is the first holder */

static void hold(struct lease *lease, enum starpu_data_access_mode mode, void (*held)(void *)) {
    ordering_note_end();
    starpu_data_acquire_on_node_cb(lease->handle, lease->node, mode, held, lease);
}

static void let_go(const struct lease *lease) {
    ordering_note_end();
    starpu_data_release_on_node(lease->handle, lease->node);
}

static void begin(void *lease) {
    ordering_note_start();
    leave(lease);
}

struct lease *lease_open(starpu_data_handle_t handle, unsigned node, bool is_exclusive) {
    struct lease *lease = malloc(sizeof *lease);
    if (!lease) return NULL;
    *lease = (struct lease){handle,       (int)node,
                            is_exclusive, PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                            .holders = 1, .is_changing = true};
    hold(lease, is_exclusive ? STARPU_RW : STARPU_R, begin);
    return lease;
}

bool lease_is_exclusive(const struct lease *lease) { return lease->is_exclusive; }

static void admit_readers(void *lease) {
    let_go(lease);
    leave(lease);
}

static void take_closing_step(void *argument) {
    struct lease *lease = argument;
    ordering_note_start();
    if (--lease->closing_steps) return;
    let_go(lease);
    pthread_mutex_destroy(&lease->lock);
    free(lease);
}

/* Later readers must not wait for its last ones. So those go on under a second, shared hold. */
void lease_close(struct lease *lease) {
    pthread_mutex_lock(&lease->lock);
    const bool ends_in_reads =
        lease->first ? !lease->last->changes : lease->holders && !lease->is_changing;
    pthread_mutex_unlock(&lease->lock);
    const bool needs_second_hold = lease->is_exclusive && ends_in_reads;
    lease->closing_steps = 1 + needs_second_hold;
    lease->after_changes = (struct claim){admit_readers, lease, .changes = false};
    lease->after_all = (struct claim){take_closing_step, lease, .changes = true};
    if (needs_second_hold) {
        hold(lease, STARPU_R, take_closing_step);
        lease_claim(lease, &lease->after_changes);
    }
    lease_claim(lease, &lease->after_all);
}
