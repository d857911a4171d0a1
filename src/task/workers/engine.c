#include "task/workers/engine.h"

#include "base/environment.h"
#include "codelets/common/kernel.h"
#include "device/gpu.h"
#include "net/ranks.h"
#include "task/workers/bus.h"
#include "task/workers/ready_queue.h"
#include "trace/record/tracing.h"
#include "trace/report/folder.h"

#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The StarPU that Pleiad starts sees only these of the user's STARPU_ variables. Others choose a
 * scheduler, a calibration, a limit on tasks or a kind of memory that Pleiad cannot work with. */
static const char *const users_variables[] = {"STARPU_USE_NUMA",    "STARPU_NCPU",
                                              "STARPU_NCUDA",       "STARPU_LIMIT_CPU_",
                                              "STARPU_LIMIT_CUDA_", "STARPU_WATCHDOG_",
                                              "STARPU_FXT_",        "STARPU_TRACE_BUFFER_SIZE",
                                              "STARPU_PROFILING",   "STARPU_WORKER_STATS",
                                              "STARPU_BUS_STATS",   "STARPU_MPI_STATS",
                                              "STARPU_SILENT",      NULL};

static struct environment_changes changes;

void engine_show_settings(const struct engine *engine, bool shown) {
    if (!shown) environment_restore(&changes);
    if (!shown || !engine->is_own) return;
    environment_hide(&changes, "STARPU_", users_variables);
    environment_suggest(&changes, "STARPU_SILENT", "1");
    /* Otherwise StarPU copies tiles from a GPU to the host when it has nothing else to do. */
    environment_impose(&changes, "STARPU_MINIMUM_CLEAN_BUFFERS", "0");
    environment_impose(&changes, "STARPU_HOSTNAME", BUS_HOST_NAME);
    environment_impose(&changes, "STARPU_USE_NUMA", engine->has_host_memories ? "1" : "0");
    /* Unbound, no worker is stuck on the caller's core. Several host memories need binding. */
    environment_impose(&changes, "STARPU_WORKERS_NOBIND", engine->has_host_memories ? NULL : "1");
    const char *trace = tracing_fxt_folder();
    environment_impose(&changes, "STARPU_FXT_PREFIX", trace);
    environment_impose(&changes, "STARPU_FXT_TRACE", trace ? "1" : NULL);
    environment_impose(&changes, "STARPU_FXT_SUFFIX", trace ? FOLDER_FXT : NULL);
}

/* Ranks that see the same GPUs take turns. One that asks for a number has them even if shared. */
static bool is_allotted(int ordinal, int seen, int wanted, const struct allotment *allotment) {
    if (wanted < 1 || allotment->gpu_ranks == 1)
        return ordinal % allotment->gpu_ranks == allotment->gpu_index;
    return (ordinal + seen - (int64_t)allotment->gpu_index * wanted % seen) % seen < wanted;
}

static void choose_gpus(struct engine *engine, struct starpu_conf *conf, int wanted,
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
}

static int start_with_a_cpu_worker(struct starpu_conf *conf) {
    int error = starpu_init(conf);
    if (error || starpu_cpu_worker_get_count()) return error;
    starpu_shutdown(); /* the GPUs' workers took every core */
    conf->ncpus = 1;
    return starpu_init(conf);
}

static int start_own(struct engine *engine, const pld_config *config,
                     const struct allotment *allotment) {
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    conf.precedence_over_environment_variables = 1;
    conf.sched_policy_name = NULL;
    conf.sched_policy = &ready_queue_policy;
    conf.global_sched_ctx_min_priority = -INT32_MAX; /* or StarPU makes all priorities 0 */
    conf.global_sched_ctx_max_priority = INT32_MAX;
    conf.catch_signals = 0;
    conf.will_use_mpi = ranks_count() > 1;
    conf.nopencl = conf.nhip = 0;
    if (config->cpus) conf.ncpus = (int)least_of(config->cpus, STARPU_MAXCPUS);
    if (!conf.ncpus) conf.ncpus = 1;
    choose_gpus(engine, &conf, config->gpus, allotment);
    return start_with_a_cpu_worker(&conf);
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

    struct bus bus;
    const pld_status status = bus_write(&bus);
    if (status) return status;
    /* StarPU aborts on more NUMA nodes than it was built for. They then count as one memory. */
    const char *numa = getenv("STARPU_USE_NUMA");
    engine->has_host_memories =
        numa && strtol(numa, NULL, 10) > 0 && bus.host_memories <= STARPU_MAXNUMANODES;

    engine_show_settings(engine, true);
    environment_impose(&changes, "STARPU_PERF_MODEL_DIR", bus.folder);
    const int error = start_own(engine, config, allotment);
    engine_show_settings(engine, false);
    bus_remove(&bus);
    engine->is_running = !error;
    if (error)
        return error_set(PLD_E_CONFIG, "pld_init: StarPU did not start: %s", strerror(-error));
    return PLD_OK;
}

void engine_stop(struct engine *engine) {
    if (!engine->is_running) return;
    engine->is_running = false;
    engine_show_settings(engine, true);
    starpu_shutdown();
    engine_show_settings(engine, false);
}
