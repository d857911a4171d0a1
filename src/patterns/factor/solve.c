/* Linear systems and least squares. The matrix is scaled by powers of two, which round nothing, and
 * the solution is scaled back only once the condition has been found good enough. */
#include "codelets/factor/factor.h"

#include "call/placement.h"
#include "patterns/arithmetic.h"
#include "patterns/factor/factor.h"
#include "patterns/factor/steps.h"
#include "patterns/factor/tall.h"
#include "patterns/fold.h"
#include "patterns/moving/gather.h"

#include <math.h>

/* U, and perhaps L below it. */
struct factors {
    struct view matrix;
    bool has_lower;
    struct tiling tiling;
};

static void substitute(struct call *call, const struct view *x, const struct factors *factors,
                       bool is_transposed) {
    const struct view matrix = is_transposed ? view_transposed(factors->matrix) : factors->matrix;
    if (factors->has_lower || is_transposed) solve_triangle(call, x, &matrix, true, !is_transposed);
    if (factors->has_lower || !is_transposed)
        solve_triangle(call, x, &matrix, false, is_transposed);
}

/* ---- The condition number, in the 1-norm */

static struct view of_magnitudes(struct call *call, enum reduction reduction, pld_type type,
                                 const struct view *x) {
    const struct view out =
        call_temporary(call, type, &(struct view){.extent = {1, 1}}, call->device);
    fold_submit(call, (struct fold){.argument = {reduction, OF_MAGNITUDES, x->type, .flops = 2}},
                PLD_ALL, &out, 1, &(struct map_operand){*x, PLD_READ, false});
    return out;
}

/* It uses up the temporary array. */
static struct view norm_of(struct call *call, const struct view *temporary) {
    const pld_type type = temporary->type;
    const struct view sums =
        call_temporary_vector(call, type, temporary->extent[COLUMNS], call->device);
    ARITHMETIC(call, abs, *temporary, *temporary);
    fold_submit(call, (struct fold){.argument = {REDUCE_SUM, OF_ELEMENTS, type, .flops = 1}},
                PLD_EACH_COLUMN, &sums, 1, &(struct map_operand){*temporary, PLD_READ, false});
    call_drop(call, temporary);
    return largest_in(call, &sums, PLD_ALL);
}

/* One round of Hager's method (1984), which looks for the inverse's largest column. It gives a
 * lower bound, and a close one if the matrix is nearly singular. */
static struct view inverse_norm_of(struct call *call, const struct factors *factors) {
    const struct view shape = {
        .type = factors->matrix.type, .dimensions = 1, .extent = {factors->matrix.extent[ROWS], 1}};
    const struct view x = tiling_array(call, &factors->tiling, &shape, NULL);
    adjust(call, &x, ADJUST_TO_RANDOM_SIGN, NULL, 0);
    substitute(call, &x, factors, false);
    adjust(call, &x, ADJUST_TO_SIGN, NULL, 0);
    substitute(call, &x, factors, true);
    const struct view bound = largest_in(call, &x, PLD_ALL),
                      column = of_magnitudes(call, REDUCE_ARGMAX, PLD_I64, &x);
    adjust(call, &x, ADJUST_TO_UNIT, &column, 0);
    substitute(call, &x, factors, false);
    ARITHMETIC(call, maximum, bound, bound, of_magnitudes(call, REDUCE_SUM, x.type, &x));
    call_drop(call, &x);
    return bound;
}

/* Solves for `sides` in place, and writes them to x with the columns' scales taken out. `norm` is
 * the matrix's. `errors` says how many times eps the factors may be off. */
static void conclude(struct call *call, const struct view *x, const struct view *sides,
                     const struct factors *factors, const struct view *column_scales,
                     const struct view *norm, double errors) {
    const struct view condition = inverse_norm_of(call, factors);
    ARITHMETIC(call, multiply, condition, condition, *norm);
    const struct adjust_argument how = {ADJUST_NOTHING, 1 / (errors * type_epsilon(x->type))};
    const struct piece_operand operands[] = {whole_operand(column_scales, PLD_READ_WRITE),
                                             whole_operand(&condition, PLD_READ)};
    piece_submit(call, call->device, &(struct job){&condition_kernel, &how, sizeof how, 0},
                 ADJUST_OPERANDS, operands);
    substitute(call, sides, factors, false);
    ARITHMETIC(call, multiply, *sides, *sides, view_as_column(*column_scales));
    tiles_store(call, x, sides, ALL_TILES);
}

/* ---- The two problems */

static struct view scale_columns(struct call *call, const struct view *a) {
    const struct view scales = scales_for(call, a, PLD_EACH_COLUMN);
    ARITHMETIC(call, multiply, *a, *a, scales);
    return scales;
}

/* The right-hand sides, with their rows scaled and ordered as the matrix's. */
static struct view sides_for(struct call *call, const struct tiling *tiling, const struct view *x,
                             const struct view *b, const struct view *row_scales,
                             const struct view *rows) {
    const struct view scaled =
        call_temporary(call, x->type, b ? b : x, tiling->count ? NULL : call->device);
    if (!b) adjust(call, &scaled, ADJUST_TO_IDENTITY, NULL, 0);
    ARITHMETIC(call, multiply, scaled, b ? *b : scaled, *row_scales);
    const struct view sides = tiling_array(call, tiling, x, NULL);
    if (call_ok(call)) gather_submit(call, &sides, &scaled, rows, GATHER_CHECKS);
    call_drop(call, &scaled);
    return sides;
}

void solve_square(struct call *call, const struct view *x, const struct view *a,
                  const struct view *b) {
    const double multiplications =
        (double)view_size(a) * ((double)a->extent[ROWS] / 3 + (double)x->extent[COLUMNS]);
    struct factors factors = {.has_lower = true,
                              .tiling = tiling_for(call, a, flops_in(a->type, multiplications))};
    const struct view *matrix = &factors.matrix;
    const struct view row_scales = scales_for(call, a, PLD_EACH_ROW),
                      scaled = call_temporary(call, a->type, a, NULL);
    ARITHMETIC(call, multiply, scaled, *a, row_scales);
    fail_unless_finite(call, &scaled, (struct finite_argument){0});
    const struct view column_scales = scale_columns(call, &scaled);
    factors.matrix = lu_array(call, &factors.tiling, a);
    tiles_load(call, matrix, &scaled, ALL_TILES);
    const struct view norm = norm_of(call, &scaled),
                      rows = lu_of_array(call, &factors.tiling, matrix);

    /* In rare matrices the factors grow far beyond the norm, and their rounding errors with them.
     */
    ARITHMETIC(call, maximum, norm, norm, largest_in(call, matrix, PLD_ALL));
    const struct view sides = sides_for(call, &factors.tiling, x, b, &row_scales, &rows);
    conclude(call, x, &sides, &factors, &column_scales, &norm, 1);
}

void solve_tall(struct call *call, const struct view *x, const struct view *a,
                const struct view *b) {
    const struct view column_scales = scales_for(call, a, PLD_EACH_COLUMN);
    const struct triangular_system system = make_triangular(call, a, b, &column_scales);
    if (!call_ok(call)) return;
    call->device = system.device;
    const struct view further_scales = scale_columns(call, &system.r);
    const struct view copy = map_snapshot(call, &system.r, a->type, call->device),
                      norm = norm_of(call, &copy);
    ARITHMETIC(call, multiply, further_scales, further_scales, column_scales);
    const double errors = 1 + log2((double)a->extent[ROWS] / (double)a->extent[COLUMNS]);
    conclude(call, x, &system.sides, &(struct factors){.matrix = system.r}, &further_scales, &norm,
             errors);
}
