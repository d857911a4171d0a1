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
