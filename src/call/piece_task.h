/* A task on pieces that are all on its rank. This is for piece.c and its kin. */
#ifndef CALL_PIECE_TASK_H
#define CALL_PIECE_TASK_H

#include "call/piece.h"

/* What the task layer is told of an operand. */
void piece_describe(struct task_operand *to, struct call *call,
                    const struct piece_operand *operand);

/* `out` is the first operand, as it was given. */
void piece_launch(struct call *call, const struct device *device, const struct job *job,
                  const struct piece_operand *out, int count, const struct task_operand *operands);

/* On every rank: what the others have of the piece is out of date. */
void piece_note_written(const struct piece_operand *operand);

#endif
