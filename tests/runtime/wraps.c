/* The caller's own memory. */
#include "tests/support/helpers.h"

#include <stdlib.h>

#ifdef HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

/* The device farthest from the caller's memory. */
static pld_place away(void) { return pld_on_device(pld_gpu_count() ? 0 : pld_device_count() - 1); }

static void lend_and_return(double *values, int64_t length) {
    for (int64_t i = 0; i < length; i++) values[i] = (double)i;
    const pld_array x = pld_wrap_vector(PLD_F64, length, values), copy = pld_like(x);
    pld_add(x, x, pld_int(1));
    OK(pld_acquire(x, PLD_READ));
    for (int64_t i = 0; i < length; i++) EXPECT(values[i] == (double)i + 1);
    EXPECT_RAMP(x, 1, 1);
    const pld_future doubled = pld_add(x, x, x);
    EXPECT_STATUS(pld_wait_for(doubled, 0.01), PLD_E_TIMEOUT);
    OK(pld_release(x));

    OK(pld_acquire(x, PLD_READ_WRITE));
    pld_copy(copy, x); /* sees what the caller leaves at the release */
    for (int64_t i = 0; i < length; i++) values[i] += 5;
    EXPECT_STATUS(pld_read_real(values, pld_at(x, 0)), PLD_E_ARGUMENT);
    EXPECT_MESSAGE("acquired");
    OK(pld_release(x));
    EXPECT_RAMP(copy, 7, 2);

    pld_sort(x, PLD_DESCENDING);
    DONE(pld_free(x));
    for (int64_t i = 0; i < length; i++) EXPECT(values[length - 1 - i] == 7 + 2 * (double)i);
    pld_free(copy);
}

START_TEST(wrapped_memory_is_current_when_it_is_the_callers) {
    if (!start_runtime(setting_at(_i))) return;
    pld_use(away());
    const int64_t length = setting_at(_i)->tile_bytes ? 1000 : 3000001;
    double *plain = allocate(length, sizeof *plain);
    double *pinned = pld_host_alloc((size_t)length * sizeof *pinned);
    EXPECT(pinned);
    lend_and_return(plain, length);
    lend_and_return(pinned, length);

    /* Shutting down releases an array, and brings its memory up to date. */
    const pld_array x = pld_wrap_vector(PLD_F64, length, pinned);
    OK(pld_acquire(x, PLD_WRITE));
    pld_copy(x, pld_int(3));
    stop_runtime();
    for (int64_t i = 0; i < length; i++) EXPECT(pinned[i] == 3);
    pld_host_free(pinned);
    free(plain);
}
END_TEST

START_TEST(blocks_side_by_side_do_not_overlap) {
    if (!start_runtime(setting_at(_i))) return;
    pld_use(away());
    enum { ROWS = 2000, LEADING = 300 };
    int32_t *cells = allocate((int64_t)ROWS * LEADING, sizeof *cells);
    const pld_array left = pld_wrap_matrix(PLD_I32, ROWS, 200, PLD_ROW_MAJOR, LEADING, cells);
    const pld_array right =
        pld_wrap_matrix(PLD_I32, 90, ROWS, PLD_COLUMN_MAJOR, LEADING, cells + 200);
    INVALID(pld_wrap_matrix(PLD_I32, 9, 11, PLD_ROW_MAJOR, LEADING, cells + 290), "overlaps");
    INVALID(pld_wrap_vector(PLD_I32, 1, cells + LEADING + 289), "overlaps");
    pld_add(left, left, pld_index(0));
    pld_add(right, right, pld_index(0));
    for (int row = 0; row < ROWS; row++) cells[row * LEADING + 295] = -1;
    pld_free(left);
    pld_free(right);

    /* This waits until the memory is the caller's again. */
    const pld_array all = pld_wrap_vector(PLD_I32, (int64_t)ROWS * LEADING, cells);
    OK(pld_check(all));
    for (int i = 0; i < ROWS * LEADING; i++) {
        const int row = i / LEADING, column = i % LEADING;
        EXPECT(cells[i] == (column < 200 ? row : column < 290 ? column - 200 : -(column == 295)));
    }
    DONE(pld_free(all));
    free(cells);
}
END_TEST

