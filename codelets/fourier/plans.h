/* The libraries' plans, of which each device keeps those that it used last. */
#ifndef CODELETS_FOURIER_PLANS_H
#define CODELETS_FOURIER_PLANS_H

#include "codelets/common/kernel.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { PLANS_FOR_A_DEVICE = 32, PLAN_KEY_WORDS = 10, PLAN_OF_CPUS = -1 };

struct plan {
    int device; /* a GPU's ordinal, or PLAN_OF_CPUS */
    int64_t key[PLAN_KEY_WORDS];
    /* Set by whoever makes it. */
    void *handle;
    size_t work_bytes;
    void (*destroy)(const struct plan *plan);
    /* The list's own. */
    int users;
    struct plan *next;
};

/* Gives the plan with the device and the key of `wanted`, which `make` makes if there is none. No
 * two are made or destroyed at once. Both fail as a kernel does. It lasts until plan_return. */
pld_status plan_borrow(struct plan **plan, const struct plan *wanted,
                       pld_status (*make)(struct plan *plan, const void *context),
                       const void *context);
void plan_return(struct plan *plan);

/* How many there are, on all devices. */
int plans_count(void);

/* Once no task is left. It changes the calling thread's device. */
void plans_stop(void);

#ifdef __cplusplus
}
#endif
#endif
