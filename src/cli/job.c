#include "cli/job.h"

#include "base/cgroup.h"
#include "base/launcher.h"
#include "cli/launch.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

/* What starting CUDA costs. */
static const double gpu_start_seconds = 0.5;

static bool is_running, has_failed;
static long own_task;

int job_threads(void) {
    if (is_running) return peers_own_cores();
    /* The runtime judges the setting when it starts. */
    const char *setting = getenv("PLEIAD_CPUS");
    long asked = setting ? strtol(setting, NULL, 10) : 0;
    int all = omp_get_max_threads();
    const int64_t quota = cgroup_cores();
    if (quota < all) all = (int)quota;
    return asked > 0 && asked < all ? (int)asked : all;
}

static bool start(const request *asked, double core_seconds, bool spans) {
    bool gpu_pays = core_seconds / job_threads() > gpu_start_seconds;
    const char *gpus = getenv("PLEIAD_GPUS");
    pld_config config = {.cluster = spans};
    if (asked->on == ON_CPU || (asked->on == ON_ANY && !gpu_pays && !gpus)) config.gpus = PLD_NONE;
    /* StarPU counts the GPUs even if it is to use none, which starts their driver. */
    if (config.gpus == PLD_NONE || (gpus && strcmp(gpus, "0") == 0))
        setenv("CUDA_VISIBLE_DEVICES", "", 1);
    if (pld_init(&config) != PLD_OK) return complain("%s", pld_error());
    is_running = true;
    if (asked->on == ON_CPU) pld_use(pld_cpus(0));
    if (asked->on != ON_GPU) return true;
    pld_use(pld_gpus(asked->gpus));
    /* An empty input would submit no work to fail. */
    int needed = asked->gpus > 0 ? asked->gpus : 1, available = pld_gpu_count();
    return available >= needed ||
           complain("--on gpu needs %d GPU%s, and %d %s available", needed, plural(needed),
                    available, available == 1 ? "is" : "are");
}

bool job_join(const request *asked) {
    const struct launched launched = launched_tasks();
    const char *setting = getenv("PLEIAD_CLUSTER");
    if (setting && strcmp(setting, "0") == 0) return true;
    if (launched.count == 1 && !(setting && strcmp(setting, "1") == 0)) return true;
    own_task = launched.own;
#ifndef HAVE_MPI
    if (launched.count > 1)
        return complain("this build has no MPI, so it cannot span %ld tasks; start one, or set "
                        "PLEIAD_CLUSTER=0 to run each by itself",
                        launched.count);
#endif
    bool may_use_gpus = asked->command & (SORT | EIG | INFO);
    return start(asked, may_use_gpus ? INFINITY : 0, true);
}

bool job_agree(bool done) {
    if (has_failed) return false;
    if (!done && !failure.exit_status) failure.exit_status = EXIT_FAILURE;
    bool spans = pld_rank_count() > 1;
    if (spans && launch_share(&failure, sizeof failure, !done) != PLD_OK) {
        complain("%s", pld_error());
        failure.exit_status = EXIT_FAILURE;
    }
    has_failed = failure.exit_status != EXIT_SUCCESS;
    if (!has_failed) return true;
    if (spans) own_task = pld_rank();
    if (own_task == 0) say_failure();
    /* Tasks that could not meet cannot wait for each other, and a launcher ends them all as soon as
     * one fails. */
    if (own_task > 0 && !spans) sleep(1);
    return false;
}

bool job_start(const request *asked, double core_seconds) {
    return is_running ? job_agree(true) : start(asked, core_seconds, false);
}

bool job_wait(const request *asked, pld_future work, const char *doing) {
    for (int seconds = 1; pld_wait_for(work, 1) == PLD_E_TIMEOUT; seconds++)
        progress_show(doing, seconds);
    pld_status status = pld_wait(work); /* the other ranks' shares too */
    progress_clear();
    return succeeded(asked, status);
}

bool job_stop(bool done) {
    done = job_agree(done);
    if (!is_running) return done;
    is_running = false;
    if (pld_rank_count() > 1) own_task = pld_rank();
    return pld_shutdown() == PLD_OK || !done ? done : job_agree(complain("%s", pld_error()));
}
