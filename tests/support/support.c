#include "tests/support/support.h"

#include "base/cgroup.h"
#include "tests/support/ranks.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Uneven and large tiles are no multiple of a cache line. Only large ones get teams of threads,
 * grids of blocks, and parcels in place of a move. */
static const struct setting settings[] = {
    {.name = "one-tile"},
    {.name = "many-tiles", .tile_bytes = 256},
    {.name = "uneven-tiles", .tile_bytes = 1000},
    {.name = "large-tiles", .tile_bytes = 300008},
    {.name = "two-memories", .host_memories = 2, .tile_bytes = 1000},
    {.name = "two-memories-large", .host_memories = 2, .tile_bytes = 600008},
    {.name = "two-lone-cores", .host_memories = 2, .lone_cores = true, .tile_bytes = 1000},
    {.name = "three-memories", .host_memories = 3},
    {.name = "simd-base", .set = &(const enum simd_set){SIMD_BASE}},
    {.name = "simd-avx2", .set = &(const enum simd_set){SIMD_AVX2}},
    {.name = "simd-avx512", .set = &(const enum simd_set){SIMD_AVX512}},
    {.name = "gpu-one-tile", .gpu = true},
    {.name = "gpu-many-tiles", .gpu = true, .tile_bytes = 256},
    {.name = "gpu-uneven-tiles", .gpu = true, .tile_bytes = 1000},
    {.name = "gpu-large-tiles", .gpu = true, .tile_bytes = 300008},
    {.name = "gpu-small-memory", .gpu = true, .device_bytes = 48 << 20},
    {.name = "gpus", .machine = GPUS, .gpu = true},
    {.name = "gpus-uneven-tiles", .machine = GPUS, .gpu = true, .tile_bytes = 1000},
    {.name = "gpus-small-memory", .machine = GPUS, .gpu = true, .device_bytes = 16 << 20},
    {.name = "ranks", .machine = RANKS},
    {.name = "ranks-uneven-tiles", .machine = RANKS, .tile_bytes = 1000},
    {.name = "unlike-ranks", .machine = RANKS, .unlike_ranks = true, .tile_bytes = 300008},
    {.name = "gpu-ranks", .machine = GPU_RANKS, .gpu = true},
    {.name = "gpu-ranks-uneven-tiles", .machine = GPU_RANKS, .gpu = true, .tile_bytes = 1000},
    {.name = "gpu-ranks-small-memory", .machine = GPU_RANKS, .gpu = true, .device_bytes = 48 << 20},
};

/* Enough for a sanitized build on two busy cores. CK_TIMEOUT_MULTIPLIER scales it. */
enum { TIME_LIMIT_SECONDS = 240 };

enum { MOST_TESTS = 4096, ROW_BYTES = 400, MESSAGE_BYTES = 2000 };

/* Shared with the forked tests, so that the row of one that crashed or hung outlives it. */
static struct journal {
    int begun, skipped;
    char rows[MOST_TESTS][ROW_BYTES];
} * journal;

static char *row;
static const struct setting *running;

static enum machine this_machine(void) {
    static const char *const names[] = {"", "gpus", "ranks", "gpu-ranks", "own-job"};
    const char *name = getenv("PLEIAD_TEST_MACHINE");
    for (int i = 0; i < COUNT(names); i++)
        if (strcmp(names[i], name ? name : "") == 0) return (enum machine)i;
    fprintf(stderr, "There is no machine named %s\n", name);
    exit(EXIT_FAILURE);
}

bool runs_on_ranks(void) { return this_machine() >= RANKS; }

/* Ranks do not fork, so nobody is left to read the journal when mpirun stops one. */
static void tell_row(int number) {
    static const char lead[] = "A rank stopped in the row: ";
    char line[sizeof lead + ROW_BYTES];
    size_t length = sizeof lead - 1;
    memcpy(line, lead, length);
    for (const char *c = row; *c; c++) line[length++] = *c;
    line[length++] = '\n';
    if (write(STDERR_FILENO, line, length) < 0) _exit(EXIT_FAILURE);
    raise(number);
}

