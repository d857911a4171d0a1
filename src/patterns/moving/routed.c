/* The runs of the indices are the askers, and those of the array that they index the holders. */
#include "patterns/moving/routed.h"

#include "call/broadcast.h"
#include "call/parcel.h"
#include "call/placement.h"
#include "codelets/scatter/scatter.h"
#include "codelets/select/gather.h"
#include "codelets/select/route.h"
#include "patterns/moving/runs.h"
#include "patterns/own_part.h"
#include "task/message.h"

struct asker {
    struct view indices, values; /* its own part of each, in one tile */
    struct view plan, grouped, links;
    int64_t own_holder; /* on its device, or -1 */
};

/* What passes between an asker and a holder, on the rank that has it at present. */
struct request {
    struct view indices, values;
};

struct routing {
    struct runs askers, holders, own_askers, own_holders;
    const struct view *held; /* the array that is indexed */
    struct asker *each;
    struct request *by_own_askers, *to_own_holders;
};

static bool is_banded(const struct view *view) {
    return view->kind == VIEW_DENSE && view_size(view) && !view->array->grid.is_dealt &&
           !distribution_is_copy(view->array->distribution) && !view_is_cut(view, COLUMNS);
}

static bool all_fit(const struct runs *runs) {
    for (int64_t i = 0; i < runs->count; i++)
        if (runs->each[i].store != runs->each[i].device) return false;
    return runs->count > 0;
}

/* `asking` has a row for each index. */
static bool begin(struct call *call, struct routing *job, const struct view *asking,
                  const struct view *held) {
    if (!is_banded(asking) || !is_banded(held) || !call_keeps_to_ranks(call) ||
        (!view_spans_ranks(asking) && !view_spans_ranks(held)))
        return false;
    const int64_t room = 2 * (int64_t)(type_size(held->type) + sizeof(int64_t));
    *job = (struct routing){
        runs_cut(call, asking, room * held->extent[COLUMNS] / asking->extent[COLUMNS]),
        runs_cut(call, held, room), .held = held};
    if (!all_fit(&job->askers) || !all_fit(&job->holders)) return false;
    job->own_askers = runs_of_this_rank(&job->askers),
    job->own_holders = runs_of_this_rank(&job->holders);
    job->each = call_scratch(call, job->askers.count, sizeof *job->each);
    job->by_own_askers =
        call_scratch(call, job->own_askers.count * job->holders.count, sizeof(struct request));
    job->to_own_holders =
        call_scratch(call, job->own_holders.count * job->askers.count, sizeof(struct request));
    return true;
}

static struct asker *asker_of(const struct routing *job, const struct run *run) {
    return &job->each[run - job->askers.each];
}

static struct request *at_asker(const struct routing *job, const struct run *asker,
                                const struct run *holder) {
    return &job->by_own_askers[(asker - job->own_askers.each) * job->holders.count +
                               (holder - job->holders.each)];
}

static struct request *at_holder(const struct routing *job, const struct run *asker,
                                 const struct run *holder) {
    return &job->to_own_holders[(holder - job->own_holders.each) * job->askers.count +
                                (asker - job->askers.each)];
}

typedef void visitor(struct call *, const struct routing *, const struct run *asker,
                     const struct run *holder);

/* Visits the pairs on different devices in which this rank has the asker, or else the holder. Any
 * two ranks take those between them in the same order. */
enum side { OWN_ASKERS, OWN_HOLDERS };
static void each_pair(struct call *call, const struct routing *job, enum side side,
                      visitor *visit) {
    const struct runs *askers = side == OWN_ASKERS ? &job->own_askers : &job->askers;
    const struct runs *holders = side == OWN_ASKERS ? &job->holders : &job->own_holders;
    for (const struct run *asker = askers->each; asker < askers->each + askers->count; asker++)
        for (const struct run *holder = holders->each; holder < holders->each + holders->count;
             holder++)
            if (call_ok(call) && asker->device != holder->device) visit(call, job, asker, holder);
}

/* ---- Parcels, whose lengths are known only at run time */

