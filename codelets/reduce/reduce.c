#include "codelets/reduce/reduce.h"

#include "base/hash.h"
#include "codelets/reduce/exact_cpu.h"
#include "codelets/reduce/reduce_cpu.h"

#include <omp.h>

enum { SHORT_ROW = 32, LONG_LINE = 512 };

int64_t reduce_carry_words(const struct reduce_argument *argument, pld_type out_type) {
    const bool is_exact = rule_into(out_type, argument).method == EXACT_SUM;
    return is_exact ? sizeof(struct exact_packed) / sizeof(int64_t) : PARTIAL_WORDS;
}

/* Returns `values` if the lines are a function's, and else NULL. */
static const struct values *lay_out(struct lines *lines, struct values *values,
                                    const pld_tile *tiles, const struct reduce_argument *argument) {
    if (!argument->function) {
        *lines = lines_of(rule_of(tiles, argument), &tiles[REDUCE_INPUT], argument);
        return NULL;
    }
    values_of(values, tiles, argument, SHORT_ROW, INT64_MAX);
    /* Reading memory in order is worth a partial for each long line. */
    if (rule_of(tiles, argument).method == EXACT_SUM ||
        (values->is_whole && !values->is_pairs && values->walk.width >= LONG_LINE))
        values->along = true;
    *lines = values_lines(values);
    return values;
}

static size_t reduce_cpu_scratch(const pld_tile *tiles, const void *argument, int threads) {
    (void)threads;
    struct lines lines;
    struct values values;
    return reduce_lines_scratch(rule_of(tiles, argument), &lines,
                                lay_out(&lines, &values, tiles, argument));
}

static pld_status reduce_cpu(const pld_tile *tiles, const void *untyped) {
    const struct reduce_argument *argument = untyped;
    const struct sink sink = sink_of(tiles, argument);
    struct lines lines;
    struct values values;
    reduce_lines(rule_of(tiles, argument), &lines, lay_out(&lines, &values, tiles, argument), &sink,
                 tiles[REDUCE_INPUT + argument->inputs + TILE_SCRATCH].data);
    return PLD_OK;
}

static pld_status merge_cpu(const pld_tile *tiles, const void *argument) {
    const struct rule rule = rule_of(tiles, argument);
    const struct sink sink = sink_of(tiles, argument);
    if (rule.method == EXACT_SUM) {
        struct exact sum;
        exact_begin(&sum);
        exact_merge_packed(&sum, tiles[REDUCE_INPUT].data);
        exact_put(&sum, rule, &sink);
        return PLD_OK;
    }
    const struct partial *other = tiles[REDUCE_INPUT].data;
    const int64_t results = tiles[REDUCE_INPUT].rows / PARTIAL_WORDS;
#pragma omp parallel for if (results > REDUCE_GRAIN)
    for (int64_t i = 0; i < results; i++) sink_put(rule, &sink, i, other[i]);
    return PLD_OK;
}

static pld_status slabs_cpu(const pld_tile *tiles, const void *argument) {
    const int64_t across = divide_up(tiles->columns, MOST_LANES);
#pragma omp parallel for schedule(guided) if (omp_get_max_threads() > 1)
    for (int64_t i = 0; i < tiles->rows * across; i++) {
        struct lines lines = slab_lines(tiles, i / across, i % across * MOST_LANES);
        const struct sink sink = slab_sink(tiles, i / across, i % across * MOST_LANES);
        lines.count = least_of(lines.count, MOST_LANES);
        reduce_lines_here(rule_of(tiles, argument), &lines, &sink);
    }
    return PLD_OK;
}

static const char *name_of(const void *untyped) {
    const struct reduce_argument *argument = untyped;
    if (argument->function && argument->function != function_same(argument->type))
        return argument->function->pld_code.result.name;
    return argument->reduction == REDUCE_USERS ? reducer_name(argument->users) : NULL;
}

static uint64_t hash_of(const void *untyped) {
    const struct reduce_argument *argument = untyped;
    const uint64_t of_function = argument->function ? code_hash(&argument->function->pld_code) : 0;
    if (argument->reduction != REDUCE_USERS) return of_function;
    const uint64_t of_reducer = code_hash(reducer_code(argument->users));
    const int64_t identity = reducer_empty(argument->users);
    return hash(hash(of_function, &of_reducer, sizeof of_reducer), &identity, sizeof identity);
}

const struct kernel reduce_kernel = {.name = "reduce",
                                     .cpu = reduce_cpu,
                                     .cuda = IF_CUDA(reduce_cuda),
                                     .cpu_scratch = reduce_cpu_scratch,
                                     .cuda_scratch = IF_CUDA(reduce_cuda_scratch),
                                     .name_of = name_of,
                                     .code_hash = hash_of,
                                     .is_recordable = true};

const struct kernel reduce_slabs_kernel = {
    .name = "reduce", .cpu = slabs_cpu, .cuda = IF_CUDA(reduce_slabs_cuda), .is_recordable = true};

const struct kernel reduce_merge_kernel = {.name = "reduce_merge",
                                           .cpu = merge_cpu,
                                           .cuda = IF_CUDA(reduce_merge_cuda),
                                           .name_of = name_of};

const struct kernel reduce_sparse_kernel = {.name = "reduce_sparse",
                                            .cpu = reduce_sparse,
                                            .cuda = IF_CUDA(reduce_sparse_cuda),
                                            .cpu_scratch = reduce_sparse_scratch,
                                            .cuda_scratch = IF_CUDA(reduce_sparse_cuda_scratch),
                                            .name_of = name_of};
