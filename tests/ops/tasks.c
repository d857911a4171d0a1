/* pld_task. The harness tries it on every kind of operand; here is the rest. */
#include "tests/ops/codelets.h"
#include "tests/support/helpers.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#define READS(view) ((pld_operand){.array = (view), .access = PLD_READ})
#define WRITES(view) ((pld_operand){.array = (view), .access = PLD_WRITE})
#define UPDATES(view) ((pld_operand){.array = (view), .access = PLD_READ_WRITE})
#define WHOLE(view, how) ((pld_operand){.array = (view), .access = (how), .whole = true})
#define LIST(...) \
    COUNT(((pld_operand[]){__VA_ARGS__})), (pld_operand[]) { __VA_ARGS__ }
#define CHORE(what, ...) chore(&chores, what, LIST(__VA_ARGS__))

#define EVERYWHERE "uneven-tiles two-memories gpu-uneven-tiles gpus-uneven-tiles ranks-uneven-tiles"

static const struct chore_argument where = {.chore = CHORE_WHERE}, tally = {.chore = CHORE_COUNT};

static pld_future chore(const pld_codelet *codelet, struct chore_argument what, int count,
                        const pld_operand *operands) {
    what.count = count;
    return pld_task(codelet, count, operands, &what, sizeof what);
}

/* Element (i, j) is i * columns + j. */
static pld_array numbered(int64_t rows, int64_t columns, pld_layout layout) {
    const pld_array matrix = pld_matrix(PLD_F64, rows, columns, layout);
    pld_multiply(matrix, pld_index(0), pld_int(columns));
    pld_add(matrix, matrix, pld_index(1));
    return matrix;
}

static pld_status zero_all(const pld_tile *tiles, const void *argument) {
    for (int i = 0; i < *(const int *)argument; i++)
        for (int64_t row = 0; row < tiles[i].rows; row++) *real_in(&tiles[i], row, 0) = 0;
    return PLD_OK;
}

START_TEST(mistakes_are_refused) {
    if (!start_runtime(setting_at(_i))) return;
    const pld_array x = ramp(10), y = ramp(12), a = numbered(10, 10, PLD_ROW_MAJOR);
    REFUSED(pld_task(NULL, LIST(WRITES(x)), NULL, 0), "pld_task: codelet is NULL");
    REFUSED(pld_negate(y, x), "codelet is NULL");
    OK(pld_recover(x));
    OK(pld_recover(y));
    EXPECT_RAMP(x, 0, 1);

    REFUSED(pld_task(&(pld_codelet){.name = "idle"}, 0, NULL, NULL, 0), "idle has neither");
    pld_codelet odd = chores;
    odd.flops_per_element = -1;
    REFUSED(pld_task(&odd, 0, NULL, NULL, 0), "chores has -1 flops_per_element");
    odd = chores, odd.reserved[6] = 1;
    REFUSED(pld_task(&odd, 0, NULL, NULL, 0), "reserved fields of chores");
    REFUSED(pld_task(&chores, -1, NULL, NULL, 0), "count is -1");
    REFUSED(pld_task(&chores, 1, NULL, NULL, 0), "operands is NULL");
    REFUSED(pld_task(&chores, 0, NULL, NULL, 8), "argument is NULL");
    FAILS(pld_task(&chores, 0, NULL, &odd, SIZE_MAX), PLD_E_MEMORY, "an argument of");
    REFUSED(CHORE(where, (pld_operand){.array = x}), "operand 0 has access 0");
    REFUSED(CHORE(where, ((pld_operand){x, PLD_READ, .reserved = {1}})), "fields of operand 0");
    REFUSED(CHORE(where, READS(x), READS(y)), "operand 1 has 12 elements");
    REFUSED(CHORE(where, READS(x), READS((pld_array){{0}})), "operand 1 is not an array");
    REFUSED(CHORE(where, WRITES(pld_real(1))), "operand 0 is a constant");
    REFUSED(CHORE(where, READS(x), READS(pld_index(1))), "operand 1 is pld_index(1)");
    REFUSED(CHORE(where, WHOLE(pld_index(0), PLD_READ)), "cannot be whole");
    REFUSED(CHORE(where, READS(x), WHOLE(ramp(3), PLD_WRITE)), "all operands must be whole");
    REFUSED(CHORE(where, READS(x), WHOLE(ramp(3), PLD_ACCUMULATE)), "PLD_COPY distribution");
    REFUSED(CHORE(where, WRITES(ramp(10)), READS(a)), "pld_as_column");

    name_row("the most operands");
    pld_operand many[17];
    for (int i = 0; i < COUNT(many); i++) many[i] = UPDATES(ramp(5));
    const pld_codelet zeroing = {.cpu = zero_all};
    DONE(pld_task(&zeroing, 16, many, &(int){16}, sizeof(int)));
    for (int i = 0; i < 16; i++) EXPECT_RAMP(many[i].array, 0, 0);
    REFUSED(pld_task(&zeroing, 17, many, &(int){17}, sizeof(int)), "from 0 to 16");
}
END_TEST

