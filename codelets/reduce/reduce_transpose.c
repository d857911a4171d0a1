/* Sorts a band's columns into rows, on the CPUs. */
#include "codelets/reduce/reduce_cpu.h"

#include <omp.h>

/* Steps places[column] past each entry of the column, and copies the entry there if `values` is
 * given. Each thread has columns of its own, so that they keep their order. */
static void deal_entries(const struct band *x, int64_t size, int64_t *places, char *values) {
#pragma omp parallel if (x->csr.entries > REDUCE_GRAIN)
    {
        const int64_t range = divide_up(x->width, omp_get_num_threads());
        const int64_t first = range * omp_get_thread_num();
        for (int64_t i = 0; first < x->width && i < x->csr.entries; i++) {
            const int64_t column = csr_column(&x->csr, i);
            if (column < first || column >= first + range) continue;
            const int64_t place = places[column]++;
            const char *entry = (const char *)x->csr.values + i * size;
            if (values && size == 4) memcpy(values + place * 4, entry, 4);
            if (values && size == 8) memcpy(values + place * 8, entry, 8);
        }
    }
}

size_t band_transposed_scratch(const struct band *x, pld_type type) {
    return (size_t)(x->width + 1) * sizeof(int64_t) + (size_t)x->csr.entries * type_size(type);
}

/* A counting sort. The scratch holds width + 1 starts, and then the values. */
struct band band_transposed(const struct band *x, pld_type type, int64_t *scratch) {
    const int64_t size = (int64_t)type_size(type);
    int64_t *starts = scratch;
    char *values = (char *)(starts + x->width + 1);
    memset(starts, 0, (size_t)(x->width + 1) * sizeof *starts);
    deal_entries(x, size, starts + 1, NULL);
    for (int64_t column = 0, start = 0; column < x->width; column++) {
        const int64_t count = starts[column + 1];
        starts[column + 1] = start;
        start += count;
    }
    deal_entries(x, size, starts + 1, values);
    const struct csr columns = {values,   NULL,     starts, PLD_I64,
                                x->width, x->width, 0,      x->csr.entries};
    return (struct band){columns, x->csr.rows, .with_zeros = x->with_zeros};
}
