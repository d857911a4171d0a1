/* Where work runs and what moves, by the counters. */
#include "tests/support/helpers.h"

#include <stdlib.h>

START_TEST(only_what_is_needed_moves) {
    enum { LENGTH = 75000, BYTES = LENGTH * 8 }; /* one tile */
    if (!start_runtime(setting_at(_i))) return;
    const pld_place here = pld_on_device(0), there = pld_on_device(pld_device_count() - 1);
    pld_use(there);
    const pld_array x = ramp(LENGTH), y = ramp(LENGTH), z = ramp(LENGTH);
    const pld_array total = pld_scalar(PLD_F64);
    bytes_moved();

    name_row("an output that is overwritten, and a scalar from afar");
    pld_use(here);
    pld_copy(y, pld_at(x, 7));
    EXPECT(bytes_moved() == 8);

    name_row("a small part of a distant tile, both ways");
    pld_add(pld_slice(z, 10, 20), pld_slice(y, 0, 10), pld_int(1));
    EXPECT(bytes_moved() == 80);

    name_row("a tile that is read stays in both places");
    pld_reduce(total, PLD_SUM, PLD_ALL, x);
    pld_reduce(total, PLD_MAX, PLD_ALL, x);
    pld_use(there);
    pld_add(x, x, x);
    EXPECT(bytes_moved() == BYTES);

    name_row("a part that is used again and again brings its tile");
    pld_use(here);
    for (int i = 0; i < 100; i++) pld_add(total, total, pld_at(x, 1));
    const int64_t moved = bytes_moved();
    EXPECT(moved >= BYTES && moved < BYTES + 100);

    EXPECT(value_of(total) == LENGTH - 1 + 200);
    EXPECT_RAMP(pld_slice(z, 10, 20), 8, 0);
    EXPECT_RAMP(pld_slice(z, 20, LENGTH), 20, 1);
}
END_TEST

START_TEST(data_moves_once_that_pays) {
    enum { LENGTH = 1 << 25, BYTES = LENGTH * 4 };
    if (!start_runtime(setting_at(_i))) return;
    float *values = allocate(LENGTH, sizeof *values);
    const pld_array wrapped = pld_wrap_vector(PLD_F32, LENGTH, values);
    counted();

    name_row("a step at a time, between which the caller writes");
    for (int i = 0; i < 10; i++) {
        pld_add(wrapped, wrapped, pld_int(1));
        OK(pld_acquire(wrapped, PLD_READ_WRITE));
        OK(pld_release(wrapped));
    }
    EXPECT(counted().gpu_tasks == 0);

    name_row("a long chain");
    for (int i = 0; i < 50; i++) pld_add(wrapped, wrapped, pld_int(1));
    DONE(pld_free(wrapped));
    pld_counters gain = counted();
    EXPECT(gain.gpu_tasks > 0 && gain.cpu_tasks <= 5);
    EXPECT(gain.bytes_to_gpus == BYTES && gain.bytes_from_gpus == BYTES);

    name_row("a large write, and a small read");
    const pld_array x = pld_vector(PLD_F32, LENGTH), total = pld_scalar(PLD_F64);
    OK(pld_write(x, values, BYTES));
    pld_reduce(total, PLD_SUM, PLD_ALL, x);
    EXPECT(value_of(total) == 60.0 * LENGTH && value_of(pld_at(x, 5)) == 60);
    gain = counted();
    EXPECT(gain.cpu_tasks == 0 && gain.bytes_to_gpus == BYTES && gain.bytes_from_gpus == 8 + 4);

    name_row("small work");
    pld_sort(ramp(100), PLD_DESCENDING);
    OK(pld_sync());
    EXPECT(counted().gpu_tasks == 0);
    free(values);
}
END_TEST

void add_placement_tests(Suite *suite) {
    add_test_in(suite, only_what_is_needed_moves, "two-memories-large gpu-one-tile");
    add_test_in(suite, data_moves_once_that_pays, "gpu-one-tile");
}