START_TEST(a_status_becomes_the_futures) {
    if (!start_runtime(setting_at(_i))) return;
    const pld_array out = ramp(700), next = pld_like(out);
    for (int i = 0; i < placement_count(); i++) {
        name_row("%s", placement_at(i).name);
        pld_use(placement_at(i).place);
        struct chore_argument what = {CHORE_WHERE, .status = PLD_E_FILE};
        FAILS(CHORE(what, WRITES(out)), PLD_E_FILE, "pld_task: chores failed on device");
        FAILS(pld_negate(next, out), PLD_E_FILE, "chores failed");
        what.status = (pld_status)77;
        FAILS(CHORE(what, WHOLE(out, PLD_WRITE)), PLD_E_EXECUTION, "no pld_status");
        FAILS(pld_negate(next, out), PLD_E_EXECUTION, "no pld_status");
        what = (struct chore_argument){CHORE_WHERE, .misfires = true};
        if (placement_at(i).only_gpus) FAILS(CHORE(what, WRITES(out)), PLD_E_EXECUTION, "invalid");
        DONE(CHORE(where, WRITES(out)));
        DONE(pld_negate(next, out));
    }
}
END_TEST

START_TEST(a_codelet_runs_where_it_can) {
    if (!start_runtime(setting_at(_i))) return;
    /* Without CUDA, this one is never called. */
    pld_status (*const unused)(const pld_tile *, const void *, void *) =
        (pld_status(*)(const pld_tile *, const void *, void *))abort;
    const pld_codelet on_cpus = {"plain", .cpu = chores.cpu};
    const pld_codelet on_gpus = {"graphic", .cuda = chores.cuda ? chores.cuda : unused};
    const pld_array out = ramp(1000);
    for (int i = 0; i < placement_count(); i++) {
        const struct placement placement = placement_at(i);
        name_row("%s", placement.name);
        pld_use(placement.place);
        DONE(CHORE(where, WRITES(out)));
        if (placement.only_cpus || placement.only_gpus)
            EXPECT_RAMP(out, placement.only_gpus ? 1 : -1, 0);

        pld_future future = chore(&on_gpus, where, LIST(WRITES(out)));
        if (placement.only_cpus || !pld_gpu_count())
            FAILS(future, PLD_E_DEVICE, "graphic has only a CUDA function, but");
        else
            EXPECT_RAMP(out, 1, 0);
        future = chore(&on_cpus, where, LIST(WRITES(out)));
        if (placement.only_gpus)
            FAILS(future, PLD_E_DEVICE, "plain has only a CPU function, but");
        else
            EXPECT_RAMP(out, -1, 0);
        const pld_place after = pld_use(pld_anywhere());
        EXPECT(!memcmp(&after, &placement.place, sizeof after));
    }
}
END_TEST

static pld_status return_argument(const pld_tile *tiles, const void *argument) {
    (void)tiles;
    return argument ? *(const pld_status *)argument : PLD_OK;
}