static int64_t expected_rows(const struct routing *job, const struct run *asker) {
    return divide_up(asker->piece.extent[ROWS], job->holders.count);
}

static struct view new_parcel(struct call *call, pld_type type, int64_t length,
                              const struct device *device) {
    const struct view parcel = call_temporary_vector(call, type, length, device);
    if (!call_ok(call)) return parcel;
    parcel_tile(&parcel)->is_sized_later = true;
    parcel_tile(&parcel)->wants_pinning = device->info.is_gpu;
    return parcel;
}

/* A parcel of values as a matrix. */
static struct view as_rows(const struct routing *job, struct view parcel) {
    const int64_t columns = job->held->extent[COLUMNS];
    parcel.dimensions = 2;
    parcel.extent[ROWS] /= columns, parcel.extent[COLUMNS] = columns;
    parcel.stride[ROWS] = columns, parcel.stride[COLUMNS] = 1;
    return parcel;
}

/* With a row for each index in a parcel. */
static struct piece_operand sized_by(const struct view *indices, const struct view *view,
                                     pld_access access) {
    struct piece_operand operand = whole_operand(view, access);
    operand.cutout = cutout_by_size(parcel_tile(indices), (int64_t)type_size(indices->type));
    return operand;
}

/* Leaves it `there`, which is NULL unless the other run is on this rank too. */
static void post(struct call *call, const struct view *parcel, const struct run *to,
                 struct view *there) {
    if (there) {
        *there = *parcel;
        return;
    }
    message_send(call->operation, parcel_tile(parcel), to->device->info.rank);
    call_drop(call, parcel);
}

static void collect(struct call *call, struct view *parcel, pld_type type, int64_t length,
                    const struct run *from, const struct run *to) {
    if (device_is_local(from->device)) return;
    *parcel = new_parcel(call, type, length, to->device);
    message_receive(call->operation, parcel_tile(parcel), from->device->info.rank);
}

/* ---- Asking */

static struct view own_rows(struct call *call, const struct run *run, const struct view *view) {
    const struct view part =
        view_part(*view, piece_between(view_whole(view), ROWS, run->piece.first[ROWS],
                                       piece_end(run->piece, ROWS)));
    return !part.array || run_reaches(run, &part) ? part : run_snapshot(call, run, &part);
}

static void group_indices(struct call *call, const struct routing *job, const struct run *run,
                          bool is_for_scatter) {
    const struct device *host = device_main_host();
    struct asker *asker = asker_of(job, run);
    const int64_t runs = job->holders.count, length = run->piece.extent[ROWS];
    const size_t bytes = sizeof(struct route_argument) + (size_t)runs * sizeof(int64_t);
    struct route_argument *argument = call_scratch(call, 1, bytes);
    if (!argument) return;
    asker->own_holder = -1;
    for (int64_t i = 0; i < runs; i++) {
        argument->ends[i] = piece_end(job->holders.each[i].piece, ROWS);
        if (job->holders.each[i].device == run->device) asker->own_holder = i;
    }
    *argument =
        (struct route_argument){is_for_scatter, run->piece.first[ROWS], asker->own_holder, runs};
    asker->plan = call_temporary_vector(call, PLD_I64, plan_length(1, runs), host);
    asker->grouped = call_temporary_vector(
        call, job->held->extent[ROWS] > INT32_MAX ? PLD_I64 : PLD_I32, length, host);
    asker->links =
        call_temporary_vector(call, length > INT32_MAX ? PLD_I64 : PLD_I32, length, host);
    const struct piece_operand operands[ROUTE_OPERANDS] = {
        whole_operand(&asker->plan, PLD_WRITE), whole_operand(&asker->grouped, PLD_WRITE),
        whole_operand(&asker->links, PLD_WRITE), whole_operand(&asker->indices, PLD_READ)};
    piece_submit(call, host, &(struct job){&route_kernel, argument, bytes, 40 * (double)length},
                 ROUTE_OPERANDS, operands);
}

