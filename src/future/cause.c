#include "future/cause.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct cause cause_of_no_memory = {.status = PLD_E_MEMORY,
                                   .told = true,
                                   .message =
                                       "no host memory is left to keep track of an operation"};

#define FORGOTTEN(name)                                                                 \
    [name] = {.status = (name),                                                         \
              .told = true,                                                             \
              .message = "an operation failed with " #name ", but its message was not " \
                         "kept, since more than 16,384 others have failed too"}
static struct cause forgotten[] = {FORGOTTEN(PLD_E_ARGUMENT), FORGOTTEN(PLD_E_CONFIG),
                                   FORGOTTEN(PLD_E_DEVICE),   FORGOTTEN(PLD_E_MEMORY),
                                   FORGOTTEN(PLD_E_TRANSFER), FORGOTTEN(PLD_E_EXECUTION),
                                   FORGOTTEN(PLD_E_VALUE),    FORGOTTEN(PLD_E_COMPILE),
                                   FORGOTTEN(PLD_E_FILE),     FORGOTTEN(PLD_E_TIMEOUT)};
enum { STATUSES = sizeof forgotten / sizeof *forgotten };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* In the order of failure. Every cause that is untold is here. */
static TAILQ_HEAD(, cause) listed = TAILQ_HEAD_INITIALIZER(listed);
static int64_t unkept_count; /* of those that only the list holds */

struct cause *cause_new(pld_status status, const char *message, bool is_copy, uint64_t identity) {
    const size_t bytes = strlen(message) + 1;
    struct cause *cause = malloc(sizeof *cause + bytes);
    if (!cause) {
        cause_of_no_memory.told = false;
        return &cause_of_no_memory;
    }
    *cause = (struct cause){.status = status,
                            .told = is_copy,
                            .message = memcpy(cause + 1, message, bytes),
                            .is_copy = is_copy,
                            .identity = identity,
                            .is_allocated = true,
                            .is_listed = true,
                            .keeps = 1};
    pthread_mutex_lock(&lock);
    TAILQ_INSERT_TAIL(&listed, cause, link);
    pthread_mutex_unlock(&lock);
    return cause;
}

/* A callback or a codelet may return any number. */
struct cause *cause_forgotten(pld_status status) {
    return &forgotten[status && (unsigned)status < STATUSES ? status : PLD_E_EXECUTION];
}

static void unlist(struct cause *cause) {
    TAILQ_REMOVE(&listed, cause, link);
    cause->is_listed = false;
    if (cause->keeps) return;
    unkept_count--;
    free(cause);
}

struct cause *cause_keep(struct cause *cause) {
    if (!cause || !cause->is_allocated) return cause;
    pthread_mutex_lock(&lock);
    cause->keeps++;
    pthread_mutex_unlock(&lock);
    return cause;
}

void cause_drop(struct cause *cause) {
    if (!cause || !cause->is_allocated) return;
    pthread_mutex_lock(&lock);
    const bool is_last = !--cause->keeps;
    if (is_last && !cause->is_listed) {
        free(cause);
    } else if (is_last && (++unkept_count > MOST_KEPT_FAILURES || cause->told)) {
        if (!cause->told) cause_forgotten(cause->status)->told = false;
        unlist(cause);
    }
    pthread_mutex_unlock(&lock);
}

pld_status cause_tell(struct cause *cause) {
    if (!cause) return PLD_OK;
    cause->told = true;
    return error_set(cause->status, "%s", cause->message);
}

// NOLINTBEGIN(clang-analyzer-unix.Malloc): it cannot follow TAILQ_REMOVE to the list's head
struct cause *causes_first_untold(void) {
    pthread_mutex_lock(&lock);
    struct cause *cause;
    while ((cause = TAILQ_FIRST(&listed)) && cause->told) unlist(cause);
    if (cause && !cause->keeps++) unkept_count--;
    pthread_mutex_unlock(&lock);
    for (int status = 1; status < STATUSES && !cause; status++)
        if (!forgotten[status].told) cause = &forgotten[status];
    return cause || cause_of_no_memory.told ? cause : &cause_of_no_memory;
}

void causes_stop(void) {
    pthread_mutex_lock(&lock);
    while (!TAILQ_EMPTY(&listed)) unlist(TAILQ_FIRST(&listed));
    pthread_mutex_unlock(&lock);
    for (int status = 1; status < STATUSES; status++) forgotten[status].told = true;
}
// NOLINTEND(clang-analyzer-unix.Malloc)

bool cause_is(const struct cause *cause, const char *message, uint64_t identity) {
    return cause->identity && identity ? cause->identity == identity
                                       : strcmp(cause->message, message) == 0;
}

void causes_tell_of(const char *message, uint64_t identity) {
    pthread_mutex_lock(&lock);
    struct cause *cause = TAILQ_FIRST(&listed);
    while (cause && (cause->told || !cause_is(cause, message, identity)))
        cause = TAILQ_NEXT(cause, link);
    if (cause) cause->told = true;
    pthread_mutex_unlock(&lock);
}
