#include "codelets/common/simd.h"
#include "codelets/common/stage.h"
#include "codelets/random/random_laws.h"

#include <inttypes.h>
#include <omp.h>
#include <stdio.h>

/* A thread takes runs of several lines in turn, so that it fills whole cache lines of an output
 * that lies across them. */
enum { RUN = 256, LINES_AT_ONCE = 16, MOST_BLOCKS = RUN / 2 + 1 };

SIMD_BODY void fill_body(const struct draws *draws, int64_t line, int64_t at, int64_t count) {
    const struct walker *out = &draws->out;
    const int64_t size = (int64_t)type_size(out->type), each = BLOCK_BYTES / size;
    const int64_t index = draws->origin + line * draws->pitch + at;
    const int64_t first = index / each, skipped = index % each;
    const int64_t blocks = divide_up(skipped + count, each);
    uint32_t words[MOST_BLOCKS * BLOCK_WORDS];
    union {
        uint32_t u32[MOST_BLOCKS * 4];
        float f32[MOST_BLOCKS * 4];
        uint64_t u64[MOST_BLOCKS * 2];
        double f64[MOST_BLOCKS * 2];
    } values;
#pragma omp simd
    for (int64_t i = 0; i < blocks; i++)
        random_block(words + i * BLOCK_WORDS, draws->seed, draws->law, first + i, 0);
    random_values(&values, draws->law, out->type, words, blocks);

    stage_out(out, (const char *)&values + skipped * size, &(struct patch){line, 1, at, count});
}
SIMD_FUNCTION(fill, fill_body, (const struct draws *draws, int64_t line, int64_t at, int64_t count),
              (draws, line, at, count))

static void fill_with_counts(const struct draws *draws, int64_t line, int64_t at, int64_t count) {
    for (int64_t i = at; i < at + count; i++) poisson_store(draws, line, i);
}

static pld_status random_cpu(const pld_tile *tiles, const void *argument) {
    const struct draws draws = draws_seeded(draws_of(tiles, argument));
    const int64_t across = divide_up(draws.width, RUN);
    const int64_t count = across * divide_up(draws.lines, LINES_AT_ONCE);
#pragma omp parallel for schedule(guided) if (omp_get_max_threads() > 1)
    for (int64_t i = 0; i < count; i++) {
        const int64_t first = i / across * LINES_AT_ONCE, at = i % across * RUN;
        for (int64_t line = first; line < least_of(first + LINES_AT_ONCE, draws.lines); line++)
            (draws.law == RANDOM_POISSON ? fill_with_counts
                                         : fill)(&draws, line, at, least_of(RUN, draws.width - at));
    }
    return PLD_OK;
}

static pld_status poisson_cpu(const pld_tile *tiles, const void *argument) {
    const struct draws draws = draws_of(tiles, argument);
    const int64_t lines = draws.mean.line_stride ? draws.lines : 1;
    const int64_t width = draws.mean.step ? draws.width : 1;
    int64_t report = INT64_MAX;
#pragma omp parallel for collapse(2) reduction(min : report) if (lines * width > RUN)
    for (int64_t line = 0; line < lines; line++)
        for (int64_t i = 0; i < width; i++) {
            const double mean = draws_mean(&draws, line, i);
            if (!mean_is_valid(mean, draws.counted_as))
                report = least_of(report, mean_report(mean, draws.origin + line * draws.pitch + i));
        }
    if (report == INT64_MAX) return random_cpu(tiles, argument);
    *(int64_t *)tiles[POISSON_OPERANDS + TILE_REPORT].data = report;
    return PLD_OK;
}

static void explain(char *text, size_t size, int64_t report, const void *argument) {
    (void)argument;
    static const char *const faults[] = {"", "negative", "too large", "NaN"};
    snprintf(text, size,
             "mean is %s for element %" PRId64
             ", and must be at least 0, with counts that fit the output's type",
             faults[report % 4], report / 4);
}

const struct kernel random_kernel = {
    .name = "random", .cpu = random_cpu, .cuda = IF_CUDA(random_cuda)};

const struct kernel poisson_kernel = {
    .name = "poisson", .cpu = poisson_cpu, .cuda = IF_CUDA(poisson_cuda), .explain = explain};
