/* A pass as a program. All operands have the same lines of elements. Each instruction is done for
 * all elements of a patch, and its number names the value that it makes. */
#ifndef CODELETS_FUSE_PROGRAM_H
#define CODELETS_FUSE_PROGRAM_H

#include "codelets/map/elementwise.h"
#include "codelets/reduce/reduce_lines.h"

#ifdef __cplusplus
extern "C" {
#endif

#include "codelets/fuse/pass.h"

enum {
    PASS_MOST_OPERANDS = 32,
    PASS_MOST_INSTRUCTIONS = 160,
    PASS_MOST_INPUTS = 12,
    PASS_MOST_FUNCTIONS = 4,
    PASS_LONGEST_ROW = 16384,
    PASS_NONE = 255
};

enum instruction_kind {
    DO_NOTHING, /* a store that was dropped */
    DO_LOAD,
    DO_STORE, /* if the operand's step is 0, one element of each line */
    DO_FORMULA,
    DO_CONVERT,
    DO_CALL,
    DO_ROWS, /* gives each element its line's result */
    DO_TOTAL /* makes no value, and comes last */
};

/* It has no padding. */
struct instruction {
    uint8_t kind, type;                            /* of its value */
    uint8_t which;                                 /* the operand, formula, function or method */
    uint8_t input_count, inputs[PASS_MOST_INPUTS]; /* PASS_NONE for a function's pointer */

    /* A formula's factors; a function's pointers, each in its parameter's place. For DO_ROWS, what
     * the reduction would have read by itself, which decides its order. */
    uint8_t operands[PASS_MOST_INPUTS];
    uint8_t is_turned; /* the second output of a formula; a maximum */
    uint8_t uses;      /* of its value, by later instructions */
    uint8_t slot;      /* on the CPUs, the buffer for its value */
};

struct pass_operand {
    struct walker walker;
    const pld_tile *tile;
    struct pass_place place;
    int64_t low, high; /* the bytes that it spans */
    bool is_written;
    bool is_apart;        /* it is not used element by element: a factor, a pointer's, a total */
    uint8_t value, store; /* the latest, or PASS_NONE */
};

struct pass {
    int64_t lines, width;
    int count, operand_count, function_count, slot_count;
    int working_count; /* of the instructions that are no loads or stores */
    bool has_rows;

    /* Of DO_TOTAL, or NULL. */
    const struct reduce_argument *total;
    const pld_tile *total_tiles;

    const struct pld_function *functions[PASS_MOST_FUNCTIONS];
    struct pass_operand operands[PASS_MOST_OPERANDS];
    struct instruction code[PASS_MOST_INSTRUCTIONS];
};

/* The operands with their addresses. Lines are joined into one where all allow it. */
struct pass_walk {
    int64_t lines, width;
    struct walker operands[PASS_MOST_OPERANDS];
};

void pass_locate(struct pass_walk *walk, const struct pass *pass);

static inline struct rule rule_of_rows(const struct pass *pass, const struct instruction *rows) {
    const struct rule rule = {(enum method)rows->which, (pld_type)pass->code[rows->inputs[0]].type,
                              rows->is_turned ? -1 : 0, OF_ELEMENTS, NULL};
    return rule;
}

#ifdef __cplusplus
}
#endif

#endif
