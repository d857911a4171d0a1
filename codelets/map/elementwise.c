#include "codelets/map/elementwise.h"

#include "codelets/common/prefetch.h"
#include "codelets/common/stage.h"

#include <omp.h>
#include <tgmath.h>

/* A transposed operand is read in larger, square blocks, so that its cache lines are used whole. */
enum { BLOCK = 1024, SIDE = 64, SQUARE = SIDE * SIDE };

/* Stores results that have another type than the output. */
static void stage_out_converted(const struct walker *out, const struct walker *results,
                                const struct patch *patch) {
    _Alignas(CACHE_LINE) union element buffer[SQUARE];
    void *direct = in_place(out, out->type, patch);
    stage_in(direct ? direct : buffer, out->type, results,
             &(struct patch){0, 1, 0, patch->lines * patch->width});
    if (!direct) stage_out(out, buffer, patch);
}

#define TEMPLATE "codelets/map/elementwise_typed.h"
#include "codelets/common/each_type.h"

static pld_status elementwise_cpu(const pld_tile *tiles, const void *argument) {
    static void (*const apply_by_type[])(const struct walk *, const struct patch *) =
        BY_TYPE(apply);
    struct walk walk = elementwise_walk(tiles, argument);
    if (!walk.lines || !walk.width) return PLD_OK;
    for (int i = 0; i < ELEMENTWISE_MOST_EACH; i++)
        walk.factors[i].value = walker_get(&walk.factors[i], walk.type, 0);
    const struct patches patches =
        walk_transposes(&walk)
            ? patches_of(walk.lines, walk.width, SQUARE, SQUARE / least_of(walk.lines, SIDE))
            : patches_of(walk.lines, walk.width, BLOCK, BLOCK);
#pragma omp parallel for schedule(guided, 8) if (omp_get_max_threads() > 1)
    for (int64_t i = 0; i < patches.count; i++) {
        const struct patch patch = patch_at(&patches, i);
        apply_by_type[walk.type](&walk, &patch);
    }
    return PLD_OK;
}

const struct kernel elementwise_kernel = {
    .name = "the elementwise kernel", .cpu = elementwise_cpu, .cuda = IF_CUDA(elementwise_cuda)};
