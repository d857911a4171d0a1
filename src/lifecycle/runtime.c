#include "lifecycle/runtime.h"

#include "base/clock.h"
#include "base/float_state.h"
#include "base/pause.h"
#include "base/state.h"
#include "base/threads.h"
#include "call/graph.h"
#include "codelets/factor/factor.h"
#include "codelets/fourier/plans.h"
#include "codelets/product/product.h"
#include "device/counters.h"
#include "device/gpu.h"
#include "device/host_memory.h"
#include "device/pool.h"
#include "device/survey.h"
#include "future/callbacks.h"
#include "future/future.h"
#include "future/sequel.h"
#include "future/throttle.h"
#include "lifecycle/config.h"
#include "lifecycle/process_exit.h"
#include "net/cluster.h"
#include "ops/arrays/lifetime.h"
#include "task/message.h"
#include "task/window/window.h"
#include "task/workers/engine.h"
#include "task/workers/workers.h"
#include "trace/record/trace.h"
#include "trace/record/tracing.h"

#include <stdio.h>

static pthread_mutex_t life_lock = PTHREAD_MUTEX_INITIALIZER;
static bool was_forked_while_running;
static struct engine engine;

const char *pld_version(void) { return PACKAGE_VERSION; }
int pld_rank(void) { return ranks_own(); }
int pld_rank_count(void) { return ranks_count(); }

struct start {
    pld_config config;
    pld_status status;
    char message[ERROR_BYTES];
};

static void stop(void *unused) {
    (void)unused;
    host_memory_pin(false);
    window_stop();
    callbacks_stop();
    trace_stop();
    workers_rouse();
    messages_stop();
    plans_stop();
#ifdef HAVE_CUDA
    product_cuda_stop();
    solver_stop();
#endif
    engine_stop(&engine);
    for (int i = 0; i < local_count(); i++) pool_trim(local_device(i));
    gpu_copy_stop();
    workers_stop();
    devices_stop();
}

static pld_status start_messages(const pld_config *config) {
    engine_show_settings(&engine, true);
    const bool started =
        messages_start(ranks_all(engine.is_own && tracing_fxt_folder()), config->gpu_messages);
    engine_show_settings(&engine, false);
    return ranks_have_enough(started, "host memory");
}

/* Each step ends in agreement, so that the ranks start together or not at all. */
static pld_status start_parts(pld_config *config) {
    struct allotment allotment;
    struct survey survey;
    threads_note_cores();
    pld_status status = neighbours_allot(&allotment, config);
    if (!config->cpus) config->cpus = allotment.cores;
    if (!status) status = tracing_open(config->trace);
    if (!status) status = ranks_agree(engine_start(&engine, config, &allotment));
    if (!status) status = ranks_agree(survey_devices(&survey, config, &allotment, engine.no_gpu));
    if (!status) status = devices_start(&survey, engine.no_gpu);
    pools_start();
    if (!status) status = ranks_agree(workers_start(engine.is_own));
    if (!status) status = ranks_have_enough(callbacks_start(), "thread for callbacks");
    if (!status)
        status = ranks_have_enough(window_start(config->window != PLD_NONE, engine.is_own),
                                   "thread for the window");
    if (!status) status = start_messages(config);
    if (status) return status;

    int64_t least_capacity = INT64_MAX;
    for (int i = 0; i < local_count(); i++)
        least_capacity = least_of(least_capacity, local_device(i)->capacity);
    throttle_start(least_capacity / 16, ranks_all_stand_still);
    futures_start(window_hurry);
    sequels_start(graph_drop_recording);
    host_memory_pin(local_gpu_count() > 0);
    counters_reset();
    tracing_start();
    operations_start(local_gpu_count() ? GPU_POLL_SECONDS : POLL_SECONDS, in_cluster());
    return PLD_OK;
}

static const char OWN_THREAD[] = "thread to start on";

/* This never runs on the caller's thread. StarPU binds the thread that starts it and sets its CUDA
 * device; and one that was built with PAPI can hang if it later stops on such a thread. */
