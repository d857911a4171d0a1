#include "device/neighbours.h"

#include "base/cgroup.h"
#include "codelets/common/kernel.h"
#include "device/gpu.h"
#include "net/cluster.h"

#include <sched.h>
#include <stdlib.h>

struct claim {
    cpu_set_t cores;
    uint64_t gpus; /* 0: none */
};

pld_status neighbours_allot(struct allotment *allotment, const pld_config *config) {
    *allotment = (struct allotment){.ranks = 1, .gpu_ranks = 1};
    struct claim own = {.gpus = config->gpus == PLD_NONE || !in_cluster() ? 0 : gpu_identity()};
    sched_getaffinity(0, sizeof own.cores, &own.cores);
    struct claim *claims = calloc((size_t)ranks_count(), sizeof *claims);
    const pld_status status = ranks_have_enough(claims, "host memory");

    int index = 0, core_ranks = 1, core_index = 0;
    if (!status && claims) allotment->ranks = ranks_gather_nearby(claims, &own, sizeof own, &index);
    for (int i = 0; claims && i < allotment->ranks; i++) {
        if (i == index) continue;
        cpu_set_t common;
        CPU_AND(&common, &own.cores, &claims[i].cores);
        const bool shares_cores = CPU_COUNT(&common) > 0, shares_gpus = claims[i].gpus == own.gpus;
        core_ranks += shares_cores;
        core_index += shares_cores && i < index;
        allotment->gpu_ranks += shares_gpus;
        allotment->gpu_index += shares_gpus && i < index;
    }
    const int cores = CPU_COUNT(&own.cores);
    if (core_ranks > 1)
        allotment->cores = (int)most_of(1, cores / core_ranks + (core_index < cores % core_ranks));
    free(claims);

    const int64_t quota = most_of(1, cgroup_cores() / allotment->ranks);
    if (quota < (allotment->cores ? allotment->cores : cores)) allotment->cores = (int)quota;
    return status;
}
