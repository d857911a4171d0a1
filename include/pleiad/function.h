/* The user's own functions: written once in C, at file scope, and run on CPUs and GPUs.
 *
 *   PLD_FUNCTION(squared_gap, float, (float, x, float, y), { return (x - y) * (x - y); })
 *   PLD_FUNCTION(look_up, float, (int32_t, i, const float *, table), { return table[i]; })
 *
 *   pld_map(out, &squared_gap, x, y); */
#ifndef PLEIAD_FUNCTION_H
#define PLEIAD_FUNCTION_H

#include <pleiad/array.h>
#include <pleiad/internal_code.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Its members are internal. */
typedef struct pld_function {
    pld_internal_code pld_code;
    pld_internal_loop *pld_loops[PLD_INTERNAL_TARGETS];
    pld_internal_watched_loop *pld_watched; /* NULL without a neighbourhood */
    int64_t pld_reserved[7];
} pld_function;

/* PLD_FUNCTION(name, result type, (type, name, ...), { body }) defines `static const pld_function
 * name`. The result is an int32_t, int64_t, float or double, or a uint8_t ... uint64_t. Each of the
 * 1 to 12 parameters is
 *   - an element, of one of those types;
 *   - a pointer to const elements: all of an operand, packed in its layout; or
 *   - for pld_stencil, a neighbourhood: pld_near_i32, pld_near_f64, pld_near_u8 and so on.
 *
 * The body may use its parameters, locals, loops, macros, <stdint.h> and <math.h>, which has its C
 * meaning on every device. A GPU compiles its text on first use, and sees nothing else of the
 * program: a body that names a global or another function fails there with PLD_E_COMPILE. */
#define PLD_FUNCTION(name, result, parameters, ...)                                             \
    PLD_INTERNAL_CHECK(name, result, parameters)                                                \
    PLD_INTERNAL_INLINE result pld_body_##name(const pld_internal_source *pld_sources,          \
                                               int64_t pld_i, pld_internal_watch *pld_watch) {  \
        PLD_INTERNAL_PROLOGUE { PLD_INTERNAL_EACH(PLD_INTERNAL_LOAD, parameters) __VA_ARGS__ }  \
    }                                                                                           \
    PLD_INTERNAL_INLINE void pld_loop_##name(void *__restrict pld_out,                          \
                                             const pld_internal_source *__restrict pld_sources, \
                                             int64_t pld_count) {                               \
        for (int64_t pld_i = 0; pld_i < pld_count; pld_i++)                                     \
            PLD_INTERNAL_OUT(result, pld_i) =                                                   \
                pld_body_##name(pld_sources, pld_i, PLD_INTERNAL_NULL);                         \
    }                                                                                           \
    PLD_INTERNAL_COPIES(pld_loop_##name,                                                        \
                        (void *__restrict pld_out,                                              \
                         const pld_internal_source *__restrict pld_sources, int64_t pld_count), \
                        (pld_out, pld_sources, pld_count))                                      \
    PLD_INTERNAL_WATCHED_LOOP(pld_watched_##name, result, pld_body_##name)                      \
    __attribute__((unused)) static const pld_function name = {                                  \
        PLD_INTERNAL_CODE(name, result, parameters, __VA_ARGS__),                               \
        PLD_INTERNAL_COPY_LIST(pld_loop_##name),                                                \
        PLD_INTERNAL_HAS_NEAR(parameters) ? pld_watched_##name : PLD_INTERNAL_NULL,             \
        {0}};

/* In a body, the element of a neighbourhood at an offset from its centre, with one offset for each
 * axis: PLD_AT(u, rows, columns) in a matrix. An offset beyond the window's radius fails the
 * stencil with PLD_E_VALUE. */
#define PLD_AT(near, ...)                                                                       \
    (*PLD_INTERNAL_CAST(__typeof__((near).pld_centre),                                          \
                        PLD_INTERNAL_FIFTH(__VA_ARGS__, pld_internal_in_4d, pld_internal_in_3d, \
                                           pld_internal_in_matrix, pld_internal_in_vector,      \
                                           ~)((near).pld_spot, __VA_ARGS__)))

/* pld_map(out, &f, operands...) sets each element of `out`, which has f's result type, to f of the
 * operands' elements there. They broadcast to out's shape and have their parameters' types;
 * constants, scalars and pld_index convert, and fail with PLD_E_VALUE if an integer parameter
 * cannot hold them. `f` must outlive the work. */
#define pld_map(...) PLD_INTERNAL_CALL(map, __VA_ARGS__)
pld_future pld_map_n(pld_array out, const pld_function *f, int count, const pld_array *operands);

struct pld_internal_map {
    pld_array pld_out;
    const pld_function *pld_f;
    PLD_INTERNAL_OPERANDS
};
static inline pld_future pld_internal_call_map(struct pld_internal_map pld_given) {
    PLD_INTERNAL_LIST;
    return pld_map_n(pld_given.pld_out, pld_given.pld_f, pld_internal_count(pld_list), pld_list);
}

#ifdef __cplusplus
}
#endif

#endif
