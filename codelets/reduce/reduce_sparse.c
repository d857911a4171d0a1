/* Sparse reductions on the CPUs, in groups of rows. */
#include "codelets/common/simd.h"
#include "codelets/reduce/reduce_cpu.h"

#include <omp.h>

enum {
    ROW_GROUPS = 256,
    COLUMN_GROUPS = 64,     /* at most; each has a partial for every column */
    ENTRIES_PER_COLUMN = 4, /* that make a group worth those partials */
    LONG_ROW = 96           /* entries, from which SIMD pays */
};

struct band_job {
    struct band x;
    enum reduce_over over;
    int64_t from_row, to_row;

    /* Rows, and the whole: */
    const struct partial *chunks;
    struct sink sink;
    int64_t group;

    /* Columns. For each, a partial, and the first row that lacks it or is still to come. */
    int64_t from_column, to_column;
    struct partial *partials;
    int64_t *gaps;
};

static struct partial reduce_entries(struct rule rule, const struct band *x, int64_t from,
                                     int64_t to) {
    const struct lines line = band_values(x, from, to, rule.type);
    return reduce_one_line(rule, &line);
}

static struct partial long_row(struct rule rule, const struct band_job *job, int64_t from,
                               int64_t to) {
    if (to - from < REDUCE_GRAIN) return reduce_entries(rule, &job->x, from, to);
    const int64_t chunk = band_chunk(&job->x, REDUCE_GRAIN);
    const int64_t first = divide_up(from, chunk), last = to / chunk;
    if (first >= last) return reduce_entries(rule, &job->x, from, to);
    const struct partial parts[] = {reduce_entries(rule, &job->x, from, first * chunk),
                                    reduce_partials(rule, job->chunks + first, last - first),
                                    reduce_entries(rule, &job->x, last * chunk, to)};
    return reduce_partials(rule, parts, 3);
}

SIMD_BODY struct partial short_row(struct rule rule, struct partial partial, const struct band *x,
                                   int64_t from, int64_t to) {
    if (rule.method == USERS) {
        union element state = {.i64 = partial.value};
        rule.users->pld_fold(&state, band_values(x, from, to, rule.type).data, to - from);
        return partial_of(word_of(rule.type, &state, 0), 0);
    }
    for (int64_t i = from; i < to; i++) partial = partial_take(rule, partial, x->csr.values, i, i);
    return partial;
}

SIMD_BODY void take_rows(struct rule rule, const struct band_job *job) {
    const struct band x = job->x;
    const struct partial identity = partial_identity(rule);
    struct partial whole = identity;
    for (int64_t row = job->from_row; row < job->to_row; row++) {
        const int64_t from = csr_start(&x.csr, row), to = csr_start(&x.csr, row + 1);
        const struct partial entries = to - from >= LONG_ROW
                                           ? long_row(rule, job, from, to)
                                           : short_row(rule, identity, &x, from, to);
        const struct partial partial = band_finish_row(rule, &x, row, from, to, entries);
        if (job->over == REDUCE_WHOLE)
            whole = partial_combine(rule, whole, partial);
        else
            sink_put(rule, &job->sink, row, partial);
    }
    if (job->over == REDUCE_WHOLE) job->partials[job->group] = whole;
}

/* The first of the entries [from, to) of a row whose column is at least `column`. */
static int64_t find_column(const struct band *x, int64_t from, int64_t to, int64_t column) {
    if (from == to || csr_column(&x->csr, from) >= column) return from;
    if (csr_column(&x->csr, to - 1) < column) return to;
    for (int64_t count = to - from; count > 1; count -= count / 2)
        from += csr_column(&x->csr, from + count / 2) < column ? count / 2 : 0;
    return from + 1;
}

SIMD_BODY void take_columns(struct rule rule, const struct band_job *job) {
    const struct band x = job->x;
    struct partial *const partials = job->partials;
    int64_t *const gaps = job->gaps;
    const int64_t from_column = job->from_column, to_column = job->to_column;
    for (int64_t column = from_column; column < to_column; column++) {
        partials[column] = partial_identity(rule);
        if (x.with_zeros) gaps[column] = job->from_row;
    }
    for (int64_t row = job->from_row; row < job->to_row; row++) {
        const int64_t to = csr_start(&x.csr, row + 1);
        for (int64_t i = find_column(&x, csr_start(&x.csr, row), to, from_column); i < to; i++) {
            const int64_t column = csr_column(&x.csr, i);
            if (column >= to_column) break;
            partials[column] = partial_take(rule, partials[column], x.csr.values, i,
                                            band_position(&x, row, column));
            if (x.with_zeros) gaps[column] += gaps[column] == row;
        }
    }
    for (int64_t column = from_column; x.with_zeros && column < to_column; column++)
        partials[column] = partial_take_zeros(rule, partials[column], gaps[column] < job->to_row,
                                              band_position(&x, gaps[column], column));
}

SIMD_BODY void run(struct rule rule, const struct band_job *job) {
    if (job->over == REDUCE_COLUMNS)
        take_columns(rule, job);
    else
        take_rows(rule, job);
}

#define JOB struct band_job
#define DENSE 0
#define TEMPLATE "codelets/reduce/reduce_methods.h"
#include "codelets/common/each_type.h"

static void run_job(struct rule rule, const struct band_job *job) {
    static void (*const run_typed[])(struct rule, const struct band_job *) = BY_TYPE(run);
    if (rule.method == USERS)
        take_rows((struct rule){USERS, rule.type, .users = rule.users}, job);
    else
        run_typed[rule.type](rule, job);
}

