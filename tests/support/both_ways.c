/* Compares what a test reads with the window on and off. */
#include "base/hash.h"
#include "tests/support/support.h"

#include <stdlib.h>

static enum { IDLE, FIRST, SECOND } turn;
static uint64_t *hashes;
static size_t count, next;

void note_bits(const void *data, size_t bytes) {
    if (turn == IDLE) return;
    const uint64_t seen = hash(HASH_START, data, bytes);
    if (turn == SECOND) {
        if (next == count || hashes[next++] != seen) FAIL("the window changes these bits");
        return;
    }
    if (!(count & (count - 1))) {
        uint64_t *more = realloc(hashes, (2 * count + 1) * sizeof *hashes);
        EXPECT(more);
        hashes = more;
    }
    hashes[count++] = seen;
}

bool run_both_ways(const struct setting *setting, void (*body)(void)) {
    static struct setting without;
    without = *setting;
    without.no_window = true;
    count = next = 0;
    if (!start_placed(setting)) return false;
    turn = FIRST;
    body();
    stop_runtime();
    start_placed(&without);
    turn = SECOND;
    body();
    turn = IDLE;
    EXPECT(next == count && (count || !all_rows_run()));
    free(hashes);
    hashes = NULL;
    return true;
}
