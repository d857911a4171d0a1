/* A pass does the work of several kernels in one sweep over their elements, and gives the same
 * bits. It takes elementwise operations, users' maps, reductions of rows that fit on chip, and one
 * closing reduction of all elements. */
#ifndef CODELETS_FUSE_PASS_H
#define CODELETS_FUSE_PASS_H

#include "codelets/common/kernel.h"

/* Where an operand lies, before that has an address. */
struct pass_place {
    const void *storage; /* NULL: it is not memory */
    int64_t offset;      /* in bytes */
};

enum { PASS_MOST_TILES = 14 }; /* of a step that a pass takes */

/* What one kernel would be given. The tiles must last as long as the pass, and have their data only
 * when it runs. */
struct pass_step {
    const struct kernel *kernel;
    const void *argument;
    const pld_tile *tiles;
    const struct pass_place *places;
    double flops;
};

/* The number of elements that the step sweeps; 0 if no pass takes it. */
int64_t pass_step_size(const struct pass_step *step);

/* NULL without memory. It is freed by `free`. */
struct pass *pass_new(void);
void pass_clear(struct pass *pass);

/* Appends the step, or returns false and changes nothing. */
bool pass_add(struct pass *pass, const struct pass_step *step);

/* Nothing will read that storage after the pass, which therefore need not write it. */
void pass_drop_stores(struct pass *pass, const void *storage);

/* Once all steps are in. Returns the bytes of scratch that so many CPU threads need. */
size_t pass_close(struct pass *pass, int threads);

/* With all that the steps' tiles say, this tells one pass from another. */
uint64_t pass_stores(const struct pass *pass);

/* Unless it ran, it has written nothing, and the steps are to run one by one. */
enum pass_outcome { PASS_RAN, PASS_DECLINED, PASS_NOT_YET /* it is being compiled */ };

/* `extras` are as a kernel's. */
enum pass_outcome pass_cpu(struct pass *pass, const pld_tile *extras);
enum pass_outcome pass_cuda(struct pass *pass, const pld_tile *extras, void *stream);

/* For tests, in a build with CUDA. The first compiles the pass's own kernel, and needs no GPU.
 * After the second, a pass of any size waits for its own kernel. The third counts launches of such
 * kernels. */
pld_status pass_compile(struct pass *pass, int architecture);
void pass_compile_at_once(void);
int64_t pass_compiled_launches(void);

#endif
