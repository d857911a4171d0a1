/* Each step factorises a block of the diagonal, solves for the blocks below it, and takes their
 * products out of the columns to the right. */
#include "codelets/factor/factor.h"

#include "base/place.h"
#include "call/placement.h"
#include "patterns/factor/factor.h"
#include "patterns/factor/steps.h"
#include "patterns/stand_in.h"

static double flops_for(const struct view *l) {
    return flops_in(l->type, (double)view_size(l) * (double)l->extent[ROWS] / 6);
}

static void factor_block(struct call *call, const struct view *block, int64_t first,
                         bool is_turned) {
    const struct view as_given = is_turned ? view_transposed(*block) : *block;
    fail_unless_finite(call, &as_given,
                       (struct finite_argument){
                           first, first, .part = is_turned ? UPPER_TRIANGLE : LOWER_TRIANGLE});
    if (!call_ok(call)) return;
    const struct pivot_argument argument = {first};
    const struct piece_operand operand = whole_operand(block, PLD_READ_WRITE);
    piece_submit(call, call_device_for(call, block, operand.piece),
                 &(struct job){&cholesky_kernel, &argument, sizeof argument, flops_for(block)}, 1,
                 &operand);
}

static void factor_column(struct call *call, const struct view *l, struct interval step,
                          bool is_turned) {
    const struct view diagonal = view_block(l, step.from, step.to, step.from, step.to);
    factor_block(call, &diagonal, step.from, is_turned);
    for (int64_t row = step.to, end; row < l->extent[ROWS]; row = end) {
        end = view_next_cut(l, ROWS, row);
        const struct view below = view_transposed(view_block(l, row, end, step.from, step.to));
        solve_block(call, &below, &diagonal, false);
    }
}

static void update_column(struct call *call, const struct view *l, struct interval step,
                          struct interval columns) {
    const struct view across =
        view_transposed(view_block(l, columns.from, columns.to, step.from, step.to));
    for (int64_t row = columns.from, end; row < l->extent[ROWS]; row = end) {
        const bool is_on_diagonal = row == columns.from;
        end = is_on_diagonal ? columns.to : view_next_cut(l, ROWS, row);
        const struct view c = view_block(l, row, end, columns.from, columns.to),
                          left = view_block(l, row, end, step.from, step.to);
        subtract_product(call, is_on_diagonal ? PRODUCT_GRAM : PRODUCT_GENERAL, &c, &left, &across);
    }
}

static void factor_by_tiles(struct call *call, const struct tiling *tiling, const struct view *l,
                            bool is_turned) {
    const int priority = priority_present();
    call->has_many_tasks = l->array->grid.has_many_tiles;
    for (struct interval group = {0}; call_ok(call) && (group.from = group.to) < l->extent[ROWS];) {
        group.to = begin_group(call, tiling, l, group.from, true);
        for (struct interval step = {0}; call_ok(call) && (step.from = step.to) < group.to;) {
            step.to = next_diagonal_cut(l, step.from);
            set_urgency(priority, true);
            if (step.from >= group.from) factor_column(call, l, step, is_turned);
            for (struct interval columns = {.to = most_of(step.to, group.from)};
                 (columns.from = columns.to) < group.to;) {
                columns.to = next_diagonal_cut(l, columns.from);
                set_urgency(priority, columns.from == step.to);
                update_column(call, l, step, columns);
            }
            set_urgency(priority, false);
        }
    }
    call->has_many_tasks = false;
}

void cholesky_submit(struct call *call, const struct view *l, bool is_turned) {
    const struct tiling tiling = tiling_for(call, l, flops_for(l));
    if (!call_ok(call)) return;
    if (tiling.count) {
        const struct view tiled = tiles_open(call, &tiling, l, l, NULL, LOWER_TILES);
        if (call_ok(call)) factor_by_tiles(call, &tiling, &tiled, is_turned);
        tiles_close(call, l, &tiled, LOWER_TILES);
        return;
    }
    struct stand_in *mark = call->stand_ins;
    const struct view whole =
        view_is_in_one_tile(l) ? *l : stand_in_at(call, l, PLD_READ_WRITE, call->device);
    factor_block(call, &whole, 0, is_turned);
    stand_ins_return(call, mark);
}
