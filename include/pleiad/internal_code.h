/* Internal: what PLD_FUNCTION and PLD_REDUCER put into the user's program. Use no name from here.
 *
 * The structs are ABI. A change to them, or to what a body's text may hold, takes a new version,
 * and the library goes on reading the old ones. */
#ifndef PLEIAD_INTERNAL_CODE_H
#define PLEIAD_INTERNAL_CODE_H

#include <pleiad/array.h>
#include <pleiad/internal_math.h>

#define PLD_INTERNAL_VERSION 0x504c4401 /* "PLD" and a number */

enum { PLD_INTERNAL_MOST_PARAMETERS = 12 };

/* A parameter's form is its kind plus the pld_type of its elements; 0 if it has neither. */
enum { PLD_INTERNAL_ELEMENT = 0x10, PLD_INTERNAL_POINTER = 0x20, PLD_INTERNAL_NEAR = 0x30 };

typedef struct {
    const char *name,
        *spelling; /* the type as written, which may be a typedef that the body uses */
    int64_t form;
} pld_internal_parameter;

/* What a GPU compiles. The body's macros are expanded. */
typedef struct {
    int32_t version, line;
    const char *file, *body;
    pld_internal_parameter result; /* with the function's name */
    int32_t is_cxx, count;
    pld_internal_parameter parameters[PLD_INTERNAL_MOST_PARAMETERS];
} pld_internal_code;

typedef struct {
    int64_t row, column, radius;
} pld_internal_strides;

/* A parameter's values in a loop: consecutive elements, a whole operand, or the consecutive centres
 * of neighbourhoods. Only the last have strides. */
typedef struct {
    const void *data;
    pld_internal_strides strides;
} pld_internal_source;

/* Stores `count` consecutive results, which overlap no source. */
#ifdef __cplusplus
extern "C" {
#endif
typedef void pld_internal_loop(void *out, const pld_internal_source *sources, int64_t count);
#ifdef __cplusplus
}
#define PLD_INTERNAL_CAST(type, value) static_cast<type>(value)
#define PLD_INTERNAL_ASSERT static_assert
#define PLD_INTERNAL_NULL nullptr
#define PLD_INTERNAL_IS_CXX 1
#else
#define PLD_INTERNAL_CAST(type, value) ((type)(value))
#define PLD_INTERNAL_ASSERT _Static_assert
#define PLD_INTERNAL_NULL 0
#define PLD_INTERNAL_IS_CXX 0
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types, names and lists

/* ---- Parameters, by their types */

#define PLD_INTERNAL_LOADERS(suffix, T)                                                      \
    typedef struct {                                                                         \
        const T *pld_centre;                                                                 \
        pld_internal_strides pld_strides;                                                    \
    } pld_near_##suffix;                                                                     \
    PLD_INTERNAL_INLINE T pld_internal_element_##suffix(const pld_internal_source *pld_from, \
                                                        int64_t pld_i) {                     \
        return PLD_INTERNAL_CAST(const T *, pld_from->data)[pld_i];                          \
    }                                                                                        \
    PLD_INTERNAL_INLINE pld_near_##suffix pld_internal_near_##suffix(                        \
        const pld_internal_source *pld_from, int64_t pld_i) {                                \
        const pld_near_##suffix pld_near = {                                                 \
            PLD_INTERNAL_CAST(const T *, pld_from->data) + pld_i,                            \
            {pld_from->strides.row, pld_from->strides.column, pld_from->strides.radius}};    \
        return pld_near;                                                                     \
    }
PLD_INTERNAL_LOADERS(i32, int32_t)
PLD_INTERNAL_LOADERS(i64, int64_t)
PLD_INTERNAL_LOADERS(f32, float)
PLD_INTERNAL_LOADERS(f64, double)

PLD_INTERNAL_INLINE const void *pld_internal_pointer(const pld_internal_source *pld_from,
                                                     int64_t pld_i) {
    (void)pld_i;
    return pld_from->data;
}

