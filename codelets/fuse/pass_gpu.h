/* A pass on a GPU, as the host prepares it. */
#ifndef CODELETS_FUSE_PASS_GPU_H
#define CODELETS_FUSE_PASS_GPU_H

#include "codelets/fuse/program.h"
#include "codelets/fuse/sweep.h"

#ifdef __cplusplus
extern "C" {
#endif

struct sweep_launch {
    struct sweep sweep;
    bool is_wide;
    int streamed_cells; /* see sweep.cuh; 0 if a compiled kernel could not stream this pass */
    unsigned blocks, threads;
    size_t shared_bytes;
    uint16_t
        words[SWEEP_MOST_WORDS]; /* with the slots' numbers, which do not depend on the sizes */
};

/* False if the pass does not suit a GPU. Sums of rows must have `row_lanes` lanes. */
bool sweep_plan(struct sweep_launch *launch, const struct pass *pass, int64_t row_lanes);

/* The same for a kernel that streams the pass, which has patches of its own size. */
void sweep_plan_stream(struct sweep_launch *launch, const struct pass *pass);

/* Launches the kernel that is compiled for this pass, if it is worth having and at hand. */
enum pass_outcome pass_jit(const struct pass *pass, struct sweep_launch *launch, void *stream);

#ifdef __cplusplus
}
#endif

#endif
