#include "codelets/map/elementwise.h"

#include "codelets/common/prefetch.h"
#include "codelets/common/stage.h"

#include <omp.h>
#include <tgmath.h>

/* A transposed operand is read in larger, square blocks, so that its cache lines are used whole. */
enum { BLOCK = 1024, SIDE = 64, SQUARE = SIDE * SIDE };

#define TEMPLATE "codelets/map/elementwise_typed.h"
#include "codelets/common/each_type.h"

void elementwise_loop(const struct formula_run *run) {
    static void (*const loops[])(const struct formula_run *) = BY_TYPE(loop);
    if (!type_is_real(run->type) || !elementwise_in_vectors(run)) loops[run->type](run);
}

struct buffer {
    _Alignas(CACHE_LINE) union element elements[SQUARE];
};

/* The factors' values are converted already. */
static void apply(const struct walk *walk, const struct patch *patch) {
    struct buffer staged[ELEMENTWISE_MOST_EACH], results[ELEMENTWISE_MOST_EACH], conditions;
    const pld_type type = walk->type;
    const struct walker *out = walk->outputs;
    const bool copies = walk->operation == ELEMENTWISE_copy;
    void *direct = in_place(out, type, patch), *result = direct ? direct : results;
    const void *inputs[ELEMENTWISE_MOST_EACH] = {NULL};
    for (int i = 0; i < walk->input_count; i++) {
        inputs[i] = in_place(&walk->inputs[i], type, patch);
        if (inputs[i]) continue;
        void *room = copies ? result : &staged[i];
        stage_in(room, type, &walk->inputs[i], patch);
        inputs[i] = room;
    }
    if (walk->operation == ELEMENTWISE_where)
        stage_in(&conditions, PLD_F64, &walk->condition, patch);

    const struct formula_run run = {walk->operation,
                                    type,
                                    result,
                                    inputs[0],
                                    inputs[walk->input_count > 1],
                                    &conditions.elements->f64,
                                    {walk->factors[0].value, walk->factors[1].value},
                                    false,
                                    patch->lines * patch->width};
    if (walk->output_count > 1) {
        struct formula_run turned = run;
        turned.out = &results[1], turned.x = run.y, turned.y = run.x, turned.is_turned = true;
        elementwise_loop(&turned);
    }
    if (!copies || run.x != result) elementwise_loop(&run);
    const pld_type out_type = type_as_signed(out->type);
    if (out_type != type) {
        direct = in_place(out, out_type, patch);
        stage_in(direct ? direct : staged, out_type, &(struct walker){result, type, .step = 1},
                 &(struct patch){0, 1, 0, run.count});
        result = staged;
    }
    if (!direct) stage_out(out, result, patch);
    if (walk->output_count > 1) stage_out(&out[1], &results[1], patch);
}

static void apply_at(const struct walk *walk, const struct patches *patches, int64_t index) {
    const struct patch patch = patch_at(patches, index);
    apply(walk, &patch);
}

static pld_status elementwise_cpu(const pld_tile *tiles, const void *argument) {
    struct walk walk = elementwise_walk(tiles, argument);
    if (!walk.lines || !walk.width) return PLD_OK;
    for (int i = 0; i < ELEMENTWISE_MOST_EACH; i++)
        walk.factors[i].value = walker_get(&walk.factors[i], walk.type, 0);
    const struct patches patches =
        walk_transposes(&walk)
            ? patches_of(walk.lines, walk.width, SQUARE, SQUARE / least_of(walk.lines, SIDE))
            : patches_of(walk.lines, walk.width, BLOCK, BLOCK);
    if (omp_get_max_threads() == 1) { /* even a team of one takes longer than a short vector */
        for (int64_t i = 0; i < patches.count; i++) apply_at(&walk, &patches, i);
        return PLD_OK;
    }
#pragma omp parallel for schedule(guided, 8)
    for (int64_t i = 0; i < patches.count; i++) apply_at(&walk, &patches, i);
    return PLD_OK;
}

const struct kernel elementwise_kernel = {.name = "the elementwise kernel",
                                          .cpu = elementwise_cpu,
                                          .cuda = IF_CUDA(elementwise_cuda),
                                          .is_recordable = true};
