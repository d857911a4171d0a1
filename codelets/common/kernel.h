/* What every kernel is given and must keep to. A kernel knows pointers, extents and a stream, and
 * nothing of arrays, futures or ranks. It never allocates or synchronises, and never reads a GPU's
 * result on the host, so that tasks stay asynchronous. */
#ifndef CODELETS_COMMON_KERNEL_H
#define CODELETS_COMMON_KERNEL_H

#include "base/types.h"

#include <pleiad/tile.h>
#include <stdbool.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef HAVE_CUDA
#define IF_CUDA(function) function
#else
#define IF_CUDA(function) NULL
#endif

/* A tile that is not memory says so in its reserved words. Only kernels that ask for it are given
 * anything but TILE_MEMORY. */
enum tile_source { TILE_MEMORY, TILE_CONSTANT, TILE_ROW_INDEX, TILE_COLUMN_INDEX };
enum { TILE_SOURCE_WORD, TILE_CONSTANT_WORD };

ANY_DEVICE enum tile_source tile_source(const pld_tile *tile) {
    return (enum tile_source)tile->reserved[TILE_SOURCE_WORD];
}

ANY_DEVICE union element tile_constant(const pld_tile *tile) {
    union element constant;
    memcpy(&constant, &tile->reserved[TILE_CONSTANT_WORD], sizeof constant);
    return constant;
}

/* A constant has no use for strides, so the second part of a complex one lies there. */
ANY_DEVICE double tile_imaginary(const pld_tile *tile) {
    double imaginary;
    memcpy(&imaginary, tile->more_strides, sizeof imaginary);
    return imaginary;
}

/* Few kernels are given tensors. The further extents of a vector or a matrix are 0. */
ANY_DEVICE bool tile_is_tensor(const pld_tile *tile) { return tile->more_extents[0] > 0; }

ANY_DEVICE int64_t tile_elements(const pld_tile *tile) {
    return tile->rows * tile->columns *
           (tile_is_tensor(tile) ? tile->more_extents[0] * tile->more_extents[1] : 1);
}

/* Along any of the four axes. */
ANY_DEVICE int64_t tile_extent(const pld_tile *tile, int axis) {
    return axis == 0              ? tile->rows
           : axis == 1            ? tile->columns
           : tile_is_tensor(tile) ? tile->more_extents[axis - 2]
                                  : 1;
}

ANY_DEVICE int64_t tile_stride(const pld_tile *tile, int axis) {
    return axis == 0   ? tile->row_stride
           : axis == 1 ? tile->column_stride
                       : tile->more_strides[axis - 2];
}

/* More tiles follow a task's operands, from tiles[operands] on:
 *   TILE_SCRATCH  what the kernel asked for, uninitialised and aligned to 256 bytes
 *   TILE_REPORT   one int64_t, zero at first; a GPU reaches it by plain stores, as host memory
 *   TILE_TICKET   on a GPU, KERNEL_TICKET_BYTES that are 0 when the kernel starts, and that it
 * leaves 0 */
enum { TILE_SCRATCH, TILE_REPORT, TILE_TICKET, TILE_EXTRAS };

struct kernel {
    const char *name;

    /* May use omp_get_max_threads() threads, and must be right with fewer. */
    pld_status (*cpu)(const pld_tile *tiles, const void *argument);
    pld_status (*cuda)(const pld_tile *tiles, const void *argument, void *stream);

    /* Bytes of scratch; optional. Called at submission, when the tiles have no data yet. Up to
     * KERNEL_CHEAP_SCRATCH costs nothing; more is allocated for the task. */
    size_t (*cpu_scratch)(const pld_tile *tiles, const void *argument, int threads);
    size_t (*cuda_scratch)(const pld_tile *tiles, const void *argument);

    /* A kernel that finds its data has no answer stores a report other than 0 and writes no
     * output of the caller's. The task fails with PLD_E_VALUE and this text. */
    void (*explain)(char *text, size_t size, int64_t report, const void *argument);

    /* For a kernel that runs a function of the user's: that function's name, or NULL. */
    const char *(*name_of)(const void *argument);

    /* Optional, for such a kernel: a hash of that code, wherever it lies. */
    uint64_t (*code_hash)(const void *argument);

    /* Optional: told that a task has ended, whether or not the kernel ran. */
    void (*is_over)(const void *argument);

    bool writes_before_reporting; /* so its outputs are not intact after a report */
    bool is_transfer;    /* it only moves bytes to or from the caller, and counts as no task */
    bool is_serial;      /* `cpu` is given one thread, so that many tasks run side by side */
    bool eludes_capture; /* `cuda` does more than launch on its stream, so no CUDA graph holds it */
    bool is_recordable;  /* `cuda` does nothing but launch through launch.h, and never reports */
};

enum { KERNEL_CHEAP_SCRATCH = 1 << 20, KERNEL_TICKET_BYTES = 2048 };

static inline const char *kernel_name(const struct kernel *kernel, const void *argument) {
    const char *function = kernel->name_of ? kernel->name_of(argument) : NULL;
    return function ? function : kernel->name;
}

/* A failing kernel returns kernel_fail(status, why), with a string that outlives the call. */
pld_status kernel_fail(pld_status status, const char *why);
const char *kernel_take_reason(void);

/* An `explain` for a report that is 1 more than the position of an index out of range. */
void kernel_explain_index(char *text, size_t size, int64_t report, const void *argument);

ANY_DEVICE int64_t least_of(int64_t a, int64_t b) { return a < b ? a : b; }
ANY_DEVICE int64_t most_of(int64_t a, int64_t b) { return a > b ? a : b; }
ANY_DEVICE int64_t divide_up(int64_t a, int64_t b) { return a / b + (a % b > 0); }

#ifdef __cplusplus
}
#endif

#endif
