/* Reads a product's operands from its tiles, for every kind of device. */
#include "codelets/product/product.h"

static struct matrix matrix_of(const pld_tile *tile) {
    return (struct matrix){tile->data, tile->rows, tile->columns, tile->row_stride,
                           tile->column_stride};
}

static struct factor factor_of(const pld_tile *tile) {
    return (struct factor){tile->data, tile->type, tile_constant(tile)};
}

struct product product_of(const pld_tile *tiles, struct product_argument argument) {
    return (struct product){
        argument,
        tiles[PRODUCT_C].type,
        matrix_of(&tiles[PRODUCT_C]),
        matrix_of(&tiles[PRODUCT_A]),
        matrix_of(&tiles[argument.form == PRODUCT_SOLVE ? PRODUCT_C : PRODUCT_B]),
        factor_of(&tiles[PRODUCT_ALPHA]),
        factor_of(&tiles[PRODUCT_BETA])};
}

static struct matrix matrix_in_batch(const pld_tile *tile, int64_t index) {
    return (struct matrix){
        (char *)tile->data + index * tile->row_stride * (int64_t)type_size(tile->type),
        tile->columns, tile->more_extents[0], tile->column_stride, tile->more_strides[0]};
}

struct product product_in_batch(const pld_tile *tiles, int64_t index) {
    struct product p = product_of(tiles, (struct product_argument){.form = PRODUCT_GENERAL});
    p.c = matrix_in_batch(&tiles[PRODUCT_C], index);
    p.a = matrix_in_batch(&tiles[PRODUCT_A], index),
    p.b = matrix_in_batch(&tiles[PRODUCT_B], index);
    return product_simplified(p);
}
