/* Shares the lines of a reduction among the CPUs' threads. */
#include "codelets/reduce/reduce_cpu.h"

enum {
    LEAST_LANES = 64,     /* to hide the latency of arithmetic */
    FEW_LANES = 16,       /* for a line so short that combining more would show */
    SHORT_LINE = 128,     /* elements, below which a line is not worth lanes of its own */
    JOBS = 256,           /* enough to balance the threads */
    CHAIN = 8,            /* partials that are combined one after another, rather than pairwise */
    FLOPS_PER_ELEMENT = 4 /* that take as long as reducing one */
};

/* A job has `width` lines, or what is left, and one segment of each. */
struct plan {
    int64_t width, depth;
    int64_t blocks, segments, segment_length;
    int64_t grain; /* elements that are worth a thread */
};

static int64_t depth_of_line(int64_t length) {
    return length < (int64_t)FEW_LANES * SHORT_LINE ? FEW_LANES : LEAST_LANES;
}

static struct plan plan_of(const struct lines *x, const struct values *values) {
    const double cost = values ? 1 + values->flops / FLOPS_PER_ELEMENT : 1;
    struct plan plan = {.width = least_of(x->count, values ? MOST_FED_LINES : MOST_LANES),
                        .depth = 1,
                        .grain = (int64_t)(REDUCE_GRAIN / cost)};
    if (!lines_run_along(x)) {
        if (x->length >= SHORT_LINE)
            plan.depth = power_of_two_from(divide_up(LEAST_LANES, plan.width));
    } else if (x->length >= SHORT_LINE) {
        plan.width = 1;
        plan.depth = depth_of_line(x->length);
    } else {
        const int64_t fitting = PACK_BYTES / 8 / most_of(x->length, 1);
        plan.width = least_of(plan.width, fitting / FEW_LANES * FEW_LANES);
    }
    plan.blocks = divide_up(x->count, plan.width);

    const int64_t wanted = least_of(divide_up(JOBS, plan.blocks), CHEAP_PARTIALS / x->count);
    const int64_t least = most_of(plan.grain / plan.width, SHORT_LINE);
    const int64_t length = most_of(divide_up(x->length, most_of(wanted, 1)), least);
    plan.segment_length = divide_up(length, LEAST_LANES) * LEAST_LANES;
    plan.segments = most_of(divide_up(x->length, plan.segment_length), 1);
    return plan;
}

static struct lines part_of(struct rule rule, struct lines x, const struct plan *plan, int64_t line,
                            int64_t element, struct feed *feed) {
    const int64_t size = (int64_t)type_size(rule.type);
    if (x.length > 0 && !feed)
        x.data = (const char *)x.data + (line * x.line_stride + element * x.stride) * size;
    if (x.length > 0 && rule.terms == OF_PRODUCTS)
        x.other = (const char *)x.other + element * x.other_stride * size;
    x.origin += line * x.line_weight + element * x.weight;
    x.count = least_of(plan->width, x.count - line);
    x.length = least_of(plan->segment_length, x.length - element);
    if (!feed) return x;
    feed->line = line, feed->count = x.count, feed->element = element;
    if (!feed->values->along) x.stride = x.count;
    return x;
}

static void run_job(struct rule rule, const struct lines_job *job) {
    if (rule.method == USERS)
        reduce_by_halves(rule, job);
    else if (!reduce_if_short(rule, job) && !reduce_if_search(rule, job))
        reduce_in_lanes(rule, job);
}

struct partial reduce_one_line(struct rule rule, const struct lines *line) {
    struct partial result;
    run_job(rule, &(struct lines_job){*line, depth_of_line(line->length), sink_into(&result), 0, 1,
                                      NULL});
    return result;
}

void reduce_lines_here(struct rule rule, const struct lines *lines, const struct sink *sink) {
    struct plan plan = plan_of(lines, NULL);
    plan.segment_length = lines->length;
    for (int64_t line = 0; line < lines->count; line += plan.width)
        run_job(rule, &(struct lines_job){part_of(rule, *lines, &plan, line, 0, NULL), plan.depth,
                                          *sink, line, 1, NULL});
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the count has bits
struct partial reduce_partials(struct rule rule, const struct partial *partials, int64_t count) {
    if (count > CHAIN) {
        const struct partial first = reduce_partials(rule, partials, count / 2);
        return partial_combine(rule, first,
                               reduce_partials(rule, partials + count / 2, count - count / 2));
    }
    struct partial result = count ? partials[0] : partial_identity(rule);
    for (int64_t i = 1; i < count; i++) result = partial_combine(rule, result, partials[i]);
    return result;
}

size_t reduce_lines_scratch(struct rule rule, const struct lines *lines,
                            const struct values *values) {
    if (lines->count == 0 || rule.method == EXACT_SUM) return 0;
    return lines_scratch(lines, plan_of(lines, values).segments);
}

void reduce_lines(struct rule rule, const struct lines *lines, const struct values *values,
                  const struct sink *sink, struct partial *scratch) {
    if (rule.method == EXACT_SUM) reduce_exactly(rule, lines, values, sink);
    if (lines->count == 0 || rule.method == EXACT_SUM) return;
    const struct plan plan = plan_of(lines, values);
    const bool direct = lines_scratch(lines, plan.segments) == 0;
    const int64_t jobs = plan.blocks * plan.segments;
    const int64_t results = lines->whole ? 1 : lines->count;
    const int64_t partials = lines->count / results * plan.segments;

#pragma omp parallel if (jobs > 1 && lines->length >= 2 * plan.grain / lines->count)
    {
        struct feed own, *feed = values ? &own : NULL;
        own.values = values;
        if (values) function_stage_begin(&own.stage, &values->walk);
#pragma omp for schedule(dynamic, divide_up(jobs, JOBS)) nowait
        for (int64_t i = 0; i < jobs; i++) {
            const int64_t line = i / plan.segments * plan.width, segment = i % plan.segments;
            const struct lines_job job = {
                part_of(rule, *lines, &plan, line, segment * plan.segment_length, feed),
                plan.depth,
                direct ? *sink : sink_into(scratch),
                line * plan.segments + segment,
                plan.segments,
                feed};
            run_job(rule, &job);
        }
        if (!direct) {
#pragma omp barrier
#pragma omp for nowait
            for (int64_t i = 0; i < results; i++)
                sink_put(rule, sink, i, reduce_partials(rule, scratch + i * partials, partials));
        }
    }
}
