/* Task graphs with BLAS kernels: the Cholesky example, and two kinds of task for two kinds of
 * device.
 */
#include "bench/programs/cholesky.h"

#include "examples/cholesky_tasks.h"

void cholesky_fill(double *matrix, int64_t order) {
    for (int64_t j = 0; j < order; j++)
        for (int64_t i = j; i < order; i++) matrix[j * order + i] = (double)(j + 1);
}

void cholesky_check(const double *matrix, int64_t order) {
    for (int64_t j = 0; j < order; j++)
        for (int64_t i = j; i < order; i++)
            require(fabs(matrix[j * order + i] - 1) < 1e-6, "a factor of ones");
}

/* ---- In one process, from the program's memory and back */

struct factoring {
    double *matrix;
    int64_t order, side;
};

static void restore(void *factoring) {
    const struct factoring *f = factoring;
    cholesky_fill(f->matrix, f->order);
}

static void run(void *factoring) {
    const struct factoring *f = factoring;
    const struct tiled a = {
        pld_wrap_matrix(PLD_F64, f->order, f->order, PLD_COLUMN_MAJOR, 0, f->matrix), f->order,
        f->side};
    submit_cholesky(&a);
    require_ok(pld_wait(pld_free(a.matrix)));
}

static void check(void *factoring) {
    const struct factoring *f = factoring;
    cholesky_check(f->matrix, f->order);
}

/* The job's second size is a tile's side. It starts the runtime itself, after the baseline's. */
static void beside_starpu(const struct job *job) {
    struct factoring f = {NULL, machine.quick ? job->size / 8 : job->size,
                          machine.quick ? job->columns / 2 : job->columns};
    openblas_set_num_threads(1);
    const double plain = time_starpu_cholesky(f.order, f.side, job->needs_gpu);
    require_ok(pld_init(&(pld_config){.gpus = job->needs_gpu ? 0 : PLD_NONE}));
    f.matrix = pld_host_alloc((size_t)(f.order * f.order) * sizeof(double));
    require(f.matrix != NULL, "memory for the matrix");
    const double seconds = time_warm(&(struct trial){restore, run, check}, &f);
    report(job, (struct figures){SECONDS, seconds, plain, "StarPU's dmdas"},
           "Cholesky of %d^2 f64 in tiles of %d, on the CPUs%s", (int)f.order, (int)f.side,
           job->needs_gpu ? " and the GPU" : "");
    pld_host_free(f.matrix);
    require_ok(pld_shutdown());
}

/* ---- On a grid of 2 x 2 ranks */

enum { RANKS = 4, TILES = 16 };

static double bytes_sent(void) {
    pld_counters counters;
    require_ok(pld_sync());
    require_ok(pld_get_counters(&counters));
    return (double)counters.bytes_sent_to_ranks;
}

static double sum_of(pld_array array) {
    const pld_array total = pld_scalar(PLD_F64);
    double sum;
    pld_reduce(total, PLD_SUM, PLD_ALL, array);
    require_ok(pld_read_real(&sum, total));
    return sum;
}

static struct rank_figures cholesky_on_rank(int64_t order) {
    const struct tiled a = {pld_matrix(PLD_F64, order, order, PLD_COLUMN_MAJOR), order,
                            order / TILES};
    openblas_set_num_threads(1);
    pld_distribute(a.matrix, &(pld_distribution){PLD_BLOCK_CYCLIC, .tile = {a.side, a.side}});
    pld_minimum(a.matrix, pld_index(0), pld_index(1));
    pld_add(a.matrix, a.matrix, pld_int(1));
    const double before = bytes_sent(), start = seconds_now();
    submit_cholesky(&a);
    const double own = bytes_sent() - before, seconds = seconds_now() - start;
    require(fabs(sum_of(pld_row(a.matrix, order - 1)) - (double)order) < 1e-3, "a factor of ones");
    return (struct rank_figures){seconds, .bytes = sum_of(pld_vector_from_local(PLD_F64, 1, &own))};
}

#ifdef HAVE_MPI
static unsigned rank_bit(int row, int column) { return 1U << (row % 2 * 2 + column % 2); }

/* Tile (i, k) is read by the tasks on row i after it, and by those on column i. */
static int count_crossings(void) {
    int count = 0;
    for (int k = 0; k < TILES; k++)
        for (int i = k; i < TILES; i++) {
            unsigned readers = 0;
            for (int j = k + 1; j < TILES; j++) readers |= j <= i ? rank_bit(i, j) : rank_bit(j, i);
            count += __builtin_popcount(readers & ~rank_bit(i, k));
        }
    return count;
}