static int64_t work_of(const struct band *x) { return x->csr.entries + x->csr.rows; }

static int64_t group_count(const struct band *x, enum reduce_over over) {
    const int64_t worthwhile = work_of(x) / REDUCE_GRAIN;
    if (over != REDUCE_COLUMNS) return most_of(1, least_of(worthwhile, ROW_GROUPS));
    const int64_t affordable = x->csr.entries / ENTRIES_PER_COLUMN / most_of(x->width, 1);
    return power_of_two_from(least_of(least_of(worthwhile, affordable), COLUMN_GROUPS) / 2 + 1);
}

static struct band_job job_of(const struct band *x, enum reduce_over over, int64_t group,
                              int64_t groups) {
    return (struct band_job){.x = *x,
                             .over = over,
                             .from_row = csr_share(&x->csr, groups, group),
                             .to_row = csr_share(&x->csr, groups, group + 1),
                             .group = group};
}

static void reduce_rows(struct rule rule, const struct band *x, enum reduce_over over,
                        const struct sink *sink, struct partial *chunks) {
    const int64_t groups = group_count(x, over), chunk = band_chunk(x, REDUCE_GRAIN);
    struct partial partials[ROW_GROUPS];
#pragma omp parallel if (groups > 1)
    {
#pragma omp for schedule(dynamic, 4)
        for (int64_t i = 0; i < x->csr.entries / chunk; i++)
            if (band_is_one_row(x, i * chunk, (i + 1) * chunk))
                chunks[i] = reduce_entries(rule, x, i * chunk, (i + 1) * chunk);
#pragma omp for schedule(dynamic) nowait
        for (int64_t group = 0; group < groups; group++) {
            struct band_job job = job_of(x, over, group, groups);
            job.chunks = chunks;
            job.sink = *sink;
            job.partials = partials;
            run_job(rule, &job);
        }
    }
    if (over == REDUCE_WHOLE) sink_put(rule, sink, 0, reduce_partials(rule, partials, groups));
}

/* Threads beyond the groups share a group's columns, which leaves each column's order alone. */
static void reduce_columns(struct rule rule, const struct band *x, const struct sink *sink,
                           struct partial *partials) {
    const int64_t groups = group_count(x, REDUCE_COLUMNS), width = x->width;
    if (width == 0) return;
    int64_t *gaps = (int64_t *)(partials + groups * width);
#pragma omp parallel if (work_of(x) + width > 2L * REDUCE_GRAIN)
    {
        const int64_t ranges = divide_up(omp_get_num_threads(), groups);
        const int64_t range = divide_up(width, ranges);
#pragma omp for schedule(dynamic)
        for (int64_t i = 0; i < groups * ranges; i++) {
            struct band_job job = job_of(x, REDUCE_COLUMNS, i / ranges, groups);
            job.from_column = i % ranges * range;
            job.to_column = least_of(job.from_column + range, width);
            job.partials = partials + job.group * width;
            job.gaps = x->with_zeros ? gaps + job.group * width : NULL;
            run_job(rule, &job);
        }
#pragma omp for nowait
        for (int64_t column = 0; column < width; column++) {
            struct partial partial = partials[column];
            for (int64_t group = 1; group < groups; group++)
                partial = partial_combine(rule, partial, partials[group * width + column]);
            sink_put(rule, sink, column, partial);
        }
    }
}

static int64_t chunk_count(const struct band *x) {
    return x->csr.entries / band_chunk(x, REDUCE_GRAIN);
}

size_t reduce_sparse_scratch(const pld_tile *tiles, const void *untyped, int threads) {
    (void)threads;
    const struct reduce_argument *argument = untyped;
    const struct rule rule = rule_of(tiles, argument);
    const struct band x = band_of(tiles, argument);
    if (band_is_vector(rule, argument)) {
        const struct lines values = band_values(&x, 0, x.csr.entries, rule.type);
        return reduce_lines_scratch(rule, &values, NULL);
    }
    const size_t chunk_bytes = (size_t)chunk_count(&x) * sizeof(struct partial);
    if (argument->over != REDUCE_COLUMNS) return chunk_bytes;
    if (rule.method == USERS) return chunk_bytes + band_transposed_scratch(&x, rule.type);
    return (size_t)(group_count(&x, REDUCE_COLUMNS) * x.width) *
           (sizeof(struct partial) + (x.with_zeros ? sizeof(int64_t) : 0));
}

pld_status reduce_sparse(const pld_tile *tiles, const void *untyped) {
    const struct reduce_argument *argument = untyped;
    const struct rule rule = rule_of(tiles, argument);
    const struct band x = band_of(tiles, argument);
    const struct sink sink = sink_of(tiles, argument);
    struct partial *scratch = tiles[SPARSE_OPERANDS + TILE_SCRATCH].data;
    if (band_is_vector(rule, argument)) {
        const struct lines values = band_values(&x, 0, x.csr.entries, rule.type);
        reduce_lines(rule, &values, NULL, &sink, scratch);
    } else if (argument->over != REDUCE_COLUMNS) {
        reduce_rows(rule, &x, argument->over, &sink, scratch);
    } else if (rule.method == USERS) { /* whose sum of floats would drift, one entry at a time */
        const struct band columns =
            band_transposed(&x, rule.type, (int64_t *)(scratch + chunk_count(&x)));
        reduce_rows(rule, &columns, REDUCE_ROWS, &sink, scratch);
    } else {
        reduce_columns(rule, &x, &sink, scratch);
    }
    return PLD_OK;
}
