/* Internal: what PLD_FUNCTION and PLD_REDUCER put into the user's program. Use no name from here.
 *
 * The structs are ABI. A change to them, or to what a body's text may hold, takes a new version,
 * and the library goes on reading the old ones. */
#ifndef PLEIAD_INTERNAL_CODE_H
#define PLEIAD_INTERNAL_CODE_H

#include <pleiad/array.h>
#include <pleiad/internal_math.h>

/* "PLD" and a number. Version 1 has no watched loop, and does not say how an identity was written.
 * Before version 3 there is no pld_internal_axes. */
#define PLD_INTERNAL_VERSION 0x504c4403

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

/* What a neighbourhood has for each axis; see the next struct. It is the `data` of the source that
 * comes PLD_INTERNAL_MOST_PARAMETERS after the neighbourhood's own. Vectors and matrices use only
 * the radius. */
typedef struct {
    int64_t radius[PLD_MOST_DIMENSIONS], stride[PLD_MOST_DIMENSIONS];
    int64_t reach[PLD_MOST_DIMENSIONS], period[PLD_MOST_DIMENSIONS];
} pld_internal_axes;

/* A loop limits each offset to its source's radius, so that it never reads astray. A watched loop
 * first compares the offset with the window's radius. It then brings one that passes the `reach` of
 * its axis (rows, then columns) back: modulo `period`, or if that is 0, to the reach. */
typedef struct {
    int64_t radius;
    int64_t stray; /* an offset beyond the radius; 0 until there is one */
    int64_t reach[2], period[2];
} pld_internal_watch;

/* A loop stores `count` consecutive results, which overlap no source. A watched loop returns its
 * stray offset. Given no `out`, it only looks for one, and if the offsets are constants the
 * compiler leaves nothing of that but a few comparisons. */
#ifdef __cplusplus
extern "C" {
#endif
typedef void pld_internal_loop(void *out, const pld_internal_source *sources, int64_t count);
typedef int64_t pld_internal_watched_loop(void *out, const pld_internal_source *sources,
                                          int64_t count, pld_internal_watch watch);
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

/* A neighbourhood, whatever the type of its elements. */
typedef struct {
    const void *centre;
    int64_t size; /* of an element */
    pld_internal_strides strides;
    pld_internal_watch *watch; /* or NULL */
    const pld_internal_axes *axes;
} pld_internal_spot;

/* Loops get and give an integer that is narrower than an int as an int. */
#define PLD_INTERNAL_STORED(T) __typeof__(+PLD_INTERNAL_CAST(T, 0))

/* `pld_centre` is only there for its type. */
#define PLD_INTERNAL_LOADERS(suffix, T)                                                      \
    typedef struct {                                                                         \
        const PLD_INTERNAL_STORED(T) * pld_centre;                                           \
        pld_internal_spot pld_spot;                                                          \
    } pld_near_##suffix;                                                                     \
    PLD_INTERNAL_INLINE T pld_internal_element_##suffix(                                     \
        const pld_internal_source *pld_from, int64_t pld_i, pld_internal_watch *pld_watch) { \
        (void)pld_watch;                                                                     \
        return PLD_INTERNAL_CAST(                                                            \
            T, PLD_INTERNAL_CAST(const PLD_INTERNAL_STORED(T) *, pld_from->data)[pld_i]);    \
    }                                                                                        \
    PLD_INTERNAL_INLINE pld_near_##suffix pld_internal_near_##suffix(                        \
        const pld_internal_source *pld_from, int64_t pld_i, pld_internal_watch *pld_watch) { \
        const pld_near_##suffix pld_near = {                                                 \
            PLD_INTERNAL_NULL,                                                               \
            {PLD_INTERNAL_CAST(const PLD_INTERNAL_STORED(T) *, pld_from->data) + pld_i,      \
             sizeof *pld_near.pld_centre,                                                    \
             {pld_from->strides.row, pld_from->strides.column, pld_from->strides.radius},    \
             pld_watch,                                                                      \
             PLD_INTERNAL_CAST(const pld_internal_axes *,                                    \
                               pld_from[PLD_INTERNAL_MOST_PARAMETERS].data)}};               \
        return pld_near;                                                                     \
    }
PLD_INTERNAL_LOADERS(i32, int32_t)
PLD_INTERNAL_LOADERS(i64, int64_t)
PLD_INTERNAL_LOADERS(f32, float)
PLD_INTERNAL_LOADERS(f64, double)
PLD_INTERNAL_LOADERS(u8, uint8_t)
PLD_INTERNAL_LOADERS(u16, uint16_t)
PLD_INTERNAL_LOADERS(u32, uint32_t)
PLD_INTERNAL_LOADERS(u64, uint64_t)

