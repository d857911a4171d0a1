/* What every source for NVRTC begins with, in place of the C library's headers. */

typedef signed char int8_t, int_least8_t, int_fast8_t;
typedef short int16_t, int_least16_t;
typedef int int32_t, int_least32_t;
typedef long int64_t, int_least64_t, int_fast16_t, int_fast32_t, int_fast64_t, intptr_t, intmax_t,
    ptrdiff_t;
typedef unsigned char uint8_t, uint_least8_t, uint_fast8_t;
typedef unsigned short uint16_t, uint_least16_t;
typedef unsigned uint32_t, uint_least32_t;
typedef unsigned long uint64_t, uint_least64_t, uint_fast16_t, uint_fast32_t, uint_fast64_t,
    uintptr_t, uintmax_t;
typedef float float_t;
typedef double double_t;

/* For Pleiad's own headers. A body's macros have been expanded. */
#define INT32_MAX 0x7fffffff
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 0xffffffffU
#define INT64_MAX 0x7fffffffffffffffL
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_MAX 0xffffffffffffffffUL
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")

/* What the macros of <math.h> expand to under gcc and clang. */
namespace classify {
template <typename T> int sign_if_infinite(T x) { return isinf(+x) ? (x < 0 ? -1 : 1) : 0; }
inline bool is_normal(float x) { return fabsf(x) >= 0x1p-126F && isfinite(x); }
inline bool is_normal(double x) { return fabs(x) >= 0x1p-1022 && isfinite(x); }
template <typename T> int kind(int nan, int infinite, int normal, int subnormal, int zero, T x) {
    return isnan(x) ? nan : isinf(x) ? infinite : is_normal(x) ? normal : x ? subnormal : zero;
}
inline int isunordered(double x, double y) { return x != x || y != y; }
inline int islessgreater(double x, double y) { return x < y || x > y; }
inline int isgreater(double x, double y) { return x > y; }
inline int isgreaterequal(double x, double y) { return x >= y; }
inline int isless(double x, double y) { return x < y; }
inline int islessequal(double x, double y) { return x <= y; }
} // namespace classify

#define __builtin_inff() __builtin_bit_cast(float, 0x7f800000)
#define __builtin_inf() __builtin_bit_cast(double, 0x7ff0000000000000)
#define __builtin_huge_valf() __builtin_inff()
#define __builtin_huge_val() __builtin_inf()
#define __builtin_nanf(payload) __builtin_bit_cast(float, 0x7fc00000)
#define __builtin_nan(payload) __builtin_bit_cast(double, 0x7ff8000000000000)
#define __builtin_isnan(x) int(::isnan(x))
#define __builtin_isinf(x) int(::isinf(x))
#define __builtin_isinf_sign(x) ::classify::sign_if_infinite(x)
#define __builtin_isfinite(x) int(::isfinite(x))
#define __builtin_isnormal(x) int(::classify::is_normal(x))
#define __builtin_fpclassify ::classify::kind
#define __builtin_signbit(x) int(::signbit(x))
#define __builtin_signbitf(x) int(::signbit(float(x)))
#define __builtin_signbitl(x) int(::signbit(double(x)))
#define __builtin_isgreater ::classify::isgreater
#define __builtin_isgreaterequal ::classify::isgreaterequal
#define __builtin_isless ::classify::isless
#define __builtin_islessequal ::classify::islessequal
#define __builtin_islessgreater ::classify::islessgreater
#define __builtin_isunordered ::classify::isunordered

/* Of an expression. decltype alone would make a reference of an lvalue. */
template <typename T> T pld_internal_value(T);
#define __typeof__(x) decltype(::pld_internal_value(x))

#define __builtin_popcount __popc
#define __builtin_popcountl __popcll
#define __builtin_popcountll __popcll
#define __builtin_clz __clz
#define __builtin_clzl __clzll
#define __builtin_clzll __clzll
#define __builtin_ctz(x) __clz(__brev(x))
#define __builtin_ctzl(x) __clzll(__brevll(x))
#define __builtin_ctzll(x) __clzll(__brevll(x))

#include <pleiad/internal_math.h>

