/* What a task is given: its scratch, its device, and its operands there. */
#include "tests/support/ranks.h"
#include "tests/task_graphs/task_graphs.h"

#include <unistd.h>

/* ---- Scratch */

static pld_status use_scratch(const pld_tile *tiles, const void *count) {
    const pld_tile *scratch = &tiles[*(const int *)count];
    if ((uintptr_t)scratch->data % 256) return pld_fail(PLD_E_VALUE, "it is not aligned");
    memset(scratch->data, 1, (size_t)scratch->rows);
    for (int64_t i = 0; i < scratch->rows && *(const int *)count; i++)
        *real_in(tiles, 0, 0) += ((const char *)scratch->data)[i];
    return PLD_OK;
}

START_TEST(a_task_gets_its_own_scratch) {
    if (!start_runtime(setting_at(_i))) return;
    static const int64_t sizes[] = {1, 1 << 20, 3000001};
    const pld_array x = pld_vector(PLD_F64, 4);
    pld_codelet codelet = {.name = "scratchy", .cpu = use_scratch};
    for (int i = 0; i < 4 * COUNT(sizes); i++) {
        codelet.scratch_bytes = sizes[i / 4];
        pld_task(&codelet, 1, &UPDATES(pld_at(x, i % 4)), &(int){1}, sizeof(int));
    }
    EXPECT_RAMP(x, 1 + (1 << 20) + 3000001, 0);
    DONE(pld_task(&codelet, 0, NULL, &(int){0}, sizeof(int)));
    codelet.scratch_bytes = -1;
    REFUSED(pld_task(&codelet, 0, NULL, NULL, 0), "scratch_bytes");
    codelet.scratch_bytes = (int64_t)1 << 50;
    EXPECT_STATUS(pld_wait(pld_task(&codelet, 0, NULL, &(int){0}, sizeof(int))), PLD_E_MEMORY);
}
END_TEST

/* ---- Where tasks go, and what moves */

static atomic_int own_count;

static pld_status count_and_add(const pld_tile *tiles, const void *unused) {
    (void)unused;
    own_count++;
    *real_in(tiles, 0, 0) += *real_in(&tiles[1], tiles[1].rows - 1, 0);
    return PLD_OK;
}

static pld_future add_last(pld_array out, pld_array in) {
    return pld_task(&(pld_codelet){.cpu = count_and_add}, 2,
                    (pld_operand[]){UPDATES(out), READS(in)}, NULL, 0);
}

START_TEST(a_piece_crosses_once_until_it_is_written) {
    enum { LENGTH = 1000, PART = 100, BYTES = PART * sizeof(double) };
    if (!start_runtime(setting_at(_i))) return;
    const pld_array far = ramp(LENGTH), out = ramp(1), part = pld_slice(far, 0, PART);
    ON_DEVICE(far, pld_device_count() - 1);
    ON_DEVICE(out, pld_gpu_count());
    pld_copy(far, pld_index(0));
    bytes_moved();
    for (int i = 0; i < 50; i++) add_last(out, part);
    EXPECT(bytes_moved() == BYTES);

    name_row("another part is written");
    pld_negate(pld_slice(far, PART, 2L * PART), pld_slice(far, PART, 2L * PART));
    add_last(out, part);
    EXPECT(bytes_moved() == 0);
    name_row("the part is written");
    pld_copy(pld_at(far, PART - 1), pld_int(1000));
    for (int i = 0; i < 2; i++) add_last(out, part);
    EXPECT(bytes_moved() == BYTES);
    EXPECT_RAMP(out, 51 * (PART - 1) + 2000, 0);
}
END_TEST

START_TEST(tasks_on_arrays_of_their_own_spread_over_the_ranks) {
    enum { ARRAYS = 12, STEPS = 4 };
    if (!start_runtime(setting_at(_i))) return;
    for (int64_t length = 10; length < 100000; length *= 2000) {
        name_row("%lld elements", (long long)length);
        pld_array arrays[ARRAYS];
        const pld_array term = ramp(3);
        for (int i = 0; i < ARRAYS; i++) arrays[i] = ramp(length);
        own_count = 0;
        for (int i = 0; i < ARRAYS * STEPS; i++) add_last(arrays[i % ARRAYS], term);
        OK(pld_sync());
        EXPECT(own_count >= ARRAYS * (STEPS - 1) / pld_rank_count());
        EXPECT(sum_over_ranks(own_count) == (int64_t)ARRAYS * STEPS);
        for (int i = 0; i < ARRAYS; i++) EXPECT(value_of(pld_at(arrays[i], 0)) == 2 * STEPS);
    }
}
END_TEST

static pld_status nap(const pld_tile *tiles, const void *microseconds) {
    usleep((useconds_t) * (const int *)microseconds);
    *real_in(tiles, 0, 0) += 1;
    return PLD_OK;
}

static pld_status nap_on_gpu(const pld_tile *tiles, const void *microseconds, void *stream) {
    (void)tiles, (void)stream;
    usleep((useconds_t)((const int *)microseconds)[1]);
    return PLD_OK;
}

/* Each counts the times that it ran on a CPU. */
START_TEST(a_codelet_goes_where_it_has_been_quicker) {
    enum { RUNS = 40 };
    if (!start_runtime(setting_at(_i))) return;
    static const pld_codelet codelets[] = {{"for CPUs", nap, .cuda = nap_on_gpu},
                                           {"for GPUs", nap, .cuda = nap_on_gpu}};
    static const int microseconds[][2] = {{0, 50000}, {50000, 0}};
    const pld_array counts[] = {ramp(1), ramp(1)};
    for (int i = 0; i < 2 * RUNS; i++)
        DONE(pld_task(&codelets[i % 2], 1, &UPDATES(counts[i % 2]), microseconds[i % 2],
                      sizeof *microseconds));
    EXPECT(value_of(pld_at(counts[0], 0)) >= RUNS - 4 && value_of(pld_at(counts[1], 0)) <= 4);
}
END_TEST

void add_task_resource_tests(Suite *suite) {
    add_test_in(suite, a_task_gets_its_own_scratch, "one-tile ranks");
    add_test_in(suite, a_piece_crosses_once_until_it_is_written, "three-memories ranks");
    add_test_in(suite, tasks_on_arrays_of_their_own_spread_over_the_ranks, "ranks");
    add_test_in(suite, a_codelet_goes_where_it_has_been_quicker, "gpu-one-tile");
}
