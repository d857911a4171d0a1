/* A small kernel is applied by the definition, and a large one through Fourier transforms. Those
 * would spread one NaN or infinity over all of the result, so the definition then replaces whatever
 * is not finite. */
#include "codelets/fourier/convolve.h"

#include "call/perform.h"
#include "ops/check.h"
#include "patterns/arithmetic.h"
#include "patterns/boxes.h"
#include "patterns/fourier/fft.h"
#include "patterns/place.h"
#include "patterns/sparse/sparse.h"

#include <pleiad/fourier.h>

enum { OUT, X, KERNEL };
enum { MOST_DIRECT_WEIGHTS = 128 };

static void check(struct call *call, const struct operation_value *value, struct view *views) {
    const struct view *out = &views[OUT], *x = &views[X], *kernel = &views[KERNEL];
    const int64_t edge = value->options[0];
    call->takes = TAKES_ALL;
    views[X] = call_input(call, "x", value->arrays[X]);
    views[KERNEL] = call_input(call, "kernel", value->arrays[KERNEL]);
    views[OUT] = call_output(call, "out", value->arrays[OUT]);
    CALL_REQUIRE(call, edge == PLD_CYCLIC || edge == PLD_PADDED,
                 "edge is %d, not PLD_CYCLIC or PLD_PADDED", (int)edge);
    require_axes(call, "x", x);
    CALL_REQUIRE(call, type_is_real(type_of_parts(x->type)),
                 "x is %s, and must be real or complex; pld_copy converts", type_name(x->type));
    require_same_type(call, "x", x, "out", out);
    require_same_type(call, "kernel", kernel, "out", out);
    require_same_shape(call, "x", x, "out", out);
    CALL_REQUIRE(call, kernel->dimensions == x->dimensions, "x %s, kernel %s; see pld_new_axis",
                 view_shape(x).text, view_shape(kernel).text);
}

/* ---- Moving elements about. All views are in the order of the output's memory. */

/* The part of `all` with these extents, from `first` on. */
static struct view corner(struct view all, const int64_t *first, const int64_t *extents) {
    for (int axis = 0; axis < all.dimensions; axis++)
        all = view_between(all, axis, first[axis], first[axis] + extents[axis]);
    return all;
}

static const int64_t origin[MOST_AXES];

/* A new array that has x from `first` on, and zeros around it. */
static struct view among_zeros(struct call *call, const struct view *x, const int64_t *first,
                               const int64_t *extents) {
    const struct view shape = shape_of_extents(x->dimensions, extents, PLD_ROW_MAJOR),
                      all = call_temporary(call, x->type, &shape, NULL);
    ARITHMETIC(call, copy, all, view_of(pld_int(0)));
    ARITHMETIC(call, copy, corner(all, first, x->extent), *x);
    return all;
}

/* to[i] = from[i + shift], modulo from's extents, which are at least to's. */
// NOLINTNEXTLINE(misc-no-recursion): once for each axis
static void copy_rolled(struct call *call, struct view to, struct view from, const int64_t *shift,
                        int axis) {
    if (axis == to.dimensions || !view_size(&to)) {
        map_copy(call, &to, &from);
        return;
    }
    const int64_t period = from.extent[axis], first = (shift[axis] % period + period) % period;
    const int64_t extent = to.extent[axis], head = least_of(extent, period - first);
    copy_rolled(call, view_between(to, axis, 0, head),
                view_between(from, axis, first, first + head), shift, axis + 1);
    if (head < extent)
        copy_rolled(call, view_between(to, axis, head, extent),
                    view_between(from, axis, 0, extent - head), shift, axis + 1);
}

/* x with all that lies beyond its edges within the kernel's reach. */
static struct view padded(struct call *call, const struct view *x, const struct view *kernel,
                          pld_edge edge) {
    int64_t extents[MOST_AXES] = {0}, before[MOST_AXES] = {0}, back[MOST_AXES] = {0},
            filled[MOST_AXES] = {0};
    for (int axis = 0; axis < x->dimensions; axis++) {
        extents[axis] = x->extent[axis] + kernel->extent[axis] - 1;
        before[axis] = (kernel->extent[axis] - 1) / 2, back[axis] = -before[axis],
        filled[axis] = x->extent[axis];
    }
    if (edge == PLD_PADDED) return among_zeros(call, x, before, extents);
    const struct view shape = shape_of_extents(x->dimensions, extents, PLD_ROW_MAJOR),
                      all = call_temporary(call, x->type, &shape, NULL);
    if (call_ok(call)) copy_rolled(call, corner(all, origin, filled), *x, back, 0);
    for (int axis = x->dimensions - 1; axis >= 0; axis--)
        while (filled[axis] < extents[axis] && call_ok(call)) { /* what is there is repeated */
            const int64_t done = filled[axis], more = least_of(done, extents[axis] - done);
            filled[axis] += more;
            const struct view part = corner(all, origin, filled);
            ARITHMETIC(call, copy, view_between(part, axis, done, done + more),
                       view_between(part, axis, 0, more));
        }
    return all;
}

/* ---- By the definition */

struct direct {
    struct view weights;
    struct convolve_argument argument;
};

