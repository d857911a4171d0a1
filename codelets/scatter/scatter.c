/* Scattering on CPUs. Where the output is small beside the indices, each thread collects a share of
 * the indices in bins of its own. Otherwise each thread reads all the indices, and combines those
 * of its own rows: straight into the output, or through a table of bins if they need that. */
#include "codelets/scatter/scatter.h"

#include "codelets/scatter/scatter_cpu.h"

#include <omp.h>

enum {
    GRAIN = 1 << 15, /* elements that repay waking a thread */
    LINE_WORDS = 8,
    MOST_SHARES = 256,
    MOST_BINS = 1 << 20,
    MOST_WORDS = 1 << 23, /* in the bins of all shares */
    LEAST_PER_BIN = 4,    /* elements, to repay clearing and merging a bin */

    /* Only few bins have lanes, since they must stay in the cache. */
    MOST_BINS_IN_LANES = 1 << 12
};

/* The scratch holds [share][lane][stride] words, and as many powers if they are scaled. Its size
 * depends on the shape alone. */
struct layout {
    int shares; /* the most that there is room for; 0 for no bins */
    int lanes;
    int64_t stride;
};

static int64_t work_of(const struct scatter *job) {
    return job->indices.rows * (job->only_counts ? 1 : job->out.columns);
}

static struct layout layout_of(const struct scatter *job) {
    const int64_t bins = bin_count(job), work = work_of(job);
    if (bins == 0 || bins > MOST_BINS || work < bins * LEAST_PER_BIN) return (struct layout){0};
    const int lanes = bins <= MOST_BINS_IN_LANES ? LANES : 1;
    /* An odd number of cache lines, so that a bin's lanes fall in different sets. */
    const int64_t stride = (divide_up(bins, LINE_WORDS) | 1) * LINE_WORDS;
    const int64_t useful = divide_up(work, most_of(GRAIN, bins * LEAST_PER_BIN));
    const int64_t room = least_of(MOST_WORDS / (lanes * stride), MOST_SHARES);
    return (struct layout){(int)least_of(useful, room), lanes, stride};
}

static int64_t first_bad(const struct scatter *job, int64_t from, int64_t to) {
    for (int64_t i = from; i < to; i++)
        if (index_at(job, job->indices.type, i) >= job->rows) return i;
    return NO_BAD_INDEX;
}

/* Counts indices into bins, and gives the position of the first bad one. The structs are copies,
 * which no store to a bin can alias. */
FOLDED int64_t count_as(pld_type index_type, struct scatter job, struct target bins, int64_t from,
                        int64_t to) {
    for (int64_t start = from; start < to; start += LANES) {
#pragma GCC unroll 4
        for (int lane = 0; lane < LANES; lane++) {
            if (start + lane >= to) break;
            const uint64_t index = index_at(&job, index_type, start + lane);
            const uint64_t row = index - (uint64_t)bins.first_row;
            if (__builtin_expect(row < (uint64_t)bins.rows, 1))
                ((int64_t *)bins.data)[lane * bins.lane_stride + (int64_t)row]++;
            else if (index >= job.rows)
                return start + lane;
        }
    }
    return NO_BAD_INDEX;
}

/* Keeps the indices of the target's rows, with no branch to mispredict. False if one is bad. */
FOLDED bool select_as(pld_type index_type, struct batch *restrict batch, const struct scatter *job,
                      const struct target *target, int64_t from, int64_t to) {
    int count = 0;
    bool good = true;
    for (int64_t i = from; i < to; i++) {
        const uint64_t index = index_at(job, index_type, i);
        const uint64_t row = index - (uint64_t)target->first_row;
        batch->positions[count] = i;
        batch->rows[count] = (int64_t)row;
        count += row < (uint64_t)target->rows;
        good &= index < job->rows;
    }
    batch->count = count;
    return good;
}

FOLDED void multiply_bin(int64_t *bin, int64_t powers, struct partial factor) {
    const double plain = real_of(bin[0]) * real_of(factor.value);
    if (!factor.extra && !needs_rescaling(plain)) {
        bin[0] = bits_of(plain);
        return;
    }
    const struct partial product = multiply_scaled(partial_of(bin[0], bin[powers]), factor);
    bin[0] = product.value;
    bin[powers] = product.extra;
}

