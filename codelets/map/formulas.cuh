/* The rows of elementwise.def as the types op_NAME, for nvcc and NVRTC. Neither may fuse a product
 * with a sum in what includes this, or a formula's bits would depend on the code around it. */
#ifndef CODELETS_MAP_FORMULAS_CUH
#define CODELETS_MAP_FORMULAS_CUH

#include "codelets/map/elementwise.h"

constexpr int COSTLY_FLOPS = 50;

template <typename T> struct unsigned_for { using type = uint64_t; };
template <> struct unsigned_for<int32_t> { using type = uint32_t; };
template <typename T> constexpr bool is_real = T(0.5) != 0;

#define FORMULA(name, output_count, input_count, factor_count, integers, flop_count, integer,      \
                real)                                                                              \
    struct op_##name {                                                                             \
        static constexpr int outputs = output_count, inputs = input_count, factors = factor_count; \
        static constexpr int flops = flop_count;                                                   \
        static constexpr bool is_costly = flops >= COSTLY_FLOPS;                                   \
        template <typename T> static constexpr bool takes = integers || is_real<T>;                \
        template <typename T>                                                                      \
        static __device__ T apply([[maybe_unused]] T x, [[maybe_unused]] T y,                      \
                                  [[maybe_unused]] T a, [[maybe_unused]] T b,                      \
                                  [[maybe_unused]] bool c = false) {                               \
            using U [[maybe_unused]] = typename unsigned_for<T>::type;                             \
            if constexpr (is_real<T>)                                                              \
                return real;                                                                       \
            else                                                                                   \
                return (T)(integer);                                                               \
        }                                                                                          \
    };
#include "codelets/map/elementwise.def"

#endif
