/* The table of devices. It is the same on every rank, and does not change while the runtime runs.
 */
#ifndef DEVICE_DEVICE_H
#define DEVICE_DEVICE_H

#include <pleiad/device.h>
#include <pleiad/runtime.h>
#include <stddef.h>

enum { MOST_DEVICES = 32 }; /* in one process */

struct device {
    pld_device info;  /* with free_bytes as at the start */
    int index;        /* in the table */
    int slot;         /* among its process's devices */
    int team;         /* threads in its usual OpenMP team */
    unsigned node;    /* StarPU's memory node */
    int64_t capacity; /* bytes that tiles may take */
    double bandwidth; /* of its memory, in bytes a second */
    double speed;     /* by which arrays are shared out */
    double link;      /* bytes a second between it and the main host memory */
    double flops;     /* a second, in double precision */
};

/* Collective: joins every rank's survey. `no_gpu` is the reason if this one has no GPU. */
struct survey;
pld_status devices_start(const struct survey *own, const char *no_gpu);
void devices_stop(void);

int devices_count(void);
int devices_gpu_count(void);
int64_t devices_tile_bytes(void);      /* all ranks cut alike, by the least setting; or INT64_MAX */
int64_t devices_least_gpu_bytes(void); /* the least capacity among all ranks' GPUs, or INT64_MAX */
const char *devices_why_no_gpu(void);
const struct device *device_at(int index);

/* A rank's first host memory, where the caller's own memory is taken to be. */
const struct device *device_host_of(int rank);

/* This process's devices, GPUs first. */
int local_count(void);
int local_gpu_count(void);
const struct device *local_device(int slot);
const struct device *device_main_host(void);
const struct device *device_of_node(unsigned node); /* NULL if Pleiad does not use it */
const struct device *device_of_ordinal(int ordinal);
bool device_is_local(const struct device *device);

#endif
