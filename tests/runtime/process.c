/* The program around the library: its exit, its forks, its floating-point modes, its limits, and
 * what its environment says to OpenMP and StarPU. */
#include "tests/support/helpers.h"

#include "base/cgroup.h"
#include "tests/support/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__ || defined __clang__
#define MAY_BE_SANITIZED
#endif

static const pld_config no_gpus = {.gpus = PLD_NONE};

static int status_of_child(pid_t child) {
    int status;
    EXPECT(child > 0 && waitpid(child, &status, 0) == child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void expect_a_sort_to_work(void) {
    const pld_array x = ramp(100000);
    pld_sort(x, PLD_DESCENDING);
    EXPECT_RAMP(x, 99999, -1);
    DONE(pld_free(x));
}

static pld_array ones(int64_t order) {
    const pld_array a = pld_matrix(PLD_F64, order, order, PLD_ROW_MAJOR);
    pld_copy(a, pld_int(1));
    return a;
}

static pld_future square(pld_array c, pld_array a) {
    return pld_gemm(c, pld_int(1), a, a, pld_int(0));
}

/* ---- Exit */

enum ending {
    DURING_PRODUCTS,
    DURING_THE_FIRST_PRODUCT,
    FROM_ANOTHER_THREAD,
    FROM_A_CALLBACK,
    FROM_A_CODELET,
    BESIDE_AN_ENDLESS_CODELET,
    WITH_A_HANDLER_THAT_READS,
    WITH_AN_ACQUIRED_ARRAY,
    ENDINGS
};
enum { CHOSEN_STATUS = 3, NO_GPU_STATUS = 77, ORDER = 500, SAVED = 300000 };

static pld_array product;

static void *leave(void *unused) {
    (void)unused;
    exit(CHOSEN_STATUS);
}

static pld_status leave_from_callback(pld_status status, void *unused) {
    return leave(unused) ? status : PLD_OK;
}

static pld_status leave_from_codelet(const pld_tile *tiles, const void *unused) {
    return leave((void *)unused) && tiles ? PLD_E_VALUE : PLD_OK;
}

static pld_status never_return(const pld_tile *tiles, const void *unused) {
    while (tiles || unused) pause();
    return PLD_OK;
}

static void read_and_shut_down(void) {
    double corner = 0;
    if (pld_read_real(&corner, pld_at(pld_row(product, 0), 0)) || corner != ORDER || pld_shutdown())
        _exit(EXIT_FAILURE);
}

static void run_codelet(pld_status (*function)(const pld_tile *, const void *)) {
    const pld_operand operand = {.array = pld_scalar(PLD_F64), .access = PLD_READ_WRITE};
    pld_use(pld_cpus(0));
    pld_task(&(pld_codelet){.name = "last", .cpu = function}, 1, &operand, NULL, 0);
}

static _Noreturn void end_so(enum ending ending, bool on_gpu, const char *path) {
    if (ending == WITH_A_HANDLER_THAT_READS && !on_gpu) atexit(read_and_shut_down);
    OK(pld_init(on_gpu ? NULL : &no_gpus));
    if (ending == WITH_A_HANDLER_THAT_READS && on_gpu) atexit(read_and_shut_down);
    if (on_gpu && !pld_gpu_count()) _exit(NO_GPU_STATUS);
    if (on_gpu) pld_use(pld_gpus(0));
    const pld_array a = ones(ORDER), x = ramp(SAVED);
    product = pld_like(a);
    if (ending != DURING_THE_FIRST_PRODUCT) DONE(square(product, a));
    if (ending == WITH_AN_ACQUIRED_ARRAY) {
        static struct gate gate;
        close_gate(&gate);
        pld_save("/dev/null", gate.array);
    }
    if (ending != DURING_THE_FIRST_PRODUCT) pld_save(path, x);
    if (ending == FROM_A_CODELET || ending == BESIDE_AN_ENDLESS_CODELET) OK(pld_sync());
    for (int i = 0; i < (ending == WITH_A_HANDLER_THAT_READS ? 5 : 3000); i++) square(product, a);

    pthread_t thread;
    if (ending == FROM_ANOTHER_THREAD && !pthread_create(&thread, NULL, leave, NULL)) pause();
    if (ending == FROM_A_CALLBACK) pld_then(pld_all(0, NULL), leave_from_callback, NULL);
    if (ending == FROM_A_CODELET) run_codelet(leave_from_codelet);
    if (ending == BESIDE_AN_ENDLESS_CODELET) run_codelet(never_return);
    if (ending == FROM_A_CALLBACK || ending == FROM_A_CODELET)
        for (;;) pause();
    usleep(ending == BESIDE_AN_ENDLESS_CODELET ? 300000 : 10000);
    exit(CHOSEN_STATUS);
}

START_TEST(exit_keeps_its_status_and_the_saves) {
    const struct folder folder = folder_new();
    struct folder paths[ENDINGS];
    for (enum ending ending = 0; ending < ENDINGS; ending++) {
        name_row("ending %d", (int)ending);
        paths[ending] = folder_path(&folder, (char[]){(char)('a' + ending), 0});
        const pid_t child = fork();
        if (!child) end_so(ending, setting_at(_i)->gpu, paths[ending].text);
        const int status = status_of_child(child);
        if (status == NO_GPU_STATUS) break;
        if (status != CHOSEN_STATUS) FAIL("the status is %d", status);
    }
    const bool started = start_runtime(setting_at(_i));
    for (enum ending ending = 0; started && ending < ENDINGS; ending++)
        if (ending != DURING_THE_FIRST_PRODUCT)
            EXPECT(value_of(pld_at(pld_load(paths[ending].text, NULL), SAVED - 1)) == SAVED - 1);
    folder_remove(&folder);
}
END_TEST

START_TEST(calls_in_a_forked_child_fail) {
    start_runtime(setting_named("one-tile"));
    struct gate gate;
    close_gate(&gate);
    const pld_array x = ramp(10);
    const pld_future pending = behind(&gate);
    const pid_t child = fork();
    if (!child) {
        double value;
        _exit(pld_wait(pending) != PLD_E_CONFIG || pld_wait(pld_negate(x, x)) != PLD_E_CONFIG ||
              !pld_read_real(&value, pld_at(x, 0)) || pld_sync() != PLD_E_CONFIG ||
              pld_init(NULL) != PLD_E_CONFIG || !strstr(pld_error(), "forked"));
    }
    EXPECT(status_of_child(child) == 0);
    open_gate(&gate);
    expect_a_sort_to_work();
}
END_TEST

/* ---- Floating point */

static pld_status expect_default_modes(pld_status status, void *unused) {
    (void)unused;
    return fegetexcept() || fegetround() != FE_TONEAREST ? PLD_E_VALUE : status;
}

START_TEST(the_programs_floating_point_modes_stay_its_own) {
    enum { TRAPS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW, LENGTH = 400000 };
    const struct folder folder = folder_new(), path = folder_path(&folder, "odd.txt");
    const double third = 1.0 / 3;
    feclearexcept(FE_ALL_EXCEPT);
    fesetround(FE_UPWARD);
    const int traps = feenableexcept(TRAPS) < 0 ? 0 : TRAPS; /* most Arm cores have none */
    const bool started = start_placed(setting_at(_i));
    if (started) {
        const pld_array x = pld_vector(PLD_F64, LENGTH), narrow = pld_vector(PLD_F32, LENGTH);
        const pld_array first = pld_at(x, 0);
        pld_divide(x, x, x);
        int64_t whole = 1;
        EXPECT_STATUS(pld_read_int(&whole, first), PLD_E_VALUE);
        EXPECT(whole == 1 && isnan(value_of(first)));
        pld_copy(narrow, pld_real(DBL_MAX));
        EXPECT(isinf(value_of(pld_at(narrow, LENGTH - 1))));
        pld_copy(x, pld_int(1));
        pld_divide(x, x, pld_int(3));
        EXPECT(value_of(pld_at(x, LENGTH - 1)) == third);

        pld_copy(x, pld_real(DBL_MIN));
        pld_copy(pld_slice(x, 0, 2), pld_real(NAN));
        DONE(pld_save(path.text, x));
        const pld_array loaded = pld_load(path.text, &(pld_load_options){.type = PLD_F32});
        EXPECT(value_of(pld_at(loaded, LENGTH - 1)) == 0);

        const int64_t starts[] = {0, 4}, columns[] = {0, 0, 1, 1};
        const double terms[] = {1, DBL_MIN, DBL_MAX, DBL_MAX};
        const pld_array sums = pld_values(pld_sparse(PLD_F64, 1, 2, starts, columns, terms));
        EXPECT(value_of(pld_at(sums, 0)) == 1 && isinf(value_of(pld_at(sums, 1))));

        const pld_array d = pld_vector(PLD_F64, 4), e = pld_vector(PLD_F64, 3);
        const pld_array count = pld_scalar(PLD_I64);
        pld_copy(d, pld_real(2)), pld_copy(e, pld_real(-1));
        pld_tridiag_eigenvalues_between(pld_like(d), count, d, e, 0, 2, NULL);
        EXPECT(value_of(count) == 2);
        DONE(pld_then(pld_all(0, NULL), expect_default_modes, NULL));
        stop_runtime();
    }
    const bool is_kept =
        fegetexcept() == traps && fegetround() == FE_UPWARD && !fetestexcept(TRAPS);
    fesetenv(FE_DFL_ENV);
    EXPECT(is_kept);
    folder_remove(&folder);
}
END_TEST

/* ---- The environment */

static int cores_of(pid_t thread) {
    cpu_set_t cores;
    return sched_getaffinity(thread, sizeof cores, &cores) ? -1 : CPU_COUNT(&cores);
}

/* ThreadSanitizer starts threads of its own, on the first thread's core. */
#ifdef __has_feature
enum { SANITIZER_THREADS = __has_feature(thread_sanitizer) ? 2 : 0 };
#else
enum { SANITIZER_THREADS = 0 };
#endif

static void expect_all_cores(int cores) {
    OK(pld_init(&no_gpus));
    const int own = cores_of(0);
    EXPECT(device_info(0).cores == cores || device_info(0).cores == cgroup_cores());
    const pld_array x = ramp(1 << 23);
    for (int threads = 2; threads >= 0; threads--) {
        pld_use(pld_cpus(threads));
        DONE(pld_add(x, x, x));
    }
    DONE(pld_then(pld_all(0, NULL), expect_default_modes, NULL));
    int bound = 0;
    DIR *threads = opendir("/proc/self/task");
    for (const struct dirent *entry; threads && (entry = readdir(threads));) {
        const pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        if (id && id != getpid() && cores_of(id) >= 0) bound += cores_of(id) != cores;
    }
    EXPECT(bound <= SANITIZER_THREADS);
    EXPECT(threads && !closedir(threads) && cores_of(0) == own);
    OK(pld_shutdown());
}

/* OpenMP reads its variables as it is loaded, so the test starts itself again. */
START_TEST(openmps_binding_leaves_all_cores) {
    static const char *const settings[][2] = {{"OMP_PROC_BIND", "true"},
                                              {"OMP_PROC_BIND", "master"},
                                              {"OMP_PLACES", "cores"},
                                              {"GOMP_CPU_AFFINITY", "0-1023"}};
    const int cores = (int)test_option("PLEIAD_TEST_CORES");
    if (cores) expect_all_cores(cores);
    for (int i = 0; i < COUNT(settings) && !cores; i++) {
        name_row("%s=%s", settings[i][0], settings[i][1]);
        char count[16];
        snprintf(count, sizeof count, "%d", cores_of(0));
        const pid_t child = fork();
        if (!child) {
            setenv(settings[i][0], settings[i][1], 1);
            setenv("PLEIAD_TEST_CORES", count, 1);
            setenv("CK_RUN_CASE", tcase_name(), 1);
            setenv("KMP_WARNINGS", "0", 1);
            dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
            _exit(execl("/proc/self/exe", "check_pleiad", NULL));
        }
        EXPECT(status_of_child(child) == 0);
    }
}
END_TEST

START_TEST(starpus_variables_do_no_harm) {
    static const char *const settings[][2] = {{"STARPU_SCHED", "dmda"},
                                              {"STARPU_SCHED", "heteroprio"},
                                              {"STARPU_SCHED_LIB", "/dev/null"},
                                              {"STARPU_DISABLE_KERNELS", "1"},
                                              {"STARPU_LIMIT_MAX_SUBMITTED_TASKS", "1"},
                                              {"STARPU_DISK_SWAP", "/dev/null/swap"},
                                              {"STARPU_MPI_HOSTNAMES", " "},
                                              {"STARPU_PERF_MODEL_DIR", "/dev/null/models"},
                                              {"STARPU_SIMGRID", "1"},
                                              {"STARPU_USE_NUMA", "yes"}};
    for (int i = 0; i < COUNT(settings); i++) {
        name_row("%s=%s", settings[i][0], settings[i][1]);
        setenv(settings[i][0], settings[i][1], 1);
        OK(pld_init(&no_gpus));
        expect_a_sort_to_work();
        OK(pld_shutdown());
        const char *value = getenv(settings[i][0]);
        EXPECT(value && strcmp(value, settings[i][1]) == 0);
        unsetenv(settings[i][0]);
    }
}
END_TEST

START_TEST(too_many_numa_nodes_are_one_memory) {
    char topology[64];
    snprintf(topology, sizeof topology, "numa:%d(memory=1GB) core:1 pu:1", 2 * STARPU_MAXNUMANODES);
    setenv("HWLOC_SYNTHETIC", topology, 1);
    setenv("STARPU_USE_NUMA", "1", 1);
    OK(pld_init(&no_gpus));
    EXPECT(pld_device_count() == 1);
    expect_a_sort_to_work();
    OK(pld_shutdown());
    unsetenv("HWLOC_SYNTHETIC");
    unsetenv("STARPU_USE_NUMA");
}
END_TEST

/* StarPU says when it calibrates, unless it is told to be silent. */
START_TEST(starpu_never_calibrates) {
    const struct setting *setting = setting_at(_i);
    FILE *errors = tmpfile();
    const int saved = dup(STDERR_FILENO);
    setenv("STARPU_SILENT", "0", 1);
    setenv("STARPU_BUS_CALIBRATE", "1", 1);
    dup2(fileno(errors), STDERR_FILENO);
    if (start_runtime(setting)) {
        /* What calibration measured would differ from one memory to the other. */
        for (unsigned node = 1; node < starpu_memory_nodes_get_count(); node++)
            EXPECT(starpu_transfer_latency(0, node) == starpu_transfer_latency(node, node));
        stop_runtime();
    }
    dup2(saved, STDERR_FILENO);
    unsetenv("STARPU_SILENT");
    unsetenv("STARPU_BUS_CALIBRATE");
    rewind(errors);
    for (char line[512]; fgets(line, sizeof line, errors);)
        if (strstr(line, "calibrat") || strstr(line, "Rebuilding")) FAIL("StarPU said: %s", line);
    fclose(errors);
}
END_TEST

/* ---- Limits */

static void put(const struct folder *folder, const char *name, const char *text) {
    FILE *file = fopen(folder_path(folder, name).text, "w");
    EXPECT(file && fputs(text, file) >= 0 && !fclose(file));
}

/* A job's group, whose limits are on its parent, as Slurm has them. The container sees only the
 * part of the tree below /host. */
static void make_groups(const struct folder *top, bool is_version_2, const char *used) {
    char mounts[512];
    mkdir(folder_path(top, "job").text, 0700);
    mkdir(folder_path(top, "job/step").text, 0700);
    snprintf(mounts, sizeof mounts,
             "1 0 0:1 / /elsewhere rw - cgroup cgroup rw,cpuset\n"
             "2 0 0:2 /host %s rw shared:4 - %s\n",
             top->text,
             is_version_2 ? "cgroup2 cgroup2 rw" : "cgroup cgroup rw,memory,cpu,cpuacct");
    put(top, "mountinfo", mounts);
    if (is_version_2) {
        put(top, "cgroup", "0::/host/job/step\n");
        put(top, "job/step/cpu.max", "max 100000\n");
        put(top, "job/step/memory.max", "max\n");
        put(top, "job/cpu.max", "50000 100000\n");
        put(top, "job/memory.max", "268435456\n");
        put(top, "job/memory.current", used);
        put(top, "job/memory.stat", "anon 1\ninactive_file 60000000\nactive_file 40000000\n");
    } else {
        put(top, "cgroup", "3:cpuset:/\n2:memory,cpu,cpuacct:/host/job/step\n0::/\n");
        put(top, "job/step/cpu.cfs_quota_us", "-1\n");
        put(top, "job/step/memory.limit_in_bytes", "9223372036854771712\n");
        put(top, "job/cpu.cfs_quota_us", "50000\n");
        put(top, "job/cpu.cfs_period_us", "100000\n");
        put(top, "job/memory.limit_in_bytes", "268435456\n");
        put(top, "job/memory.usage_in_bytes", used);
        put(top, "job/memory.stat", "total_inactive_file 60000000\ntotal_active_file 40000000\n");
    }
}

START_TEST(a_control_groups_limits_are_kept) {
    enum { MEBI = 1 << 20 };
    for (int version = 1; version <= 2; version++) {
        name_row("version %d", version);
        const struct folder top = folder_new();
        make_groups(&top, version == 2, "200000000\n");
        const char *own = cgroup_process_folder;
        cgroup_process_folder = top.text;
        OK(pld_init(&no_gpus));
        const pld_device host = device_info(0);
        EXPECT(host.cores == 1 && host.total_bytes == 256L * MEBI);
        EXPECT(host.free_bytes == 256L * MEBI - 100000000);
        EXPECT_STATUS(pld_check(pld_vector(PLD_F64, 32L * MEBI)), PLD_E_MEMORY);
        EXPECT(!pld_host_alloc(200UL * MEBI));
        EXPECT_STATUS(
            pld_check(pld_sparse_from_triplets(PLD_F64, 24L * MEBI, 1, 0, NULL, NULL, NULL)),
            PLD_E_MEMORY);
        const pld_array x = ramp(8L * MEBI), y = pld_like(x);

        /* The program has taken most of the rest. */
        make_groups(&top, version == 2, "320000000\n");
        FAILS(pld_copy(y, x), PLD_E_MEMORY, "no room");
        make_groups(&top, version == 2, "200000000\n");
        pld_copy(y, x);
        EXPECT(value_of(pld_at(y, 77)) == 77);
        OK(pld_shutdown());
        cgroup_process_folder = own;
        folder_remove(&top);
    }
}
END_TEST

START_TEST(a_product_heeds_the_limit_on_address_space) {
#ifdef MAY_BE_SANITIZED
    skip_test("a sanitizer needs all of the address space");
#else
    start_runtime(setting_named("one-tile"));
    const pld_array a = ones(ORDER), c = ones(ORDER);
    OK(pld_sync());
    struct rlimit before;
    char text[64] = "";
    FILE *sizes = fopen("/proc/self/statm", "r");
    EXPECT(sizes && fgets(text, sizeof text, sizes) && !fclose(sizes));
    const rlim_t used = strtoul(text, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE);
    EXPECT(!getrlimit(RLIMIT_AS, &before));

    /* Too little for the library; for a buffer; for a buffer for each thread. */
    const int mebibytes[] = {4, 100, 420};
    for (int i = 0; i < COUNT(mebibytes); i++) {
        name_row("%d MiB to spare", mebibytes[i]);
        const rlim_t limit = used + ((rlim_t)mebibytes[i] << 20);
        EXPECT(!setrlimit(RLIMIT_AS, &(struct rlimit){limit, before.rlim_max}));
        const pld_status status = pld_wait(square(c, a));
        EXPECT(!setrlimit(RLIMIT_AS, &before));
        if (i < 2) EXPECT(status && strstr(pld_error(), "CBLAS"));
    }
    EXPECT(value_of(pld_at(pld_diagonal(c), ORDER - 1)) == ORDER);
#endif
}
END_TEST

void add_process_tests(Suite *suite) {
    add_test_in(suite, exit_keeps_its_status_and_the_saves, "one-tile gpu-one-tile");
    add_test(suite, calls_in_a_forked_child_fail);
    add_test_in(suite, the_programs_floating_point_modes_stay_its_own,
                "one-tile two-memories-large gpu-one-tile");
    add_test(suite, openmps_binding_leaves_all_cores);
    add_test(suite, starpus_variables_do_no_harm);
    add_test(suite, too_many_numa_nodes_are_one_memory);
    add_test_in(suite, starpu_never_calibrates, "one-tile three-memories gpu-one-tile gpus");
    add_test(suite, a_control_groups_limits_are_kept);
    add_test(suite, a_product_heeds_the_limit_on_address_space);
}
