/* Real products whose operands product.c would not take as they are. */
#include "patterns/products/product_any.h"

#include "patterns/arithmetic.h"
#include "patterns/place.h"
#include "patterns/sparse/sparse.h"
#include "patterns/stand_in.h"

enum { BATCH, TALL, WIDE };

void product_place(struct call *call, const struct product_views *p) {
    const struct operand operands[] = {
        {p->c, p->access}, {view_stored(&p->a), PLD_READ}, {view_stored(&p->b), PLD_READ}};
    struct work work = {.flops = (type_is_complex(p->c.type) ? 8 : 2) * (double)view_size(&p->c) *
                                 (double)p->a.extent[view_axes(&p->a) - 1]};
    for (int i = 0; i < 3; i++) work.bytes += (double)view_bytes(&operands[i].view);
    call_place(call, work, 0, 3, operands);
}

static void submit_matrices(struct call *call, struct product_views p) {
    struct stand_in *mark = call->stand_ins;
    if (!view_is_plain(&p.c) || !view_is_plain(&p.a) || !view_is_plain(&p.b)) {
        product_place(call, &p);
        p.c = as_plain(call, &p.c, p.access);
        p.a = as_plain(call, &p.a, PLD_READ), p.b = as_plain(call, &p.b, PLD_READ);
    }
    product_submit(call, p);
    stand_ins_return(call, mark);
}

/* An input with a matrix for each of c's, none of which c overlaps. */
static struct view as_batch(struct call *call, struct view input, const struct view *c) {
    input = sparse_expand(call, &input);
    if (views_may_overlap(&input, c)) input = map_snapshot(call, &input, input.type, NULL);
    if (!view_is_tensor(&input)) input = view_with_axis(input, BATCH);
    if (input.extent[BATCH] == 1) input.extent[BATCH] = c->extent[BATCH], input.stride[BATCH] = 0;
    return input;
}

/* With each matrix in one tile, and its rows or its columns contiguous. */
static struct view in_whole_matrices(struct call *call, struct view view, pld_access access) {
    struct view own = view_distinct(view);
    own.layout = PLD_ROW_MAJOR;
    const bool has_lines = own.stride[TALL] == 1 || own.stride[WIDE] == 1 ||
                           own.extent[TALL] == 1 || own.extent[WIDE] == 1;
    if (!has_lines ||
        !(view_is_in_one_tile(&own) || (slow_axis(&own) == BATCH && view_suits_tiles(&own))))
        own = stand_in_for(call, &own, access);
    view_broadcast(&own, &view);
    return own;
}

static void submit_side_by_side(struct call *call, struct product_views p) {
    const struct view c = in_whole_matrices(call, p.c, p.access);
    const struct view a = in_whole_matrices(call, p.a, PLD_READ),
                      b = in_whole_matrices(call, p.b, PLD_READ);
    const struct view *const views[] = {&c, &a, &b};
    struct piece_operand operands[PRODUCT_OPERANDS] = {
        [PRODUCT_ALPHA] = whole_operand(&p.alpha, PLD_READ), whole_operand(&p.beta, PLD_READ)};
    for (int64_t first = 0, end; first < c.extent[BATCH] && call_ok(call); first = end) {
        end = c.extent[BATCH];
        for (int i = 0; i < 3; i++) end = least_of(end, view_next_cut(views[i], BATCH, first));
        for (int i = 0; i < 3; i++)
            operands[i] = (struct piece_operand){
                views[i], piece_between(view_whole(views[i]), BATCH, first, end),
                .access = i ? PLD_READ : p.access};
        const double flops =
            2 * (double)((end - first) * c.extent[TALL] * c.extent[WIDE]) * (double)a.extent[WIDE];
        piece_submit(call, call_device_for(call, &c, operands->piece),
                     &(struct job){&product_batch_kernel, .flops = flops}, PRODUCT_OPERANDS,
                     operands);
    }
}

/* Large products use a whole device each, or several. Long sums of floats need care. */
static bool goes_one_by_one(const struct product_views *p) {
    enum { FEW = 16, LARGE = 1 << 24 };
    const double each =
        (double)p->c.extent[TALL] * (double)p->c.extent[WIDE] * (double)p->a.extent[WIDE];
    return p->a.extent[WIDE] > FLOAT_RUN || (p->c.extent[BATCH] < FEW && each >= LARGE);
}

static void submit_batch(struct call *call, struct product_views p) {
    p.a = as_batch(call, p.a, &p.c), p.b = as_batch(call, p.b, &p.c);
    if (!goes_one_by_one(&p)) {
        submit_side_by_side(call, p);
        return;
    }
    for (int64_t i = 0; i < p.c.extent[BATCH] && call_ok(call); i++) {
        struct product_views one = p;
        one.c = view_upright(view_pick(p.c, BATCH, i));
        one.a = view_upright(view_pick(p.a, BATCH, i)),
        one.b = view_upright(view_pick(p.b, BATCH, i));
        submit_matrices(call, one);
    }
}

void product_of_views(struct call *call, struct product_views p) {
    if (!view_is_tensor(&p.c)) {
        submit_matrices(call, p);
        return;
    }
    product_place(call, &p);
    if (!call_ok(call) || !view_size(&p.c)) return;
    const struct view zero = view_of(pld_int(0)), c = p.c, alpha = p.alpha, beta = p.beta;
    const bool has_terms = p.a.extent[view_axes(&p.a) - 1] > 0,
               scales_apart = alpha.array || beta.array || !has_terms;
    if (scales_apart)
        p.c = has_terms ? call_temporary(call, c.type, &c, NULL) : zero,
        p.alpha = view_of(pld_int(1)), p.beta = zero, p.access = PLD_WRITE;
    struct stand_in *mark = call->stand_ins;
    if (has_terms && call_ok(call)) submit_batch(call, p);
    stand_ins_return(call, mark);
    if (scales_apart)
        ARITHMETIC(call, geam, c, p.c, is_constant_zero(&beta, c.type) ? zero : c,
                   has_terms ? alpha : zero, beta);
}
