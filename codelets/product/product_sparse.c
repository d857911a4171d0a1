/* Sparse products on the CPUs. */
#include "codelets/product/product_sparse.h"

#include "codelets/common/prefetch.h"
#include "codelets/product/product_number.h"

#include <omp.h>

enum { AHEAD = 1024 };           /* entries, by which prefetching leads */
enum { RUN_ENTRIES = 1024 };     /* summed apart, so that a long row of floats loses little */
enum { WIDE_COLUMNS = 8 };       /* from which on whole rows of b are worth adding at once */
enum { LONG_ROW_COLUMNS = 512 }; /* that are summed at once */

struct sparse_job {
    struct product p;
    struct csr a;
    bool is_transposed;
    int64_t from_column, to_column; /* of the entries that add_rows takes */
    bool is_into_doubles;           /* c stands for doubles with packed rows, which sum floats */
};

#define TEMPLATE "codelets/product/product_sparse_typed.h"
#include "codelets/common/each_type.h"

static void (*const gather_column[])(const struct sparse_job *, int64_t, int64_t,
                                     int64_t) = BY_TYPE(gather_column);
static void (*const add_rows[])(const struct sparse_job *, int64_t, int64_t) = BY_TYPE(add_rows);

static void scale_rows(struct product p, int64_t from, int64_t to) {
    p.c = matrix_block(p.c, p.type, from, to, 0, p.c.columns);
    product_scale(&p);
}

static void scale_on_team(const struct product *p, int threads) {
#pragma omp parallel for
    for (int i = 0; i < threads; i++)
        scale_rows(*p, p->c.rows * i / threads, p->c.rows * (i + 1) / threads);
}

/* c += sums, for `count` packed row-major matrices of doubles that lie `spacing` apart. */
static void add_doubles(struct matrix c, const double *sums, int count, int64_t spacing) {
    for (int64_t i = 0; i < c.rows; i++)
        for (int64_t j = 0; j < c.columns; j++) {
            float *to = (float *)c.data + i * c.row_stride + j * c.column_stride;
            double sum = *to;
            for (int k = 0; k < count; k++) sum += sums[k * spacing + i * c.columns + j];
            *to = (float)sum;
        }
}

/* add_rows for one row of floats, whose sums are kept as doubles. */
static void add_long_row(const struct sparse_job *job, int64_t row) {
    const struct product *p = &job->p;
    for (int64_t from = 0; from < p->c.columns; from += LONG_ROW_COLUMNS) {
        const int64_t to = least_of(from + LONG_ROW_COLUMNS, p->c.columns);
        double sums[LONG_ROW_COLUMNS] = {0};
        struct sparse_job part = *job;
        part.is_into_doubles = true;
        part.p.b = matrix_block(p->b, PLD_F32, 0, p->b.rows, from, to);
        part.p.c = (struct matrix){sums, 1, to - from, 0, 1};
        add_rows_f32(&part, row, row + 1);
        add_doubles(matrix_block(p->c, PLD_F32, row, row + 1, from, to), sums, 1, 0);
    }
}

static void add_upright_rows(const struct sparse_job *job, int64_t from, int64_t to) {
    for (int64_t row = from; job->p.type == PLD_F32 && row < to; row++) {
        if (csr_start(&job->a, row + 1) - csr_start(&job->a, row) <= FLOAT_RUN) continue;
        add_rows_f32(job, from, row);
        add_long_row(job, row);
        from = row + 1;
    }
    add_rows[job->p.type](job, from, to);
}

static void multiply(const struct sparse_job *job, int threads) {
    const struct product *p = &job->p;
    const bool is_wide = p->c.columns >= WIDE_COLUMNS && p->b.column_stride == 1;
#pragma omp parallel for
    for (int i = 0; i < threads; i++) {
        const int64_t from = csr_share(&job->a, threads, i);
        const int64_t to = csr_share(&job->a, threads, i + 1);
        if (is_wide) scale_rows(*p, from, to);
        if (is_wide) add_upright_rows(job, from, to);
        for (int64_t column = 0; !is_wide && column < p->c.columns; column++)
            gather_column[p->type](job, from, to, column);
    }
}

/* Threads that share out the rows of a transposed band each add into a copy of c, but for the
 * first. There are only so many that the copies take less time than the entries. */
