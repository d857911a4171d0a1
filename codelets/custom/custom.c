#include "codelets/custom/custom.h"

#include "base/error.h"
#include "base/hash.h"
#include "codelets/custom/runtimes.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

_Static_assert(sizeof(struct frame) % alignof(max_align_t) == 0, "the argument follows the frames");

static const char *tail_of(const struct custom_argument *custom) {
    return (const char *)(custom->frames + custom->count);
}

struct custom_argument *custom_argument_new(const pld_codelet *codelet, int count,
                                            const void *argument, size_t argument_bytes) {
    const size_t name_bytes = strlen(custom_name(codelet)) + 1;
    const size_t head = sizeof(struct custom_argument) + (size_t)count * sizeof(struct frame);
    const size_t bytes = head + argument_bytes + name_bytes;
    struct custom_argument *custom = argument_bytes < SIZE_MAX / 4 ? malloc(bytes) : NULL;
    if (!custom) return NULL;
    *custom = (struct custom_argument){*codelet, count, bytes, argument_bytes};
    custom->codelet.name = NULL;
    if (argument_bytes) memcpy((char *)custom + head, argument, argument_bytes);
    memcpy((char *)custom + head + argument_bytes, custom_name(codelet), name_bytes);
    return custom;
}

static const char *name_of(const void *argument) {
    const struct custom_argument *custom = argument;
    return tail_of(custom) + custom->own_bytes;
}

static uint64_t hash_of(const void *argument) {
    const pld_codelet *codelet = &((const struct custom_argument *)argument)->codelet;
    const char *name = name_of(argument);
    const uint64_t named = hash(HASH_START, name, strlen(name));
    return hash(hash(named, &codelet->cpu, sizeof codelet->cpu), &codelet->cuda,
                sizeof codelet->cuda);
}

static const void *own_argument(const struct custom_argument *custom) {
    return custom->own_bytes ? tail_of(custom) : NULL;
}

static size_t cuda_scratch(const pld_tile *tiles, const void *argument) {
    (void)tiles;
    return (size_t)((const struct custom_argument *)argument)->codelet.scratch_bytes;
}

static size_t cpu_scratch(const pld_tile *tiles, const void *argument, int threads) {
    (void)threads;
    return cuda_scratch(tiles, argument);
}

pld_status pld_fail(pld_status status, const char *format, ...) {
    char text[ERROR_BYTES] = "";
    va_list values;
    va_start(values, format);
    if (format) vsnprintf(text, sizeof text, format, values);
    va_end(values);
    error_set(status, "%s", text);
    return kernel_fail(status, *text ? pld_error() : NULL);
}

static pld_tile tile_in_frame(const pld_tile *tile, const struct frame *frame) {
    int64_t extent[CUSTOM_AXES], stride[CUSTOM_AXES], first[CUSTOM_AXES];
    for (int i = 0; i < CUSTOM_AXES; i++) {
        const int axis = frame->axes[i];
        extent[axis] = frame->extent[i], first[axis] = i < 2 ? frame->first[i] : 0;
        stride[axis] = tile_extent(tile, i) < frame->extent[i] ? 0 : tile_stride(tile, i);
    }
    const int64_t skipped =
        frame->skip[0] * tile->row_stride + frame->skip[1] * tile->column_stride;
    return (pld_tile){.data = skipped
                                  ? (char *)tile->data + skipped * (int64_t)type_size(tile->type)
                                  : tile->data,
                      .type = tile->type,
                      .rows = extent[0],
                      .columns = extent[1],
                      .row_stride = stride[0],
                      .column_stride = stride[1],
                      .first_row = first[0],
                      .first_column = first[1],
                      .more_extents = {extent[2], extent[3]},
                      .more_strides = {stride[2], stride[3]},
                      .more_firsts = {first[2], first[3]}};
}

/* A task has at least one operand, even if the codelet has none. */
static void show_tiles(pld_tile *seen, const pld_tile *tiles,
                       const struct custom_argument *custom) {
    for (int i = 0; i < custom->count; i++) seen[i] = tile_in_frame(&tiles[i], &custom->frames[i]);
    seen[custom->count] = (pld_tile){.data = tiles[most_of(custom->count, 1) + TILE_SCRATCH].data,
                                     .rows = custom->codelet.scratch_bytes,
                                     .columns = 1,
                                     .row_stride = 1,
                                     .more_extents = {1, 1}};
    kernel_take_reason(); /* an earlier codelet may have called pld_fail, and then succeeded */
}

static pld_status checked(pld_status status) {
    if ((unsigned)status <= PLD_E_TIMEOUT) return status;
    return kernel_fail(PLD_E_EXECUTION, "it returned a number that is no pld_status");
}

static pld_status custom_cpu(const pld_tile *tiles, const void *argument) {
    const struct custom_argument *custom = argument;
    pld_tile seen[CUSTOM_MOST_OPERANDS + 1];
    show_tiles(seen, tiles, custom);
    return checked(custom->codelet.cpu(seen, own_argument(custom)));
}

#ifdef HAVE_CUDA
/* The worker's thread is StarPU's, which aborts on an error or a device that is left behind. */
static pld_status custom_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    const struct custom_argument *custom = argument;
    pld_tile seen[CUSTOM_MOST_OPERANDS + 1];
    show_tiles(seen, tiles, custom);
    int before = 0, after = 0;
    cudaGetDevice(&before);
    runtimes_take_error(); /* an older one is not the codelet's */
    const pld_status status = checked(custom->codelet.cuda(seen, own_argument(custom), stream));
    const cudaError_t error = (cudaError_t)runtimes_take_error();
    cudaGetDevice(&after);
    if (after != before) cudaSetDevice(before);
    if (error == cudaSuccess) return status;
    return kernel_fail(status ? status : PLD_E_EXECUTION, cudaGetErrorString(error));
}
#endif

#define CUSTOM_KERNEL                                                             \
    .name = "a codelet", .cpu = custom_cpu, .cuda = IF_CUDA(custom_cuda),         \
    .cpu_scratch = cpu_scratch, .cuda_scratch = cuda_scratch, .name_of = name_of, \
    .code_hash = hash_of, .is_serial = true

const struct kernel *custom_kernel(const pld_codelet *codelet) {
    static const struct kernel plain = {CUSTOM_KERNEL, .eludes_capture = true};
    static const struct kernel capturable = {CUSTOM_KERNEL};
    return codelet->capturable ? &capturable : &plain;
}
