#include "net/cluster.h"

#include "base/activity.h"
#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct word {
    uint64_t hash;
    int64_t calls, status;
    uint64_t identity; /* of the failure; see cause.h */
};

static struct word own, *words;
static char divergence_text[256];
static struct cause divergence = {
    .status = PLD_E_ARGUMENT, .told = true, .message = divergence_text};
static atomic_bool diverged;
static _Atomic int64_t failure_count;
static int turn;
static void (*abandon_messages)(struct cause *);

bool cluster_start(void (*abandon)(struct cause *)) {
    abandon_messages = abandon;
    own = (struct word){.hash = HASH_START};
    diverged = false;
    turn = 0;
    words = malloc((size_t)ranks_count() * sizeof *words);
    return ranks_all(words != NULL);
}

void cluster_stop(void) {
    free(words);
    words = NULL;
    diverged = false;
}

void cluster_note(const void *data, size_t bytes) {
    if (in_cluster()) own.hash = hash_words(own.hash, data, bytes);
}

void cluster_note_call(const char *name) {
    if (!in_cluster()) return;
    cluster_note(name, strlen(name));
    own.calls++;
}

int64_t cluster_failure_count(void) { return failure_count; }
int cluster_next_turn(void) { return turn = (turn + 1) % ranks_count(); }
uint64_t cluster_hash(void) { return own.hash; }
struct cause *cluster_divergence(void) {
    return diverged ? &divergence : NULL;
}

static void diverge(int rank) {
    snprintf(divergence_text, sizeof divergence_text,
             "ranks 0 and %d have made different calls (%" PRId64 " and %" PRId64 " so far); every "
             "rank must submit the same operations and wait at the same points",
             rank, words[0].calls, words[rank].calls);
    diverged = true;
    abandon_messages(&divergence);
}

/* A rank that its throttle holds back needs to know that this one will do nothing more. */
static void say_if_stuck(void *standstill) {
    if (standstill_seconds(standstill) > STANDSTILL_LOOK_SECONDS)
        ranks_all_stand_still(activity_count(ACTIVITY_WORK));
}

/* One short round shows whether all is as usual. */
struct round {
    bool is_usual;  /* the hashes are equal, and no rank has a failure */
    bool some_work; /* and so have no status yet */
};

static struct round compare(bool has_failure, bool is_working) {
    uint64_t most[RANKS_WORDS] = {own.hash, ~own.hash, has_failure, is_working};
    if (!diverged) ranks_find_greatest(most, say_if_stuck, &(struct standstill){0});
    return (struct round){!diverged && most[0] == ~most[1] && !most[2], most[3]};
}

static pld_status find_trouble(pld_status status) {
    own.status = status;
    if (!diverged) ranks_gather(words, &own, sizeof own);
    for (int rank = 1; rank < ranks_count() && !diverged; rank++)
        if (words[rank].hash != words[0].hash) diverge(rank);
    if (diverged) return cause_tell(&divergence);

    for (int rank = 0; rank < ranks_count(); rank++) {
        if (!words[rank].status) continue;
        char text[ERROR_BYTES];
        failure_count++;
        snprintf(text, sizeof text, "%s", pld_error());
        ranks_send_to_all(text, sizeof text, rank);
        return error_set((pld_status)words[rank].status, "%s", text);
    }
    return PLD_OK;
}

pld_status ranks_agree(pld_status status) {
    return !in_cluster() || compare(status, false).is_usual ? status : find_trouble(status);
}

bool cluster_meet_if_done(const char *call, bool is_done) {
    cluster_note_call(call);
    const struct round round = compare(false, !is_done);
    if (!round.is_usual) find_trouble(PLD_OK);
    return round.is_usual && !round.some_work;
}

pld_status ranks_have_enough(bool has_enough, const char *what) {
    return ranks_agree(has_enough ? PLD_OK
                                  : error_set(PLD_E_MEMORY, "pld_init: no %s is left", what));
}

pld_status cluster_meet(const char *call) {
    cluster_note_call(call);
    return ranks_agree(PLD_OK);
}

pld_status ranks_broadcast(void *data, size_t bytes) {
    cluster_note(&bytes, sizeof bytes);
    const pld_status status = cluster_meet("a broadcast");
    if (!status) ranks_send_to_all(data, bytes, 0);
    return status;
}

/* Of the failure that the ranks have just agreed on. */
static uint64_t agreed_identity(void) {
    int rank = 0;
    while (rank + 1 < ranks_count() && !words[rank].status) rank++;
    return diverged ? 0 : words[rank].identity;
}

pld_status cluster_tell(struct cause *cause) {
    if (!in_cluster()) return cause_tell(cause);
    own.identity = cause ? cause->identity : 0;
    const pld_status status =
        ranks_agree(cause ? error_set(cause->status, "%s", cause->message) : PLD_OK);
    if (!status) return status;
    if (cause && !cause->is_copy && cause_is(cause, pld_error(), agreed_identity()))
        cause->told = true;
    else
        causes_tell_of(pld_error(), agreed_identity());
    return status;
}
