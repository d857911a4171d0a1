/* Freeing an array, with all that has been attached to it. */
#include "array/previous_tiles.h"

#include <stdlib.h>

static void destroy_storage(struct array *array, struct operation *freer) {
    if (!array) return;
    array_drop_tiles(array, freer);
    operation_mark(&array->mark, NULL);
    free(array->distribution);
    free(array);
}

void array_destroy(struct array *array, struct operation *freer) {
    previous_tiles_drop(array);
    if (array->sparsity) {
        destroy_storage(array->sparsity->columns, freer);
        destroy_storage(array->sparsity->starts, freer);
        free(array->sparsity->bands.rows);
        free(array->sparsity->row_starts);
        free(array->sparsity);
    }
    for (struct array *copy; (copy = array->copies); destroy_storage(copy, freer))
        array->copies = copy->next;
    destroy_storage(array, freer);
}
