/* Sums, minima and maxima of lines so short that keeping their partials in lanes would take longer
 * than reading them. With a constant length, one loop vectorises from the elements to the result.
 * The results are those of reduce_lanes.c. */
#include "codelets/common/prefetch.h"
#include "codelets/reduce/reduce_cpu.h"

SIMD_BODY void reduce_each(struct rule rule, const void *restrict data, void *restrict out,
                           int64_t count, int64_t length, int64_t line_stride, int64_t stride) {
    for (int64_t line = 0; line < count; line++) {
        struct partial partial = partial_identity(rule);
#pragma GCC unroll 4
        for (int64_t i = 0; i < length; i++)
            partial = partial_take(rule, partial, data, line * line_stride + i * stride, 0);
        partial_store(rule, partial, out, line, type_size(rule.type) == 4);
    }
}

SIMD_BODY void reduce_ahead(struct rule rule, const struct lines *x, char *out, int64_t length,
                            int64_t line_stride, int64_t stride) {
    enum { BLOCK = 64, AHEAD = 1024 }; /* lines */
    const int64_t size = (int64_t)type_size(rule.type);
    const char *data = x->data;
    int64_t left = x->count;
    for (; left >= BLOCK; left -= BLOCK, data += BLOCK * line_stride * size, out += BLOCK * size) {
        for (int64_t i = 0; i < length; i++)
            prefetch_far(data,
                         (AHEAD * line_stride + i * (line_stride > 1 ? BLOCK : stride)) * size,
                         BLOCK * size);
        prefetch_far(out, AHEAD * size, BLOCK * size);
        reduce_each(rule, data, out, BLOCK, length, line_stride, stride);
    }
    reduce_each(rule, data, out, left, length, line_stride, stride);
}

SIMD_BODY void by_layout(struct rule rule, const struct lines *x, void *out, int64_t length) {
    if (x->line_stride == 1)
        reduce_ahead(rule, x, out, length, 1, x->stride);
    else
        reduce_ahead(rule, x, out, length, length, 1);
}

SIMD_BODY void by_length(struct rule rule, const struct lines *x, void *out) {
    if (x->length == 2)
        by_layout(rule, x, out, 2);
    else if (x->length == 3)
        by_layout(rule, x, out, 3);
    else
        by_layout(rule, x, out, 4);
}

static enum method sum_of(pld_type type) { return type_is_real(type) ? REAL_SUM : WRAPPING_SUM; }

SIMD_BODY void by_method(struct rule rule, pld_type type, const struct lines *x, void *out) {
    if (rule.method == LEAST_KEY)
        by_length((struct rule){LEAST_KEY, type, .flip = rule.flip}, x, out);
    else
        by_length((struct rule){sum_of(type), .type = type}, x, out);
}

SIMD_BODY void by_type(struct rule rule, const struct lines *x, void *out) {
    WITH_TYPE(rule.type, known, by_method(rule, known, x, out));
}
SIMD_FUNCTION(run, by_type, (struct rule rule, const struct lines *x, void *out), (rule, x, out))

bool reduce_if_short(struct rule rule, const struct lines_job *job) {
    const struct lines *x = &job->x;
    const struct sink *sink = &job->sink;
    const size_t size = type_size(rule.type);
    const bool is_packed = x->line_stride == 1 || (x->stride == 1 && x->line_stride == x->length);
    if (x->length < 2 || x->length > 4 || !is_packed || job->feed || rule.terms != OF_ELEMENTS ||
        !sink->first || !sink->last || sink->stride != 1 || sink->narrow != (size == 4) ||
        (rule.method != LEAST_KEY && rule.method != sum_of(rule.type)))
        return false;
    run(rule, x, (char *)sink->out + (size_t)job->first_result * size);
    return true;
}
