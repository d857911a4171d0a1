/* What users' tasks cost: a stencil of spinning tasks beside OpenMP's, and many tiles. */
#include "bench/bench.h"

#include <stdio.h>
#include <stdlib.h>

/* ---- Each task reads its own cell of the last step and the two beside it, as in Task Bench. */

enum { STEPS = 300, MOST_WIDTH = 256 };

struct stencil {
    int width;
    double seconds;
    pld_array cells[2][MOST_WIDTH];
    double values[2][MOST_WIDTH];
};

static void spin(double seconds) {
    for (const double end = seconds_now() + seconds; seconds_now() < end;) continue;
}

static pld_status take_step(const pld_tile *tiles, const void *seconds) {
    spin(*(const double *)seconds);
    *(double *)tiles[0].data = *(const double *)tiles[1].data + 1;
    return PLD_OK;
}

static void run_stencil(void *stencil) {
    const struct stencil *s = stencil;
    const pld_codelet step = {.name = "step", .cpu = take_step};
    for (int t = 0; t < STEPS; t++)
        for (int i = 0; i < s->width; i++) {
            const pld_array *old = s->cells[t % 2];
            const pld_operand operands[] = {
                {s->cells[!(t % 2)][i], PLD_WRITE, .whole = true},
                {old[i], PLD_READ, .whole = true},
                {old[(i + 1) % s->width], PLD_READ, .whole = true},
                {old[(i + s->width - 1) % s->width], PLD_READ, .whole = true}};
            pld_task(&step, 4, operands, &s->seconds, sizeof s->seconds);
        }
    require_ok(pld_sync());
}

static void check_stencil(void *stencil) {
    const struct stencil *s = stencil;
    for (int i = 0; i < s->width; i++) {
        double last;
        require_ok(pld_read(&last, sizeof last, s->cells[STEPS % 2][i]));
        require(last == STEPS, "a count of the steps");
        require_ok(pld_wait(pld_copy(s->cells[0][i], pld_int(0))));
    }
}

static void run_openmp(void *stencil) {
    struct stencil *s = stencil;
    const int width = s->width;
#pragma omp parallel num_threads(machine.cores)
#pragma omp single
    for (int t = 0; t < STEPS; t++)
        for (int i = 0; i < width; i++) {
            double *old = s->values[t % 2], *next = s->values[!(t % 2)];
#pragma omp task depend(out        \
                        : next[i]) \
    depend(in                      \
           : old[i], old[(i + 1) % width], old[(i + width - 1) % width])
            spin(s->seconds), next[i] = old[i] + 1;
        }
}

static void check_openmp(void *stencil) {
    struct stencil *s = stencil;
    for (int i = 0; i < s->width; i++) {
        require(s->values[STEPS % 2][i] == STEPS, "a count of the steps from OpenMP");
        s->values[0][i] = 0;
    }
    dismiss_team();
}

static double time_stencil(struct stencil *s, bool is_sliced) {
    for (int t = 0; t < 2; t++) {
        const pld_array all = pld_vector(PLD_F64, s->width);
        for (int i = 0; i < s->width; i++)
            s->cells[t][i] = is_sliced ? pld_slice(all, i, i + 1) : pld_vector(PLD_F64, 1);
    }
    return time_warm(&(struct trial){NULL, run_stencil, check_stencil}, s);
}

