/* Fails each allocation, transfer and kernel of each step in turn. Whatever then reads without an
 * error must be right, whatever is recovered must be as it was, and all memory must come back. */
#include "tests/faults/faults.h"

#include "base/fault.h"
#include "device/pool.h"
#include "tests/support/ranks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A fault strikes once, or from then on. A full run tries both, and others the harder one: a second
 * try makes good a single failed allocation or transfer, and lasting faults hide those that are
 * overlooked. */
static const struct {
    const char *name;
    pld_status status;
    bool lasts;
} kinds[FAULT_KINDS] = {[FAULT_ALLOCATION] = {"allocation", PLD_E_MEMORY, true},
                        [FAULT_TRANSFER] = {"transfer", PLD_E_TRANSFER, true},
                        [FAULT_LAUNCH] = {"kernel", PLD_E_EXECUTION, false},
                        [FAULT_HOST] = {"malloc", PLD_E_MEMORY, false}};

struct state {
    int64_t of[OPERANDS][LENGTH]; /* their bits */
};

struct trial {
    const struct step *step;
    bool is_spread; /* in blocks; or else on one device, and used on another */
    enum fault kind;
    int64_t spared, count;
    unsigned used; /* a bit for each operand */
    char path[64];
    struct state before, after;
};

static bool uses(const struct trial *trial, int operand) { return trial->used >> operand & 1; }

static pld_array array_in(const struct scene *scene, int operand) {
    return operand == SPARSE ? pld_values(scene->operands[SPARSE]) : scene->operands[operand];
}

static size_t bytes_of(pld_array array) { return (size_t)pld_size(array) * sizeof(double); }

static pld_array new_operand(enum operand operand) {
    const pld_type type = operand == INDICES || operand == COUNTER ? PLD_I64 : PLD_F64;
    if (operand == SPARSE) return banded_matrix();
    if (operand >= SCALAR) return pld_scalar(type);
    if (operand < A) return pld_vector(type, LENGTH);
    return pld_matrix(type, SIDE, SIDE, operand == B ? PLD_COLUMN_MAJOR : PLD_ROW_MAJOR);
}

static void set_scene(struct scene *scene, const struct trial *trial) {
    const pld_place home = pld_on_device(pld_device_count() - 1);
    const pld_place stage = trial->is_spread ? pld_anywhere() : pld_on_device(0);
    *scene = (struct scene){.path = trial->path};
    for (int i = 0; i < LENGTH; i++) scene->host[i] = -i;
    pld_use(home);
    for (int i = 0; i < OPERANDS; i++) {
        if (uses(trial, i)) scene->operands[i] = new_operand(i);
        if (uses(trial, i) && trial->is_spread && i < SCALAR)
            spread_over_peers(scene->operands[i], (pld_distribution){.kind = PLD_BLOCK}, NULL);
    }
    pld_use(stage);
    if (trial->step->prepare) trial->step->prepare(scene);
    pld_use(home);
    for (int i = 0; i < OPERANDS; i++)
        if (uses(trial, i))
            pld_write_async(array_in(scene, i), trial->before.of[i], bytes_of(array_in(scene, i)));
    OK(pld_sync());
    pld_use(stage);
}

static int64_t bytes_in_use(void) {
    int64_t all = 0, used, kept;
    for (int i = 0; i < local_count(); i++) {
        pool_usage(&used, &kept, local_device(i));
        all += used;
    }
    return all;
}

/* Each sync tells one cause. */
static void settle(void) {
    for (int causes = 0; pld_sync() != PLD_OK; causes++) EXPECT(causes < 100);
}

static void clear_scene(struct scene *scene, const struct trial *trial) {
    pld_graph_free(scene->graph);
    for (int i = 0; i < OPERANDS; i++)
        if (uses(trial, i)) pld_free(scene->operands[i]);
    for (int i = 0; i < MOST_MADE; i++)
        if (pld_check(scene->made[i]) == PLD_OK) pld_free(scene->made[i]);
    settle();
    /* No future waits for a parcel to be freed. */
    for (int naps = 0; bytes_in_use() > 0; naps++) {
        if (naps == 100000) FAIL("%lld bytes have leaked", (long long)bytes_in_use());
        usleep(100);
    }
    if (pld_rank() == 0) unlink(scene->path);
}

