#include "call/failure_group.h"

#include "array/kept.h"
#include "base/ordering.h"
#include "net/cluster.h"
#include "task/cells.h"
#include "task/message.h"

#include <stdlib.h>

/* Holds that are let go together, once all are granted. */
struct failure_group {
    struct task_observer observer;
    struct operation *operation;
    atomic_int waiting;
    struct held {
        struct tile_hold hold;
        enum group_role role;
        struct held *next;
    } * held;
    void (*told)(void *argument, bool has_failed, int64_t changes);
    void *argument;

    /* In a cluster: the tile that carries this rank's outcome, and the holds and tasks that it
     * waits for. */
    struct tile_hold outcome;
    atomic_int waiting_here;
};

static void let_go(struct tile_hold hold, struct operation *operation) {
    if (operation->cause) marks_add(&hold.tile->marks, hold.tile->area, operation);
    tile_let_go(hold);
}

static void count_down(void *argument) {
    struct failure_group *group = argument;
    ordering_note_start();
    if (--group->waiting) return;
    int64_t changes = 0;
    for (const struct held *held = group->held; held; held = held->next)
        if (held->role == MARKS) changes += tile_changes(held->hold.tile);
    if (group->told) group->told(group->argument, group->operation->cause != NULL, changes);
    for (struct held *held = group->held, *next; held; held = next) {
        next = held->next;
        if (held->role == MARKS)
            let_go(held->hold, group->operation);
        else
            tile_let_go(held->hold);
        free(held);
    }
    operation_release(group->operation);
    free(group);
}

static void count_down_here(void *argument) {
    struct failure_group *group = argument;
    ordering_note_start();
    if (--group->waiting_here) return;
    if (group->outcome.tile) let_go(group->outcome, group->operation);
    count_down(group);
}

static void task_begun(struct task_observer *observer) {
    ((struct failure_group *)observer)->waiting_here++;
}
static void task_over(struct task_observer *observer) { count_down_here(observer); }

struct failure_group *failure_group_new(struct call *call) {
    struct failure_group *group = call_allocate(call, 1, sizeof *group);
    if (!group) return NULL;
    *group = (struct failure_group){
        {task_begun, task_over}, call->operation, .waiting = 2, .waiting_here = 1};
    call->operation->observer = &group->observer;
    operation_hold(call->operation);
    return group;
}

static void hold(struct call *call, struct failure_group *group, struct tile *tile,
                 enum group_role role, atomic_int *waiting, void (*granted)(void *)) {
    struct held *held = tile ? call_allocate(call, 1, sizeof *held) : NULL;
    if (!held) return;
    *held = (struct held){{tile, NULL}, role, group->held};
    group->held = held;
    ++*waiting;
    tile_hold(held->hold, PLD_WRITE, granted, group);
}

void failure_group_add(struct call *call, struct failure_group *group, const struct array *array,
                       enum group_role role) {
    for (int64_t i = 0; group && i < array->grid.count; i++) {
        struct tile *tile = array->grid.tiles[i];
        if (tile->is_used && cells_join(call->operation, tile))
            hold(call, group, tile, role, &group->waiting_here, count_down_here);
    }
}

/* A vector that is no block of its matrix may have many pieces in one tile, which can be held only
 * once. So it stands for the block around it. */
void failure_group_add_view(struct call *call, struct failure_group *group,
                            const struct view *view) {
    if (!view_size(view)) return;
    const struct view block = view_around(view);
    for (struct piece piece = {0}; call_ok(call) && view_next_piece(&block, &piece);) {
        struct tile *tile = piece_tile(&block, piece);
        const struct area area = piece_footing(&block, piece).area;
        kept_drop(tile, area);
        if (tile_counts_here(tile))
            hold(call, group, cells_isolate(call->operation, tile, area), MARKS,
                 &group->waiting_here, count_down_here);
    }
}

void failure_group_delay(struct failure_group *group) { group->waiting_here++; }

void failure_group_go_on(struct failure_group *group, struct cause *cause) {
    operation_inherit(group->operation, cause);
    count_down_here(group);
}

/* One token carries the outcome so far, in rounds that each double the ranks that it speaks for. */
static void confer(struct call *call, struct failure_group *group) {
    const struct view token = call_temporary_vector(call, PLD_I64, 1, device_main_host());
    if (!call_ok(call)) return;
    struct tile *tile = group->outcome.tile = token.array->grid.tiles[0];
    tile->is_token = true;
    group->waiting_here++;
    tile_hold(group->outcome, PLD_WRITE, count_down_here, group);
    const int own = ranks_own(), count = ranks_count();
    for (int reach = 1; reach < count; reach *= 2) {
        message_send(call->operation, tile, (own + reach) % count);
        message_receive(call->operation, tile, (own + count - reach) % count);
    }
    hold(call, group, tile, AWAITS, &group->waiting, count_down);
}

void failure_group_close(struct call *call, struct failure_group *group,
                         void (*told)(void *, bool, int64_t), void *argument) {
    if (!group) return;
    group->told = told;
    group->argument = argument;
    call->operation->observer = NULL;
    if (in_cluster() && !cluster_divergence()) confer(call, group);
    count_down_here(group);
    count_down(group); // NOLINT(clang-analyzer-unix.Malloc): this count has kept it alive
}
