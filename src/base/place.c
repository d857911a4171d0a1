#include "base/place.h"

#include <pleiad/task.h>

static _Thread_local pld_place current;
static _Thread_local int current_priority;

pld_place pld_anywhere(void) { return (pld_place){{PLACE_ANYWHERE, 0}}; }
pld_place pld_cpus(int threads) { return (pld_place){{PLACE_CPUS, threads}}; }
pld_place pld_gpus(int count) { return (pld_place){{PLACE_GPUS, count}}; }
pld_place pld_on_device(int device) { return (pld_place){{PLACE_ON_DEVICE, device}}; }

pld_place pld_use(pld_place place) {
    const pld_place previous = current;
    current = place;
    return previous;
}

pld_place place_present(void) { return current; }

int pld_use_priority(int priority) {
    const int previous = current_priority;
    current_priority = priority;
    return previous;
}

int priority_present(void) { return current_priority; }
