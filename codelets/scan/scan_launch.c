/* Reads a scan's operands from its tiles, for every kind of device. */
#include "codelets/scan/scan.h"

struct scan_launch scan_launch_of(const pld_tile *tiles, const struct scan_argument *argument) {
    const pld_tile *out = &tiles[SCAN_OUT], *x = &tiles[SCAN_X];
    struct scan_launch launch = {
        .out = out->rows ? out->data : NULL,
        .x = x->data,
        .count = x->rows,
        .out_step = out->row_stride,
        .x_step = x->row_stride,
        .earlier = tiles[SCAN_EARLIER].rows ? tiles[SCAN_EARLIER].data : NULL,
        .carry_in = argument->first ? NULL : tiles[SCAN_CARRY].data,
        .carry_out = argument->last ? NULL : tiles[SCAN_CARRY].data,
        .identity = reducer_identity(argument->op, out->type),
        .x_type = x->type,
        .is_exclusive = argument->is_exclusive,
        .loads_packs = x->type == out->type && x->row_stride == 1 && (uintptr_t)x->data % 16 == 0,
        .stores_packs = out->row_stride == 1 && (uintptr_t)out->data % 16 == 0};
    return launch;
}

static pld_tile first_row_of(const pld_tile *tile) {
    return (pld_tile){tile->data, tile->type, tile->columns, 1, .row_stride = tile->column_stride};
}

static bool rows_are_aligned(const pld_tile *tile) {
    return tile->rows == 1 || tile->row_stride * (int64_t)type_size(tile->type) % 16 == 0;
}

/* Many rows that lie across memory have a thread each. Otherwise a thread takes a pack at a time.
 */
struct scan_rows_launch scan_rows_launch_of(const pld_tile *tiles,
                                            const struct scan_argument *argument) {
    enum { WARP_BITS = 5, MANY_ROWS = 4096 };
    const pld_tile *out = &tiles[SCAN_OUT], *x = &tiles[SCAN_X];
    const pld_tile first[SCAN_OPERANDS] = {first_row_of(out), first_row_of(x)};
    struct scan_rows_launch launch = {scan_launch_of(first, argument), x->rows, out->row_stride,
                                      x->row_stride, 0};
    launch.first.loads_packs &= rows_are_aligned(x);
    launch.first.stores_packs &= rows_are_aligned(out);
    const int64_t packs = divide_up(x->columns * (int64_t)type_size(out->type), 16);
    const bool is_across = x->row_stride < x->column_stride && x->rows >= MANY_ROWS;
    while (!is_across && launch.lane_bits < WARP_BITS && 1 << launch.lane_bits < packs)
        launch.lane_bits++;
    return launch;
}
