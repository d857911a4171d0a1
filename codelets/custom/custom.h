/* The kernel that calls a codelet of the user's. */
#ifndef CODELETS_CUSTOM_CUSTOM_H
#define CODELETS_CUSTOM_CUSTOM_H

#include "codelets/common/kernel.h"

#include <pleiad/task.h>
#include <stdalign.h>

enum { CUSTOM_MOST_OPERANDS = 16, CUSTOM_AXES = 4 };

/* The part of a tile that the codelet sees, which has all of any further axes. The rest is its
 * halo. An extent of 1 is broadcast. */
struct frame {
    int64_t skip[2], first[2], extent[CUSTOM_AXES];
    int axes[CUSTOM_AXES]; /* the caller's, which each of the tile's is */
};

/* A frame for each operand follows this; then the user's argument, and the name. */
struct custom_argument {
    pld_codelet codelet; /* without its name */
    int count;
    size_t bytes, own_bytes; /* of all this, and of the user's argument */
    alignas(max_align_t) struct frame frames[];
};

/* With no frames yet; to be freed. NULL without memory. */
struct custom_argument *custom_argument_new(const pld_codelet *codelet, int count,
                                            const void *argument, size_t argument_bytes);

const struct kernel *custom_kernel(const pld_codelet *codelet);

static inline const char *custom_name(const pld_codelet *codelet) {
    return codelet->name ? codelet->name : "the codelet";
}

#endif
