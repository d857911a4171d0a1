#include "codelets/random/random.h"

#include "call/perform.h"
#include "ops/check.h"
#include "patterns/map.h"
#include "patterns/place.h"
#include "patterns/stand_in.h"

#include <pleiad/random.h>
#include <pleiad/view.h>

static const double flops_of[] = {
    [RANDOM_UNIFORM] = 20, [RANDOM_NORMAL] = 150, [RANDOM_POISSON] = 600};

enum { OUT, MEAN, STATE };

static void check_mean(struct call *call, const struct view *mean, const struct view *out) {
    map_check_input(call, "mean", *mean, "out", out, true);
    if (!call_ok(call) || mean->kind != VIEW_CONSTANT) return;
    const double value = constant_number(mean).real;
    if (!mean_is_valid(value, out->type))
        operation_refuse(call->operation, PLD_E_VALUE,
                         "mean is %g, and must be from 0 to %.10g for counts of %s", value,
                         greatest_mean(out->type), type_name(out->type));
}

static void check(struct call *call, const struct operation_value *value, struct view *views) {
    const enum random_law law = (enum random_law)value->class->variant;
    call->takes = TAKES_TENSORS | TAKES_UNSIGNED;
    views[MEAN] =
        law == RANDOM_POISSON ? call_input(call, "mean", value->arrays[MEAN]) : (struct view){0};
    views[OUT] = call_output(call, "out", value->arrays[OUT]);
    if (law == RANDOM_NORMAL) require_real(call, "out", &views[OUT]);
    if (law == RANDOM_POISSON) check_mean(call, &views[MEAN], &views[OUT]);
}

static void draw(struct call *call, enum random_law law, const struct view *views,
                 struct view seed) {
    const struct view *out = &views[OUT], *mean = &views[MEAN];
    struct random_argument argument = {law, out->type, 0};
    const int count = argument.law == RANDOM_POISSON ? POISSON_OPERANDS : RANDOM_MEAN;
    const struct job job = {mean->array ? &poisson_kernel : &random_kernel, &argument,
                            sizeof argument, flops_of[argument.law]};
    const struct operand stored[] = {
        {*out, PLD_WRITE}, {seed, PLD_READ}, {view_stored(mean), PLD_READ}};
    const struct work work = {.bytes = (double)view_bytes(out),
                              .flops = job.flops * (double)view_size(out)};
    call_place(call, work, 0, count, stored);

    /* A mean keeps its fraction, whatever the output's type. */
    struct view real_shape = *out;
    real_shape.type = PLD_F64;
    struct map_operand operands[POISSON_OPERANDS] = {{*out, PLD_WRITE, false},
                                                     {seed, PLD_READ, true}};
    if (count > RANDOM_MEAN)
        operands[RANDOM_MEAN] = (struct map_operand){
            map_prepare_input(call, *mean, &real_shape, true), PLD_READ, false};
    as_elements(call, &NATURAL_ORDER, count, operands);
    struct view *means = &operands[RANDOM_MEAN].view;
    if (type_is_unsigned(means->type)) *means = as_converted(call, means, PLD_F64, PLD_READ);
    operands->view = as_held(call, &operands->view, PLD_WRITE);
    argument.columns = operands->view.extent[COLUMNS];
    if (call_ok(call)) map_submit(call, job, count, operands);
    stand_ins_return(call, NULL);
}

static void submit(struct call *call, const struct operation_value *value, struct view *views) {
    draw(call, (enum random_law)value->class->variant, views, view_of(pld_int(value->options[0])));
}

pld_future pld_random_uniform(pld_array out, uint64_t seed) {
    static const struct operation_class class = {__func__, check, submit, RANDOM_UNIFORM};
    return PERFORM(class, .arrays = {out}, .options = {(int64_t)seed});
}

pld_future pld_random_normal(pld_array out, uint64_t seed) {
    static const struct operation_class class = {__func__, check, submit, RANDOM_NORMAL};
    return PERFORM(class, .arrays = {out}, .options = {(int64_t)seed});
}

pld_future pld_random_poisson(pld_array out, pld_array mean, uint64_t seed) {
    static const struct operation_class class = {__func__, check, submit, RANDOM_POISSON};
    return PERFORM(class, .arrays = {out, mean}, .options = {(int64_t)seed});
}

static void check_with_state(struct call *call, const struct operation_value *value,
                             struct view *views) {
    const struct view *state = &views[STATE];
    check(call, value, views);
    views[STATE] = call_update(call, "state", value->arrays[STATE]);
    call_require_dimensions(call, "state", state, 0);
    CALL_REQUIRE(call, state->type == PLD_I64, "state is %s, and must be PLD_I64",
                 type_name(state->type));
    CALL_REQUIRE(call, !views_may_overlap(state, &views[OUT]), "state overlaps out");
}

static void submit_with_state(struct call *call, const struct operation_value *value,
                              struct view *views) {
    const struct view state = views[STATE];
    draw(call, (enum random_law)value->class->variant, views, state);
    const struct map_operand operands[] = {{state, PLD_WRITE, false},
                                           {state, PLD_READ, false},
                                           {view_of(pld_int(1)), PLD_READ, false}};
    map_submit(call, add_job, 3, operands);
}

pld_future pld_draw_uniform(pld_array out, pld_array state) {
    static const struct operation_class class = {__func__, check_with_state, submit_with_state,
                                                 RANDOM_UNIFORM};
    return PERFORM(class, .arrays = {[OUT] = out, [STATE] = state});
}

pld_future pld_draw_normal(pld_array out, pld_array state) {
    static const struct operation_class class = {__func__, check_with_state, submit_with_state,
                                                 RANDOM_NORMAL};
    return PERFORM(class, .arrays = {[OUT] = out, [STATE] = state});
}

pld_future pld_draw_poisson(pld_array out, pld_array mean, pld_array state) {
    static const struct operation_class class = {__func__, check_with_state, submit_with_state,
                                                 RANDOM_POISSON};
    return PERFORM(class, .arrays = {[OUT] = out, [MEAN] = mean, [STATE] = state});
}