/* The size is a task's microseconds. Two cores are left for submitting. */
static void stencil(const struct job *job) {
    static struct stencil s;
    const struct job beside = {.target = {NO_TARGET, 0, 0}}, alike = {.target = {AT_MOST, 1.1, 0}};
    s.width = machine.cores <= 3 ? 1 + (machine.cores > 1) : machine.cores - 2;
    if (s.width > MOST_WIDTH) s.width = MOST_WIDTH;
    s.seconds = 1e-6 * (double)job->size;
    pld_use(pld_cpus(0));
    const double apart = time_stencil(&s, false), sliced = time_stencil(&s, true);
    const double openmp = time_warm(&(struct trial){NULL, run_openmp, check_openmp}, &s);
    char what[80];
    snprintf(what, sizeof what, "a stencil of tasks of %d us, %d wide", (int)job->size, s.width);
    report(&beside, (struct figures){SECONDS, apart, openmp, "OpenMP's tasks"}, "%s", what);
    report(job, (struct figures){SECONDS, apart, STEPS * s.seconds, "the tasks' own time"},
           "%s: one over its efficiency", what);
    report(&alike, (struct figures){SECONDS, sliced, apart, "an array for each"},
           "%s, on slices of one array", what);
}

/* ---- A task on each tile of a matrix, and then a sum of all */

enum { SIDE = 16 };

struct tiles {
    int64_t rows, columns; /* in tiles */
    bool is_dealt;
    double sum, bytes;
};

static pld_status count_once(const pld_tile *tile, const void *unused) {
    (void)unused;
    *(double *)tile->data += 1;
    return PLD_OK;
}

static void run_tiles(void *tiles) {
    struct tiles *t = tiles;
    const pld_array matrix = pld_matrix(PLD_F64, t->rows * SIDE, t->columns * SIDE, PLD_ROW_MAJOR);
    const pld_array sum = pld_scalar(PLD_F64);
    if (t->is_dealt)
        pld_distribute(matrix, &(pld_distribution){PLD_BLOCK_CYCLIC, .tile = {SIDE, SIDE}});
    for (int64_t i = 0; i < t->rows * SIDE; i += SIDE)
        for (int64_t j = 0; j < t->columns * SIDE; j += SIDE) {
            const pld_operand block = {pld_block(matrix, i, i + SIDE, j, j + SIDE), PLD_READ_WRITE,
                                       .whole = true};
            pld_task(&(pld_codelet){.name = "count", .cpu = count_once}, 1, &block, NULL, 0);
        }
    pld_reduce(sum, PLD_SUM, PLD_ALL, matrix);
    require_ok(pld_read_real(&t->sum, sum));
    pld_free(matrix), pld_free(sum);
    require_ok(pld_sync());
}

static void check_tiles(void *tiles) {
    struct tiles *t = tiles;
    require(t->sum == (double)(t->rows * t->columns), "a count of the tiles");
    t->bytes = bytes_in_use(false);
}

static void many_tiles(const struct job *job) {
    struct tiles sizes[] = {{1, 2, .is_dealt = job->columns},
                            {25, 40, .is_dealt = job->columns},
                            {100, 100, .is_dealt = job->columns}};
    double seconds[3];
    pld_use(pld_cpus(0));
    for (int i = 0; i < 3; i++)
        seconds[i] = time_warm(&(struct trial){NULL, run_tiles, check_tiles}, &sizes[i]);
    const char *kind = job->columns ? "a block-cyclic" : "an automatic";
    report(job, (struct figures){SECONDS, seconds[2], 10 * seconds[1], "a tenth, scaled"},
           "time of tasks on 10000 blocks of %s matrix", kind);
    report(job,
           (struct figures){BYTES, sizes[2].bytes - sizes[0].bytes,
                            10 * (sizes[1].bytes - sizes[0].bytes), "a tenth, scaled"},
           "memory of tasks on 10000 blocks of %s matrix", kind);
}

const struct job tasks_jobs[] = {
    {"tasks-short", ON_ANY(stencil), PLD_F64, {AT_MOST, 1.66, 0}, .size = 32},
    {"tasks-long", ON_ANY(stencil), PLD_F64, {AT_MOST, 1.11, 0}, .size = 512},
    {"growth-cells", ON_ANY(many_tiles), PLD_F64, {AT_MOST, 1.25, 0}, .columns = false},
    {"growth-tiles", ON_ANY(many_tiles), PLD_F64, {AT_MOST, 1.25, 0}, .columns = true},
    {0}};
