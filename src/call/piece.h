/* Submitting one task on pieces of views. Every rank makes the same call; each does its part. */
#ifndef CALL_PIECE_H
#define CALL_PIECE_H

#include "call/call.h"
#include "task/submit.h"

enum { PIECE_MOST_OPERANDS = 40 };

struct job {
    const struct kernel *kernel;
    const void *argument;
    size_t argument_bytes;
    double flops;
};

extern const struct job copy_job; /* for the library's own copies. Its operands: to, from */

/* The piece lies in one tile. PLD_WRITE promises that the call overwrites all of the view, and
 * reads none of it afterwards that it has not overwritten. */
struct piece_operand {
    const struct view *view;
    struct piece piece;
    pld_access access;
    bool needs_packing; /* the kernel cannot take its strides */
    struct cutout cutout;
    bool
        covers_tile; /* with PLD_WRITE: though the view may not, the call overwrites all the tile */
};

static inline struct piece_operand whole_operand(const struct view *view, pld_access access) {
    return (struct piece_operand){view, view_whole(view), .access = access};
}

/* Pieces go through parcels if they are on another rank, or if less moves that way. */
void piece_submit(struct call *call, const struct device *device, const struct job *job, int count,
                  const struct piece_operand *operands);

/* On the tiles themselves, which may be any number, and are on the device's rank. */
void piece_submit_directly(struct call *call, const struct device *device, const struct job *job,
                           int count, const struct piece_operand *operands);

/* In a cluster, every rank may compute a tiny array for itself, so that none has to be sent it.
 * That takes a kernel with the same bits on all, and inputs that all have. The output comes first.
 */
bool piece_may_be_everywhere(const struct call *call, const struct view *out);
void piece_submit_everywhere(struct call *call, const struct job *job, int count,
                             const struct piece_operand *operands);

#endif
