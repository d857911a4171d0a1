#include "task/task.h"

#include "base/place.h"
#include "device/gpu.h"
#include "device/pool.h"
#include "net/cluster.h"
#include "task/window/bundle.h"
#include "task/window/window.h"

#include <inttypes.h>
#include <math.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

static bool is_serial(const struct task_request *request) {
    return request->kernel && request->kernel->is_serial;
}

struct task_needs task_needs_of(const struct task_request *request, const pld_tile *tiles) {
    const struct kernel *kernel = request->kernel;
    const struct device *device = request->device;
    struct work work = {.flops = request->flops};
    for (int i = 0; i < request->count && kernel; i++)
        if (request->operands[i].tile)
            work.bytes += (double)tile_elements(&tiles[i]) * (double)type_size(tiles[i].type);
    struct task_needs needs = {.threads = 1, .seconds = cost_on(device, work)};
    size_t bytes = 0;
    if (!device->info.is_gpu) {
        if (!is_serial(request) && !request->is_one_of_many)
            needs.threads = cost_threads(device, work, request->threads);
        else
            needs.seconds = cost_on_one_core(device, work);
        if (kernel && kernel->cpu_scratch)
            bytes = kernel->cpu_scratch(tiles, request->argument, needs.threads);
    } else if (kernel && kernel->cuda_scratch) {
        const bool entered = gpu_enter(device->info.cuda_ordinal);
        bytes = kernel->cuda_scratch(tiles, request->argument);
        gpu_leave(entered);
    }
    needs.scratch_bytes = bytes > KERNEL_CHEAP_SCRATCH ? (int64_t)bytes : 0;
    return needs;
}

/* A copy of more bytes takes other threads, and may wait for them. */
enum { SMALL_TRANSFER_BYTES = 64 << 10 };

static void describe_uses(struct task *task, const struct task_request *request) {
    for (int i = 0; i < request->count + request->unseen_count; i++) {
        const struct task_operand *operand = &request->operands[i];
        const struct tile *tile = operand->tile;
        struct use *use = &task->uses[i];
        use->tile = operand->tile, use->offset = 0, use->cutout = operand->cutout;
        use->reads = operand->access != PLD_WRITE, use->writes = operand->access != PLD_READ;
        use->renews = operand->renews, use->is_new = tile && !tile->owner, use->changes = false;
        if (i < task->count) task->tiles[i] = operand->part;
        task->is_alone |= use->cutout.plan != NULL;
        if (!tile) continue;
        use->footing = operand->footing;
        if (i < task->count)
            use->offset = footing_fit(&use->footing, &task->tiles[i], tile, task->device);
        if (!use->footing.area.to[AREA_LINES]) use->footing.area = tile->area;
        use->changes =
            use->writes || use->renews || use->is_new; /* earlier readers must see the mark */
        const uint32_t own = 1U << task->device->slot;
        task->must_fetch |=
            !use->is_new && (use->changes ? tile->present != own : !(tile->present & own));
    }
    const pld_tile *moved = task->tiles;
    task->is_alone |= task->kernel && task->kernel->is_transfer &&
                      tile_elements(moved) * (int64_t)type_size(moved->type) > SMALL_TRANSFER_BYTES;
}

static struct task *new_task(struct operation *operation, const struct task_request *request) {
    const size_t count = (size_t)request->count, align = alignof(max_align_t);
    const size_t uses = count + (size_t)request->unseen_count;
    const size_t head =
        sizeof(struct task) + uses * sizeof(struct use) + (count + TILE_EXTRAS) * sizeof(pld_tile);
    const size_t argument_at = (head + align - 1) / align * align;
    const size_t bytes = argument_at + request->argument_bytes;
    const bool is_recycled = bytes <= task_recycler.bytes;
    struct task *task = is_recycled ? recycler_take(&task_recycler, bytes) : malloc(bytes);
    if (!task) return NULL;
    *task = (struct task){.operation = operation,
                          .call = request->call ? request->call : operation->call,
                          .reporter = request->reporter ? request->reporter : request->call,
                          .kernel = request->kernel,
                          .device = request->device,
                          .flops = request->flops,
                          .argument_bytes = request->argument_bytes,
                          .most_workers = request->threads,
                          .priority = priority_present(),
                          .count = request->count,
                          .use_count = (int)uses,
                          .role = request->role,
                          .errand = request->errand,
                          .roaming = {.choices = request->choices},
                          .is_throttled = !operation->holdup.slots && request->role != TASK_ORDERS,
                          .is_recycled = is_recycled,
                          .is_alone = is_serial(request) || request->role ||
                                      (request->errand && !request->errand->try_now),
                          .uses = (struct use *)(task + 1),
                          .argument = (char *)task + argument_at};
    task->tiles = (pld_tile *)(task->uses + uses);
    if (request->argument_bytes) memcpy(task->argument, request->argument, request->argument_bytes);
    for (size_t i = count; i < count + TILE_EXTRAS; i++) task->tiles[i].data = NULL;
    describe_uses(task, request);

