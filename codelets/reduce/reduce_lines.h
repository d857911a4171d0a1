/* A reduction's task as every kind of device sees it: lines of elements, each with one result. */
#ifndef CODELETS_REDUCE_REDUCE_LINES_H
#define CODELETS_REDUCE_REDUCE_LINES_H

#include "codelets/reduce/reduce_partial.h"

enum { CHEAP_PARTIALS = KERNEL_CHEAP_SCRATCH / sizeof(struct partial) };

enum { PARTIAL_WORDS = sizeof(struct partial) / sizeof(int64_t) };

static inline struct rule rule_into(pld_type out_type, const struct reduce_argument *argument) {
    struct rule rule = rule_for(argument->reduction, argument->users, argument->type, out_type);
    rule.terms = argument->terms;
    if (rule.method == REAL_SUM && argument->over == REDUCE_WHOLE) rule.method = EXACT_SUM;
    return rule;
}

static inline struct rule rule_of(const pld_tile *tiles, const struct reduce_argument *argument) {
    return rule_into(tiles[REDUCE_OUT].type, argument);
}

static inline struct sink sink_of(const pld_tile *tiles, const struct reduce_argument *argument) {
    const pld_tile *out = &tiles[REDUCE_OUT];
    const struct sink sink = {(struct partial *)tiles[REDUCE_CARRY].data,
                              out->data,
                              out->row_stride,
                              type_size(out->type) == 4,
                              argument->first,
                              argument->last,
                              tiles[REDUCE_INPUT + argument->inputs + TILE_TICKET].data};
    return sink;
}

static inline struct sink sink_into(struct partial *partials) {
    const struct sink sink = {partials, NULL, 0, false, true, false, NULL};
    return sink;
}

/* Element i of line l is data[l * line_stride + i * stride], and its position is origin + l *
 * line_weight + i * weight. */
struct lines {
    const void *data;
    int64_t count, length;
    int64_t line_stride, stride;
    int64_t origin, line_weight, weight;
    bool whole; /* the lines' results are combined into one */

    /* OF_PRODUCTS: the other factors. There is one line. */
    const void *other;
    int64_t other_stride;
};

static inline struct lines lines_crossed(struct lines x) {
    struct lines crossed = x;
    crossed.count = x.length, crossed.length = x.count;
    crossed.line_stride = x.stride, crossed.stride = x.line_stride;
    crossed.line_weight = x.weight, crossed.weight = x.line_weight;
    return crossed;
}

/* Whether each line goes on where the last one ends, in memory and, if need be, in position. */
static inline bool lines_join(struct rule rule, struct lines x) {
    return x.line_stride == x.length * x.stride &&
           (rule.method != FIRST_LEAST_KEY || x.line_weight == x.length * x.weight);
}

/* A whole piece becomes one line if it can, and else as few as it can. */
static inline struct lines lines_of(struct rule rule, const pld_tile *x,
                                    const struct reduce_argument *argument) {
    const int64_t row_weight = argument->row_weight, column_weight = argument->column_weight;
    const int64_t origin = x->first_row * row_weight + x->first_column * column_weight;
    struct lines lines = {x->data, x->rows,    x->columns,    x->row_stride, x->column_stride,
                          origin,  row_weight, column_weight, false,         NULL,
                          0};
    if (rule.terms == OF_PRODUCTS) lines.other = x[1].data, lines.other_stride = x[1].row_stride;
    if (argument->over != REDUCE_WHOLE) return lines;
    if (lines.count > lines.length) lines = lines_crossed(lines);
    if (lines.count > 1 && lines_join(rule, lines_crossed(lines))) lines = lines_crossed(lines);
    lines.whole = lines.count > 1 && !lines_join(rule, lines);
    if (!lines.whole) {
        lines.length *= lines.count;
        lines.count = 1;
    }
    return lines;
}

/* For reduce_slabs_kernel: one slab's columns from `first` on, and where their results go. */
static inline struct lines slab_lines(const pld_tile *tiles, int64_t slab, int64_t first) {
    const pld_tile *out = &tiles[0], *x = &tiles[1];
    const struct lines lines = {(const char *)x->data +
                                    (slab * x->row_stride + first * x->column_stride) *
                                        (int64_t)type_size(x->type),
                                out->columns - first,
                                x->columns / out->columns,
                                x->column_stride,
                                out->columns * x->column_stride,
                                0,
                                0,
                                0,
                                false,
                                NULL,
                                0};
    return lines;
}

static inline struct sink slab_sink(const pld_tile *out, int64_t slab, int64_t first) {
    const int64_t size = (int64_t)type_size(out->type);
    const struct sink sink = {NULL,
                              (char *)out->data +
                                  (slab * out->row_stride + first * out->column_stride) * size,
                              out->column_stride,
                              size == 4,
                              true,
                              true,
                              NULL};
    return sink;
}

/* Whether an element's nearest neighbour in memory is in its own line. */
static inline bool lines_run_along(const struct lines *lines) {
    const int64_t along = most_of(lines->stride, -lines->stride);
    const int64_t across = most_of(lines->line_stride, -lines->line_stride);
    return lines->count == 1 || (lines->length > 1 && along <= across);
}

/* Lines too few to occupy a device are cut into segments, whose partials wait in scratch. */
static inline size_t lines_scratch(const struct lines *lines, int64_t segments) {
    if (segments == 1 && !lines->whole) return 0;
    return (size_t)(lines->count * segments) * sizeof(struct partial);
}

static inline int64_t power_of_two_from(int64_t n) {
    int64_t power = 1;
    while (power < n) power *= 2;
    return power;
}

#endif
