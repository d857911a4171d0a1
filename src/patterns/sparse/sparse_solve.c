#include "patterns/sparse/sparse_solve.h"

#include "call/placement.h"
#include "codelets/sparse/sparse_solve.h"
#include "patterns/map.h"
#include "patterns/sparse/sparse.h"

/* Whether the kernel can work on it where it is, or may go. */
static bool suits(const struct call *call, const struct view *x, const struct device *device) {
    return view_is_in_one_tile(x) && (x->stride[ROWS] == 1 || x->extent[ROWS] == 1) &&
           call_device_for(call, x, view_whole(x)) == device;
}

static void solve_columns(struct call *call, const struct view *given, struct array *sparse,
                          const struct sparse_solve_argument *how) {
    const int64_t count = sparse->sparsity->bands.count;
    struct view x = *given, shape = *given;
    if (shape.dimensions == 2) shape.layout = PLD_COLUMN_MAJOR;
    for (int64_t i = 0; i < count && call_ok(call); i++) {
        struct band band;
        sparse_band(call, &band, sparse, how->is_lower ? i : count - 1 - i);
        if (!band.rows.extent[ROWS]) continue;
        if (!suits(call, &x, band.device)) {
            const struct view before = x;
            x = call_temporary(call, x.type, &shape, band.device);
            map_copy(call, &x, &before);
            if (before.array != given->array) call_drop(call, &before);
        }
        const struct piece_operand operands[SOLVE_OPERANDS] = {
            whole_operand(&x, PLD_READ_WRITE), band.operands[BAND_VALUES],
            band.operands[BAND_COLUMNS], band.operands[BAND_STARTS]};
        const double entries = (double)band.operands[BAND_VALUES].piece.extent[ROWS];
        piece_submit(call, band.device,
                     &(struct job){&sparse_solve_kernel, how, sizeof *how,
                                   2 * entries * (double)x.extent[COLUMNS]},
                     SOLVE_OPERANDS, operands);
    }
    if (x.array == given->array) return;
    map_copy(call, given, &x);
    call_drop(call, &x);
}

void sparse_substitute(struct call *call, const struct view *x, const struct view *a,
                       struct product_argument is) {
    const struct sparse_solve_argument how = {is.is_lower, is.has_unit_diagonal,
                                              a->layout == PLD_COLUMN_MAJOR,
                                              a->array->sparsity->longest_row};
    const int64_t rows = x->extent[ROWS], columns = x->extent[COLUMNS];
    const int64_t at_once =
        most_of(1, call->device->capacity / 8 / (rows * (int64_t)type_size(x->type)));
    for (int64_t first = 0; first < columns; first += at_once) {
        const struct view some = view_block(x, 0, rows, first, least_of(columns, first + at_once));
        solve_columns(call, &some, a->array, &how);
    }
}
