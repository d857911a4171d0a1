/* Programs on ranks of one core each, beside the same in plain MPI. The two take turns. */
#include "bench/baselines/plain_mpi.h"
#include "bench/programs/gradients.h"

#include <inttypes.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

PLD_FUNCTION(mean_around, double, (pld_near_f64, u), {
    return 0.25 * (PLD_AT(u, -1, 0) + PLD_AT(u, 1, 0) + PLD_AT(u, 0, -1) + PLD_AT(u, 0, 1));
})

struct both {
    struct plain_grid plain;
    double *start;   /* this rank's part of the first residual, or of the first grid */
    pld_array first; /* all ranks' parts */
    struct gradients method;
    pld_array from, to; /* of a stencil's step, or a bounce */
    pld_graph *graph;
    double result;
};

struct program {
    void (*restore)(struct both *);
    void (*by_hand)(struct plain_grid *);
    void (*by_pleiad)(struct both *);
    void (*check)(struct both *);
};

static double slowest_since(double start, int steps) {
    double seconds = (MPI_Wtime() - start) / steps;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

static struct rank_figures take_turns(const struct program *program, struct both *both) {
    enum { STEPS = 20, MOST_ROUNDS = 101, FEWEST_ROUNDS = 3 };
    double ours[MOST_ROUNDS], theirs[MOST_ROUNDS], spent = 0;
    int rounds = 0;
    for (; rounds < MOST_ROUNDS && (rounds < FEWEST_ROUNDS || spent < 1); rounds++) {
        program->restore(both);
        require_ok(pld_sync());
        double start = MPI_Wtime();
        for (int step = 0; step < STEPS; step++) program->by_hand(&both->plain);
        theirs[rounds] = slowest_since(start, STEPS);
        start = MPI_Wtime();
        for (int step = 0; step < STEPS; step++) program->by_pleiad(both);
        require_ok(pld_sync());
        ours[rounds] = slowest_since(start, STEPS);
        spent += STEPS * (ours[rounds] + theirs[rounds]);
        program->check(both);
    }
    return (struct rank_figures){median_of(ours, rounds), .baseline = median_of(theirs, rounds)};
}

static double *with_halos(const struct plain_grid *grid) {
    const size_t bytes = (size_t)(grid->length + 2 * grid->side) * sizeof(double);
    return (double *)memset(touched_memory(bytes), 0, bytes) + grid->side;
}

/* The process ends with its job, so nothing is freed. */
static struct both new_grid(int64_t side) {
    require(side % pld_rank_count() == 0, "as many rows for each rank");
    struct both both = {.plain = {(int)side, .length = (int)(side * side / pld_rank_count())}};
    both.start = random_reals(PLD_F64, both.plain.length, 1 + (uint64_t)pld_rank());
    both.plain.p = with_halos(&both.plain), both.plain.other = with_halos(&both.plain);
    both.first = pld_vector_from_local(PLD_F64, both.plain.length, both.start);
    both.method.rr = pld_scalar(PLD_F64), both.method.beta = pld_scalar(PLD_F64),
    both.method.alpha = pld_scalar(PLD_F64);
    return both;
}

static void require_near(pld_array scalar, double expected) {
    double found;
    require_ok(pld_read_real(&found, scalar));
    require(fabs(found - expected) <= 1e-8 * fabs(expected), "the result of plain MPI");
}

/* ---- Conjugate gradients, and its parts */

static struct both new_system(int64_t side) {
    struct both both = new_grid(side);
    struct plain_grid *plain = &both.plain;
    const int64_t length = plain->length, first = length * pld_rank(), order = side * side;
    int64_t *columns = touched_memory((size_t)(5 * length) * sizeof *columns), at = 0;
    plain->starts = touched_memory((size_t)(length + 1) * sizeof *plain->starts);
    plain->columns = touched_memory((size_t)(5 * length) * sizeof *plain->columns);
    plain->values = touched_memory((size_t)(5 * length) * sizeof *plain->values);
    plain->starts[0] = 0;
    for (int64_t i = first; i < first + length; plain->starts[++i - first] = at) {
        const int64_t near[] = {i - side, i % side ? i - 1 : -1, i, (i + 1) % side ? i + 1 : -1,
                                i + side};
        for (int k = 0; k < 5; k++) {
            if (near[k] < 0 || near[k] >= order) continue;
            columns[at] = near[k], plain->columns[at] = (int32_t)(near[k] - first);
            plain->values[at++] = k == 2 ? 4 : -1;
        }
    }
    plain->x = with_halos(plain), plain->r = with_halos(plain), plain->q = with_halos(plain);
    both.method.a =
        pld_sparse_from_local(PLD_F64, length, order, plain->starts, columns, plain->values);
    free(columns);
    both.method.x = pld_like(both.first), both.method.r = pld_like(both.first);
    both.method.p = pld_like(both.first), both.method.q = pld_like(both.first);
    return both;
}

static void restart(struct both *both) {
    struct plain_grid *plain = &both->plain;
    const size_t bytes = (size_t)plain->length * sizeof(double);
    memset(plain->x, 0, bytes), memcpy(plain->r, both->start, bytes),
        memcpy(plain->p, both->start, bytes);
    plain->squares = plain_dot(plain, plain->r, plain->r);
    pld_copy(both->method.x, pld_int(0)), pld_copy(both->method.r, both->first),
        pld_copy(both->method.p, both->first);
    pld_dot(both->method.rr, both->method.r, both->method.r);
}

static void iterate(struct both *both) { gradients_iterate(&both->method); }

static void replay(struct both *both) { pld_replay(both->graph); }

static void dot_then_axpy(struct both *both) {
    pld_dot(both->method.rr, both->method.r, both->method.r);
    pld_axpy(both->method.x, both->method.rr, both->method.r);
}

static void plain_dot_alone(struct plain_grid *plain) {
    plain->squares = plain_dot(plain, plain->r, plain->r);
}

static void dot_then_read(struct both *both) {
    pld_dot(both->method.rr, both->method.r, both->method.r);
    require_ok(pld_read_real(&both->result, both->method.rr));
}

static void check_system(struct both *both) {
    require_near(both->method.rr, both->plain.squares);
    pld_dot(both->method.alpha, both->method.x, both->method.x);
    require_near(both->method.alpha, plain_dot(&both->plain, both->plain.x, both->plain.x));
}

static struct rank_figures time_system(int64_t side, void (*by_hand)(struct plain_grid *),
                                       void (*by_pleiad)(struct both *)) {
    struct both both = new_system(side);
    require_ok(pld_record_begin());
    iterate(&both);
    require_ok(pld_record_end(&both.graph));
    return take_turns(&(struct program){restart, by_hand, by_pleiad, check_system}, &both);
}

static struct rank_figures gradients(int64_t side) {
    return time_system(side, plain_iteration, iterate);
}
static struct rank_figures replays(int64_t side) {
    return time_system(side, plain_iteration, replay);
}
static struct rank_figures axpys(int64_t side) {
    return time_system(side, plain_dot_then_axpy, dot_then_axpy);
}
static struct rank_figures reads(int64_t side) {
    return time_system(side, plain_dot_alone, dot_then_read);
}

/* ---- A stencil */

static void go_on(struct both *both) { (void)both; }

static void smooth(struct both *both) {
    const pld_array next = both->to;
    pld_stencil(next, &mean_around, &(pld_window){.radius = 1, .edge = PLD_PADDED}, both->from);
    both->to = both->from, both->from = next;
}

static void check_grid(struct both *both) {
    pld_dot(both->method.rr, pld_flat(both->from), pld_flat(both->from));
    require_near(both->method.rr, plain_dot(&both->plain, both->plain.p, both->plain.p));
}

static struct rank_figures stencils(int64_t side) {
    struct both both = new_grid(side);
    memcpy(both.plain.p, both.start, (size_t)both.plain.length * sizeof(double));
    both.from = pld_matrix(PLD_F64, side, side, PLD_ROW_MAJOR);
    pld_distribute(both.from, &(pld_distribution){.kind = PLD_BLOCK});
    pld_copy(pld_flat(both.from), both.first);
    both.to = pld_like(both.from);
    return take_turns(&(struct program){go_on, plain_stencil, smooth, check_grid}, &both);
}

/* ---- The link itself, for predict.py */

static void plain_bounce(struct plain_grid *plain) {
    plain_there_and_back(plain->x, plain->length);
}

static void bounce(struct both *both) {
    pld_copy(both->to, both->from);
    pld_copy(both->from, both->to);
}

static void check_bounce(struct both *both) {
    require_near(pld_at(both->to, both->plain.length - 1), 1);
}

static struct rank_figures bounces(int64_t length) {
    struct both both = {
        .plain = {.length = (int)length, .x = touched_memory((size_t)length * sizeof(double))},
        .from = pld_vector(PLD_F64, length),
        .to = pld_vector(PLD_F64, length)};
    pld_distribute(both.from, &(pld_distribution){.kind = PLD_SINGLE, .device = 0});
    pld_distribute(both.to, &(pld_distribution){.kind = PLD_SINGLE, .device = 1});
    pld_copy(both.from, pld_int(1));
    return take_turns(&(struct program){go_on, plain_bounce, bounce, check_bounce}, &both);
}

/* ---- Jobs. `columns` is the number of ranks for which the target holds. */

static int64_t side_for(const struct job *job) {
    return machine.quick && job->size > 1000 ? job->size / 32 * 8 : job->size;
}

static void report_on(const struct job *job, int ranks, const char *what) {
    const struct rank_figures found = run_on_ranks(job, side_for(job), ranks);
    const struct job untargeted = {.target = {NO_TARGET, 0, 0}};
    report(ranks == job->columns ? job : &untargeted,
           (struct figures){SECONDS, found.seconds, found.baseline, "plain MPI"},
           "%s, on %d rank%s of one core", what, ranks, ranks == 1 ? "" : "s");
}

static void run_on_a_grid(const struct job *job) {
    const char *name = job->on_rank == gradients ? "an iteration of conjugate gradients"
                       : job->on_rank == replays ? "the same, replayed"
                       : job->on_rank == axpys   ? "dot, then axpy by it"
                       : job->on_rank == reads   ? "dot, read back"
                                                 : "a step of a 5-point stencil";
    char what[128];
    snprintf(what, sizeof what, "%s, %" PRId64 "^2 f64", name, side_for(job));
    int ranks = (int)job->columns;
    while (ranks > 2 && ranks > machine.cores) ranks /= 2;
    if (job->columns == MOST_RANKS) report_on(job, 1, what);
    report_on(job, ranks, what);
}

static void run_bounces(const struct job *job) {
    char what[64];
    snprintf(what, sizeof what, "%" PRId64 " bytes there and back", 8 * side_for(job));
    report_on(job, 2, what);
}

const struct job mpi_jobs[] = {
    {"ranks-axpy", ON_ANY(run_on_a_grid), PLD_F64, {AT_MOST, 6, 0}, 64, 4, .on_rank = axpys},
    {"ranks-read", ON_ANY(run_on_a_grid), PLD_F64, {AT_MOST, 6, 0}, 64, 4, .on_rank = reads},
    {"ranks-small-cg",
     ON_ANY(run_on_a_grid),
     PLD_F64,
     {AT_MOST, 5, 0},
     64,
     4,
     .on_rank = gradients},
    {"ranks-replay", ON_ANY(run_on_a_grid), PLD_F64, {AT_MOST, 5, 0}, 64, 4, .on_rank = replays},
    {"ranks-large-cg",
     ON_ANY(run_on_a_grid),
     PLD_F64,
     {AT_MOST, 1.15, 0},
     2000,
     MOST_RANKS,
     .on_rank = gradients},
    {"ranks-stencil",
     ON_ANY(run_on_a_grid),
     PLD_F64,
     {AT_MOST, 1.15, 0},
     8192,
     MOST_RANKS,
     .on_rank = stencils},
    {"ranks-latency", ON_ANY(run_bounces), PLD_F64, {NO_TARGET, 0, 0}, 4096, 2, .on_rank = bounces},
    {"ranks-bandwidth",
     ON_ANY(run_bounces),
     PLD_F64,
     {NO_TARGET, 0, 0},
     1 << 21,
     2,
     .on_rank = bounces},
    {0}};
