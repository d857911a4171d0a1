#include "runtime/engine.h"

#include "codelets/kernel.h"
#include "runtime/calibration.h"
#include "runtime/environment.h"
#include "runtime/gpu.h"
#include "runtime/ranks.h"
#include "runtime/tracing.h"
#include "trace/folder.h"

#include <starpu.h>
#include <stdio.h>
#include <string.h>

enum { SILENT, NOBIND, CLEAN_BUFFERS, CALIBRATION, TRACE, TRACE_FOLDER, TRACE_FILE, VARIABLES };
static struct variable variables[VARIABLES + 1] = {
    [SILENT] = {.name = "STARPU_SILENT", .value = "1"},
    [NOBIND] = {.name = "STARPU_WORKERS_NOBIND"},
    /* Otherwise StarPU copies tiles from a GPU to the host when it has nothing else to do. */
    [CLEAN_BUFFERS] = {.name = "STARPU_MINIMUM_CLEAN_BUFFERS", .value = "0"},
    [CALIBRATION] = {.name = "STARPU_PERF_MODEL_DIR", .overrides = true},
    [TRACE] = {.name = "STARPU_FXT_TRACE", .overrides = true},
    [TRACE_FOLDER] = {.name = "STARPU_FXT_PREFIX", .overrides = true},
    [TRACE_FILE] = {.name = "STARPU_FXT_SUFFIX", .overrides = true}};

/* Ranks that see the same GPUs take turns. One that asks for a number has them even if shared. */
static bool is_allotted(int ordinal, int seen, int wanted, const struct allotment *allotment) {
    if (wanted < 1 || allotment->gpu_ranks == 1)
        return ordinal % allotment->gpu_ranks == allotment->gpu_index;
    return (ordinal + seen - (int64_t)allotment->gpu_index * wanted % seen) % seen < wanted;
}

/* Returns how many GPUs CUDA sees. */
static int choose_gpus(struct engine *engine, struct starpu_conf *conf, int wanted,
                       const struct allotment *allotment) {
    int seen = 0;
    const char *why = gpu_count(&seen);
    seen = (int)least_of(seen, STARPU_MAXCUDADEVS);
    int most = conf->ncuda < 0 ? seen : conf->ncuda;
    if (wanted) most = (int)least_of(most, wanted);
    if (wanted == PLD_NONE) why = "gpus is PLD_NONE (PLEIAD_GPUS=0)";
    if (why) snprintf(engine->no_gpu, sizeof engine->no_gpu, "%s", why);

    conf->ncuda = 0;
    conf->use_explicit_workers_cuda_gpuid = 1;
    for (int ordinal = 0; ordinal < seen && conf->ncuda < most; ordinal++) {
        if (!is_allotted(ordinal, seen, wanted, allotment)) continue;
        why = gpu_probe(ordinal);
        if (why)
            snprintf(engine->no_gpu, sizeof engine->no_gpu, "GPU %d cannot be used: %s", ordinal,
                     why);
        else
            conf->workers_cuda_gpuid[conf->ncuda++] = (unsigned)ordinal;
    }
    return seen;
}

static int start_with_a_cpu_worker(struct starpu_conf *conf) {
    int error = starpu_init(conf);
    if (error || starpu_cpu_worker_get_count()) return error;
    starpu_shutdown(); /* the GPUs' workers took every core */
    conf->ncpus = 1;
    return starpu_init(conf);
}

pld_status engine_start(struct engine *engine, const pld_config *config,
                        const struct allotment *allotment) {
    *engine = (struct engine){.is_own = !starpu_is_initialized(),
                              .no_gpu = "StarPU has no CUDA worker that Pleiad may use"};
    if (!engine->is_own) {
        engine->is_running = !starpu_init(NULL);
        return engine->is_running ? PLD_OK
                                  : error_set(PLD_E_CONFIG, "pld_init: cannot join StarPU");
    }

    struct starpu_conf conf;
    starpu_conf_init(&conf);
    conf.precedence_over_environment_variables = 1;
    conf.sched_policy_name = "eager"; /* the cheapest to poll: every task names its worker */
    conf.global_sched_ctx_min_priority = -INT32_MAX; /* or StarPU makes all priorities 0 */
    conf.global_sched_ctx_max_priority = 0;
    conf.catch_signals = 0;
    conf.will_use_mpi = ranks_count() > 1;
    conf.nopencl = conf.nhip = 0;
    if (config->cpus) conf.ncpus = (int)least_of(config->cpus, STARPU_MAXCPUS);
    if (!conf.ncpus) conf.ncpus = 1;
    const int gpus_seen = choose_gpus(engine, &conf, config->gpus, allotment);

    struct calibration calibration;
    const pld_status status = calibration_open(&calibration, 2 * gpus_seen + (conf.ncuda > 0));
    if (status) return status;
    variables[CALIBRATION].value = calibration.folder;
    const char *trace = variables[TRACE_FOLDER].value = tracing_fxt_folder();
    variables[TRACE].value = trace ? "1" : NULL;
    variables[TRACE_FILE].value = trace ? FOLDER_FXT : NULL;
    /* Unbound, no worker is stuck on the caller's core. Several host memories need binding. */
    variables[NOBIND].value = starpu_getenv_number("STARPU_USE_NUMA") > 0 ? NULL : "1";

    environment_set(variables);
    const int error = start_with_a_cpu_worker(&conf);
    environment_restore(variables);
    variables[CALIBRATION].value = NULL;
    calibration_close(&calibration, !error);
    engine->is_running = !error;
    if (error)
        return error_set(PLD_E_CONFIG, "pld_init: StarPU did not start: %s", strerror(-error));
    return PLD_OK;
}

void engine_show_settings(const struct engine *engine, bool shown) {
    if (engine->is_own) (shown ? environment_set : environment_restore)(variables);
}

void engine_stop(struct engine *engine) {
    if (!engine->is_running) return;
    engine->is_running = false;
    engine_show_settings(engine, true);
    starpu_shutdown();
    engine_show_settings(engine, false);
}
