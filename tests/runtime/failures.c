/* Marks, recovery, and the failures of memory, transfers and launches. */
#include "tests/support/helpers.h"

#include "base/fault.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

enum { LENGTH = 500 };

static pld_future total_of(pld_array x) {
    return pld_reduce(pld_scalar(PLD_F64), PLD_SUM, PLD_ALL, x);
}

static pld_future refuse(pld_array out) { return pld_add(out, out, pld_vector(PLD_F64, 2)); }

static pld_future fail_at_run_time(pld_array out) {
    const pld_array diagonal = ramp(LENGTH);
    pld_copy(pld_at(diagonal, LENGTH - 1), pld_real(NAN));
    return pld_tridiag_eigenvalues(out, diagonal, pld_slice(diagonal, 0, LENGTH - 1), NULL);
}

static void check_marks(pld_future (*spoil)(pld_array), pld_status status, const char *cause) {
    double values[LENGTH] = {0};
    const pld_array x = ramp(LENGTH), y = ramp(LENGTH), unrelated = ramp(LENGTH);
    spoil(x);
    pld_use(placement_at(1).place);
    pld_negate(y, x);
    pld_sort(y, PLD_DESCENDING);
    pld_use(placement_at(0).place);
    DONE(pld_add(unrelated, unrelated, unrelated));
    EXPECT_STATUS(pld_read(values, sizeof values, y), status);
    EXPECT_MESSAGE(cause);
    OK(pld_sync());
    OK(pld_check(x));

    name_row("%s: overwriting a part", cause);
    DONE(pld_copy(pld_at(x, 0), pld_int(0)));
    FAILS(total_of(x), status, cause);

    name_row("%s: recovering", cause);
    OK(pld_recover(y));
    EXPECT_RAMP(y, 0, 1);

    name_row("%s: overwriting all", cause);
    pld_copy(x, pld_strided(ramp(2 * (int64_t)LENGTH), 2));
    EXPECT_RAMP(x, 0, 2);
    FAILS(spoil(x), status, cause);
    FAILS(pld_free(x), status, cause);
    INVALID(x, "freed");

    name_row("%s: wrapped memory", cause);
    const pld_array wrapped = pld_wrap_vector(PLD_F64, LENGTH, values);
    pld_copy(wrapped, pld_int(4));
    spoil(wrapped);
    EXPECT_STATUS(pld_acquire(wrapped, PLD_READ_WRITE), status);
    OK(pld_recover(wrapped));
    EXPECT_RAMP(wrapped, 4, 0);
    FAILS(spoil(wrapped), status, cause);
    OK(pld_acquire(wrapped, PLD_WRITE));
    OK(pld_release(wrapped));
    pld_add(wrapped, wrapped, wrapped);
    spoil(wrapped);
    FAILS(pld_free(wrapped), status, cause);
    EXPECT(values[0] == 8 && values[LENGTH - 1] == 8);
}

START_TEST(marks_travel_and_are_lifted) {
    if (!start_placed(setting_at(_i))) return;
    check_marks(refuse, PLD_E_ARGUMENT, "pld_add");
    check_marks(fail_at_run_time, PLD_E_VALUE, "NaN");

    const pld_array x = ramp(LENGTH);
    REFUSED(pld_copy(pld_slice(x, 0, LENGTH + 1), x), "pld_slice");
    REFUSED(total_of(x), "pld_slice");
}
END_TEST

static pld_status open_later(pld_status status, void *gate) {
    usleep(50000);
    OK(pld_release(((struct gate *)gate)->array));
    return status;
}

START_TEST(a_mark_is_lifted_only_after_earlier_readers) {
    start_runtime(setting_named("one-tile"));
    double values[LENGTH] = {0};
    const pld_array wrapped = pld_wrap_vector(PLD_F64, LENGTH, values), sum = ramp(LENGTH);
    FAILS(fail_at_run_time(wrapped), PLD_E_VALUE, "NaN");
    struct gate gate;
    close_gate(&gate);
    const pld_future held_back = pld_add(sum, wrapped, pld_at(gate.array, 0));
    pld_then(pld_all(0, NULL), open_later, &gate);
    OK(pld_acquire(wrapped, PLD_WRITE));
    OK(pld_release(wrapped));
    FAILS(held_back, PLD_E_VALUE, "NaN");
    stop_runtime();
}
END_TEST

