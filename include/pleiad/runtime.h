/* Starting, stopping and observing the runtime. */
#ifndef PLEIAD_RUNTIME_H
#define PLEIAD_RUNTIME_H

#include <pleiad/status.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { PLD_NONE = -1 };

/* Zero means default. PLEIAD_<FIELD> in the environment fills a field left zero. */
typedef struct {
    int cpus;             /* cores to use */
    int gpus;             /* GPUs to use; PLD_NONE (PLEIAD_GPUS=0) for none */
    int cluster;          /* 1: span MPI_COMM_WORLD; PLD_NONE (PLEIAD_CLUSTER=0): never */
    int64_t tile_bytes;   /* largest tile, but never less than a row */
    int64_t device_bytes; /* cap on the memory used for arrays and workspace on each GPU */
    const char *trace;    /* folder that receives a trace at pld_shutdown */
    int64_t window;       /* PLD_NONE (PLEIAD_WINDOW=0): fuse and batch no calls, for comparison */
    int64_t gpu_messages; /* 1: give GPU memory to an MPI that says it takes it */
    int64_t reserved[14]; /* must be zero */
} pld_config;

/* Starts the runtime, and StarPU unless the program already has. NULL gives the defaults. */
pld_status pld_init(const pld_config *config);

/* Waits for all work submitted so far, and returns the first cause that nobody was told of. */
pld_status pld_sync(void);

/* Releases acquired arrays, syncs, brings wrapped memory up to date, frees every array and stops.
 * The runtime stops whatever status the sync gives. pld_init may follow. */
pld_status pld_shutdown(void);

/* "MAJOR.MINOR.PATCH" of the library that is loaded. */
const char *pld_version(void);

/* This process's place among those that run the program; 0 of 1 outside a cluster. */
int pld_rank(void);
int pld_rank_count(void);

typedef struct {
    int64_t cpu_tasks, gpu_tasks;           /* calls that share a task count as one */
    int64_t bytes_to_gpus, bytes_from_gpus; /* from and to host memory */
    int64_t bytes_between_devices;          /* GPU to GPU, and host memory to host memory */
    int64_t bytes_sent_to_ranks;
    int64_t messages_sent_to_ranks; /* those that carry data, and those of waits */
    int64_t reserved[15];
} pld_counters;

/* What has run and moved on this rank since pld_init. Does not wait. */
pld_status pld_get_counters(pld_counters *counters);

#ifdef __cplusplus
}
#endif

#endif
