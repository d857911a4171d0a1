#include "patterns/reduce_axes.h"

#include "codelets/reduce/reducer.h"
#include "patterns/arithmetic.h"
#include "patterns/rows.h"
#include "patterns/terms.h"

struct reducing {
    const pld_reducer *op;
    double flops;
    unsigned axes;
};

struct view with_reduced_axes(struct view out, unsigned axes, int dimensions) {
    for (int axis = 0; axis < dimensions && out.dimensions < dimensions; axis++)
        if (axes & PLD_AXIS(axis)) out = view_with_axis(out, axis);
    return out;
}

static struct reduce_argument argument_for(const pld_reducer *op, double flops, pld_type type) {
    return (struct reduce_argument){reducer_reduction(op), OF_ELEMENTS, type, op, .flops = flops};
}

/* The kept axes are the rows of a matrix, and the others its columns. */
static void reduce_as_matrix(struct call *call, struct reducing how, struct view out,
                             struct view x) {
    const int kept = x.dimensions - __builtin_popcount(how.axes);
    const struct joining joining = {order_ending_in(order_in_memory(&x), x.dimensions, how.axes),
                                    kept, false};
    const bool is_whole = view_size(&out) == 1;
    struct map_operand results = {out, PLD_WRITE, false}, input = {x, PLD_READ, false};
    as_matrices(call, joining, 1, &results);
    if (is_whole)
        as_elements(call, NULL, 1, &input);
    else
        as_matrices(call, joining, 1, &input);
    input.view = as_terms(call, &input.view, out.type);
    results.view = view_pick(as_held(call, &results.view, PLD_WRITE), COLUMNS, 0);
    fold_submit(call,
                (struct fold){.argument = argument_for(reducer_held(how.op, x.type), how.flops,
                                                       input.view.type)},
                is_whole ? PLD_ALL : PLD_EACH_ROW, &results.view, 1, &input);
}

/* The runs of axes in memory that are reduced and kept in turn, leaving out those of extent 1. */
struct runs_of_axes {
    int count;
    bool ends_reduced;
    int first[MOST_AXES]; /* the places in memory order at which they begin */
    int64_t extent[MOST_AXES];
};

static struct runs_of_axes runs_of(const struct view *x, struct order order, unsigned axes) {
    struct runs_of_axes runs = {0};
    for (int place = 0; place < x->dimensions; place++) {
        const int64_t extent = x->extent[order.axes[place]];
        const bool is_reduced = axes & PLD_AXIS(order.axes[place]);
        if (extent == 1) continue;
        if (!runs.count || is_reduced != runs.ends_reduced)
            runs.first[runs.count] = place, runs.extent[runs.count++] = 1;
        runs.extent[runs.count - 1] *= extent;
        runs.ends_reduced = is_reduced;
    }
    return runs;
}

/* Between two kept runs, whose results must be enough to occupy a device. */
static bool suits_slabs(struct reducing how, const struct runs_of_axes *runs,
                        const struct view *x) {
    enum { LEAST_WIDTH = 16, LEAST_RESULTS = 4096 };
    return runs->count == 3 && !runs->ends_reduced && reducer_is_built_in(how.op) &&
           type_has_kernels(x->type) && view_size(x) && runs->extent[2] >= LEAST_WIDTH &&
           runs->extent[0] * runs->extent[2] >= LEAST_RESULTS;
}

static void reduce_slabs(struct call *call, struct reducing how, const struct runs_of_axes *runs,
                         struct view out, struct view x) {
    struct map_operand operands[] = {{out, PLD_WRITE, false}, {x, PLD_READ, false}};
    as_matrices(call, (struct joining){order_in_memory(&x), runs->first[1], false}, 2, operands);
    struct reduce_argument argument = argument_for(how.op, how.flops, x.type);
    argument.over = REDUCE_ROWS, argument.first = argument.last = true;
    rows_submit(call,
                (struct job){&reduce_slabs_kernel, &argument, sizeof argument,
                             (double)(runs->extent[1] * runs->extent[2])},
                2, (struct view[]){operands[0].view, operands[1].view});
}

/* The fastest run goes first, so that no copy of x is needed. Sums of floats are rounded only at
 * the end. */
// NOLINTNEXTLINE(misc-no-recursion): the second step has fewer runs
static void reduce_in_two(struct call *call, struct reducing how, const struct runs_of_axes *runs,
                          struct view out, struct view x) {
    const struct order order = order_in_memory(&x);
    const unsigned axes = places_in(order, x.dimensions, how.axes),
                   fastest = axes >> runs->first[runs->count - 1] << runs->first[runs->count - 1];
    const pld_type type = how.op == PLD_SUM && out.type == PLD_F32 ? PLD_F64 : out.type;
    out = view_arranged(out, order), x = view_arranged(x, order);
    struct view shape = x;
    for (int axis = 0; axis < x.dimensions; axis++)
        if (fastest & PLD_AXIS(axis)) shape.extent[axis] = 1;
    const struct view between = call_temporary(call, type, &shape, NULL);
    const struct view results = type == out.type ? out : call_temporary(call, type, &out, NULL);
    reduce_axes(call, between, how.op, how.flops, fastest, x);
    reduce_axes(call, results, how.op, how.flops, axes, between);
    if (type != out.type) map_copy(call, &out, &results);
    call_drop(call, &between);
}

/* Neighbours are multiplied in pairs, until one is left. */
static void multiply_complex(struct call *call, unsigned axes, struct view out, struct view x) {
    if (!view_size(&x)) {
        ARITHMETIC(call, copy, out, view_of(pld_int(1)));
        return;
    }
    x = map_snapshot(call, &x, PLD_C128, NULL);
    for (int axis = 0; axis < x.dimensions; axis++)
        for (int64_t length;
             axes & PLD_AXIS(axis) && call_ok(call) && (length = x.extent[axis]) > 1;) {
            const struct view evens = view_range(x, axis, 0, length, 2),
                              halved = map_snapshot(call, &evens, x.type, NULL);
            const struct view paired = view_between(halved, axis, 0, length / 2);
            ARITHMETIC(call, multiply, paired, paired, view_range(x, axis, 1, length, 2));
            call_drop(call, &x);
            x = halved;
        }
    map_copy(call, &out, &x);
}

// NOLINTNEXTLINE(misc-no-recursion): for the parts of complex numbers, and a second step
void reduce_axes(struct call *call, struct view out, const pld_reducer *op, double flops,
                 unsigned axes, struct view x) {
    if (!call_ok(call) || !view_size(&out)) return;
    if (type_is_complex(x.type) && op == PLD_PRODUCT) {
        multiply_complex(call, axes, out, x);
        return;
    }
    if (type_is_complex(x.type)) {
        for (int part = 0; part < 2; part++)
            reduce_axes(call, view_of_parts(out, part), op, flops, axes, view_of_parts(x, part));
        return;
    }
    const struct reducing how = {op, flops, axes};
    const struct runs_of_axes runs = runs_of(&x, order_in_memory(&x), axes);
    struct stand_in *mark = call->stand_ins;
    if (suits_slabs(how, &runs, &x))
        reduce_slabs(call, how, &runs, out, x);
    else if (runs.count > 2 && runs.ends_reduced && op != PLD_PRODUCT && view_size(&x))
        reduce_in_two(call, how, &runs, out, x);
    else
        reduce_as_matrix(call, how, out, x);
    stand_ins_return(call, mark);
}