START_TEST(the_call_copies_what_it_is_given) {
    if (!start_runtime(setting_at(_i))) return;
    struct gate gate;
    close_gate(&gate);
    char name[] = "original";
    pld_codelet codelet = {name, .cpu = return_argument};
    pld_status status = PLD_E_VALUE;
    const pld_future future = pld_task(&codelet, LIST(READS(gate.array)), &status, sizeof status);
    name[0] = '?', codelet.cpu = NULL, status = PLD_OK;
    EXPECT(!pld_ready(future));
    open_gate(&gate);
    FAILS(future, PLD_E_VALUE, "original failed");

    name_row("with nothing to work on");
    codelet = (pld_codelet){.cpu = return_argument};
    const pld_array empty = pld_vector(PLD_F64, 0);
    status = PLD_E_VALUE;
    DONE(pld_task(&codelet, 0, NULL, NULL, 0));
    FAILS(pld_task(&codelet, 0, NULL, &status, sizeof status), PLD_E_VALUE, "the codelet failed");
    DONE(pld_task(&codelet, LIST(WRITES(empty)), &status, sizeof status));
    FAILS(pld_task(&codelet, LIST(WHOLE(empty, PLD_READ)), &status, sizeof status), PLD_E_VALUE,
          "failed");
}
END_TEST

static atomic_int arrivals;

