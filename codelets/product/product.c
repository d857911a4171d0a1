/* Dense products on the CPUs. A team cuts the product into blocks, and the CBLAS does each on one
 * thread. A symmetric or triangular matrix is cut into smaller ones along the diagonal, and general
 * blocks beside them; the same cuts bring any product within the CBLAS's 32-bit integers. */
#include "codelets/common/prefetch.h"
#include "codelets/common/simd.h"
#include "codelets/product/cblas.h"
#include "codelets/product/product_number.h"
#include "codelets/product/product_parts.h"

#include <omp.h>

enum { LONG_SIDE = 1024, SHORT_SIDE = 32 }; /* of the plain loops' blocks */
enum { SHARE_UNIT = 16 };                   /* rows or columns: whole cache lines and vectors */
enum { SERIAL_SOLVE_ROWS = 256 };

struct product product_on_host(struct product p) {
    p.alpha = (struct factor){NULL, p.type, factor_as(p.alpha, p.type)};
    p.beta = (struct factor){NULL, p.type, factor_as(p.beta, p.type)};
    return p;
}

static bool is_by_columns(struct matrix x) {
    return x.columns == 1 || (x.rows > 1 && x.row_stride < x.column_stride);
}

#define TEMPLATE "codelets/product/product_typed.h"
#include "codelets/common/each_type.h"

void product_scale(const struct product *product) {
    static void (*const table[])(const struct product *) = BY_TYPE(scale);
    table[product->type](product);
}

void matrix_add(pld_type type, struct matrix to, struct matrix from) {
    static void (*const table[])(struct matrix, struct matrix) = BY_TYPE(add_matrix);
    table[type](to, from);
}

static void (*const add_product[])(const struct product *) = BY_TYPE(add_product);

/* ---- On one thread */

static void run_serial(struct product p);

static bool is_too_long(int64_t extent, int64_t stride) {
    return extent >= CBLAS_EXTENT_LIMIT || (extent > 1 && stride >= CBLAS_EXTENT_LIMIT);
}
static bool is_too_tall(struct matrix x) { return is_too_long(x.rows, x.row_stride); }
static bool is_too_wide(struct matrix x) { return is_too_long(x.columns, x.column_stride); }

/* Some rows of a symmetric product, or of a Gram product's triangle. */
static void run_band(struct product p, int64_t from, int64_t to) {
    const int64_t order = p.c.rows;
    if (from == to) return;
    run_serial(on_diagonal(p, from, to));
    if (p.is.form == PRODUCT_GRAM) {
        run_serial(columns_of(rows_of(general(p), from, to), p.is.is_lower ? 0 : to,
                              p.is.is_lower ? from : order));
        return;
    }
    run_serial(beside_diagonal(p, from, to, true));
    run_serial(beside_diagonal(p, from, to, false));
}

/* Solves for the half that depends on no other, takes that out of the rest, and solves for it. */
static void solve_by_halves(struct product p, void (*run)(struct product)) {
    const int64_t order = p.c.rows, half = order / 2;
    const int64_t first = p.is.is_lower ? 0 : half, first_end = p.is.is_lower ? half : order;
    const int64_t rest = p.is.is_lower ? half : 0, rest_end = p.is.is_lower ? order : half;
    struct product update = general(p);
    update.alpha = factor_of_int(-1);
    run(on_diagonal(p, first, first_end));
    run(inner_part(rows_of(update, rest, rest_end), first, first_end));
    run(adding(on_diagonal(p, rest, rest_end)));
}

/* The CBLAS is given a beta only where all agree that 0 leaves the output unread. */
static void run_library(struct product p) {
    const struct terms terms = terms_of(p);
    if (terms.routine != GEMM) {
        product_scale(&p);
        p = adding(p);
    }
    cblas_run(p.type, &terms, factor_as(p.alpha, p.type), factor_as(p.beta, p.type));
}

static bool is_long_sum(const struct product *p) {
    return p->type == PLD_F32 && p->is.form != PRODUCT_SOLVE &&
           p->a.columns > cblas_float_run(p->c.rows, p->c.columns);
}

