/* Eigenvalues and eigenvectors of a tridiagonal matrix. */
#include "ops/algebra/eigen.h"

#include "codelets/eigen/eigen.h"
#include "ops/check.h"
#include "patterns/place.h"
#include "patterns/stand_in.h"

#include <inttypes.h>
#include <math.h>

/* For each element of the matrix: the work of one eigenvalue, and on a GPU the time of all the
 * passes, which follow one another however few eigenvalues are wanted. */
#define FLOPS_PER_ELEMENT 250.0
#define GPU_SECONDS_PER_ELEMENT 0.25e-6

#define VECTORS_TAKE_LONGER 10.0 /* times */

enum variant { BY_INDEX, BETWEEN, WITH_VECTORS };
enum { OUT, DIAGONAL, OFF_DIAGONAL, COUNT, VECTORS };
enum { LOW = EIGEN_OPTIONS, HIGH };

pld_future eigen_perform(struct operation_value value, const pld_eigen_options *options) {
    if (options) {
        value.options[EIGEN_RESERVED_IS_SET] = !RESERVED_IS_ZERO(options);
        value.options[EIGEN_FIRST] = options->first;
        value.options[EIGEN_TOLERANCE] = option_of_real(options->tolerance);
    }
    return perform(&value);
}

void eigen_check_options(struct call *call, const struct operation_value *value, const char *name,
                         const struct view *values, int64_t order) {
    const int64_t first = value->options[EIGEN_FIRST];
    const double tolerance = real_of_option(value->options[EIGEN_TOLERANCE]);
    CALL_REQUIRE(call, !value->options[EIGEN_RESERVED_IS_SET],
                 "the reserved fields of options must be zero");
    CALL_REQUIRE(call, first >= 0, "first is %" PRId64 ", and must not be negative", first);
    CALL_REQUIRE(call, tolerance >= 0, "tolerance is %g, and must be 0 or more", tolerance);
    CALL_REQUIRE(call, !values || (first <= order && view_size(values) <= order - first),
                 "first is %" PRId64 " and %s %s, but there are %" PRId64 " eigenvalues", first,
                 name, view_shape(values).text, order);
}

static void check_matrix(struct call *call, const char *name, const struct view *views) {
    const struct view *out = &views[OUT], *d = &views[DIAGONAL], *e = &views[OFF_DIAGONAL];
    call_require_dimensions(call, name, out, 1);
    call_require_dimensions(call, "diagonal", d, 1);
    call_require_dimensions(call, "off_diagonal", e, 1);
    require_real(call, name, out);
    CALL_REQUIRE(call, d->type == out->type && e->type == out->type,
                 "diagonal is %s, off_diagonal is %s, %s is %s; pld_copy converts",
                 type_name(d->type), type_name(e->type), name, type_name(out->type));
    CALL_REQUIRE(call, view_size(e) == most_of(view_size(d) - 1, 0),
                 "diagonal %s, off_diagonal %s and must have one fewer", view_shape(d).text,
                 view_shape(e).text);
}

static void check_vectors(struct call *call, const struct view *views) {
    const struct view *vectors = &views[VECTORS], *values = &views[OUT];
    call_require_dimensions(call, "vectors", vectors, 2);
    require_same_type(call, "vectors", vectors, "values", values);
    CALL_REQUIRE(call,
                 vectors->extent[ROWS] == view_size(&views[DIAGONAL]) &&
                     vectors->extent[COLUMNS] == view_size(values),
                 "vectors %s, but diagonal %s and values %s", view_shape(vectors).text,
                 view_shape(&views[DIAGONAL]).text, view_shape(values).text);
}

static struct eigen_argument argument_of(const struct operation_value *value,
                                         const struct view *views) {
    return (struct eigen_argument){
        .order = views[DIAGONAL].extent[ROWS],
        .first = least_of(value->options[EIGEN_FIRST], views[DIAGONAL].extent[ROWS]),
        .tolerance = real_of_option(value->options[EIGEN_TOLERANCE]),
        .between = value->class->variant == BETWEEN,
        .low = real_of_option(value->options[LOW]),
        .high = real_of_option(value->options[HIGH])};
}

