#include "runtime/runtime.h"

#include "codelets/kernel.h"
#include "runtime/callbacks.h"
#include "runtime/config.h"
#include "runtime/counters.h"
#include "runtime/engine.h"
#include "runtime/gpu.h"
#include "runtime/pool.h"
#include "runtime/throttle.h"
#include "runtime/tile.h"
#include "runtime/workers.h"

#include <stdio.h>

static pthread_mutex_t life_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t submission_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool running;
static struct engine engine;
static int64_t tile_bytes;
static _Atomic(const struct runtime_client *) client;

bool runtime_is_running(void) { return running; }
int64_t runtime_tile_bytes(void) { return tile_bytes; }
void runtime_lock(void) { pthread_mutex_lock(&submission_lock); }
void runtime_unlock(void) { pthread_mutex_unlock(&submission_lock); }
void runtime_serve(const struct runtime_client *arrays) { client = arrays; }

const char *pld_version(void) { return PACKAGE_VERSION; }
int pld_rank(void) { return 0; }
int pld_rank_count(void) { return 1; }

struct start {
    pld_config config;
    pld_status status;
    char message[ERROR_BYTES];
};

static void *stop(void *unused) {
    workers_rouse();
    engine_stop(&engine);
    for (int i = 0; i < devices_count(); i++) pool_trim(device_at(i));
    gpu_copy_stop();
    workers_stop();
    devices_stop();
    return unused;
}

static pld_status start_parts(const pld_config *config) {
    pld_status status = devices_start(config, engine.no_gpu);
    pools_start();
    if (!status) status = workers_start(engine.is_own);
    if (!status && !callbacks_start())
        status = error_set(PLD_E_MEMORY, "pld_init: cannot start a thread for callbacks");
    if (status) return status;

    int64_t least_capacity = INT64_MAX;
    for (int i = 0; i < devices_count(); i++)
        least_capacity = least_of(least_capacity, device_at(i)->capacity);
    throttle_start(least_capacity / 16);
    tile_bytes = config->tile_bytes;
    counters_reset();
    operations_start();
    return PLD_OK;
}

static void *start(void *argument) {
    struct start *job = argument;
    job->status = engine_start(&engine, &job->config);
    if (!job->status) {
        job->status = start_parts(&job->config);
        if (job->status) stop(NULL);
    }
    snprintf(job->message, sizeof job->message, "%s", pld_error());
    return NULL;
}

/* StarPU binds the thread that starts it, and sets its CUDA device. */
static bool on_another_thread(void *(*function)(void *), void *argument) {
    pthread_t thread;
    return !pthread_create(&thread, NULL, function, argument) && !pthread_join(thread, NULL);
}

static pld_status init(const pld_config *config) {
    if (running)
        return error_set(PLD_E_CONFIG, "pld_init: already running; call pld_shutdown first");
    struct start job;
    const pld_status status = config_resolve(&job.config, config);
    if (status) return status;
    if (!on_another_thread(start, &job))
        return error_set(PLD_E_MEMORY, "pld_init: cannot start a thread");
    if (job.status) return error_set(job.status, "%s", job.message);
    running = true;
    return PLD_OK;
}

static pld_status check_may_drain(const char *call) {
    if (callbacks_on_this_thread())
        return error_set(PLD_E_CONFIG, "%s: a callback would wait for itself", call);
    return running ? PLD_OK : error_set(PLD_E_CONFIG, "%s: " NOT_RUNNING, call);
}

pld_status pld_init(const pld_config *config) {
    if (callbacks_on_this_thread()) return error_set(PLD_E_CONFIG, "pld_init: already running");
    pthread_mutex_lock(&life_lock);
    const pld_status status = init(config);
    pthread_mutex_unlock(&life_lock);
    return status;
}

pld_status pld_sync(void) {
    const pld_status status = check_may_drain("pld_sync");
    if (status) return status;
    operations_drain();
    return cause_tell(operations_first_untold());
}

static pld_status shut_down(void) {
    const struct runtime_client *arrays = client;
    if (arrays) arrays->release_all();
    operations_drain();
    arrays = client; /* a callback may have made the first array */
    if (arrays) arrays->free_all();
    operations_drain();
    const pld_status status = cause_tell(operations_first_untold());

    running = false;
    tiles_stop();
    callbacks_stop();
    if (!on_another_thread(stop, NULL)) stop(NULL);
    operations_stop();
    return status;
}

pld_status pld_shutdown(void) {
    pld_status status = check_may_drain("pld_shutdown");
    if (status) return status;
    pthread_mutex_lock(&life_lock);
    status = running ? shut_down() : check_may_drain("pld_shutdown");
    pthread_mutex_unlock(&life_lock);
    return status;
}
