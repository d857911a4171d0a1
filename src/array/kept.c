#include "array/kept.h"

#include "array/sparsity.h"

#include <stdlib.h>
#include <sys/queue.h>

enum { MOST_FOR_A_PAIR = 1024, SHARE_OF_MEMORY = 16 /* for all pairs of one receiver */ };

/* The elements, in the order of the parcel. */
struct key {
    int64_t offset, size, extent[MOST_AXES], stride[MOST_AXES];
};

struct kept {
    struct key key;
    struct area area;
    struct pair *pair;
    struct array *parcel; /* NULL on the sender */
    int64_t bytes, failures;
    struct kept *next, **back; /* among the tile's */
    TAILQ_ENTRY(kept) in_pair;
};

/* Two for each other rank: what it is sent, and what it sends. */
static struct pair {
    TAILQ_HEAD(, kept) list; /* the longest unused first */
    int64_t count, bytes;
} * pairs;

static int64_t use_count;

int64_t kept_use_count(void) { return use_count; }

static struct pair *pair_of(int from, int to) {
    return &pairs[from == ranks_own() ? 2 * to : 2 * from + 1];
}

static int64_t room_at(int to) {
    return device_host_of(to)->capacity / SHARE_OF_MEMORY / (ranks_count() - 1);
}

static struct view contents_of(struct crossing crossing) {
    return view_distinct(view_part(*crossing.view, crossing.piece));
}

static struct key key_of(struct crossing crossing) {
    const struct view view = contents_of(crossing);
    struct key key = {.offset = view.offset, .size = (int64_t)type_size(view.type)};
    for (int i = 0; i < view_axes(&view); i++) {
        const int axis = line_axis(&view) ? line_axis(&view) - i : i;
        key.extent[i] = view.extent[axis];
        key.stride[i] = view.extent[axis] > 1 ? view.stride[axis] : 0;
    }
    return key;
}

static void forget(struct kept *kept) {
    struct pair *pair = kept->pair;
    *kept->back = kept->next;
    if (kept->next) kept->next->back = kept->back;
    TAILQ_REMOVE(&pair->list, kept, in_pair);
    pair->count--, pair->bytes -= kept->bytes;
    array_destroy_bare(kept->parcel, NULL);
    free(kept);
}

/* One from before a failure may have failed to arrive, so it crosses again. */
bool kept_find(struct array **parcel, struct crossing crossing) {
    struct kept *kept = piece_tile(crossing.view, crossing.piece)->kept;
    if (!kept) return false;
    struct pair *pair = pair_of(crossing.from, crossing.to);
    const struct key key = key_of(crossing);
    while (kept && (kept->pair != pair || kept->failures != cluster_failure_count() ||
                    memcmp(&kept->key, &key, sizeof key) != 0))
        kept = kept->next;
    if (!kept) return false;
    TAILQ_REMOVE(&pair->list, kept, in_pair);
    TAILQ_INSERT_TAIL(&pair->list, kept, in_pair);
    *parcel = kept->parcel;
    use_count++;
    return true;
}

bool kept_has_room(struct crossing crossing) {
    const struct view contents = contents_of(crossing);
    return view_bytes(&contents) <= room_at(crossing.to);
}

static bool make_pairs(void) {
    if (pairs) return true;
    pairs = calloc(2 * (size_t)ranks_count(), sizeof *pairs);
    for (int i = 0; pairs && i < 2 * ranks_count(); i++) TAILQ_INIT(&pairs[i].list);
    return pairs != NULL;
}

void kept_add(struct operation *operation, struct crossing crossing, struct array *parcel) {
    struct kept *kept = operation_needs(operation, make_pairs() ? malloc(sizeof *kept) : NULL);
    if (!kept) {
        array_destroy_bare(parcel, NULL);
        return;
    }
    struct tile *tile = piece_tile(crossing.view, crossing.piece);
    const struct view contents = contents_of(crossing);
    *kept = (struct kept){.key = key_of(crossing),
                          .area = piece_footing(crossing.view, crossing.piece).area,
                          .pair = pair_of(crossing.from, crossing.to),
                          .parcel = parcel,
                          .bytes = view_bytes(&contents),
                          .failures = cluster_failure_count(),
                          .next = tile->kept,
                          .back = &tile->kept};
    if (kept->next) kept->next->back = &kept->next;
    tile->kept = kept;
    use_count++;
    crossing.view->array->grid.is_shared = true;
    TAILQ_INSERT_TAIL(&kept->pair->list, kept, in_pair);
    kept->pair->count++, kept->pair->bytes += kept->bytes;
}

void kept_trim(int from, int to) {
    const struct pair *pair = pairs ? pair_of(from, to) : NULL;
    while (pair && (pair->count > MOST_FOR_A_PAIR || pair->bytes > room_at(to)))
        forget(TAILQ_FIRST(&pair->list)); // NOLINT(clang-analyzer-unix.Malloc): it was unlinked
}

void kept_add_everywhere(struct array *array, struct tile *tile) {
    tile->copied_at = cluster_failure_count() + 1;
    array->grid.is_shared = true;
}

bool kept_concerns(struct array *array) {
    struct grid *grid = &array->grid;
    for (int64_t i = 0; i < grid->count && grid->is_shared; i++)
        if (grid->tiles[i]->is_everywhere || grid->tiles[i]->copied_at || grid->tiles[i]->kept)
            return true;
    return grid->is_shared = false;
}

void kept_drop(struct tile *tile, struct area area) {
    tile->copied_at = 0;
    for (struct kept *kept = tile->kept, *next; kept; kept = next) {
        next = kept->next;
        if (areas_overlap(kept->area, area)) forget(kept);
    }
}

void kept_drop_all(struct array *array) {
    for (int i = 0; i < array_part_count(array); i++) {
        const struct array *part = array_part(array, i);
        for (int64_t t = 0; part && part->grid.is_shared && t < part->grid.count; t++)
            kept_drop(part->grid.tiles[t], part->grid.tiles[t]->area);
    }
}

void kept_stop(void) {
    free(pairs);
    pairs = NULL;
}
