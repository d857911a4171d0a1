/* Distributions: where an array lives. They change no result, beyond the rounding of some sums. */
#ifndef PLEIAD_DISTRIBUTION_H
#define PLEIAD_DISTRIBUTION_H

#include <pleiad/array.h>
#include <pleiad/reduce.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    PLD_AUTOMATIC,   /* the library chooses, and data moves once that pays */
    PLD_SINGLE,      /* on one device */
    PLD_BLOCK,       /* a contiguous part on each of several devices, in rank order */
    PLD_COPY,        /* whole on each of several devices */
    PLD_OVERLAP,     /* blocks whose neighbours' nearest elements are at hand */
    PLD_BLOCK_CYCLIC /* tiles of a dense array, dealt out over a grid of devices */
} pld_spread;

/* Blocks are cut like another array, or by weights, or else over the devices of this thread's
 * placement by their speed. An array is cut along its slowest axis; a
 * sparse one between rows, and weights then count its entries. PLD_COPY uses the devices whose
 * weight is not 0, or else those of the placement.
 *
 * PLD_BLOCK_CYCLIC fills a grid, row by row, with the same devices. Tile (i, j) lives at place
 * (i mod grid[0], j mod grid[1]). A vector has one column. A tensor has a row for each index of its
 * slowest axis, or if column-major a column. Such an array has no contiguous parts, so
 * pld_owned_range, pld_local and the calls that take its view refuse it. */
typedef struct {
    pld_spread kind;
    int device;                 /* SINGLE */
    const double *weights;      /* pld_device_count() of them; 0 leaves a device out */
    const pld_array *like;      /* one with as many elements, or rows, to cut */
    const pld_reducer *combine; /* COPY: merges what each device has added into its own copy */
    int64_t radius;             /* OVERLAP: a piece can read this far into its neighbours */
    int64_t tile[2];            /* BLOCK_CYCLIC: a tile's rows and columns; 0: chosen */
    int64_t grid[2];            /* BLOCK_CYCLIC: the grid's rows and columns; 0: near square */
    int64_t reserved[4];        /* must be zero */
} pld_distribution;

/* Moves the bytes that change owner, and keeps the values. From then on, an operation under
 * pld_anywhere runs where its output lives. A refusal leaves the array as it was, and unmarked. */
pld_future pld_distribute(pld_array array, const pld_distribution *distribution);

/* As of the last call; never waits. pld_like copies an array's distribution. */
pld_spread pld_spread_of(pld_array array);

/* The indices, along the slowest axis of an array or view, that a device
 * owns, without halos. from == to if it owns none. This counts as the array's first use. */
pld_status pld_owned_range(int64_t *from, int64_t *to, pld_array array, int device);

/* For a program that holds its data in slices, one on each rank. All ranks call these together,
 * each with its own part, which may be empty; what one rank gets wrong fails the call on all.
 *
 * The first two copy the parts, joined in rank order, and each stays on its rank, as PLD_BLOCK.
 * `length` and `rows` are this rank's, and its `row_starts` begin with 0. */
pld_array pld_vector_from_local(pld_type type, int64_t length, const void *values);
pld_array pld_sparse_from_local(pld_type type, int64_t rows, int64_t columns,
                                const int64_t *row_starts, const int64_t *column_indices,
                                const void *values);

/* The part of a dense array or view that this rank owns. It differs from rank to rank, so it is
 * only for the next two calls, and for asking its shape. */
pld_array pld_local(pld_array array);

/* pld_write and pld_read of any view that this rank owns. Nothing crosses ranks. */
pld_status pld_write_local(pld_array to, const void *from, size_t bytes);
pld_status pld_read_local(void *to, size_t bytes, pld_array from);

#ifdef __cplusplus
}
#endif

#endif
