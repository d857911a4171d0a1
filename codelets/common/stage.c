#include "codelets/common/stage.h"

#include "codelets/common/prefetch.h"

enum { QUAD = 4, RUNS_AHEAD = 4 };
enum { LONG_RUN = 16 }; /* elements, which repay starting a loop */

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (__typeof__(a)){__VA_ARGS__})
#endif

#define TEMPLATE "codelets/common/stage_typed.h"
#include "codelets/common/each_type.h"

SIMD_BODY void copy_sized(char *restrict to, int64_t to_step, const char *restrict from,
                          int64_t from_step, int64_t count, int64_t size) {
    if (to_step == 1 && from_step == 1) {
        memcpy(to, from, (size_t)(count * size));
    } else if (to_step == 1 && from_step == 0) {
        for (int64_t i = 0; i < count; i++) memcpy(to + i * size, from, (size_t)size);
    } else {
#pragma GCC unroll 4
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * to_step * size, from + i * from_step * size, (size_t)size);
    }
}

void copy_run(void *to, int64_t to_step, const void *from, int64_t from_step, int64_t count,
              int64_t size) {
    if (size == 4)
        copy_sized(to, to_step, from, from_step, count, 4);
    else
        copy_sized(to, to_step, from, from_step, count, 8);
}

/* With a constant number of lines this becomes shuffles. */
SIMD_BODY void deinterleave(char *restrict to, const char *restrict from, int64_t lines,
                            int64_t width, int64_t size) {
    for (int64_t i = 0; i < width; i++)
        for (int64_t line = 0; line < lines; line++)
            memcpy(to + (line * width + i) * size, from + (i * lines + line) * size, (size_t)size);
}

SIMD_BODY void pack_sized(char *to, const char *from, const struct walker *walker, int64_t lines,
                          int64_t width, int64_t size) {
    const int64_t line_stride = walker->line_stride, step = walker->step;
    const bool crosses = walker_crosses(walker), is_transposed = crosses && line_stride == 1;
    if (!step && !line_stride)
        copy_sized(to, 1, from, 0, lines * width, size);
    else if (is_transposed && lines == 2 && step == 2)
        deinterleave(to, from, 2, width, size);
    else if (is_transposed && lines == 3 && step == 3)
        deinterleave(to, from, 3, width, size);
    else if (is_transposed && lines >= QUAD && width >= QUAD && size == 4)
        transpose_runs_i32((void *)to, (const void *)from, step, width, lines);
    else if (is_transposed && lines >= QUAD && width >= QUAD)
        transpose_runs_i64((void *)to, (const void *)from, step, width, lines);
    else if (crosses ? lines >= least_of(width, LONG_RUN) : width < least_of(lines, 2L * QUAD))
        for (int64_t i = 0; i < width; i++)
            copy_sized(to + i * size, width, from + i * step * size, line_stride, lines, size);
    else
        for (int64_t line = 0; line < lines; line++)
            copy_sized(to + line * width * size, 1, from + line * line_stride * size, step, width,
                       size);
}

SIMD_BODY void pack_body(char *to, const char *from, const struct walker *walker,
                         const struct patch *patch, int64_t size) {
    if (size == 4)
        pack_sized(to, from, walker, patch->lines, patch->width, 4);
    else
        pack_sized(to, from, walker, patch->lines, patch->width, 8);
}
SIMD_FUNCTION(pack, pack_body,
              (char *to, const char *from, const struct walker *walker, const struct patch *patch,
               int64_t size),
              (to, from, walker, patch, size))

/* A constant has the type already. */
void stage_in(void *to, pld_type type, const struct walker *from, const struct patch *patch) {
    static void (*const converters[])(void *, const struct walker *, const struct patch *) =
        BY_TYPE(convert_patch);
    if (from->is_index || (from->data && from->type != type)) {
        converters[type](to, from, patch);
        return;
    }
    const char *data = from->data ? from->data : (const void *)&from->value;
    const int64_t size = (int64_t)type_size(type);
    pack(to, data + patch_start(from, patch) * size, from, patch, size);
}

SIMD_BODY void narrow_run(pld_type type, void *restrict to, int64_t step,
                          const int32_t *restrict from, int64_t count) {
    if (step == 1)
        for (int64_t i = 0; i < count; i++) narrow_put(type, to, i, from[i]);
    else
        for (int64_t i = 0; i < count; i++) narrow_put(type, to, i * step, from[i]);
}

SIMD_BODY void narrow_body(const struct walker *to, const int32_t *from,
                           const struct patch *patch) {
    int64_t start = patch_start(to, patch);
    for (int64_t lines = patch->lines; lines--; from += patch->width, start += to->line_stride)
        if (to->type == PLD_U8)
            narrow_run(PLD_U8, (uint8_t *)to->data + start, to->step, from, patch->width);
        else
            narrow_run(PLD_U16, (uint16_t *)to->data + start, to->step, from, patch->width);
}

SIMD_FUNCTION(narrow_patch, narrow_body,
              (const struct walker *to, const int32_t *from, const struct patch *patch),
              (to, from, patch))

void stage_out(const struct walker *to, const void *from, const struct patch *patch) {
    if (type_is_narrow(to->type)) {
        narrow_patch(to, from, patch);
        return;
    }
    const int64_t size = (int64_t)type_size(to->type), bytes = patch->width * size;
    char *first = (char *)to->data + patch_start(to, patch) * size;
    if (patch->width < least_of(patch->lines, QUAD)) {
        for (int64_t i = 0; i < patch->width; i++)
            copy_run(first + i * to->step * size, to->line_stride, (const char *)from + i * size,
                     patch->width, patch->lines, size);
        return;
    }
    for (int64_t line = 0; line < patch->lines; line++) {
        char *start = first + line * to->line_stride * size;
        /* After a square, the next patch goes on here, in more lines than the hardware follows. */
        if (to->step == 1 && patch->width == patch->lines) prefetch(start, bytes, bytes);
        copy_run(start, to->step, (const char *)from + line * bytes, 1, patch->width, size);
    }
}
