/* The counts behind pld_get_counters. */
#ifndef DEVICE_COUNTERS_H
#define DEVICE_COUNTERS_H

#include <stdint.h>

enum counter {
    COUNT_CPU_TASKS,
    COUNT_GPU_TASKS,
    COUNT_BYTES_TO_GPUS,
    COUNT_BYTES_FROM_GPUS,
    COUNT_BYTES_BETWEEN_DEVICES,
    COUNT_BYTES_SENT_TO_RANKS,

    /* Only for tests. Those above count a bundle as one task. */
    COUNT_KERNELS,
    COUNT_PASSES,
    COUNT_REPEATS,
    COUNT_RUN_BY_CALLERS,
    COUNT_SCRIPTS,
    COUNT_PIECES, /* that a rank has looked at, whether or not they concerned it */
    COUNTERS
};

void counters_reset(void);
void counters_add(enum counter counter, int64_t amount);
int64_t counter_value(enum counter counter);

#endif