FOLDED void combine_as(enum reduction reduction, pld_type type, pld_type stored, int64_t columns,
                       struct scatter job, struct target target, const struct batch *batch) {
    for (int k = 0, count = batch->count; k < count; k++) {
        const int64_t row = batch->rows[k] * target.row_stride + k % LANES * target.lane_stride;
        const int64_t i = batch->positions[k];
        for (int64_t column = 0; column < columns; column++) {
            const int64_t at = row + column * target.column_stride;
            const int64_t word = x_at(&job, type, i, column);
            if (reduction == REDUCE_PRODUCT && type_is_real(type))
                multiply_bin((int64_t *)target.data + at, job.powers, partial_of(word, 0));
            else
                set_word_at(stored, target.data, at,
                            combine_words(reduction, type_is_real(type),
                                          word_at(stored, target.data, at), word));
        }
    }
}

/* These three make constants of combine_as's first arguments, so each loop keeps only its case. */
FOLDED void combine_type(enum reduction reduction, pld_type type, const struct scatter *job,
                         const struct target *target, const struct batch *batch) {
    const pld_type wide = type_is_real(type) ? PLD_F64 : PLD_I64;
    const int64_t columns = job->out.columns;
    if (!target->is_bins)
        combine_as(reduction, type, type, columns, *job, *target, batch);
    else if (columns == 1)
        combine_as(reduction, type, wide, 1, *job, *target, batch);
    else
        combine_as(reduction, type, wide, columns, *job, *target, batch);
}

FOLDED void combine_by(enum reduction reduction, const struct scatter *job,
                       const struct target *target, const struct batch *batch) {
    WITH_TYPE(job->x.type, known, combine_type(reduction, known, job, target, batch));
}

static void combine_batch(const struct scatter *job, const struct target *target,
                          const struct batch *batch) {
    switch (job->reduction) {
    case REDUCE_SUM: combine_by(REDUCE_SUM, job, target, batch); break;
    case REDUCE_PRODUCT: combine_by(REDUCE_PRODUCT, job, target, batch); break;
    case REDUCE_MIN: combine_by(REDUCE_MIN, job, target, batch); break;
    default: combine_by(REDUCE_MAX, job, target, batch);
    }
}

static void clear_bins(const struct scatter *job, int64_t *bins, int64_t count) {
    for (int64_t i = 0; i < count; i++) bins[i] = job->empty;
    for (int64_t i = 0; i < count && job->is_scaled; i++) bins[job->powers + i] = 0;
}

/* Replaces each row by its slot in the target's hash table, which is never full. */
static void rows_to_slots(const struct scatter *job, const struct target *target,
                          struct batch *batch) {
    const int64_t slots = target->slots, columns = job->out.columns;
    int64_t *keys = target->keys, *bins = target->data;
    for (int k = 0; k < batch->count; k++) {
        const int64_t slot = first_slot(batch->rows[k], slots);
        __builtin_prefetch(&keys[slot], 1);
        __builtin_prefetch(&bins[slot * columns], 1);
    }
    for (int k = 0; k < batch->count; k++) {
        const int64_t key = batch->rows[k] + 1;
        int64_t slot = first_slot(batch->rows[k], slots);
        while (keys[slot] && keys[slot] != key) slot = next_slot(slot, slots);
        keys[slot] = key;
        batch->rows[k] = slot;
    }
}

/* Takes a range of the indices into the target, and gives the position of the first bad one. */
static int64_t collect(const struct scatter *job, const struct target *target, int64_t from,
                       int64_t to) {
    const bool narrow = job->indices.type == PLD_I32;
    if (target->is_bins && job->only_counts)
        return narrow ? count_as(PLD_I32, *job, *target, from, to)
                      : count_as(PLD_I64, *job, *target, from, to);
    struct batch batch;
    struct hot_bins hot;
    if (job->users) hot_bins_open(&hot, job, target, to - from);
    for (int64_t start = from; start < to; start += BATCH) {
        const int64_t end = least_of(start + BATCH, to);
        const bool good = narrow ? select_as(PLD_I32, &batch, job, target, start, end)
                                 : select_as(PLD_I64, &batch, job, target, start, end);
        if (!good) return first_bad(job, start, end);
        if (target->keys) rows_to_slots(job, target, &batch);
        if (job->users)
            hot_bins_take(&hot, &batch);
        else
            combine_batch(job, target, &batch);
    }
    if (job->users) hot_bins_close(&hot);
    return NO_BAD_INDEX;
}

