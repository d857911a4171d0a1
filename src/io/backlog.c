#include "io/backlog.h"

#include "call/holdups.h"
#include "future/future.h"
#include "io/sink.h"
#include "lifecycle/process_exit.h"

#include <pthread.h>
#include <stdlib.h>

/* One save may be of any size, and a second lets its array be read while the first is written. */
enum { ALWAYS_ADMITTED = 2, MOST_SAVES = 256, MOST_BYTES = 64 << 20 };

/* Those that wait for a pld_release cannot be waited for, and all take their memory after it. */
enum { MOST_HELD_UP_SAVES = 4096, HELD_UP_SHARE_OF_MEMORY = 4 };

struct pending_save {
    struct pending_save *older;
    pld_future done;
    struct holdup holdup;
    int64_t bytes;
    bool is_followed; /* a newer one waits for it */
    char target[];
};

static struct pending_save *newest;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Takes the lock, and frees those that are finished. */
static void lock_unfinished(void) {
    pthread_mutex_lock(&lock);
    for (struct pending_save **link = &newest, *save; (save = *link);) {
        if (pld_ready(save->done)) {
            *link = save->older;
            free(save);
        } else {
            link = &save->older;
        }
    }
}

struct tally {
    int64_t saves, bytes;
    pld_future oldest;
    struct holdup holdup;
};

/* Of those that will end by themselves; and of those that wait for a release. */
static void count(struct tally *moving, struct tally *held_up) {
    *moving = *held_up = (struct tally){0};
    lock_unfinished();
    for (struct pending_save *save = newest; save; save = save->older) {
        save->holdup = holdup_join(save->holdup, (struct holdup){0});
        struct tally *tally = save->holdup.slots ? held_up : moving;
        *tally = (struct tally){tally->saves + 1, tally->bytes + save->bytes, save->done,
                                holdup_join(tally->holdup, save->holdup)};
    }
    pthread_mutex_unlock(&lock);
}

static void finish_all(void) {
    struct tally moving, held_up;
    count(&moving, &held_up);
    exit_release(held_up.holdup);
    while (count(&moving, &held_up), moving.saves) future_settle(moving.oldest);
}

struct pending_save *backlog_admit(const char *target, int64_t bytes, io_report *report) {
    struct tally moving, held_up;
    while (count(&moving, &held_up),
           moving.saves >= MOST_SAVES ||
               (moving.saves >= ALWAYS_ADMITTED && moving.bytes + bytes > MOST_BYTES))
        future_settle(moving.oldest);
    if (held_up.saves >= MOST_HELD_UP_SAVES ||
        (held_up.saves >= ALWAYS_ADMITTED &&
         held_up.bytes > io_memory_bytes() / HELD_UP_SHARE_OF_MEMORY)) {
        io_fail(report, "%lld saves already wait for an acquired array; call pld_release",
                (long long)held_up.saves);
        report->status = PLD_E_MEMORY;
        return NULL;
    }
    struct pending_save *save = malloc(sizeof *save + strlen(target) + 1);
    if (!save) {
        io_fail_memory(report);
        return NULL;
    }
    *save = (struct pending_save){.bytes = bytes};
    memcpy(save->target, target, strlen(target) + 1);
    return save;
}

/* With `follows`, only one that no other waits for yet. */
static bool find(pld_future *done, const char *target, bool follows) {
    lock_unfinished();
    struct pending_save *save = newest;
    while (save && (strcmp(save->target, target) != 0 || (follows && save->is_followed)))
        save = save->older;
    if (save) {
        *done = save->done;
        save->is_followed |= follows;
    }
    pthread_mutex_unlock(&lock);
    return save != NULL;
}

bool backlog_follow(pld_future *earlier, const struct pending_save *save) {
    return find(earlier, save->target, true);
}

void backlog_add(struct pending_save *save, pld_future done) {
    save->done = done;
    save->holdup = future_holdup(done);
    exit_finish_with(finish_all);
    pthread_mutex_lock(&lock);
    save->older = newest;
    newest = save;
    pthread_mutex_unlock(&lock);
}

bool backlog_settle(const char *path, io_report *report) {
    char target[PATH_MAX];
    pld_future done;
    if (!path_resolve(target, path)) return true;
    while (find(&done, target, false)) {
        if (future_settle_unless_stuck(done)) continue;
        io_fail(report, "it is being saved, and " WAITS_FOR_OWN_RELEASE);
        report->status = PLD_E_ARGUMENT;
        return false;
    }
    return true;
}