/* The holder's stretch of one of the asker's grouped vectors. */
static struct view cut_for(struct call *call, const struct routing *job, const struct run *asker,
                           const struct run *holder, const struct view *vector) {
    const struct view *plan = &asker_of(job, asker)->plan;
    const int64_t at = plan_move(job->holders.count, 0, holder - job->holders.each);
    const struct piece_operand contents = {
        vector,
        {{0, 0}, {expected_rows(job, asker), 1}},
        PLD_READ,
        .cutout = {parcel_tile(plan), at + MOVE_COUNT, at + MOVE_FROM}};
    return parcel_of_cutout(call, device_main_host(), device_main_host(), &contents, plan);
}

static void send_indices(struct call *call, const struct routing *job, const struct run *asker,
                         const struct run *holder) {
    const struct view parcel = cut_for(call, job, asker, holder, &asker_of(job, asker)->grouped);
    post(call, &parcel, holder,
         device_is_local(holder->device) ? &at_holder(job, asker, holder)->indices : NULL);
}

static struct request *collect_indices(struct call *call, const struct routing *job,
                                       const struct run *asker, const struct run *holder) {
    struct request *request = at_holder(job, asker, holder);
    collect(call, &request->indices, job->held->extent[ROWS] > INT32_MAX ? PLD_I64 : PLD_I32,
            expected_rows(job, asker), asker, holder);
    return request;
}

/* ---- Gathering */

static void submit_gather(struct call *call, const struct device *device,
                          struct gather_argument argument, const struct piece_operand *operands) {
    piece_submit_directly(call, device,
                          &(struct job){argument.checks ? &gather_kernel : &gather_unchecked_kernel,
                                        &argument, sizeof argument,
                                        8 * (double)operands->piece.extent[ROWS]},
                          GATHER_OPERANDS, operands);
}

static void answer(struct call *call, const struct routing *job, const struct run *asker,
                   const struct run *holder) {
    const struct view *indices = &collect_indices(call, job, asker, holder)->indices;
    const struct view parcel = new_parcel(
        call, job->held->type, view_size(indices) * job->held->extent[COLUMNS], holder->device);
    if (!call_ok(call)) return;
    const struct view rows = as_rows(job, parcel);
    submit_gather(
        call, holder->device,
        (struct gather_argument){job->held->extent[ROWS], .first_row = holder->piece.first[ROWS]},
        (struct piece_operand[]){sized_by(indices, &rows, PLD_WRITE),
                                 sized_by(indices, indices, PLD_READ),
                                 whole_operand(holder->held, PLD_READ)});
    call_drop(call, indices);
    post(call, &parcel, asker,
         device_is_local(asker->device) ? &at_asker(job, asker, holder)->values : NULL);
}

static void collect_answer(struct call *call, const struct routing *job, const struct run *asker,
                           const struct run *holder) {
    collect(call, &at_asker(job, asker, holder)->values, job->held->type,
            expected_rows(job, asker) * job->held->extent[COLUMNS], holder, asker);
}

/* This is also what checks the indices. */
static void gather_own(struct call *call, const struct routing *job, const struct run *run,
                       enum gather_rule rule) {
    const struct asker *asker = asker_of(job, run);
    const struct run *holder = asker->own_holder < 0 ? NULL : &job->holders.each[asker->own_holder];
    const struct view nothing = {.type = job->held->type,
                                 .extent = {0, job->held->extent[COLUMNS]}};
    submit_gather(
        call, run->device,
        (struct gather_argument){job->held->extent[ROWS], holder ? holder->piece.first[ROWS] : 0,
                                 run->piece.first[ROWS], rule == GATHER_CHECKS},
        (struct piece_operand[]){
            whole_operand(&asker->values, rule == GATHER_CHECKS ? PLD_WRITE : PLD_READ_WRITE),
            whole_operand(&asker->indices, PLD_READ),
            whole_operand(holder ? holder->held : &nothing, PLD_READ)});
}