static int64_t share_start(int64_t count, int shares, int share) {
    return least_of(divide_up(count, shares) * share, count);
}

static int64_t combine(const struct scatter *job, int64_t a, int64_t b) {
    if (!job->users) return combine_words(job->reduction, bins_are_real(job), a, b);
    return b == job->empty ? a : reducer_combine(job->users, a, b);
}

static void merge_bin(const struct scatter *job, int64_t *to, const int64_t *from) {
    if (job->is_scaled)
        multiply_bin(to, job->powers, partial_of(from[0], from[job->powers]));
    else
        *to = combine(job, *to, *from);
}

static void settle_element(const struct scatter *job, const int64_t *bins, int64_t element) {
    if (!job->users) {
        settle(job, bins, element);
        return;
    }
    const int64_t at = place_of(job, element);
    set_word_at(job->out.type, job->out.data, at,
                combine(job, word_at(job->out.type, job->out.data, at), bins[element]));
}

/* Folds every copy of the bins into the first, and settles that. */
static void merge_bins(const struct scatter *job, int64_t *words, int copies, int64_t stride) {
    const int64_t bins = bin_count(job), elements = job->out.rows * job->out.columns;
#pragma omp parallel if (bins * copies + elements > GRAIN)
    {
#pragma omp for
        for (int64_t start = 0; start < bins; start += BATCH)
            for (int copy = 1; copy < copies; copy++)
                for (int64_t bin = start; bin < least_of(start + BATCH, bins); bin++)
                    merge_bin(job, &words[bin], &words[copy * stride + bin]);
#pragma omp for
        for (int64_t element = 0; element < elements; element++)
            settle_element(job, words, element);
    }
}

static int64_t scatter_by_bins(const struct scatter *job, struct layout layout, int64_t *words) {
    const int shares = (int)least_of(layout.shares, omp_get_max_threads());
    const int64_t count = job->indices.rows, words_each = layout.lanes * layout.stride;
    int64_t bad = NO_BAD_INDEX;
#pragma omp parallel for reduction(min : bad) if (shares > 1)
    for (int share = 0; share < shares; share++) {
        int64_t *mine = words + share * words_each;
        clear_bins(job, mine, words_each);
        const struct target bins = {.data = mine,
                                    .is_bins = true,
                                    .first_row = job->out.first_row,
                                    .rows = job->out.rows,
                                    .row_stride = job->out.columns,
                                    .column_stride = 1,
                                    .lane_stride = layout.lanes > 1 ? layout.stride : 0};
        bad = least_of(bad, collect(job, &bins, share_start(count, shares, share),
                                    share_start(count, shares, share + 1)));
    }
    if (bad == NO_BAD_INDEX) merge_bins(job, words, shares * layout.lanes, layout.stride);
    return bad;
}

static int64_t words_of(struct layout layout) {
    return layout.stride * layout.lanes * layout.shares;
}

/* Settles a batch of slots, given as positions, into their rows. */
static void settle_batch(const struct scatter *job, const int64_t *bins,
                         const struct batch *batch) {
    const pld_tile out = job->out;
    const bool is_sum_of_floats = !job->is_scaled && out.type == PLD_F32;
    for (int k = 0; k < batch->count; k++)
        for (int64_t column = 0; column < out.columns; column++) {
            const int64_t *bin = &bins[batch->positions[k] * out.columns + column];
            if (is_sum_of_floats) { /* an empty bin is -0, which changes nothing */
                float *to = (float *)out.data + batch->rows[k] * out.row_stride +
                            column * out.column_stride;
                *to = (float)(*to + real_of(*bin));
            } else {
                settle_bin(job, bin, batch->rows[k], column);
            }
        }
}

/* Collects some rows of the output in their part of the table, and settles them. A part of a hash
 * table has slots for the indices that name those rows. */