START_TEST(a_missing_device_is_named) {
    if (!start_runtime(setting_at(_i))) return;
    const pld_array x = ramp(LENGTH);
    const pld_place places[] = {pld_on_device(-1), pld_on_device(pld_device_count()),
                                pld_gpus(pld_gpu_count() + 1)};
    for (int i = 0; i < COUNT(places); i++) {
        const double value = 1;
        pld_use(places[i]);
        FAILS(pld_sort(x, PLD_DESCENDING), PLD_E_DEVICE, "placement");
        FAILS(pld_write_async(pld_scalar(PLD_F64), &value, sizeof value), PLD_E_DEVICE,
              "placement");
        OK(pld_recover(x));
        EXPECT_RAMP(x, 0, 1);
    }
    pld_use(pld_cpus(-1));
    REFUSED(total_of(x), "pld_cpus(-1)");
}
END_TEST

START_TEST(a_failed_launch_damages_only_its_output) {
    if (!start_placed(setting_at(_i))) return;
    const pld_array x = ramp(LENGTH), y = ramp(LENGTH);
    fault_arm(FAULT_LAUNCH, 0, 1);
    FAILS(pld_negate(y, x), PLD_E_EXECUTION, "pld_negate");
    FAILS(total_of(y), PLD_E_EXECUTION, "pld_negate");
    EXPECT_STATUS(pld_recover(y), PLD_E_EXECUTION);
    EXPECT_MESSAGE("partly overwritten");
    pld_negate(y, x);
    EXPECT_RAMP(y, 0, -1);
}
END_TEST

/* The operations run on device 0 and the data starts on the last, which is another. */
static void check_nothing_is_lost(enum fault fault, int64_t spared, pld_status status) {
    pld_use(pld_on_device(pld_device_count() - 1));
    const pld_array x = ramp(LENGTH), y = ramp(LENGTH), z = ramp(LENGTH);
    pld_use(pld_on_device(0));
    fault_arm(fault, spared, INT64_MAX);
    FAILS(pld_sort(x, PLD_DESCENDING), status, "pld_sort");
    FAILS(pld_negate(z, y), status, "pld_negate");
    fault_arm(fault, 0, 0);

    OK(pld_recover(x));
    OK(pld_recover(z));
    EXPECT_RAMP(z, 0, 1);
    pld_add(x, x, y);
    EXPECT_RAMP(x, 0, 2);
}

START_TEST(a_failed_transfer_or_allocation_loses_nothing) {
    if (!start_runtime(setting_at(_i))) return;
    check_nothing_is_lost(FAULT_TRANSFER, 0, PLD_E_TRANSFER);
    check_nothing_is_lost(FAULT_TRANSFER, 2, PLD_E_TRANSFER);
    check_nothing_is_lost(FAULT_ALLOCATION, 0, PLD_E_MEMORY);

    double values[LENGTH];
    const pld_array x = ramp(LENGTH);
    fault_arm(FAULT_TRANSFER, 0, INT64_MAX);
    EXPECT_STATUS(pld_read(values, sizeof values, x), PLD_E_TRANSFER);
    fault_arm(FAULT_TRANSFER, 0, 0);

    /* One that fails only once is made good. */
    pld_use(pld_on_device(pld_device_count() - 1));
    fault_arm(FAULT_TRANSFER, 1, 1);
    DONE(pld_add(x, x, x));
    EXPECT_RAMP(x, 0, 2);
}
END_TEST

START_TEST(a_gpu_that_others_have_filled_fails_the_operation) {
    if (!may_fill_the_gpu() || !start_runtime(setting_at(_i))) return;
#ifdef HAVE_CUDA
    enum { LARGE = 1 << 26 };
    pld_use(pld_cpus(0));
    const pld_array x = ramp(LARGE);
    size_t unused, total;
    void *ballast;
    EXPECT(!cudaMemGetInfo(&unused, &total));
    EXPECT(!cudaMalloc(&ballast, unused - 3 * (size_t)LARGE * sizeof(double) / 2));
    pld_use(pld_gpus(0));
    FAILS(pld_sort(x, PLD_DESCENDING), PLD_E_MEMORY, "no room");
    EXPECT(!cudaFree(ballast));
    OK(pld_recover(x));
    pld_sort(x, PLD_DESCENDING);
    EXPECT_RAMP(x, LARGE - 1, -1);
#endif
}
END_TEST

void add_failure_tests(Suite *suite) {
    add_test_in(suite, marks_travel_and_are_lifted, "one-tile two-memories gpu-uneven-tiles");
    add_test(suite, a_mark_is_lifted_only_after_earlier_readers);
    add_test_in(suite, a_missing_device_is_named, "one-tile gpu-one-tile");
    add_test_in(suite, a_failed_launch_damages_only_its_output,
                "one-tile uneven-tiles gpu-one-tile");
    add_test_in(suite, a_failed_transfer_or_allocation_loses_nothing,
                "two-memories gpu-uneven-tiles");
    add_test_in(suite, a_gpu_that_others_have_filled_fails_the_operation, "gpu-one-tile");
}
