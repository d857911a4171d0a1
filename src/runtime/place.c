#include "runtime/place.h"

enum { KIND, NUMBER }; /* the words of a placement */
enum { ANYWHERE, CPUS, GPUS, ON_DEVICE };

static _Thread_local pld_place current;

pld_place pld_anywhere(void) { return (pld_place){{ANYWHERE, 0}}; }
pld_place pld_cpus(int threads) { return (pld_place){{CPUS, threads}}; }
pld_place pld_gpus(int count) { return (pld_place){{GPUS, count}}; }
pld_place pld_on_device(int device) { return (pld_place){{ON_DEVICE, device}}; }

pld_place pld_use(pld_place place) {
    const pld_place previous = current;
    current = place;
    return previous;
}

struct allowance place_allowance(struct operation *operation) {
    const int number = (int)current.opaque[NUMBER], gpus = devices_gpu_count();
    switch (current.opaque[KIND]) {
    case ANYWHERE: return (struct allowance){.cpus = true, .gpus = gpus > 0};
    case CPUS:
        if (number >= 0) return (struct allowance){.cpus = true, .threads = number};
        operation_refuse(operation, PLD_E_ARGUMENT, "the placement is pld_cpus(%d)", number);
        break;
    case GPUS:
        if (number < 0)
            operation_refuse(operation, PLD_E_ARGUMENT, "the placement is pld_gpus(%d)", number);
        else if (!gpus)
            operation_refuse(operation, PLD_E_DEVICE, "the placement needs a GPU, but %s",
                             devices_why_no_gpu());
        else if (number > gpus)
            operation_refuse(operation, PLD_E_DEVICE,
                             "the placement is pld_gpus(%d), but the number of GPUs is %d", number,
                             gpus);
        else
            return (struct allowance){.gpus = true};
        break;
    case ON_DEVICE:
        if (number >= 0 && number < devices_count()) {
            const struct device *only = device_at(number);
            return (struct allowance){!only->info.is_gpu, only->info.is_gpu, only, 0};
        }
        operation_refuse(operation, PLD_E_DEVICE,
                         "the placement is pld_on_device(%d), but the devices are 0 to %d", number,
                         devices_count() - 1);
        break;
    default: operation_refuse(operation, PLD_E_ARGUMENT, "pld_use was not given a placement");
    }
    return (struct allowance){0};
}
