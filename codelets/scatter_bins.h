/* The arithmetic of a scatter, the same on every kind of device.
 *
 * Elements are combined as words: an int64_t, or the bits of a double. A bin is a word that
 * collects for one element of the output, so an f32 sum does not stall at 2^24. Where a sum's x is
 * the same for every index (a histogram), a bin only counts the indices of one row. For a
 * user's reducer the elements pass as integers, so that a word holds their bits. */
#ifndef CODELETS_SCATTER_BINS_H
#define CODELETS_SCATTER_BINS_H

#include "codelets/reduce_partial.h"

#define NO_BAD_INDEX INT64_MAX

struct scatter {
    pld_tile out, indices, x;
    const struct pld_reducer *users; /* or NULL, and then: */
    enum reduction reduction;
    uint64_t rows;    /* of the whole output */
    int64_t constant; /* x as a word, if it is one */
    int64_t empty;    /* a bin that has collected nothing */
    bool is_f32;      /* the elements, however they pass */
};

FOLDED int64_t word_at(pld_type type, const void *data, int64_t at) {
    return type_is_real(type) ? bits_of(real_at(type, data, at)) : integer_at(type, data, at);
}

FOLDED void set_word_at(pld_type type, void *data, int64_t at, int64_t word) {
    if (type == PLD_I32) ((int32_t *)data)[at] = (int32_t)word;
    if (type == PLD_I64) ((int64_t *)data)[at] = word;
    if (type == PLD_F32) ((float *)data)[at] = (float)real_of(word);
    if (type == PLD_F64) ((double *)data)[at] = real_of(word);
}

FOLDED int64_t combine_words(enum reduction reduction, bool real, int64_t a, int64_t b) {
    if (reduction == REDUCE_SUM)
        return real ? bits_of(real_of(a) + real_of(b)) : (int64_t)((uint64_t)a + (uint64_t)b);
    if (reduction == REDUCE_PRODUCT)
        return real ? bits_of(real_of(a) * real_of(b)) : (int64_t)((uint64_t)a * (uint64_t)b);
    if (real && real_of(a) != real_of(a)) return a;
    if (real && real_of(b) != real_of(b)) return b;
    const bool less = real ? order_64(a) < order_64(b) : a < b;
    return less == (reduction == REDUCE_MIN) ? a : b;
}

/* The identity. That of a real sum is -0, since +0 would turn an element of -0 into +0. */
FOLDED int64_t empty_bin(enum reduction reduction, bool real) {
    switch (reduction) {
    case REDUCE_SUM: return real ? INT64_MIN : 0;
    case REDUCE_PRODUCT: return real ? bits_of(1) : 1;
    case REDUCE_MIN: return real ? bits_of(INFINITY) : INT64_MAX;
    default: return real ? bits_of(-INFINITY) : INT64_MIN;
    }
}

FOLDED bool only_counts(const struct scatter *job) {
    return !job->users && job->reduction == REDUCE_SUM &&
           (tile_source(&job->x) == TILE_CONSTANT || job->x.row_stride == 0);
}

FOLDED int64_t bin_count(const struct scatter *job) {
    return job->out.rows * (only_counts(job) ? 1 : job->out.columns);
}

/* Whether the bins hold doubles. */
FOLDED bool bins_are_real(const struct scatter *job) {
    return type_is_real(job->out.type) && !only_counts(job);
}

/* Unsigned, so that one comparison finds a negative index too. */
FOLDED uint64_t index_at(const struct scatter *job, pld_type type, int64_t i) {
    return (uint64_t)integer_at(type, job->indices.data, i * job->indices.row_stride);
}

FOLDED int64_t x_at(const struct scatter *job, pld_type type, int64_t i, int64_t column) {
    if (tile_source(&job->x) == TILE_CONSTANT) return job->constant;
    return word_at(type, job->x.data, i * job->x.row_stride + column * job->x.column_stride);
}

/* Where element `element` of the piece lies, counted along rows. */
FOLDED int64_t place_of(const struct scatter *job, int64_t element) {
    return element / job->out.columns * job->out.row_stride +
           element % job->out.columns * job->out.column_stride;
}

/* For a built-in reducer: combines what was collected for an element into it. Elements that got
 * nothing keep their bits. */
FOLDED void settle(const struct scatter *job, const int64_t *bins, int64_t element) {
    const pld_type type = job->out.type;
    const bool real = type_is_real(type);
    int64_t bin = bins[only_counts(job) ? element / job->out.columns : element];
    if (bin == job->empty) return;
    if (only_counts(job))
        bin = combine_words(REDUCE_PRODUCT, real, real ? bits_of((double)bin) : bin,
                            x_at(job, type, 0, element % job->out.columns));
    const int64_t at = place_of(job, element);
    set_word_at(type, job->out.data, at,
                combine_words(job->reduction, real, word_at(type, job->out.data, at), bin));
}

FOLDED int64_t report_of(const struct scatter *job, int64_t bad) {
    return job->indices.first_row + bad + 1;
}

#ifdef __cplusplus
extern "C" {
#endif

struct scatter scatter_of(const pld_tile *tiles, const void *argument);

pld_status scatter_cuda(const pld_tile *tiles, const void *argument, void *stream);
size_t scatter_cuda_scratch(const pld_tile *tiles, const void *argument);

#ifdef __cplusplus
}
#endif

#endif
