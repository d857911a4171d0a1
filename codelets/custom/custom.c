#include "codelets/custom/custom.h"

#include "codelets/custom/runtimes.h"

#include <stdlib.h>

#ifdef HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

struct custom_argument *custom_argument_new(const pld_codelet *codelet, int count,
                                            const void *argument, size_t argument_bytes) {
    const size_t name_bytes = strlen(custom_name(codelet)) + 1;
    const size_t bytes = sizeof(struct custom_argument) + argument_bytes + name_bytes;
    struct custom_argument *custom = argument_bytes < SIZE_MAX / 4 ? malloc(bytes) : NULL;
    if (!custom) return NULL;
    *custom = (struct custom_argument){*codelet, count, .bytes = bytes, argument_bytes};
    custom->codelet.name = NULL;
    if (argument_bytes) memcpy(custom->tail, argument, argument_bytes);
    memcpy(custom->tail + argument_bytes, custom_name(codelet), name_bytes);
    return custom;
}

static const char *name_of(const void *argument) {
    const struct custom_argument *custom = argument;
    return custom->tail + custom->own_bytes;
}

static const void *own_argument(const struct custom_argument *custom) {
    return custom->own_bytes ? custom->tail : NULL;
}

static void apply_frames(pld_tile *seen, const pld_tile *tiles,
                         const struct custom_argument *custom) {
    for (int i = 0; i < custom->count; i++) {
        const pld_tile *tile = &tiles[i];
        const struct frame *frame = &custom->frames[i];
        const int64_t skipped =
            frame->skip[0] * tile->row_stride + frame->skip[1] * tile->column_stride;
        seen[i] = (pld_tile){
            .data = skipped ? (char *)tile->data + skipped * (int64_t)type_size(tile->type)
                            : tile->data,
            .type = tile->type,
            .rows = frame->extent[0],
            .columns = frame->extent[1],
            .row_stride = tile->rows < frame->extent[0] ? 0 : tile->row_stride,
            .column_stride = tile->columns < frame->extent[1] ? 0 : tile->column_stride,
            .first_row = frame->first[0],
            .first_column = frame->first[1]};
    }
}

static pld_status checked(pld_status status) {
    if ((unsigned)status <= PLD_E_TIMEOUT) return status;
    return kernel_fail(PLD_E_EXECUTION, "it returned a number that is no pld_status");
}

static pld_status custom_cpu(const pld_tile *tiles, const void *argument) {
    const struct custom_argument *custom = argument;
    pld_tile seen[CUSTOM_MOST_OPERANDS];
    apply_frames(seen, tiles, custom);
    return checked(custom->codelet.cpu(seen, own_argument(custom)));
}

#ifdef HAVE_CUDA
/* The worker's thread is StarPU's, which aborts on an error or a device that is left behind. */
static pld_status custom_cuda(const pld_tile *tiles, const void *argument, void *stream) {
    const struct custom_argument *custom = argument;
    pld_tile seen[CUSTOM_MOST_OPERANDS];
    apply_frames(seen, tiles, custom);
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

const struct kernel *custom_kernel(const pld_codelet *codelet) {
    static const struct kernel plain = {.name = "a codelet",
                                        .cpu = custom_cpu,
                                        .cuda = IF_CUDA(custom_cuda),
                                        .name_of = name_of,
                                        .is_serial = true,
                                        .eludes_capture = true};
    static const struct kernel capturable = {.name = "a codelet",
                                             .cpu = custom_cpu,
                                             .cuda = IF_CUDA(custom_cuda),
                                             .name_of = name_of,
                                             .is_serial = true};
    return codelet->capturable ? &capturable : &plain;
}
