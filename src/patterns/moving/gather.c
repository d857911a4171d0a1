/* `out` is cut into runs, the targets. If x is not much larger than a target, it comes there in one
 * tile. Otherwise the target goes on a tour: its indices and its results visit each run of x, the
 * sources, and collect the rows that lie there. So what a device holds besides its own shares is
 * about as large as one target. */
#include "patterns/moving/gather.h"

#include "call/placement.h"
#include "codelets/select/gather.h"
#include "patterns/map.h"
#include "patterns/moving/routed.h"
#include "patterns/moving/runs.h"

enum { RESULTS, INDICES }; /* what a target holds on its tour */

struct gathering {
    const struct view *out, *x, *indices;
    enum gather_rule rule;
    struct runs targets, sources;
    bool changes_device; /* on a tour */
};

static struct piece rows_of(struct piece piece) {
    return (struct piece){{piece.first[ROWS], 0}, {piece.extent[ROWS], 1}};
}

static int64_t index_bytes(const struct gathering *job, const struct run *target) {
    return target->piece.extent[ROWS] * (int64_t)type_size(job->indices->type);
}

static bool x_comes_to(const struct call *call, const struct gathering *job,
                       const struct run *target) {
    const struct view *x = job->x, results = view_part(*job->out, target->piece);
    if (view_bytes(x) <= 2 * (view_bytes(&results) + index_bytes(job, target))) return true;
    return view_is_in_one_tile(x) && (distribution_is_copy(x->array->distribution) ||
                                      call_device_for(call, x, view_whole(x)) == target->device);
}

static void submit(struct call *call, const struct device *device, struct gather_argument argument,
                   const struct piece_operand *operands) {
    const struct piece out = operands[GATHER_OUT].piece;
    const double flops = 8 * (double)out.extent[ROWS]; /* stands for the wait for each row */
    piece_submit(call, device,
                 &(struct job){argument.checks ? &gather_kernel : &gather_unchecked_kernel,
                               &argument, sizeof argument, flops},
                 GATHER_OPERANDS, operands);
}

static struct view brought(struct call *call, const struct run *run, const struct view *view) {
    const bool will_do =
        !view_size(view) || run_reaches(run, view) ||
        (view_is_in_one_tile(view) && distribution_is_copy(view->array->distribution));
    return will_do ? *view : run_snapshot(call, run, view);
}

static void drop_unless(struct call *call, const struct view *held, const struct view *original) {
    if (held->array != original->array) call_drop(call, held);
}

static void gather_at(struct call *call, const struct gathering *job, const struct run *target,
                      const struct view *x) {
    const struct view part = view_part(*job->out, target->piece);
    const struct view own = view_part(*job->indices, rows_of(target->piece));
    const struct view indices = brought(call, target, &own);
    const struct gather_argument argument = {.rows = x->extent[ROWS],
                                             .first_position = target->piece.first[ROWS],
                                             .checks = job->rule == GATHER_CHECKS};
    for (struct piece piece = {0}; call_ok(call) && view_next_piece(&part, &piece);) {
        const struct piece to = piece_within(target->piece, piece);
        const struct piece_operand operands[GATHER_OPERANDS] = {
            {job->out, to, .access = argument.checks ? PLD_WRITE : PLD_READ_WRITE},
            {&indices, rows_of(piece), .access = PLD_READ},
            {x, piece_between(view_whole(x), COLUMNS, to.first[COLUMNS], piece_end(to, COLUMNS)),
             .access = PLD_READ}};
        submit(call, target->device, argument, operands);
    }
    drop_unless(call, &indices, &own);
}

/* Returns whether any target is left for a tour. */
static bool gather_at_targets(struct call *call, const struct gathering *job) {
    bool any_left = false;
    struct view x = *job->x;
    const struct device *beside = NULL;
    for (int64_t i = 0; i < job->targets.count && call_ok(call); i++) {
        const struct run *target = &job->targets.each[i];
        if (!x_comes_to(call, job, target)) {
            any_left = true;
            continue;
        }
        if (beside != target->device) {
            drop_unless(call, &x, job->x);
            x = brought(call, target, job->x);
            beside = target->device;
        }
        gather_at(call, job, target, &x);
    }
    drop_unless(call, &x, job->x);
    return any_left;
}

static void travel(struct call *call, const struct gathering *job, struct run *target,
                   const struct device *device) {
    struct view *held = target->held;
    if (!held[RESULTS].array) {
        const struct view results = view_part(*job->out, target->piece);
        const struct view indices = view_part(*job->indices, rows_of(target->piece));
        held[INDICES] = map_snapshot(call, &indices, indices.type, device);
        held[RESULTS] = job->rule == GATHER_SKIPS
                            ? map_snapshot(call, &results, results.type, device)
                            : call_temporary(call, results.type, &results, device);
    } else if (held[RESULTS].array->grid.tiles[0]->keeper != device) {
        for (int i = RESULTS; i <= INDICES; i++) {
            const struct view left = held[i];
            held[i] = map_snapshot(call, &left, left.type, device);
            call_drop(call, &left);
        }
    }
}

