/* The causes of failures. One cause is shared by all the operations that fail because of it, and
 * lasts while any of them keeps it. One that nobody has been told of lasts until somebody is. */
#ifndef FUTURE_CAUSE_H
#define FUTURE_CAUSE_H

#include "base/error.h"

#include <stdatomic.h>
#include <stdint.h>
#include <sys/queue.h>

/* For so many failed operations, and as many untold causes, the message is kept. */
enum { MOST_KEPT_FAILURES = 16384 };

struct cause {
    pld_status status;
    atomic_bool told;
    const char *message;
    bool is_copy; /* of a cause on another rank, and it is that rank that reports it */

    /* A kernel that fails for one reason on several ranks has one cause, though each message names
     * another device. So has a call whose data has no answer, though each names another element.
     * Those causes share this number. Any other has 0, and is known by its message. */
    uint64_t identity;

    /* The module's own. A static cause has them zero, and is never freed. */
    bool is_allocated, is_listed;
    int64_t keeps;
    TAILQ_ENTRY(cause) link;
};

/* A new cause, kept once. Never NULL: without memory, it is cause_of_no_memory. */
struct cause *cause_new(pld_status status, const char *message, bool is_copy, uint64_t identity);
extern struct cause cause_of_no_memory;

/* Stands in for a cause whose message has been given up. */
struct cause *cause_forgotten(pld_status status);

/* Both take NULL. The first returns its argument. */
struct cause *cause_keep(struct cause *cause);
void cause_drop(struct cause *cause);

/* Makes the cause this thread's message and returns its status; PLD_OK for NULL. */
pld_status cause_tell(struct cause *cause);

/* The oldest cause that nobody has been told of, kept for the caller; or NULL. */
struct cause *causes_first_untold(void);

/* Whether it is a failure that the ranks have agreed on. The first untold one that is counts as
 * told after the second. */
bool cause_is(const struct cause *cause, const char *message, uint64_t identity);
void causes_tell_of(const char *message, uint64_t identity);

void causes_stop(void);

#endif
