#include "array/csr.h"

#include "codelets/common/kernel.h"
#include "device/pages.h"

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

/* Sets element `at` to the sum of the values of `count` places, and returns whether the type holds
 * it. Floats are rounded only once, and integers may leave the type's range on the way. */
static bool add_values(pld_type type, void *to, int64_t at, const void *from,
                       const struct place *places, int64_t count) {
    if (type_is_real(type)) {
        double sum = real_at(type, from, places->entry);
        for (int64_t i = 1; i < count; i++) sum += real_at(type, from, places[i].entry);
        if (type == PLD_F32)
            ((float *)to)[at] = (float)sum;
        else
            ((double *)to)[at] = sum;
        return true;
    }
    __extension__ __int128 sum = 0;
    for (int64_t i = 0; i < count; i++) sum += integer_at(type, from, places[i].entry);
    if (type == PLD_I32)
        ((int32_t *)to)[at] = (int32_t)sum;
    else
        ((int64_t *)to)[at] = (int64_t)sum;
    return integer_at(type, to, at) == sum;
}

/* Entries that follow one another in the input. */
static void append(struct csr *csr, const struct entries *entries, int64_t first, int64_t count) {
    const size_t size = type_size(entries->type);
    const int64_t at = csr->count, *columns = entries->column_indices + first;
    memcpy((char *)csr->values + (size_t)at * size,
           (const char *)entries->values + (size_t)first * size, (size_t)count * size);
    if (csr->column_type == PLD_I32)
        for (int64_t i = 0; i < count; i++) ((int32_t *)csr->columns)[at + i] = (int32_t)columns[i];
    else
        memcpy((int64_t *)csr->columns + at, columns, (size_t)count * sizeof *columns);
    csr->count += count;
}

static void append_row(struct csr *csr, const struct entries *entries, int64_t row,
                       struct place *places, int64_t count) {
    order_row(places, count);
    for (int64_t first = 0, end; first < count; first = end) {
        end = first + 1;
        while (end < count && places[end].column == places[first].column) end++;
        append(csr, entries, places[first].entry, 1);
        const bool fits =
            end == first + 1 || add_values(entries->type, csr->values, csr->count - 1,
                                           entries->values, places + first, end - first);
        if (!fits && csr->bad_row < 0) csr->bad_row = row, csr->bad_column = places[first].column;
    }
}

static void build_from_triplets(struct csr *csr, const struct entries *entries,
                                struct place *places) {
    group_by_row(places, csr->row_starts, entries);
    for (int64_t row = 0, begin = 0, end; row < entries->rows; row++, begin = end) {
        end = csr->row_starts[row];
        csr->row_starts[row] = csr->count;
        append_row(csr, entries, row, places + begin, end - begin);
    }
}

static void build_from_rows(struct csr *csr, const struct entries *entries, struct place *places) {
    const int64_t *columns = entries->column_indices;
    for (int64_t row = 0; row < entries->rows; row++) {
        const int64_t first = entries->row_starts[row], end = entries->row_starts[row + 1];
        csr->row_starts[row] = csr->count;
        int64_t ordered = first + 1;
        while (ordered < end && columns[ordered - 1] < columns[ordered]) ordered++;
        if (ordered == end) {
            append(csr, entries, first, end - first);
            continue;
        }
        for (int64_t i = first; i < end; i++) places[i - first] = (struct place){columns[i], i};
        append_row(csr, entries, row, places, end - first);
    }
}

static int64_t longest_row(const int64_t *row_starts, int64_t rows) {
    int64_t longest = 0;
    for (int64_t row = 0; row < rows; row++)
        longest = most_of(longest, row_starts[row + 1] - row_starts[row]);
    return longest;
}

pld_status csr_build(struct csr *csr, const struct entries *entries) {
    const size_t room = (size_t)entries->count + 1;
    *csr = (struct csr){.column_type = entries->columns <= INT32_MAX ? PLD_I32 : PLD_I64,
                        .bad_row = -1};
    const size_t starts = (size_t)entries->rows + 1;
    const size_t place_count =
        entries->row_starts ? (size_t)longest_row(entries->row_starts, entries->rows) + 1 : room;
    if (!pages_are_within_limit(starts * sizeof *csr->row_starts +
                                place_count * sizeof(struct place) +
                                room * (type_size(csr->column_type) + type_size(entries->type))))
        return PLD_E_MEMORY;
    csr->row_starts = calloc(starts, sizeof *csr->row_starts);
    csr->columns = calloc(room, type_size(csr->column_type));
    csr->values = calloc(room, type_size(entries->type));
    struct place *places = calloc(place_count, sizeof *places);
    const bool has_memory = csr->row_starts && csr->columns && csr->values && places;
    if (has_memory) {
        (entries->row_starts ? build_from_rows : build_from_triplets)(csr, entries, places);
        csr->row_starts[entries->rows] = csr->count;
        csr->longest_row = longest_row(csr->row_starts, entries->rows);
    }
    free(places);
    return !has_memory ? PLD_E_MEMORY : csr->bad_row >= 0 ? PLD_E_VALUE : PLD_OK;
}

void csr_free(struct csr *csr) {
    free(csr->row_starts);
    free(csr->columns);
    free(csr->values);
}
