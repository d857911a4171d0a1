/* One block of an elementwise operation, for one type; see each_type.h. */

#if IS_REAL
#define RESULT(integer, real) (real)
#else
#define RESULT(integer, real) (integer)
#define U TYPED(unsigned)
typedef __typeof__(_Generic((T)0, int32_t : (uint32_t)0, default : (uint64_t)0)) U;
#endif

SIMD_BODY void TYPED(loop_body)(enum elementwise operation, T *out, const T *xs, const T *ys,
                                int64_t count) {
    switch (operation) {
#define ELEMENTWISE(name, inputs, integers, flops, integer, real) \
    case ELEMENTWISE_##name:                                      \
        _Pragma("omp simd") for (int64_t i = 0; i < count; i++) { \
            const T x = xs[i], y = ys[i];                         \
            (void)y;                                              \
            out[i] = (T)RESULT(integer, real);                    \
        }                                                         \
        break;
#include "codelets/elementwise.def"
#undef ELEMENTWISE
    default: break;
    }
}
SIMD_FUNCTION(TYPED(loop), TYPED(loop_body),
              (enum elementwise operation, T *out, const T *xs, const T *ys, int64_t count),
              (operation, out, xs, ys, count))

SIMD_BODY void TYPED(stage_line)(T *to, const struct walker *from, pld_type type, int64_t start,
                                 int64_t count) {
    const int64_t step = from->step;
    if (from->is_index) {
        for (int64_t i = 0; i < count; i++)
            to[i] = TYPED(from_integer)(from->value.i64 + start + i * step);
    } else if (!from->data || (from->type == type && !step)) {
        const T value = from->data ? ((const T *)from->data)[start] : from->value.SUFFIX;
        for (int64_t i = 0; i < count; i++) to[i] = value;
    } else if (from->type == type) {
        for (int64_t i = 0; i < count; i++) to[i] = ((const T *)from->data)[start + i * step];
    } else if (from->type == PLD_I32) {
        for (int64_t i = 0; i < count; i++)
            to[i] = TYPED(from_integer)(((const int32_t *)from->data)[start + i * step]);
    } else if (from->type == PLD_I64) {
        for (int64_t i = 0; i < count; i++)
            to[i] = TYPED(from_integer)(((const int64_t *)from->data)[start + i * step]);
    } else if (from->type == PLD_F32) {
        for (int64_t i = 0; i < count; i++)
            to[i] = TYPED(from_real)(((const float *)from->data)[start + i * step]);
    } else {
        for (int64_t i = 0; i < count; i++)
            to[i] = TYPED(from_real)(((const double *)from->data)[start + i * step]);
    }
}

SIMD_BODY void TYPED(stage_body)(T *to, const struct walker *from, pld_type type,
                                 const struct patch *patch) {
    int64_t start = start_of(from, patch);
    for (int64_t line = 0; line < patch->lines; line++, start += from->line_stride) {
        TYPED(stage_line)(to + line * patch->width, from, type, start, patch->width);
    }
}
SIMD_FUNCTION(TYPED(stage), TYPED(stage_body),
              (T * to, const struct walker *from, pld_type type, const struct patch *patch),
              (to, from, type, patch))

/* The operand's own memory if it is contiguous in the patch, else NULL. */
static T *TYPED(in_place)(const struct walker *walker, pld_type type, const struct patch *patch) {
    const bool packed =
        walker->step == 1 && (patch->lines == 1 || walker->line_stride == patch->width);
    return walker->data && walker->type == type && packed
               ? (T *)walker->data + start_of(walker, patch)
               : NULL;
}

static void TYPED(apply)(const struct elementwise_argument *what, const struct walk *walk,
                         const struct patch *patch) {
    _Alignas(64) T buffers[ELEMENTWISE_MOST_OPERANDS][BLOCK];
    const struct walker *out = walk->operands;
    T *direct = TYPED(in_place)(out, out->type, patch), *result = direct ? direct : buffers[0];
    const T *inputs[2] = {result, result};
    for (int i = 1; i <= what->inputs; i++) {
        inputs[i - 1] = TYPED(in_place)(&walk->operands[i], out->type, patch);
        if (inputs[i - 1]) continue;
        T *buffer = what->operation == ELEMENTWISE_copy ? result : buffers[i];
        TYPED(stage)(buffer, &walk->operands[i], out->type, patch);
        inputs[i - 1] = buffer;
    }
    if (what->operation != ELEMENTWISE_copy || inputs[0] != result) {
        const int64_t count = patch->lines * patch->width;
        TYPED(loop)(what->operation, result, inputs[0], inputs[what->inputs > 1], count);
    }
    if (direct) return;

    T *to = (T *)out->data + start_of(out, patch);
    for (int64_t line = 0; line < patch->lines; line++)
        for (int64_t i = 0; i < patch->width; i++)
            to[line * out->line_stride + i * out->step] = result[line * patch->width + i];
}

#undef RESULT
#undef U
