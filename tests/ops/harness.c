/* Operation x type x placement x setting x form or distribution of operand, against the serial
 * reference.
 *
 * A row fixes those for one operand. Its seed decides the rest: the shape, the values, the other
 * operands' forms, the device on which each operand is written, and whether the call is recorded
 * and replayed. */
#include "tests/ops/harness_forms.h"
#include "tests/support/helpers.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum size { EMPTY, SMALL, LARGE };
static const char *const size_names[] = {"empty", "small", "large"};

/* Of the empty and the small rows, a sweep runs one in `stride` (0: none), along a diagonal. Every
 * operation still meets every form if there are that many pairs of type and placement. Large rows
 * are too slow for that: each operation has a few, with the types in turn and any forms.
 *
 * Each operand of each operation also meets every distribution, in small rows of which a sweep runs
 * one in `spread_stride`. The other operands are distributed at random, as are all those of
 * `large_spread_rows` large rows. */
static const struct sweep {
    const char *setting;
    int empty_stride, small_stride, large_rows, spread_stride, large_spread_rows;
} sweeps[] = {
    {"one-tile", 13, 3, 1, 3, 0},
    {"many-tiles", 47, 11, 0, 0, 0},
    {"uneven-tiles", 0, 11, 0, 0, 0},
    {"large-tiles", 0, 0, 1, 0, 0},
    {"two-memories", 0, 43, 0, 7, 0},
    {"two-memories-large", 0, 0, 1, 0, 0},
    {"three-memories", 0, 0, 0, 2, 1},
    {"simd-base", 0, 11, 1, 0, 0},
    {"simd-avx2", 0, 11, 1, 0, 0},
    {"simd-avx512", 0, 11, 1, 0, 0},
    {"gpu-one-tile", 67, 11, 4, 5, 0},
    {"gpu-uneven-tiles", 0, 29, 0, 0, 0},
    {"gpu-large-tiles", 0, 0, 1, 0, 0},
    {"gpus", 0, 0, 1, 2, 1},
    {"gpus-uneven-tiles", 0, 127, 0, 7, 0},
    {"ranks", 0, 0, 0, 5, 0},
    {"ranks-uneven-tiles", 503, 173, 0, 13, 0},
    {"unlike-ranks", 0, 0, 1, 0, 0},
    {"gpu-ranks", 0, 0, 1, 2, 0},
    {"gpu-ranks-uneven-tiles", 0, 127, 0, 0, 0},
};

enum { ANY_FORM = -1, REPLAYED_ONE_IN = 5, FULL_LARGE_ROWS = 40, FULL_SPREAD_TIMES = 10 };

struct row {
    const struct family *family;
    const struct operation *operation;
    pld_type type;
    struct placement placement;
    enum size size;
    int operand, form;
    enum spread spread;
};

static struct shape small_shape(uint64_t *random) {
    int64_t kind = random_below(random, 20);
    if (kind == 0) return scalar_shape();
    if (kind < 9) return vector_shape(1 + random_below(random, kind < 4 ? 40 : 400));
    int64_t rows = 1 + random_below(random, kind == 9 ? 150 : 24);
    int64_t columns = 1 + random_below(random, kind == 9 ? 3 : 24);
    return random_below(random, 2) ? matrix_shape(rows, columns) : matrix_shape(columns, rows);
}

/* Enough for a team of threads and a grid of blocks: long, square, tall or wide. */
static struct shape large_shape(uint64_t *random) {
    int64_t size = 100000 + random_below(random, random_below(random, 20) ? 50000 : 900000);
    const int64_t widths[] = {0, 0, 0, 1, 2, 3, 5, 33, 130, 317, 1025};
    int64_t width = widths[random_below(random, COUNT(widths))];
    if (width == 0) return vector_shape(size);
    return random_below(random, 2) ? matrix_shape(size / width, width)
                                   : matrix_shape(width, size / width);
}

static struct shape random_shape(enum size size, uint64_t *random) {
    if (size == LARGE) return large_shape(random);
    struct shape shape = small_shape(random);
    if (size == SMALL) return shape;
    if (shape.dimensions < 2) return vector_shape(0);
    *(random_below(random, 2) ? &shape.rows : &shape.columns) = 0;
    return shape;
}

/* Looks for a shape that suits both the operation and the form. For many pairs there is none. */
static bool plan_call(struct call *call, const struct row *row, int attempts, uint64_t *random) {
    while (attempts-- > 0) {
        *call = (struct call){.operation = row->operation};
        if (!row->family->plan(call, row->type, random_shape(row->size, random), random)) continue;
        if (row->operand >= call->count) return false;
        if (row->form == ANY_FORM || form_fits(row->form, call, row->operand)) return true;
    }
    return false;
}