/* Bodies are defined in here. */
namespace user {

PLD_INTERNAL_MATH

/* For C++, in which these are functions and overloads that the body asks for by name. */
inline bool isnormal(float x) { return classify::is_normal(x); }
inline bool isnormal(double x) { return classify::is_normal(x); }
template <typename T> int fpclassify(T x) { return classify::kind(0, 1, 4, 3, 2, x); /* glibc's */ }
using classify::isgreater, classify::isgreaterequal, classify::isless, classify::islessequal,
    classify::islessgreater, classify::isunordered;
namespace std {
#define USE_OVERLOADS(result, name, parameters, arguments) using ::name;
PLD_INTERNAL_OVERLOADED(USE_OVERLOADS)
PLD_INTERNAL_REPLACED(USE_OVERLOADS)
using ::abs, ::isfinite, ::isinf, ::isnan, ::signbit, user::fpclassify, user::isnormal;
using ::int32_t, ::int64_t, ::size_t, ::uint16_t, ::uint32_t, ::uint64_t, ::uint8_t;
template <typename T> T min(T a, T b) { return b < a ? b : a; }
template <typename T> T max(T a, T b) { return a < b ? b : a; }
} // namespace std

/* CUDA has these and C has not. In a body such a name means a function or a variable of the
 * program's, which a GPU does not have, so it must not silently find CUDA's. */
#define HIDE(name) template <typename... Arguments> void name(Arguments...) = delete;
#define HIDE_BOTH(name) HIDE(name) HIDE(name##f)
/* clang-format off */
HIDE(min) HIDE(max) HIDE(umin) HIDE(umax) HIDE(llmin) HIDE(llmax) HIDE(ullmin) HIDE(ullmax)
HIDE_BOTH(rsqrt) HIDE_BOTH(rcbrt) HIDE_BOTH(rhypot) HIDE_BOTH(fdivide)
HIDE_BOTH(norm) HIDE_BOTH(norm3d) HIDE_BOTH(norm4d) HIDE_BOTH(rnorm) HIDE_BOTH(rnorm3d)
HIDE_BOTH(rnorm4d) HIDE_BOTH(normcdf) HIDE_BOTH(normcdfinv) HIDE_BOTH(erfinv) HIDE_BOTH(erfcinv)
HIDE_BOTH(erfcx) HIDE_BOTH(sinpi) HIDE_BOTH(cospi) HIDE_BOTH(sincospi) HIDE_BOTH(cyl_bessel_i0)
HIDE_BOTH(cyl_bessel_i1) HIDE(saturate) HIDE(mulhi) HIDE(mul64hi) HIDE(mul24) HIDE(umul24)
HIDE(any) HIDE(all) HIDE(ballot) HIDE(clock) HIDE(clock64)
HIDE(threadIdx) HIDE(blockIdx) HIDE(blockDim) HIDE(gridDim) HIDE(warpSize)
    /* clang-format on */

    /* PLD_AT(u, row, column) comes to centre[Offset{row, column}]. */
    struct Offset {
    long row, column, third, fourth;
};
template <typename Centre> struct Spot {
    Centre centre;
    Offset offset;

    auto operator*() const { return centre[offset]; }
    auto operator[](Spot other) const { return *other; }
};

/* A body of version 1 says pld_centre[pld_internal_in_vector(pld_strides, row)]. */
template <typename Centre> struct Near {
    Spot<Centre> pld_centre, pld_spot = pld_centre, pld_strides = pld_centre;
};
template <typename Centre>
Spot<Centre> pld_internal_in_matrix(const Spot<Centre> &spot, long row, long column) {
    return {spot.centre, {row, column}};
}
template <typename Centre> Spot<Centre> pld_internal_in_vector(const Spot<Centre> &spot, long row) {
    return {spot.centre, {row, 0}};
}
template <typename Centre>
Spot<Centre> pld_internal_in_4d(const Spot<Centre> &spot, long a, long b, long c, long d) {
    return {spot.centre, {a, b, c, d}};
}
template <typename Centre>
Spot<Centre> pld_internal_in_3d(const Spot<Centre> &spot, long a, long b, long c) {
    return {spot.centre, {a, b, c}};
}

} // namespace user
