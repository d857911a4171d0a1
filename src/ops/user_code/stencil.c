#include "patterns/stencil.h"

#include "call/perform.h"
#include "call/scalar.h"
#include "ops/check.h"
#include "ops/user_code/function.h"
#include "patterns/stand_in.h"

#include <inttypes.h>
#include <pleiad/stencil.h>
#include <pleiad/view.h>

_Static_assert((int)EDGE_NEAREST == (int)PLD_NEAREST && (int)EDGE_CYCLIC == (int)PLD_CYCLIC &&
                   (int)EDGE_PADDED == (int)PLD_PADDED,
               "an edge is its own rule");

enum { OUT, INPUTS };
enum { EDGE = OPERAND_COUNT + 1, PADDING, FIRST_RADII, LAST_RADII }; /* for the ranks to compare */
enum { WINDOW = 1 };                                                 /* what is attached */

static const pld_window *window_of(const struct operation_value *value) {
    return value->attached[WINDOW].data;
}

static int64_t radius_along(const pld_window *window, int axis) {
    return window->radius ? window->radius : window->radii[axis];
}

static bool has_rim(const pld_window *window) {
    bool has = false;
    for (int axis = 0; axis < MOST_AXES; axis++)
        has |= window->edge == PLD_UNTOUCHED && radius_along(window, axis);
    return has;
}

static void check_window(struct call *call, const pld_window *window) {
    CALL_REQUIRE(call, window->radius >= 0 && window->radius <= INT32_MAX,
                 "the window's radius is %" PRId64 ", and must be from 0 to %d", window->radius,
                 INT32_MAX);
    for (int axis = 0; axis < MOST_AXES && !window->radius; axis++) {
        CALL_REQUIRE(call, window->radii[axis] >= 0 && window->radii[axis] <= INT32_MAX,
                     "the window's radii[%d] is %" PRId64 ", and must be from 0 to %d", axis,
                     window->radii[axis], INT32_MAX);
    }
    CALL_REQUIRE(call, window->edge >= PLD_NEAREST && window->edge <= PLD_UNTOUCHED,
                 "the window's edge is %d, and must be PLD_NEAREST, PLD_CYCLIC, PLD_PADDED or "
                 "PLD_UNTOUCHED",
                 (int)window->edge);
}

static void check_output(struct call *call, const pld_function *f, const pld_window *window,
                         const struct view *out) {
    static const struct {
        const char *call, *count;
    } offsets[] = {{"pld_internal_in_vector", "one offset"},
                   {"pld_internal_in_matrix", "two offsets"},
                   {"pld_internal_in_3d", "three offsets"},
                   {"pld_internal_in_4d", "four offsets"}};
    if (!call_ok(call)) return;
    const pld_internal_code *code = &f->pld_code;
    require_axes(call, "out", out);
    function_check_output(call, f, out);
    for (int axis = 0; axis < MOST_AXES; axis++) {
        CALL_REQUIRE(call, axis + 1 == out->dimensions || !strstr(code->body, offsets[axis].call),
                     "out %s, but %s gives PLD_AT %s", view_shape(out).text, code->result.name,
                     offsets[axis].count);
        CALL_REQUIRE(call, window->radius || !window->radii[axis] || (code->version & 0xff) >= 3,
                     "the window has radii, but %s was compiled with older headers",
                     code->result.name);
    }
}

static void check_padding(struct call *call, const pld_function *f, const pld_window *window) {
    for (int k = 0; window->edge == PLD_PADDED && call_ok(call) && k < f->pld_code.count; k++) {
        const pld_internal_parameter *parameter = &f->pld_code.parameters[k];
        if (parameter_kind(parameter) == PLD_INTERNAL_NEAR)
            scalar_check(call, "the window's padding", view_of(pld_real(window->padding)),
                         parameter_own_type(parameter));
    }
}

/* An offset beyond the extent finds nothing that a nearer one does not, so a task need not look so
 * far, and its workspace stops growing. Bringing offsets back takes the slower watched loop, which
 * is not worth it for a small radius. Without that loop, all offsets are only limited, and alike.
 */
static int64_t reach_along(int axis, const pld_function *f, const pld_window *window,
                           const struct view *out) {
    enum { SMALL_RADIUS = 32 };
    const int64_t radius = radius_along(window, axis);
    if (f->pld_watched) return least_of(radius, most_of(out->extent[axis], SMALL_RADIUS));
    if (window->edge == PLD_CYCLIC) return radius;
    return least_of(radius, most_of(out->extent[ROWS], out->extent[COLUMNS]));
}

