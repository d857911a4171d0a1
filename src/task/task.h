/* A task is one kernel on its tiles. What is added here reaches every operation. It waits in the
 * window (window.h), and reaches StarPU in a bundle with others. */
#ifndef TASK_TASK_H
#define TASK_TASK_H

#include "codelets/common/kernel.h"
#include "device/cost.h"
#include "task/tile.h"

/* Narrows a vector operand to elements that are known only at run time. The numbers are indices
 * into a plan: a PLD_I64 tile that the task also reads, and that is current on the main host. A
 * cutout that is written is a new parcel, which takes its size. Of a matrix, it has so many rows.
 */
struct cutout {
    struct tile *plan; /* NULL: no cutout */
    int64_t count_at;
    int64_t first_at; /* -1: it starts with the operand */
};

/* A row for each so many bytes that a parcel, which the task also reads, turns out to have. */
static inline struct cutout cutout_by_size(struct tile *parcel, int64_t bytes_each) {
    return (struct cutout){parcel, -bytes_each, -1};
}

struct task_operand {
    struct tile *tile; /* NULL: a constant, an index, or no elements */
    pld_tile part;     /* what the kernel sees, but for `data` */
    pld_access access;

    /* The operation replaces all of the tile, so its marks are not inherited, and go if this task
     * succeeds. With PLD_WRITE, its values are not fetched either. */
    bool renews;

    struct footing footing; /* zero: all of the tile, and `part` has no strides to fit */
    bool stays;             /* the rest of the tile should not come to the task's device */
    struct cutout cutout;
};

/* What a task takes of its device. */
struct task_needs {
    int threads;
    int64_t scratch_bytes; /* 0: the cheap scratch will do */
    double seconds;
};

/* Tasks with no kernel by which cells.c passes from old tiles to new ones. The first reads the old
 * and writes the new. The second makes writers of the new wait for readers of the old, and belongs
 * to no operation. */
enum task_role { TASK_COMPUTES, TASK_RECUTS, TASK_ORDERS };

/* Work with other ranks, while it waits in the window. It goes with a task that brings its tiles to
 * the main host. */
struct errand {
    int count;
    const struct task_operand *tiles;
    bool comes_first; /* before that task, rather than after */

    /* Does it at once. False if it would have to wait for another rank for longer than so many
     * seconds; one that comes first has then done nothing. NULL if it is too large for this. */
    bool (*try_now)(struct errand *errand, double seconds);

    /* Leaves the rest to StarPU, with tile_hold_in_window on each tile. */
    void (*hand_over)(struct errand *errand);
};

struct task_request {
    const struct kernel *kernel; /* NULL: only brings the tiles to the device */
    const void *argument;        /* copied */
    size_t argument_bytes;
    const struct device *device;
    int threads; /* at most; 0: as many as help */
    double flops;
    int count;
    const struct task_operand *operands;
    const char *call;               /* for traces; NULL: the operation's */
    const struct task_needs *needs; /* NULL: as task_needs_of says */
    const char *reporter;           /* the call that a report speaks of; NULL: `call` */
    const char *purpose;            /* for traces, of a task that only serves the call's own */

    int unseen_count;    /* operands after those: more cells that they reach into */
    bool is_one_of_many; /* so it takes one core, and leaves the others to the rest */
    bool may_be_long;    /* so work on other parts of its tiles should not wait for it */
    uint32_t choices;    /* if not 0, the slots of the devices that it may go to; see roaming.h */
    enum task_role role;
    struct errand *errand;
};

/* `tiles` are the operands' parts, side by side. */
struct task_needs task_needs_of(const struct task_request *request, const pld_tile *tiles);

/* Adds a task to the operation, on a device of this rank. If the task cannot fit there, the
 * operation is refused, or in a cluster fails at run time. Does nothing once the operation is
 * refused. Needs runtime_lock, and may wait for the throttle.
 *
 * A task that reads a marked area skips its kernel and fails with the same cause. A task that fails
 * marks the areas that it writes. Its tiles are not cut into cells; see cells_launch. */
void task_launch(struct operation *operation, const struct task_request *request);

/* The same for TASK_ORDERS. False without memory. */
bool task_launch_order(const struct task_request *request);

#endif
