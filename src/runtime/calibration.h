/* The folder in which StarPU keeps its measurements of the machine's links. StarPU aborts if it is
 * unwritable or damaged, or if two processes fill it at once. */
#ifndef RUNTIME_CALIBRATION_H
#define RUNTIME_CALIBRATION_H

#include <limits.h>
#include <pleiad/status.h>
#include <stdbool.h>

struct calibration {
    char folder[PATH_MAX];
    int lock;
    bool temporary, complete;
};

/* Finds a folder that is sound or empty, and locks it until calibration_close. */
pld_status calibration_open(struct calibration *calibration, int gpus);
void calibration_close(struct calibration *calibration, bool starpu_started);

#endif