static void check(struct call *call, const struct operation_value *value, struct view *views) {
    const bool between = value->class->variant == BETWEEN,
               has_vectors = value->class->variant == WITH_VECTORS;
    const char *name = has_vectors ? "values" : "out";
    views[DIAGONAL] = call_input(call, "diagonal", value->arrays[DIAGONAL]);
    views[OFF_DIAGONAL] = call_input(call, "off_diagonal", value->arrays[OFF_DIAGONAL]);
    views[OUT] = (between ? call_update : call_output)(call, name, value->arrays[OUT]);
    views[COUNT] =
        between ? call_output(call, "count", value->arrays[COUNT]) : (struct view){.type = PLD_I64};
    views[VECTORS] =
        has_vectors ? call_output(call, "vectors", value->arrays[VECTORS]) : (struct view){0};
    check_matrix(call, name, views);

    const struct eigen_argument wanted = argument_of(value, views);
    eigen_check_options(call, value, name, between ? NULL : &views[OUT], wanted.order);
    if (has_vectors) check_vectors(call, views);
    if (!between) return;
    call_require_dimensions(call, "count", &views[COUNT], 0);
    require_integer(call, "count", &views[COUNT], wanted.order);
    CALL_REQUIRE(call, wanted.low <= wanted.high, "low is %g, high is %g", wanted.low, wanted.high);
}

static void bisect(struct call *call, const struct view *out, const struct view *plan,
                   const struct eigen_argument *argument) {
    const struct map_operand operands[BISECT_OPERANDS] = {
        [BISECT_OUT] = {*out, argument->between ? PLD_READ_WRITE : PLD_WRITE, false},
        [BISECT_PLAN] = {*plan, PLD_READ, true}};
    if (call_ok(call))
        map_submit(call,
                   (struct job){&eigen_bisect_kernel, argument, sizeof *argument,
                                FLOPS_PER_ELEMENT * (double)argument->order},
                   BISECT_OPERANDS, operands);
}

/* Each device that has some of the estimates finds their vectors, as many at a time as it has room
 * for. `inputs` has the kernel's operands that all tasks share. */
static void find_vectors(struct call *call, const struct view *vectors,
                         const struct view *estimates, const struct view *inputs,
                         struct eigen_argument argument) {

    for (int64_t from = 0, to; from < vectors->extent[COLUMNS] && call_ok(call); from = to) {
        const struct device *device =
            call_device_for(call, estimates, (struct piece){{from, 0}, {1, 1}});
        const int64_t most = device->capacity / 8 / (3 * argument.order * (int64_t)sizeof(double));
        to = least_of(view_next_cut(estimates, ROWS, from), from + most_of(most, 1));
        const struct view columns = view_block(vectors, 0, argument.order, from, to);
        struct stand_in *mark = call->stand_ins;
        const struct view out = view_is_in_one_tile(&columns)
                                    ? columns
                                    : stand_in_at(call, &columns, PLD_WRITE, device);
        struct piece_operand operands[VECTORS_OPERANDS] = {
            whole_operand(&out, PLD_WRITE),
            {estimates, {{from, 0}, {to - from, 1}}, .access = PLD_READ}};
        for (int i = VECTORS_PLAN; i < VECTORS_OPERANDS; i++)
            operands[i] = whole_operand(&inputs[i], PLD_READ);
        const double flops = VECTORS_TAKE_LONGER * FLOPS_PER_ELEMENT * (double)view_size(&columns);
        piece_submit(call, device,
                     &(struct job){&eigen_vectors_kernel, &argument, sizeof argument, flops},
                     VECTORS_OPERANDS, operands);
        stand_ins_return(call, mark);
    }
}

/* The vectors' tasks read the matrix after some outputs have been written. */
static struct view gathered(struct call *call, const struct view *input, const struct view *views) {
    const bool is_at_risk = views[VECTORS].array && (views_may_overlap(input, &views[OUT]) ||
                                                     views_may_overlap(input, &views[VECTORS]));
    return is_at_risk ? map_snapshot(call, input, input->type, call->device)
                      : map_gather(call, input);
}