static void write_special(const struct call *call, int operand, uint64_t *random) {
    const struct model *view = &call->operands[operand];
    void *packed = special_elements(call, operand, random);
    OK(pld_write(view->array, packed, model_bytes(view)));
    model_write(view, packed);
    free(packed);
}

/* Returns whether every operand is where the row's work will run, so that no other kind of device
 * has a parcel to cut. */
static bool make_operands(struct call *call, const struct row *row, uint64_t *random) {
    char text[500] = "";
    bool scattered = random_below(random, 2), all_there = !scattered && !row->spread;
    /* An array is cut over all ranks, also those without a GPU. */
    if (pld_rank_count() > 1 && row->placement.only_gpus) all_there = false;
    for (int i = 0; i < call->count; i++) {
        int form = i == row->operand ? row->form : ANY_FORM;
        while (form == ANY_FORM || !form_fits(form, call, i))
            form = (int)random_below(random, form_count());
        int home = (int)random_below(random, placement_count());
        pld_use(scattered ? placement_at(home).place : row->placement.place);
        const struct model *made = &call->operands[i];
        enum spread spread = row->spread && i != row->operand ? random_spread(random) : row->spread;
        call->operands[i] = form_make(form, spread, call, i, random);
        if (need_is_special(&call->needs[i])) write_special(call, i, random);

        if (made->mirror && (made->mirror->memory || made->mirror->slots))
            all_there = all_there && row->placement.only_cpus;
        size_t used = strlen(text);
        snprintf(text + used, sizeof text - used, "%s%s %lldx%lld %s", i ? ", " : "",
                 form_name(form), (long long)made->shape.rows, (long long)made->shape.columns,
                 spread_name(spread));
    }
    annotate_row("%s", text);
    return all_there;
}

static void run_call(const struct call *call, const struct row *row, bool all_there) {
    OK(pld_sync());
    counted();
    pld_use(row->placement.place);
    DONE(row->family->submit(call));

    /* Of all ranks together, since one may have no share. */
    const pld_counters gain = counted();
    int64_t on_cpus = gain.cpu_tasks, on_gpus = gain.gpu_tasks;
    int64_t astray = row->placement.only_cpus ? on_gpus : row->placement.only_gpus ? on_cpus : 0;
    /* A sort of one key, like an empty output, needs no task. */
    bool has_work = model_size(&call->operands[0]) > (call->count == 1) && !call->is_idle;
    if ((has_work && on_cpus + on_gpus == astray) || (all_there && astray > 0))
        FAIL("%lld tasks ran on CPUs and %lld on GPUs", (long long)on_cpus, (long long)on_gpus);
}

/* The graph first restores the outputs, so that every replay does the same. The third is one that
 * a GPU has captured and launched before. */
static void replay_call(const struct call *call, const struct row *row) {
    pld_array saved[MOST_OPERANDS];
    pld_graph *graph;
    pld_use(row->placement.place);
    for (int i = 0; i < call->count; i++) {
        if (call->needs[i].use != USE_OUTPUT) continue;
        saved[i] = pld_like(call->operands[i].array);
        pld_copy(saved[i], call->operands[i].array);
    }
    OK(pld_record_begin());
    for (int i = 0; i < call->count; i++)
        if (call->needs[i].use == USE_OUTPUT) pld_copy(call->operands[i].array, saved[i]);
    row->family->submit(call);
    OK(pld_record_end(&graph));
    pld_replay(graph);
    pld_replay(graph);
    DONE(pld_replay(graph));
    pld_graph_free(graph);
    for (int i = 0; i < call->count; i++)
        if (call->needs[i].use == USE_OUTPUT) DONE(pld_free(saved[i]));
}

static void run_row(const struct row *row, const char *detail) {
    if (!begin_row("%s, %s, %s, %s, %s", row->operation->name, element_types[row->type].name,
                   row->placement.name, size_names[row->size], detail))
        return;
    uint64_t random = row_seed();
    struct call call;
    EXPECT(plan_call(&call, row, INT_MAX, &random));
    const bool all_there = make_operands(&call, row, &random);
    if (random_below(&random, REPLAYED_ONE_IN) == 0) {
        annotate_row("replayed");
        replay_call(&call, row);
    } else {
        run_call(&call, row, all_there);
    }
    EXPECT(row->family->compute(&call));
    mirror_finish_all();
}

static pld_type first_type(const struct row *row) {
    return row->operation->real_only ? PLD_F32 : PLD_I32;
}

static pld_type any_type(const struct row *row, uint64_t *random) {
    return (pld_type)(first_type(row) + random_below(random, PLD_F64 - first_type(row) + 1));
}

/* Half of them leave the placement to the distributions. */
static void run_spread_row(struct row row, int draw, uint64_t *random) {
    char detail[64];
    snprintf(detail, sizeof detail, "operand %d %s, draw %d", row.operand, spread_name(row.spread),
             draw);
    row.type = any_type(&row, random);
    row.placement = placement_at(
        random_below(random, 2) ? ANYWHERE : (int)random_below(random, placement_count()));
    run_row(&row, detail);
}