PLD_INTERNAL_INLINE const void *pld_internal_pointer(const pld_internal_source *pld_from,
                                                     int64_t pld_i, pld_internal_watch *pld_watch) {
    (void)pld_i, (void)pld_watch;
    return pld_from->data;
}

PLD_INTERNAL_INLINE int64_t pld_internal_within(int64_t pld_radius, int64_t pld_offset) {
    const int64_t pld_low = pld_offset < -pld_radius ? -pld_radius : pld_offset;
    return pld_low > pld_radius ? pld_radius : pld_low;
}

PLD_INTERNAL_INLINE int64_t pld_internal_watched(pld_internal_spot pld_spot, int pld_axis,
                                                 int64_t pld_offset, int64_t pld_reach,
                                                 int64_t pld_period) {
    const int64_t pld_radius = pld_spot.axes->radius[pld_axis];
    if (pld_offset < -pld_radius || pld_offset > pld_radius) pld_spot.watch->stray = pld_offset;
    if (pld_offset >= -pld_reach && pld_offset <= pld_reach) return pld_offset;
    return pld_period ? pld_offset % pld_period : pld_internal_within(pld_reach, pld_offset);
}

PLD_INTERNAL_INLINE int64_t pld_internal_offset(pld_internal_spot pld_spot, int pld_axis,
                                                int64_t pld_offset) {
    if (pld_spot.watch)
        pld_offset =
            pld_internal_watched(pld_spot, pld_axis, pld_offset, pld_spot.watch->reach[pld_axis],
                                 pld_spot.watch->period[pld_axis]);
    return pld_internal_within(pld_spot.strides.radius, pld_offset);
}

PLD_INTERNAL_INLINE const void *pld_internal_in_vector(pld_internal_spot pld_spot,
                                                       int64_t pld_row) {
    return PLD_INTERNAL_CAST(const char *, pld_spot.centre) +
           pld_internal_offset(pld_spot, 0, pld_row) * pld_spot.strides.row * pld_spot.size;
}

PLD_INTERNAL_INLINE const void *pld_internal_in_matrix(pld_internal_spot pld_spot, int64_t pld_row,
                                                       int64_t pld_column) {
    return PLD_INTERNAL_CAST(const char *, pld_internal_in_vector(pld_spot, pld_row)) +
           pld_internal_offset(pld_spot, 1, pld_column) * pld_spot.strides.column * pld_spot.size;
}

/* In bytes. */
PLD_INTERNAL_INLINE int64_t pld_internal_along(pld_internal_spot pld_spot, int pld_axis,
                                               int64_t pld_offset) {
    const pld_internal_axes *pld_axes = pld_spot.axes;
    if (pld_spot.watch)
        pld_offset = pld_internal_watched(pld_spot, pld_axis, pld_offset, pld_axes->reach[pld_axis],
                                          pld_axes->period[pld_axis]);
    return pld_internal_within(pld_axes->reach[pld_axis], pld_offset) * pld_axes->stride[pld_axis] *
           pld_spot.size;
}

PLD_INTERNAL_INLINE const void *pld_internal_in_3d(pld_internal_spot pld_spot, int64_t pld_a,
                                                   int64_t pld_b, int64_t pld_c) {
    return PLD_INTERNAL_CAST(const char *, pld_spot.centre) +
           (pld_internal_along(pld_spot, 0, pld_a) + pld_internal_along(pld_spot, 1, pld_b) +
            pld_internal_along(pld_spot, 2, pld_c));
}

PLD_INTERNAL_INLINE const void *pld_internal_in_4d(pld_internal_spot pld_spot, int64_t pld_a,
                                                   int64_t pld_b, int64_t pld_c, int64_t pld_d) {
    return PLD_INTERNAL_CAST(const char *, pld_internal_in_3d(pld_spot, pld_a, pld_b, pld_c)) +
           pld_internal_along(pld_spot, 3, pld_d);
}

