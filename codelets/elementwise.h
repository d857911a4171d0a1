/* Elementwise operations on pieces of one shape. */
#ifndef CODELETS_ELEMENTWISE_H
#define CODELETS_ELEMENTWISE_H

#include "codelets/kernel.h"

#ifdef __cplusplus
extern "C" {
#endif

enum elementwise {
#define ELEMENTWISE(name, ...) ELEMENTWISE_##name,
#include "codelets/elementwise.def"
#undef ELEMENTWISE
    ELEMENTWISE_COUNT
};

/* The operands are the output and then the inputs. Only a copy's input may be memory of another
 * type. An input may be the very elements of the output, but not overlap it otherwise. */
enum { ELEMENTWISE_MOST_OPERANDS = 3 };

struct elementwise_argument {
    enum elementwise operation;
    int inputs;
};

extern const struct kernel elementwise_kernel;

struct walker {
    void *data; /* NULL for a constant or an index */
    pld_type type;
    bool is_index;
    union element value;       /* the constant, or the first index */
    int64_t line_stride, step; /* in elements, or of the index */
};

/* The operands as lines along the output's memory, joined into one line where all allow it. */
struct walk {
    int64_t lines, width;
    struct walker operands[ELEMENTWISE_MOST_OPERANDS];
};

struct walk elementwise_walk(const pld_tile *tiles, int inputs);
pld_status elementwise_cuda(const pld_tile *tiles, const void *argument, void *stream);

#ifdef __cplusplus
}
#endif

#endif