/* A long general or Gram product with a small output. Its parts are added in double precision. */
__attribute__((noinline)) static void sum_in_parts(const struct product *p) {
    const int64_t rows = p->c.rows, columns = p->c.columns, depth = p->a.columns;
    _Alignas(CACHE_LINE) float terms[SMALL_OUTPUT];
    double sums[SMALL_OUTPUT];
    memset(terms, 0, (size_t)(rows * columns) * sizeof *terms);
    memset(sums, 0, (size_t)(rows * columns) * sizeof *sums);
    struct product part = *p;
    part.c = (struct matrix){terms, rows, columns, columns, 1};
    part.beta = factor_of_int(0);
    for (int64_t from = 0; from < depth; from += FLOAT_RUN) {
        run_serial(inner_part(part, from, least_of(from + FLOAT_RUN, depth)));
        for (int64_t i = 0; i < rows * columns; i++) sums[i] += terms[i];
    }

    product_scale(p);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < columns; j++) {
            float *to = (float *)p->c.data + i * p->c.row_stride + j * p->c.column_stride;
            if (product_writes(p->is, i, j)) *to = (float)(*to + sums[i * columns + j]);
        }
}

static void run_long_sum(struct product p) {
    const int64_t rows = p.c.rows, columns = p.c.columns;
    if (p.is.form != PRODUCT_SYMMETRIC && rows * columns <= SMALL_OUTPUT) {
        sum_in_parts(&p);
    } else if (p.is.form != PRODUCT_GENERAL) {
        run_band(p, 0, rows / 2);
        run_band(p, rows / 2, rows);
    } else if (rows >= columns) {
        run_serial(rows_of(p, 0, rows / 2));
        run_serial(rows_of(p, rows / 2, rows));
    } else {
        run_serial(columns_of(p, 0, columns / 2));
        run_serial(columns_of(p, columns / 2, columns));
    }
}

static void run_general(struct product p) {
    const int64_t rows = p.c.rows, depth = p.a.columns;
    if (!type_is_real(p.type) || depth <= 1) {
        product_scale(&p);
        add_product[p.type](&p);
    } else if (is_too_tall(p.c) || is_too_tall(p.a)) {
        run_serial(rows_of(p, 0, rows / 2));
        run_serial(rows_of(p, rows / 2, rows));
    } else if (is_too_wide(p.a) || is_too_tall(p.b)) {
        run_serial(inner_part(p, 0, depth / 2));
        run_serial(inner_part(adding(p), depth / 2, depth));
    } else {
        run_library(p);
    }
}

static void run_serial(struct product p) {
    const int64_t rows = p.c.rows, columns = p.c.columns;
    if (!rows || !columns) return;
    if (rows == 1 && p.is.form != PRODUCT_SOLVE) p = general(p);
    const bool is_too_broad = is_too_wide(p.c) || is_too_wide(p.b);
    if (is_long_sum(&p)) {
        run_long_sum(p);
    } else if (is_too_broad && p.is.form != PRODUCT_GRAM) {
        run_serial(columns_of(p, 0, columns / 2));
        run_serial(columns_of(p, columns / 2, columns));
    } else if (p.is.form == PRODUCT_GENERAL) {
        run_general(p);
    } else if (!p.a.columns) {
        product_scale(&p);
    } else if (type_is_real(p.type) && !is_too_broad && !is_too_tall(p.c) && !is_too_tall(p.b) &&
               !is_too_tall(p.a) && !is_too_wide(p.a)) {
        run_library(p);
    } else if (p.is.form == PRODUCT_SOLVE) {
        solve_by_halves(p, run_serial);
    } else {
        run_band(p, 0, rows / 2);
        run_band(p, rows / 2, rows);
    }
}

/* ---- On a team */

static int team_size(void) { return (int)least_of(omp_get_max_threads(), CBLAS_MOST_THREADS); }

/* Where one of `count` shares starts. */
static int64_t share_start(int64_t extent, int count, int share) {
    const int64_t unit = extent >= (int64_t)count * SHARE_UNIT ? SHARE_UNIT : 1;
    return least_of(extent, divide_up(extent, unit) * share / count * unit);
}

/* The number of bands for which the blocks are most nearly square, and thus read the least. */
static int bands_for(struct matrix c, int threads) {
    int best = 1;
    for (int bands = 2; bands <= threads; bands++)
        if (threads % bands == 0 && c.rows * (threads / bands) + c.columns * bands <
                                        c.rows * (threads / best) + c.columns * best)
            best = bands;
    return best;
}

static void run_by_blocks(struct product p, int bands, int strips) {
#pragma omp parallel for num_threads(bands *strips) schedule(static, 1)
    for (int i = 0; i < bands * strips; i++) {
        const struct product strip = columns_of(p, share_start(p.c.columns, strips, i % strips),
                                                share_start(p.c.columns, strips, i % strips + 1));
        const int64_t from = share_start(p.c.rows, bands, i / strips);
        const int64_t to = share_start(p.c.rows, bands, i / strips + 1);
        if (p.is.form == PRODUCT_SYMMETRIC)
            run_band(strip, from, to);
        else
            run_serial(bands > 1 ? rows_of(strip, from, to) : strip);
    }
}

