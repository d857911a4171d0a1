/* The runtime under load: many threads, and a program that never waits. */
#include "tests/faults/faults.h"

#include "task/window/bundle.h"
#include "tests/support/memory_use.h"

#include <pthread.h>
#include <starpu_config.h>
#include <stdatomic.h>

enum { THREADS = 8, ROUNDS = 32 };

struct shared {
    pld_array total, keys, tally;
    atomic_int threads, callbacks;
};

static pld_status count_call(pld_status status, void *calls) {
    ++*(atomic_int *)calls;
    return status;
}

/* Each operation keeps what the others check, so any order of them will do. */
static void *use_shared(void *argument) {
    struct shared *shared = argument;
    const int thread = shared->threads++;
    const pld_array sum = pld_scalar(PLD_F64);
    for (int round = 0; round < ROUNDS; round++) {
        const pld_array own = pld_like(shared->total);
        pld_use(placement_at((round + thread) % placement_count()).place);
        pld_copy(own, shared->keys);
        pld_sort(own, PLD_ASCENDING);
        pld_then(pld_add(shared->total, shared->total, own), count_call, &shared->callbacks);
        pld_sort(shared->keys, round % 2 ? PLD_ASCENDING : PLD_DESCENDING);
        pld_add(pld_at(shared->tally, thread), pld_at(shared->tally, thread), pld_int(thread));
        pld_reduce(sum, PLD_SUM, PLD_ALL, shared->keys);
        if (round % 8 == thread) {
            pld_distribute(shared->keys,
                           &(pld_distribution){.kind = round % 3 ? PLD_BLOCK : PLD_COPY});
            EXPECT(value_of(sum) == LENGTH * (LENGTH - 1) / 2.0);
            REFUSED(pld_add(own, own, shared->tally), "pld_add");
            pld_recover(own);
        }
        EXPECT(pld_size(shared->keys) == LENGTH && pld_spread_of(shared->keys) != PLD_OVERLAP);
        pld_free(own);
    }
    DONE(pld_free(sum));
    return NULL;
}

START_TEST(threads_share_arrays) {
    if (!start_runtime(setting_at(_i))) return;
    struct shared shared = {.total = pld_vector(PLD_F64, LENGTH),
                            .keys = ramp(LENGTH),
                            .tally = pld_vector(PLD_F64, THREADS)};
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        EXPECT(!pthread_create(&threads[i], NULL, use_shared, &shared));
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    OK(pld_sync());
    EXPECT(shared.callbacks == THREADS * ROUNDS);
    EXPECT_RAMP(shared.total, 0, THREADS * ROUNDS);
    EXPECT_RAMP(shared.tally, 0, ROUNDS);
}
END_TEST

/* Unthrottled, the tasks would take 2 GB and the temporary arrays 1.3 GB. A thinned run, which is
 * for sanitizers, is shorter and leaves their use of memory alone. */
START_TEST(a_million_operations_need_no_wait) {
    enum { CYCLE = 50, MOST_BYTES = 160 << 20, TEMPORARY_LENGTH = 8192 };
    const int cycles = (all_rows_run() ? 1000000 : 50000) / CYCLE;
    start_runtime(setting_named("one-tile"));
    const pld_array x = pld_scalar(PLD_I64);
    const int64_t before = peak_bytes();
    atomic_int calls = 0;
    for (int cycle = 0; cycle < cycles; cycle++) {
        const pld_array temporary = pld_vector(PLD_I64, TEMPORARY_LENGTH);
        const pld_future futures[] = {pld_copy(temporary, x),
                                      pld_add(x, pld_at(temporary, 7), pld_int(1))};
        pld_then(pld_all(2, futures), count_call, &calls);
        pld_free(temporary);
        for (int i = 5; i < CYCLE; i++) pld_add(x, x, pld_int(1));
    }
    OK(pld_sync());
    EXPECT(value_of(x) == cycles * (CYCLE - 4) && calls == cycles);
    if (all_rows_run() && peak_bytes() - before > MOST_BYTES)
        FAIL("the process grew by %lld bytes", (long long)(peak_bytes() - before));
}
END_TEST

static void add_many_times(pld_array sum, pld_array term, int times) {
    for (int i = 1; i < times; i++) pld_add(sum, sum, term);
    DONE(pld_add(sum, sum, term));
}

/* Without the few thousand tasks that are kept for use again. */
static int64_t heap_bytes(void) {
    recycler_clear(&task_recycler);
    return allocated_bytes();
}

/* StarPU's notes of these reads would take 6.4 MB. */
START_TEST(an_array_is_read_for_ever_in_bounded_memory) {
    enum { MOST_BYTES = 2 << 20 };
    const int reads = all_rows_run() ? 200000 : 20000;
    start_runtime(setting_named("one-tile"));
    const pld_array sum = pld_scalar(PLD_I64), term = pld_like(sum);
    DONE(pld_copy(term, pld_int(3)));
    const int64_t before = heap_bytes();
    add_many_times(sum, term, reads);
    EXPECT(value_of(sum) == 3 * reads);
    const int64_t growth = heap_bytes() - before;
    if (growth > MOST_BYTES) FAIL("the heap grew by %lld bytes", (long long)growth);
}
END_TEST

START_TEST(an_acquired_array_is_read_any_number_of_times) {
    enum { READS = 100000, MOST_BYTES = 1 << 20 };
    start_runtime(setting_named("one-tile"));
    int64_t three = 3;
    const pld_array sum = pld_vector(PLD_I64, 1), term = pld_wrap_vector(PLD_I64, 1, &three);
    OK(pld_acquire(term, PLD_READ));
    const int64_t before = heap_bytes();
    add_many_times(sum, term, READS);
    OK(pld_sync());
    const int64_t growth = heap_bytes() - before;
#ifdef STARPU_FORGETS_READS
    if (growth > MOST_BYTES) FAIL("the heap grew by %lld bytes", (long long)growth);
#else
    EXPECT(growth < MOST_BYTES + 40 * READS);
#endif
    OK(pld_release(term));
    add_many_times(sum, term, 2);
    EXPECT(value_of(pld_at(sum, 0)) == 3 * (READS + 2));
    DONE(pld_free(term));
}
END_TEST

void add_faults_tests(Suite *suite) {
    add_test_in(suite, threads_share_arrays, "one-tile two-memories gpu-uneven-tiles");
    add_test(suite, a_million_operations_need_no_wait);
    add_test(suite, an_array_is_read_for_ever_in_bounded_memory);
    add_test(suite, an_acquired_array_is_read_any_number_of_times);
    add_surroundings_tests(suite);
    add_injection_tests(suite);
#ifdef HAVE_MPI
    add_rank_fault_tests(suite);
#endif
}
