#include "patterns/fourier/fft.h"

#include "call/perform.h"
#include "ops/check.h"
#include "patterns/arithmetic.h"
#include "patterns/place.h"
#include "patterns/sparse/sparse.h"

#include <inttypes.h>
#include <pleiad/fourier.h>

enum { OUT, X };
enum { DIRECTION, AXES };

static void check_types(struct call *call, int64_t direction, const struct view *out,
                        const struct view *x) {
    CALL_REQUIRE(call, type_is_real(type_of_parts(x->type)),
                 "x is %s, and must be real or complex; pld_copy converts", type_name(x->type));
    CALL_REQUIRE(call, type_of_parts(out->type) == type_of_parts(x->type),
                 "x is %s, out is %s; they must have one precision", type_name(x->type),
                 type_name(out->type));
    CALL_REQUIRE(call, type_is_complex(x->type) || type_is_complex(out->type),
                 "x and out are both real, but a spectrum is complex");
    CALL_REQUIRE(call, type_is_complex(x->type) || direction == PLD_FORWARD,
                 "x is real, and so goes only forward");
    CALL_REQUIRE(call, type_is_complex(out->type) || direction != PLD_FORWARD,
                 "out is real, and so cannot come of PLD_FORWARD");
}

static void check_shapes(struct call *call, unsigned axes, const struct view *out,
                         const struct view *x) {
    if (out->type == x->type) {
        require_same_shape(call, "x", x, "out", out);
        return;
    }
    CALL_REQUIRE(call, axes, "axes is empty, but a half spectrum needs one");
    if (!call_ok(call)) return;
    const int halved = 31 - __builtin_clz(axes);
    struct view half = type_is_real(x->type) ? *x : *out;
    CALL_REQUIRE(call, half.dimensions != x->dimensions || half.extent[halved],
                 "the real array is empty along axis %d, and has no spectrum", halved);
    half.extent[halved] = half.extent[halved] / 2 + 1;
    CALL_REQUIRE(call, views_have_one_shape(type_is_real(x->type) ? out : x, &half),
                 "x %s, out %s; the complex one must have n / 2 + 1 for the real one's n along "
                 "axis %d, and else the same extents",
                 view_shape(x).text, view_shape(out).text, halved);
}

static void check(struct call *call, const struct operation_value *value, struct view *views) {
    const int64_t direction = value->options[DIRECTION];
    const unsigned axes = (unsigned)value->options[AXES];
    call->takes = TAKES_ALL;
    views[X] = call_input(call, "x", value->arrays[X]);
    views[OUT] = call_output(call, "out", value->arrays[OUT]);
    CALL_REQUIRE(call, direction >= PLD_FORWARD && direction <= PLD_INVERSE,
                 "direction is %" PRId64 ", not a pld_direction", direction);
    require_axes(call, "x", &views[X]);
    require_axes_among(call, axes, "x", &views[X]);
    check_types(call, direction, &views[OUT], &views[X]);
    check_shapes(call, axes, &views[OUT], &views[X]);
}

static void submit(struct call *call, const struct operation_value *value, struct view *views) {
    const unsigned axes = (unsigned)value->options[AXES];
    const struct view *out = &views[OUT], *full = type_is_real(out->type) ? out : &views[X];
    int64_t length = 1;
    for (int axis = 0; axis < out->dimensions; axis++)
        length *= axes & PLD_AXIS(axis) ? full->extent[axis] : 1;
    const struct work work = {.bytes = __builtin_popcount(axes) *
                                       (double)(view_bytes(out) + view_bytes(&views[X])),
                              .flops = fft_flops(view_size(full), length)};
    const struct operand operands[] = {{*out, PLD_WRITE}, {view_stored(&views[X]), PLD_READ}};
    call_place(call, work, largest_tile_bytes(out), 2, operands);
    if (!view_size(out)) return;
    fft_make_room(call, full, axes, 2, operands);
    fft_submit(call, *out, sparse_expand(call, &views[X]), axes,
               value->options[DIRECTION] == PLD_FORWARD);
    if (value->options[DIRECTION] == PLD_INVERSE)
        ARITHMETIC(call, multiply, *out, *out, view_of(pld_real(1 / (double)length)));
}

pld_future pld_fft(pld_array out, pld_direction direction, unsigned axes, pld_array x) {
    static const struct operation_class class = {__func__, check, submit, 0};
    return PERFORM(class, .arrays = {out, x}, .options = {direction, axes});
}
