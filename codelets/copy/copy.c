/* On CPUs a copy goes in patches of its last two axes. Those of a transposing one are square, so
 * that whole cache lines are read and written. */
#include "codelets/copy/copy.h"

#include "codelets/common/prefetch.h"
#include "codelets/common/simd.h"
#include "codelets/common/stage.h"

#include <omp.h>

enum { PATCH = 1024, SIDE = 32, RUN = 128 };

SIMD_BODY void narrow_as(pld_type to_type, void *restrict to, const float *restrict from,
                         int64_t count) {
    const float greatest = (float)type_greatest(to_type);
    for (int64_t i = 0; i < count; i++) {
        const float positive = from[i] > 0 ? from[i] : 0;
        const int32_t whole = (int32_t)(positive < greatest ? positive : greatest);
        if (to_type == PLD_U8)
            ((uint8_t *)to)[i] = (uint8_t)whole;
        else
            ((uint16_t *)to)[i] = (uint16_t)whole;
    }
}

SIMD_BODY void narrow_body(pld_type to_type, void *to, const float *from, int64_t count) {
    if (to_type == PLD_U8)
        narrow_as(PLD_U8, to, from, count);
    else
        narrow_as(PLD_U16, to, from, count);
}

/* Floats become pixels often enough to have a loop of their own, which vectorises. */
SIMD_FUNCTION(narrow_floats, narrow_body,
              (pld_type to_type, void *to, const float *from, int64_t count),
              (to_type, to, from, count))

static void convert_line(const struct copy *copy, struct copy_start start, int64_t count) {
    const int64_t to_step = copy->to_stride[COPY_FAST], from_step = copy->from_stride[COPY_FAST];
    const void *from = copy->from;
    void *to = copy->to;
    if (copy->from_type == PLD_F32 && type_is_narrow(copy->to_type) && to_step == 1 &&
        from_step == 1) {
        narrow_floats(copy->to_type, (char *)to + start.to * (int64_t)type_size(copy->to_type),
                      (const float *)from + start.from, count);
        return;
    }
    struct number numbers[RUN];
    for (int64_t first = 0; first < count; first += RUN) {
        const int64_t length = least_of(RUN, count - first);
        WITH_ANY_TYPE(copy->from_type, known,
                      for (int64_t i = 0; i < length; i++) numbers[i] =
                          number_at(known, from, start.from + (first + i) * from_step));
        WITH_ANY_TYPE(copy->to_type, known,
                      for (int64_t i = 0; i < length; i++)
                          number_put(known, to, start.to + (first + i) * to_step, numbers[i]));
    }
}

SIMD_BODY void move_sized(char *to, int64_t to_step, const char *from, int64_t from_step,
                          int64_t count, int64_t size) {
    for (int64_t i = 0; i < count; i++)
        memmove(to + i * to_step * size, from + i * from_step * size, (size_t)size);
}

static void move_line(const struct copy *copy, struct copy_start start, int64_t count) {
    const int64_t size = (int64_t)type_size(copy->to_type);
    const int64_t to_step = copy->to_stride[COPY_FAST], from_step = copy->from_stride[COPY_FAST];
    char *to = (char *)copy->to + start.to * size;
    const char *from = (const char *)copy->from + start.from * size;
    if (to_step == 1 && from_step == 1) {
        memmove(to, from, (size_t)(count * size));
        return;
    }
    switch (size) {
    case 1: move_sized(to, to_step, from, from_step, count, 1); break;
    case 2: move_sized(to, to_step, from, from_step, count, 2); break;
    case 4: move_sized(to, to_step, from, from_step, count, 4); break;
    case 8: move_sized(to, to_step, from, from_step, count, 8); break;
    default: move_sized(to, to_step, from, from_step, count, 16);
    }
}

static void copy_patch(const struct copy *copy, int64_t plane, struct patch patch) {
    enum { LINES = COPY_FAST - 1 };
    const int64_t size = (int64_t)type_size(copy->from_type);
    struct copy_start start = copy_start_of(copy, LINES, plane);
    start.to += patch.line * copy->to_stride[LINES] + patch.at * copy->to_stride[COPY_FAST];
    start.from += patch.line * copy->from_stride[LINES] + patch.at * copy->from_stride[COPY_FAST];
    for (int64_t i = 0; copy->transposes && i < patch.width; i++)
        prefetch_far(copy->from, (start.from + i * copy->from_stride[COPY_FAST]) * size,
                     least_of(patch.lines, SIDE) * size);
    for (int64_t line = 0; line < patch.lines; line++) {
        (copy_converts(copy) ? convert_line : move_line)(copy, start, patch.width);
        start.to += copy->to_stride[LINES], start.from += copy->from_stride[LINES];
    }
}

static pld_status copy_cpu(const pld_tile *tiles, const void *argument) {
    (void)argument;
    if (!tile_elements(tiles)) return PLD_OK;
    struct copy copy = copy_of(tiles);
    union any_element constant;
    if (!copy.from) {
        number_put(copy.to_type, &constant, 0, copy.constant);
        copy.from = &constant, copy.from_type = copy.to_type;
    }
    const int64_t *extent = copy.extent;
    const struct patches patches = patches_of(
        extent[2], extent[3], PATCH, copy.transposes ? PATCH / least_of(extent[2], SIDE) : PATCH);
    const int64_t count = extent[0] * extent[1] * patches.count;
#pragma omp parallel for schedule(guided, 8) if (omp_get_max_threads() > 1)
    for (int64_t i = 0; i < count; i++)
        copy_patch(&copy, i / patches.count, patch_at(&patches, i % patches.count));
    return PLD_OK;
}

const struct kernel copy_kernel = {
    .name = "the copy kernel", .cpu = copy_cpu, .cuda = IF_CUDA(copy_cuda), .is_recordable = true};
