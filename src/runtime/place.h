/* What this thread's placement allows. */
#ifndef RUNTIME_PLACE_H
#define RUNTIME_PLACE_H

#include "runtime/device.h"
#include "runtime/operation.h"

struct allowance {
    bool cpus, gpus;
    const struct device *only; /* or NULL */
    int threads;               /* 0: as many as help */
};

/* Refuses the operation if the placement cannot be met. */
struct allowance place_allowance(struct operation *operation);

#endif
