/* The map pattern: intersect the tile boundaries of the operands, and submit a task for each piece.
 * Views, broadcasting and mixed tilings then need no code in any operation. */
#ifndef PATTERNS_MAP_H
#define PATTERNS_MAP_H

#include "array/axes.h"
#include "call/cutting.h"

struct map_operand {
    struct view view;
    pld_access access;
    bool whole; /* every task reads all of it, and it lies in one tile */
};

/* The outputs come first, and all operands that are not whole are vectors or matrices of one shape,
 * which suit their tiles. The result is as if every operand were read, and then the outputs written
 * in order; a kernel meets no overlap but an input that is the very elements of an output. The
 * job's flops are for each element. */
void map_submit(struct call *call, struct job job, int count, const struct map_operand *operands);

/* For other patterns of this kind. The first begins a cutting by the operands that are not whole.
 * The second gives the view whose owners compute: the output, or if that has none, an input that
 * has. */
void map_cut(struct cutting *cutting, int count, const struct map_operand *operands);
const struct view *map_guide(int count, const struct map_operand *operands);

/* Copies and converts between any views of one shape, also tensors and those that do not suit their
 * tiles. So do the snapshots below. The second takes the job of a copy that is the caller's own. */
void map_copy(struct call *call, const struct view *to, const struct view *from);
void map_copy_by(struct call *call, const struct job *job, const struct view *to,
                 const struct view *from);

/* A pld_index that has been broadcast, as a broadcast PLD_I64 vector. */
struct view index_in_memory(struct call *call, struct view index);

/* view_join of the axes in this order, if the result suits its tiles. */
bool join_for_tiles(struct view *view, struct order order, int split);

/* Copies a vector in one tile into `to`, from index `first` on, as one step of overwriting all of
 * `to`. */
void map_paste(struct call *call, const struct view *to, int64_t first, const struct view *from);

/* The view's values in a temporary array of this type; see call_temporary for `at`. */
struct view map_snapshot(struct call *call, const struct view *view, pld_type type,
                         const struct device *at);

/* A small view, or a copy of it, that every rank has. */
struct view map_for_all_ranks(struct call *call, const struct view *view);

/* A copy that is cut as any new array would be, and so only between lines. */
struct view map_in_bands(struct call *call, const struct view *view);

/* The view itself if it is stored in one tile, else a snapshot that is. */
struct view map_gather(struct call *call, const struct view *view);

/* Refuses an input that does not broadcast to the shape, or that unless the kernel converts, one
 * that has another type and is no scalar, or that scalar_check refuses. The second gives it as a
 * kernel takes it: dense, and of that shape. */
void map_check_input(struct call *call, const char *name, struct view input, const char *shape_name,
                     const struct view *shape, bool converts);
struct view map_prepare_input(struct call *call, struct view input, const struct view *shape,
                              bool converts);

/* After call_place: a scalar that the type may not hold is converted by a task, whose failure then
 * reaches whatever reads the result. One of a type with no kernels is converted too. Other views
 * come back as they are. */
struct view scalar_narrow(struct call *call, const char *name, struct view view, pld_type type);

/* out = x + y. */
extern const struct job add_job;

/* What a task on this piece is given of the operand. */
static inline struct piece_operand map_part(const struct map_operand *operand, struct piece piece) {
    const struct view *view = &operand->view;
    return (struct piece_operand){view, operand->whole ? view_whole(view) : piece,
                                  .access = operand->access};
}

#endif
