/* A sparse matrix is three vectors, cut alike into bands of whole rows: its values, which are the
 * array itself, their columns, and where each row starts. */
#ifndef ARRAY_SPARSITY_H
#define ARRAY_SPARSITY_H

#include "array/array.h"

/* Where each band starts, in rows and in entries, and then where the last one ends. */
struct bands {
    int64_t count;                /* at least 1; 0 if the operation has been refused */
    struct share *rows, *entries; /* in one allocation */
};

/* Rows of a vector, all in one of its tiles, that a band has as columns. */
struct need {
    int rank; /* at the other end */
    int64_t first, end, count;
    struct array *rows; /* lists them, unless they are all from first to end; on the tile's rank */
    int64_t at;         /* among its band's border */
};

/* One of this rank's bands. The rows of its inside have columns only in one tile of this rank. The
 * other rows work on its border: a short vector of just the columns that they have. */
struct planned_band {
    int64_t index;
    struct array *columns;          /* counted from that tile's first, or in the border; or NULL */
    int64_t inside_from, inside_to; /* rows of the matrix */
    int64_t tile_from, tile_to;     /* rows of the vector */
    int64_t border_length, need_from, need_to;
};

/* What this rank's part of a matrix needs of a vector that is cut in a certain way, and the favours
 * that other ranks need of it. Both ends list those in the same order. */
struct sparse_plan {
    struct sparse_plan *next;
    uint64_t key;
    int64_t band_count, need_count, favour_count;
    struct planned_band *bands;
    struct need *needs, *favours;
};

struct sparsity {
    struct sparse_plan *plans;
    struct array *columns, *starts;
    struct bands bands;
    int64_t longest_row; /* in entries */
    int64_t *row_starts; /* all of them, to cut it anew; NULL if it was made of the ranks' parts */
};

/* The vectors of an array: itself, and then the other two of a sparse one. */
enum { MOST_PARTS = 3 };
static inline int array_part_count(const struct array *array) {
    return array->sparsity ? MOST_PARTS : 1;
}
struct array *array_part(struct array *array, int index);

/* Cuts the three vectors at the bands, and gives the other two the array's distribution. */
void sparsity_cut(struct operation *operation, struct array *sparse);

/* Frees a list of plans, and leaves it empty. */
void sparse_plans_drop(struct sparse_plan **plans);

/* The index of the band that holds a row. */
static inline int64_t band_at(const struct sparsity *sparsity, int64_t row) {
    return array_band_at(sparsity->starts, row);
}

#endif
