/* Sorting each row of a matrix by itself, and the steps of finding each row's first few. Rows may
 * have any strides. */
#ifndef CODELETS_SORT_SORT_ROWS_H
#define CODELETS_SORT_SORT_ROWS_H

#include "codelets/common/words.h"
#include "codelets/sort/sort_key.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The output is the sorted keys, and may be the very elements of the input; or their positions. */
enum { SORT_ROWS_OUT, SORT_ROWS_KEYS, SORT_ROWS_OPERANDS };
enum { SORT_ROWS_LONGEST = 4096 };
struct sort_rows_argument {
    bool descending, gives_positions;
};
extern const struct kernel sort_rows_kernel;

/* A row's groups are runs of so many keys, of which the last may be shorter. */
struct groups_argument {
    int group_bits;
    bool descending;
    int64_t origin; /* is added to positions */
};

/* With the same two operands: gives each group's first key in the order. */
extern const struct kernel group_leaders_kernel;

/* Element j of a row comes from place ORDER[j] among the keys of the GROUPS listed, laid end to
 * end. With no ORDER that is j, and with no GROUPS all are listed. It is the element of the SOURCE
 * there, or past its end the last key in any order; or with no SOURCE, its position. */
enum { PICK_OUT, PICK_SOURCE, PICK_ORDER, PICK_GROUPS, PICK_OPERANDS };
extern const struct kernel pick_kernel;

pld_status sort_rows_cuda(const pld_tile *tiles, const void *argument, void *stream);
pld_status group_leaders_cuda(const pld_tile *tiles, const void *argument, void *stream);
pld_status pick_cuda(const pld_tile *tiles, const void *argument, void *stream);

/* What the kernels need of a tile. */
struct rows {
    void *data; /* NULL if it is empty */
    pld_type type;
    int64_t count, length, row_stride, stride;
};

static inline struct rows rows_of_tile(const pld_tile *tile) {
    const struct rows rows = {tile->rows && tile->columns ? tile->data : NULL,
                              tile->type,
                              tile->rows,
                              tile->columns,
                              tile->row_stride,
                              tile->column_stride};
    return rows;
}

FOLDED int64_t rows_offset(const struct rows *rows, int64_t row, int64_t at) {
    return row * rows->row_stride + at * rows->stride;
}

FOLDED uint64_t sort_bits_of(uint64_t key, pld_type type, bool descending) {
    const enum type_class kind = type_class_of(type);
    return type_size(type) == 4 ? sort_bits_32((uint32_t)key, kind, descending)
                                : sort_bits_64(key, kind, descending);
}

struct picking {
    struct rows of[PICK_OPERANDS];
    struct groups_argument how;
};

static inline struct picking picking_of(const pld_tile *tiles, const void *argument) {
    struct picking picking;
    for (int i = 0; i < PICK_OPERANDS; i++) picking.of[i] = rows_of_tile(&tiles[i]);
    picking.how = *(const struct groups_argument *)argument;
    return picking;
}

FOLDED void pick_one(const struct picking *picking, int64_t row, int64_t at) {
    const struct rows *out = &picking->of[PICK_OUT], *source = &picking->of[PICK_SOURCE];
    const struct rows *order = &picking->of[PICK_ORDER], *groups = &picking->of[PICK_GROUPS];
    const int bits = picking->how.group_bits;
    int64_t place =
        order->data ? integer_at(order->type, order->data, rows_offset(order, row, at)) : at;
    if (groups->data)
        place = integer_at(groups->type, groups->data, rows_offset(groups, row, place >> bits))
                    << bits |
                (place & (((int64_t)1 << bits) - 1));
    const size_t size = type_size(out->type);
    const uint64_t word = !source->data ? (uint64_t)(picking->how.origin + place)
                          : place < source->length
                              ? load_word(source->data, rows_offset(source, row, place), size)
                              : sort_bits_of(UINT64_MAX, out->type, picking->how.descending);
    store_word(out->data, rows_offset(out, row, at), size, word);
}

#ifdef __cplusplus
}
#endif

#endif
