/* A user's function's values as the lines of a reduction, for every kind of device. */
#ifndef CODELETS_REDUCE_REDUCE_VALUES_H
#define CODELETS_REDUCE_REDUCE_VALUES_H

#include "codelets/jit/function.h"
#include "codelets/reduce/reduce_lines.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The walk follows memory. If it goes down columns, each row's values lie across its lines. */
struct values {
    struct function_walk walk;
    bool along;    /* the reduction's lines are the walk's */
    bool is_whole; /* they have one result */
    bool is_pairs; /* no operand has an element of its own for each of the piece's */
    double flops;  /* for each value */
};

/* Rows shorter than `short_row` are walked across, wherever they lie; so are all pairs if there
 * are at least `many_rows`. */
void values_of(struct values *values, const pld_tile *tiles, const struct reduce_argument *argument,
               int64_t short_row, int64_t many_rows);

/* The lines as they would lie if the values were stored in the order of the walk. */
struct lines values_lines(const struct values *values);

#ifdef __cplusplus
}
#endif

#endif
