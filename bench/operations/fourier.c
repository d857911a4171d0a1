/* The transform of a cube on the CPUs and on ranks, beside FFTW with plans that it has measured. */
#include "bench/bench.h"

#include <complex.h>
#include <fftw3.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#ifdef HAVE_FFTW_MPI
#include <fftw3-mpi.h>
#endif

/* This process's planes. It ends with its job, so nothing is freed. */
struct cube {
    int64_t count;
    double complex *values, *found;
    fftw_complex *x, *out; /* FFTW's */
    fftw_plan plan;
    pld_array own_x, own_out;
};

static struct cube new_cube(int64_t side, int64_t room) {
    const int64_t count = side * side * side / pld_rank_count();
    struct cube c = {count,
                     random_reals(PLD_F64, 2 * count, 1 + (uint64_t)pld_rank()),
                     touched_memory((size_t)count * sizeof *c.found),
                     fftw_alloc_complex((size_t)room),
                     fftw_alloc_complex((size_t)room),
                     .own_x =
                         pld_tensor(PLD_C128, 3, (int64_t[]){side, side, side}, PLD_ROW_MAJOR)};
    require(c.x && c.out, "memory for FFTW");
    if (pld_rank_count() > 1) pld_distribute(c.own_x, &(pld_distribution){.kind = PLD_BLOCK});
    c.own_out = pld_like(c.own_x);
    require_ok(pld_write_local(pld_local(c.own_x), c.values, (size_t)count * sizeof *c.values));
    return c;
}

static void restore_input(void *state) {
    const struct cube *c = state;
    memcpy(c->x, c->values, (size_t)c->count * sizeof *c->x);
    require_ok(pld_sync());
}

static void run_fftw(void *state) { fftw_execute(((const struct cube *)state)->plan); }

/* Its result is what Pleiad's is then compared with. */
static void trust(void *state) { (void)state; }

static void spoil(void *state) {
    pld_copy(((const struct cube *)state)->own_out, pld_real(NAN));
    require_ok(pld_sync());
}

static void run_pleiad(void *state) {
    const struct cube *c = state;
    require_ok(pld_wait(
        pld_fft(c->own_out, PLD_FORWARD, PLD_AXIS(0) | PLD_AXIS(1) | PLD_AXIS(2), c->own_x)));
}

static void check(void *state) {
    const struct cube *c = state;
    const double tolerance = 1e-13 * sqrt((double)(c->count * pld_rank_count()));
    require_ok(
        pld_read_local(c->found, (size_t)c->count * sizeof *c->found, pld_local(c->own_out)));
    for (int64_t i = 0; i < c->count; i++)
        require(fabs(creal(c->found[i] - c->out[i])) + fabs(cimag(c->found[i] - c->out[i])) <=
                    tolerance,
                "FFTW's result");
}

static int64_t side_for(const struct job *job) { return machine.quick ? job->size / 4 : job->size; }

static void transform_on_cpus(const struct job *job) {
    const int side = (int)side_for(job);
    pld_use(pld_cpus(0));
    struct cube c = new_cube(side, (int64_t)side * side * side);
    require(fftw_init_threads(), "FFTW's threads");
    fftw_plan_with_nthreads(machine.cores);
    c.plan = fftw_plan_dft_3d(side, side, side, c.x, c.out, FFTW_FORWARD, FFTW_MEASURE);
    fftw_plan_with_nthreads(1);
    const double baseline = time_warm(&(struct trial){restore_input, run_fftw, trust}, &c);
    report(job,
           (struct figures){SECONDS, time_warm(&(struct trial){spoil, run_pleiad, check}, &c),
                            baseline, "FFTW on as many threads"},
           "FFT of %d^3 c128 on the CPUs", side);
}

#ifdef HAVE_FFTW_MPI
static struct rank_figures transform_on_rank(int64_t side) {
    ptrdiff_t planes, first;
    fftw_mpi_init();
    struct cube c =
        new_cube(side, fftw_mpi_local_size_3d(side, side, side, MPI_COMM_WORLD, &planes, &first));
    require(planes * pld_rank_count() == side, "as many planes for each rank");
    c.plan = fftw_mpi_plan_dft_3d(side, side, side, c.x, c.out, MPI_COMM_WORLD, FFTW_FORWARD,
                                  FFTW_MEASURE);
    const double baseline = time_together(&(struct trial){restore_input, run_fftw, trust}, &c);
    return (struct rank_figures){time_together(&(struct trial){spoil, run_pleiad, check}, &c),
                                 .baseline = baseline};
}

static void transform_on_ranks(const struct job *job) {
    const int ranks = ranks_for_cores();
    const struct rank_figures found = run_on_ranks(job, side_for(job), ranks);
    report(job, (struct figures){SECONDS, found.seconds, found.baseline, "FFTW's MPI"},
           "FFT of %ld^3 c128 on %d ranks of one core", side_for(job), ranks);
}
#endif

const struct job fourier_jobs[] = {
    {"tensors-fft-cpus", ON_ANY(transform_on_cpus), PLD_C128, {AT_MOST, 1.1, 0}, .size = 256},
#ifdef HAVE_FFTW_MPI
    {"tensors-fft-ranks",
     ON_ANY(transform_on_ranks),
     PLD_C128,
     {AT_MOST, 1.25, 0},
     256,
     .on_rank = transform_on_rank},
#endif
    {0}};
