/* Starting and stopping StarPU, or joining one that the program has started. */
#ifndef RUNTIME_ENGINE_H
#define RUNTIME_ENGINE_H

#include "runtime/error.h"

#include <pleiad/runtime.h>

struct engine {
    bool is_own;
    char no_gpu[ERROR_BYTES / 2]; /* why, should it have none */
};

/* Both may change the calling thread's affinity and CUDA device. */
pld_status engine_start(struct engine *engine, const pld_config *config);
void engine_stop(const struct engine *engine);

#endif
