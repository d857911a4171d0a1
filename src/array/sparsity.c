#include "array/sparsity.h"

#include <stdlib.h>

struct array *array_part(struct array *array, int index) {
    return index == 0 ? array : index == 1 ? array->sparsity->columns : array->sparsity->starts;
}

void sparse_plans_drop(struct sparse_plan **plans) {
    for (struct sparse_plan *plan; (plan = *plans); free(plan)) {
        *plans = plan->next;
        for (int64_t i = 0; i < plan->band_count; i++)
            array_destroy_bare(plan->bands[i].columns, NULL);
        for (int64_t i = 0; i < plan->need_count; i++)
            array_destroy_bare(plan->needs[i].rows, NULL);
        for (int64_t i = 0; i < plan->favour_count; i++)
            array_destroy_bare(plan->favours[i].rows, NULL);
        free(plan->bands), free(plan->needs), free(plan->favours);
    }
}

void sparsity_cut(struct operation *operation, struct array *sparse) {
    const struct bands *bands = &sparse->sparsity->bands;
    sparse_plans_drop(&sparse->sparsity->plans);
    for (int i = 0; i < MOST_PARTS && !operation->refused; i++) {
        struct array *part = array_part(sparse, i);
        const struct share *cuts = part == sparse->sparsity->starts ? bands->rows : bands->entries;
        part->lines = cuts[bands->count].first;
        if (i) part->distribution = distribution_clone(operation, sparse->distribution);
        for (int64_t band = 0; band < bands->count; band++)
            array_add_tile(operation, part, cuts[band].device, cuts[band + 1].first);
    }
}
