/* Estimates of time, in seconds. They depend on the table of devices alone, so a first run chooses
 * as well as any other. */
#ifndef DEVICE_COST_H
#define DEVICE_COST_H

#include "device/device.h"

struct work {
    double bytes;       /* read and written */
    double flops;       /* double-precision operations, or what takes as long */
    double gpu_seconds; /* a floor on a GPU: steps that follow one another, or many launches */
};

double cost_on(const struct device *device, struct work work);
double cost_on_one_core(const struct device *host, struct work work);
double cost_of_a_task(const struct device *device); /* which those include */
double cost_of_moving(int64_t bytes, const struct device *from, const struct device *to);

/* 1, the host's usual team, or for a long task all its cores; at most `allowed` unless that is 0.
 * OpenMP ends the threads that a smaller team leaves out, so other sizes would not pay. */
int cost_threads(const struct device *host, struct work work, int allowed);

#endif