PLD_INTERNAL_INLINE int64_t pld_internal_within(int64_t pld_radius, int64_t pld_offset) {
    const int64_t pld_low = pld_offset < -pld_radius ? -pld_radius : pld_offset;
    return pld_low > pld_radius ? pld_radius : pld_low;
}

PLD_INTERNAL_INLINE int64_t pld_internal_in_vector(pld_internal_strides pld_strides,
                                                   int64_t pld_row) {
    return pld_internal_within(pld_strides.radius, pld_row) * pld_strides.row;
}

PLD_INTERNAL_INLINE int64_t pld_internal_in_matrix(pld_internal_strides pld_strides,
                                                   int64_t pld_row, int64_t pld_column) {
    return pld_internal_in_vector(pld_strides, pld_row) +
           pld_internal_within(pld_strides.radius, pld_column) * pld_strides.column;
}

/* clang-format off */
#define PLD_INTERNAL_TYPES(X)                                                 \
    X(int, PLD_INTERNAL_ELEMENT, PLD_I32, pld_internal_element_i32)           \
    X(long, PLD_INTERNAL_ELEMENT, PLD_I64, pld_internal_element_i64)          \
    X(long long, PLD_INTERNAL_ELEMENT, PLD_I64, pld_internal_element_i64)     \
    X(float, PLD_INTERNAL_ELEMENT, PLD_F32, pld_internal_element_f32)         \
    X(double, PLD_INTERNAL_ELEMENT, PLD_F64, pld_internal_element_f64)        \
    X(const int *, PLD_INTERNAL_POINTER, PLD_I32, pld_internal_pointer)       \
    X(const long *, PLD_INTERNAL_POINTER, PLD_I64, pld_internal_pointer)      \
    X(const long long *, PLD_INTERNAL_POINTER, PLD_I64, pld_internal_pointer) \
    X(const float *, PLD_INTERNAL_POINTER, PLD_F32, pld_internal_pointer)     \
    X(const double *, PLD_INTERNAL_POINTER, PLD_F64, pld_internal_pointer)    \
    X(pld_near_i32, PLD_INTERNAL_NEAR, PLD_I32, pld_internal_near_i32)        \
    X(pld_near_i64, PLD_INTERNAL_NEAR, PLD_I64, pld_internal_near_i64)        \
    X(pld_near_f32, PLD_INTERNAL_NEAR, PLD_F32, pld_internal_near_f32)        \
    X(pld_near_f64, PLD_INTERNAL_NEAR, PLD_F64, pld_internal_near_f64)
/* clang-format on */

/* PLD_INTERNAL_FORM(type) is a constant; PLD_INTERNAL_LOADER(type) takes a source and an index.
 * PLD_INTERNAL_OPERANDS(arrays...) is two arguments: their count and their address. */
#ifdef __cplusplus
extern "C++" {
namespace pld_internal {
template <typename T> struct parameter {
    static constexpr int form = 0;
    static T load(const pld_internal_source *, int64_t);
};
template <typename T> struct parameter<const T> : parameter<T> {};
template <typename T> struct parameter<T *__restrict> : parameter<T *> {};
#define PLD_INTERNAL_SPECIALISE(T, kind, type, loader)                                   \
    template <> struct parameter<T> {                                                    \
        static constexpr int form = int{kind} + int{type};                               \
        PLD_INTERNAL_INLINE T load(const pld_internal_source *pld_from, int64_t pld_i) { \
            return static_cast<T>(loader(pld_from, pld_i));                              \
        }                                                                                \
    };
PLD_INTERNAL_TYPES(PLD_INTERNAL_SPECIALISE)

template <int N> char (&count(const pld_array (&)[N]))[N];
template <int N> const pld_array *first(const pld_array (&pld_arrays)[N]) { return pld_arrays; }
} // namespace pld_internal
}
#define PLD_INTERNAL_FORM(type) (::pld_internal::parameter<type>::form)
#define PLD_INTERNAL_LOADER(type) ::pld_internal::parameter<type>::load
#define PLD_INTERNAL_OPERANDS(...) \
    int{sizeof ::pld_internal::count({__VA_ARGS__})}, ::pld_internal::first({__VA_ARGS__})
