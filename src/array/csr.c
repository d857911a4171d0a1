#include "array/csr.h"

#include "codelets/kernel.h"

#include <stdlib.h>
#include <string.h>

struct place {
    int64_t column, entry;
};

static int compare_places(const void *left, const void *right) {
    const struct place *a = left, *b = right;
    if (a->column != b->column) return a->column < b->column ? -1 : 1;
    return a->entry < b->entry ? -1 : 1;
}

/* A counting sort, which leaves ends[r] at the end of row r. */
static void group_by_row(struct place *places, int64_t *ends, const struct entries *entries) {
    if (entries->row_starts) {
        memcpy(ends, entries->row_starts + 1, (size_t)entries->rows * sizeof *ends);
        for (int64_t i = 0; i < entries->count; i++)
            places[i] = (struct place){entries->column_indices[i], i};
        return;
    }
    for (int64_t i = 0; i < entries->count; i++) ends[entries->row_indices[i] + 1]++;
    for (int64_t row = 0; row < entries->rows; row++) ends[row + 1] += ends[row];
    for (int64_t i = 0; i < entries->count; i++)
        places[ends[entries->row_indices[i]]++] = (struct place){entries->column_indices[i], i};
}

static void order_row(struct place *places, int64_t count) {
    for (int64_t i = 1; i < count; i++)
        if (places[i - 1].column > places[i].column) {
            qsort(places, (size_t)count, sizeof *places, compare_places);
            return;
        }
}

static void add_value(pld_type type, void *to, int64_t at, const void *from, int64_t entry) {
    switch (type) {
    case PLD_I32: ((uint32_t *)to)[at] += ((const uint32_t *)from)[entry]; break;
    case PLD_I64: ((uint64_t *)to)[at] += ((const uint64_t *)from)[entry]; break;
    case PLD_F32: ((float *)to)[at] += ((const float *)from)[entry]; break;
    default: ((double *)to)[at] += ((const double *)from)[entry];
    }
}

static void append(struct csr *csr, const struct entries *entries, struct place place) {
    const size_t size = type_size(entries->type);
    memcpy((char *)csr->values + (size_t)csr->count * size,
           (const char *)entries->values + (size_t)place.entry * size, size);
    if (csr->column_type == PLD_I32)
        ((int32_t *)csr->columns)[csr->count++] = (int32_t)place.column;
    else
        ((int64_t *)csr->columns)[csr->count++] = place.column;
}

bool csr_build(struct csr *csr, const struct entries *entries) {
    const size_t room = (size_t)entries->count + 1;
    *csr = (struct csr){.column_type = entries->columns <= INT32_MAX ? PLD_I32 : PLD_I64};
    csr->row_starts = calloc((size_t)entries->rows + 1, sizeof *csr->row_starts);
    csr->columns = calloc(room, type_size(csr->column_type));
    csr->values = calloc(room, type_size(entries->type));
    struct place *places = calloc(room, sizeof *places);
    const bool has_memory = csr->row_starts && csr->columns && csr->values && places;
    if (has_memory) {
        group_by_row(places, csr->row_starts, entries);
        for (int64_t row = 0, begin = 0, end; row < entries->rows; row++, begin = end) {
            end = csr->row_starts[row];
            csr->row_starts[row] = csr->count;
            order_row(places + begin, end - begin);
            for (int64_t i = begin; i < end; i++)
                if (i > begin && places[i].column == places[i - 1].column)
                    add_value(entries->type, csr->values, csr->count - 1, entries->values,
                              places[i].entry);
                else
                    append(csr, entries, places[i]);
        }
        csr->row_starts[entries->rows] = csr->count;
    }
    free(places);
    return has_memory;
}

void csr_free(struct csr *csr) {
    free(csr->row_starts);
    free(csr->columns);
    free(csr->values);
}
