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

struct sparsity {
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

/* The index of the band that holds a row. */
static inline int64_t band_at(const struct sparsity *sparsity, int64_t row) {
    return array_band_at(sparsity->starts, row);
}

#endif
