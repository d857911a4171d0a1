#include "lifecycle/config.h"

#include "base/error.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct setting {
    const char *field, *variable;
    int64_t value, most;
    bool may_be_none; /* PLD_NONE is allowed, and is what 0 in the environment means */
};

static bool parse(int64_t *value, const char *text, int64_t most) {
    static const char suffixes[] = "KMGT";
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    if (end == text || errno || *value < 0) return false;
    const char *suffix = *end ? strchr(suffixes, toupper((unsigned char)*end)) : NULL;
    const int shift = suffix ? 10 * (int)(suffix - suffixes + 1) : 0;
    if (end[suffix != NULL] || *value > most >> shift) return false;
    *value <<= shift;
    return true;
}

static pld_status resolve(struct setting *setting) {
    const char *text = getenv(setting->variable);
    if (!setting->value && text && *text) {
        if (!parse(&setting->value, text, setting->most))
            return error_set(PLD_E_CONFIG,
                             "pld_init: %s is '%s', not a whole number from 0 to %" PRId64,
                             setting->variable, text, setting->most);
        if (!setting->value && setting->may_be_none) setting->value = PLD_NONE;
    }
    if (setting->value < (setting->may_be_none ? PLD_NONE : 0) || setting->value > setting->most)
        return error_set(PLD_E_CONFIG, "pld_init: %s is %" PRId64 ", not from 0 to %" PRId64 "%s",
                         setting->field, setting->value, setting->most,
                         setting->may_be_none ? " or PLD_NONE" : "");
    return PLD_OK;
}

pld_status config_resolve(pld_config *config, const pld_config *given) {
    *config = given ? *given : (pld_config){0};
    enum { CPUS, GPUS, CLUSTER, TILE_BYTES, DEVICE_BYTES, WINDOW, GPU_MESSAGES, SETTINGS };
    enum { MOST_CPUS = 4096 };
    struct setting settings[SETTINGS] = {
        {"cpus", "PLEIAD_CPUS", config->cpus, MOST_CPUS, false},
        {"gpus", "PLEIAD_GPUS", config->gpus, INT_MAX, true},
        {"cluster", "PLEIAD_CLUSTER", config->cluster, 1, true},
        {"tile_bytes", "PLEIAD_TILE_BYTES", config->tile_bytes, INT64_MAX, false},
        {"device_bytes", "PLEIAD_DEVICE_BYTES", config->device_bytes, INT64_MAX, false},
        {"window", "PLEIAD_WINDOW", config->window, 1, true},
        {"gpu_messages", "PLEIAD_GPU_MESSAGES", config->gpu_messages, 1, true}};
    /* All are resolved, so that a rank with one bad setting still meets the others to say so. */
    pld_status status = PLD_OK;
    for (int i = 0; i < SETTINGS; i++)
        if (resolve(&settings[i])) status = PLD_E_CONFIG;
    config->cpus = (int)settings[CPUS].value;
    config->gpus = (int)settings[GPUS].value;
    config->cluster = (int)settings[CLUSTER].value;
    config->tile_bytes = settings[TILE_BYTES].value;
    config->device_bytes = settings[DEVICE_BYTES].value;
    config->window = settings[WINDOW].value;
    config->gpu_messages = settings[GPU_MESSAGES].value;
    if (!config->trace) config->trace = getenv("PLEIAD_TRACE");
    if (config->trace && !*config->trace) config->trace = NULL;
    if (RESERVED_IS_ZERO(config)) return status;
    return error_set(PLD_E_CONFIG, "pld_init: the reserved fields of config must be zero");
}