void open_journal(void) {
    journal =
        mmap(NULL, sizeof *journal, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (journal == MAP_FAILED) {
        perror("mmap");
        exit(EXIT_FAILURE);
    }
    row = journal->rows[0];
    if (!runs_on_ranks()) return;
    const struct sigaction once = {.sa_handler = tell_row, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGTERM, &once, NULL);
    sigaction(SIGABRT, &once, NULL);
}

int close_journal(void) {
    for (int i = 0; i < MOST_TESTS; i++)
        if (journal->rows[i][0]) printf("A test stopped in the row: %s\n", journal->rows[i]);
    int skipped = journal->skipped;
    munmap(journal, sizeof *journal);
    return skipped;
}

const struct setting *setting_named(const char *name) {
    for (int i = 0; i < COUNT(settings); i++)
        if (strcmp(settings[i].name, name) == 0) return &settings[i];
    fprintf(stderr, "There is no setting named %s\n", name);
    exit(EXIT_FAILURE);
}

const struct setting *setting_at(int index) { return &settings[index]; }
const struct setting *current_setting(void) { return running; }

static void simulate_host_memories(int count, int cores) {
    char topology[64];
    snprintf(topology, sizeof topology, "numa:%d(memory=8GB) core:%d pu:1", count, cores);
    setenv("HWLOC_SYNTHETIC", topology, 1);
    setenv("STARPU_USE_NUMA", "1", 1);
}

pld_status stop_runtime_unchecked(void) {
    if (!running) return PLD_OK;
    pld_use(pld_anywhere());
    pld_status status = pld_shutdown();
    if (running->host_memories) {
        unsetenv("HWLOC_SYNTHETIC");
        unsetenv("STARPU_USE_NUMA");
    }
    simd_limit = SIMD_AVX512;
    running = NULL;
    return status;
}

void stop_runtime(void) { OK(stop_runtime_unchecked()); }

bool start_runtime(const struct setting *setting) {
    if (setting->set && *setting->set > simd_chosen()) {
        skip_test("the CPU lacks this instruction set");
        return false;
    }
    if (setting->set) simd_limit = *setting->set;
    if (setting->host_memories)
        simulate_host_memories(setting->host_memories, setting->lone_cores ? 1 : 2);
    const pld_config config = {.cpus = setting->unlike_ranks ? launched_rank() + 1 : 0,
                               .gpus = setting->gpu ? 0 : PLD_NONE,
                               .cluster = runs_on_ranks(),
                               .tile_bytes = setting->tile_bytes,
                               .device_bytes = setting->device_bytes,
                               .window = setting->no_window ? PLD_NONE : 0};
    OK(pld_init(&config));
    running = setting;

    if (setting->host_memories)
        EXPECT(pld_device_count() - pld_gpu_count() == setting->host_memories);
    if (runs_on_ranks()) EXPECT(pld_rank_count() > 1);
    if (setting->machine == GPUS) EXPECT(pld_gpu_count() > 1);
    if (!setting->gpu || pld_gpu_count() > 0) return true;
    if (test_option("PLEIAD_TEST_REQUIRE_GPU"))
        FAIL("there is no GPU, and PLEIAD_TEST_REQUIRE_GPU is set");
    skip_test("there is no GPU");
    stop_runtime();
    return false;
}

/* Three general ones, each device by its number if there are several, and last, among several GPUs,
 * the library's own choice of how many. */
int placement_count(void) {
    return 3 + (pld_device_count() > 1 ? pld_device_count() : 0) + (running->machine == GPUS);
}

struct placement placement_at(int index) {
    const struct placement cpus = {"pld_cpus(0)", pld_cpus(0), true, false};
    const struct placement sequential = {"pld_cpus(1)", pld_cpus(1), true, false};
    const struct placement gpus = {"pld_gpus(0)", pld_gpus(0), false, true};
    const struct placement all_gpus = {"pld_gpus(all)", pld_gpus(pld_gpu_count()), false, true};
    if (index == 0 && running->machine == GPUS) return all_gpus;
    if (index == 0) return running->gpu ? gpus : cpus;
    if (index == 1) return running->gpu ? cpus : sequential;
    if (index == ANYWHERE)
        return (struct placement){"pld_anywhere()", pld_anywhere(), false, false};

    int device = index - 3;
    if (device == pld_device_count()) return gpus;
    bool is_gpu = device < pld_gpu_count();
    struct placement one = {"", pld_on_device(device), !is_gpu, is_gpu};
    snprintf(one.name, sizeof one.name, "pld_on_device(%d)", device);
    return one;
}

bool start_placed(const struct setting *setting) {
    if (!start_runtime(setting)) return false;
    pld_use(placement_at(0).place);
    return true;
}

static int64_t available_bytes(void) {
    FILE *file = fopen("/proc/meminfo", "r");
    EXPECT(file);
    static const char key[] = "MemAvailable:";
    int64_t bytes = 0;
    for (char line[128]; fgets(line, sizeof line, file);)
        if (!strncmp(line, key, strlen(key))) bytes = 1024 * strtoll(line + strlen(key), NULL, 10);
    fclose(file);
    const int64_t in_group = cgroup_memory_left();
    return bytes < in_group ? bytes : in_group;
}

bool may_fill_the_gpu(void) {
    if (test_option("PLEIAD_TEST_LARGE")) return true;
    skip_test("it takes all of the GPU, so it needs PLEIAD_TEST_LARGE=1");
    return false;
}

bool start_large(const struct setting *setting, int gib) {
    enum { SPARE_GIB = 2 }; /* for the runtime, and for what else the machine is doing */
    const int available = (int)(available_bytes() >> 30);
    char why[96];
    if (!test_option("PLEIAD_TEST_LARGE"))
        snprintf(why, sizeof why, "it takes %d GiB; set PLEIAD_TEST_LARGE=1", gib);
    else if (!setting->gpu && available < gib + SPARE_GIB)
        snprintf(why, sizeof why, "it needs %d GiB, and %d are available", gib + SPARE_GIB,
                 available);
    else
        return start_placed(setting);
    skip_test(why);
    return false;
}

static void begin_test(void) {
    /* Under CK_FORK=no, a test that failed has left its runtime running. */
    stop_runtime_unchecked();
    row = journal->rows[journal->begun++ % MOST_TESTS];
}

static void end_test(void) {
    name_row("shutting down");
    stop_runtime();
    row[0] = '\0';
}

static TCase *add_case(Suite *suite, const char *name) {
    TCase *tcase = tcase_create(name);
    tcase_set_timeout(tcase, TIME_LIMIT_SECONDS);
    tcase_add_checked_fixture(tcase, begin_test, end_test);
    suite_add_tcase(suite, tcase);
    return tcase;
}

static bool is_wanted(const TTest *test, enum machine machine) {
    const char *wanted = getenv("PLEIAD_TEST_NAME");
    return machine == this_machine() && (!wanted || strstr(test->name, wanted));
}

void add_test_on(Suite *suite, const TTest *test, enum machine machine) {
    if (is_wanted(test, machine)) tcase_add_test(add_case(suite, test->name), test);
}

void add_test(Suite *suite, const TTest *test) { add_test_on(suite, test, PLAIN); }

static void add_tagged(Suite *suite, const TTest *test, const char *setting_names,
                       const char *tag) {
    char name[64];
    for (int used; sscanf(setting_names, "%63s%n", name, &used) == 1; setting_names += used) {
        const struct setting *setting = setting_named(name);
        if (!is_wanted(test, setting->machine)) continue;
        int index = (int)(setting - settings);
        TCase *tcase = add_case(suite, setting->name);
        tcase_add_loop_test(tcase, test, index, index + 1);
        char tags[32];
        snprintf(tags, sizeof tags, "%s %s", tag, setting->gpu ? "gpu" : "");
        tcase_set_tags(tcase, tags);
    }
}

void add_test_in(Suite *suite, const TTest *test, const char *setting_names) {
    add_tagged(suite, test, setting_names, "");
}

void add_large_test_in(Suite *suite, const TTest *test, const char *setting_names) {
    add_tagged(suite, test, setting_names, "large");
}

__attribute__((format(printf, 1, 0))) static void set_row(const char *format, va_list arguments) {
    int used = running ? snprintf(row, ROW_BYTES, "%s: ", running->name) : 0;
    vsnprintf(row + used, (size_t)(ROW_BYTES - used), format, arguments);
}

void name_row(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_row(format, arguments);
    va_end(arguments);
}

bool begin_row(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_row(format, arguments);
    va_end(arguments);

    const char *wanted = getenv("PLEIAD_TEST_ROW");
    if (wanted && !strstr(row, wanted)) return false;
    int64_t thin = test_option("PLEIAD_TEST_THIN");
    uint64_t state = ~row_seed();
    return thin <= 1 || random_below(&state, thin) == 0;
}

bool all_rows_run(void) {
    return !getenv("PLEIAD_TEST_ROW") && test_option("PLEIAD_TEST_THIN") <= 1;
}

void annotate_row(const char *format, ...) {
    char text[ROW_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    size_t used = strlen(row);
    snprintf(row + used, ROW_BYTES - used, "; %.*s", (int)(ROW_BYTES - used), text);
}

uint64_t row_seed(void) {
    uint64_t seed = (uint64_t)test_option("PLEIAD_TEST_SEED");
    for (const char *c = row; *c; c++) seed = random_bits(&seed) ^ (unsigned char)*c;
    return seed;
}

void skip_test(const char *why) {
    printf("Skipped %s%s%s: %s\n", tcase_name(), running ? " in " : "",
           running ? running->name : "", why);
    fflush(stdout);
    journal->skipped++;
}

int64_t test_option(const char *name) {
    const char *text = getenv(name);
    return text ? strtoll(text, NULL, 10) : 0;
}

void fail_at(const char *file, int line, const char *format, ...) {
    char what[MESSAGE_BYTES], message[MESSAGE_BYTES + ROW_BYTES + 8];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    snprintf(message, sizeof message, row[0] ? "%s [%s]" : "%s%s", what, row);
    row[0] = '\0';
    if (runs_on_ranks()) {
        /* The others would wait for this rank for ever; mpirun stops them. */
        fprintf(stderr, "%s:%d: rank %d failed: %s\n", file, line, launched_rank(), message);
        _exit(EXIT_FAILURE);
    }
    _ck_assert_failed(file, line, "Failed", "%s", message);
}

void expect_status_at(const char *file, int line, const char *call, pld_status got,
                      pld_status wanted) {
    if (got == wanted) return;
    fail_at(file, line, "%s gave %s, not %s: %s", call, pld_status_name(got),
            pld_status_name(wanted), got == PLD_OK ? "no message" : pld_error());
}

void expect_message_at(const char *file, int line, const char *text) {
    if (!strstr(pld_error(), text))
        fail_at(file, line, "expected \"%s\" in the message \"%s\"", text, pld_error());
}

void *allocate(int64_t count, size_t size) {
    void *memory = calloc(count > 0 ? (size_t)count : 1, size);
    if (!memory) FAIL("no memory for %lld elements of %zu bytes", (long long)count, size);
    return memory;
}

/* SplitMix64 (Steele, Lea and Flood, 2014). */
uint64_t random_bits(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

int64_t random_below(uint64_t *state, int64_t limit) {
    return (int64_t)(random_bits(state) % (uint64_t)limit);
}

double random_between(uint64_t *state, double low, double high) {
    return low + (high - low) * 0x1p-53 * (double)(random_bits(state) >> 11);
}