static void start(void *argument) {
    struct start *job = argument;
    const pld_status agreed = ranks_have_enough(true, OWN_THREAD);
    job->status = agreed ? agreed : start_parts(&job->config);
    snprintf(job->message, sizeof job->message, "%s", pld_error());
    if (agreed || !job->status) return;
    stop(NULL);
    tracing_cancel();
}

/* The child has none of the workers, so its calls must fail rather than wait for them. */
static void abandon_in_child(void) {
    if (!runtime_is_running()) return;
    runtime_abandon();
    was_forked_while_running = true;
    exit_guard(false);
    pthread_mutex_init(&life_lock, NULL);
    operations_abandon();
    ranks_abandon();
}

static void watch_forks(void) { pthread_atfork(NULL, NULL, abandon_in_child); }

static pld_status init(const pld_config *config, const void *communicator) {
    if (runtime_is_running())
        return error_set(PLD_E_CONFIG, "pld_init: already running; call pld_shutdown first");
    if (was_forked_while_running)
        return error_set(PLD_E_CONFIG, "pld_init: this process was forked while the runtime ran; "
                                       "fork before pld_init, or after pld_shutdown");
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    struct start job = {.status = PLD_OK};
    pld_status status = config_resolve(&job.config, config);
    if (communicator || job.config.cluster == 1) {
        const pld_status joined = ranks_join(communicator);
        if (joined) return joined;
    }
    if (!cluster_start(messages_abandon))
        status = error_set(PLD_E_MEMORY, "pld_init: no host memory is left");
    else
        status = ranks_agree(status);
    if (!status && !thread_try_apart(start, &job)) status = ranks_have_enough(false, OWN_THREAD);
    if (!status && job.status) status = error_set(job.status, "%s", job.message);
    runtime_set_running(!status);
    exit_guard(!status);
    if (status) cluster_stop();
    if (status) ranks_leave();
    return status;
}

static pld_status check_may_drain(const char *call) {
    if (callbacks_on_this_thread())
        return error_set(PLD_E_CONFIG, "%s: a callback would wait for itself", call);
    if (!runtime_is_running()) return error_set(PLD_E_CONFIG, "%s: " NOT_RUNNING, call);
    return graph_check_may_wait(call);
}

pld_status runtime_start(const pld_config *config, const void *communicator) {
    if (callbacks_on_this_thread()) return error_set(PLD_E_CONFIG, "pld_init: already running");
    pthread_mutex_lock(&life_lock);
    const struct float_state floats = float_state_enter();
    const pld_status status = init(config, communicator);
    float_state_leave(floats);
    pthread_mutex_unlock(&life_lock);
    return status;
}

pld_status pld_init(const pld_config *config) { return runtime_start(config, NULL); }

static pld_status tell_and_drop(struct cause *cause) {
    const pld_status status = cluster_tell(cause);
    cause_drop(cause);
    return status;
}

static bool all_has_succeeded(void) {
    window_hurry(true);
    if (!operations_are_over()) return false;
    struct cause *cause = causes_first_untold();
    cause_drop(cause);
    return !cause;
}

pld_status pld_sync(void) {
    const pld_status status = check_may_drain(__func__);
    if (status) return status;
    if (in_cluster() && cluster_meet_if_done(__func__, all_has_succeeded())) return PLD_OK;
    return tell_and_drop(futures_drain());
}

static pld_status shut_down(void) {
    cluster_meet("pld_shutdown");
    arrays_release_all();
    window_hurry(false);
    operations_drain(NULL, NULL);
    arrays_free_all();
    window_hurry(false);
    operations_drain(NULL, NULL);
    pld_status status = tell_and_drop(causes_first_untold());

    runtime_set_running(false);
    exit_guard(false);
    tiles_stop();
    thread_run_apart(stop, NULL);
    operations_stop();
    status = tracing_close(status);
    cluster_stop();
    ranks_leave();
    return status;
}

pld_status pld_shutdown(void) {
    pld_status status = check_may_drain("pld_shutdown");
    if (status) return status;
    pthread_mutex_lock(&life_lock);
    pause_end_for_caller();
    const struct float_state floats = float_state_enter();
    status = runtime_is_running() ? shut_down() : check_may_drain("pld_shutdown");
    float_state_leave(floats);
    pthread_mutex_unlock(&life_lock);
    return status;
}
