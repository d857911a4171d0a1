/* What a pld_array holds, and its geometry. */
#ifndef ARRAY_VIEW_H
#define ARRAY_VIEW_H

#include "array/array.h"
#include "codelets/common/kernel.h"

enum view_kind { VIEW_NOTHING, VIEW_DENSE, VIEW_SPARSE, VIEW_CONSTANT, VIEW_INDEX, VIEW_FAILED };
enum { ROWS, COLUMNS };

enum { MOST_AXES = PLD_MOST_DIMENSIONS };

/* At least two extents: a vector has one column, and a scalar one row too. Only a tensor, which has
 * three or four dimensions, uses the others. Strides are never negative.
 *
 * Its type is the array's, or one of the same size, or that of the parts of a complex array. The
 * offset and the strides count elements of the view's own type. */
struct view {
    uint8_t kind, type, layout, dimensions;
    uint32_t slot;
    uint64_t generation; /* 0: of no array. A failed view keeps that of the array beneath it. */
    bool is_derived, with_zeros;
    bool is_local; /* it differs from rank to rank */
    int64_t offset, extent[MOST_AXES], stride[MOST_AXES];
    /* A pld_array has these in place of the last two strides. A dense view has none. */
    union {
        struct {
            union element
                value;        /* a constant; an index's axis or a sparse matrix's entries, as i64 */
            double imaginary; /* of a complex constant, whose value is an f64 */
        };
        pld_future failure;
    };
    struct array *array; /* only inside a call */
};

/* How many of its extents count. */
static inline int view_axes(const struct view *view) {
    return view->dimensions > 2 ? view->dimensions : 2;
}

static inline bool view_is_tensor(const struct view *view) { return view->dimensions > 2; }

/* The number of its elements in one of its array's, and in one line of that. */
static inline int64_t view_parts(const struct view *view) {
    return view->type != view->array->type && type_is_complex(view->array->type) ? 2 : 1;
}

static inline int64_t view_leading(const struct view *view) {
    return view->array->leading * view_parts(view);
}

/* A rectangle of a view. Of a tensor it has all of the further axes. */
struct piece {
    int64_t first[2], extent[2];
};

static inline int64_t piece_end(struct piece piece, int axis) {
    return piece.first[axis] + piece.extent[axis];
}

/* The piece, but from `from` to `to` along one axis. */
static inline struct piece piece_between(struct piece piece, int axis, int64_t from, int64_t to) {
    piece.first[axis] = from;
    piece.extent[axis] = to - from;
    return piece;
}

/* A piece of a view's part, as a piece of the view. */
static inline struct piece piece_within(struct piece part, struct piece piece) {
    piece.first[ROWS] += part.first[ROWS];
    piece.first[COLUMNS] += part.first[COLUMNS];
    return piece;
}

struct view view_of(pld_array array);
pld_array view_export(struct view view);

/* All of an array, in this shape. */
struct view view_of_array(struct array *array, int dimensions, int64_t rows, int64_t columns,
                          pld_layout layout);

struct view view_of_vector(struct array *array);

/* The same in the extents and the layout of another view. Its slowest axis counts the lines. */
struct view view_of_shape(struct array *array, const struct view *shape);

/* An array, or one of its tiles, as a matrix with a row for each line. */
struct view view_of_lines(struct array *array);
struct view view_of_tile(struct array *array, int64_t tile);
struct view view_of_area(struct array *array, struct area area);

/* The least block of its array's lines that holds a view with elements. */
struct view view_around(const struct view *view);

/* Why the view cannot be used: a failure that it carries, else a phrase, else NULL for both.
 * The caller drops the cause. */
const char *view_fault(const struct view *view, struct cause **cause);

/* The elements at one row and column. */
static inline int64_t view_depth(const struct view *view) {
    return view->dimensions < 3 ? 1
                                : view->extent[2] * (view->dimensions > 3 ? view->extent[3] : 1);
}

static inline int64_t view_size(const struct view *view) {
    return view->extent[ROWS] * view->extent[COLUMNS] * view_depth(view);
}

static inline int64_t view_bytes(const struct view *view) {
    return view_size(view) * (int64_t)type_size(view->type);
}

static inline struct piece view_whole(const struct view *view) {
    return (struct piece){{0, 0}, {view->extent[ROWS], view->extent[COLUMNS]}};
}

/* The axis along which a view is cut into lines. */
static inline int line_axis(const struct view *view) {
    return view->layout == PLD_COLUMN_MAJOR ? view_axes(view) - 1 : ROWS;
}

/* The elements at one index of that axis. */
static inline int64_t line_width(const struct view *view) {
    int64_t width = 1;
    for (int axis = 0; axis < view_axes(view); axis++)
        if (axis != line_axis(view)) width *= view->extent[axis];
    return width;
}

/* The axis whose elements lie farthest apart, and along which bands of tiles therefore cut it. */
int slow_axis(const struct view *view);

/* Of the piece's first element, and of the view's last. */
static inline int64_t piece_offset(const struct view *view, struct piece piece) {
    return view->offset + piece.first[ROWS] * view->stride[ROWS] +
           piece.first[COLUMNS] * view->stride[COLUMNS];
}