START_TEST(misused_wraps_are_refused) {
    start_runtime(setting_named("one-tile"));
    double values[4] = {0};
    INVALID(pld_wrap_vector(PLD_F64, 4, NULL), "NULL");
    INVALID(pld_wrap_vector(PLD_F64, 1, (char *)values + 4), "aligned");
    INVALID(pld_wrap_matrix(PLD_F64, 2, 2, PLD_ROW_MAJOR, 1, values), "leading is 1");
    INVALID(pld_wrap_matrix(PLD_F64, 2, 2, PLD_ROW_MAJOR, INT64_MAX, values), "too large");
    const pld_array empty = pld_wrap_vector(PLD_F64, 0, NULL),
                    x = pld_wrap_vector(PLD_F64, 4, values);
    OK(pld_acquire(empty, PLD_READ));
    OK(pld_release(empty));

    EXPECT_STATUS(pld_acquire(ramp(4), PLD_READ), PLD_E_ARGUMENT);
    EXPECT_STATUS(pld_acquire(pld_slice(x, 0, 2), PLD_READ), PLD_E_ARGUMENT);
    EXPECT_STATUS(pld_acquire(x, PLD_ACCUMULATE), PLD_E_ARGUMENT);
    EXPECT_STATUS(pld_release(x), PLD_E_ARGUMENT);
    OK(pld_acquire(x, PLD_READ));
    EXPECT_STATUS(pld_acquire(x, PLD_READ), PLD_E_ARGUMENT);
    pld_copy(x, pld_int(2));
    DONE(pld_free(x)); /* releases it */
    EXPECT(values[3] == 2);

    EXPECT(!pld_host_alloc(SIZE_MAX));
    EXPECT_MESSAGE("pld_host_alloc");
    pld_host_free(NULL);
}
END_TEST

START_TEST(gpu_memory_is_wrapped_where_it_is) {
    if (!start_runtime(setting_at(_i))) return;
#ifdef HAVE_CUDA
    enum { LENGTH = 5000 };
    static double values[LENGTH];
    void *memory;
    EXPECT(!cudaMalloc(&memory, sizeof values) && !cudaMemset(memory, 0, sizeof values));
    EXPECT(!cudaDeviceSynchronize());
    REFUSED(pld_read_async(memory, sizeof values, ramp(LENGTH)), "GPU memory");
    const pld_array x = pld_wrap_vector(PLD_F64, LENGTH, memory);
    counted();
    pld_use(pld_gpus(0));
    DONE(pld_add(x, x, pld_index(0)));
    EXPECT(counted().bytes_to_gpus == 0);
    pld_use(pld_cpus(0));
    pld_add(x, x, x);
    DONE(pld_free(x));
    EXPECT(!cudaMemcpy(values, memory, sizeof values, cudaMemcpyDeviceToHost) && !cudaFree(memory));
    for (int i = 0; i < LENGTH; i++) EXPECT(values[i] == 2 * i);
#endif
}
END_TEST

/* The first tiles are held while the last still need the GPU's room. */
START_TEST(an_array_larger_than_the_gpu_is_acquired) {
    if (!start_placed(setting_at(_i))) return;
    const int64_t length = 3 * current_setting()->device_bytes / (int64_t)sizeof(double);
    double *values = allocate(length, sizeof *values);
    const pld_array x = pld_wrap_vector(PLD_F64, length, values);
    for (int round = 1; round <= 3; round++) {
        pld_add(x, x, pld_index(0));
        OK(pld_acquire(x, PLD_READ_WRITE));
        for (int64_t i = 0; i < length; i++) EXPECT(values[i]++ == (double)(round * i + round - 1));
        const pld_array other = ramp(length);
        EXPECT_RAMP(other, 0, 1);
        pld_free(other), pld_release(x);
    }
    DONE(pld_free(x));
    free(values);
}
END_TEST

void add_wrap_tests(Suite *suite) {
    add_test_in(suite, wrapped_memory_is_current_when_it_is_the_callers,
                "one-tile two-memories gpu-one-tile gpu-uneven-tiles");
    add_test_in(suite, blocks_side_by_side_do_not_overlap, "two-memories-large gpu-one-tile");
    add_test(suite, misused_wraps_are_refused);
    add_test_in(suite, an_array_larger_than_the_gpu_is_acquired, "gpu-small-memory");
    add_test_in(suite, gpu_memory_is_wrapped_where_it_is, "gpu-uneven-tiles");
}
