/* An array's storage, cut into tiles, and the table that lets a stale pld_array be caught. All but
 * the table's look-up, and dropping tiles that no array has any more, needs runtime_lock. */
#ifndef ARRAY_ARRAY_H
#define ARRAY_ARRAY_H

#include "array/distribution.h"
#include "task/hold.h"

#include <pleiad/array.h>

struct array {
    pld_type type;

    /* Element i of line l is at offset l * leading + i. A vector has a line for each element. */
    int64_t lines, width, leading;

    struct grid {
        /* Settled at first use. Band b has the lines from bounds[b] to bounds[b + 1]. Strip s has
         * the elements of each line from s * strip_width - strip_shift on. */
        int64_t count, strips, strip_width, strip_shift;
        struct tile **tiles; /* band by band */
        int64_t *bounds;
        bool is_dealt;       /* a device's tiles do not lie together */
        bool has_many_tiles; /* enough to give every core its own */
        bool is_shared;      /* some tile may have values on other ranks than its own; see kept.h */

        /* In a cluster: of all bounds and keepers; and of the bounds between ranks alone. */
        uint64_t hash, rank_hash;
    } grid;
    uint64_t cut_count;                /* how often its tiles were made, or set free to move */
    bool in_one_tile, in_small_tiles;  /* whatever its size; see array_tile_limit */
    struct distribution *distribution; /* NULL until it is distributed or used */
    _Atomic pld_spread kind;           /* the distribution's, for those without runtime_lock */
    struct array *copies;              /* private ones, still to be merged; see combine.h */
    void (*merge_copies)(struct array *array);

    struct previous_tiles *previous; /* tiles from before redistributions; see previous_tiles.h */
    uint64_t write_count;            /* of the calls that have had it as an output */

    struct operation *mark; /* a refusal; failures at run time mark tiles */
    bool damaged;           /* the refusal came after a part had been overwritten */
    bool is_in_place;    /* the caller has read or written the ranks' parts, or tasks placed it */
    uint64_t last_task;  /* the write_count after a codelet last wrote all of it */
    double staying_cost; /* seconds lost by not moving it */

    /* The loans that a later read, or a later write, would wait for; see holdups.h. */
    struct holdup reads_wait_for, writes_wait_for;
    enum { UNUSED, IS_READ, IS_WRITTEN } use; /* by the call in progress */
    struct array *next_used;

    struct wrapping *wrapping; /* or NULL */
    struct sparsity *sparsity; /* or NULL; the array itself holds the values */

    /* A temporary array belongs to one call, and is not in the table. */
    bool temporary;
    bool is_read_often;         /* so other ranks keep its parcels, though it is temporary */
    struct array *next, **back; /* in its list */
    uint32_t slot;
    uint64_t generation;
};

/* Without memory, this refuses the operation and returns NULL. */
struct array *array_new(struct operation *operation, pld_type type, int64_t lines, int64_t width);

/* These cut it into tiles: all of it, by its distribution; or the next strip of a band of lines
 * that ends at `end`, if it has any. They do nothing once the operation is refused, and leave no
 * tiles if they refuse it. */
void array_settle(struct operation *operation, struct array *array);
void array_add_tile(struct operation *operation, struct array *array, const struct device *keeper,
                    int64_t end);
void array_drop_tiles(struct array *array, struct operation *freer);

/* The most bytes that a tile of an array of this size should have. */
int64_t array_tile_limit(int64_t bytes);

/* The index of the band that holds a line, and of the tile that holds an offset. */
int64_t array_band_at(const struct array *array, int64_t line);
int64_t array_tile_at(const struct array *array, int64_t offset);

/* The lines of a tile, and the bytes of each. */
struct area array_area_of(const struct array *array, int64_t tile);

/* Before any use but another accumulation. */
static inline void array_merge_copies(struct array *array) {
    if (array->copies) array->merge_copies(array);
}

/* Frees it after the work on it. `freer` may be NULL; see tile_free. */
void array_destroy(struct array *array, struct operation *freer);
void array_destroy_bare(struct array *array, struct operation *freer); /* with nothing attached */

bool table_add(struct operation *operation, struct array *array);
void table_remove(const struct array *array);
struct array *table_find(uint32_t slot, uint64_t generation); /* NULL if it has been freed */
pld_spread table_distribution_of(uint32_t slot, uint64_t generation);
void table_each(void (*visit)(struct array *));
void table_clear(void); /* when it is empty */

#endif
