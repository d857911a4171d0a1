/* A transform goes in stages, each along some axes that follow one another in memory. A stage along
 * the axis that tiles cut works on a stand-in, which is cut along the others. So each element
 * crosses to that and back, and no device has more than its share. */
#include "patterns/fourier/fft.h"

#include "net/cluster.h"

enum { SMALL_BYTES = 64 << 10 }; /* which are not worth sharing */

/* The axes are in the order of memory. */
struct stage {
    enum fft_kind kind;
    int first, end;
};

static bool is_shared(const struct view *out, const struct view *x) {
    return (!view_is_in_one_tile(out) || !view_is_in_one_tile(x)) && view_bytes(out) > SMALL_BYTES;
}

/* Whether lines are too few to occupy the devices that have them, or a host's cores. */
static bool are_few_and_long(const struct call *call, int64_t lines, int64_t length, bool is_cut) {
    enum { FEW = 4, LONG = 1 << 12, LONG_FOR_CORES = 1 << 18, GOOD_FACTOR = 64 };
    if (is_cut) return length >= LONG && lines < most_of(FEW, ranks_count());
    const pld_device *device = &call->device->info;
    return !device->is_gpu && device->cores >= FEW * lines && length >= LONG_FOR_CORES &&
           fft_lesser_factor(length) >= GOOD_FACTOR;
}

// NOLINTNEXTLINE(misc-no-recursion): once for each axis
static void line_by_line(struct call *call, enum fft_kind kind, int axis, struct view out,
                         struct view x) {
    if (x.dimensions == 1) {
        fft_long(call, kind, out, x);
        return;
    }
    const int other = !axis;
    for (int64_t i = 0; i < x.extent[other] && call_ok(call); i++)
        line_by_line(call, kind, axis - (axis > 0), view_pick(out, other, i),
                     view_pick(x, other, i));
}

static void run_stage(struct call *call, struct stage stage, struct view out, struct view x) {
    enum { MOST_CALLS_ON_A_GPU = 8 };
    const struct view *full = stage.kind == FFT_TO_REAL ? &out : &x;
    const int dimensions = x.dimensions, count = stage.end - stage.first;
    const int64_t outer = extents_between(&x, 0, stage.first);
    struct fft_argument how = {stage.kind, {1, 1, 1}, extents_between(&x, stage.end, dimensions)};
    for (int i = 0; i < count; i++)
        how.lengths[FFT_MOST_AXES - count + i] = full->extent[stage.first + i];
    const bool is_cut = outer == 1 && is_shared(&out, &x);
    if (count == 1 && are_few_and_long(call, outer * how.inner, how.lengths[FFT_LAST], is_cut)) {
        line_by_line(call, stage.kind, stage.first, out, x);
        return;
    }
    struct joining joining = {NATURAL_ORDER, stage.first, true};
    if (is_cut || fft_is_real(&how) || (call->device->info.is_gpu && outer > MOST_CALLS_ON_A_GPU)) {
        joining.order =
            order_ending_in(NATURAL_ORDER, dimensions, PLD_AXIS(stage.end) - PLD_AXIS(stage.first));
        joining.split = dimensions - count;
        how.inner = 1;
    }
    fft_rows(call, &how, joining, out, x);
}

/* The stage that ends with this axis, of those that are left. An axis that is cut goes alone. */
static struct stage stage_ending_at(int last, unsigned left, enum fft_kind kind, bool is_cut) {
    int first = last;
    while (first > is_cut && last - first + 1 < FFT_MOST_AXES && left & PLD_AXIS(first - 1))
        first--;
    return (struct stage){kind, first, last + 1};
}

static unsigned axes_of(struct stage stage) { return PLD_AXIS(stage.end) - PLD_AXIS(stage.first); }

/* From the fastest axis to the slowest. With no axes, it copies. */
static void run_complex(struct call *call, enum fft_kind kind, unsigned left, struct view out,
                        struct view x) {
    if (!left && !views_coincide(&out, &x)) map_copy(call, &out, &x);
    for (int last = x.dimensions - 1; last >= 0 && call_ok(call); last--) {
        if (!(left & PLD_AXIS(last))) continue;
        const struct stage stage = stage_ending_at(last, left, kind, is_shared(&out, &x));
        run_stage(call, stage, out, x);
        left -= axes_of(stage), x = out;
    }
}

void fft_make_room(struct call *call, const struct view *shape, unsigned axes, int count,
                   const struct operand *operands) {
    bool is_smooth = true;
    for (int axis = 0; axis < shape->dimensions; axis++)
        is_smooth = is_smooth && (!(axes & PLD_AXIS(axis)) || fft_is_smooth(shape->extent[axis]));
    if (!is_smooth) call_make_room(call, FFT_ROUGH_WORKSPACE, count, operands);
}

void fft_submit(struct call *call, struct view out, struct view x, unsigned axes, bool is_forward) {
    if (views_may_overlap(&out, &x) && (out.type != x.type || !views_coincide(&out, &x)))
        x = map_snapshot(call, &x, x.type, NULL);
    if (!call_ok(call)) return;
    const bool is_real = out.type != x.type;
    const struct order order = order_in_memory(type_is_real(out.type) ? &x : &out);
    unsigned left = places_in(order, x.dimensions, axes);
    unsigned halved =
        is_real ? places_in(order, x.dimensions, PLD_AXIS(31 - __builtin_clz(axes))) : 0;
    out = view_arranged(out, order), x = view_arranged(x, order);
    for (int axis = x.dimensions - 1; axis >= 0;
         axis--) { /* an extent of 1 would only be in the way */
        const unsigned slower = PLD_AXIS(axis) - 1;
        if (x.extent[axis] > 1 || halved & PLD_AXIS(axis)) continue;
        out = view_pick(out, axis, 0), x = view_pick(x, axis, 0);
        left = (left & slower) | (left >> 1 & ~slower),
        halved = (halved & slower) | (halved >> 1 & ~slower);
    }
    if (!is_real) {
        run_complex(call, is_forward ? FFT_FORWARD : FFT_BACKWARD, left, out, x);
        return;
    }
    const struct stage stage = stage_ending_at(
        __builtin_ctz(halved), left, is_forward ? FFT_FROM_REAL : FFT_TO_REAL, is_shared(&out, &x));
    if (is_forward) {
        run_stage(call, stage, out, x);
        run_complex(call, FFT_FORWARD, left - axes_of(stage), out, out);
        return;
    }
    const struct view spectrum =
        call_temporary(call, x.type, &x, NULL); /* the last stage overwrites it */
    run_complex(call, FFT_BACKWARD, left - axes_of(stage), spectrum, x);
    if (call_ok(call)) run_stage(call, stage, out, spectrum);
    call_drop(call, &spectrum);
}
