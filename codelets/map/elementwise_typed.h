/* One block of an elementwise operation, for one type; see each_type.h. */

#if IS_REAL
#define RESULT(integer, real) (real)
#else
#define RESULT(integer, real) (integer)
#define U TYPED(unsigned)
typedef __typeof__(_Generic((T)0, int32_t : (uint32_t)0, default : (uint64_t)0)) U;
#endif

SIMD_BODY void TYPED(loop_body)(enum elementwise operation, T *out, const T *xs, const T *ys,
                                const double *conditions, T a, T b, int64_t count) {
    switch (operation) {
#define FORMULA(name, outputs, inputs, factors, integers, flops, integer, real)    \
    case ELEMENTWISE_##name:                                                       \
        _Pragma("omp simd") for (int64_t i = 0; i < count; i++) {                  \
            const T x = xs[i], y = ys[i];                                          \
            const bool c = (inputs) > ELEMENTWISE_CONDITION && conditions[i] != 0; \
            (void)x, (void)y, (void)c;                                             \
            out[i] = (T)RESULT(integer, real);                                     \
        }                                                                          \
        break;
#include "codelets/map/elementwise.def"
    default: break;
    }
}
SIMD_FUNCTION(TYPED(loop), TYPED(loop_body),
              (enum elementwise operation, T *out, const T *xs, const T *ys,
               const double *conditions, T a, T b, int64_t count),
              (operation, out, xs, ys, conditions, a, b, count))

/* The factors' values are converted already. */
static void TYPED(apply)(const struct walk *walk, const struct patch *patch) {
    _Alignas(CACHE_LINE) T staged[ELEMENTWISE_MOST_EACH][SQUARE];
    _Alignas(CACHE_LINE) T results[ELEMENTWISE_MOST_EACH][SQUARE];
    const enum elementwise operation = walk->operation;
    T *direct = in_place(walk->outputs, TYPE, patch), *result = direct ? direct : results[0];
    const T *inputs[ELEMENTWISE_MOST_EACH] = {result, result};
    for (int i = 0; i < walk->input_count; i++) {
        inputs[i] = in_place(&walk->inputs[i], TYPE, patch);
        if (inputs[i]) continue;
        T *buffer = operation == ELEMENTWISE_copy ? result : staged[i];
        stage_in(buffer, TYPE, &walk->inputs[i], patch);
        inputs[i] = buffer;
    }

    const T *xs = inputs[0], *ys = inputs[walk->input_count > 1];
    const T a = walk->factors[0].value.SUFFIX, b = walk->factors[1].value.SUFFIX;
    const int64_t count = patch->lines * patch->width;
    _Alignas(CACHE_LINE) double conditions[SQUARE]; /* no conversion to double makes a 0 */
    if (operation == ELEMENTWISE_where) stage_in(conditions, PLD_F64, &walk->condition, patch);
    if (walk->output_count > 1)
        TYPED(loop)(operation, results[1], ys, xs, conditions, a, -b, count);
    if ((operation != ELEMENTWISE_copy || xs != result) &&
        !(IS_REAL && elementwise_in_vectors(operation, TYPE, result, xs, ys, count)))
        TYPED(loop)(operation, result, xs, ys, conditions, a, b, count);
    if (walk->outputs->type != TYPE)
        stage_out_converted(walk->outputs, &(struct walker){result, TYPE, .step = 1}, patch);
    else if (!direct)
        stage_out(walk->outputs, result, patch);
    if (walk->output_count > 1) stage_out(&walk->outputs[1], results[1], patch);
}

#undef RESULT
#undef U
