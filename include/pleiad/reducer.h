/* The user's own reducers, and reductions of a function's values.
 *
 *   PLD_REDUCER(any_bit, int32_t, 0, (a, b), { return a | b; })
 *
 *   pld_reduce(bits, &any_bit, PLD_ALL, flags);
 *   pld_map_reduce(total, PLD_SUM, PLD_ALL, &squared_gap, x, y); */
#ifndef PLEIAD_REDUCER_H
#define PLEIAD_REDUCER_H

#include <pleiad/function.h>
#include <pleiad/reduce.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Its members are internal, and have the version of its code. */
struct pld_reducer {
    pld_function pld_combine; /* of two elements */
    int64_t pld_built_in;     /* 0 for the user's; a built-in one has only a version and a name */
    const void *pld_identity;

    /* These two keep the elements' order, and update `state`, which comes before them all. A scan's
     * `out` may be x. */
    void (*pld_fold)(void *state, const void *x, int64_t count);
    void (*pld_scan)(void *out, void *state, const void *x, int64_t count, bool exclusive);

    /* Combines x[i] into out[places[i]]. */
    void (*pld_scatter)(void *out, const int64_t *places, const void *x, int64_t count);
    double pld_written_identity; /* before it was converted to the type */
    int64_t pld_reserved[7];
};

/* PLD_REDUCER(name, type, identity, (a, b), { body }) defines `static const pld_reducer name`, for
 * elements and results of one type, which is any that PLD_FUNCTION may give. The identity is a
 * constant expression that the type holds. The body may be given it any number of times, and must
 * then leave the other operand as it is. The body is as for PLD_FUNCTION. It must be associative
 * and, except in a scan, commutative. A reducer must outlive the work, and any distribution that
 * names it. */
#define PLD_REDUCER(name, type, identity, parameters, ...) \
    PLD_INTERNAL_REDUCER(name, type, identity,             \
                         PLD_INTERNAL_TYPED_PAIR(type, PLD_INTERNAL_OPEN parameters), __VA_ARGS__)

/* pld_map_reduce(out, op, over, &f, operands...) is pld_reduce of the values that pld_map would
 * give, which are never stored. They have f's result type, and the shape to which the operands
 * broadcast: a vector beside pld_as_column of another gives all pairs. Pointer parameters,
 * constants and pld_index add nothing to the shape. */
#define pld_map_reduce(...) PLD_INTERNAL_CALL(map_reduce, __VA_ARGS__)
pld_future pld_map_reduce_n(pld_array out, const pld_reducer *op, pld_over over,
                            const pld_function *f, int count, const pld_array *operands);

struct pld_internal_map_reduce {
    pld_array pld_out;
    const pld_reducer *pld_op;
    pld_over pld_direction;
    const pld_function *pld_f;
    PLD_INTERNAL_OPERANDS
};
static inline pld_future pld_internal_call_map_reduce(struct pld_internal_map_reduce pld_given) {
    PLD_INTERNAL_LIST;
    return pld_map_reduce_n(pld_given.pld_out, pld_given.pld_op, pld_given.pld_direction,
                            pld_given.pld_f, pld_internal_count(pld_list), pld_list);
}

#ifdef __cplusplus
}
#endif

/* ---- Internal. Only the loop over pairs is vectorised: the library reduces a block by halving it
 * with that loop, which also keeps the error of a sum small. */

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types, names and lists
#define PLD_INTERNAL_TYPED_PAIR(T, ...) PLD_INTERNAL_TYPED_PAIR_NOW(T, __VA_ARGS__)
#define PLD_INTERNAL_TYPED_PAIR_NOW(T, a, b) (T, a, T, b)
#define PLD_INTERNAL_DECLARE_PAIR(T, a, U, b) \
    __attribute__((unused)) T a = PLD_INTERNAL_CAST(T, pld_a), b = PLD_INTERNAL_CAST(T, pld_b);