#else
/* clang-format off */
#define PLD_INTERNAL_FORM_CASE(T, kind, type, loader) T: ((int)kind + (int)type),
#define PLD_INTERNAL_LOADER_CASE(T, kind, type, loader) T: loader,
#define PLD_INTERNAL_FORM(type) \
    _Generic(*(type *)0, PLD_INTERNAL_TYPES(PLD_INTERNAL_FORM_CASE) default: 0)
#define PLD_INTERNAL_LOADER(type) \
    _Generic(*(type *)0, PLD_INTERNAL_TYPES(PLD_INTERNAL_LOADER_CASE) default: pld_internal_pointer)
/* clang-format on */
#define PLD_INTERNAL_OPERANDS(...)                                                             \
    (int)(sizeof((const pld_array[]){__VA_ARGS__}) / sizeof(pld_array)), (const pld_array[]) { \
        __VA_ARGS__                                                                            \
    }
#endif

/* ---- PLD_INTERNAL_EACH(m, (type, name, ...)) is m(index, type, name) for each pair */

#define PLD_INTERNAL_THIRD(a, b, c, ...) c
#define PLD_INTERNAL_OPEN(...) __VA_ARGS__
#define PLD_INTERNAL_JOIN(a, b) PLD_INTERNAL_JOIN_NOW(a, b)
#define PLD_INTERNAL_JOIN_NOW(a, b) a##b
#define PLD_INTERNAL_PAIRS(...)                                                                   \
    PLD_INTERNAL_33RD(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0, 12, 0, 11, 0, 10, 0, 9, 0, 8, 0, 7, 0, \
                      6, 0, 5, 0, 4, 0, 3, 0, 2, 0, 1, 0, ~)
#define PLD_INTERNAL_33RD(a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, \
                          a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30,  \
                          a31, a32, n, ...)                                                      \
    n
#define PLD_INTERNAL_EACH(m, pairs)                                                          \
    PLD_INTERNAL_EACH_OF(PLD_INTERNAL_JOIN(PLD_INTERNAL_EACH_, PLD_INTERNAL_PAIRS pairs), m, \
                         PLD_INTERNAL_OPEN pairs)
#define PLD_INTERNAL_EACH_OF(each, m, ...) each(m, 0, __VA_ARGS__)
#define PLD_INTERNAL_EACH_0(...) /* no list of pairs: PLD_INTERNAL_CHECK says so */
#define PLD_INTERNAL_EACH_1(m, k, t, n) m(k, t, n)
#define PLD_INTERNAL_EACH_2(m, k, t, n, ...) m(k, t, n) PLD_INTERNAL_EACH_1(m, k + 1, __VA_ARGS__)
#define PLD_INTERNAL_EACH_3(m, k, t, n, ...) m(k, t, n) PLD_INTERNAL_EACH_2(m, k + 1, __VA_ARGS__)
#define PLD_INTERNAL_EACH_4(m, k, t, n, ...) m(k, t, n) PLD_INTERNAL_EACH_3(m, k + 1, __VA_ARGS__)
#define PLD_INTERNAL_EACH_5(m, k, t, n, ...) m(k, t, n) PLD_INTERNAL_EACH_4(m, k + 1, __VA_ARGS__)
#define PLD_INTERNAL_EACH_6(m, k, t, n, ...) m(k, t, n) PLD_INTERNAL_EACH_5(m, k + 1, __VA_ARGS__)
#define PLD_INTERNAL_EACH_7(m, k, t, n, ...) m(k, t, n) PLD_INTERNAL_EACH_6(m, k + 1, __VA_ARGS__)
#define PLD_INTERNAL_EACH_8(m, k, t, n, ...) m(k, t, n) PLD_INTERNAL_EACH_7(m, k + 1, __VA_ARGS__)
#define PLD_INTERNAL_EACH_9(m, k, t, n, ...) m(k, t, n) PLD_INTERNAL_EACH_8(m, k + 1, __VA_ARGS__)
#define PLD_INTERNAL_EACH_10(m, k, t, n, ...) m(k, t, n) PLD_INTERNAL_EACH_9(m, k + 1, __VA_ARGS__)
#define PLD_INTERNAL_EACH_11(m, k, t, n, ...) m(k, t, n) PLD_INTERNAL_EACH_10(m, k + 1, __VA_ARGS__)
#define PLD_INTERNAL_EACH_12(m, k, t, n, ...) m(k, t, n) PLD_INTERNAL_EACH_11(m, k + 1, __VA_ARGS__)

