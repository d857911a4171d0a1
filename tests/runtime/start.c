/* Starting and stopping, settings, devices, and what the library must leave alone. */
#include "tests/support/helpers.h"

#include "tests/support/folder.h"

#include <omp.h>
#include <sched.h>
#include <signal.h>
#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const pld_config no_gpus = {.gpus = PLD_NONE};

static void run_once(const pld_config *config) {
    OK(pld_init(config));
    const pld_array x = ramp(100000);
    pld_sort(x, PLD_DESCENDING);
    EXPECT_RAMP(x, 99999, -1);
    OK(pld_shutdown());
}

START_TEST(calls_without_a_runtime_are_errors) {
    pld_counters counters;
    pld_device device;
    double value;
    EXPECT_STATUS(pld_sync(), PLD_E_CONFIG);
    EXPECT_MESSAGE("pld_init");
    EXPECT_STATUS(pld_shutdown(), PLD_E_CONFIG);
    EXPECT_STATUS(pld_get_counters(&counters), PLD_E_CONFIG);
    EXPECT_STATUS(pld_get_device(&device, 0), PLD_E_CONFIG);
    EXPECT(pld_device_count() == 0 && pld_gpu_count() == 0 && pld_best_device() == -1);
    const pld_array early = pld_vector(PLD_F64, 3);
    EXPECT_STATUS(pld_check(early), PLD_E_CONFIG);
    EXPECT_STATUS(pld_check(pld_slice(early, 0, 1)), PLD_E_CONFIG);
    FAILS(pld_sort(early, PLD_ASCENDING), PLD_E_CONFIG, "pld_sort: the runtime is not running");
    FAILS(pld_all(0, NULL), PLD_E_CONFIG, "pld_all: the runtime is not running; call pld_init");
    EXPECT_STATUS(pld_read_real(&value, pld_real(1)), PLD_E_CONFIG);

    OK(pld_init(&no_gpus));
    EXPECT_STATUS(pld_init(NULL), PLD_E_CONFIG);
    FAILS(pld_sort(early, PLD_ASCENDING), PLD_E_CONFIG, "pld_vector: the runtime is not running");
    const pld_array old = ramp(3);
    const pld_future failed = pld_sort(old, 0);
    EXPECT_STATUS(pld_shutdown(), PLD_E_ARGUMENT);

    OK(pld_init(&no_gpus));
    const pld_array fresh = ramp(3);
    REFUSED(pld_copy(fresh, old), "x has been freed");
    FAILS(failed, PLD_E_CONFIG, "pld_shutdown");
    OK(pld_shutdown());
}
END_TEST

START_TEST(bad_settings_are_named) {
    static const struct {
        pld_config config;
        const char *variable, *value, *mention;
        pld_status status;
    } rows[] = {{{.cpus = -2}, NULL, NULL, "cpus is -2", PLD_E_CONFIG},
                {{.gpus = -2}, NULL, NULL, "gpus is -2", PLD_E_CONFIG},
                {{.gpus = 1000}, NULL, NULL, "1000", PLD_E_DEVICE},
                {{.cluster = 2}, NULL, NULL, "cluster is 2", PLD_E_CONFIG},
                {{.tile_bytes = -1}, NULL, NULL, "tile_bytes is -1", PLD_E_CONFIG},
                {{.reserved = {1}}, NULL, NULL, "reserved", PLD_E_CONFIG},
                {{.trace = "/dev/null/trace"}, NULL, NULL, "/dev/null/trace", PLD_E_CONFIG},
                {{0}, "PLEIAD_CPUS", "many", "PLEIAD_CPUS is 'many'", PLD_E_CONFIG},
                {{0}, "PLEIAD_TILE_BYTES", "4096x", "4096x", PLD_E_CONFIG},
                {{0}, "PLEIAD_DEVICE_BYTES", "9999999999T", "PLEIAD_DEVICE_BYTES", PLD_E_CONFIG}};
    for (int i = 0; i < COUNT(rows); i++) {
        name_row("%s", rows[i].mention);
        if (rows[i].variable) setenv(rows[i].variable, rows[i].value, 1);
        EXPECT_STATUS(pld_init(&rows[i].config), rows[i].status);
        EXPECT_MESSAGE(rows[i].mention);
        if (rows[i].variable) unsetenv(rows[i].variable);
    }
    run_once(&no_gpus);
}
END_TEST

START_TEST(the_environment_fills_what_is_left_zero) {
    setenv("PLEIAD_CPUS", "1", 1);
    setenv("PLEIAD_GPUS", "0", 1);
    setenv("PLEIAD_TILE_BYTES", "1k", 1);
    setenv("PLEIAD_WINDOW", "0", 1);
    OK(pld_init(&(pld_config){.cpus = 3}));
    pld_device host;
    OK(pld_get_device(&host, 0));
    EXPECT(pld_device_count() == 1 && host.cores == 3);
    ramp(1280);
    OK(pld_sync());
    EXPECT(own_tasks() == 10);
    pld_use(pld_gpus(0));
    FAILS(pld_copy(pld_scalar(PLD_I32), pld_int(1)), PLD_E_DEVICE, "PLEIAD_GPUS=0");
    OK(pld_shutdown());
    unsetenv("PLEIAD_CPUS");
    unsetenv("PLEIAD_GPUS");
    unsetenv("PLEIAD_TILE_BYTES");
    unsetenv("PLEIAD_WINDOW");
}
END_TEST

