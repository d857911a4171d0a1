/* Reducing lines on a CPU by a built-in method. One loop serves every shape: it sweeps rows of
 * contiguous elements into as many lanes, each with a partial of its own. Lanes belong to different
 * lines, or to every so-many-th element of one, or both: lane d * count + l takes elements d,
 * d + depth, ... of line l. Elements that lie otherwise are packed first. */
#include "codelets/common/prefetch.h"
#include "codelets/reduce/reduce_cpu.h"

enum {
    UNROLL = 4, /* rows for each visit to a partial */
    PREFETCH_BYTES = 4096,
    FEED = 256 /* values, so few that what their maker has prefetched is still on its way */
};

struct lanes {
    _Alignas(CACHE_LINE) int64_t value[MOST_LANES];
    int64_t extra[MOST_LANES];
};

union pack {
    _Alignas(CACHE_LINE) int32_t i32[PACK_BYTES / 4];
    int64_t i64[PACK_BYTES / 8];
};

SIMD_BODY struct partial lane_get(const struct lanes *lanes, int64_t lane) {
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): it cannot tell that depth is positive
    return partial_of(lanes->value[lane], lanes->extra[lane]);
}

SIMD_BODY void lane_set(struct lanes *lanes, int64_t lane, struct partial partial) {
    lanes->value[lane] = partial.value;
    lanes->extra[lane] = partial.extra;
}

/* Rows of elements, `pitch` apart, that hold `depth` of each line. */
struct rows {
    const char *restrict data, *restrict other;
    int64_t pitch;
    int64_t first; /* an element's position is the number of its row, counted from this */
};

SIMD_BODY struct partial take(struct rule rule, struct partial partial, struct rows rows,
                              int64_t row, int64_t lane) {
    const int64_t at = row * rows.pitch + lane;
    return rule.terms == OF_PRODUCTS
               ? partial_take_product(rule, partial, rows.data, rows.other, at)
               : partial_take(rule, partial, rows.data, at, rows.first + row);
}

/* Takes `length` elements of each line. */
SIMD_BODY void sweep(struct rule rule, struct lanes *restrict lanes, const struct lines_job *job,
                     struct rows rows, int64_t length) {
    const int64_t count = job->x.count * job->depth, whole = length >> __builtin_ctzll(job->depth);
    const int64_t row_bytes = count * (int64_t)type_size(rule.type);
    const bool streams = !job->feed && rows.data == job->x.data && rows.pitch == count &&
                         row_bytes * UNROLL <= PREFETCH_BYTES;
    int64_t row = 0;
    for (; row + UNROLL <= whole; row += UNROLL) {
        const int64_t ahead = row * row_bytes + PREFETCH_BYTES;
        if (streams) prefetch(rows.data, ahead, UNROLL * row_bytes);
        if (streams && rule.terms == OF_PRODUCTS) prefetch(rows.other, ahead, UNROLL * row_bytes);
        for (int64_t lane = 0; lane < count; lane++) {
            struct partial partial = lane_get(lanes, lane);
#pragma GCC unroll 4
            for (int64_t k = 0; k < UNROLL; k++) partial = take(rule, partial, rows, row + k, lane);
            lane_set(lanes, lane, partial);
        }
    }
    for (; row * job->depth < length; row++) {
        const int64_t used = least_of(job->depth, length - row * job->depth) * job->x.count;
        for (int64_t lane = 0; lane < used; lane++)
            lane_set(lanes, lane, take(rule, lane_get(lanes, lane), rows, row, lane));
    }
}

SIMD_BODY void take_elements(struct rule rule, struct lanes *lanes, const struct lines_job *job) {
    const struct lines *x = &job->x;
    const int64_t size = (int64_t)type_size(rule.type), count = x->count * job->depth;
    const bool pairs = rule.terms == OF_PRODUCTS;
    const bool is_in_rows = (x->count == 1 || x->line_stride == 1) &&
                            (job->depth == 1 || x->stride == x->count) &&
                            (!pairs || x->other_stride == x->stride);
    int64_t batch = is_in_rows ? x->length : PACK_BYTES / size / count * job->depth;
    if (job->feed && is_in_rows)
        batch =
            most_of((job->feed->values->is_pairs ? MOST_FED : FEED) / count, UNROLL) * job->depth;
    union pack packed[2];
    for (int64_t i = 0; i < x->length; i += batch) {
        const int64_t length = least_of(batch, x->length - i);
        struct rows rows = {job_elements(job, size, i, length),
                            pairs ? (const char *)x->other + i * x->other_stride * size : NULL,
                            x->stride * job->depth, i >> __builtin_ctzll(job->depth)};
        if (!is_in_rows) {
            const struct walker across = {(void *)rows.data, rule.type, .line_stride = x->stride,
                                          .step = x->line_stride};
            stage_in(&packed[0], rule.type, &across, &(struct patch){0, length, 0, x->count});
            if (pairs) copy_run(&packed[1], 1, rows.other, x->other_stride, length, size);
            rows = (struct rows){(char *)&packed[0], (char *)&packed[1], count, rows.first};
        }
        sweep(rule, lanes, job, rows, length);
    }
}

static void rows_to_positions(struct lanes *lanes, const struct lines_job *job) {
    const struct lines x = job->x;
    for (int64_t d = 0; d < job->depth; d++)
        for (int64_t l = 0; l < x.count; l++) {
            const int64_t lane = d * x.count + l, row = lane_get(lanes, lane).extra;
            if (row >= 0)
                lanes->extra[lane] =
                    x.origin + l * x.line_weight + (row * job->depth + d) * x.weight;
        }
}

SIMD_BODY void store_results(struct rule rule, const struct lanes *restrict lanes, int64_t count,
                             void *restrict out, int64_t first, bool narrow) {
    for (int64_t l = 0; l < count; l++)
        partial_store(rule, lane_get(lanes, l), out, first + l, narrow);
}

static void put_results(struct rule rule, const struct lanes *lanes, const struct lines_job *job) {
    const struct sink sink = job->sink;
    for (int64_t l = 0; l < job->x.count; l++)
        sink_put(rule, &sink, job->first_result + l * job->result_step, lane_get(lanes, l));
}

SIMD_BODY void run(struct rule rule, const struct lines_job *job) {
    const int64_t width = job->x.count, count = width * job->depth;
    struct lanes lanes;
    for (int64_t lane = 0; lane < count; lane++) lane_set(&lanes, lane, partial_identity(rule));
    take_elements(rule, &lanes, job);
    if (rule.method == FIRST_LEAST_KEY) rows_to_positions(&lanes, job);
    for (int64_t half = count / 2; half >= width; half /= 2) {
#pragma omp simd
        for (int64_t lane = 0; lane < half; lane++)
            lane_set(&lanes, lane,
                     partial_combine(rule, lane_get(&lanes, lane), lane_get(&lanes, lane + half)));
    }
    const struct sink *sink = &job->sink;
    if (!sink->first || !sink->last || sink->stride != 1)
        put_results(rule, &lanes, job);
    else if (sink->narrow)
        store_results(rule, &lanes, width, sink->out, job->first_result, true);
    else
        store_results(rule, &lanes, width, sink->out, job->first_result, false);
}

#define JOB struct lines_job
#define DENSE 1
#define TEMPLATE "codelets/reduce/reduce_methods.h"
#include "codelets/common/each_type.h"

void reduce_in_lanes(struct rule rule, const struct lines_job *job) {
    static void (*const run_typed[])(struct rule, const struct lines_job *) = BY_TYPE(run);
    run_typed[rule.type](rule, job);
}