/* It can succeed only if all of the party run at once. */
static pld_status meet(const pld_tile *tiles, const void *party) {
    (void)tiles;
    arrivals++;
    for (int i = 0; i < 60000 && arrivals < *(const int *)party; i++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    return arrivals < *(const int *)party ? PLD_E_EXECUTION : PLD_OK;
}

START_TEST(independent_tasks_fill_all_cores) {
    if (!start_runtime(setting_at(_i))) return;
    int cores = 0;
    for (int i = 0; i < pld_device_count(); i++) cores += device_info(i).cores;
    const pld_array shared = ramp(100);
    arrivals = 0;
    for (int i = 0; i < cores; i++)
        pld_task(&(pld_codelet){.cpu = meet},
                 LIST(UPDATES(pld_vector(PLD_F64, 100)), READS(shared)), &cores, sizeof cores);
    OK(pld_sync());
}
END_TEST

START_TEST(independent_tasks_fill_all_gpus) {
    if (!start_runtime(setting_at(_i))) return;
    pld_use(pld_cpus(0));
    const pld_array shared = ramp(100);
    pld_use(pld_gpus(0));
    int used = 0;
    for (int i = 0; i < pld_gpu_count(); i++) {
        const pld_array out = pld_vector(PLD_F64, 100);
        for (int step = 0; step < 3; step++) DONE(CHORE(where, UPDATES(out), READS(shared)));
        for (int gpu = 0; gpu < pld_gpu_count(); gpu++) used |= !!owned_by(out, gpu).to << gpu;
    }
    EXPECT(used == (1 << pld_gpu_count()) - 1);
    EXPECT(counted().bytes_between_devices <= (pld_gpu_count() - 1) * (int64_t)sizeof(double[100]));
}
END_TEST

static void expect_sums_around(pld_array out, const struct chore_argument *what) {
    const int64_t size = what->rows * what->columns;
    double *got = allocate(size, sizeof *got), *numbers = allocate(size, sizeof *numbers);
    const pld_array by_rows = pld_matrix(PLD_F64, what->rows, what->columns, PLD_ROW_MAJOR);
    pld_copy(by_rows, out);
    OK(pld_read(got, (size_t)size * sizeof *got, by_rows));
    for (int64_t i = 0; i < size; i++) numbers[i] = (double)i;
    const pld_tile all = {numbers, PLD_F64, .row_stride = what->columns, .column_stride = 1};
    for (int64_t i = 0; i < size; i++)
        EXPECT(got[i] == sum_around(&all, what, i / what->columns, i % what->columns));
    free(got);
    free(numbers);
}

START_TEST(halos_are_at_hand) {
    if (!start_runtime(setting_at(_i))) return;
    const int64_t radii[] = {0, 1, 7, 40};
    for (int row = 0; row < COUNT(radii) * 8; row++) {
        const struct chore_argument what = {CHORE_AROUND, .clears = row & 4, radii[row / 8], 31,
                                            23};
        if (!begin_row("radius %d, variant %d", (int)what.radius, row % 8)) continue;
        const pld_array x = numbered(what.rows, what.columns, PLD_ROW_MAJOR + (row & 1));
        const pld_array out =
            pld_matrix(PLD_F64, what.rows, what.columns, PLD_ROW_MAJOR + (row >> 1 & 1));
        spread_over_peers(x, (pld_distribution){.kind = PLD_OVERLAP, .radius = what.radius}, NULL);
        DONE(CHORE(what, WRITES(out), what.clears ? UPDATES(x) : READS(x)));
        expect_sums_around(out, &what);
        if (what.clears) EXPECT_RAMP(pld_flat(x), 0, 0);
        if (what.clears) continue;
        DONE(CHORE(what, WRITES(x), READS(x)));
        expect_sums_around(x, &what);
    }
}
END_TEST

START_TEST(only_halos_and_private_copies_move) {
    if (!start_runtime(setting_at(_i))) return;
    const struct chore_argument what = {CHORE_AROUND, .radius = 2, 200, 50};
    const pld_array x = numbered(what.rows, what.columns, PLD_ROW_MAJOR);
    spread_over_peers(x, (pld_distribution){.kind = PLD_OVERLAP, .radius = what.radius}, NULL);
    const pld_array out = pld_like(x), bins = pld_vector(PLD_F64, 10);
    spread_over_peers(bins, (pld_distribution){.kind = PLD_COPY, .combine = PLD_SUM}, NULL);
    bytes_moved();
    CHORE(what, WRITES(out), READS(x));
    EXPECT(bytes_moved() ==
           what.radius * what.columns * 2 * (peer_count() - 1) * (int64_t)sizeof(double));
    expect_sums_around(out, &what);

    IN_BLOCKS(x, NULL);
    bytes_moved();
    for (int i = 0; i < 3; i++) CHORE(tally, READS(x), WHOLE(bins, PLD_ACCUMULATE));
    EXPECT(bytes_moved() == 0);
    EXPECT_RAMP(bins, 3000, 0);
}
END_TEST

static pld_status expect_infinity(const pld_tile *tiles, const void *argument) {
    (void)argument;
    double *least = real_in(&tiles[1], 0, 0);
    if (*least < 1e308) return PLD_E_VALUE;
    *least = *real_in(tiles, 0, 0);
    return PLD_OK;
}

PLD_REDUCER(own_sum, double, 0, (a, b), { return a + b; })

START_TEST(tasks_accumulate) {
    if (!start_runtime(setting_at(_i))) return;
    const pld_array x = ramp(1200), bins = ramp(300);
    spread_over_peers(bins, (pld_distribution){.kind = PLD_COPY, .combine = PLD_SUM}, NULL);
    IN_BLOCKS(x, NULL);
    CHORE(tally, READS(x), WHOLE(bins, PLD_ACCUMULATE));
    EXPECT_RAMP(bins, 4, 1);

    name_row("into a view, and with all whole");
    CHORE(tally, READS(x), WHOLE(pld_strided(bins, 2), PLD_ACCUMULATE));
    CHORE(tally, WHOLE(x, PLD_READ),
          WHOLE(pld_strided(pld_slice(bins, 1, 300), 2), PLD_ACCUMULATE));
    EXPECT_RAMP(bins, 12, 1);

    name_row("by a reducer of the user's");
    spread_over_peers(bins, (pld_distribution){.kind = PLD_COPY, .combine = &own_sum}, NULL);
    CHORE(tally, READS(x), WHOLE(bins, PLD_ACCUMULATE));
    EXPECT_RAMP(bins, 16, 1);

    name_row("a failure");
    const struct chore_argument failing = {CHORE_COUNT, .status = PLD_E_VALUE};
    FAILS(CHORE(failing, READS(x), WHOLE(bins, PLD_ACCUMULATE)), PLD_E_VALUE, "chores failed");
    FAILS(pld_negate(bins, bins), PLD_E_VALUE, "chores failed");

    name_row("each private copy starts as the identity");
    const pld_array least = pld_vector(PLD_F64, 1);
    spread_over_peers(least, (pld_distribution){.kind = PLD_COPY, .combine = PLD_MIN}, NULL);
    pld_copy(least, pld_real(99));
    DONE(pld_task(&(pld_codelet){.cpu = expect_infinity},
                  LIST(READS(pld_slice(x, 7, 1200)), WHOLE(least, PLD_ACCUMULATE)), NULL, 0));
    EXPECT_RAMP(least, 7, 0);
}
END_TEST

START_TEST(operands_in_many_tiles_are_joined) {
    if (!start_runtime(setting_at(_i))) return;
    enum { LENGTH = 300, WIDTH = 20 };
    const struct chore_argument row_sums = {.chore = CHORE_ROW_SUMS};
    for (pld_layout layout = PLD_ROW_MAJOR; layout <= PLD_COLUMN_MAJOR; layout++) {
        name_row("an element for each row, layout %d", layout);
        const pld_array sums = pld_vector(PLD_F64, LENGTH);
        CHORE(row_sums, WRITES(pld_as_column(sums)), READS(numbered(LENGTH, WIDTH, layout)));
        EXPECT_RAMP(sums, WIDTH * (WIDTH - 1) / 2.0, WIDTH * WIDTH);
    }

    name_row("all whole");
    const pld_array bins = ramp(LENGTH);
    IN_BLOCKS(bins, NULL);
    CHORE(tally, WHOLE(ramp((int64_t)2 * LENGTH), PLD_READ), WHOLE(bins, PLD_READ_WRITE));
    EXPECT_RAMP(bins, 2, 1);

    name_row("outputs that overlap are written in order");
    const struct chore_argument shift = {CHORE_AROUND, .clears = true, 0, LENGTH - 1, 1};
    CHORE(shift, WRITES(pld_slice(bins, 0, LENGTH - 1)), UPDATES(pld_slice(bins, 1, LENGTH)));
    EXPECT_RAMP(pld_slice(bins, 0, 1), 3, 0);
    EXPECT_RAMP(pld_slice(bins, 1, LENGTH), 0, 0);
}
END_TEST

START_TEST(tasks_are_recorded) {
    if (!start_placed(setting_at(_i))) return;
    for (int captures = 0; captures < 2; captures++) {
        const pld_array x = ramp(600), bins = ramp(300), counts = ramp(300);
        spread_over_peers(counts, (pld_distribution){.kind = PLD_COPY, .combine = PLD_SUM}, NULL);
        pld_codelet codelet = chores;
        codelet.capturable = captures;
        pld_graph *graph;
        OK(pld_record_begin());
        chore(&codelet, tally, LIST(WHOLE(x, PLD_READ), WHOLE(bins, PLD_READ_WRITE)));
        if (captures)
            pld_add(bins, bins, pld_int(1));
        else
            chore(&codelet, tally, LIST(READS(x), WHOLE(counts, PLD_ACCUMULATE)));
        OK(pld_record_end(&graph));
        codelet = (pld_codelet){0};
        for (int i = 0; i < 5; i++) DONE(pld_replay(graph));
        pld_graph_free(graph);
        EXPECT_RAMP(bins, captures ? 15 : 10, 1);
        EXPECT_RAMP(counts, captures ? 0 : 10, 1);
    }
}
END_TEST

void add_tasks_tests(Suite *suite) {
    add_test_in(suite, mistakes_are_refused, "one-tile ranks");
    add_test_in(suite, a_status_becomes_the_futures, "uneven-tiles gpu-one-tile ranks");
    add_test_in(suite, a_codelet_runs_where_it_can, "one-tile gpu-one-tile gpus gpu-ranks");
    add_test_in(suite, the_call_copies_what_it_is_given, "one-tile");
    add_test_in(suite, independent_tasks_fill_all_cores, "one-tile three-memories");
    add_test_in(suite, independent_tasks_fill_all_gpus, "gpus");
    add_test_in(suite, halos_are_at_hand, EVERYWHERE);
    add_test_in(suite, only_halos_and_private_copies_move, WITH_PEERS);
    add_test_in(suite, tasks_are_recorded, "one-tile gpu-one-tile ranks");
    add_test_in(suite, tasks_accumulate, EVERYWHERE);
    add_test_in(suite, operands_in_many_tiles_are_joined, EVERYWHERE);
}