#define PLD_INTERNAL_REDUCER(name, T, identity, pairs, ...)                                   \
    PLD_INTERNAL_CHECK(name, T, pairs)                                                        \
    PLD_INTERNAL_INLINE T pld_body_##name(PLD_INTERNAL_STORED(T) pld_a,                       \
                                          PLD_INTERNAL_STORED(T) pld_b) {                     \
        PLD_INTERNAL_PROLOGUE { PLD_INTERNAL_DECLARE_PAIR pairs __VA_ARGS__ }                 \
    }                                                                                         \
    PLD_INTERNAL_PAIR_LOOP(pld_loop_##name, PLD_INTERNAL_STORED(T), pld_body_##name)          \
    PLD_INTERNAL_FOLD(pld_fold_by_##name, PLD_INTERNAL_STORED(T), pld_body_##name)            \
    PLD_INTERNAL_SCAN(pld_scan_by_##name, PLD_INTERNAL_STORED(T), pld_body_##name)            \
    PLD_INTERNAL_SCATTER(pld_scatter_by_##name, PLD_INTERNAL_STORED(T), pld_body_##name)      \
    static const PLD_INTERNAL_STORED(T) pld_identity_##name = PLD_INTERNAL_CAST(T, identity); \
    __attribute__((unused)) static const pld_reducer name = {                                 \
        {PLD_INTERNAL_CODE(name, T, pairs, __VA_ARGS__),                                      \
         PLD_INTERNAL_COPY_LIST(pld_loop_##name),                                             \
         PLD_INTERNAL_NULL,                                                                   \
         {0}},                                                                                \
        0,                                                                                    \
        &pld_identity_##name,                                                                 \
        pld_fold_by_##name,                                                                   \
        pld_scan_by_##name,                                                                   \
        pld_scatter_by_##name,                                                                \
        PLD_INTERNAL_CAST(double, identity),                                                  \
        {0}};

#define PLD_INTERNAL_PAIR_LOOP(name, T, op)                                                    \
    PLD_INTERNAL_INLINE void name(void *__restrict pld_out,                                    \
                                  const pld_internal_source *pld_sources, int64_t pld_count) { \
        const T *pld_a = PLD_INTERNAL_CAST(const T *, pld_sources[0].data);                    \
        const T *pld_b = PLD_INTERNAL_CAST(const T *, pld_sources[1].data);                    \
        for (int64_t pld_i = 0; pld_i < pld_count; pld_i++)                                    \
            PLD_INTERNAL_CAST(T *, pld_out)[pld_i] = op(pld_a[pld_i], pld_b[pld_i]);           \
    }                                                                                          \
    PLD_INTERNAL_COPIES(                                                                       \
        name,                                                                                  \
        (void *__restrict pld_out, const pld_internal_source *pld_sources, int64_t pld_count), \
        (pld_out, pld_sources, pld_count))

/* Only one step in four waits for the state. */
#define PLD_INTERNAL_FOLD(name, T, op)                                                 \
    PLD_INTERNAL_OPTIMISED static void name(void *pld_state, const void *pld_from,     \
                                            int64_t pld_count) {                       \
        const T *pld_x = PLD_INTERNAL_CAST(const T *, pld_from);                       \
        T pld_all = *PLD_INTERNAL_CAST(T *, pld_state);                                \
        for (; pld_count >= 4; pld_count -= 4, pld_x += 4)                             \
            pld_all = op(pld_all, op(op(pld_x[0], pld_x[1]), op(pld_x[2], pld_x[3]))); \
        for (; pld_count > 0; pld_count--) pld_all = op(pld_all, *pld_x++);            \
        *PLD_INTERNAL_CAST(T *, pld_state) = pld_all;                                  \
    }

#define PLD_INTERNAL_SCAN(name, T, op)                                                         \
    PLD_INTERNAL_OPTIMISED static void name(void *pld_out, void *pld_state, const void *pld_x, \
                                            int64_t pld_count, bool pld_exclusive) {           \
        T pld_all = *PLD_INTERNAL_CAST(T *, pld_state);                                        \
        for (int64_t pld_i = 0; pld_i < pld_count; pld_i++) {                                  \
            const T pld_before = pld_all;                                                      \
            pld_all = op(pld_all, PLD_INTERNAL_CAST(const T *, pld_x)[pld_i]);                 \
            PLD_INTERNAL_CAST(T *, pld_out)[pld_i] = pld_exclusive ? pld_before : pld_all;     \
        }                                                                                      \
        *PLD_INTERNAL_CAST(T *, pld_state) = pld_all;                                          \
    }

#define PLD_INTERNAL_SCATTER(name, T, op)                                             \
    PLD_INTERNAL_OPTIMISED static void name(void *pld_out, const int64_t *pld_places, \
                                            const void *pld_x, int64_t pld_count) {   \
        for (int64_t pld_i = 0; pld_i < pld_count; pld_i++) {                         \
            T *pld_to = PLD_INTERNAL_CAST(T *, pld_out) + pld_places[pld_i];          \
            *pld_to = op(*pld_to, PLD_INTERNAL_CAST(const T *, pld_x)[pld_i]);        \
        }                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)

#endif
