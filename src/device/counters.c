#include "device/counters.h"

#include "base/error.h"
#include "base/state.h"
#include "net/ranks.h"

#include <pleiad.h>

static _Atomic int64_t counts[COUNTERS];

void counters_reset(void) {
    for (int i = 0; i < COUNTERS; i++) counts[i] = 0;
}

void counters_add(enum counter counter, int64_t amount) { counts[counter] += amount; }

int64_t counter_value(enum counter counter) { return counts[counter]; }

pld_status pld_get_counters(pld_counters *counters) {
    if (!runtime_is_running()) return error_set(PLD_E_CONFIG, "pld_get_counters: " NOT_RUNNING);
    if (!counters) return error_set(PLD_E_ARGUMENT, "pld_get_counters: counters is NULL");
    *counters = (pld_counters){.cpu_tasks = counts[COUNT_CPU_TASKS],
                               .gpu_tasks = counts[COUNT_GPU_TASKS],
                               .bytes_to_gpus = counts[COUNT_BYTES_TO_GPUS],
                               .bytes_from_gpus = counts[COUNT_BYTES_FROM_GPUS],
                               .bytes_between_devices = counts[COUNT_BYTES_BETWEEN_DEVICES],
                               .bytes_sent_to_ranks = counts[COUNT_BYTES_SENT_TO_RANKS],
                               .messages_sent_to_ranks = ranks_traffic(true).messages};
    return PLD_OK;
}
