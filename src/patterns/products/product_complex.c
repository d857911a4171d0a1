/* A complex matrix in memory is a real one with twice the columns, or twice the rows. So the larger
 * input stays where it is, the other is laid out to match, and one real product does all the
 * arithmetic, wherever the tiles are. */
#include "patterns/products/product_any.h"

#include "patterns/arithmetic.h"

/* These count from the end, since a batch comes first. */
static int tall_axis(const struct view *view) { return view->dimensions - 2; }
static int wide_axis(const struct view *view) { return view->dimensions - 1; }

static struct view turned(struct view view) {
    struct order order = NATURAL_ORDER;
    order.axes[tall_axis(&view)] = wide_axis(&view),
    order.axes[wide_axis(&view)] = tall_axis(&view);
    return view_arranged(view, order);
}

static bool has_rows(const struct view *view) {
    return view->stride[wide_axis(view)] == 1 || view->extent[wide_axis(view)] == 1;
}

static struct view in_rows(struct call *call, struct view view) {
    view.layout = PLD_ROW_MAJOR;
    return map_snapshot(call, &view, view.type, NULL);
}

static struct view as_real(struct view view) {
    view = view_doubled(view, wide_axis(&view));
    view.layout = PLD_ROW_MAJOR;
    return view;
}

static struct view twice_as_tall(struct call *call, struct view shape) {
    shape.extent[tall_axis(&shape)] *= 2;
    shape.layout = PLD_ROW_MAJOR, shape.array = NULL;
    return call_temporary(call, shape.type, &shape, NULL);
}

static struct view every_second_row(const struct view *view, int first) {
    return view_range(*view, tall_axis(view), first, view->extent[tall_axis(view)], 2);
}

static void multiply_real(struct call *call, struct view c, struct view a, struct view b) {
    if (call_ok(call))
        product_of_views(call, (struct product_views){{PRODUCT_GENERAL, false, false},
                                                      c,
                                                      a,
                                                      b,
                                                      view_of(pld_int(1)),
                                                      view_of(pld_int(0)),
                                                      PLD_WRITE});
}

/* The parts of a's elements meet the rows of b and of i b in turn. */
static struct view by_rows_of_a(struct call *call, struct view c, struct view a, struct view b) {
    const struct view both = twice_as_tall(call, b), by_i = every_second_row(&both, 1);
    ARITHMETIC(call, copy, every_second_row(&both, 0), b);
    ARITHMETIC(call, negate, view_of_parts(by_i, false), view_of_parts(b, true));
    ARITHMETIC(call, copy, view_of_parts(by_i, true), view_of_parts(b, false));
    c.layout = PLD_ROW_MAJOR;
    const struct view product = call_temporary(call, c.type, &c, NULL);
    multiply_real(call, as_real(product), as_real(a), as_real(both));
    return product;
}

/* The transposes of a times the real part of b, and times its imaginary part, come out row by row
 * in turn. */
static struct view by_columns_of_a(struct call *call, struct view c, struct view a, struct view b) {
    const struct view both = twice_as_tall(call, turned(c)), product = every_second_row(&both, 0);
    multiply_real(call, as_real(both), turned(as_real(in_rows(call, b))), as_real(turned(a)));
    ARITHMETIC(call, axpy, product, every_second_row(&both, 1), product,
               view_of(pld_complex(0, 1)));
    return turned(product);
}

void product_of_complex(struct call *call, struct product_views p) {
    product_place(call, &p);
    if (!call_ok(call) || !view_size(&p.c)) return;
    if (p.c.dimensions == 1) p.c = view_with_axis(p.c, COLUMNS), p.b = view_with_axis(p.b, COLUMNS);
    if (view_size(&p.b) > view_size(&p.a)) {
        const struct view a = p.a;
        p.c = turned(p.c), p.a = turned(p.b), p.b = turned(a);
    }
    const struct view zero = view_of(pld_int(0)), across = turned(p.a);
    struct view product = zero;
    if (!view_size(&p.a) || !view_size(&p.b) || is_constant_zero(&p.alpha, p.c.type))
        p.alpha = zero;
    else if (has_rows(&p.a) || !has_rows(&across))
        product = by_rows_of_a(call, p.c, has_rows(&p.a) ? p.a : in_rows(call, p.a), p.b);
    else
        product = by_columns_of_a(call, p.c, p.a, p.b);
    ARITHMETIC(call, geam, p.c, product, p.access == PLD_WRITE ? zero : p.c, p.alpha, p.beta);
}