/* The answers are laid end to end, as the indices were grouped. */
static void gather_answers(struct call *call, const struct routing *job, const struct run *run) {
    const struct asker *asker = asker_of(job, run);
    const struct view joined =
        call_temporary_vector(call, job->held->type, view_size(&asker->values), run->device);
    struct piece_operand *parts =
        call_scratch(call, JOIN_PARTS + job->holders.count, sizeof *parts);
    if (!parts) return;
    struct join_argument argument = {0};
    parts[JOIN_OUT] = whole_operand(&joined, PLD_WRITE);
    for (int64_t i = 0; i < job->holders.count; i++) {
        const struct view *values = &at_asker(job, run, &job->holders.each[i])->values;
        if (values->array)
            parts[JOIN_PARTS + argument.parts++] = sized_by(values, values, PLD_READ);
    }
    piece_submit_directly(call, run->device,
                          &(struct job){&join_kernel, &argument, sizeof argument, 0},
                          JOIN_PARTS + (int)argument.parts, parts);
    for (int64_t i = 0; i < argument.parts; i++) call_drop(call, parts[JOIN_PARTS + i].view);
    const struct view rows = as_rows(job, joined);
    submit_gather(call, run->device, (struct gather_argument){.rows = rows.extent[ROWS]},
                  (struct piece_operand[]){whole_operand(&asker->values, PLD_READ_WRITE),
                                           whole_operand(&asker->links, PLD_READ),
                                           whole_operand(&rows, PLD_READ)});
}

bool routed_gather(struct call *call, const struct view *out, const struct view *x,
                   const struct view *indices, enum gather_rule rule) {
    struct routing job;
    if (!begin(call, &job, out, x) ||
        view_bytes(x) <=
            (view_bytes(out) + view_size(indices) * (int64_t)sizeof(int32_t)) / job.askers.count)
        return !call_ok(call);
    for (struct run *run = job.askers.each;
         run < job.askers.each + job.askers.count && call_ok(call); run++) {
        struct asker *asker = asker_of(&job, run);
        const struct view part = view_part(*out, run->piece);
        asker->indices = own_rows(call, run, indices);
        asker->values = rule == GATHER_SKIPS || run_reaches(run, &part)
                            ? own_rows(call, run, out)
                            : call_temporary(call, out->type, &part, run->device);
    }
    note_written_by_owners(out);
    const struct runs askers = job.own_askers, holders = job.own_holders;
    for (int64_t i = 0; i < holders.count; i++)
        *holders.each[i].held = own_rows(call, &holders.each[i], x);
    for (int64_t i = 0; i < askers.count && call_ok(call); i++)
        group_indices(call, &job, &askers.each[i], false);
    each_pair(call, &job, OWN_ASKERS, send_indices);
    for (int64_t i = 0; i < askers.count && call_ok(call); i++)
        gather_own(call, &job, &askers.each[i], rule);
    each_pair(call, &job, OWN_HOLDERS, answer);
    each_pair(call, &job, OWN_ASKERS, collect_answer);
    for (int64_t i = 0; i < askers.count && call_ok(call); i++) {
        const struct view *values = &asker_of(&job, &askers.each[i])->values;
        gather_answers(call, &job, &askers.each[i]);
        if (values->array != out->array) run_paste(call, &askers.each[i], out, values);
    }
    return true;
}

/* ---- Scattering */

/* With one row for all, x is on every rank, and only the indices cross. */
struct scattering {
    struct routing routing; /* first, so that it leads here */
    struct scatter_argument argument;
    struct view x;
    bool has_one_row;
};

static void send_terms(struct call *call, const struct routing *job, const struct run *asker,
                       const struct run *holder) {
    send_indices(call, job, asker, holder);
    if (((const struct scattering *)job)->has_one_row) return;
    const struct view positions = cut_for(call, job, asker, holder, &asker_of(job, asker)->links);
    const struct view parcel = new_parcel(
        call, job->held->type, view_size(&positions) * job->held->extent[COLUMNS], asker->device);
    if (!call_ok(call)) return;
    const struct view rows = as_rows(job, parcel);
    submit_gather(call, asker->device, (struct gather_argument){.rows = asker->piece.extent[ROWS]},
                  (struct piece_operand[]){sized_by(&positions, &rows, PLD_WRITE),
                                           sized_by(&positions, &positions, PLD_READ),
                                           whole_operand(&asker_of(job, asker)->values, PLD_READ)});
    call_drop(call, &positions);
    post(call, &parcel, holder,
         device_is_local(holder->device) ? &at_holder(job, asker, holder)->values : NULL);
}

