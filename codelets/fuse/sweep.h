/* What the host tells a pass's kernel on a GPU. For nvcc and NVRTC too.
 *
 * A block keeps the values of a patch in shared memory, in cells of 16 bytes. An element takes 4
 * bytes there, or 8 if any type of the pass does. Some threads, its lanes, share each line. */
#ifndef CODELETS_FUSE_SWEEP_H
#define CODELETS_FUSE_SWEEP_H

#include "codelets/common/walker.h"
#include "codelets/reduce/reduce_partial.h"

enum { SWEEP_MOST_OPERANDS = 32, SWEEP_MOST_WORDS = 768 };
enum { SWEEP_USUAL_THREADS = 128, SWEEP_MOST_THREADS = 256 /* only for reductions of rows */ };

/* A move is two words, and then the slots that its comment lists. A slot is the number of its first
 * cell. One that is the same along each line has one cell for each, and has this bit. */
enum { SLOT_IS_UNIFORM = 1 << 15 };
enum move_kind {
    MOVE_LOAD,    /* to. It is only begun. */
    MOVE_AWAIT,   /* for all loads */
    MOVE_STORE,   /* from */
    MOVE_CONVERT, /* to, from */
    MOVE_TRUTH,   /* to, from: whether it is not 0 */
    MOVE_ROWS,    /* to, from */
    MOVE_TOTAL,   /* x, y */
    MOVE_CALL,    /* to; then for each parameter a slot, or a pointer's operand */
    MOVE_FORMULA  /* to, x, y, and any factors or truth. The operation is added to the kind. */
};

struct move {
    uint8_t kind, length; /* in words */
    uint8_t type;         /* of what it reads; of a load, of what it makes */
    uint8_t detail;       /* the operand, the new type, the function, or the bits below */
};
enum {
    MOVE_WORDS = 2,
    DETAIL_TURNED = 1,
    DETAIL_NARROW = 2,
    DETAIL_LEAST = 4,
    DETAIL_IN_PACKS = 8
};

struct sweep {
    int64_t lines, width;
    unsigned across, patches; /* along a line, and in all; a block takes one at a time */
    int lane_bits, cells;     /* of a value, for each thread */
    uint32_t packed;          /* a bit for each operand whose cells are aligned in memory */
    int word_count;
    struct rule rule; /* of a total */
    struct sink to;
    struct walker operands[SWEEP_MOST_OPERANDS];
    uint16_t words[SWEEP_MOST_WORDS];
};

#endif
