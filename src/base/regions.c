/* A treap in the order of addresses. Each node outlines its subtree, so that a search can pass over
 * the subtrees that lie elsewhere, or in other columns of the same matrix. */
#include "base/regions.h"

#include "base/hash.h"

#include <stdbool.h>

struct region region_of(const void *data, int64_t width, int64_t lines, int64_t pitch) {
    const int64_t bytes = width * lines;
    if (pitch == width || !bytes) width = pitch = bytes, lines = 1;
    return (struct region){
        .start = (uintptr_t)data, .width = width, .lines = lines, .pitch = pitch};
}

static uintptr_t end_of(const struct region *region) {
    return region->start + (uintptr_t)((region->lines - 1) * region->pitch + region->width);
}

static bool overlap(const struct region *a, const struct region *b) {
    const struct region *low = a->start <= b->start ? a : b, *high = low == a ? b : a;
    if (high->start >= end_of(low) || !high->width) return false;
    const int64_t within = (int64_t)(high->start - low->start) % low->pitch;
    if (high->lines > 1 && high->pitch != low->pitch) return true;
    return within < low->width || within + high->width > low->pitch;
}

/* ---- Outlines */

static struct outline outline_of(const struct region *region) {
    const int64_t pitch = region->pitch;
    const int64_t from = pitch ? (int64_t)(region->start % (uintptr_t)pitch) : 0;
    return (struct outline){region->start, end_of(region),
                            from + region->width <= pitch ? pitch : 0, from, from + region->width};
}

static void widen(struct outline *outline, const struct region *subtree) {
    if (!subtree) return;
    const struct outline *more = &subtree->outline;
    if (more->start < outline->start) outline->start = more->start;
    if (more->end > outline->end) outline->end = more->end;
    if (more->pitch != outline->pitch) outline->pitch = 0;
    if (more->from < outline->from) outline->from = more->from;
    if (more->to > outline->to) outline->to = more->to;
}

static struct region *outlined(struct region *node) {
    node->outline = outline_of(node);
    widen(&node->outline, node->below);
    widen(&node->outline, node->above);
    return node;
}

static bool are_apart(struct outline a, struct outline b) {
    return a.end <= b.start || b.end <= a.start ||
           (a.pitch && a.pitch == b.pitch && (a.to <= b.from || b.to <= a.from));
}

struct search {
    const struct region *wanted;
    struct outline outline;
    struct region *found;
    int64_t count, most;
};

// NOLINTBEGIN(misc-no-recursion): as deep as the tree
static void search_in(struct search *search, struct region *tree) {
    if (!tree || search->count == search->most || are_apart(tree->outline, search->outline)) return;
    if (overlap(tree, search->wanted)) {
        tree->next_found = search->found;
        search->found = tree;
        search->count++;
    }
    search_in(search, tree->below);
    search_in(search, tree->above);
}

int64_t regions_find_overlaps(struct region **found, struct region *set,
                              const struct region *wanted, int64_t most) {
    struct search search = {wanted, outline_of(wanted), .most = most};
    search_in(&search, set);
    *found = search.found;
    return search.count;
}

/* ---- The tree */

/* Empty regions may have the same start. */
static bool is_below(const struct region *a, const struct region *b) {
    return a->start != b->start ? a->start < b->start : (uintptr_t)a < (uintptr_t)b;
}

static uint64_t priority_of(const struct region *node) {
    const uintptr_t address = (uintptr_t)node;
    return hash(HASH_START, &address, sizeof address);
}

static struct region *joined(struct region *below, struct region *above) {
    if (!below || !above) return below ? below : above;
    if (priority_of(below) > priority_of(above)) {
        below->above = joined(below->above, above);
        return outlined(below);
    }
    above->below = joined(below, above->below);
    return outlined(above);
}

/* Into the nodes below `at` and those above it. `at` itself goes into neither. */
static void split(struct region **below, struct region **above, struct region *tree,
                  const struct region *at) {
    if (!tree || tree == at) {
        *below = tree ? tree->below : NULL;
        *above = tree ? tree->above : NULL;
    } else if (is_below(tree, at)) {
        split(&tree->above, above, tree->above, at);
        *below = outlined(tree);
    } else {
        split(below, &tree->below, tree->below, at);
        *above = outlined(tree);
    }
}
// NOLINTEND(misc-no-recursion)

void regions_add(struct region **set, struct region *region) {
    struct region *below, *above;
    split(&below, &above, *set, region);
    region->below = region->above = NULL;
    *set = joined(joined(below, outlined(region)), above);
}

void regions_remove(struct region **set, const struct region *region) {
    struct region *below, *above;
    split(&below, &above, *set, region);
    *set = joined(below, above);
}
