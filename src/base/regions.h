/* A set of regions of memory, in which one that overlaps another is found in logarithmic time. */
#ifndef BASE_REGIONS_H
#define BASE_REGIONS_H

#include <stdint.h>

/* `lines` runs of `width` bytes, `pitch` apart. */
struct region {
    uintptr_t start;
    int64_t width, lines, pitch;

    struct region *next_found; /* see regions_find_overlaps */

    /* The module's own. */
    struct region *below, *above;
    struct outline {
        uintptr_t start, end;
        int64_t pitch; /* if not 0, every address has a remainder by it in [from, to) */
        int64_t from, to;
    } outline; /* of this one and all under it */
};

struct region region_of(const void *data, int64_t width, int64_t lines, int64_t pitch);

/* A set is a pointer, which is NULL when it is empty. Its regions must stay where they are. */
void regions_add(struct region **set, struct region *region);
void regions_remove(struct region **set, const struct region *region);

/* Lists up to `most` that may share a byte with `wanted`, and returns their count. Blocks that lie
 * side by side in one matrix interleave, but share none. */
int64_t regions_find_overlaps(struct region **found, struct region *set,
                              const struct region *wanted, int64_t most);

static inline struct region *regions_find_overlap(struct region *set, const struct region *wanted) {
    struct region *found;
    regions_find_overlaps(&found, set, wanted, 1);
    return found;
}

#endif
