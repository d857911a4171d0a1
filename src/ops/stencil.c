#include "patterns/stencil.h"

#include "call/perform.h"
#include "call/scalar.h"
#include "ops/check.h"
#include "ops/function.h"

#include <inttypes.h>
#include <pleiad/stencil.h>
#include <pleiad/view.h>

_Static_assert((int)EDGE_NEAREST == (int)PLD_NEAREST && (int)EDGE_CYCLIC == (int)PLD_CYCLIC &&
                   (int)EDGE_PADDED == (int)PLD_PADDED,
               "an edge is its own rule");

enum { OUT, INPUTS };
enum { WINDOW = OPERAND_COUNT + 1, RADIUS, EDGE, PADDING };
enum window_state { WINDOW_GOOD, WINDOW_NULL, WINDOW_RESERVED };

static pld_window window_of(const struct operation_value *value) {
    return (pld_window){.radius = value->options[RADIUS],
                        .edge = (pld_edge)value->options[EDGE],
                        .padding = real_of_option(value->options[PADDING])};
}

static int64_t rim_of(const pld_window *window) {
    return window->edge == PLD_UNTOUCHED ? window->radius : 0;
}

static void check_window(struct call *call, const pld_window *window, enum window_state state) {
    CALL_REQUIRE(call, state != WINDOW_NULL, "window is NULL");
    CALL_REQUIRE(call, window->radius >= 0 && window->radius <= INT32_MAX,
                 "the window's radius is %" PRId64 ", and must be from 0 to %d", window->radius,
                 INT32_MAX);
    CALL_REQUIRE(call, window->edge >= PLD_NEAREST && window->edge <= PLD_UNTOUCHED,
                 "the window's edge is %d, and must be PLD_NEAREST, PLD_CYCLIC, PLD_PADDED or "
                 "PLD_UNTOUCHED",
                 (int)window->edge);
    CALL_REQUIRE(call, state != WINDOW_RESERVED, "the window's reserved fields are not zero");
}

static void check_output(struct call *call, const pld_function *f, const struct view *out) {
    if (!call_ok(call)) return;
    const pld_internal_code *code = &f->pld_code;
    const bool is_vector = out->dimensions == 1;
    require_vector_or_matrix(call, "out", out);
    function_check_output(call, f, out);
    CALL_REQUIRE(
        call, !strstr(code->body, is_vector ? "pld_internal_in_matrix" : "pld_internal_in_vector"),
        "out %s, but %s gives PLD_AT %s", view_shape(out).text, code->result.name,
        is_vector ? "two offsets" : "one offset");
}

static void check_padding(struct call *call, const pld_function *f, const pld_window *window) {
    for (int k = 0; window->edge == PLD_PADDED && call_ok(call) && k < f->pld_code.count; k++) {
        const pld_internal_parameter *parameter = &f->pld_code.parameters[k];
        if (parameter_kind(parameter) == PLD_INTERNAL_NEAR)
            scalar_check(call, "the window's padding", view_of(pld_real(window->padding)),
                         parameter_type(parameter));
    }
}

/* An offset beyond the extent finds nothing that a nearer one does not, so a task need not look so
 * far, and its workspace stops growing. Bringing offsets back takes the slower watched loop, which
 * is not worth it for a small radius. Without that loop, all offsets are only limited, and alike.
 */
static int64_t reach_along(int axis, const pld_function *f, const pld_window *window,
                           const struct view *out) {
    enum { SMALL_RADIUS = 32 };
    if (f->pld_watched) return least_of(window->radius, most_of(out->extent[axis], SMALL_RADIUS));
    if (window->edge == PLD_CYCLIC) return window->radius;
    return least_of(window->radius, most_of(out->extent[ROWS], out->extent[COLUMNS]));
}

static struct stencil_argument argument_for(const pld_function *f, const pld_window *window,
                                            const struct view *out) {
    struct stencil_argument argument = {
        .function = f,
        .radius = window->radius,
        .rule = window->edge == PLD_UNTOUCHED ? EDGE_NEAREST : (enum edge_rule)window->edge,
        .padding = window->padding,
        .is_vector = out->dimensions == 1};
    const int64_t farthest = stencil_farthest_offset(&f->pld_code);
    for (int axis = ROWS; axis < out->dimensions; axis++) {
        argument.extent[axis] = out->extent[axis];
        argument.reach[axis] = reach_along(axis, f, window, out);
        argument.is_watched = argument.is_watched || farthest > argument.reach[axis];
    }
    return argument;
}

static struct piece inside_rim(const struct view *out, int64_t rim) {
    struct piece part = view_whole(out);
    for (int axis = ROWS; axis < out->dimensions; axis++) {
        part.first[axis] = rim;
        part.extent[axis] = most_of(0, part.extent[axis] - 2 * rim);
    }
    return part;
}

static void check(struct call *call, const struct operation_value *value, struct view *views) {
    const pld_function *f = value->function;
    const pld_window window = window_of(value);
    check_window(call, &window, (enum window_state)value->options[WINDOW]);
    function_inputs(call, value, true, views + INPUTS);
    views[OUT] = (rim_of(&window) ? call_update : call_output)(call, "out", value->arrays[OUT]);
    check_output(call, f, &views[OUT]);
    check_padding(call, f, &window);
    if (call_ok(call)) function_check_shapes(call, f, views + INPUTS, "out", &views[OUT]);
}

static void submit(struct call *call, const struct operation_value *value, struct view *views) {
    const pld_function *f = value->function;
    const struct view *out = &views[OUT];
    const pld_window window = window_of(value);
    struct map_operand prepared[1 + FUNCTION_MOST_OPERANDS];
    function_place(call, f, (struct operand){*out, rim_of(&window) ? PLD_READ_WRITE : PLD_WRITE},
                   views + INPUTS, out, prepared);
    stencil_submit(call, argument_for(f, &window, out), function_flops(&f->pld_code),
                   inside_rim(out, rim_of(&window)), prepared);
}

pld_future pld_stencil_n(pld_array out, const pld_function *f, const pld_window *window, int count,
                         const pld_array *operands) {
    static const struct operation_class class = {"pld_stencil", check, submit, 0};
    const pld_window given = window ? *window : (pld_window){0};
    const enum window_state state = !window                    ? WINDOW_NULL
                                    : RESERVED_IS_ZERO(&given) ? WINDOW_GOOD
                                                               : WINDOW_RESERVED;
    const int64_t padding = given.edge == PLD_PADDED ? option_of_real(given.padding) : 0;
    return PERFORM(class, .arrays = {out}, .function = f,
                   .options = {count, state, given.radius, given.edge, padding},
                   .attached = {attach_operands(count, operands)});
}
