/* Devices, and the choice of where work runs. */
#ifndef PLEIAD_DEVICE_H
#define PLEIAD_DEVICE_H

#include <pleiad/status.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A device is a memory and the workers beside it. GPUs come first, in CUDA's order, then host
 * memories. In a cluster every rank sees the same list of all devices, each kind in rank order. */
typedef struct {
    char name[128];
    bool is_gpu;
    int rank;
    int cores;                       /* CPU cores in use, or a GPU's multiprocessors */
    int cuda_ordinal;                /* -1 for a host memory */
    int64_t total_bytes, free_bytes; /* within device_bytes; pooled memory counts as free.
                                      * Another rank's is as at pld_init. */
    double peak_gflops;              /* single precision, estimated from cores and clock */
    int64_t reserved[8];
} pld_device;

/* Before pld_init, the counts are 0 and the best device is -1. */
int pld_device_count(void);
int pld_gpu_count(void);
int pld_best_device(void); /* the one with the highest peak_gflops */
pld_status pld_get_device(pld_device *info, int device);

/* A placement says where work runs. One that cannot be met fails each operation with
 * PLD_E_DEVICE. */
typedef struct {
    int64_t opaque[2];
} pld_place;

pld_place pld_anywhere(void);    /* the default: data moves once that pays */
pld_place pld_cpus(int threads); /* 0: as many as help; 1: sequential */
pld_place pld_gpus(int count);   /* 0: as many as help. Arrays first used here are split so. */
pld_place pld_on_device(int device);

/* Sets the placement of this thread's later calls, and returns the previous one. */
pld_place pld_use(pld_place place);

#ifdef __cplusplus
}
#endif

#endif