/* ---- The parts of a definition */

#define PLD_INTERNAL_CHECK(name, result, pairs)                                                  \
    PLD_INTERNAL_ASSERT(PLD_INTERNAL_PAIRS pairs,                                                \
                        #name ": the parameters are 1 to 12 pairs, as in (float, x, float, y)"); \
    PLD_INTERNAL_ASSERT((PLD_INTERNAL_FORM(result) & 0xf0) == PLD_INTERNAL_ELEMENT,              \
                        #name ": the result must be int32_t, int64_t, float or double");         \
    PLD_INTERNAL_EACH(PLD_INTERNAL_CHECK_ONE, pairs)
#define PLD_INTERNAL_CHECK_ONE(k, type, name)                                                     \
    PLD_INTERNAL_ASSERT(PLD_INTERNAL_FORM(type) != 0,                                             \
                        "parameter " #name " must be int32_t, int64_t, float or double, a const " \
                        "pointer to one, or a pld_near type");

#define PLD_INTERNAL_LOAD(k, type, name) \
    __attribute__((unused)) type name = PLD_INTERNAL_LOADER(type)(&pld_sources[k], pld_i);

/* The initialiser of a pld_internal_code. */
#define PLD_INTERNAL_CODE(name, result, pairs, ...)                           \
    {                                                                         \
        PLD_INTERNAL_VERSION, __LINE__, __FILE__, __extension__ #__VA_ARGS__, \
            {#name, #result, PLD_INTERNAL_FORM(result)}, PLD_INTERNAL_IS_CXX, \
            PLD_INTERNAL_PAIRS pairs, {                                       \
            PLD_INTERNAL_EACH(PLD_INTERNAL_DESCRIBE, pairs)                   \
        }                                                                     \
    }
#define PLD_INTERNAL_DESCRIBE(k, type, name) {#name, #type, PLD_INTERNAL_FORM(type)},

/* PLD_INTERNAL_COPIES compiles the PLD_INTERNAL_INLINE function `void loop parameters` for each
 * instruction set, and PLD_INTERNAL_COPY_LIST initialises an array of the copies, from which the
 * library chooses. target_clones would choose too, but crashes under gcc's ThreadSanitizer. */
enum { PLD_INTERNAL_BASE, PLD_INTERNAL_AVX2, PLD_INTERNAL_AVX512, PLD_INTERNAL_TARGETS = 4 };

#define PLD_INTERNAL_COPY(loop, suffix, target, parameters, arguments) \
    PLD_INTERNAL_OPTIMISED target static void loop##suffix parameters { loop arguments; }
#ifdef __x86_64__
#define PLD_INTERNAL_COPIES(loop, parameters, arguments)                                       \
    PLD_INTERNAL_COPY(loop, _base, , parameters, arguments)                                    \
    PLD_INTERNAL_COPY(loop, _avx2, __attribute__((target("avx2,fma"))), parameters, arguments) \
    PLD_INTERNAL_COPY(loop, _avx512,                                                           \
                      __attribute__((target("avx512f,avx512vl,avx512dq,avx512bw,fma"))),       \
                      parameters, arguments)
#define PLD_INTERNAL_COPY_LIST(loop) \
    { loop##_base, loop##_avx2, loop##_avx512, PLD_INTERNAL_NULL }
#else
#define PLD_INTERNAL_COPIES(loop, parameters, arguments) \
    PLD_INTERNAL_COPY(loop, _base, , parameters, arguments)
#define PLD_INTERNAL_COPY_LIST(loop) \
    { loop##_base, loop##_base, loop##_base, PLD_INTERNAL_NULL }
#endif

// NOLINTEND(bugprone-macro-parentheses)

#endif
