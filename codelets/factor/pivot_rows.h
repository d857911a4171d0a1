/* The interchanges of one step of LU, in some columns, one tile at a time.
 *
 * A step has k pivots, and `order` is what lu_kernel gave for it. The k rows at the top may come
 * from any tile. But a row lower down that gives way is always replaced by one of the old top rows.
 * So the tiles can take their turns in any order. */
#ifndef CODELETS_FACTOR_PIVOT_ROWS_H
#define CODELETS_FACTOR_PIVOT_ROWS_H

#include "codelets/common/reals.h"
#include "codelets/common/words.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The part's first_row counts from the top. Its pivot rows go to the new top, and those below the
 * top are replaced. The elements are words of any type. */
enum { PIVOT_PART, PIVOT_NEW_TOP, PIVOT_OLD_TOP, PIVOT_ORDER, PIVOT_OPERANDS };
extern const struct kernel pivot_rows_kernel;

struct interchange {
    pld_tile part, new_top, old_top;
    const int64_t *order;
};

static inline struct interchange interchange_of(const pld_tile *tiles) {
    const struct interchange all = {tiles[PIVOT_PART], tiles[PIVOT_NEW_TOP], tiles[PIVOT_OLD_TOP],
                                    (const int64_t *)tiles[PIVOT_ORDER].data};
    return all;
}

FOLDED void copy_row(const pld_tile *to, int64_t to_row, const pld_tile *from, int64_t from_row,
                     int64_t first, int64_t end) {
    const size_t size = type_size(to->type);
    const int64_t to_at = to_row * to->row_stride, from_at = from_row * from->row_stride;
    const int64_t to_step = to->column_stride, from_step = from->column_stride;
    for (int64_t j = first; j < end; j++)
        store_word(to->data, to_at + j * to_step, size,
                   load_word(from->data, from_at + j * from_step, size));
}

/* One pivot, in the columns from `first` to `end`. */
FOLDED void interchange_rows(const struct interchange *all, int64_t pivot, int64_t first,
                             int64_t end) {
    const int64_t row = all->order[pivot], own = row - all->part.first_row;
    if (own < 0 || own >= all->part.rows) return;
    copy_row(&all->new_top, pivot, &all->part, own, first, end);
    if (row >= all->new_top.rows)
        copy_row(&all->part, own, &all->old_top, all->order[row], first, end);
}

pld_status pivot_rows_cuda(const pld_tile *tiles, const void *argument, void *stream);

#ifdef __cplusplus
}
#endif
#endif
