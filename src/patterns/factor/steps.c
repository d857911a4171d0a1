#include "patterns/factor/steps.h"

#include "call/placement.h"
#include "patterns/arithmetic.h"
#include "patterns/fold.h"
#include "patterns/products/product_boxes.h"

#include <limits.h>
#include <pleiad/task.h>

void adjust(struct call *call, const struct view *x, enum adjustment adjustment,
            const struct view *given, double limit) {
    const struct adjust_argument how = {adjustment, limit};
    const struct map_operand operands[ADJUST_OPERANDS] = {
        {*x, PLD_READ_WRITE, false}, {given ? *given : view_of(pld_int(0)), PLD_READ, true}};
    if (call_ok(call))
        map_submit(call, (struct job){&adjust_kernel, &how, sizeof how, 4}, ADJUST_OPERANDS,
                   operands);
}

void fail_unless_finite(struct call *call, const struct view *x, struct finite_argument how) {
    how.order = most_of(x->extent[ROWS], x->extent[COLUMNS]);
    if (call_ok(call))
        map_submit(call, (struct job){&finite_kernel, &how, sizeof how, 1}, 1,
                   &(struct map_operand){*x, PLD_READ_WRITE, false});
}

static struct view extreme_in(struct call *call, enum reduction reduction, const struct view *x,
                              pld_over over) {
    const struct view shape = {
        .dimensions = over != PLD_ALL,
        .extent = {over == PLD_ALL ? 1 : x->extent[over == PLD_EACH_ROW ? ROWS : COLUMNS], 1}};
    const struct view out = call_temporary(call, x->type, &shape, call->device);
    fold_submit(call, (struct fold){.argument = {reduction, OF_ELEMENTS, x->type, .flops = 1}},
                over, &out, 1, &(struct map_operand){*x, PLD_READ, false});
    return out;
}

struct view largest_in(struct call *call, const struct view *x, pld_over over) {
    const struct view most = extreme_in(call, REDUCE_MAX, x, over),
                      least = extreme_in(call, REDUCE_MIN, x, over);
    ARITHMETIC(call, negate, least, least);
    ARITHMETIC(call, maximum, most, most, least);
    call_drop(call, &least);
    return most;
}

struct view scales_for(struct call *call, const struct view *x, pld_over over) {
    const struct view scales = largest_in(call, x, over);
    adjust(call, &scales, ADJUST_TO_SCALE, NULL, 0);
    return over == PLD_EACH_ROW ? view_as_column(scales) : scales;
}

static struct product_views solution(const struct view *x, const struct view *a, bool is_lower,
                                     bool has_unit_diagonal) {
    const struct view one = view_of(pld_int(1));
    return (struct product_views){
        {PRODUCT_SOLVE, is_lower, has_unit_diagonal}, *x, *a, {0}, one, one, PLD_READ_WRITE};
}

void solve_triangle(struct call *call, const struct view *x, const struct view *a, bool is_lower,
                    bool has_unit_diagonal) {
    product_submit_placed(call, solution(x, a, is_lower, has_unit_diagonal));
}

static void submit_block(struct call *call, struct product_views p) {
    if (!call_ok(call)) return;
    const struct box box = whole_box(&p);
    box_submit_task(call, call_device_for(call, &p.c, view_whole(&p.c)), &p, &box);
}

void solve_block(struct call *call, const struct view *x, const struct view *l,
                 bool has_unit_diagonal) {
    submit_block(call, solution(x, l, true, has_unit_diagonal));
}

void subtract_product(struct call *call, enum product_form form, const struct view *c,
                      const struct view *a, const struct view *b) {
    submit_block(
        call, adding((struct product_views){
                  {form, form == PRODUCT_GRAM, false}, *c, *a, *b, .alpha = view_of(pld_int(-1))}));
}

int64_t next_diagonal_cut(const struct view *a, int64_t at) {
    return least_of(view_next_cut(a, ROWS, at), view_next_cut(a, COLUMNS, at));
}

/* StarPU would fetch them as soon as nothing else keeps their first tasks waiting. */
static void hold_back(struct call *call, const struct view *a, struct piece group,
                      struct piece last_of_previous, bool is_triangle) {
    static const struct adjust_argument nothing = {ADJUST_NOTHING, 0};
    struct cutting cutting;
    cutting_begin(&cutting, a);
    cutting_add(&cutting, a);
    cutting.part = group;
    for (struct piece piece = {0}; call_ok(call) && cutting_next(&cutting, &piece);) {
        const struct piece_operand operands[] = {{a, piece, .access = PLD_READ_WRITE},
                                                 {a, last_of_previous, .access = PLD_READ}};
        if (!is_triangle || piece.first[COLUMNS] < piece_end(piece, ROWS))
            piece_submit(call, call_device_for(call, a, piece),
                         &(struct job){&adjust_kernel, &nothing, sizeof nothing, 0},
                         ADJUST_OPERANDS, operands);
    }
}

int64_t begin_group(struct call *call, const struct tiling *tiling, const struct view *a,
                    int64_t from, bool is_triangle) {
    if (!call->device->info.is_gpu) return a->extent[ROWS];
    const int64_t order = a->extent[ROWS], first_row = is_triangle ? from : 0;
    const double size = (double)type_size(a->type),
                 room = 0.85 * (double)call->device->capacity * tiling->count;
    int64_t to = view_next_cut(a, COLUMNS, from);
    if ((double)view_bytes(a) * (is_triangle ? 0.6 : 1.3) <= room)
        return a->array->wrapping ? to : order;

    /* Beside the group, two columns of tiles pass through. */
    double bytes = 3 * size * (double)(order - first_row) * (double)(to - from);
    for (int64_t next; to < order; to = next) {
        next = view_next_cut(a, COLUMNS, to);
        bytes += size * (double)(order - (is_triangle ? to : 0)) * (double)(next - to);
        if (bytes > room) break;
    }
    if (from)
        hold_back(call, a, (struct piece){{first_row, from}, {order - first_row, to - from}},
                  (struct piece){{from - 1, from - 1}, {1, 1}}, is_triangle);
    return to;
}

void set_urgency(int base, bool is_urgent) {
    pld_use_priority(base + (is_urgent && base < INT_MAX));
}