/* Each piece of a source reads all the indices. If that costs more than a copy of the source in one
 * tile, the copy is made, for all targets. */
static struct view source_for(struct call *call, const struct gathering *job,
                              const struct run *target, struct run *source) {
    const struct view part = view_part(*job->x, source->piece);
    int64_t pieces = 0;
    for (struct piece piece = {0}; view_next_piece(&part, &piece);) pieces++;
    if (!source->held->array && pieces > 1 &&
        index_bytes(job, target) > 2 * view_bytes(&part) / pieces)
        *source->held = run_snapshot(call, source, &part);
    return source->held->array ? *source->held : part;
}

static void visit(struct call *call, const struct gathering *job, struct run *target,
                  struct run *source) {
    const bool is_copy = distribution_is_copy(job->x->array->distribution);
    const struct device *device = is_copy ? target->device : source->device;
    const struct view x = is_copy && device != source->device
                              ? view_part(*job->x, source->piece)
                              : source_for(call, job, target, source);
    const struct view *results = &target->held[RESULTS];
    const int64_t own_first = target->piece.first[COLUMNS], x_first = source->piece.first[COLUMNS];
    for (struct piece piece = {0}; call_ok(call) && view_next_piece(&x, &piece);) {
        const struct piece from = piece_within(source->piece, piece);
        const int64_t first = most_of(from.first[COLUMNS], own_first);
        const int64_t end = least_of(piece_end(from, COLUMNS), piece_end(target->piece, COLUMNS));
        if (first >= end) continue;
        const struct gather_argument argument = {
            job->x->extent[ROWS], from.first[ROWS], target->piece.first[ROWS],
            .checks = job->rule == GATHER_CHECKS && !results->array};
        travel(call, job, target, device);
        const struct piece_operand operands[GATHER_OPERANDS] = {
            {results,
             piece_between(view_whole(results), COLUMNS, first - own_first, end - own_first),
             .access = argument.checks ? PLD_WRITE : PLD_READ_WRITE},
            /* As a write, or the indices would run ahead to every device. */
            whole_operand(&target->held[INDICES], job->changes_device ? PLD_READ_WRITE : PLD_READ),
            {&x, piece_between(piece, COLUMNS, first - x_first, end - x_first),
             .access = PLD_READ}};
        submit(call, device, argument, operands);
    }
}

/* Each tour starts at home, so that the devices work side by side. */
static int64_t first_stop(const struct gathering *job, const struct run *target) {
    for (int64_t i = 0; i < job->sources.count; i++)
        if (job->sources.each[i].device == target->device) return i;
    return 0;
}

static void tour(struct call *call, const struct gathering *job) {
    const int64_t stops = job->sources.count;
    bool in_step = true;
    for (int64_t step = 0; step < stops; step++) {
        for (int64_t i = 0; i < job->targets.count && call_ok(call); i++) {
            struct run *target = &job->targets.each[i];
            if (x_comes_to(call, job, target)) continue;
            const int64_t start = first_stop(job, target);
            in_step = in_step && start == 0;
            visit(call, job, target, &job->sources.each[(start + step) % stops]);
            if (step < stops - 1) continue;
            call_drop(call, &target->held[INDICES]);
            run_paste(call, target, job->out, &target->held[RESULTS]);
        }
        if (in_step) call_drop(call, job->sources.each[step].held);
    }
}

static void gather_apart(struct call *call, struct gathering job) {
    if (routed_gather(call, job.out, job.x, job.indices, job.rule)) return;
    /* Beside a target there must be room for an x of twice its size. */
    const int64_t size = (int64_t)type_size(job.out->type);
    const int64_t index_share =
        divide_up((int64_t)type_size(job.indices->type), job.out->extent[COLUMNS]);
    job.targets = runs_cut(call, job.out, 2 * (size + index_share));
    if (gather_at_targets(call, &job)) {
        job.sources = runs_cut(call, job.x, size);
        for (int64_t i = 1; i < job.sources.count; i++)
            job.changes_device |= job.sources.each[i].device != job.sources.each->device;
        tour(call, &job);
    }
}

void gather_submit(struct call *call, const struct view *out, const struct view *x,
                   const struct view *indices, enum gather_rule rule) {
    if (!call_ok(call) || !view_size(out)) return;
    struct view results = *out;
    if (views_may_overlap(out, x) || views_may_overlap(out, indices))
        results = rule == GATHER_SKIPS ? map_snapshot(call, out, out->type, NULL)
                                       : call_temporary(call, out->type, out, NULL);
    if (call_ok(call)) gather_apart(call, (struct gathering){&results, x, indices, .rule = rule});
    if (results.array != out->array) map_copy(call, out, &results);
}
