/* Applying a user's function to tiles: what maps, fused reductions and stencils share. */
#ifndef CODELETS_JIT_FUNCTION_H
#define CODELETS_JIT_FUNCTION_H

#include "codelets/common/stage.h"

#include <pleiad/function.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { FUNCTION_MOST_OPERANDS = PLD_INTERNAL_MOST_PARAMETERS };

/* The type that the user wrote; and that of the elements that kernels give and get. */
static inline pld_type parameter_own_type(const pld_internal_parameter *parameter) {
    return (pld_type)(parameter->form & 0xf);
}
static inline pld_type parameter_type(const pld_internal_parameter *parameter) {
    return type_as_signed(parameter_own_type(parameter));
}

/* PLD_INTERNAL_ELEMENT, PLD_INTERNAL_POINTER or PLD_INTERNAL_NEAR. */
static inline int parameter_kind(const pld_internal_parameter *parameter) {
    return (int)(parameter->form & 0xf0);
}

uint64_t code_hash(const pld_internal_code *code);

/* Which of the user's copies of a loop this CPU runs. */
int function_target(void);

/* ---- Operands as lines. */

struct function_walk {
    const pld_function *function;
    int64_t lines, width;
    struct walker operands[FUNCTION_MOST_OPERANDS];
    uint8_t modes[FUNCTION_MOST_OPERANDS]; /* of enum walker_mode; 0 past the last */
};

/* There is a tile for each parameter, with its type: for an element memory, a constant or an index,
 * of this shape; for a pointer packed memory. Those of neighbourhoods are not looked at. A line is
 * a column if `down`, else a row. If `may_join`, all lines become one where every operand allows.
 */
void function_walk(struct function_walk *walk, const pld_function *function, const pld_tile *tiles,
                   int64_t rows, int64_t columns, bool down, bool may_join);

/* ---- On CPUs, in blocks that fit the first cache */

enum { FUNCTION_BLOCK = 1024 }; /* the most elements in a patch */

/* One thread's buffers for operands that are not consecutive in a patch: 96 KiB, of which only what
 * is needed is touched. */
struct function_stage {
    const struct function_walk *walk;
    pld_internal_loop *loop;
    pld_internal_source sources[2 * FUNCTION_MOST_OPERANDS]; /* see pld_internal_axes */
    struct function_held {
        int64_t start, lines, width;
    } held[FUNCTION_MOST_OPERANDS]; /* what a buffer has already */
    union element buffers[FUNCTION_MOST_OPERANDS][FUNCTION_BLOCK] __attribute__((aligned(64)));
};

void function_stage_begin(struct function_stage *stage, const struct function_walk *walk);

/* Stores the patch's results consecutively, line after line, in memory that overlaps no operand.
 * The caller first sets stage->sources[k] of each neighbourhood, whose centres are consecutive. */
void function_evaluate(struct function_stage *stage, struct patch patch, void *out);

/* Its first half: points stage->sources at the patch's elements. */
void function_stage_patch(struct function_stage *stage, struct patch patch);

/* ---- On GPUs */

struct jit_source;

/* Defines `struct Function`, which has the layout of a walk's `operands`, so that a kernel takes
 * them as one argument. The modes belong in the request's variant. With Pack and Index of namespace
 * `operands`, its members are:
 *   Result
 *   load<N>(line, i)               an Inputs<N>: the elements from i, a multiple of N (1, 2 or 4)
 *   apply(inputs, e, centres...)   the Result of the e-th of them; a Centre for each neighbourhood,
 *                                  which has `operator[](user::Offset) const`
 *   at(line, i, centres...)        both, for one element */
void function_print(struct jit_source *source, const pld_internal_code *code, const uint8_t *modes);

#ifdef __cplusplus
}
#endif

#endif
