/* QR, the SVD and symmetric eigenproblems, each as one task on a copy of the matrix. The copy is
 * scaled by powers of two, so that no square overflows or underflows in a library. */
#include "codelets/factor/factor.h"

#include "patterns/arithmetic.h"
#include "patterns/factor/factor.h"
#include "patterns/factor/steps.h"
#include "patterns/products/product.h"

#include <pleiad/view.h>

static struct view tile_for(struct call *call, const struct view *a, int64_t rows,
                            int64_t columns) {
    return column_major_tile(call, a->type, rows, columns, call->device);
}

/* The SVD needs as much with vectors as without, since its workspace then holds them. */
int64_t decomposing_bytes(const struct kernel *kernel, const struct view *a) {
    const bool turns = kernel == &svd_kernel && a->extent[COLUMNS] > a->extent[ROWS];
    const pld_tile tiles[SVD_OPERANDS] = {
        {.type = a->type, .rows = a->extent[turns], .columns = a->extent[!turns]}};
    const int64_t copies = kernel == &qr_kernel ? 2 : 1;
    return copies * view_bytes(a) +
           (kernel->cuda_scratch ? (int64_t)kernel->cuda_scratch(tiles, NULL) : 0);
}

/* Returns the scales. */
static struct view check_and_scale(struct call *call, const struct view *copy, pld_over over) {
    fail_unless_finite(call, copy, (struct finite_argument){0});
    const struct view scales = scales_for(call, copy, over);
    ARITHMETIC(call, multiply, *copy, *copy, scales);
    return scales;
}

/* `rounds` is the arithmetic, in multiples of what QR takes. */
static void submit_whole(struct call *call, struct job job, double rounds, int count,
                         const struct view *views) {
    struct piece_operand operands[SVD_OPERANDS];
    for (int i = 0; i < count; i++)
        operands[i] = whole_operand(&views[i], i ? PLD_WRITE : PLD_READ_WRITE);
    job.flops =
        flops_in(views->type, rounds * (double)view_size(views) *
                                  (double)least_of(views->extent[ROWS], views->extent[COLUMNS]));
    piece_submit(call, call->device, &job, count, operands);
}

void qr_submit(struct call *call, const struct view *q, const struct view *r,
               const struct view *a) {
    const struct view views[QR_OPERANDS] = {tile_for(call, a, a->extent[ROWS], a->extent[COLUMNS]),
                                            tile_for(call, a, r->extent[ROWS], r->extent[COLUMNS])};
    map_copy(call, &views[QR_A], a);
    const struct view scales = check_and_scale(call, &views[QR_A], PLD_EACH_COLUMN);
    submit_whole(call, (struct job){.kernel = &qr_kernel}, 2, QR_OPERANDS, views);
    const struct view columns = view_block(&views[QR_A], 0, q->extent[ROWS], 0, q->extent[COLUMNS]);
    map_copy(call, q, &columns);
    adjust(call, &views[QR_R], ADJUST_KEEP_UPPER, NULL, 0);
    ARITHMETIC(call, divide, *r, views[QR_R], scales);
}

/* a times the scale is u diag(values) vt. */
struct svd {
    struct view u, values, vt, scale;
};

/* The kernel takes no wide matrix, so it is given the transpose of one. */
static struct svd svd_of(struct call *call, const struct view *a, bool wants_vectors) {
    const bool is_wide = a->extent[COLUMNS] > a->extent[ROWS];
    const int64_t longer = a->extent[is_wide], order = a->extent[!is_wide];
    const struct view none = {.type = a->type};
    const struct view views[SVD_OPERANDS] = {
        tile_for(call, a, longer, order), call_temporary_vector(call, a->type, order, call->device),
        wants_vectors ? tile_for(call, a, longer, order) : none,
        wants_vectors ? tile_for(call, a, order, order) : none};
    const struct view copy = is_wide ? view_transposed(views[SVD_A]) : views[SVD_A];
    map_copy(call, &copy, a);
    const struct view scale = check_and_scale(call, &copy, PLD_ALL);
    submit_whole(call, (struct job){.kernel = &svd_kernel}, wants_vectors ? 10 : 4, SVD_OPERANDS,
                 views);
    call_drop(call, &views[SVD_A]);
    if (is_wide)
        return (struct svd){view_transposed(views[SVD_VT]), views[SVD_VALUES],
                            view_transposed(views[SVD_U]), scale};
    return (struct svd){views[SVD_U], views[SVD_VALUES], views[SVD_VT], scale};
}

void svd_submit(struct call *call, const struct view *u, const struct view *values,
                const struct view *vt, const struct view *a) {
    const struct svd svd = svd_of(call, a, u != NULL);
    if (u) map_copy(call, u, &svd.u);
    ARITHMETIC(call, divide, *values, svd.values, svd.scale);
    if (vt) map_copy(call, vt, &svd.vt);
}

void pseudoinverse_submit(struct call *call, const struct view *out, const struct view *a,
                          double cutoff) {
    if (cutoff == 0)
        cutoff = (double)most_of(a->extent[ROWS], a->extent[COLUMNS]) * type_epsilon(a->type);
    const struct svd svd = svd_of(call, a, true);
    const struct view largest = largest_in(call, &svd.values, PLD_ALL);
    adjust(call, &svd.values, ADJUST_INVERT, &largest, cutoff);
    ARITHMETIC(call, multiply, svd.u, svd.u, svd.values);
    const struct view scaled = call_temporary(call, out->type, out, call->device);
    product_submit_placed(call, (struct product_views){{.form = PRODUCT_GENERAL},
                                                       scaled,
                                                       view_transposed(svd.vt),
                                                       view_transposed(svd.u),
                                                       view_of(pld_int(1)),
                                                       view_of(pld_int(0)),
                                                       PLD_WRITE});
    ARITHMETIC(call, multiply, *out, scaled, svd.scale);
}

void spectrum_submit(struct call *call, const struct view *values, const struct view *vectors,
                     const struct view *a, bool is_lower, int64_t first) {
    const int64_t order = a->extent[ROWS], end = first + values->extent[ROWS];
    const struct view views[SPECTRUM_OPERANDS] = {
        tile_for(call, a, order, order), call_temporary_vector(call, a->type, order, call->device)};
    const struct view upper = view_transposed(views[SPECTRUM_A]),
                      *copy = is_lower ? &views[SPECTRUM_A] : &upper;
    map_copy(call, copy, a);
    adjust(call, &upper, ADJUST_KEEP_UPPER, NULL, 0);
    const struct view scale = check_and_scale(call, copy, PLD_ALL);
    const struct spectrum_argument argument = {vectors != NULL};
    submit_whole(call, (struct job){&spectrum_kernel, &argument, sizeof argument, 0},
                 vectors ? 4 : 2, SPECTRUM_OPERANDS, views);
    ARITHMETIC(call, divide, *values, view_slice(views[SPECTRUM_VALUES], first, end), scale);
    const struct view columns = view_block(&views[SPECTRUM_A], 0, order, first, end);
    if (vectors) map_copy(call, vectors, &columns);
}
