/* The steps of bisection, which give the same bits on every device.
 *
 * The line is cut into 2^levels fixed cells, and an eigenvalue is the value of the cell that a
 * binary search for its index ends in. A search may share counts with others, or take several
 * levels' counts at once, but it always decides as the plain search would. So a value depends on
 * its index alone, and values ascend with the index even where rounding makes counts do otherwise:
 * at the edge where two searches part, the lower index goes down. */
#ifndef CODELETS_EIGEN_EIGEN_BISECT_H
#define CODELETS_EIGEN_EIGEN_BISECT_H

#include "codelets/eigen/eigen_plan.h"
#include "codelets/sort/sort_key.h"

#include <float.h>

/* ---- Counting the eigenvalues below a shift
 *
 * The count is the number of sign changes among the leading minors of the matrix minus the shift:
 * minor' = (diagonal - shift) minor - coupling previous. That needs no division, but must be kept
 * in range. Let M be the larger magnitude of two successive minors. As |diagonal - shift| < 2 and
 * 2^-116 <= coupling < 1, a row multiplies M by at most 3, and by at least 2^-118. A stretch that
 * starts with M near 2^990 thus keeps it between 2^-900 and 2^1018. So nothing overflows, and what
 * underflow loses is under 2^-170 M, far less than rounding the coupling does. A minor that is zero
 * lies between two of opposite signs, so its own sign does not matter. */

/* A count over one stretch, in the width that is fastest. */
#ifdef __CUDACC__
typedef uint32_t tally;
#else
typedef uint64_t tally;
#endif

/* A CPU's loop over shifts is vectorised only once the loop over a stretch is gone. nvcc unrolls
 * it unasked. */
#ifdef __CUDACC__
#define UNROLL_STRETCH
#else
#define UNROLL_STRETCH _Pragma("GCC unroll 16")
#endif

#define FIRST_MINOR 0x1p990 /* and the one before it is 0 */

/* Takes the two latest minors through a stretch of rows, and returns the sign changes. */
ANY_DEVICE __attribute__((always_inline)) tally
sturm_stretch(double *last_minor, double *previous_minor, const struct row *rows, double shift) {
    double minor = *last_minor, previous = *previous_minor;
    tally changes = 0;
    UNROLL_STRETCH
    for (int i = 0; i < STRETCH; i++) {
        const double next = fma(rows[i].diagonal - shift, minor, -rows[i].coupling * previous);
        changes += (tally)((uint64_t)(bits_of(next) ^ bits_of(minor)) >> 63);
        previous = minor;
        minor = next;
    }

    /* FIRST_MINOR / M may be out of range, so apply a power of two near its root twice. */
    const uint64_t exponent = (uint64_t)bits_of(larger(fabs(minor), fabs(previous))) >> 52;
    const uint64_t wanted = (uint64_t)bits_of(FIRST_MINOR) >> 52;
    const double root = real_of((int64_t)((wanted + 2046 - exponent) / 2 << 52));
    *last_minor = minor * root * root;
    *previous_minor = previous * root * root;
    return changes;
}

/* The same for a diagonal matrix. A shift that is NaN lies above everything, as in a sort. */
ANY_DEVICE __attribute__((always_inline)) tally diagonal_stretch(const struct row *rows,
                                                                 double shift) {
    tally above = 0;
    UNROLL_STRETCH
    for (int i = 0; i < STRETCH; i++) above += rows[i].diagonal > shift;
    return STRETCH - above;
}

/* ---- The search */

/* What one task is to find. */
struct search {
    struct plan plan;
    const struct row *rows;
    int64_t row_count;
    int64_t first, count; /* the index of output 0's eigenvalue, and the outputs that have one */
    int levels;
};

/* Cells are centred on the multiples of their width from -1 on, so a round eigenvalue comes out
 * exactly, and their edges are doubles. A diagonal matrix has one cell for each double instead. */
enum { F32_LEVELS = 28, F64_LEVELS = 53, DIAGONAL_LEVELS = 64 };

ANY_DEVICE double cell_width(int levels) { return power_of_two(1 - levels); }