/* The second box is the first corner of what the first needs. */
static void convolve_box(struct call *call, const struct view boxes[2], const void *context) {
    const struct direct *direct = context;
    const struct device *device = call_device_for(call, boxes, view_whole(boxes));
    struct view needed = boxes[1];
    for (int axis = 0; axis < needed.dimensions; axis++)
        needed.extent[axis] += direct->weights.extent[axis] - 1;
    const struct view x =
        view_is_in_one_tile(&needed) ? needed : map_snapshot(call, &needed, needed.type, device);
    const struct piece_operand operands[] = {
        whole_operand(boxes, direct->argument.only_repairs ? PLD_READ_WRITE : PLD_WRITE),
        whole_operand(&x, PLD_READ), whole_operand(&direct->weights, PLD_READ)};
    const double terms = direct->argument.only_repairs ? 1 : (double)view_size(&direct->weights);
    piece_submit(call, device,
                 &(struct job){&convolve_kernel, &direct->argument, sizeof direct->argument,
                               2 * terms * (double)view_size(boxes)},
                 CONVOLVE_OPERANDS, operands);
    if (x.array != needed.array) call_drop(call, &x);
}

/* ---- Through transforms */

static struct view spectrum_of(struct call *call, const struct view *x, const int64_t *lengths) {
    struct view shape = shape_of_extents(x->dimensions, lengths, PLD_ROW_MAJOR);
    const struct view all =
        views_have_one_shape(x, &shape) ? *x : among_zeros(call, x, origin, lengths);
    if (type_is_real(x->type)) shape.extent[x->dimensions - 1] = lengths[x->dimensions - 1] / 2 + 1;
    const struct view spectrum = call_temporary(call, type_as_complex(x->type), &shape, NULL);
    fft_submit(call, spectrum, all, PLD_AXIS(x->dimensions) - 1, true);
    if (all.array != x->array) call_drop(call, &all);
    return spectrum;
}

/* A cyclic x that is no smaller than the kernel needs no padding. */
static void by_transforms(struct call *call, const struct view *views,
                          const struct view *with_edges, pld_edge edge) {
    const struct view *x = &views[X], *kernel = &views[KERNEL];
    bool is_periodic = edge == PLD_CYCLIC;
    for (int axis = 0; axis < x->dimensions; axis++)
        is_periodic &= kernel->extent[axis] <= x->extent[axis];
    if (!is_periodic) x = with_edges;
    int64_t lengths[MOST_AXES] = {0}, shift[MOST_AXES] = {0};
    for (int axis = 0; axis < x->dimensions; axis++) {
        for (lengths[axis] = x->extent[axis]; !is_periodic && !fft_is_smooth(lengths[axis]);)
            lengths[axis]++;
        shift[axis] = is_periodic ? kernel->extent[axis] / 2 : kernel->extent[axis] - 1;
    }
    const struct view shape = shape_of_extents(x->dimensions, lengths, PLD_ROW_MAJOR);
    const struct view product = spectrum_of(call, x, lengths),
                      filter = spectrum_of(call, kernel, lengths);
    ARITHMETIC(call, multiply, filter, filter, view_of(pld_real(1 / (double)view_size(&shape))));
    ARITHMETIC(call, multiply, product, product, filter);
    call_drop(call, &filter);
    const struct view result =
        type_is_real(x->type) ? call_temporary(call, x->type, &shape, NULL) : product;
    fft_submit(call, result, product, PLD_AXIS(x->dimensions) - 1, false);
    if (call_ok(call)) copy_rolled(call, views[OUT], result, shift, 0);
}

static void submit(struct call *call, const struct operation_value *value, struct view *views) {
    const pld_edge edge = (pld_edge)value->options[0];
    const struct view *out = &views[OUT];
    const int64_t weights = view_size(&views[KERNEL]);
    const struct work work = {.bytes = 4 * (double)view_bytes(out),
                              .flops = 2 * (double)view_size(out) *
                                       (double)least_of(weights, MOST_DIRECT_WEIGHTS)};
    const struct operand operands[] = {{*out, PLD_WRITE}, {view_stored(&views[X]), PLD_READ}};
    call_place(call, work, 0, 2, operands);
    if (weights > MOST_DIRECT_WEIGHTS && edge == PLD_CYCLIC) /* others are padded to good lengths */
        fft_make_room(call, out, PLD_AXIS(out->dimensions) - 1, 2, operands);
    if (!weights) ARITHMETIC(call, copy, *out, view_of(pld_int(0)));
    if (!weights || !view_size(out)) return;
    const struct order order = order_in_memory(out);
    for (int i = OUT; i <= KERNEL; i++)
        views[i] = view_arranged(sparse_expand(call, &views[i]), order);
    const struct view with_edges = padded(call, &views[X], &views[KERNEL], edge);
    const struct direct direct = {map_snapshot(call, &views[KERNEL], out->type, call->device),
                                  {weights > MOST_DIRECT_WEIGHTS}};
    if (direct.argument.only_repairs && call_ok(call))
        by_transforms(call, views, &with_edges, edge);
    boxes_visit(call, *out, corner(with_edges, origin, out->extent), 1, convolve_box, &direct);
}

pld_future pld_convolve(pld_array out, pld_array x, pld_array kernel, pld_edge edge) {
    static const struct operation_class class = {__func__, check, submit, 0};
    return PERFORM(class, .arrays = {out, x, kernel}, .options = {edge});
}
