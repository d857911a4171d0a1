/* Netlib's test programs for BLAS and LAPACK, run against Pleiad. A shim is preloaded into one, and
 * gives it Fortran's routines by copying their arguments into arrays and back. Fortran passes all
 * by address; the lengths of strings follow the rest, and are not needed. */
#ifndef TESTS_NETLIB_SHIM_H
#define TESTS_NETLIB_SHIM_H

#include <pleiad.h>

typedef const int *integer;
typedef const char *flag;

/* Begins a call, and counts it. False for one that comes from inside Pleiad's own BLAS or LAPACK,
 * which must go on to the real routine. The second writes back all outputs, unless the call failed.
 */
bool shim_begin(const char *routine, pld_type type);
pld_status shim_end(pld_future work);

/* A call's arguments. An output's values are read too. */
enum role { INPUT, OUTPUT };
pld_array shim_matrix(enum role role, void *data, int rows, int columns, int leading);
pld_array shim_vector(enum role role, void *data, int length, int step);
pld_array shim_factor(const void *number);

/* An array of the call's own, which shim_end frees. */
pld_array shim_own(pld_array array);

static inline bool is_flag(flag given, char letter) { return (*given & ~0x20) == letter; }
static inline pld_triangle triangle_of(flag given) {
    return is_flag(given, 'U') ? PLD_UPPER : PLD_LOWER;
}

/* The call is not counted after all. */
bool shim_decline(void);
void *shim_real_routine(const char *name);

/* Defines both precisions of a routine, by a function `static bool NAME parameters`, which returns
 * shim_decline() to leave the call to the real one. */

// NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own
#define PRECISION(letter, type, name, parameters, arguments)           \
    void letter##name##_ parameters;                                   \
    void letter##name##_ parameters {                                  \
        if (shim_begin(#letter #name, type) && name arguments) return; \
        void(*real) parameters;                                        \
        *(void **)&real = shim_real_routine(#letter #name "_");        \
        real arguments;                                                \
    }
#define ROUTINE(name, parameters, arguments)           \
    static bool name parameters;                       \
    PRECISION(s, PLD_F32, name, parameters, arguments) \
    PRECISION(d, PLD_F64, name, parameters, arguments) \
    static bool name parameters
// NOLINTEND(bugprone-macro-parentheses)

#endif
