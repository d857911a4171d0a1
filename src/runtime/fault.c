#include "runtime/fault.h"

#include <stdatomic.h>

static struct { _Atomic int64_t spared, count; } armed[FAULT_KINDS];

void fault_arm(enum fault kind, int64_t spared, int64_t count) {
    armed[kind].spared = spared;
    armed[kind].count = count;
}

bool fault_strikes(enum fault kind) {
    return armed[kind].count > 0 && armed[kind].spared-- <= 0 && armed[kind].count-- > 0;
}
