/* Starting and stopping StarPU, or joining one that the program has started. */
#ifndef TASK_WORKERS_ENGINE_H
#define TASK_WORKERS_ENGINE_H

#include "base/error.h"
#include "device/neighbours.h"

#include <pleiad/runtime.h>

struct engine {
    bool is_running, is_own;
    bool has_host_memories;       /* one for each NUMA node */
    char no_gpu[ERROR_BYTES / 2]; /* why, should it have none */
};

/* Both may change the calling thread's affinity and CUDA device. */
pld_status engine_start(struct engine *engine, const pld_config *config,
                        const struct allotment *allotment);
void engine_stop(struct engine *engine);

/* Puts StarPU's settings in the environment, or takes them out again. StarPU-MPI reads them too. */
void engine_show_settings(const struct engine *engine, bool shown);

#endif
