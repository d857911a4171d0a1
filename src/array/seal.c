#include "array/seal.h"

#include "array/parcel.h"
#include "runtime/cluster.h"

#include <stdlib.h>

/* Holds that are let go together, once all are granted. */
struct seal {
    struct onlooker onlooker;
    struct operation *operation;
    atomic_int waiting;
    struct held {
        struct tile_hold hold;
        struct held *next;
    } * held;

    /* In a cluster: the tile that carries this rank's outcome, and the holds and tasks that it
     * waits for. */
    struct tile_hold outcome;
    atomic_int waiting_here;
};

static void let_go(struct tile_hold hold, struct operation *operation) {
    if (operation->cause && !hold.tile->mark) tile_mark(hold.tile, operation);
    tile_let_go(hold);
}

static void count_down(void *argument) {
    struct seal *seal = argument;
    if (--seal->waiting) return;
    for (struct held *held = seal->held, *next; held; held = next) {
        next = held->next;
        let_go(held->hold, seal->operation);
        free(held);
    }
    operation_release(seal->operation);
    free(seal);
}

static void count_down_here(void *argument) {
    struct seal *seal = argument;
    if (--seal->waiting_here) return;
    if (seal->outcome.tile) let_go(seal->outcome, seal->operation);
    count_down(seal);
}

static void task_begun(struct onlooker *onlooker) { ((struct seal *)onlooker)->waiting_here++; }
static void task_over(struct onlooker *onlooker) { count_down_here(onlooker); }

struct seal *seal_new(struct call *call) {
    struct seal *seal = call_ok(call) ? malloc(sizeof *seal) : NULL;
    if (!seal) {
        operation_refuse(call->operation, PLD_E_MEMORY, "no host memory is left");
        return NULL;
    }
    *seal =
        (struct seal){{task_begun, task_over}, call->operation, .waiting = 2, .waiting_here = 1};
    call->operation->onlooker = &seal->onlooker;
    operation_hold(call->operation);
    return seal;
}

static void hold(struct call *call, struct seal *seal, struct tile *tile, atomic_int *waiting,
                 void (*granted)(void *)) {
    struct held *held = call_ok(call) ? malloc(sizeof *held) : NULL;
    if (!held) {
        operation_refuse(call->operation, PLD_E_MEMORY, "no host memory is left");
        return;
    }
    *held = (struct held){{tile, NULL}, seal->held};
    seal->held = held;
    ++*waiting;
    tile_hold(held->hold, PLD_WRITE, granted, seal);
}

void seal_add(struct call *call, struct seal *seal, const struct array *array) {
    for (int64_t i = 0; seal && i < array->tile_count; i++)
        if (array->tiles[i]->handle)
            hold(call, seal, array->tiles[i], &seal->waiting_here, count_down_here);
}

/* A mark travels with a parcel, so each rank sends an empty one to the first, which answers all. */
static void confer(struct call *call, struct seal *seal) {
    const struct device *first = device_host_of(0);
    const struct view verdict = call_temporary_vector(call, PLD_I64, 1, first);
    for (int rank = 0; rank < ranks_count() && call_ok(call); rank++) {
        const struct view outcome = call_temporary_vector(call, PLD_I64, 1, device_host_of(rank));
        if (rank == ranks_own() && call_ok(call)) {
            seal->outcome = (struct tile_hold){outcome.array->tiles[0], NULL};
            seal->waiting_here++;
            tile_hold(seal->outcome, PLD_WRITE, count_down_here, seal);
        }
        const struct piece_operand operands[] = {whole_operand(&verdict, PLD_READ_WRITE),
                                                 whole_operand(&outcome, PLD_READ)};
        piece_submit(call, first, &(struct job){0}, 2, operands);
    }
    if (call_ok(call)) parcel_publish(call, verdict.array, 0);
    if (call_ok(call)) hold(call, seal, verdict.array->tiles[0], &seal->waiting, count_down);
}

void seal_close(struct call *call, struct seal *seal) {
    if (!seal) return;
    call->operation->onlooker = NULL;
    if (in_cluster()) confer(call, seal);
    count_down_here(seal);
    count_down(seal); // NOLINT(clang-analyzer-unix.Malloc): this count has kept it alive
}
