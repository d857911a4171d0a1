#include "codelets/jit/function.h"

#include "base/hash.h"
#include "codelets/common/simd.h"

int function_target(void) {
    static const int targets[] = {[SIMD_BASE] = PLD_INTERNAL_BASE,
                                  [SIMD_AVX2] = PLD_INTERNAL_AVX2,
                                  [SIMD_AVX512] = PLD_INTERNAL_AVX512};
    return targets[simd_chosen()];
}

static uint64_t hash_parameter(uint64_t state, const pld_internal_parameter *parameter) {
    return hash(hash(state, parameter->name, strlen(parameter->name) + 1), &parameter->form,
                sizeof parameter->form);
}

uint64_t code_hash(const pld_internal_code *code) {
    uint64_t state =
        hash_parameter(hash(HASH_START, code->body, strlen(code->body)), &code->result);
    for (int k = 0; k < code->count; k++) state = hash_parameter(state, &code->parameters[k]);
    return state;
}

/* ---- Operands as lines */

static enum walker_mode mode_of(const struct walker *operand, const pld_tile *tile, int64_t lines) {
    if (tile_source(tile) == TILE_CONSTANT) return WALKER_CONSTANT;
    if (operand->is_index) return WALKER_INDEX;
    if (!operand->step) return WALKER_SAME;
    return walker_is_packed(operand, lines) ? WALKER_PACKED : WALKER_STRIDED;
}

void function_walk(struct function_walk *walk, const pld_function *function, const pld_tile *tiles,
                   int64_t rows, int64_t columns, bool down, bool may_join) {
    const pld_internal_code *code = &function->pld_code;
    *walk = (struct function_walk){function, .lines = down ? columns : rows,
                                   .width = down ? rows : columns};
    for (int k = 0; k < code->count; k++) {
        struct walker *operand = &walk->operands[k];
        const int kind = parameter_kind(&code->parameters[k]);
        if (kind == PLD_INTERNAL_ELEMENT) *operand = walker_of(&tiles[k], down);
        if (kind == PLD_INTERNAL_POINTER) operand->data = tiles[k].data;
    }
    if (may_join && walkers_join(walk->operands, code->count, walk->width)) {
        walk->width *= walk->lines;
        walk->lines = 1;
    }
    for (int k = 0; k < code->count; k++) {
        const int kind = parameter_kind(&code->parameters[k]);
        walk->modes[k] = kind == PLD_INTERNAL_POINTER ? WALKER_WHOLE
                         : kind == PLD_INTERNAL_NEAR
                             ? WALKER_NEAR
                             : (uint8_t)mode_of(&walk->operands[k], &tiles[k], walk->lines);
    }
}

/* ---- Staging */

void function_stage_begin(struct function_stage *stage, const struct function_walk *walk) {
    stage->walk = walk;
    stage->loop = walk->function->pld_loops[function_target()];
    for (int k = 0; k < walk->function->pld_code.count; k++) {
        stage->sources[k] = (pld_internal_source){.data = walk->operands[k].data};
        stage->held[k] = (struct function_held){0};
    }
}

static const void *consecutive(struct function_stage *stage, int k, struct patch patch) {
    const struct walker *operand = &stage->walk->operands[k];
    const void *own = in_place(operand, operand->type, &patch);
    if (own) return own;

    /* What is broadcast is staged once. */
    struct function_held *held = &stage->held[k],
                         part = {patch_start(operand, &patch), patch.lines, patch.width};
    if (!operand->step && !operand->line_stride) part.width *= part.lines, part.lines = 1;
    const bool is_held = part.start == held->start && part.lines <= held->lines &&
                         (part.lines == 1 ? part.width <= held->width : part.width == held->width);
    if (!is_held) {
        stage_in(stage->buffers[k], operand->type, operand, &patch);
        *held = part;
    }
    return stage->buffers[k];
}

void function_stage_patch(struct function_stage *stage, struct patch patch) {
    const struct function_walk *walk = stage->walk;
    for (int k = 0; k < walk->function->pld_code.count; k++)
        if (walk->modes[k] != WALKER_WHOLE && walk->modes[k] != WALKER_NEAR)
            stage->sources[k].data = consecutive(stage, k, patch);
}

void function_evaluate(struct function_stage *stage, struct patch patch, void *out) {
    function_stage_patch(stage, patch);
    stage->loop(out, stage->sources, patch.lines * patch.width);
}