int64_t last_offset(const struct view *view);

struct view view_part(struct view view, struct piece piece);
struct view view_slice(struct view vector, int64_t from, int64_t to);
struct view view_transposed(struct view view);

static inline struct view view_block(const struct view *view, int64_t from_row, int64_t to_row,
                                     int64_t from_column, int64_t to_column) {
    return view_part(*view, (struct piece){{from_row, from_column},
                                           {to_row - from_row, to_column - from_column}});
}

static inline struct view view_slice_rows(const struct view *view, int64_t from, int64_t to) {
    return view_block(view, from, to, 0, view->extent[COLUMNS]);
}

/* A vector as a matrix. A matrix stays as it is. */
static inline struct view view_as_column(struct view view) {
    view.dimensions = 2;
    return view;
}

/* What the view stores, as a dense view: for a sparse one, its values. */
struct view view_stored(const struct view *view);

/* By NumPy's rules; false if they do not allow it. */
bool view_broadcast(struct view *view, const struct view *shape);

/* With each element once: the extent is 1 along an axis on which it is broadcast. */
struct view view_distinct(struct view view);

static inline bool view_is_distinct(const struct view *view) {
    for (int axis = 0; axis < view_axes(view); axis++)
        if (!view->stride[axis] && view->extent[axis] != 1) return false;
    return true;
}

static inline bool views_have_one_shape(const struct view *a, const struct view *b) {
    bool same = a->dimensions == b->dimensions;
    for (int axis = 0; axis < view_axes(a); axis++) same &= a->extent[axis] == b->extent[axis];
    return same;
}

/* Whether two views may share an element, and whether they have the same one in every place. */
bool views_may_overlap(const struct view *a, const struct view *b);
bool views_coincide(const struct view *a, const struct view *b);

/* The rest are for views whose array is settled. */

/* Whether tiles cut it only between its rows and between its columns, at the same places in each.
 * The patterns that cut their operands into pieces need that; stand_in.h provides it. Scalars,
 * vectors, and the blocks of a matrix all do. */
bool view_suits_tiles(const struct view *view);

/* The first index after `at` along the axis that lies in another tile, or the extent. Unless the
 * view suits its tiles, that holds only for the first element at each index. */
int64_t view_next_cut(const struct view *view, int axis, int64_t at);

static inline bool view_is_cut(const struct view *view, int axis) {
    return view_next_cut(view, axis, 0) < view->extent[axis];
}

/* An axis along which tiles cut the view; ROWS if none do. Only dealt tiles cut both. */
static inline int view_cut_axis(const struct view *view) {
    return view_is_cut(view, COLUMNS) ? COLUMNS : ROWS;
}

/* Also if it lies in none. These are right for any view. */
bool piece_is_in_one_tile(const struct view *view, struct piece piece);

static inline bool view_is_in_one_tile(const struct view *view) {
    return piece_is_in_one_tile(view, view_whole(view));
}

/* For a view that is not in one tile: where to cut it in two, such that the first part is in one
 * tile if any first part along that axis is. */
struct cut {
    int axis;
    int64_t at;
};

struct cut view_first_cut(struct view view);

/* Whether it lies in several tiles, of which a device's need not be neighbours. */
static inline bool view_is_dealt(const struct view *view) {
    return view->kind == VIEW_DENSE && view->array && view->array->grid.is_dealt &&
           view_size(view) && !view_is_in_one_tile(view);
}

/* Whether its tiles are on several ranks. */
bool view_spans_ranks(const struct view *view);

/* For a view that is not dealt: its indices, along the axis on which it is cut, in the tiles of
 * this rank; and those in the tiles that hold some of `range`. */
struct interval {
    int64_t from, to;
};
struct interval view_own_range(const struct view *view);
struct interval view_tiles_around(const struct view *view, struct interval range);

/* The index of the tile that holds the piece's first element. */
int64_t view_tile_of(const struct view *view, struct piece piece);

/* The tile that holds the piece; NULL if it has no elements, or is a constant or an index. */
static inline struct tile *piece_tile(const struct view *view, struct piece piece) {
    if (!view->array || !piece.extent[ROWS] || !piece.extent[COLUMNS] || !view_depth(view))
        return NULL;
    const struct grid *grid = &view->array->grid;
    return grid->tiles[grid->count > 1 ? view_tile_of(view, piece) : 0];
}

/* Where a piece that has elements lies in its tile. */
struct footing piece_footing(const struct view *view, struct piece piece);

/* Steps `piece`, which starts zeroed, through the view's part in each tile. */
bool view_next_piece(const struct view *view, struct piece *piece);

static inline bool view_covers_array(const struct view *view) {
    return view_size(view) == view->array->lines * view->array->width * view_parts(view);
}

bool view_covers_tile(const struct view *view, int64_t tile);

/* "has 10 elements", "is 3 x 4" or "is a scalar". */
struct phrase {
    char text[96];
};
struct phrase view_shape(const struct view *view);

#endif