static void submit(struct call *call, const struct operation_value *value, struct view *views) {
    struct eigen_argument argument = argument_of(value, views);
    const bool has_vectors = view_size(&views[VECTORS]);
    const double order = (double)argument.order, times = has_vectors ? VECTORS_TAKE_LONGER : 1;
    const int64_t plan_length = eigen_plan_length(argument.order);
    const struct work work = {.flops = times * FLOPS_PER_ELEMENT * order *
                                       fmin(order, (double)view_size(&views[OUT])),
                              .gpu_seconds = times * GPU_SECONDS_PER_ELEMENT * order};
    const struct operand operands[] = {{views[OUT], argument.between ? PLD_READ_WRITE : PLD_WRITE},
                                       {views[DIAGONAL], PLD_READ},
                                       {views[OFF_DIAGONAL], PLD_READ},
                                       {views[VECTORS], PLD_WRITE}};
    call_place(call, work, 2 * plan_length * (int64_t)sizeof(double), 3 + has_vectors, operands);

    const struct view inputs[VECTORS_OPERANDS] = {
        [VECTORS_PLAN] = call_temporary_vector(call, PLD_F64, plan_length, call->device),
        [VECTORS_DIAGONAL] = gathered(call, &views[DIAGONAL], views),
        [VECTORS_OFF_DIAGONAL] = gathered(call, &views[OFF_DIAGONAL], views)};
    const struct view *plan = &inputs[VECTORS_PLAN];
    const struct piece_operand planned[PLAN_OPERANDS] = {
        [PLAN_OUT] = whole_operand(plan, PLD_WRITE),
        [PLAN_COUNT] = whole_operand(&views[COUNT], PLD_WRITE),
        [PLAN_DIAGONAL] = whole_operand(&inputs[VECTORS_DIAGONAL], PLD_READ),
        [PLAN_OFF_DIAGONAL] = whole_operand(&inputs[VECTORS_OFF_DIAGONAL], PLD_READ)};
    piece_submit(call, call->device,
                 &(struct job){&eigen_plan_kernel, &argument, sizeof argument, 0}, PLAN_OPERANDS,
                 planned);

    const struct view results = call_share_out(call, &views[OUT], work);
    const bool is_shared = results.array != views[OUT].array;
    if (is_shared && argument.between) map_copy(call, &results, &views[OUT]);
    bisect(call, &results, plan, &argument);
    if (is_shared) map_copy(call, &views[OUT], &results);
    if (!has_vectors || !call_ok(call)) return;

    const struct view estimates = call_temporary(call, PLD_F64, &results, NULL);
    argument.tolerance = 0, argument.stays_scaled = true;
    bisect(call, &estimates, plan, &argument);
    const struct view vectors = as_plain(call, &views[VECTORS], PLD_WRITE);
    find_vectors(call, &vectors, &estimates, inputs, argument);
    stand_ins_return(call, NULL);
}

pld_future pld_tridiag_eigenvalues(pld_array out, pld_array diagonal, pld_array off_diagonal,
                                   const pld_eigen_options *options) {
    static const struct operation_class class = {__func__, check, submit, BY_INDEX};
    return eigen_perform((struct operation_value){&class, .arrays = {out, diagonal, off_diagonal}},
                         options);
}

pld_future pld_tridiag_eigenvalues_between(pld_array out, pld_array count, pld_array diagonal,
                                           pld_array off_diagonal, double low, double high,
                                           const pld_eigen_options *options) {
    static const struct operation_class class = {__func__, check, submit, BETWEEN};
    const struct operation_value value = {
        &class, .arrays = {out, diagonal, off_diagonal, count},
        .options = {[LOW] = option_of_real(low), [HIGH] = option_of_real(high)}};
    return eigen_perform(value, options);
}

pld_future pld_tridiag_eigenvectors(pld_array values, pld_array vectors, pld_array diagonal,
                                    pld_array off_diagonal, const pld_eigen_options *options) {
    static const struct operation_class class = {__func__, check, submit, WITH_VECTORS};
    return eigen_perform(
        (struct operation_value){&class,
                                 .arrays = {values, diagonal, off_diagonal, [VECTORS] = vectors}},
        options);
}
