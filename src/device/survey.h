/* Finding this process's devices among StarPU's workers. */
#ifndef DEVICE_SURVEY_H
#define DEVICE_SURVEY_H

#include "device/device.h"
#include "device/neighbours.h"

struct survey {
    int count, gpus;
    int64_t tile_bytes;
    struct device devices[MOST_DEVICES];
};

/* `no_gpu` is the reason if there is no GPU. */
pld_status survey_devices(struct survey *survey, const pld_config *config,
                          const struct allotment *allotment, const char *no_gpu);

/* What the system has free now, for one of them. */
int64_t survey_free_bytes(const struct device *device);

#endif
