#include "device/survey.h"

#include "base/cgroup.h"
#include "base/error.h"
#include "codelets/common/kernel.h"
#include "device/gpu.h"
#include "net/ranks.h"

#include <math.h>
#include <sched.h>
#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Typical of a server's core. Placement needs them only within a factor of two. */
#define CORE_BANDWIDTH 6e9
#define LEAST_HOST_BANDWIDTH 12e9
#define MOST_HOST_BANDWIDTH 300e9
#define MAIN_HOST_LINK 40e9 /* so that it never limits a transfer */
#define OTHER_HOST_LINK 8e9
#define CORE_FLOPS_PER_CYCLE 16 /* in double precision */

/* The text after "key :" in a file of /proc, or `value` as it was. */
static void read_field(char *value, size_t size, const char *path, const char *key) {
    FILE *file = fopen(path, "re");
    if (!file) return;
    for (char line[256]; fgets(line, sizeof line, file);) {
        const char *text = strchr(line, ':');
        if (!text || strncmp(line, key, strlen(key)) != 0) continue;
        text += 1 + strspn(text + 1, " \t");
        snprintf(value, size, "%.*s", (int)strcspn(text, "\n"), text);
        break;
    }
    fclose(file);
}

static struct device *add(struct survey *survey, unsigned node, int ordinal) {
    struct device *device = &survey->devices[survey->count];
    *device = (struct device){
        .info = {.is_gpu = ordinal >= 0, .rank = ranks_own(), .cuda_ordinal = ordinal},
        .slot = survey->count++,
        .node = node};
    return device;
}

static void add_gpu(struct survey *survey, unsigned node, int64_t device_bytes) {
    struct device *gpu = add(survey, node, starpu_memory_node_get_devid(node));
    survey->gpus++;
    gpu_describe(gpu);
    gpu->speed = gpu->bandwidth;
    gpu->capacity = starpu_memory_get_total(node); /* it leaves a tenth to CUDA and the program */
    if (device_bytes) {
        gpu->capacity = least_of(gpu->capacity, device_bytes);
        gpu->info.total_bytes = least_of(gpu->info.total_bytes, device_bytes);
    }
}

static int allowed_cores(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
}

static void describe_host(struct device *host, int host_count, const struct allotment *allotment) {
    char megahertz[32] = "2500";
    snprintf(host->info.name, sizeof host->info.name, "CPU");
    read_field(host->info.name, sizeof host->info.name, "/proc/cpuinfo", "model name");
    read_field(megahertz, sizeof megahertz, "/proc/cpuinfo", "cpu MHz");
    const double hertz = 1e6 * fmax(1000, (double)strtol(megahertz, NULL, 10));
    const int cores = host->info.cores;
    host->flops = cores * hertz * CORE_FLOPS_PER_CYCLE;
    host->info.peak_gflops = 2e-9 * host->flops;
    host->speed = fmin(MOST_HOST_BANDWIDTH, cores * CORE_BANDWIDTH);
    host->bandwidth = fmax(LEAST_HOST_BANDWIDTH, host->speed);

    /* A team that shares a core with a busy caller waits out a time slice at each barrier, which
     * makes short tasks a hundred times slower. */
    const int ours = allotment->cores ? allotment->cores : allowed_cores();
    host->team = (int)most_of(1, least_of(cores, ours - 1));

    host->capacity = starpu_memory_get_total(host->node);
    if (host->capacity <= 0) host->capacity = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    /* Past a control group's limit the process is killed, so a tenth is left to the program. */
    const int64_t limit = cgroup_memory_limit() / host_count;
    host->info.total_bytes = least_of(host->capacity, limit) / allotment->ranks;
    host->capacity = least_of(host->capacity, limit / 10 * 9) / allotment->ranks;
}

static int workers_at(unsigned node, enum starpu_worker_archtype kind) {
    int count = 0;
    for (unsigned id = 0; id < starpu_worker_get_count(); id++)
        count +=
            starpu_worker_get_memory_node(id) == node && starpu_worker_get_type((int)id) == kind;
    return count;
}

/* A GPU's worker sleeps when it has no task, so a team may use its core too. */
static int cores_of_only_host(const pld_config *config, int workers) {
    return config->cpus ? config->cpus : getenv("STARPU_NCPU") ? workers : allowed_cores();
}

int64_t survey_free_bytes(const struct device *device) {
    if (device->info.is_gpu) return gpu_free_bytes(device->info.cuda_ordinal);
    char kilobytes[32] = "";
    read_field(kilobytes, sizeof kilobytes, "/proc/meminfo", "MemAvailable");
    return least_of(*kilobytes ? strtoll(kilobytes, NULL, 10) * 1024 : device->capacity,
                    cgroup_memory_left());
}

pld_status survey_devices(struct survey *survey, const pld_config *config,
                          const struct allotment *allotment, const char *no_gpu) {
    *survey = (struct survey){.tile_bytes = config->tile_bytes ? config->tile_bytes : INT64_MAX};
    const unsigned nodes = starpu_memory_nodes_get_count();
    const int64_t most_gpus = least_of(config->gpus ? config->gpus : INT32_MAX, MOST_DEVICES / 2);
    for (unsigned node = 0; node < nodes && survey->gpus < most_gpus; node++)
        if (workers_at(node, STARPU_CUDA_WORKER) && !gpu_probe(starpu_memory_node_get_devid(node)))
            add_gpu(survey, node, config->device_bytes);
    for (unsigned node = 0; node < nodes && survey->count < MOST_DEVICES; node++) {
        const int workers = workers_at(node, STARPU_CPU_WORKER);
        if (workers) add(survey, node, -1)->info.cores = workers;
    }

    const int gpus = survey->gpus;
    if (survey->count == gpus)
        return error_set(PLD_E_CONFIG, "pld_init: StarPU was started without a CPU worker");
    if (gpus < config->gpus)
        return error_set(PLD_E_DEVICE, "pld_init: gpus (PLEIAD_GPUS) is %d, but %d can be used%s%s",
                         config->gpus, gpus, gpus ? "" : ": ", gpus ? "" : no_gpu);

    struct device *host = &survey->devices[gpus];
    if (survey->count == gpus + 1) host->info.cores = cores_of_only_host(config, host->info.cores);
    for (struct device *device = survey->devices; device < survey->devices + survey->count;
         device++) {
        if (device >= host) {
            describe_host(device, survey->count - gpus, allotment);
            device->link = device == host ? MAIN_HOST_LINK : OTHER_HOST_LINK;
        }
        device->info.free_bytes = least_of(device->info.total_bytes, survey_free_bytes(device));
    }
    return PLD_OK;
}
