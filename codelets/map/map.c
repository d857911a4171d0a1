#include "codelets/map/map.h"

#include <omp.h>

enum { VECTOR = 16, TURNS = 16 };

static bool is_in_place(const struct map_walk *walk) {
    for (int k = 0; k < walk->inputs.function->pld_code.count; k++)
        if (walk->inputs.operands[k].data == walk->out.data) return true;
    return false;
}

static pld_status map_cpu(const pld_tile *tiles, const void *argument) {
    struct map_walk walk;
    map_walk(&walk, tiles, ((const struct map_argument *)argument)->function);
    const int64_t all_lines = walk.inputs.lines, all_width = walk.inputs.width;
    if (!all_lines || !all_width) return PLD_OK;

    /* A body's cost may be high and uneven, so each thread gets several turns, however few the
     * elements. A transposed operand is read in squares, so that its cache lines are used whole. */
    const int threads = omp_get_max_threads(), turns = threads > 1 ? TURNS * threads : 1;
    const int64_t block = least_of(
        FUNCTION_BLOCK, VECTOR * divide_up(all_lines * all_width, (int64_t)VECTOR * turns));
    const struct patches patches =
        patches_of(all_lines, all_width, block, walk.transposes ? MAP_SQUARE : block);
    const bool may_store = !is_in_place(&walk);

#pragma omp parallel if (threads > 1)
    {
        struct function_stage stage;
        _Alignas(64) union element results[FUNCTION_BLOCK];
        function_stage_begin(&stage, &walk.inputs);
#pragma omp for schedule(dynamic, divide_up(patches.count, turns)) nowait
        for (int64_t i = 0; i < patches.count; i++) {
            const struct patch patch = patch_at(&patches, i);
            void *direct = may_store ? in_place(&walk.out, tiles->type, &patch) : NULL;
            function_evaluate(&stage, patch, direct ? direct : results);
            if (!direct) stage_out(&walk.out, results, &patch);
        }
    }
    return PLD_OK;
}

static const char *name_of(const void *argument) {
    return ((const struct map_argument *)argument)->function->pld_code.result.name;
}

static uint64_t hash_of(const void *argument) {
    return code_hash(&((const struct map_argument *)argument)->function->pld_code);
}

const struct kernel map_kernel = {.name = "the map",
                                  .cpu = map_cpu,
                                  .cuda = IF_CUDA(map_cuda),
                                  .name_of = name_of,
                                  .code_hash = hash_of,
                                  .is_recordable = true};
