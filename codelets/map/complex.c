/* On CPUs a run of each input is widened into a buffer, so that each formula needs one loop. */
#include "codelets/common/simd.h"
#include "codelets/common/stage.h"
#include "codelets/map/complex_formulas.h"

#include <omp.h>

enum { RUN = 256, CROSSING_RUN = 32, PATCH = 1024 };

struct run {
    double real[RUN], imaginary[RUN];
};

/* Loads the run, or stores it. */
SIMD_BODY void move_as(pld_type type, struct run *restrict run, void *restrict data, int64_t first,
                       int64_t step, int64_t count, bool stores) {
    for (int64_t i = 0; i < count; i++) {
        if (stores) {
            complex_put(type, data, first + i * step, complex_of(run->real[i], run->imaginary[i]));
        } else {
            const struct complex_128 x = complex_at(type, data, first + i * step);
            run->real[i] = x.real, run->imaginary[i] = x.imaginary;
        }
    }
}

SIMD_BODY void move(struct run *run, const struct complex_operand *operand, bool is_single,
                    int64_t line, int64_t at, int64_t count, bool stores) {
    const int64_t step = operand->step, first = line * operand->line_stride + at * step;
    const pld_type type = complex_stored(is_single, operand->is_real);
#define MOVE(TYPE)                                                                               \
    if (type == (TYPE) && step == 1) move_as(TYPE, run, operand->data, first, 1, count, stores); \
    if (type == (TYPE) && step != 1) move_as(TYPE, run, operand->data, first, step, count, stores)
    MOVE(PLD_F32);
    MOVE(PLD_F64);
    MOVE(PLD_C64);
    MOVE(PLD_C128);
#undef MOVE
}

/* Leaves the results in x. */
SIMD_BODY void apply(enum elementwise operation, const struct complex_walk *walk,
                     struct run *restrict x, const struct run *restrict y, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        const struct complex_128 a = complex_of(x->real[i], x->imaginary[i]),
                                 b = complex_of(y->real[i], y->imaginary[i]);
        const struct complex_128 result = complex_is_costly(operation)
                                              ? complex_costly(operation, walk->is_single, a, b)
                                              : complex_cheap(operation, walk, a, b);
        x->real[i] = result.real, x->imaginary[i] = result.imaginary;
    }
}

SIMD_BODY void run_body(const struct complex_walk *walk, int64_t line, int64_t at, int64_t count) {
    struct run runs[ELEMENTWISE_MOST_EACH];
    for (int k = 0; k < ELEMENTWISE_MOST_EACH; k++) {
        const struct complex_operand *input = &walk->inputs[k];
        if (input->data) move(&runs[k], input, walk->is_single, line, at, count, false);
        for (int64_t i = 0; i < count && !input->data; i++)
            runs[k].real[i] = input->constant.real,
            runs[k].imaginary[i] = input->constant.imaginary;
    }
    switch (walk->operation) { /* the most used are compiled apart, so that they vectorise */
    case ELEMENTWISE_add: apply(ELEMENTWISE_add, walk, runs, runs + 1, count); break;
    case ELEMENTWISE_subtract: apply(ELEMENTWISE_subtract, walk, runs, runs + 1, count); break;
    case ELEMENTWISE_multiply: apply(ELEMENTWISE_multiply, walk, runs, runs + 1, count); break;
    case ELEMENTWISE_axpy: apply(ELEMENTWISE_axpy, walk, runs, runs + 1, count); break;
    default: apply(walk->operation, walk, runs, runs + 1, count);
    }
    move(runs, &walk->out, walk->is_single, line, at, count, true);
}

SIMD_FUNCTION(run_line, run_body,
              (const struct complex_walk *walk, int64_t line, int64_t at, int64_t count),
              (walk, line, at, count))

static bool crosses(const struct complex_operand *input) {
    return input->line_stride && input->line_stride < input->step;
}

static pld_status complex_cpu(const pld_tile *tiles, const void *argument) {
    struct complex_walk walk = complex_walk(tiles, argument);
    for (int k = 0; k < ELEMENTWISE_MOST_EACH; k++)
        walk.factors[k].constant = complex_load(&walk.factors[k], walk.is_single, 0);
    const bool transposes =
        walk.lines > 1 && (crosses(&walk.inputs[0]) || crosses(&walk.inputs[1]));
    const struct patches patches =
        patches_of(walk.lines, walk.width, PATCH, transposes ? CROSSING_RUN : RUN);
#pragma omp parallel for schedule(guided, 8) if (omp_get_max_threads() > 1)
    for (int64_t i = 0; i < patches.count; i++) {
        const struct patch patch = patch_at(&patches, i);
        for (int64_t line = patch.line; line < patch.line + patch.lines; line++)
            run_line(&walk, line, patch.at, patch.width);
    }
    return PLD_OK;
}

const struct kernel complex_kernel = {.name = "the complex kernel",
                                      .cpu = complex_cpu,
                                      .cuda = IF_CUDA(complex_cuda),
                                      .is_recordable = true};
