#include "task/window/repeats.h"

#include "device/gpu.h"

#include <stdlib.h>
#include <string.h>

enum { KEPT = 32, SEEN = 256, MOST_PATIENCE = 64 };

struct description {
    uint64_t *words, hash;
    size_t count;
};

struct repeats {
    struct description present;
    size_t room;
    bool is_cut_short; /* for lack of memory */
    uint64_t clock;

    /* Making a graph costs several launches of the sequence. Each that was not used that often
     * makes the next ones wait for one more sighting. */
    int patience;
    struct sighting {
        uint64_t hash;
        int count;
    } seen[SEEN];
    struct kept {
        struct description description;
        void *graph;
        uint64_t last_use, use_count;
    } kept[KEPT];
};

struct repeats *repeats_new(void) {
    return calloc(1, sizeof(struct repeats));
}

static void forget(struct kept *kept) {
    if (kept->graph) gpu_graph_free(kept->graph);
    free(kept->description.words);
    *kept = (struct kept){0};
}

void repeats_free(struct repeats *repeats) {
    if (!repeats) return;
    for (int i = 0; i < KEPT; i++) forget(&repeats->kept[i]);
    free(repeats->present.words);
    free(repeats);
}

void repeats_begin(struct repeats *repeats) {
    repeats->present.count = 0;
    repeats->is_cut_short = false;
}

void repeats_add(struct repeats *repeats, const void *data, size_t bytes) {
    struct description *present = &repeats->present;
    const size_t count = present->count + (bytes + 7) / 8;
    if (count > repeats->room) {
        uint64_t *words = realloc(present->words, 2 * count * sizeof *words);
        repeats->is_cut_short |= !words;
        if (!words) return;
        present->words = words, repeats->room = 2 * count;
    }
    if (!bytes) return;
    present->words[count - 1] = 0;
    memcpy(present->words + present->count, data, bytes);
    present->count = count;
}

/* A sum, so that the words need not wait for each other. */
static uint64_t hash_of(const struct description *description) {
    uint64_t sum = 0;
    for (size_t i = 0; i < description->count; i++) {
        const uint64_t mixed = (description->words[i] + i) * (0x9e3779b97f4a7c15U + 2 * i);
        sum += mixed ^ mixed >> 29;
    }
    return sum;
}

void *repeats_find(struct repeats *repeats, bool *is_due) {
    struct description *present = &repeats->present;
    *is_due = false;
    if (repeats->is_cut_short) return NULL;
    present->hash = hash_of(present);
    for (struct kept *kept = repeats->kept; kept < repeats->kept + KEPT; kept++) {
        const struct description *known = &kept->description;
        if (known->hash != present->hash || known->count != present->count ||
            memcmp(known->words, present->words, present->count * sizeof *present->words) != 0)
            continue;
        kept->last_use = ++repeats->clock, kept->use_count++;
        return kept->graph;
    }
    struct sighting *seen = &repeats->seen[present->hash % SEEN];
    *seen = (struct sighting){present->hash, seen->hash == present->hash ? seen->count + 1 : 0};
    *is_due = seen->count > repeats->patience;
    return NULL;
}

void repeats_keep(struct repeats *repeats, void *graph) {
    enum { PAYING_USES = 4 };
    struct kept *oldest = repeats->kept;
    for (struct kept *kept = repeats->kept; kept < repeats->kept + KEPT; kept++)
        if (kept->last_use < oldest->last_use) oldest = kept;
    if (oldest->graph && oldest->use_count < PAYING_USES)
        repeats->patience += repeats->patience < MOST_PATIENCE;
    else
        repeats->patience /= 2;
    forget(oldest);
    *oldest = (struct kept){repeats->present, graph, ++repeats->clock, 0};
    repeats->seen[repeats->present.hash % SEEN].count = 0;
    repeats->present = (struct description){0};
    repeats->room = 0;
}
