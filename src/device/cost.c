#include "device/cost.h"

#define CPU_TASK_SECONDS 4e-6
#define GPU_TASK_SECONDS 20e-6
#define TEAM_SECONDS 40e-6 /* to start and join */
#define LONG_SECONDS 20e-3 /* many time slices */
#define TRANSFER_SECONDS 20e-6
#define ONE_CORE_BANDWIDTH 12e9
#define CACHE_BYTES_PER_CORE 1.5e6
#define CACHE_BANDWIDTH_PER_CORE 30e9
#define SUSTAINED 0.3 /* of the peak flops */

/* Unlike fmin and fmax these are inlined, and every call of the library comes here. */
static double lesser(double a, double b) { return a < b ? a : b; }
static double greater(double a, double b) { return a > b ? a : b; }

static double on_cores(const struct device *host, struct work work, int cores) {
    double bandwidth = lesser(host->bandwidth, cores * ONE_CORE_BANDWIDTH);
    if (work.bytes <= cores * CACHE_BYTES_PER_CORE) bandwidth = cores * CACHE_BANDWIDTH_PER_CORE;
    return greater(work.bytes / bandwidth,
                   work.flops / (SUSTAINED * host->flops * cores / host->info.cores));
}

int cost_threads(const struct device *host, struct work work, int allowed) {
    if (on_cores(host, work, 1) < 3 * TEAM_SECONDS) return 1;
    const int cores = host->info.cores;
    const int threads = on_cores(host, work, cores) > LONG_SECONDS ? cores : host->team;
    return allowed && allowed < threads ? allowed : threads;
}

double cost_of_a_task(const struct device *device) {
    return device->info.is_gpu ? GPU_TASK_SECONDS : CPU_TASK_SECONDS;
}

double cost_on(const struct device *device, struct work work) {
    if (device->info.is_gpu)
        return GPU_TASK_SECONDS +
               greater(work.gpu_seconds, greater(work.bytes / device->bandwidth,
                                                 work.flops / (SUSTAINED * device->flops)));
    const int threads = cost_threads(device, work, 0);
    return CPU_TASK_SECONDS + (threads > 1 ? TEAM_SECONDS : 0) + on_cores(device, work, threads);
}

double cost_on_one_core(const struct device *host, struct work work) {
    return CPU_TASK_SECONDS + on_cores(host, work, 1);
}

double cost_of_moving(int64_t bytes, const struct device *from, const struct device *to) {
    return TRANSFER_SECONDS + (double)bytes / lesser(from->link, to->link);
}
