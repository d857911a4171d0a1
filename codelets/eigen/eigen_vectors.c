/* Eigenvectors on CPUs. SIMD lanes take the shifts of several eigenvalues, or where a thread has
 * only a few, several levels of each one's search. */
#include "codelets/eigen/eigen_vectors.h"

#include "codelets/common/simd.h"

#include <inttypes.h>
#include <omp.h>
#include <stdio.h>

/* One division takes as long as the arithmetic of several vectors. */
enum { VECTOR = 8, MOST_SHIFTS = 6 * VECTOR };

struct shifts {
    double highs[2 * MOST_SHIFTS], lows[2 * MOST_SHIFTS];
    int count;
};

SIMD_BODY void count_loop(int64_t *restrict counts, const struct shifts *restrict shifts,
                          const struct nudged_row *restrict rows, int64_t order) {
    const int lanes = (int)divide_up(shifts->count, VECTOR) * VECTOR;
    double highs[2 * MOST_SHIFTS], lows[2 * MOST_SHIFTS];
    for (int k = 0; k < lanes; k++) highs[k] = 1, lows[k] = 0, counts[k] = 0;
    for (int64_t i = 0; i < order; i++) {
        const struct nudged_row row = rows[i];
#pragma omp simd simdlen(VECTOR)
        for (int k = 0; k < lanes; k++) {
            const struct pair pivot =
                next_pivot(&row, row.coupling, (struct pair){shifts->highs[k], shifts->lows[k]},
                           (struct pair){highs[k], lows[k]});
            highs[k] = pivot.high, lows[k] = pivot.low;
            counts[k] += (int64_t)((uint64_t)bits_of(pivot.high) >> 63);
        }
    }
}
SIMD_FUNCTION(count_below, count_loop,
              (int64_t *restrict counts, const struct shifts *restrict shifts,
               const struct nudged_row *restrict rows, int64_t order),
              (counts, shifts, rows, order))

SIMD_FUNCTION(find_vectors_in_lanes, find_vectors,
              (double *factors, struct twist t, const struct pair *shifts), (factors, t, shifts))

static void add_shift(struct shifts *shifts, struct pair shift) {
    shifts->highs[shifts->count] = shift.high;
    shifts->lows[shifts->count++] = shift.low;
}

/* For some of the task's eigenvalues. Returns a report, or 0. */
static int64_t refine(const pld_tile *tiles, const struct eigen_argument *argument, int64_t start,
                      int count) {
    const struct vectors_scratch scratch = vectors_scratch_in(tiles);
    const pld_tile *estimates = &tiles[VECTORS_ESTIMATES];
    const int64_t first = argument->first + estimates->first_row + start;
    uint64_t nodes[MOST_SHIFTS] = {0};
    int64_t counts[2 * MOST_SHIFTS];
    struct shifts shifts = {0};
    for (int levels_left = FINE_LEVELS, depth; levels_left > 0; levels_left -= depth) {
        for (depth = 1; depth < levels_left && count * edge_count(depth + 1) <= MOST_SHIFTS;)
            depth++;
        shifts.count = 0;
        for (int k = 0; k < count; k++)
            for (int edge = 0; edge < edge_count(depth); edge++)
                add_shift(&shifts, fine_shift(entry(estimates, start + k),
                                              fine_edge(nodes[k], levels_left, depth, edge)));
        count_below(counts, &shifts, scratch.rows, argument->order);
        for (int k = 0; k < count; k++)
            nodes[k] = descend(nodes[k], levels_left, depth,
                               counts + (ptrdiff_t)k * edge_count(depth), first + k);
    }

    shifts.count = 0;
    for (int k = 0; k < count; k++) {
        const double estimate = entry(estimates, start + k);
        scratch.shifts[start + k] = fine_shift(estimate, (int64_t)nodes[k]);
        add_shift(&shifts, fine_shift(estimate, (int64_t)nodes[k] - CLEAR_CELLS));
        add_shift(&shifts, fine_shift(estimate, (int64_t)nodes[k] + CLEAR_CELLS));
    }
    count_below(counts, &shifts, scratch.rows, argument->order);
    for (int64_t k = 0; k < count; k++)
        if (counts[2 * k] != first + k || counts[2 * k + 1] != first + k + 1) return first + k + 1;
    return 0;
}

static int twist_threads(const pld_tile *out, int threads) {
    return (int)least_of(threads, divide_up(out->columns, TWIST_LANES));
}

static void write_vectors(const pld_tile *out, const struct vectors_scratch *scratch,
                          int64_t start) {
    const int64_t length = (out->rows + 1) * TWIST_LANES,
                  count = least_of(TWIST_LANES, out->columns - start);
    double *arrays = scratch->arrays + 2 * length * omp_get_thread_num(), factors[TWIST_LANES];
    const struct twist twist = {scratch->rows, out->rows, TWIST_LANES, arrays, arrays + length};
    find_vectors_in_lanes(factors, twist, scratch->shifts + start);
    for (int64_t i = 0; i < out->rows; i++)
        for (int64_t k = 0; k < count; k++)
            set_real_in(out, i, start + k, twist.from_below[i * TWIST_LANES + k] * factors[k]);
}

static pld_status vectors_cpu(const pld_tile *tiles, const void *argument) {
    const pld_tile out = tiles[VECTORS_OUT];
    const struct vectors_scratch scratch = vectors_scratch_in(tiles);
    const struct matrix matrix = {tiles[VECTORS_DIAGONAL], tiles[VECTORS_OFF_DIAGONAL]};
    for (int64_t i = 0; i <= out.rows; i++)
        scratch.rows[i] = nudged_row_at(tiles[VECTORS_PLAN].data, &matrix, i);
    for (int k = 0; k < TWIST_LANES; k++) scratch.shifts[out.columns + k] = (struct pair){2, 0};

    const int threads = omp_get_max_threads();
    const int64_t group = least_of(MOST_SHIFTS, divide_up(out.columns, threads));
    int64_t report = 0;
#pragma omp parallel for schedule(dynamic) reduction(max : report)
    for (int64_t start = 0; start < out.columns; start += group)
        report = most_of(report,
                         refine(tiles, argument, start, (int)least_of(group, out.columns - start)));
    *(int64_t *)tiles[VECTORS_OPERANDS + TILE_REPORT].data = report;

#pragma omp parallel for schedule(dynamic) num_threads(twist_threads(&out, threads))
    for (int64_t start = 0; start < out.columns; start += TWIST_LANES)
        write_vectors(&out, &scratch, start);
    return PLD_OK;
}

static size_t vectors_scratch(const pld_tile *tiles, const void *argument, int threads) {
    (void)argument;
    return vectors_scratch_bytes(tiles, (int64_t)twist_threads(tiles, threads) * TWIST_LANES);
}

static void explain(char *text, size_t size, int64_t report, const void *argument) {
    (void)argument;
    (void)snprintf(text, size,
                   "eigenvalue %" PRId64
                   " cannot be told from the next; pld_eigenvectors needs no gap",
                   report - 1);
}

const struct kernel eigen_vectors_kernel = {.name = "eigen_vectors",
                                            .cpu = vectors_cpu,
                                            .cuda = IF_CUDA(eigen_vectors_cuda),
                                            .cpu_scratch = vectors_scratch,
                                            .cuda_scratch = IF_CUDA(eigen_vectors_cuda_scratch),
                                            .explain = explain,
                                            .writes_before_reporting = true};
