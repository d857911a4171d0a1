/* What each rank does in the jobs of scaling.c. */
#include "bench/bench.h"

#include <float.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define BUDGET_SECONDS 2.0

/* Gives every rank the values of all, in rank order. */
static void gather(void *all, pld_type type, int count_each, const void *mine) {
    pld_array values = pld_vector_from_local(type, count_each, mine);
    require_ok(pld_read(all, element_bytes(type) * count_each * pld_rank_count(), values));
    pld_free(values);
}

static double largest_of_ranks(double mine) {
    double all[MOST_RANKS];
    gather(all, PLD_F64, 1, &mine);
    for (int rank = 0; rank < pld_rank_count(); rank++) mine = fmax(mine, all[rank]);
    return mine;
}

double time_together(const struct trial *trial, void *state) {
    enum { MOST_RUNS = 5 };
    double times[MOST_RUNS], spent = 0;
    int runs = 0;
    time_once(trial, state); /* to warm up */
    for (; runs < MOST_RUNS && spent < BUDGET_SECONDS; runs++) {
        times[runs] = largest_of_ranks(time_once(trial, state));
        spent += times[runs];
    }
    return median_of(times, runs);
}

struct spectrum {
    int64_t order;
    double *entries, *found; /* the first has the diagonal, then the off-diagonal */
    pld_array diagonal, off_diagonal, out;
};

static void spoil_eigenvalues(void *state) {
    pld_copy(((const struct spectrum *)state)->out, pld_real(NAN));
    require_ok(pld_sync());
}

static void run_eigenvalues(void *state) {
    const struct spectrum *s = state;
    require_ok(pld_wait(pld_tridiag_eigenvalues(s->out, s->diagonal, s->off_diagonal, NULL)));
}

/* LAPACK would take longer than the job. The eigenvalues sum to the trace, and their squares to
 * those of the entries. */
static void check_eigenvalues(void *state) {
    const struct spectrum *s = state;
    require_ok(pld_read(s->found, (size_t)s->order * sizeof(double), s->out));
    long double trace = 0, squares = 0;
    for (int64_t i = 0; i < s->order; i++) {
        long double found = s->found[i], on = s->entries[i];
        long double beside = i == 0 ? 0 : s->entries[s->order + i - 1];
        require(i == 0 || s->found[i - 1] <= found, "ascending eigenvalues");
        trace += found - on;
        squares += found * found - on * on - 2 * beside * beside;
    }
    const double norm = 3, slack = 8 * DBL_EPSILON * norm * (double)s->order;
    require(fabsl(trace) <= slack && fabsl(squares) <= 2 * norm * slack,
            "eigenvalues with the matrix's trace and norm");
}

struct rank_figures eigenvalues_on_rank(int64_t order) {
    size_t bytes = (size_t)order * sizeof(double);
    struct spectrum s = {.order = order,
                         .entries = random_reals(PLD_F64, 2 * order, 4),
                         .found = touched_memory(bytes),
                         .diagonal = pld_vector(PLD_F64, order),
                         .off_diagonal = pld_vector(PLD_F64, order - 1),
                         .out = pld_vector(PLD_F64, order)};
    require_ok(pld_write(s.diagonal, s.entries, bytes));
    require_ok(pld_write(s.off_diagonal, s.entries + order, bytes - sizeof(double)));
    require_ok(pld_wait(pld_distribute(s.out, &(pld_distribution){.kind = PLD_BLOCK})));
    double seconds =
        time_together(&(struct trial){spoil_eigenvalues, run_eigenvalues, check_eigenvalues}, &s);
    free(s.entries);
    free(s.found);
    return (struct rank_figures){.seconds = seconds};
}

struct slice {
    int64_t count;
    size_t bytes;
    float *unsorted, *sorted;
    uint64_t fingerprint; /* of the keys of all ranks */
    pld_array keys;
};

static uint64_t fingerprint_of_ranks(const float *keys, int64_t count) {
    uint64_t mine = fingerprint(PLD_F32, keys, count), all[MOST_RANKS], sum = 0;
    gather(all, PLD_I64, 1, &mine);
    for (int rank = 0; rank < pld_rank_count(); rank++) sum += all[rank];
    return sum;
}

static void restore_slice(void *state) {
    const struct slice *s = state;
    require_ok(pld_write_local(pld_local(s->keys), s->unsorted, s->bytes));
    require_ok(pld_sync());
}

static void run_sort(void *state) {
    require_ok(pld_wait(pld_sort(((const struct slice *)state)->keys, PLD_ASCENDING)));
}

static void check_sort(void *state) {
    const struct slice *s = state;
    require_ok(pld_read_local(s->sorted, s->bytes, pld_local(s->keys)));
    require_in_order(PLD_F32, s->sorted, s->count);
    float ends[2 * MOST_RANKS];
    gather(ends, PLD_F32, 2, (float[]){s->sorted[0], s->sorted[s->count - 1]});
    require_in_order(PLD_F32, ends, 2 * (int64_t)pld_rank_count());
    require(fingerprint_of_ranks(s->sorted, s->count) == s->fingerprint,
            "the same keys after a sort");
}

static double resident_bytes(void) {
    FILE *file = fopen("/proc/self/statm", "r");
    double pages = 0;
    require(file && fscanf(file, "%*f %lf", &pages) == 1, "to read /proc/self/statm");
    fclose(file);
    return pages * (double)sysconf(_SC_PAGESIZE);
}

struct rank_figures sort_on_rank(int64_t count) {
    struct slice s = {.count = count / pld_rank_count()};
    s.bytes = (size_t)s.count * sizeof(float);
    s.unsorted = random_reals(PLD_F32, s.count, 1 + (uint64_t)pld_rank());
    s.sorted = touched_memory(s.bytes);
    s.fingerprint = fingerprint_of_ranks(s.unsorted, s.count);

    double before = resident_bytes();
    s.keys = pld_vector_from_local(PLD_F32, s.count, s.unsorted);
    double seconds = time_together(&(struct trial){restore_slice, run_sort, check_sort}, &s);
    struct rusage usage;
    require(getrusage(RUSAGE_SELF, &usage) == 0, "getrusage to succeed");
    free(s.unsorted);
    free(s.sorted);
    return (struct rank_figures){
        seconds, .bytes = largest_of_ranks(1024.0 * (double)usage.ru_maxrss - before)};
}

void run_as_rank(const struct job *job, int64_t size) {
    require_ok(pld_init(&(pld_config){.cpus = 1, .gpus = PLD_NONE, .cluster = 1}));
    int ranks = pld_rank_count();
    require(ranks <= MOST_RANKS && size >= ranks, "at most 8 ranks, with an element for each");
    omp_set_num_threads((omp_get_num_procs() + ranks - 1) / ranks); /* for making and checking */
    struct rank_figures figures = job->on_rank(size);
    if (pld_rank() == 0)
        printf("figures %.9g %.0f %.9g\n", figures.seconds, figures.bytes, figures.baseline);
    require_ok(pld_shutdown());
}
