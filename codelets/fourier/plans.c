#include "codelets/fourier/plans.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct plan *plans; /* the last used first */

static void remove_at(struct plan **link) {
    struct plan *plan = *link;
    *link = plan->next;
    plan->destroy(plan);
    free(plan);
}

/* Leaves room for one more. */
static void trim(int device) {
    int count = 0;
    for (struct plan **link = &plans; *link;) {
        if ((*link)->device == device && ++count >= PLANS_FOR_A_DEVICE && !(*link)->users)
            remove_at(link);
        else
            link = &(*link)->next;
    }
}

/* Takes it out of the list. */
static struct plan *find(const struct plan *wanted) {
    struct plan **link = &plans;
    while (*link && ((*link)->device != wanted->device ||
                     memcmp((*link)->key, wanted->key, sizeof wanted->key) != 0))
        link = &(*link)->next;
    struct plan *plan = *link;
    if (plan) *link = plan->next;
    return plan;
}

pld_status plan_borrow(struct plan **plan, const struct plan *wanted,
                       pld_status (*make)(struct plan *plan, const void *context),
                       const void *context) {
    pld_status status = PLD_OK;
    pthread_mutex_lock(&lock);
    struct plan *found = find(wanted);
    if (!found) {
        trim(wanted->device);
        found = malloc(sizeof *found);
        if (found) *found = *wanted;
        status = found ? make(found, context)
                       : kernel_fail(PLD_E_MEMORY, "no host memory is left for a plan");
        if (status) free(found), found = NULL;
    }
    if (found) found->users++, found->next = plans, plans = found;
    pthread_mutex_unlock(&lock);
    *plan = found;
    return status;
}

void plan_return(struct plan *plan) {
    pthread_mutex_lock(&lock);
    if (plan) plan->users--;
    pthread_mutex_unlock(&lock);
}

int plans_count(void) {
    int count = 0;
    pthread_mutex_lock(&lock);
    for (const struct plan *plan = plans; plan; plan = plan->next) count++;
    pthread_mutex_unlock(&lock);
    return count;
}

void plans_stop(void) {
    pthread_mutex_lock(&lock);
    while (plans) remove_at(&plans);
    pthread_mutex_unlock(&lock);
}
