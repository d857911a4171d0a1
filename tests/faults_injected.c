/* Fails each allocation, transfer and kernel of each step in turn. Whatever then reads without an
 * error must be right, whatever is recovered must be as it was, and all memory must come back. */
#include "tests/faults.h"

#include "runtime/fault.h"
#include "runtime/pool.h"
#include "tests/ranks.h"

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
    union {
        double real;
        int64_t integer;
    } of[ARRAYS][LENGTH];
};

struct trial {
    const struct step *step;
    bool is_spread; /* in blocks; or else on one device, and used on another */
    enum fault kind;
    int64_t spared, count;
    char path[64];
    struct state before, after;
};

static pld_array array_in(const struct scene *scene, int which) {
    return which == ENTRIES ? pld_values(scene->sparse) : scene->is[which];
}

static size_t bytes_of(pld_array array) { return (size_t)pld_size(array) * sizeof(double); }

static void set_scene(struct scene *scene, const struct trial *trial) {
    pld_use(pld_on_device(pld_device_count() - 1));
    *scene = (struct scene){.is = {[X] = pld_vector(PLD_F64, LENGTH),
                                   [Y] = pld_vector(PLD_F64, LENGTH),
                                   [INDICES] = pld_vector(PLD_I64, LENGTH),
                                   [A] = pld_matrix(PLD_F64, SIDE, SIDE, PLD_ROW_MAJOR),
                                   [B] = pld_matrix(PLD_F64, SIDE, SIDE, PLD_COLUMN_MAJOR),
                                   [SCALAR] = pld_scalar(PLD_F64),
                                   [COUNTER] = pld_scalar(PLD_I64)},
                            .sparse = banded_matrix(),
                            .path = trial->path};
    for (int i = 0; i < LENGTH; i++) scene->host[i] = -i;
    for (int i = 0; i < OPERANDS; i++) {
        const pld_array array = scene->is[i];
        if (trial->is_spread && pld_dimensions(array))
            spread_over_peers(array, (pld_distribution){.kind = PLD_BLOCK}, NULL);
        pld_write_async(array, trial->before.of[i], bytes_of(array));
    }
    OK(pld_sync());
    pld_use(trial->is_spread ? pld_anywhere() : pld_on_device(0));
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

static void clear_scene(struct scene *scene) {
    for (int i = 0; i < OPERANDS; i++) pld_free(scene->is[i]);
    for (int i = 0; i < MOST_MADE; i++)
        if (pld_check(scene->made[i]) == PLD_OK) pld_free(scene->made[i]);
    pld_free(scene->sparse);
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
    for (int i = 0; i < OPERANDS; i++)
        for (int64_t k = 0; k < LENGTH; k++) {
            const int64_t value = (k * 37 + 11 * (int64_t)i) % LENGTH;
            if (i == INDICES || i == COUNTER)
                trial->before.of[i][k].integer = value;
            else
                trial->before.of[i][k].real = (double)value + 1;
        }
    set_scene(&scene, trial);
    const pld_array entries = array_in(&scene, ENTRIES);
    OK(pld_read(trial->before.of[ENTRIES], bytes_of(entries), entries));
    DONE(trial->step->run(&scene));
    for (int i = 0; i < ARRAYS; i++)
        OK(pld_read(trial->after.of[i], bytes_of(array_in(&scene, i)), array_in(&scene, i)));
    clear_scene(&scene);
}

static void check_marked(const struct trial *trial, pld_array array, int which,
                         pld_status outcome) {
    double values[LENGTH];
    const size_t bytes = bytes_of(array);
    const void *before = trial->before.of[which], *after = trial->after.of[which];
    if (!outcome || (memcmp(before, after, bytes) == 0 && which != trial->step->rewrites))
        FAIL("array %d is marked: %s", which, pld_error());
    if (pld_recover(array) == PLD_OK) {
        OK(pld_read(values, bytes, array));
        if (memcmp(values, before, bytes) != 0) FAIL("array %d recovers wrong values", which);
    } else {
        EXPECT_MESSAGE("partly overwritten");
    }
    pld_write_async(array, after, bytes);
    OK(pld_read(values, bytes, array));
    EXPECT(memcmp(values, after, bytes) == 0);
}

static void check_arrays(const struct trial *trial, const struct scene *scene, pld_status outcome) {
    struct state now;
    pld_future reads[ARRAYS];
    for (int i = 0; i < ARRAYS; i++)
        reads[i] = pld_read_async(now.of[i], bytes_of(array_in(scene, i)), array_in(scene, i));
    const bool all_read = pld_wait(pld_all(ARRAYS, reads)) == PLD_OK;
    for (int i = 0; i < ARRAYS; i++)
        if (!all_read && pld_wait(reads[i]) != PLD_OK)
            check_marked(trial, array_in(scene, i), i, outcome);
        else if (memcmp(now.of[i], trial->after.of[i], bytes_of(array_in(scene, i))) != 0)
            FAIL("array %d reads wrong values", i);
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
    clear_scene(&scene);
    return has_struck;
}

static void sweep(struct trial *trial, int64_t *failures) {
    const char *how = trial->is_spread ? "in blocks" : "moved";
    if (!begin_row("%s, %s, %s", trial->step->name, how, kinds[trial->kind].name)) return;
    run_undisturbed(trial);
    bool goes_on = true;
    for (trial->spared = 0; goes_on; trial->spared++)
        for (int lasts = 0; lasts < 2 && goes_on; lasts++) {
            if (lasts != kinds[trial->kind].lasts && !test_option("PLEIAD_TEST_FULL")) continue;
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
    snprintf(trial.path, sizeof trial.path, "/tmp/pleiad-test-%lld.csv",
             (long long)sum_over_ranks(pld_rank() ? 0 : getpid()));
    for (int i = 0; i < 2 * step_count; i++) {
        trial.step = &steps[i / 2];
        trial.is_spread = i % 2;
        sweep(&trial, &failures);
    }
    if (all_rows_run()) EXPECT(failures > step_count / 2);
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

void add_injection_tests(Suite *suite) {
    add_test_in(suite, each_allocation_transfer_and_kernel_may_fail,
                "two-memories gpu-uneven-tiles ranks-uneven-tiles");
    add_test_in(suite, each_malloc_may_fail, "two-memories gpu-uneven-tiles");
}