/* A task's scratch is sized before its parcels are, so their pieces are as long as they can be. */
static void scatter_into(struct call *call, const struct scattering *job, const struct run *asker,
                         const struct run *holder, struct piece_operand indices,
                         struct piece_operand terms) {
    const struct view *out = job->routing.held, part = view_part(*out, holder->piece);
    const double flops = 8 * (double)terms.piece.extent[ROWS] * (double)out->extent[COLUMNS];
    indices.piece.extent[ROWS] = terms.piece.extent[ROWS] = asker->piece.extent[ROWS];
    for (struct piece piece = {0}; call_ok(call) && view_next_piece(&part, &piece);) {
        const struct piece_operand operands[SCATTER_OPERANDS] = {
            {out, piece_within(holder->piece, piece), .access = PLD_READ_WRITE}, indices, terms};
        piece_submit_directly(
            call, holder->device,
            &(struct job){&scatter_kernel, &job->argument, sizeof job->argument, flops},
            SCATTER_OPERANDS, operands);
    }
}

static void take_terms(struct call *call, const struct scattering *job, const struct run *asker,
                       const struct run *holder) {
    const struct routing *routing = &job->routing;
    if (asker->device == holder->device) {
        const struct asker *own = asker_of(routing, asker);
        /* Such a view lets the kernel count a stray index's position from the first of all. */
        struct view all = own->indices;
        struct piece piece = view_whole(&all);
        piece.first[ROWS] = asker->piece.first[ROWS];
        all.offset -= piece.first[ROWS] * all.stride[ROWS];
        scatter_into(call, job, asker, holder,
                     (struct piece_operand){&all, piece, .access = PLD_READ},
                     whole_operand(&own->values, PLD_READ));
        return;
    }
    struct request *request = collect_indices(call, routing, asker, holder);
    if (!job->has_one_row)
        collect(call, &request->values, job->x.type,
                view_size(&request->indices) * job->x.extent[COLUMNS], asker, holder);
    if (!call_ok(call)) return;
    const struct view terms = job->has_one_row ? job->x : as_rows(routing, request->values);
    scatter_into(call, job, asker, holder, sized_by(&request->indices, &request->indices, PLD_READ),
                 sized_by(&request->indices, &terms, PLD_READ));
    call_drop(call, &request->indices);
    call_drop(call, &request->values);
}

bool routed_scatter(struct call *call, const pld_reducer *op, const struct view *out,
                    const struct view *indices, const struct view *x) {
    struct scattering job = {.argument = {op, out->extent[ROWS]}, .x = *x};
    struct routing *routing = &job.routing;
    if (!view_spans_ranks(out) || !begin(call, routing, indices, out)) return !call_ok(call);
    job.has_one_row = !x->array || (!x->stride[ROWS] && broadcast_if_small(call, x));
    for (struct run *run = routing->askers.each;
         run < routing->askers.each + routing->askers.count && call_ok(call); run++) {
        asker_of(routing, run)->indices = own_rows(call, run, indices);
        asker_of(routing, run)->values = job.has_one_row ? *x : own_rows(call, run, x);
    }
    note_written_by_owners(out);
    for (int64_t i = 0; i < routing->own_askers.count && call_ok(call); i++)
        group_indices(call, routing, &routing->own_askers.each[i], true);
    each_pair(call, routing, OWN_ASKERS, send_terms);
    for (int64_t i = 0; i < routing->askers.count; i++)
        for (int64_t j = 0; j < routing->own_holders.count && call_ok(call); j++)
            take_terms(call, &job, &routing->askers.each[i], &routing->own_holders.each[j]);
    return true;
}