/* clang-format off */
#define PLD_INTERNAL_TYPES(X)                                                          \
    X(int, PLD_INTERNAL_ELEMENT, PLD_I32, pld_internal_element_i32)                    \
    X(long, PLD_INTERNAL_ELEMENT, PLD_I64, pld_internal_element_i64)                   \
    X(long long, PLD_INTERNAL_ELEMENT, PLD_I64, pld_internal_element_i64)              \
    X(float, PLD_INTERNAL_ELEMENT, PLD_F32, pld_internal_element_f32)                  \
    X(double, PLD_INTERNAL_ELEMENT, PLD_F64, pld_internal_element_f64)                 \
    X(unsigned char, PLD_INTERNAL_ELEMENT, PLD_U8, pld_internal_element_u8)            \
    X(unsigned short, PLD_INTERNAL_ELEMENT, PLD_U16, pld_internal_element_u16)         \
    X(unsigned, PLD_INTERNAL_ELEMENT, PLD_U32, pld_internal_element_u32)               \
    X(unsigned long, PLD_INTERNAL_ELEMENT, PLD_U64, pld_internal_element_u64)          \
    X(unsigned long long, PLD_INTERNAL_ELEMENT, PLD_U64, pld_internal_element_u64)     \
    X(const int *, PLD_INTERNAL_POINTER, PLD_I32, pld_internal_pointer)                \
    X(const long *, PLD_INTERNAL_POINTER, PLD_I64, pld_internal_pointer)               \
    X(const long long *, PLD_INTERNAL_POINTER, PLD_I64, pld_internal_pointer)          \
    X(const float *, PLD_INTERNAL_POINTER, PLD_F32, pld_internal_pointer)              \
    X(const double *, PLD_INTERNAL_POINTER, PLD_F64, pld_internal_pointer)             \
    X(const unsigned char *, PLD_INTERNAL_POINTER, PLD_U8, pld_internal_pointer)       \
    X(const unsigned short *, PLD_INTERNAL_POINTER, PLD_U16, pld_internal_pointer)     \
    X(const unsigned *, PLD_INTERNAL_POINTER, PLD_U32, pld_internal_pointer)           \
    X(const unsigned long *, PLD_INTERNAL_POINTER, PLD_U64, pld_internal_pointer)      \
    X(const unsigned long long *, PLD_INTERNAL_POINTER, PLD_U64, pld_internal_pointer) \
    X(pld_near_i32, PLD_INTERNAL_NEAR, PLD_I32, pld_internal_near_i32)                 \
    X(pld_near_i64, PLD_INTERNAL_NEAR, PLD_I64, pld_internal_near_i64)                 \
    X(pld_near_f32, PLD_INTERNAL_NEAR, PLD_F32, pld_internal_near_f32)                 \
    X(pld_near_f64, PLD_INTERNAL_NEAR, PLD_F64, pld_internal_near_f64)                 \
    X(pld_near_u8, PLD_INTERNAL_NEAR, PLD_U8, pld_internal_near_u8)                    \
    X(pld_near_u16, PLD_INTERNAL_NEAR, PLD_U16, pld_internal_near_u16)                 \
    X(pld_near_u32, PLD_INTERNAL_NEAR, PLD_U32, pld_internal_near_u32)                 \
    X(pld_near_u64, PLD_INTERNAL_NEAR, PLD_U64, pld_internal_near_u64)
/* clang-format on */

/* PLD_INTERNAL_FORM(type) is a constant; PLD_INTERNAL_LOADER(type) takes a source, an index and a
 * watch. */
#ifdef __cplusplus
extern "C++" {
namespace pld_internal {
template <typename T> struct parameter {
    static constexpr int form = 0;
    static T load(const pld_internal_source *, int64_t, pld_internal_watch *);
};
template <typename T> struct parameter<const T> : parameter<T> {};
template <typename T> struct parameter<T *__restrict> : parameter<T *> {};
#define PLD_INTERNAL_SPECIALISE(T, kind, type, loader)                                 \
    template <> struct parameter<T> {                                                  \
        static constexpr int form = int{kind} + int{type};                             \
        PLD_INTERNAL_INLINE T load(const pld_internal_source *pld_from, int64_t pld_i, \
                                   pld_internal_watch *pld_watch) {                    \
            return static_cast<T>(loader(pld_from, pld_i, pld_watch));                 \
        }                                                                              \
    };
PLD_INTERNAL_TYPES(PLD_INTERNAL_SPECIALISE)
} // namespace pld_internal
}
#define PLD_INTERNAL_FORM(type) (::pld_internal::parameter<type>::form)
#define PLD_INTERNAL_LOADER(type) ::pld_internal::parameter<type>::load
#else
/* clang-format off */
#define PLD_INTERNAL_FORM_CASE(T, kind, type, loader) T: ((int)kind + (int)type),
#define PLD_INTERNAL_LOADER_CASE(T, kind, type, loader) T: loader,
#define PLD_INTERNAL_FORM(type) \
    _Generic(*(type *)0, PLD_INTERNAL_TYPES(PLD_INTERNAL_FORM_CASE) default: 0)
#define PLD_INTERNAL_LOADER(type) \
    _Generic(*(type *)0, PLD_INTERNAL_TYPES(PLD_INTERNAL_LOADER_CASE) default: pld_internal_pointer)
/* clang-format on */
#endif

