#include "future/old_failures.h"

#include <stdlib.h>

/* Each failure is a word: its sequence number above its status. */
enum { MOST_OLD_FAILURES = 1 << 20, STATUS_BITS = 4 };

static struct ring {
    uint64_t *words; /* made when they are first needed */
    uint64_t count;
    uint64_t newest, newest_lost; /* sequences that went into the ring; that fell out of it */
} ring;

static struct cause too_old = {
    .status = PLD_E_CONFIG,
    .told = true,
    .message = "the future's outcome was forgotten, since over a million later operations failed"};

static uint64_t later_of(uint64_t a, uint64_t b) { return a > b ? a : b; }

void old_failures_add(uint64_t sequence, pld_status status) {
    if (!ring.words) ring.words = calloc(MOST_OLD_FAILURES, sizeof(uint64_t));
    uint64_t lost = sequence;
    if (ring.words) {
        uint64_t *word = &ring.words[ring.count++ % MOST_OLD_FAILURES];
        lost = *word >> STATUS_BITS;
        *word = sequence << STATUS_BITS | cause_forgotten(status)->status;
    }
    ring.newest = later_of(ring.newest, sequence);
    ring.newest_lost = later_of(ring.newest_lost, lost);
}

struct cause *old_failures_find(uint64_t sequence) {
    if (sequence > ring.newest) return NULL;
    for (uint64_t i = 0; i < ring.count && i < MOST_OLD_FAILURES; i++)
        if (ring.words[i] >> STATUS_BITS == sequence)
            return cause_forgotten((pld_status)(ring.words[i] % (1 << STATUS_BITS)));
    return sequence <= ring.newest_lost ? &too_old : NULL;
}

void old_failures_clear(void) {
    free(ring.words);
    ring = (struct ring){0};
}
