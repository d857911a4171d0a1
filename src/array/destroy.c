/* Freeing an array, with all that has been attached to it. */
#include "array/kept.h"
#include "array/previous_tiles.h"

#include <stdlib.h>

void array_destroy(struct array *array, struct operation *freer) {
    kept_drop_all(array);
    previous_tiles_drop(array);
    if (array->sparsity) {
        array_destroy_bare(array->sparsity->columns, freer);
        array_destroy_bare(array->sparsity->starts, freer);
        sparse_plans_drop(&array->sparsity->plans);
        free(array->sparsity->bands.rows);
        free(array->sparsity->row_starts);
        free(array->sparsity);
    }
    for (struct array *copy; (copy = array->copies); array_destroy_bare(copy, freer))
        array->copies = copy->next;
    array_destroy_bare(array, freer);
}
