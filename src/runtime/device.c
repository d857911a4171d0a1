#include "runtime/device.h"

#include "codelets/kernel.h"
#include "runtime/error.h"
#include "runtime/gpu.h"
#include "runtime/pool.h"
#include "runtime/runtime.h"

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
#define SLOWEST_LINK 4e9
#define FASTEST_LINK 40e9       /* pageable memory is staged, by the CPUs */
#define CORE_FLOPS_PER_CYCLE 16 /* in double precision */

static struct device devices[MOST_DEVICES];
static int device_count, gpus;
static char why_no_gpu[ERROR_BYTES / 2];

int devices_count(void) { return device_count; }
int devices_gpu_count(void) { return gpus; }
const char *devices_why_no_gpu(void) { return why_no_gpu; }
const struct device *device_at(int index) { return &devices[index]; }
const struct device *device_main_host(void) { return &devices[gpus]; }

const struct device *device_of_node(unsigned node) {
    for (int i = 0; i < device_count; i++)
        if (devices[i].node == node) return &devices[i];
    return NULL;
}

const struct device *device_of_ordinal(int ordinal) {
    for (int i = 0; i < gpus; i++)
        if (devices[i].info.cuda_ordinal == ordinal) return &devices[i];
    return NULL;
}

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

static struct device *add(unsigned node, int ordinal) {
    struct device *device = &devices[device_count];
    *device = (struct device){.info = {.is_gpu = ordinal >= 0, .cuda_ordinal = ordinal},
                              .index = device_count,
                              .slot = device_count,
                              .node = node};
    device_count++;
    return device;
}

static void add_gpu(unsigned node, int64_t device_bytes) {
    struct device *gpu = add(node, starpu_memory_node_get_devid(node));
    gpus++;
    gpu_describe(gpu);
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

static void describe_host(struct device *host) {
    char megahertz[32] = "2500";
    strcpy(host->info.name, "CPU"); // NOLINT(clang-analyzer-security.insecureAPI.strcpy)
    read_field(host->info.name, sizeof host->info.name, "/proc/cpuinfo", "model name");
    read_field(megahertz, sizeof megahertz, "/proc/cpuinfo", "cpu MHz");
    const double hertz = 1e6 * fmax(1000, (double)strtol(megahertz, NULL, 10));
    /* A team that shares a core with a busy caller waits out a time slice at each barrier, which
     * makes short tasks a hundred times slower. */
    host->team = (int)most_of(1, least_of(host->info.cores, allowed_cores() - 1));
    host->flops = host->info.cores * hertz * CORE_FLOPS_PER_CYCLE;
    host->info.peak_gflops = 2e-9 * host->flops;
    host->bandwidth =
        fmin(MOST_HOST_BANDWIDTH, fmax(LEAST_HOST_BANDWIDTH, host->info.cores * CORE_BANDWIDTH));
    host->capacity = starpu_memory_get_total(host->node);
    if (host->capacity <= 0) host->capacity = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    host->info.total_bytes = host->capacity;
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

pld_status devices_start(const pld_config *config, const char *no_gpu) {
    const unsigned nodes = starpu_memory_nodes_get_count();
    const int most_gpus =
        config->gpus ? (int)least_of(config->gpus, MOST_DEVICES / 2) : MOST_DEVICES / 2;
    snprintf(why_no_gpu, sizeof why_no_gpu, "%s", no_gpu);
    for (unsigned node = 0; node < nodes && gpus < most_gpus; node++)
        if (workers_at(node, STARPU_CUDA_WORKER) && !gpu_probe(starpu_memory_node_get_devid(node)))
            add_gpu(node, config->device_bytes);
    for (unsigned node = 0; node < nodes && device_count < MOST_DEVICES; node++) {
        const int workers = workers_at(node, STARPU_CPU_WORKER);
        if (workers) add(node, -1)->info.cores = workers;
    }
    if (device_count == gpus + 1)
        devices[gpus].info.cores = cores_of_only_host(config, devices[gpus].info.cores);
    for (int i = gpus; i < device_count; i++) describe_host(&devices[i]);

    if (device_count == gpus)
        return error_set(PLD_E_CONFIG, "pld_init: StarPU was started without a CPU worker");
    for (int i = 0; i < device_count; i++) {
        const double measured =
            1e6 * starpu_transfer_bandwidth(devices[gpus].node, devices[i].node);
        devices[i].link =
            i == gpus ? FASTEST_LINK : fmin(FASTEST_LINK, fmax(SLOWEST_LINK, 0.8 * measured));
    }
    if (gpus < config->gpus)
        return error_set(PLD_E_DEVICE, "pld_init: gpus (PLEIAD_GPUS) is %d, but %d can be used%s%s",
                         config->gpus, gpus, gpus ? "" : ": ", gpus ? "" : no_gpu);
    return PLD_OK;
}

void devices_stop(void) { device_count = gpus = 0; }

int pld_device_count(void) { return runtime_is_running() ? device_count : 0; }
int pld_gpu_count(void) { return runtime_is_running() ? gpus : 0; }

int pld_best_device(void) {
    int best = -1;
    for (int i = 0; i < pld_device_count(); i++)
        if (best < 0 || devices[i].info.peak_gflops > devices[best].info.peak_gflops) best = i;
    return best;
}

static int64_t system_free_bytes(const struct device *device) {
    if (device->info.is_gpu) return gpu_free_bytes(device->info.cuda_ordinal);
    char kilobytes[32] = "";
    read_field(kilobytes, sizeof kilobytes, "/proc/meminfo", "MemAvailable");
    return *kilobytes ? strtoll(kilobytes, NULL, 10) * 1024 : device->capacity;
}

pld_status pld_get_device(pld_device *info, int device) {
    if (!runtime_is_running()) return error_set(PLD_E_CONFIG, "pld_get_device: " NOT_RUNNING);
    if (!info) return error_set(PLD_E_ARGUMENT, "pld_get_device: info is NULL");
    if (device < 0 || device >= device_count)
        return error_set(PLD_E_DEVICE, "pld_get_device: there is no device %d, only 0 to %d",
                         device, device_count - 1);
    int64_t used, kept;
    pool_usage(&used, &kept, &devices[device]);
    *info = devices[device].info;
    info->free_bytes =
        least_of(info->total_bytes - used, system_free_bytes(&devices[device]) + kept);
    return PLD_OK;
}
