/* Putting a sparse matrix's entries in order, on the host. */
#ifndef ARRAY_CSR_H
#define ARRAY_CSR_H

#include <pleiad/array.h>

/* As the caller gives them, checked already: with `row_starts` or with `row_indices`. */
struct entries {
    pld_type type;
    int64_t rows, columns, count;
    const int64_t *row_starts, *row_indices, *column_indices;
    const void *values;
};

/* Columns are distinct and ascending in each row. */
struct csr {
    int64_t count, longest_row, *row_starts; /* in entries */
    pld_type column_type;                    /* PLD_I32 where they fit */
    void *columns, *values;
    int64_t bad_row, bad_column; /* after PLD_E_VALUE */
};

/* Repeated entries are added in the order given. Returns PLD_E_VALUE if the type cannot hold a sum
 * of integers, and PLD_E_MEMORY without memory. Free it either way. */
pld_status csr_build(struct csr *csr, const struct entries *entries);
void csr_free(struct csr *csr);

#endif