ANY_DEVICE struct search start_search(const pld_tile *out, const struct plan *plan,
                                      const struct eigen_argument *argument) {
    const int64_t skipped = argument->first + out->first_row;
    struct search search = {*plan,
                            rows_of(plan),
                            padded_order(argument->order),
                            (int64_t)plan->first + skipped,
                            most_of(0, least_of(out->rows, (int64_t)plan->count - skipped)),
                            DIAGONAL_LEVELS};
    if (plan->is_diagonal) return search;

    const double tolerance = scaled(argument->tolerance, -(int)plan->exponent);
    search.levels = out->type == PLD_F32 ? F32_LEVELS : F64_LEVELS;
    while (search.levels > 1 && cell_width(search.levels - 1) <= tolerance) search.levels--;
    return search;
}

ANY_DEVICE double cell_value(const struct search *search, uint64_t cell) {
    if (search->plan.is_diagonal) return real_of((int64_t)sort_bits_64(cell, TYPE_REAL, false));
    return (double)cell * cell_width(search->levels) - 1;
}

/* A search is at a node: the 2^levels_left cells from `node` on. To go `depth` levels further it
 * needs the counts at the 2^depth - 1 edges between as many equal parts. */
ANY_DEVICE int edge_count(int depth) { return (1 << depth) - 1; }

ANY_DEVICE double edge_shift(const struct search *search, uint64_t node, int levels_left, int depth,
                             int edge) {
    const uint64_t cell_below = node + ((uint64_t)(edge + 1) << (levels_left - depth)) - 1;
    const double value = cell_value(search, cell_below);
    return search->plan.is_diagonal ? value : value + cell_width(search->levels) / 2;
}

ANY_DEVICE uint64_t descend(uint64_t node, int levels_left, int depth, const int64_t *counts,
                            int64_t index) {
    int part = 0;
    for (int half = 1 << (depth - 1); half > 0; half /= 2)
        if (counts[part + half - 1] <= index) part += half;
    return node + ((uint64_t)part << (levels_left - depth));
}

/* ---- The result. Each step is monotonic, which keeps the order. */

ANY_DEVICE double eigenvalue_in(const struct search *search, uint64_t cell, pld_type type) {
    const struct plan *plan = &search->plan;
    double value = cell_value(search, cell);
    if (plan->is_diagonal) return value == 0 ? 0 : value;

    /* An eigenvalue overflows only if it is out of range by more than its error. */
    const int exponent = (int)plan->exponent;
    const double largest = type == PLD_F32 ? FLT_MAX : DBL_MAX;
    const double error = cell_width(search->levels) + 4 * DBL_EPSILON;
    value = larger(plan->lowest, smaller(value, plan->highest));
    const bool in_range = scaled(fabs(value) - error, exponent) <= largest;
    value = scaled(value, exponent);
    return in_range ? larger(-largest, smaller(value, largest)) : value;
}

ANY_DEVICE double rounded_to(pld_type type, double x) { return type == PLD_F32 ? (float)x : x; }

ANY_DEVICE double next_towards(pld_type type, double x, double goal) {
    return type == PLD_F32 ? nextafterf((float)x, (float)goal) : nextafter(x, goal);
}

/* The nearest value of the type in (low, high]. */
ANY_DEVICE double move_between(double value, pld_type type, double low, double high) {
    if (value <= low && isfinite(low)) {
        value = rounded_to(type, low);
        if (value <= low) value = next_towards(type, value, INFINITY);
    }
    if (value > high) {
        value = rounded_to(type, high);
        if (value > high) value = next_towards(type, value, -INFINITY);
    }
    return value;
}

ANY_DEVICE void store_eigenvalue(const pld_tile *out, int64_t i, const struct search *search,
                                 uint64_t cell, const struct eigen_argument *argument) {
    double value = rounded_to(out->type, eigenvalue_in(search, cell, out->type));
    if (argument->between) value = move_between(value, out->type, argument->low, argument->high);
    if (argument->stays_scaled)
        value = scaled(cell_value(search, cell),
                       (int)(search->plan.exponent - search->plan.norm_exponent));
    if (out->type == PLD_F32)
        ((float *)out->data)[i * out->row_stride] = (float)value;
    else
        ((double *)out->data)[i * out->row_stride] = value;
}

#endif