static void collect_in_table(struct scatter job, struct target rows, int64_t *words) {
    const struct bin_table table = bin_table_of(&job);
    job = scatter_for_table(job, table);
    const int64_t columns = job.out.columns, first_row = rows.first_row - job.out.first_row;
    int64_t from = table.is_hashed ? 0 : first_row,
            to = table.is_hashed ? 0 : first_row + rows.rows;
    for (int64_t i = 0; i < job.indices.rows && table.is_hashed; i++) {
        const int64_t row = (int64_t)index_at(&job, job.indices.type, i) - rows.first_row;
        from += row < 0 ? SLOTS_PER_INDEX : 0;
        to += row < rows.rows ? SLOTS_PER_INDEX : 0;
    }
    const int64_t slots = to - from;
    int64_t *bins = words + from * columns;
    int64_t *keys = table.is_hashed ? words + table.words - table.slots + from : NULL;
    clear_bins(&job, bins, slots * columns);
    if (table.is_hashed) memset(keys, 0, (size_t)slots * sizeof *keys);
    collect(&job,
            &(struct target){bins, true, rows.first_row, rows.rows, columns, 1, 0, keys, slots}, 0,
            job.indices.rows);

    struct batch batch;
    for (int64_t start = 0; start < slots; start += BATCH) {
        int count = 0;
        for (int64_t slot = start; slot < least_of(start + BATCH, slots); slot++) {
            batch.positions[count] = slot;
            batch.rows[count] = first_row + (table.is_hashed ? keys[slot] - 1 : slot);
            count += !table.is_hashed || keys[slot];
        }
        batch.count = count;
        settle_batch(&job, bins, &batch);
    }
}

static int64_t scatter_by_rows(const struct scatter *job, int64_t *words) {
    const pld_tile *out = &job->out;
    const int64_t count = job->indices.rows;
    int64_t bad = NO_BAD_INDEX;
#pragma omp parallel for reduction(min : bad) if (count > GRAIN)
    for (int64_t start = 0; start < count; start += GRAIN)
        bad = least_of(bad, first_bad(job, start, least_of(start + GRAIN, count)));
    if (bad != NO_BAD_INDEX || out->rows == 0 || out->columns == 0) return bad;

    const int shares = count * out->columns > GRAIN ? omp_get_max_threads() : 1;
#pragma omp parallel for if (shares > 1)
    for (int share = 0; share < shares; share++) {
        const int64_t first = share_start(out->rows, shares, share);
        const int64_t rows = share_start(out->rows, shares, share + 1) - first;
        if (rows == 0) continue;
        const int64_t offset = first * out->row_stride * (int64_t)type_size(out->type);
        const struct target mine = {.data = (char *)out->data + offset,
                                    .first_row = out->first_row + first,
                                    .rows = rows,
                                    .row_stride = out->row_stride,
                                    .column_stride = out->column_stride};
        if (job->needs_bins)
            collect_in_table(*job, mine, words);
        else
            collect(job, &mine, 0, count);
    }
    return NO_BAD_INDEX;
}

static size_t scatter_cpu_scratch(const pld_tile *tiles, const void *argument, int threads) {
    (void)threads;
    const struct scatter job = scatter_of(tiles, argument);
    const struct layout layout = layout_of(&job);
    return sizeof(int64_t) * (size_t)most_of(words_of(layout) * (job.is_scaled ? 2 : 1),
                                             job.needs_bins ? bin_table_of(&job).words : 0);
}

static pld_status scatter_cpu(const pld_tile *tiles, const void *argument) {
    const pld_tile *extras = &tiles[SCATTER_OPERANDS];
    struct scatter job = scatter_of(tiles, argument);
    const struct layout layout = layout_of(&job);
    if (job.is_scaled) job.powers = words_of(layout);
    int64_t *words = extras[TILE_SCRATCH].data;
    const int64_t bad =
        layout.shares > 0 ? scatter_by_bins(&job, layout, words) : scatter_by_rows(&job, words);
    if (bad != NO_BAD_INDEX) *(int64_t *)extras[TILE_REPORT].data = report_of(&job, bad);
    return PLD_OK;
}

static const char *name_of(const void *untyped) {
    const struct scatter_argument *argument = untyped;
    return reducer_is_built_in(argument->op) ? NULL : reducer_name(argument->op);
}

const struct kernel scatter_kernel = {.name = "scatter",
                                      .cpu = scatter_cpu,
                                      .cuda = IF_CUDA(scatter_cuda),
                                      .cpu_scratch = scatter_cpu_scratch,
                                      .cuda_scratch = IF_CUDA(scatter_cuda_scratch),
                                      .explain = kernel_explain_index,
                                      .name_of = name_of};
