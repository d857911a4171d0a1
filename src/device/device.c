#include "device/device.h"

#include "codelets/common/kernel.h"
#include "device/survey.h"
#include "net/cluster.h"

#include <stdio.h>
#include <stdlib.h>

static struct table {
    struct device *devices;
    int *hosts; /* each rank's main host memory */
    int count, gpus, local_count, local_gpus;
    int64_t tile_bytes;
    const struct device *locals[MOST_DEVICES];
    char why_no_gpu[ERROR_BYTES / 2];
} table;

int devices_count(void) { return table.count; }
int devices_gpu_count(void) { return table.gpus; }
int64_t devices_tile_bytes(void) { return table.tile_bytes; }
const char *devices_why_no_gpu(void) { return table.why_no_gpu; }
const struct device *device_at(int index) { return &table.devices[index]; }
const struct device *device_host_of(int rank) { return device_at(table.hosts[rank]); }

int local_count(void) { return table.local_count; }
int local_gpu_count(void) { return table.local_gpus; }
const struct device *local_device(int slot) { return table.locals[slot]; }
const struct device *device_main_host(void) { return local_device(table.local_gpus); }
bool device_is_local(const struct device *device) { return device->info.rank == ranks_own(); }

int64_t devices_least_gpu_bytes(void) {
    int64_t least = INT64_MAX;
    for (int i = 0; i < table.gpus; i++) least = least_of(least, device_at(i)->capacity);
    return least;
}

const struct device *device_of_node(unsigned node) {
    for (int slot = 0; slot < table.local_count; slot++)
        if (local_device(slot)->node == node) return local_device(slot);
    return NULL;
}

const struct device *device_of_ordinal(int ordinal) {
    for (int slot = 0; slot < table.local_gpus; slot++)
        if (local_device(slot)->info.cuda_ordinal == ordinal) return local_device(slot);
    return NULL;
}

static void list(const struct survey *surveys, bool gpus) {
    for (int rank = 0; rank < ranks_count(); rank++) {
        const struct survey *survey = &surveys[rank];
        table.hosts[rank] = table.count;
        if (!rank || survey->tile_bytes < table.tile_bytes) table.tile_bytes = survey->tile_bytes;
        for (int slot = gpus ? 0 : survey->gpus; slot < (gpus ? survey->gpus : survey->count);
             slot++) {
            struct device *device = &table.devices[table.count];
            *device = survey->devices[slot];
            device->index = table.count++;
            if (device_is_local(device)) table.locals[slot] = device;
        }
    }
}

pld_status devices_start(const struct survey *own, const char *no_gpu) {
    const size_t ranks = (size_t)ranks_count();
    struct survey *surveys = malloc(ranks * sizeof *surveys);
    table.devices = malloc(ranks * sizeof own->devices);
    table.hosts = malloc(ranks * sizeof *table.hosts);
    const bool has_memory = surveys && table.devices && table.hosts;
    const pld_status status = ranks_have_enough(has_memory, "host memory");
    if (!status && has_memory) {
        ranks_gather(surveys, own, sizeof *own);
        list(surveys, true);
        table.gpus = table.count;
        list(surveys, false);
        table.local_count = own->count;
        table.local_gpus = own->gpus;
        snprintf(table.why_no_gpu, sizeof table.why_no_gpu, "%s",
                 in_cluster() ? "no rank has one" : no_gpu);
    }
    free(surveys);
    return status;
}

void devices_stop(void) {
    free(table.devices);
    free(table.hosts);
    table = (struct table){0};
}
