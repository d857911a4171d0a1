#include "array/sparsity.h"

struct array *array_part(struct array *array, int index) {
    return index == 0 ? array : index == 1 ? array->sparsity->columns : array->sparsity->starts;
}

void sparsity_cut(struct operation *operation, struct array *sparse) {
    const struct bands *bands = &sparse->sparsity->bands;
    for (int i = 0; i < MOST_PARTS && !operation->refused; i++) {
        struct array *part = array_part(sparse, i);
        const struct share *cuts = part == sparse->sparsity->starts ? bands->rows : bands->entries;
        part->lines = cuts[bands->count].first;
        if (i) part->distribution = distribution_clone(operation, sparse->distribution);
        for (int64_t band = 0; band < bands->count; band++)
            array_add_tile(operation, part, cuts[band].device, cuts[band + 1].first);
    }
}
