/* Cholesky on ranks of one core, beside ScaLAPACK. Each has its matrix block-cyclic on the same
 * grid. */
#include "bench/factors/factors.h"

#include <cblas.h>
#include <math.h>

/* ScaLAPACK has no header. */
void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int columns);
void pdpotrf_(const char *triangle, const int *n, double *a, const int *i, const int *j,
              const int *descriptor, int *info, size_t);

enum { GRID_ROWS = 2 };

struct by_scalapack {
    int order, block, rows, columns, grid_columns, descriptor[9], info;
    double *a;
};

static int64_t global_index(int64_t local, int block, int place, int places) {
    return (local / block * places + place) * block + local % block;
}

static void restore(void *state) {
    const struct by_scalapack *s = state;
    for (int64_t j = 0; j < s->columns; j++) {
        const int64_t column =
            global_index(j, s->block, pld_rank() % s->grid_columns, s->grid_columns);
        for (int64_t i = 0; i < s->rows; i++) {
            const int64_t row = global_index(i, s->block, pld_rank() / s->grid_columns, GRID_ROWS);
            s->a[i + j * s->rows] =
                row == column ? s->order : (double)(row * column & 127) / 128 - 0.5;
        }
    }
    require_ok(pld_sync());
}

static void run(void *state) {
    struct by_scalapack *s = state;
    pdpotrf_("L", &s->order, s->a, &(int){1}, &(int){1}, s->descriptor, &s->info, 1);
}

static void check(void *state) {
    require(!((const struct by_scalapack *)state)->info, "ScaLAPACK to succeed");
}

struct rank_figures factor_on_rank(int64_t order) {
    const int grid_columns = pld_rank_count() / GRID_ROWS, block = 256;
    openblas_set_num_threads(1);
    struct factoring f =
        factoring_new(CHOLESKY, order, PLD_COLUMN_MAJOR,
                      &(pld_distribution){PLD_BLOCK_CYCLIC, .grid = {GRID_ROWS, grid_columns}});
    const double pleiad = time_together(&factoring_trial, &f);

    int context;
    Cblacs_get(0, 0, &context);
    Cblacs_gridinit(&context, "Row", GRID_ROWS, grid_columns);
    const int n = (int)order, rows = n / GRID_ROWS, columns = n / grid_columns;
    struct by_scalapack s = {n,
                             block,
                             rows,
                             columns,
                             grid_columns,
                             {1, context, n, n, block, block, 0, 0, rows},
                             0,
                             touched_memory((size_t)rows * (size_t)columns * sizeof(double))};
    return (struct rank_figures){
        pleiad, .baseline = time_together(&(struct trial){restore, run, check}, &s)};
}

void factor_on_ranks(const struct job *job) {
    const int ranks = ranks_for_cores();
    const int64_t order = order_that_fits(job, 8, 0);
    const struct rank_figures found = run_on_ranks(job, order, ranks);
    report(job, (struct figures){SECONDS, found.seconds, found.baseline, "ScaLAPACK"},
           "Cholesky of %ld^2 f64 on %d ranks of one core", order, ranks);
}
