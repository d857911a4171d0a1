#include "patterns/sparse/sparse.h"

#include "call/placement.h"
#include "codelets/sparse/sparse.h"

static struct piece stretch(const struct share *cuts, int64_t index) {
    return (struct piece){{cuts[index].first, 0}, {cuts[index + 1].first - cuts[index].first, 1}};
}

void sparse_band(const struct call *call, struct band *band, struct array *sparse, int64_t index) {
    const struct sparsity *sparsity = sparse->sparsity;
    const struct piece entries = stretch(sparsity->bands.entries, index),
                       rows = stretch(sparsity->bands.rows, index);
    struct array *const parts[BAND_OPERANDS] = {sparse, sparsity->columns, sparsity->starts};
    for (int i = 0; i < BAND_OPERANDS; i++) {
        band->views[i] = view_of_vector(parts[i]);
        band->operands[i] = (struct piece_operand){
            &band->views[i], i == BAND_STARTS ? rows : entries, .access = PLD_READ};
    }
    band->rows = rows;
    band->device = call_device_for(call, &band->views[BAND_STARTS], rows);
}

/* A task for each stretch of the output's rows that is in one tile and one band. */
static void fill_rows(struct call *call, const struct kernel *kernel, const struct view *out,
                      struct array *sparse) {
    for (int64_t i = 0; call_ok(call) && i < sparse->sparsity->bands.count && view_size(out); i++) {
        struct band band;
        sparse_band(call, &band, sparse, i);
        const int64_t last = least_of(piece_end(band.rows, ROWS), out->extent[ROWS]);
        for (int64_t row = band.rows.first[ROWS], end; row < last; row = end) {
            end = least_of(last, view_next_cut(out, ROWS, row));
            const struct piece_operand operands[EXPAND_OPERANDS] = {
                {out, piece_between(view_whole(out), ROWS, row, end), .access = PLD_WRITE},
                band.operands[BAND_VALUES],
                band.operands[BAND_COLUMNS],
                band.operands[BAND_STARTS]};
            piece_submit(call, band.device, &(struct job){.kernel = kernel}, EXPAND_OPERANDS,
                         operands);
        }
    }
}

struct view sparse_expand(struct call *call, const struct view *view) {
    if (view->kind != VIEW_SPARSE) return *view;
    const bool is_turned = view->layout == PLD_COLUMN_MAJOR;
    const struct view upright = is_turned ? view_transposed(*view) : *view;
    const struct view shape = {.dimensions = 2,
                               .extent = {upright.extent[ROWS], upright.extent[COLUMNS]}};
    const struct view dense = call_temporary(call, view->type, &shape, NULL);
    fill_rows(call, &expand_kernel, &dense, view->array);
    return is_turned ? view_transposed(dense) : dense;
}

void sparse_diagonal(struct call *call, const struct view *out, const struct view *view) {
    fill_rows(call, &diagonal_kernel, out, view->array);
}