static struct stencil_argument argument_for(const pld_function *f, const pld_window *window,
                                            const struct view *out, struct order order) {
    struct stencil_argument argument = {
        .function = f,
        .dimensions = out->dimensions,
        .keeps_rims = has_rim(window),
        .rule = window->edge == PLD_UNTOUCHED ? EDGE_NEAREST : (enum edge_rule)window->edge,
        .padding = window->edge == PLD_PADDED ? window->padding : 0};
    for (int axis = ROWS; axis < out->dimensions; axis++) {
        argument.order[axis] = order.axes[axis];
        argument.radii[axis] = radius_along(window, axis);
        argument.extent[axis] = out->extent[axis];
        argument.reach[axis] = reach_along(axis, f, window, out);
        argument.is_watched |= stencil_farthest_offset(&f->pld_code, axis) > argument.reach[axis];
    }
    return argument;
}

/* Of the output as a matrix. A tensor's kernel leaves out the other rims. */
static struct piece inside_rim(const struct view *matrix, const struct stencil_argument *argument) {
    struct piece part = view_whole(matrix);
    for (int i = 0; i < argument->dimensions && argument->keeps_rims; i++) {
        const int axis = argument->order[i];
        const int64_t rim = argument->radii[axis], inside = argument->extent[axis] - 2 * rim;
        if (inside <= 0) return (struct piece){0};
        if (i == ROWS || argument->dimensions == 2)
            part = piece_between(part, i, rim, rim + inside);
    }
    return part;
}

static void check(struct call *call, const struct operation_value *value, struct view *views) {
    const pld_function *f = value->function;
    const pld_window *window = window_of(value) ? window_of(value) : &(pld_window){0};
    call->takes = TAKES_TENSORS | TAKES_UNSIGNED;
    CALL_REQUIRE(call, window_of(value), "window is NULL");
    check_window(call, window);
    function_inputs(call, value, true, views + INPUTS);
    views[OUT] = (has_rim(window) ? call_update : call_output)(call, "out", value->arrays[OUT]);
    check_output(call, f, window, &views[OUT]);
    check_padding(call, f, window);
    if (call_ok(call)) function_check_shapes(call, f, views + INPUTS, "out", &views[OUT]);
}

static void submit(struct call *call, const struct operation_value *value, struct view *views) {
    const pld_function *f = value->function;
    const struct view *out = &views[OUT];
    const pld_window *window = window_of(value);
    const int count = 1 + f->pld_code.count;
    struct map_operand prepared[1 + FUNCTION_MOST_OPERANDS];
    function_place(call, f, (struct operand){*out, has_rim(window) ? PLD_READ_WRITE : PLD_WRITE},
                   views + INPUTS, out, prepared);
    if (!view_size(out)) return;
    const struct order order = view_is_tensor(out) ? order_in_memory(out) : NATURAL_ORDER;
    if (view_is_tensor(out))
        as_matrices(call, (struct joining){order, 1, true}, count, prepared);
    else
        as_elements(call, NULL, count, prepared);
    function_hold(call, count, prepared);
    const struct stencil_argument argument = argument_for(f, window, out, order);
    if (call_ok(call))
        stencil_submit(call, argument, function_flops(&f->pld_code),
                       inside_rim(&prepared->view, &argument), prepared);
    stand_ins_return(call, NULL);
}

static int64_t two_radii(const pld_window *window, int axis) {
    return (int64_t)((uint64_t)radius_along(window, axis) << 32 ^
                     (uint64_t)radius_along(window, axis + 1));
}

pld_future pld_stencil_n(pld_array out, const pld_function *f, const pld_window *window, int count,
                         const pld_array *operands) {
    static const struct operation_class class = {"pld_stencil", check, submit, 0};
    const pld_window given = window ? *window : (pld_window){0};
    const int64_t padding = given.edge == PLD_PADDED ? option_of_real(given.padding) : 0;
    return PERFORM(
        class, .arrays = {out}, .function = f,
        .options = {count, [EDGE] = given.edge, [PADDING] = padding,
                    [FIRST_RADII] = two_radii(&given, 0), [LAST_RADII] = two_radii(&given, 2)},
        .attached = {attach_operands(count, operands), [WINDOW] = {window, sizeof *window}});
}
