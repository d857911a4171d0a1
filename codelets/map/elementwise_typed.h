/* The loops of the elementwise operations, for one type; see each_type.h. */

#if IS_REAL
#define RESULT(integer, real) (real)
#else
#define RESULT(integer, real) (integer)
#define U TYPED(unsigned)
typedef __typeof__(_Generic((T)0, int32_t : (uint32_t)0, default : (uint64_t)0)) U;
#endif

SIMD_BODY void TYPED(loop_body)(const struct formula_run *run) {
    T *const out = run->out;
    const T *const xs = run->x, *const ys = run->y;
    const double *const conditions = run->conditions;
    const T a = run->factors[0].SUFFIX,
            b = run->is_turned ? -run->factors[1].SUFFIX : run->factors[1].SUFFIX;
    const int64_t count = run->count;
    switch (run->operation) {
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
SIMD_FUNCTION(TYPED(loop), TYPED(loop_body), (const struct formula_run *run), (run))

#undef RESULT
#undef U
