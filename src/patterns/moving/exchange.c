#include "patterns/moving/exchange.h"

#include "call/broadcast.h"
#include "call/parcel.h"
#include "codelets/select/join.h"

#include <stdlib.h>

struct move {
    int64_t from, to;
    int vector;
};

static bool is_lent(const struct exchange *exchange, struct move move) {
    return exchange->lends &&
           exchange->senders->each[move.from].store == exchange->receivers->each[move.to].device;
}

/* On the move's elements, in what the sender holds. */
static struct cutout cutout_on(const struct exchange *exchange, struct move move) {
    const struct view *plan = &exchange->plan;
    const int64_t at =
        plan_move(exchange->receivers->count, move.from - exchange->first_sender, move.to);
    return (struct cutout){piece_tile(plan, view_whole(plan)), at + MOVE_COUNT, at + MOVE_FROM};
}

/* Returns the parcel on the receiver's rank. */
static struct view dispatch(struct call *call, const struct exchange *exchange, struct move move) {
    const struct run *sender = &exchange->senders->each[move.from],
                     *receiver = &exchange->receivers->each[move.to];
    const struct view *held = &sender->held[move.vector];
    if (is_lent(exchange, move)) return *held;
    const int64_t expected =
        least_of(divide_up(view_size(held), exchange->receivers->count),
                 divide_up(receiver->piece.extent[ROWS], exchange->senders->count));
    const struct piece_operand contents = {
        held, {{0, 0}, {expected, 1}}, PLD_READ, .cutout = cutout_on(exchange, move)};
    return parcel_of_cutout(call, sender->store, receiver->store, &contents, &exchange->plan);
}

static int64_t parcel_count(const struct exchange *exchange) {
    return exchange->vectors * exchange->senders->count;
}

static struct move move_of_parcel(const struct exchange *exchange, int64_t to, int64_t parcel) {
    const int64_t senders = exchange->senders->count;
    return (struct move){parcel % senders, to, (int)(parcel / senders)};
}

void exchange_send(struct call *call, const struct exchange *exchange) {
    const struct runs *receivers = exchange->receivers;
    const struct runs own = runs_of_this_rank(receivers);
    for (struct run *run = own.each; run < own.each + own.count; run++)
        run->parcels = call_scratch(call, parcel_count(exchange), sizeof(struct view));
    if (!call_ok(call)) return;

    /* As a write, so that a plan which does not reach the host is marked. */
    if (!exchange->is_for_own_senders) broadcast_tile(call, exchange->plan.array, 0);
    task_bring(call->operation, exchange->plan.array->grid.tiles[0], device_main_host(),
               PLD_READ_WRITE);

    for (int64_t i = 0; i < parcel_count(exchange); i++) {
        const struct run *sender = &exchange->senders->each[i % exchange->senders->count];
        const struct runs *some = device_is_local(sender->store) ? receivers : &own;
        for (struct run *run = some->each; run < some->each + some->count && call_ok(call); run++) {
            const struct view parcel =
                dispatch(call, exchange, move_of_parcel(exchange, run - receivers->each, i));
            if (run->parcels) run->parcels[i] = parcel;
        }
    }
}

void exchange_join(struct call *call, const struct exchange *exchange, int64_t receiver,
                   const struct job *job, const struct piece_operand *outputs) {
    const struct run *run = &exchange->receivers->each[receiver];
    if (!device_is_local(run->device)) {
        piece_submit_directly(call, run->device, job, exchange->vectors, outputs);
        return;
    }
    const int64_t count = exchange->vectors + parcel_count(exchange) + 1;
    struct piece_operand *operands = call_allocate(call, count, sizeof *operands), *next = operands;
    if (!operands) return;
    for (int i = 0; i < exchange->vectors; i++) *next++ = outputs[i];
    for (int64_t i = 0; i < parcel_count(exchange); i++, next++) {
        const struct move move = move_of_parcel(exchange, receiver, i);
        *next = whole_operand(&run->parcels[i], PLD_READ);
        next->cutout =
            is_lent(exchange, move)
                ? cutout_on(exchange, move)
                : cutout_by_size(parcel_tile(next->view), (int64_t)type_size(next->view->type));
        next->piece.extent[ROWS] = least_of(next->piece.extent[ROWS], outputs->piece.extent[ROWS]);
    }
    *next = whole_operand(&exchange->plan, PLD_READ);
    piece_submit_directly(call, run->device, job, (int)count, operands);
    free(operands);
}

void exchange_drop(struct call *call, const struct exchange *exchange, int64_t receiver) {
    const struct view *parcels = exchange->receivers->each[receiver].parcels;
    for (int64_t i = 0; parcels && i < parcel_count(exchange); i++)
        if (!is_lent(exchange, move_of_parcel(exchange, receiver, i))) call_drop(call, &parcels[i]);
}