static void run_undisturbed(struct trial *trial) {
    struct scene scene;
    snprintf(trial->path, sizeof trial->path, "/tmp/pleiad-test-%lld.csv",
             (long long)sum_over_ranks(pld_rank() ? 0 : getpid()));
    for (int i = 0; i < OPERANDS; i++)
        for (int64_t k = 0; k < LENGTH; k++) {
            const int64_t value = (k * 37 + 11 * (int64_t)i) % LENGTH;
            trial->before.of[i][k] = value;
            if (i != INDICES && i != COUNTER)
                memcpy(&trial->before.of[i][k], &(double){(double)value + 1}, sizeof(double));
        }
    trial->used = ~0U;
    set_scene(&scene, trial);
    DONE(trial->step->run(&scene));
    for (int i = 0; i < OPERANDS; i++)
        OK(pld_read(trial->after.of[i], bytes_of(array_in(&scene, i)), array_in(&scene, i)));
    clear_scene(&scene, trial);
    trial->used = scene.used;
}

static void check_marked(const struct trial *trial, pld_array array, int which,
                         pld_status outcome) {
    int64_t values[LENGTH];
    const size_t bytes = bytes_of(array);
    const void *before = trial->before.of[which], *after = trial->after.of[which];
    if (!outcome || (memcmp(before, after, bytes) == 0 && !trial->step->moves))
        FAIL("array %d is marked: %s", which, pld_error());
    for (int64_t at = 0; pld_dimensions(array) == 1 && at < pld_size(array); at += LENGTH / 3) {
        const bool is_read = pld_read(values, sizeof *values, pld_at(array, at)) == PLD_OK;
        if (is_read && *values != trial->after.of[which][at])
            FAIL("element %lld of array %d is wrong, and not marked", (long long)at, which);
    }
    if (pld_recover(array) == PLD_OK) {
        OK(pld_read(values, bytes, array));
        if (memcmp(values, before, bytes) != 0) FAIL("array %d recovers wrong values", which);
    } else {
        EXPECT_MESSAGE("partly overwritten");
        if (trial->step->moves) FAIL("array %d is lost: %s", which, pld_error());
    }
    pld_write_async(array, after, bytes);
    OK(pld_read(values, bytes, array));
    EXPECT(memcmp(values, after, bytes) == 0);
}

static void check_arrays(const struct trial *trial, const struct scene *scene, pld_status outcome) {
    struct state now;
    pld_future reads[OPERANDS];
    int operands[OPERANDS], count = 0;
    for (int i = 0; i < OPERANDS; i++) {
        if (!uses(trial, i)) continue;
        reads[count] = pld_read_async(now.of[i], bytes_of(array_in(scene, i)), array_in(scene, i));
        operands[count++] = i;
    }
    const bool all_read = pld_wait(pld_all(count, reads)) == PLD_OK;
    for (int k = 0; k < count; k++) {
        const int i = operands[k];
        if (!all_read && pld_wait(reads[k]) != PLD_OK)
            check_marked(trial, array_in(scene, i), i, outcome);
        else if (memcmp(now.of[i], trial->after.of[i], bytes_of(array_in(scene, i))) != 0)
            FAIL("array %d reads wrong values", i);
    }
}

/* Returns whether the step got as far as the fault. */
static bool run_disturbed(const struct trial *trial, int64_t *failures) {
    struct scene scene;
    set_scene(&scene, trial);
    if (is_last_rank()) fault_arm(trial->kind, trial->spared, trial->count);
    const pld_status status = pld_wait(trial->step->run(&scene));
    if (status) EXPECT_STATUS(status, kinds[trial->kind].status);
    if (status) EXPECT(strlen(pld_error()) > 10);
    settle();
    const bool has_struck = sum_over_ranks(fault_disarm(trial->kind) && is_last_rank()) > 0;
    if (!has_struck) OK(status);
    *failures += status != PLD_OK;

    check_arrays(trial, &scene, status);
    clear_scene(&scene, trial);
    return has_struck;
}

