/* Some rows of a band of a CSR matrix, as the kernels of every kind of device see them. */
#ifndef CODELETS_COMMON_CSR_H
#define CODELETS_COMMON_CSR_H

#include "codelets/common/kernel.h"

/* A band is three contiguous vectors: the values; their columns (PLD_I32 or PLD_I64), distinct and
 * ascending in each row; and where each row starts (PLD_I64), counted from the start of the matrix.
 * So the values' first_row is the band's first entry, the last row ends with the values, and the
 * starts' first_row is the band's first row.
 *
 * Here entries are counted from the band's first, and rows from the first that is taken. */
struct csr {
    const void *values, *columns;
    const int64_t *starts;
    pld_type column_type;
    int64_t rows;                 /* that are taken */
    int64_t starts_count;         /* from `starts` to the band's end, which has none */
    int64_t first_entry, entries; /* of the whole band */
};

/* Takes the rows that the tile `taken` has. */
static inline struct csr csr_of(const pld_tile *values, const pld_tile *columns,
                                const pld_tile *starts, const pld_tile *taken) {
    const int64_t skipped = taken->first_row - starts->first_row;
    const int64_t *first = (const int64_t *)starts->data;
    const struct csr csr = {values->data,      columns->data, skipped ? first + skipped : first,
                            columns->type,     taken->rows,   starts->rows - skipped,
                            values->first_row, values->rows};
    return csr;
}

FOLDED int64_t csr_start(const struct csr *csr, int64_t row) {
    return row < csr->starts_count ? csr->starts[row] - csr->first_entry : csr->entries;
}

/* Columns have one of two types, and a test for a third would slow the loops over entries. */
FOLDED int64_t csr_column(const struct csr *csr, int64_t entry) {
    return integer_at(csr->column_type == PLD_I32 ? PLD_I32 : PLD_I64, csr->columns, entry);
}

/* Among some entries of one row, the first whose column is at least this; or `high`. */
ANY_DEVICE int64_t csr_first_from(const struct csr *csr, int64_t low, int64_t high,
                                  int64_t column) {
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (csr_column(csr, middle) < column)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Work is shared out by steps, one for each entry and one for each row's end, so that neither long
 * rows nor empty ones unbalance it. This many come before the row. */
FOLDED int64_t csr_steps_before(const struct csr *csr, int64_t row) {
    return csr_start(csr, row) + row;
}

/* The first row of one of `count` shares with about as many steps each. */
static inline int64_t csr_share(const struct csr *csr, int64_t count, int64_t share) {
    const int64_t first = csr_steps_before(csr, 0);
    const int64_t step = first + (csr_steps_before(csr, csr->rows) - first) * share / count;
    int64_t low = 0, high = csr->rows;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (csr_steps_before(csr, middle) < step)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#endif