/* ---- Calls with a list of operands
 *
 * The preprocessor would cut an argument such as &(pld_window){1, PLD_CYCLIC} at its comma. So
 * PLD_INTERNAL_CALL(name, arguments...) leaves all of them to the compiler, as the initialiser of a
 * struct pld_internal_name, and calls pld_internal_call_name. The struct begins with `pld_out` and
 * ends with PLD_INTERNAL_OPERANDS: one more than a function takes, so that too many are noticed. */
#ifdef __cplusplus
#define PLD_INTERNAL_CALL(name, ...) pld_internal_call_##name({__VA_ARGS__})
#define PLD_INTERNAL_OPERAND(n) pld_array pld_##n = {};
#else
#define PLD_INTERNAL_CALL(name, ...) \
    pld_internal_call_##name((struct pld_internal_##name){.pld_out = __VA_ARGS__})
#define PLD_INTERNAL_OPERAND(n) pld_array pld_##n;
#endif
#define PLD_INTERNAL_EACH_OPERAND(X) \
    X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12)
#define PLD_INTERNAL_OPERANDS PLD_INTERNAL_EACH_OPERAND(PLD_INTERNAL_OPERAND)

/* Declares `pld_list`, the operands of the struct `pld_given`. */
#define PLD_INTERNAL_LIST \
    const pld_array pld_list[] = {PLD_INTERNAL_EACH_OPERAND(PLD_INTERNAL_LISTED)}
#define PLD_INTERNAL_LISTED(n) pld_given.pld_##n,

/* Those that were not given are zero, and no array begins so. */
static inline int pld_internal_count(const pld_array *pld_list) {
    int pld_count = PLD_INTERNAL_MOST_PARAMETERS + 1;
    while (pld_count > 1 && !pld_list[pld_count - 1].opaque[0]) pld_count--;
    return pld_count;
}

/* ---- PLD_INTERNAL_EACH(m, (type, name, ...)) is m(index, type, name) for each pair */

#define PLD_INTERNAL_FIFTH(a, b, c, d, e, ...) e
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

#define PLD_INTERNAL_CHECK(name, result, pairs)                                                    \
    PLD_INTERNAL_ASSERT(PLD_INTERNAL_PAIRS pairs,                                                  \
                        #name ": the parameters are 1 to 12 pairs, as in (float, x, float, y)");   \
    PLD_INTERNAL_ASSERT((PLD_INTERNAL_FORM(result) & 0xf0) == PLD_INTERNAL_ELEMENT,                \
                        #name ": the result must be int32_t, int64_t, float, double or unsigned"); \
    PLD_INTERNAL_EACH(PLD_INTERNAL_CHECK_ONE, pairs)
#define PLD_INTERNAL_CHECK_ONE(k, type, name)                                            \
    PLD_INTERNAL_ASSERT(PLD_INTERNAL_FORM(type) != 0,                                    \
                        "parameter " #name                                               \
                        " must be int32_t, int64_t, float, double or unsigned, a const " \
                        "pointer to one, or a pld_near type");

#define PLD_INTERNAL_LOAD(k, type, name) \
    __attribute__((unused)) type name =  \
        PLD_INTERNAL_LOADER(type)(&pld_sources[k], pld_i, pld_watch);

/* Whether any parameter is a neighbourhood, as a constant. */
#define PLD_INTERNAL_HAS_NEAR(pairs) (PLD_INTERNAL_EACH(PLD_INTERNAL_IS_NEAR_OR, pairs) 0)
#define PLD_INTERNAL_IS_NEAR_OR(k, type, name) \
    (PLD_INTERNAL_FORM(type) & 0xf0) == PLD_INTERNAL_NEAR ||

#define PLD_INTERNAL_OUT(result, i) (PLD_INTERNAL_CAST(PLD_INTERNAL_STORED(result) *, pld_out)[i])

#define PLD_INTERNAL_WATCHED_LOOP(name, result, body)                                             \
    PLD_INTERNAL_OPTIMISED static int64_t name(void *__restrict pld_out,                          \
                                               const pld_internal_source *__restrict pld_sources, \
                                               int64_t pld_count, pld_internal_watch pld_watch) { \
        for (int64_t pld_i = 0; pld_i < pld_count && pld_out; pld_i++)                            \
            PLD_INTERNAL_OUT(result, pld_i) = body(pld_sources, pld_i, &pld_watch);               \
        for (int64_t pld_i = 0; pld_i < pld_count && !pld_out; pld_i++) {                         \
            pld_internal_watch pld_own = pld_watch;                                               \
            pld_own.stray = 0;                                                                    \
            (void)body(pld_sources, pld_i, &pld_own);                                             \
            if (pld_own.stray) return pld_own.stray;                                              \
        }                                                                                         \
        return pld_watch.stray;                                                                   \
    }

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