START_TEST(devices_are_listed_gpus_first) {
    if (!start_runtime(setting_at(_i))) return;
    pld_device device, best;
    OK(pld_get_device(&best, pld_best_device()));
    for (int i = 0; i < pld_device_count(); i++) {
        OK(pld_get_device(&device, i));
        EXPECT(device.is_gpu == (i < pld_gpu_count()) &&
               device.is_gpu == (device.cuda_ordinal >= 0));
        EXPECT(device.name[0] && device.cores > 0 && device.rank == pld_rank());
        EXPECT(device.free_bytes > 0 && device.free_bytes <= device.total_bytes);
        EXPECT(device.peak_gflops > 0 && device.peak_gflops <= best.peak_gflops);
    }
    EXPECT_STATUS(pld_get_device(&device, pld_device_count()), PLD_E_DEVICE);
    EXPECT_STATUS(pld_get_device(NULL, 0), PLD_E_ARGUMENT);
    EXPECT(strcmp(pld_version(), PACKAGE_VERSION) == 0 && pld_rank_count() == 1);
    EXPECT(strcmp(pld_status_name(PLD_E_TIMEOUT), "PLD_E_TIMEOUT") == 0);
    if (!setting_at(_i)->device_bytes) return;

    pld_use(pld_on_device(0));
    const pld_array x = ramp(1 << 20);
    OK(pld_get_device(&device, 0));
    EXPECT(device.total_bytes == setting_at(_i)->device_bytes);
    EXPECT(device.free_bytes == device.total_bytes - (8 << 20));
    DONE(pld_free(x));
    OK(pld_get_device(&device, 0));
    EXPECT(device.free_bytes == device.total_bytes);
}
END_TEST

START_TEST(the_process_is_left_alone) {
    cpu_set_t cores, cores_after;
    struct sigaction handler, handler_after;
    sched_getaffinity(0, sizeof cores, &cores);
    sigaction(SIGSEGV, NULL, &handler);
    omp_set_num_threads(5);
    FILE *output = tmpfile();
    const int saved_out = dup(STDOUT_FILENO), saved_error = dup(STDERR_FILENO);
    dup2(fileno(output), STDOUT_FILENO);
    dup2(fileno(output), STDERR_FILENO);

    OK(pld_init(NULL));
    pld_sort(ramp(100000), PLD_DESCENDING);
    OK(pld_sync());
    sched_getaffinity(0, sizeof cores_after, &cores_after);
    sigaction(SIGSEGV, NULL, &handler_after);
    EXPECT(CPU_EQUAL(&cores, &cores_after) && handler.sa_handler == handler_after.sa_handler);
    EXPECT(omp_get_max_threads() == 5 && !getenv("STARPU_PERF_MODEL_DIR"));
    OK(pld_shutdown());

    fflush(NULL);
    dup2(saved_out, STDOUT_FILENO);
    dup2(saved_error, STDERR_FILENO);
    EXPECT(lseek(fileno(output), 0, SEEK_END) == 0);
    fclose(output);
}
END_TEST

START_TEST(a_program_may_start_starpu_itself) {
    const struct folder folder = folder_new();
    setenv("STARPU_SILENT", "1", 1);
    setenv("STARPU_PERF_MODEL_DIR", folder.text, 1);
    static const char *const schedulers[] = {"lws", "dmda", "dmdas", "prio"};
    for (int i = 0; i < COUNT(schedulers); i++) {
        name_row("its scheduler is %s", schedulers[i]);
        setenv("STARPU_SCHED", schedulers[i], 1);
        EXPECT(starpu_init(NULL) == 0);
        run_once(NULL);
        run_once(&no_gpus);
        EXPECT(starpu_is_initialized());
        starpu_shutdown();
    }
    unsetenv("STARPU_SCHED");
    unsetenv("STARPU_PERF_MODEL_DIR");
    folder_remove(&folder);
}
END_TEST

START_TEST(a_trace_goes_to_its_folder) {
#ifdef STARPU_USE_FXT
    const struct folder folder = folder_new();
    run_once(&(pld_config){.gpus = PLD_NONE, .trace = folder.text});
    EXPECT(folder_count(folder.text) > 3);
    folder_remove(&folder);
    run_once(&no_gpus);
#else
    skip_test("this StarPU has no FxT");
#endif
}
END_TEST

void add_start_tests(Suite *suite) {
    add_test(suite, calls_without_a_runtime_are_errors);
    add_test(suite, bad_settings_are_named);
    add_test(suite, the_environment_fills_what_is_left_zero);
    add_test_in(suite, devices_are_listed_gpus_first, "one-tile two-memories gpu-small-memory");
    add_test(suite, the_process_is_left_alone);
    add_test(suite, a_program_may_start_starpu_itself);
    add_test(suite, a_trace_goes_to_its_folder);
}