static void on_ranks(const struct job *job) {
    const int64_t order = machine.quick ? job->size / 4 : job->size, side = order / TILES;
    const double least = (double)(count_crossings() * side * side) * sizeof(double);
    report(job,
           (struct figures){BYTES, run_on_ranks(job, order, RANKS).bytes, least,
                            "each tile once to each reader"},
           "bytes that Cholesky of %d^2 f64 sends on %d ranks", (int)order, RANKS);
}
#endif

/* ---- Large products suit a GPU. Chains of tiny ones suit a core, since each is a launch. */

#ifdef HAVE_CUDA
enum { ARRAYS = 64, LARGE = 1024, TINY = 32, CHAIN = 200, ROUNDS = 4, CHAINS_EACH = 4 };

static pld_status chain(const pld_tile *tiles, const void *unused) {
    for (int i = 0; i < CHAIN; i++) gemm(tiles, unused);
    return PLD_OK;
}

static pld_status chain_on_gpu(const pld_tile *tiles, const void *unused, void *stream) {
    pld_status status = PLD_OK;
    for (int i = 0; i < CHAIN && !status; i++) status = gemm_on_gpu(tiles, unused, stream);
    return status;
}

/* By size: a matrix of ones, and the outputs. */
struct mixture {
    pld_array ones[2], outs[2][ARRAYS];
};

static void run_mixture(void *mixture) {
    const struct mixture *m = mixture;
    static const pld_codelet codelets[] = {{"large", gemm, .cuda = gemm_on_gpu},
                                           {"chain", chain, .cuda = chain_on_gpu}};
    for (int i = 0; i < ROUNDS * ARRAYS; i++)
        for (int k = 0; k <= CHAINS_EACH; k++) {
            const pld_operand operands[] = {
                {m->outs[k > 0][i % ARRAYS], PLD_READ_WRITE, .whole = true},
                {m->ones[k > 0], PLD_READ, .whole = true},
                {m->ones[k > 0], PLD_READ, .whole = true}};
            pld_task(&codelets[k > 0], 3, operands, NULL, 0);
        }
    require_ok(pld_sync());
}

/* The outputs are zeroed where they are, so that the next run moves only what it chooses to. */
static void check_mixture(void *mixture) {
    const struct mixture *m = mixture;
    const double each[] = {LARGE * ROUNDS, TINY * CHAIN * CHAINS_EACH * ROUNDS};
    for (int k = 0; k < 2; k++)
        for (int i = 0; i < ARRAYS; i++) {
            const pld_array out = m->outs[k][i];
            require(sum_of(out) == -each[k] * (double)pld_size(out), "exact products");
            pld_subtract(out, out, out);
        }
    require_ok(pld_sync());
}

static void mixed(const struct job *job) {
    static struct mixture m;
    openblas_set_num_threads(1);
    for (int k = 0; k < 2; k++) {
        m.ones[k] = pld_matrix(PLD_F64, k ? TINY : LARGE, k ? TINY : LARGE, PLD_COLUMN_MAJOR);
        pld_copy(m.ones[k], pld_int(1));
        for (int i = 0; i < ARRAYS; i++) m.outs[k][i] = pld_like(m.ones[k]);
    }
    const pld_place places[] = {pld_anywhere(), pld_cpus(0), pld_gpus(0)};
    double seconds[3];
    for (int i = 0; i < 3; i++) {
        pld_use(places[i]);
        seconds[i] = time_warm(&(struct trial){NULL, run_mixture, check_mixture}, &m);
    }
    report(job,
           (struct figures){SECONDS, seconds[0], fmin(seconds[1], seconds[2]),
                            seconds[1] < seconds[2] ? "the CPUs alone" : "the GPU alone"},
           "large products and chains of tiny ones, as codelets that may run anywhere");
}
#endif

const struct job cholesky_jobs[] = {
    {"tasks-cholesky-cpus",
     ON_ANY(beside_starpu),
     PLD_F64,
     {AT_MOST, 1.05, 0},
     16384,
     512,
     .on_rank = cholesky_on_rank},
    {"tasks-cholesky-gpu",
     ON_GPU(beside_starpu),
     PLD_F64,
     {AT_MOST, 1.05, 0},
     16384,
     1024,
     .on_rank = cholesky_on_rank},
    {"tasks-cholesky-ranks",
     ON_RANKS(on_ranks),
     PLD_F64,
     {AT_MOST, 1.05, 0},
     4096,
     .on_rank = cholesky_on_rank},
    {"tasks-mixed", ON_GPU(mixed), PLD_F64, {FASTER, 1.3, 0}, .size = 0},
    {0}};
