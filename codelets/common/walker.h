/* The operands of a piece as lines of elements, whether they are memory, constants or indices. For
 * every kind of device, and NVRTC. */
#ifndef CODELETS_COMMON_WALKER_H
#define CODELETS_COMMON_WALKER_H

#include "codelets/common/convert.h"

/* Memory of a narrow type is read as PLD_I32, and takes the low bits of one. */
struct walker {
    void *data; /* NULL for a constant or an index */
    pld_type type;
    bool is_index;
    union element value;       /* the constant, or the first index */
    int64_t line_stride, step; /* in elements, or of the index */
};

/* How a kernel from NVRTC reads an operand. */
enum walker_mode {
    WALKER_STRIDED,
    WALKER_PACKED, /* step 1, and every line starts at a multiple of 16 bytes */
    WALKER_SAME,   /* step 0 */
    WALKER_CONSTANT,
    WALKER_INDEX,
    WALKER_WHOLE, /* a function's pointer parameter */
    WALKER_NEAR   /* its neighbourhood */
};

/* Whether lines that follow the tile's memory are its columns. */
static inline bool runs_down(const pld_tile *tile) {
    return tile->columns == 1 || (tile->rows > 1 && tile->row_stride < tile->column_stride);
}

/* A tile's lines are its columns if `down`, else its rows. */
static inline struct walker walker_of(const pld_tile *tile, bool down) {
    const enum tile_source source = tile_source(tile);
    const bool is_index = source == TILE_ROW_INDEX || source == TILE_COLUMN_INDEX;
    struct walker walker = {tile->data, tile->type, is_index, tile_constant(tile), 0, 0};
    int64_t row_stride = tile->row_stride, column_stride = tile->column_stride;
    if (source != TILE_MEMORY)
        row_stride = source == TILE_ROW_INDEX, column_stride = source == TILE_COLUMN_INDEX;
    if (is_index) walker.value.i64 = row_stride ? tile->first_row : tile->first_column;
    walker.step = down ? row_stride : column_stride;
    walker.line_stride = down ? column_stride : row_stride;
    return walker;
}

/* Whether in all of them, each line goes on where the one before it ends. They can then be one. */
static inline bool walkers_join(const struct walker *walkers, int count, int64_t width) {
    while (count && walkers->line_stride == width * walkers->step) walkers++, count--;
    return !count;
}

/* Whether its memory runs across the lines, as that of a transposed matrix does. */
ANY_DEVICE bool walker_crosses(const struct walker *walker) {
    return walker->data && walker->line_stride > 0 && walker->line_stride < walker->step;
}

static inline bool walker_is_packed(const struct walker *walker, int64_t lines) {
    return walker->step == 1 && (uintptr_t)walker->data % 16 == 0 &&
           (lines <= 1 || walker->line_stride * (int64_t)type_size(walker->type) % 16 == 0);
}

FOLDED int32_t narrow_at(pld_type type, const void *data, int64_t at) {
    return type == PLD_U8 ? ((const uint8_t *)data)[at] : ((const uint16_t *)data)[at];
}

FOLDED void narrow_put(pld_type type, void *data, int64_t at, int32_t value) {
    if (type == PLD_U8)
        ((uint8_t *)data)[at] = (uint8_t)value;
    else
        ((uint16_t *)data)[at] = (uint16_t)value;
}

/* The element at this offset, as it is stored; an index is a PLD_I64. */
ANY_DEVICE union element walker_load(const struct walker *walker, int64_t at) {
    union element value = walker->value;
    if (walker->is_index)
        value.i64 += at;
    else if (walker->data && type_size(walker->type) == 4)
        value.i32 = ((const int32_t *)walker->data)[at];
    else if (walker->data && !type_is_narrow(walker->type))
        value.i64 = ((const int64_t *)walker->data)[at];
    else if (walker->data)
        value.i32 = narrow_at(walker->type, walker->data, at);
    return value;
}

ANY_DEVICE union element walker_convert(const struct walker *walker, pld_type type,
                                        union element loaded) {
    return convert(type, walker->is_index ? PLD_I64 : type_as_signed(walker->type), loaded);
}

ANY_DEVICE union element walker_get(const struct walker *walker, pld_type type, int64_t at) {
    return walker_convert(walker, type, walker_load(walker, at));
}

#endif
