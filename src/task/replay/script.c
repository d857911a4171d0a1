#include "task/replay/script.h"

#include "base/fault.h"
#include "base/float_state.h"
#include "device/counters.h"
#include "net/wire.h"
#include "task/cells.h"
#include "task/hold.h"
#include "task/message.h"
#include "task/replay/batch_steps.h"

#include <omp.h>
#include <stddef.h>
#include <stdlib.h>

/* One allocation holds this, then the tiles and the messages. */
struct reading {
    struct errand errand; /* first, so that it leads here */
    struct letter start;  /* which takes it to the wire's thread */
    struct operation *operation;
    struct batch *batch;
    struct step *step;         /* the next */
    struct message **messages; /* from the next, up to a NULL */
    atomic_int ungranted;
    bool is_held;
    int64_t report;
    pld_tile tiles[]; /* the buffers, and a task's extras */
};

static bool is_message(const struct step *step) {
    return step->kernel == &batch_send_kernel || step->kernel == &batch_receive_kernel;
}

bool script_close(struct batch *batch) {
    batch->scratch_bytes = KERNEL_CHEAP_SCRATCH + KERNEL_TICKET_BYTES;
    return batch_close(batch);
}

static struct tile_hold hold_of(const struct reading *reading, int buffer) {
    return (struct tile_hold){reading->batch->buffers[buffer].tile, reading->batch->device};
}

static void open_tiles(struct reading *reading) {
    const struct batch *batch = reading->batch;
    for (int i = 0; i < batch->buffer_count && !reading->operation->cause; i++)
        reading->tiles[i].data =
            tile_open(batch->buffers[i].tile, batch->device, true, NULL, reading->operation);
    if (reading->operation->cause) return;
    pld_tile *extras = reading->tiles + batch->buffer_count;
    extras[TILE_SCRATCH].data = (char *)reading->tiles[BATCH_ARENA].data + batch->temporary_bytes;
    extras[TILE_TICKET].data = (char *)extras[TILE_SCRATCH].data + KERNEL_CHEAP_SCRATCH;
    extras[TILE_REPORT].data = &reading->report;
}

static void finish(struct reading *reading) {
    struct batch *batch = reading->batch;
    struct operation *operation = reading->operation;
    for (int i = 0; i < batch->buffer_count; i++) {
        struct tile *tile = batch->buffers[i].tile;
        if (operation->cause && batch->buffers[i].access != PLD_READ)
            marks_add(&tile->marks, tile->area, operation);
    }
    for (int i = 0; i < batch->buffer_count && reading->is_held; i++)
        tile_let_go(hold_of(reading, i));
    counters_add(COUNT_CPU_TASKS, 1);
    counters_add(COUNT_SCRIPTS, 1);
    free(reading);
    batch_let_go(batch);
    operation_release(operation);
}

static void compute(struct reading *reading, struct step *step) {
    const struct device *device = reading->batch->device;
    const pld_status status = !step->kernel->is_transfer && fault_strikes(FAULT_LAUNCH)
                                  ? kernel_fail(PLD_E_EXECUTION, "a fault was injected")
                                  : batch_run_step(reading->batch, step, reading->tiles, NULL);
    if (status)
        operation_fail_on(reading->operation, status, "the graph", device->index, device->info.name,
                          kernel_take_reason());
}

static char *bytes_of(const struct reading *reading, const struct step *step) {
    const struct spot spot = step->spots[0];
    return spot.buffer < 0 || reading->operation->cause
               ? NULL
               : (char *)reading->tiles[spot.buffer].data + spot.offset;
}

/* Goes on to the end, or to a receive that does not come in time. After a failure only the messages
 * are left to do. A held one does not wait at all. */
static bool go_on(struct reading *reading, double seconds) {
    const struct float_state floats = float_state_enter();
    const int threads = omp_get_max_threads();
    struct step *step = reading->step;
    for (; step; step = step->next) {
        if (step->kernel == &batch_send_kernel)
            message_send_bytes(*reading->messages, bytes_of(reading, step), step->tiles->rows);
        else if (!is_message(step) && !reading->operation->cause)
            compute(reading, step);
        else if (is_message(step) &&
                 (reading->is_held ||
                  !message_receive_within(*reading->messages, bytes_of(reading, step), seconds)))
            break;
        reading->messages += is_message(step);
    }
    omp_set_num_threads(threads);
    float_state_leave(floats);
    reading->step = step;
    if (!step) finish(reading);
    return !step;
}

static bool try_now(struct errand *errand, double seconds) {
    open_tiles((struct reading *)errand);
    return go_on((struct reading *)errand, seconds);
}

/* ---- Once it is handed over, it runs on the wire's thread. */

static void resume(void *argument) {
    struct reading *reading = argument;
    if (go_on(reading, 0)) return;
    const struct step *receive = reading->step;
    reading->step = receive->next;
    message_receive_then(*reading->messages++, bytes_of(reading, receive), resume, reading);
}

static void start(struct letter *letter) {
    struct reading *reading = (struct reading *)((char *)letter - offsetof(struct reading, start));
    open_tiles(reading);
    resume(reading);
}

static void granted(void *argument) {
    struct reading *reading = argument;
    if (!--reading->ungranted) wire_call(&reading->start);
}

static void hand_over(struct errand *errand) {
    struct reading *reading = (struct reading *)errand;
    const int count = errand->count;
    reading->is_held = true;
    reading->ungranted = count + 1;
    for (struct message **message = reading->messages; *message; message++)
        message_enlist(*message);
    for (int i = 0; i < count; i++)
        tile_hold_in_window(hold_of(reading, i), errand->tiles[i].access, granted, reading);
    granted(reading);
}

void script_submit(struct operation *operation, struct batch *batch) {
    const size_t tiles = (size_t)batch->buffer_count + TILE_EXTRAS;
    for (int i = 0; i < batch->buffer_count; i++) cells_join(operation, batch->buffers[i].tile);
    const size_t bytes = sizeof(struct reading) + tiles * sizeof(pld_tile) +
                         (size_t)(batch->step_count + 1) * sizeof(struct message *);
    struct reading *reading = operation->refused ? NULL : operation_needs(operation, malloc(bytes));
    if (!reading) return;
    struct message **messages = (struct message **)(reading->tiles + tiles), **end = messages;
    *reading = (struct reading){{batch->buffer_count, batch->buffers, false, try_now, hand_over},
                                {.done = start},
                                operation,
                                batch,
                                batch->steps,
                                .messages = messages};
    for (const struct step *step = batch->steps; step && !operation->refused; step = step->next)
        if (is_message(step) &&
            (*end = message_new(operation, step->peer, step->kernel == &batch_receive_kernel)))
            end++;
    *end = NULL;
    batch->holds++;
    operation_hold(operation);
    task_launch(operation, &(struct task_request){.device = batch->device,
                                                  .count = batch->buffer_count,
                                                  .operands = batch->buffers,
                                                  .errand = &reading->errand});
    if (!operation->refused) return;
    while (end > messages) message_cancel(*--end);
    free(reading);
    batch->holds--;
    operation_release(operation);
}
