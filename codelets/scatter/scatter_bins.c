/* Decides what a scatter's bins hold, for every kind of device. */
#include "codelets/scatter/scatter_bins.h"

#include "codelets/scatter/scatter.h"

struct scatter scatter_of(const pld_tile *tiles, const void *argument) {
    const struct scatter_argument *given = argument;
    struct scatter job = {tiles[SCATTER_OUT], tiles[SCATTER_INDICES], tiles[SCATTER_X],
                          .rows = (uint64_t)given->rows,
                          .is_f32 = tiles[SCATTER_X].type == PLD_F32};
    if (reducer_is_built_in(given->op)) {
        job.reduction = reducer_reduction(given->op);
        const bool is_sum = job.reduction == REDUCE_SUM;
        job.only_counts = is_sum && (tile_source(&job.x) == TILE_CONSTANT || job.x.row_stride == 0);
        job.is_scaled = job.reduction == REDUCE_PRODUCT && type_is_real(job.x.type);
        job.needs_bins = job.is_scaled || (is_sum && job.is_f32);
        job.empty = empty_bin(job.reduction, bins_are_real(&job));
    } else {
        job.users = given->op;
        job.out.type = job.x.type = type_size(job.out.type) == 4 ? PLD_I32 : PLD_I64;
        job.empty = reducer_empty(given->op);
    }
    const union element constant = tile_constant(&job.x);
    if (tile_source(&job.x) == TILE_CONSTANT) job.constant = word_at(job.x.type, &constant, 0);
    return job;
}

struct scatter scatter_for_table(struct scatter job, struct bin_table table) {
    job.only_counts = false;
    job.empty = empty_bin(job.reduction, true);
    job.powers = job.is_scaled ? table.slots * job.out.columns : 0;
    return job;
}