static void sweep(struct trial *trial, int64_t *failures) {
    const char *how = trial->is_spread ? "in blocks" : "moved";
    if (!begin_row("%s, %s, %s", trial->step->name, how, kinds[trial->kind].name)) return;
    run_undisturbed(trial);
    /* The events of a long step repeat themselves, so only a full run takes every late one. */
    const bool is_full = test_option("PLEIAD_TEST_FULL");
    uint64_t state = row_seed();
    bool goes_on = true;
    for (trial->spared = 0; goes_on;
         trial->spared += 1 + (is_full ? 0 : random_below(&state, 1 + trial->spared / 6)))
        for (int lasts = 0; lasts < 2 && goes_on; lasts++) {
            if (lasts != kinds[trial->kind].lasts && !is_full) continue;
            name_row("%s, %s, %s %lld%s", trial->step->name, how, kinds[trial->kind].name,
                     (long long)trial->spared, lasts ? " and all later" : "");
            trial->count = lasts ? INT64_MAX : 1;
            goes_on = run_disturbed(trial, failures);
        }
}

static void sweep_all(enum fault kind) {
    static struct trial trial;
    int64_t failures = 0;
    trial.kind = kind;
    for (int i = 0; i < 2 * step_count; i++) {
        trial.step = &steps[i / 2];
        trial.is_spread = i % 2;
        /* Ranks are slow, so jobs of two and of three share the steps between them. */
        const bool is_due = !runs_on_ranks() || (trial.is_spread && (i / 2 + pld_rank_count()) % 2);
        if (is_due || test_option("PLEIAD_TEST_FULL")) sweep(&trial, &failures);
    }
    if (all_rows_run()) EXPECT(failures > step_count / 4);
}

START_TEST(each_allocation_transfer_and_kernel_may_fail) {
    if (!start_runtime(setting_at(_i))) return;
    sweep_all(FAULT_ALLOCATION);
    sweep_all(FAULT_LAUNCH);
    if (local_count() > 1 || !runs_on_ranks()) sweep_all(FAULT_TRANSFER);
}
END_TEST

START_TEST(each_malloc_may_fail) {
    if (start_runtime(setting_at(_i))) sweep_all(FAULT_HOST);
}
END_TEST

/* Whatever a family keeps, such as a library's handle or compiled code, must not outlive the
 * runtime. */
START_TEST(every_step_works_after_a_restart) {
    static struct trial trial;
    struct state *first = allocate(step_count, sizeof *first);
    for (int round = 0; round < 3 && start_runtime(setting_at(_i)); round++) {
        for (int i = 0; i < step_count; i++) {
            name_row("%s, start %d", steps[i].name, round);
            trial.step = &steps[i];
            run_undisturbed(&trial);
            if (round == 0) first[i] = trial.after;
            EXPECT(memcmp(first[i].of, trial.after.of, sizeof trial.after.of) == 0);
        }
        stop_runtime();
    }
    free(first);
}
END_TEST

/* As the runtime's first array, so that the table of arrays has to grow too. */
START_TEST(a_wrap_that_fails_leaves_the_memory_free) {
    static double memory[LENGTH];
    int failures = 0;
    for (bool has_struck = true; has_struck; failures += has_struck) {
        if (!start_runtime(setting_at(_i))) return;
        name_row("malloc %d", failures);
        fault_arm(FAULT_HOST, failures, 1);
        const pld_array first = pld_wrap_vector(PLD_F64, LENGTH, memory);
        has_struck = fault_disarm(FAULT_HOST);
        EXPECT_STATUS(pld_check(first), has_struck ? PLD_E_MEMORY : PLD_OK);
        if (has_struck) OK(pld_check(pld_wrap_vector(PLD_F64, LENGTH, memory)));
        stop_runtime();
    }
    EXPECT(failures >= 3);
}
END_TEST

void add_injection_tests(Suite *suite) {
    add_test_in(suite, a_wrap_that_fails_leaves_the_memory_free, "one-tile");
    add_test_in(suite, every_step_works_after_a_restart, "one-tile gpu-one-tile");
    add_test_in(suite, each_allocation_transfer_and_kernel_may_fail,
                "two-lone-cores gpu-uneven-tiles ranks-uneven-tiles");
    add_test_in(suite, each_malloc_may_fail, "two-lone-cores gpu-uneven-tiles");
}
