/* What every suite shares: settings, assertions that name the row, and seeded random numbers.
 * Except on ranks, each test runs in a forked process, so only tests may start the runtime, CUDA or
 * OpenMP. */
#ifndef TESTS_SUPPORT_SUPPORT_H
#define TESTS_SUPPORT_SUPPORT_H

#include "base/error.h"
#include "codelets/common/simd.h"

#include <check.h>
#include <pleiad.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof(__typeof__(*(array)))))

/* Settings: the machines that tests run on. */

/* A setting exists only on its machine, which a script prepares and names in PLEIAD_TEST_MACHINE.
 */
enum machine {
    PLAIN,
    GPUS,      /* "gpus": one process with several */
    RANKS,     /* "ranks" */
    GPU_RANKS, /* "gpu-ranks": ranks of which some have a GPU */
    OWN_JOB    /* "own-job": ranks that run one test, which starts MPI or ends the job */
};

struct setting {
    const char *name;
    enum machine machine;
    bool unlike_ranks; /* rank r has r + 1 cores */
    bool gpu;          /* needs a GPU; the others start without any, which is quicker */
    int host_memories; /* simulated ones; 0: the machine's own */
    bool lone_cores;   /* each of those has one core, not two, so that few threads take turns */
    bool no_window;
    int64_t tile_bytes, device_bytes;
    const enum simd_set *set; /* of instructions that the CPUs must use; NULL: the widest */
};

const struct setting *setting_named(const char *name);
const struct setting *setting_at(int index);

/* Returns false, having skipped the test, if the machine lacks the setting's GPU or instruction
 * set. The runtime stops when the test ends, and a cause that nobody was told of then fails it. */
bool start_runtime(const struct setting *setting);
void stop_runtime(void);
pld_status stop_runtime_unchecked(void);
const struct setting *current_setting(void);

/* Runs `body` in the setting, and again with the window off. Each row must read the same bits both
 * times, as far as they were given to note_bits. Returns false if the test was skipped. */
bool run_both_ways(const struct setting *setting, void (*body)(void));
void note_bits(const void *data, size_t bytes);

/* The placements worth trying in the running setting. The first is the setting's main one. */
struct placement {
    char name[32];
    pld_place place;
    bool only_cpus, only_gpus;
};

enum { ANYWHERE = 2 }; /* the index of pld_anywhere() */
int placement_count(void);
struct placement placement_at(int index);

/* start_runtime, under the main placement. Left to itself, the library keeps small work off a GPU.
 */
bool start_placed(const struct setting *setting);

/* start_placed, for a test whose arrays take `gib` GiB. It skips the test without
 * PLEIAD_TEST_LARGE, or if the arrays would lie on the host and that has too little memory
 * available. */
bool start_large(const struct setting *setting, int gib);

/* That would fail whatever else runs on it, so the test is skipped without PLEIAD_TEST_LARGE. */
bool may_fill_the_gpu(void);

/* Adds a test as a case of its own, with a time limit. */
void add_test(Suite *suite, const TTest *test);
void add_test_on(Suite *suite, const TTest *test, enum machine machine);

/* Adds a test once for each of the settings, whose names are separated by blanks. The test finds
 * its own as setting_at(_i). Cases that need a GPU carry Check's tag "gpu". */
void add_test_in(Suite *suite, const TTest *test, const char *setting_names);

/* The same for a test that calls start_large. Its cases also carry the tag "large". */
void add_large_test_in(Suite *suite, const TTest *test, const char *setting_names);

/* Rows: the steps of a test that does many things in one runtime. */

/* Names what follows in any failure, crash or hang. */
void name_row(const char *format, ...) PRINTF_LIKE(1);

/* The same, and says whether to run the row: PLEIAD_TEST_ROW keeps those whose name contains it,
 * and PLEIAD_TEST_THIN=N about one in N. */
bool begin_row(const char *format, ...) PRINTF_LIKE(1);
bool all_rows_run(void);

/* Adds to the row's name what its seed has decided. */
void annotate_row(const char *format, ...) PRINTF_LIKE(1);

/* A seed that depends only on the row's name and on PLEIAD_TEST_SEED. */
uint64_t row_seed(void);

/* Counts the test as skipped, and says why. The test then returns. */
void skip_test(const char *why);

/* The environment variable as a number; 0 if it is not set. */
int64_t test_option(const char *name);

/* Assertions. Unlike Check's own, they cost no system call when they hold. */

#define FAIL(...) fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define EXPECT(condition) ((condition) ? (void)0 : FAIL("expected %s", #condition))
#define EXPECT_STATUS(call, status) expect_status_at(__FILE__, __LINE__, #call, (call), (status))
#define OK(call) EXPECT_STATUS(call, PLD_OK)
#define DONE(future) OK(pld_wait(future))
#define EXPECT_MESSAGE(text) expect_message_at(__FILE__, __LINE__, (text)) /* in pld_error() */

_Noreturn void fail_at(const char *file, int line, const char *format, ...) PRINTF_LIKE(3);
void expect_status_at(const char *file, int line, const char *call, pld_status got,
                      pld_status wanted);
void expect_message_at(const char *file, int line, const char *text);

/* Zeroed memory, never NULL. */
void *allocate(int64_t count, size_t size);

/* Random numbers. Any value of the state is a good seed. */

uint64_t random_bits(uint64_t *state);
int64_t random_below(uint64_t *state, int64_t limit); /* limit >= 1 */
double random_between(uint64_t *state, double low, double high);

/* Whether this process is one of several that mpirun has started. */
bool runs_on_ranks(void);

/* For main: before the first test, and after the last. The second returns how many were skipped. */
void open_journal(void);
int close_journal(void);

#endif
