/* Reducing a band of a sparse matrix: what every kind of device does alike. */
#ifndef CODELETS_REDUCE_REDUCE_BAND_H
#define CODELETS_REDUCE_REDUCE_BAND_H

#include "codelets/common/csr.h"
#include "codelets/reduce/reduce_lines.h"

struct band {
    struct csr csr;
    int64_t width;
    int64_t origin, row_weight, column_weight;
    bool with_zeros;
};

static inline struct band band_of(const pld_tile *tiles, const struct reduce_argument *argument) {
    const pld_tile *starts = &tiles[SPARSE_STARTS];
    struct band band = {csr_of(&tiles[SPARSE_VALUES], &tiles[SPARSE_COLUMNS], starts, starts),
                        argument->columns,
                        starts->first_row * argument->row_weight,
                        argument->row_weight,
                        argument->column_weight,
                        argument->with_zeros};
    /* Not row by row, since a user's reducer takes many steps for each run of zeros. */
    if (argument->over == REDUCE_WHOLE && argument->reduction == REDUCE_USERS) {
        band.width *= starts->rows;
        band.csr.rows = band.csr.starts_count = least_of(starts->rows, 1);
    }
    return band;
}

/* Whether a built-in method may take the values as a vector, since it matters not where they lie.
 */
static inline bool band_is_vector(struct rule rule, const struct reduce_argument *argument) {
    return argument->over == REDUCE_WHOLE && rule.method != FIRST_LEAST_KEY &&
           rule.method != USERS &&
           (!argument->with_zeros || rule.method == WRAPPING_SUM || rule.method == EXACT_SUM);
}

static inline struct lines band_values(const struct band *band, int64_t from, int64_t to,
                                       pld_type type) {
    const char *first = (const char *)band->csr.values;
    if (from) first += from * (int64_t)type_size(type);
    const struct lines line = {first, 1, to - from, 0, 1, from, 0, 1, false, NULL, 0};
    return line;
}

FOLDED int64_t band_position(const struct band *band, int64_t row, int64_t column) {
    return band->origin + row * band->row_weight + column * band->column_weight;
}

ANY_DEVICE int64_t band_row_of(const struct band *band, int64_t entry) {
    int64_t low = 0, high = band->csr.rows;
    while (high - low > 1) {
        const int64_t middle = low + (high - low) / 2;
        if (csr_start(&band->csr, middle) <= entry)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* The entries are also cut into chunks of one size. Those that lie inside a row are reduced first,
 * each on its own, which leaves less than two chunks of any row to whoever finishes it. */
static inline int64_t band_chunk(const struct band *band, int64_t least) {
    return power_of_two_from(most_of(least, divide_up(band->csr.entries, CHEAP_PARTIALS)));
}

ANY_DEVICE bool band_is_one_row(const struct band *band, int64_t from, int64_t to) {
    return to <= csr_start(&band->csr, band_row_of(band, from) + 1);
}

/* The first column that a row does not store. Those before it equal their place in the row. */
ANY_DEVICE int64_t band_first_gap(const struct band *band, int64_t from, int64_t to) {
    int64_t low = 0, high = to - from;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (csr_column(&band->csr, from + middle) == middle)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Completes the partial of a row's entries [from, to), in which a position is an entry's number. */
FOLDED struct partial band_finish_row(struct rule rule, const struct band *band, int64_t row,
                                      int64_t from, int64_t to, struct partial partial) {
    const bool positions = rule.method == FIRST_LEAST_KEY;
    if (positions && partial.extra >= 0)
        partial.extra = band_position(band, row, csr_column(&band->csr, partial.extra));
    if (!band->with_zeros || to - from == band->width) return partial;
    const int64_t gap = positions ? band_position(band, row, band_first_gap(band, from, to)) : 0;
    return partial_take_zeros(rule, partial, band->width - (to - from), gap);
}

#endif