/* Bands with equal shares of a triangle's area. */
static int64_t triangle_band_start(const struct product *p, int count, int band) {
    const double order = (double)p->c.rows, before = (double)band / count;
    return llround(order * (p->is.is_lower ? sqrt(before) : 1 - sqrt(1 - before)));
}

static void run_by_bands(struct product p, int threads) {
#pragma omp parallel for num_threads(threads) schedule(static, 1)
    for (int i = 0; i < threads; i++)
        run_band(p, triangle_band_start(&p, threads, i), triangle_band_start(&p, threads, i + 1));
}

static void run_on_team(struct product p) {
    const int threads = team_size(), bands = bands_for(p.c, threads);
    if (p.is.form == PRODUCT_GRAM)
        run_by_bands(p, threads);
    else if (p.is.form != PRODUCT_SOLVE)
        run_by_blocks(p, bands, threads / bands);
    else if (p.c.columns >= (int64_t)threads * SHARE_UNIT)
        run_by_blocks(p, 1, threads);
    else if (p.c.rows > SERIAL_SOLVE_ROWS)
        solve_by_halves(p, run_on_team);
    else
        run_serial(p);
}

/* A small output has too few blocks for a team, so each thread takes a part of the inner extent. */
static bool is_deep(const struct product *p, int threads) {
    return p->is.form == PRODUCT_GENERAL && p->a.columns >= 2 * most_of(p->c.rows, p->c.columns) &&
           p->c.rows * p->c.columns * threads <= KERNEL_CHEAP_SCRATCH / (int64_t)type_size(p->type);
}

static void run_by_depth(struct product p, int threads, void *scratch) {
    const int64_t rows = p.c.rows, columns = p.c.columns;
    const struct matrix all = {scratch, rows * threads, columns, columns, 1};
#pragma omp parallel for num_threads(threads) schedule(static, 1)
    for (int i = 0; i < threads; i++) {
        struct product part = inner_part(p, share_start(p.a.columns, threads, i),
                                         share_start(p.a.columns, threads, i + 1));
        part.c = matrix_block(all, p.type, i * rows, (i + 1) * rows, 0, columns);
        part.beta = factor_of_int(0);
        run_serial(part);
    }

    product_scale(&p);
    for (int i = 0; i < threads; i++)
        matrix_add(p.type, p.c, matrix_block(all, p.type, i * rows, (i + 1) * rows, 0, columns));
}

static pld_status product_cpu(const pld_tile *tiles, const void *argument) {
    const struct product p = product_simplified(
        product_on_host(product_of(tiles, *(const struct product_argument *)argument)));
    const bool needs_library =
        type_is_real(p.type) && p.a.columns > (p.is.form == PRODUCT_GENERAL ? 1 : 0);
    const pld_status status = needs_library ? cblas_enter() : PLD_OK;
    if (status) return status;
    const int threads = team_size();
    if (threads == 1)
        run_serial(p);
    else if (is_deep(&p, threads))
        run_by_depth(p, threads, tiles[PRODUCT_OPERANDS + TILE_SCRATCH].data);
    else
        run_on_team(p);
    if (needs_library) cblas_leave();
    return PLD_OK;
}

const struct kernel product_kernel = {.name = "the product",
                                      .cpu = product_cpu,
                                      .cuda = IF_CUDA(product_cuda),
                                      .cuda_scratch = IF_CUDA(product_cuda_scratch)};

static pld_status batch_cpu(const pld_tile *tiles, const void *argument) {
    (void)argument;
    const bool needs_library =
        type_is_real(tiles->type) && product_in_batch(tiles, 0).a.columns > 1;
    const pld_status status = needs_library ? cblas_enter() : PLD_OK;
    if (status) return status;
#pragma omp parallel for num_threads(team_size()) schedule(guided)
    for (int64_t i = 0; i < tiles->rows; i++)
        run_serial(product_on_host(product_in_batch(tiles, i)));
    if (needs_library) cblas_leave();
    return PLD_OK;
}

const struct kernel product_batch_kernel = {
    .name = "the products", .cpu = batch_cpu, .cuda = IF_CUDA(product_batch_cuda)};