static int copies_for(const pld_tile *tiles, int threads) {
    if (tiles[PRODUCT_C].columns >= WIDE_COLUMNS) return 0;
    return (int)least_of(threads - 1, tiles[PRODUCT_A].rows / tiles[PRODUCT_C].rows);
}

/* Each thread takes some rows of the band; or with no copies, it looks through all entries for
 * those of its own rows of c. Where floats are summed as doubles, no thread adds into c itself. */
static void multiply_transposed(const struct sparse_job *job, int threads, int copies,
                                void *scratch) {
    const pld_type type = job->p.type;
    const bool widens = sparse_sums_widen(type, job->a.rows);
    const pld_type sum_type = widens ? PLD_F64 : type;
    const int64_t rows = job->p.c.rows, columns = job->p.c.columns;
    const struct matrix all = {scratch, rows * (copies + widens), columns, columns, 1};
    const int parts = copies ? copies + 1 : threads;
#pragma omp parallel for
    for (int i = 0; i < parts; i++) {
        struct sparse_job part = *job;
        const int64_t copy = (copies ? i : 0) - !widens;
        part.is_into_doubles = widens;
        part.from_column = copies ? 0 : rows * i / parts;
        part.to_column = copies ? rows : rows * (i + 1) / parts;
        if (copy >= 0) {
            const int64_t row_bytes = columns * (int64_t)type_size(sum_type);
            part.p.c = matrix_block(all, sum_type, copy * rows, (copy + 1) * rows, 0, columns);
            memset((char *)part.p.c.data + part.from_column * row_bytes, 0,
                   (size_t)((part.to_column - part.from_column) * row_bytes));
        }
        add_rows[type](&part, copies ? csr_share(&job->a, parts, i) : 0,
                       copies ? csr_share(&job->a, parts, i + 1) : job->a.rows);
    }
    if (!all.rows) return;
#pragma omp parallel for
    for (int i = 0; i < threads; i++) {
        const int64_t from = rows * i / threads, to = rows * (i + 1) / threads;
        const struct matrix c = matrix_block(job->p.c, type, from, to, 0, columns);
        if (widens) add_doubles(c, (double *)scratch + from * columns, copies + 1, rows * columns);
        for (int64_t copy = 0; copy < copies && !widens; copy++)
            matrix_add(type, c,
                       matrix_block(all, type, copy * rows + from, copy * rows + to, 0, columns));
    }
}

static size_t sparse_product_scratch(const pld_tile *tiles, const void *argument, int threads) {
    const pld_tile *c = &tiles[PRODUCT_C];
    if (!((const struct sparse_product_argument *)argument)->is_transposed) return 0;
    if (sparse_sums_widen(c->type, tiles[PRODUCT_B].rows))
        return (size_t)((copies_for(tiles, threads) + 1) * c->rows * c->columns) * sizeof(double);
    return (size_t)(copies_for(tiles, threads) * c->rows * c->columns) * type_size(c->type);
}

static pld_status sparse_product_cpu(const pld_tile *tiles, const void *argument) {
    const bool is_transposed = ((const struct sparse_product_argument *)argument)->is_transposed;
    const struct sparse_job job = {product_on_host(product_of(tiles, (struct product_argument){0})),
                                   sparse_rows_of(tiles, is_transposed), is_transposed,
                                   .to_column = INT64_MAX};
    const int threads = omp_get_max_threads(), copies = copies_for(tiles, threads);
    const bool has_term = !factor_is(job.p.alpha, job.p.type, 0);
    if (is_transposed || !has_term) scale_on_team(&job.p, threads);
    if (!has_term) return PLD_OK;
    void *scratch = tiles[SPARSE_PRODUCT_OPERANDS + TILE_SCRATCH].data;
    if (is_transposed)
        multiply_transposed(&job, threads, copies, scratch);
    else
        multiply(&job, threads);
    return PLD_OK;
}

const struct kernel sparse_product_kernel = {.name = "the sparse product",
                                             .cpu = sparse_product_cpu,
                                             .cuda = IF_CUDA(sparse_product_cuda),
                                             .cpu_scratch = sparse_product_scratch,
                                             .cuda_scratch = IF_CUDA(sparse_product_cuda_scratch),
                                             .is_recordable = true};
