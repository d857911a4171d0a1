/* Eigenvectors of a tridiagonal matrix, each by itself, so that any device can find any of them.
 *
 * A vector's error is the arithmetic's, over the gap to the next eigenvalue. Eigenvalues can be far
 * closer than a double can tell. So each diagonal element is nudged by a fixed, random amount of
 * about one rounding error. That parts such eigenvalues, and changes no residual by more than
 * rounding does. Bisection then goes on in pairs of doubles, to 104 bits, and a twisted
 * factorisation (Parlett and Dhillon, 1997) gives the vector. These are all but exact eigenvectors
 * of one symmetric matrix, and so orthogonal.
 *
 * All is in a unit in which the matrix's norm is below 1. */
#ifndef CODELETS_EIGEN_EIGEN_VECTORS_H
#define CODELETS_EIGEN_EIGEN_VECTORS_H

#include "codelets/common/reals.h"
#include "codelets/eigen/eigen_bisect.h"

#ifdef __cplusplus
extern "C" {
#endif

pld_status eigen_vectors_cuda(const pld_tile *tiles, const void *argument, void *stream);
size_t eigen_vectors_cuda_scratch(const pld_tile *tiles, const void *argument);

/* ---- Pairs of doubles, whose sum is the number */

struct pair {
    double high, low;
};

/* The pairs' arithmetic needs each product rounded as it is written. */
FOLDED double rounded_product(double a, double b) {
#ifdef __CUDA_ARCH__
    return __dmul_rn(a, b);
#else
    return a * b;
#endif
}

/* Knuth's. */
FOLDED struct pair exact_sum(double a, double b) {
    const double sum = a + b, of_b = sum - a;
    const struct pair both = {sum, (a - (sum - of_b)) + (b - of_b)};
    return both;
}

FOLDED struct pair quotient(struct pair a, struct pair b) {
    const double reciprocal = 1 / b.high, high = rounded_product(a.high, reciprocal);
    const double rest = fma(-high, b.low, fma(-high, b.high, a.high) + a.low);
    const struct pair result = {high, rest * reciprocal};
    return result;
}

/* ---- The matrix */

#define LARGEST_NUDGE 0x1p-51
#define LEAST_PIVOT 0x1p-150
#define NEGLIGIBLE 0x1p-450 /* an element of a vector, whose square would be slow to compute */

/* One more follows the last, with no coupling. */
struct nudged_row {
    double diagonal, nudge;
    double beside;        /* the entry left of the diagonal */
    struct pair coupling; /* its square */
};

ANY_DEVICE struct nudged_row nudged_row_at(const struct plan *plan, const struct matrix *matrix,
                                           int64_t i) {
    const int down = -(int)plan->norm_exponent;
    const double given = scaled(entry(&matrix->off_diagonal, i - 1), down);
    const double beside = fabs(given) < LEAST_PIVOT ? 0 : given,
                 square = rounded_product(beside, beside);
    const struct nudged_row row = {scaled(entry(&matrix->diagonal, i), down),
                                   (double)(int64_t)scrambled((uint64_t)i) * 0x1p-63 *
                                       LARGEST_NUDGE,
                                   beside,
                                   {square, fma(beside, beside, -square)}};
    return row;
}

/* The next pivot of the matrix minus the shift, from either end. */
FOLDED struct pair next_pivot(const struct nudged_row *row, struct pair coupling, struct pair shift,
                              struct pair previous) {
    const struct pair taken = quotient(coupling, previous),
                      shifted = exact_sum(row->diagonal, -shift.high);
    const struct pair rough = exact_sum(shifted.high, -taken.high);
    struct pair pivot =
        exact_sum(rough.high, (rough.low - taken.low) + (shifted.low + (row->nudge - shift.low)));
    pivot.high = fabs(pivot.high) < LEAST_PIVOT ? -LEAST_PIVOT : pivot.high;
    return pivot;
}

/* ---- Bisection, as in eigen_bisect.h. The cells cover 2^-48 on each side of the estimate, which
 * is three times its error and the nudge together. */

enum { FINE_LEVELS = 57 };
#define FINE_CELL 0x1p-104

/* At the start of a cell. */
ANY_DEVICE struct pair fine_shift(double estimate, int64_t cell) {
    const int64_t offset = cell - (INT64_C(1) << (FINE_LEVELS - 1)), small = offset % (1 << 28);
    struct pair shift = exact_sum(estimate, (double)(offset - small) * FINE_CELL);
    shift.low += (double)small * FINE_CELL;
    return shift;
}

ANY_DEVICE int64_t fine_edge(uint64_t node, int levels_left, int depth, int edge) {
    return (int64_t)(node + ((uint64_t)(edge + 1) << (levels_left - depth)));
}

/* At the end, no other eigenvalue may be within so many cells. Where 10,000 were equal before the
 * nudge, the chance of that is below one in a million. The report is 1 more than the index. */
enum { CLEAR_CELLS = 64 };

/* ---- The vector. A CPU's thread takes several at once, in SIMD lanes. */

#ifdef __CUDACC__
enum { TWIST_LANES = 1 };
#define EACH_LANE for (int k = 0; k < TWIST_LANES; k++)
#else
enum { TWIST_LANES = 8 };
#define EACH_LANE _Pragma("omp simd") for (int k = 0; k < TWIST_LANES; k++)
#endif

/* Lane k of row i is at i * pitch + k, in both arrays. */
struct twist {
    const struct nudged_row *rows;
    int64_t order, pitch;
    double *from_below, *from_above;
};

/* Leaves the pivots from both ends, and finds the row where they agree best, in which the vector is
 * about its largest. For a while, `from_above` holds the low parts of the others. */
FOLDED void find_twists(double *twists, struct twist t, const struct pair *shifts) {
    double highs[TWIST_LANES], lows[TWIST_LANES], least[TWIST_LANES], shift_highs[TWIST_LANES],
        shift_lows[TWIST_LANES];
    EACH_LANE highs[k] = 1, lows[k] = 0, shift_highs[k] = shifts[k].high,
              shift_lows[k] = shifts[k].low;
    EACH_LANE t.from_below[t.order * t.pitch + k] = 1, t.from_above[t.order * t.pitch + k] = 0;
    for (int64_t i = t.order - 1; i >= 0; i--) {
        const struct nudged_row row = t.rows[i];
        const struct pair coupling = t.rows[i + 1].coupling;
        EACH_LANE {
            const struct pair shift = {shift_highs[k], shift_lows[k]},
                              previous = {highs[k], lows[k]};
            const struct pair pivot = next_pivot(&row, coupling, shift, previous);
            t.from_below[i * t.pitch + k] = highs[k] = pivot.high;
            t.from_above[i * t.pitch + k] = lows[k] = pivot.low;
        }
    }

    EACH_LANE highs[k] = 1, lows[k] = 0, least[k] = INFINITY, twists[k] = 0;
    for (int64_t i = 0; i < t.order; i++) {
        const struct nudged_row row = t.rows[i];
        const struct pair coupling = t.rows[i + 1].coupling;
        EACH_LANE {
            const struct pair shift = {shift_highs[k], shift_lows[k]},
                              previous = {highs[k], lows[k]};
            const struct pair below = {t.from_below[(i + 1) * t.pitch + k],
                                       t.from_above[(i + 1) * t.pitch + k]};
            const struct pair pivot = next_pivot(&row, row.coupling, shift, previous),
                              taken = quotient(coupling, below);
            const double mismatch = fabs((pivot.high - taken.high) + (pivot.low - taken.low));
            twists[k] = mismatch < least[k] ? (double)i : twists[k];
            least[k] = smaller(mismatch, least[k]);
            t.from_above[i * t.pitch + k] = highs[k] = pivot.high, lows[k] = pivot.low;
        }
    }
}

/* Leaves each vector in `from_below`, and gives the factor that makes its norm 1. */
FOLDED void find_vectors(double *factors, struct twist t, const struct pair *shifts) {
    double twists[TWIST_LANES], last[TWIST_LANES], sums[TWIST_LANES], errors[TWIST_LANES];
    find_twists(twists, t, shifts);
    EACH_LANE last[k] = 0, sums[k] = 0, errors[k] = 0;
    for (int64_t i = 0; i < t.order; i++) {
        const double beside = t.rows[i].beside;
        EACH_LANE {
            const double next = -beside / t.from_below[i * t.pitch + k] * last[k];
            t.from_below[i * t.pitch + k] = last[k] = (double)i == twists[k]    ? 1
                                                      : fabs(next) < NEGLIGIBLE ? 0
                                                                                : next;
        }
    }
    EACH_LANE last[k] = 0;
    for (int64_t i = t.order - 1; i >= 0; i--) {
        const double beside = t.rows[i + 1].beside;
        EACH_LANE {
            const double next = -beside / t.from_above[i * t.pitch + k] * last[k],
                         known = t.from_below[i * t.pitch + k];
            t.from_below[i * t.pitch + k] = last[k] = (double)i >= twists[k]    ? known
                                                      : fabs(next) < NEGLIGIBLE ? 0
                                                                                : next;
            const struct pair sum = exact_sum(sums[k], rounded_product(last[k], last[k]));
            sums[k] = sum.high, errors[k] += sum.low;
        }
    }
    EACH_LANE factors[k] = 1 / sqrt(sums[k] + errors[k]);
}

/* The scratch has the rows, a shift for each vector and a few to spare, and then the twists'
 * arrays. */
struct vectors_scratch {
    struct nudged_row *rows;
    struct pair *shifts;
    double *arrays;
};

static inline size_t vectors_scratch_bytes(const pld_tile *out, int64_t lanes) {
    return (size_t)(out->rows + 1) *
               (sizeof(struct nudged_row) + 2 * (size_t)lanes * sizeof(double)) +
           (size_t)(out->columns + TWIST_LANES) * sizeof(struct pair);
}

static inline struct vectors_scratch vectors_scratch_in(const pld_tile *tiles) {
    struct vectors_scratch scratch;
    scratch.rows = (struct nudged_row *)tiles[VECTORS_OPERANDS + TILE_SCRATCH].data;
    scratch.shifts = (struct pair *)(scratch.rows + tiles->rows + 1);
    scratch.arrays = (double *)(scratch.shifts + tiles->columns + TWIST_LANES);
    return scratch;
}

#ifdef __cplusplus
}
#endif
#endif