static void run_every_spread(struct row row, const struct sweep *sweep, uint64_t *random) {
    const int times = test_option("PLEIAD_TEST_FULL") ? FULL_SPREAD_TIMES : 1;
    row.form = ANY_FORM;
    row.size = LARGE;
    for (int draw = 0; draw < times * sweep->large_spread_rows; draw++) {
        row.spread = random_spread(random);
        run_spread_row(row, draw, random);
    }
    if (sweep->spread_stride == 0) return;
    row.size = SMALL;
    struct call call;
    int64_t turn = random_below(random, sweep->spread_stride);
    for (; plan_call(&call, &row, INT_MAX, random); row.operand++)
        for (row.spread = NO_SPREAD + 1; row.spread < SPREADS; row.spread++)
            for (int draw = 0; draw < times; draw++)
                if (turn++ % sweep->spread_stride == 0) run_spread_row(row, draw, random);
    row.size = EMPTY;
    row.operand = 0;
    row.spread = random_spread(random);
    run_spread_row(row, 0, random);
}

static void run_form(struct row row, int stride, int turn) {
    char detail[64];
    snprintf(detail, sizeof detail, "operand %d %s", row.operand, form_name(row.form));
    for (int i = 0; i < placement_count(); i++)
        for (row.type = first_type(&row); row.type <= PLD_F64; row.type++)
            if (turn++ % stride == 0) {
                row.placement = placement_at(i);
                run_row(&row, detail);
            }
}

static void run_every_form(struct row row, enum size size, int stride, uint64_t *random) {
    if (stride == 0) return;
    if (test_option("PLEIAD_TEST_FULL")) stride = 1;
    row.size = size;
    for (row.operand = 0; row.operand < MOST_OPERANDS; row.operand++)
        for (row.form = 0; row.form < form_count(); row.form++) {
            struct call call;
            if (plan_call(&call, &row, 300, random))
                run_form(row, stride, (int)random_below(random, stride));
        }
}

/* They are for the setting's main placement, unless it has memories to move between. */
static void run_large_rows(struct row row, int count, uint64_t *random) {
    if (count > 0 && test_option("PLEIAD_TEST_FULL")) count = FULL_LARGE_ROWS;
    int types = PLD_F64 - (int)first_type(&row) + 1, turn = (int)random_below(random, types);
    row.size = LARGE;
    row.form = ANY_FORM;
    for (int i = 0; i < count; i++) {
        char detail[32];
        snprintf(detail, sizeof detail, "draw %d", i);
        bool varies = current_setting()->host_memories > 1 || runs_on_ranks() || i >= types;
        row.type = (pld_type)(first_type(&row) + turn++ % types);
        row.placement = placement_at(varies ? (int)random_below(random, placement_count()) : 0);
        run_row(&row, detail);
    }
}

static void run_sweep(bool keeps_to_one_order) {
    const struct sweep *sweep = sweeps;
    while (strcmp(sweep->setting, current_setting()->name) != 0) sweep++;

    const struct family *const families[] = {ALL_FAMILIES};
    name_row("choosing rows");
    uint64_t random = row_seed();
    for (int f = 0; f < COUNT(families); f++) {
        if (keeps_to_one_order && family_adds_in_any_order(families[f])) continue;
        struct row row = {.family = families[f], .type = PLD_F64};
        for (int i = 0; (row.operation = row.family->operation(i)); i++) {
            run_every_form(row, EMPTY, sweep->empty_stride, &random);
            run_every_form(row, SMALL, sweep->small_stride, &random);
            run_large_rows(row, sweep->large_rows, &random);
            run_every_spread(row, sweep, &random);
        }
    }
}

static void run_sweep_in_one_order(void) { run_sweep(true); }

START_TEST(operations_give_the_same_bits_without_the_window) {
    run_both_ways(setting_at(_i), run_sweep_in_one_order);
}
END_TEST

START_TEST(operations_match_the_reference) {
    const struct setting *setting = setting_at(_i);
    if (!start_runtime(setting)) return;
    run_sweep(false);
    name_row("after all rows");
    pld_counters counters;
    OK(pld_get_counters(&counters));
    if (!all_rows_run()) return;
    if (setting->host_memories > 1 || setting->machine == GPUS)
        EXPECT(counters.bytes_between_devices > 0);
    if (runs_on_ranks()) EXPECT(counters.bytes_sent_to_ranks > 0);
}
END_TEST

void add_harness_tests(Suite *suite) {
    for (int i = 0; i < COUNT(sweeps); i++)
        add_test_in(suite, operations_match_the_reference, sweeps[i].setting);
    add_test_in(suite, operations_give_the_same_bits_without_the_window,
                "uneven-tiles large-tiles gpu-uneven-tiles");
}