    task->needs = request->needs ? *request->needs : task_needs_of(request, task->tiles);
    if (is_serial(request)) task->needs.seconds = fmax(task->needs.seconds, UNKNOWN_SECONDS);
    task->for_leader = task->needs.threads > 1 ||
                       (request->threads && !is_serial(request) && !request->is_one_of_many);
    return task;
}

static bool is_first_use(const struct task *task, int index) {
    for (int i = 0; i < index; i++)
        if (task->uses[i].tile == task->uses[index].tile) return false;
    return task->uses[index].tile != NULL;
}

/* Other ranks would not know of a refusal; there the task fails when its pool is exhausted. */
static bool fits(struct operation *operation, const struct task *task, int64_t scratch) {
    if (in_cluster() || task->role) return true;
    const struct device *device = task->device;
    int64_t bytes = scratch ? pool_footprint(scratch) : 0;
    for (int i = 0; i < task->count; i++)
        if (is_first_use(task, i) && task->uses[i].tile->home != device)
            bytes += pool_footprint(task->uses[i].tile->planned_bytes);
    if (bytes > device->capacity)
        operation_refuse(operation, PLD_E_MEMORY,
                         "it needs %" PRId64 " bytes at once on device %d (%s), which has %" PRId64
                         " for arrays and workspace",
                         bytes, device->index, device->info.name, device->capacity);
    return bytes <= device->capacity;
}

static bool equip(struct task *task) {
    const int64_t bytes = task->needs.scratch_bytes;
    const size_t most_buffers = (size_t)task->use_count + 1;
    const bool has_many = most_buffers > STARPU_NMAXBUFS;
    if (bytes) task->scratch = tile_new((struct tile_shape){bytes, 1, bytes}, NULL, NULL);
    if (has_many) task->handles = malloc(most_buffers * sizeof(starpu_data_handle_t));
    if (has_many) task->modes = malloc(most_buffers * sizeof(enum starpu_data_access_mode));
    if ((!bytes || task->scratch) && (!has_many || (task->handles && task->modes))) return true;
    if (task->scratch) tile_destroy(task->scratch);
    free(task->handles), free(task->modes);
    return false;
}

static bool writes_a_tile(const struct task *task) {
    for (int i = 0; i < task->count; i++)
        if (task->uses[i].tile && task->uses[i].writes) return true;
    return false;
}

static void plan_uses(const struct task *task, bool may_be_long) {
    const bool roams = task->roaming.choices;
    EACH_USE(use, task) {
        struct tile *tile = use->tile;
        tile_plan_use(tile, task->device, roams ? tile->area : use->footing.area, use->changes);
        tile->has_left_home |= roams && use->changes;
        tile->is_read_at_length |= may_be_long && !use->changes;
    }
}

static void enter(struct task *task, const struct task_request *request) {
    plan_uses(task, request->may_be_long);
    if (trace_is_on())
        task->note =
            trace_note(task->call, request->purpose ? request->purpose : task_function(task));
    task->purpose = request->purpose;
    window_add(task);
}

static void submit(struct operation *operation, const struct task_request *request) {
    struct task *task = new_task(operation, request);
    if (!task || !fits(operation, task, task->needs.scratch_bytes) || !equip(task)) {
        operation_refuse(operation, PLD_E_MEMORY, "no host memory is left for a task");
        free(task);
        return;
    }
    operation_hold(operation);
    if (!writes_a_tile(task) && !task->errand) task->observer = operation->observer;
    if (task->observer) task->observer->begun(task->observer);
    enter(task, request);
}

bool task_launch_order(const struct task_request *request) {
    static struct operation none; /* which is not in the store, and so never ends */
    struct task *task = new_task(&none, request);
    const bool is_made = task && equip(task);
    if (is_made)
        enter(task, request);
    else
        free(task);
    return is_made;
}

/* The first task to read a new tile also writes its zeros. If that one is held up, later readers
 * would be too, so another writes them. */
static void zero_new_inputs(struct operation *operation, const struct task_request *request) {
    for (int i = 0; i < request->count && !operation->refused; i++) {
        struct tile *tile = request->operands[i].tile;
        if (!tile || tile->owner || tile->temporary || request->operands[i].access != PLD_READ)
            continue;
        const struct task_operand operand = {.tile = tile, .access = PLD_READ};
        submit(operation,
               &(struct task_request){.device = request->device, .count = 1, .operands = &operand});
    }
}

void task_launch(struct operation *operation, const struct task_request *request) {
    if (operation->holdup.slots && !request->errand) zero_new_inputs(operation, request);
    if (!operation->refused) submit(operation, request);
}
