/* The pieces into which the tiles of some views, all of one shape, cut a part of that shape. */
#ifndef CALL_CUTTING_H
#define CALL_CUTTING_H

#include "call/piece.h"

/* Ascending stretches of an axis. With no list, all of it. */
struct spans {
    int64_t count;
    const struct interval *each;
};

/* The first index from `at` on that is in one of them, or INT64_MAX. */
int64_t spans_next(struct spans spans, int64_t at);

struct cutting {
    struct piece part;
    int outer;             /* the axis that changes last */
    bool is_kept_whole[2]; /* by axis: it is not cut after all */
    int64_t longest;       /* along the outer axis; 0: any */
    struct spans taken[2]; /* by axis: other pieces are left out. They begin and end at cuts. */
    int count;
    const struct view *views[PIECE_MOST_OPERANDS + 1];
};

/* All of a shape, line by line, with no views yet. */
static inline void cutting_begin(struct cutting *cutting, const struct view *shape) {
    cutting->part = view_whole(shape);
    cutting->outer = line_axis(shape);
    cutting->is_kept_whole[ROWS] = cutting->is_kept_whole[COLUMNS] = false;
    cutting->longest = cutting->count = 0;
    cutting->taken[ROWS].each = cutting->taken[COLUMNS].each = NULL;
}

static inline void cutting_add(struct cutting *cutting, const struct view *view) {
    if (view->array && view->array->grid.count > 1) cutting->views[cutting->count++] = view;
}

/* The first index after `at` along the axis that is in another piece, or the end of the part. */
int64_t cutting_next_cut(const struct cutting *cutting, int axis, int64_t at);

/* Steps `piece`, which starts zeroed, through the pieces. */
bool cutting_next(const struct cutting *cutting, struct piece *piece);
int64_t cutting_count(const struct cutting *cutting);

#endif
